"""Snowflake, through snowflake-connector-python."""

import math
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import pyarrow as pa
import snowflake.connector
from snowflake.connector.constants import FIELD_ID_TO_NAME
from sqlglot import exp

from site_agent.warehouse.address import Address
from site_agent.warehouse.dialects.snowflake import SNOWFLAKE
from site_agent.warehouse.drivers import Cause, Driver, Kind, Paths, Schema, State, filtered
from specs.errors import InvalidInput

_FORM = "Write it as snowflake://USER@ACCOUNT/DATABASE?warehouse=NAME&private_key_file=PATH."
_LOGINS = ("private_key_file", "private_key_password", "token", "token_file_path", "authenticator")
_OPTIONS = ("warehouse", "role", "host", *_LOGINS)
_SESSION = {
    "CLIENT_TELEMETRY_ENABLED": False,
    "CLIENT_OUT_OF_BAND_TELEMETRY_ENABLED": False,
    "ABORT_DETACHED_QUERY": True,  # if the agent is killed
    "DATE_INPUT_FORMAT": "AUTO",
    "DEFAULT_NULL_ORDERING": "LAST",
    "QUERY_TAG": "site-agent",
}
_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("TIMESTAMP_NTZ", "TIMESTAMP_LTZ", "TIMESTAMP_TZ"), "timestamp"),
    "NUMBER": "fraction",
    "FLOAT": "double",
    "DATE": "date",
}
_ARROW: dict[str, pa.DataType] = {
    **dict.fromkeys(("TIMESTAMP_NTZ", "TIMESTAMP_LTZ", "TIMESTAMP_TZ"), pa.timestamp("us")),
    "FIXED": pa.int64(),
    "REAL": pa.float64(),
    "DATE": pa.date32(),
}
_CANCELED = "57014"  # the SQLSTATE of a timeout too


def settings(at: Address, seconds: float | None) -> dict[str, Any]:
    database, _, schema = at.path.partition("/")
    if not (at.host and at.user and database):
        raise InvalidInput("The URL needs a user, an account and a database.", _FORM)
    if set(at.options) - set(_OPTIONS):
        raise InvalidInput("The URL has an unknown option.", f"It takes {', '.join(_OPTIONS)}.")
    account = at.host.removesuffix(".snowflakecomputing.com")
    given = {"account": account, "port": at.port, "user": at.user, "password": at.password}
    given |= {"database": database, "schema": schema}
    if "private_key_file" in at.options:
        given["authenticator"] = "SNOWFLAKE_JWT"
    elif "token" in at.options or "token_file_path" in at.options:
        given["authenticator"] = "PROGRAMMATIC_ACCESS_TOKEN"
    limit = {"STATEMENT_TIMEOUT_IN_SECONDS": math.ceil(seconds)} if seconds else {}
    return {
        **{key: value for key, value in given.items() if value},
        **at.options,
        "login_timeout": 20,
        "enable_server_session_keep_alive_auto_detection": False,  # always log out
        "paramstyle": "qmark",
        "client_store_temporary_credential": False,
        "serialize_session_operations": False,  # or a cancellation would wait for the statement
        "session_parameters": _SESSION | limit,
    }


class Snowflake(Driver):
    dialect = SNOWFLAKE
    _connection: Any = None

    def _connected(self) -> Any:
        if not self._connection:
            # Or it probes the clouds' metadata addresses. Version 5 ignores platform_detection_timeout_seconds.
            os.environ["SNOWFLAKE_DISABLE_PLATFORM_DETECTION"] = "true"
            self._connection = snowflake.connector.connect(**settings(self.address, self.seconds))
            self._connection.telemetry_enabled = False
        return self._connection

    @contextmanager
    def _executed(self, statement: str, *values: str) -> Iterator[Any]:
        if self._connection and not self._connection.is_valid():  # an idle session expires after some hours
            self.close()
        with self._connected().cursor() as cursor:
            yield cursor.execute(statement, values or None)

    def _rows(self, statement: str, *values: str) -> list[Any]:
        with self._executed(statement, *values) as cursor:
            return list(cursor.fetchall())

    def batches(self, statement: str) -> Iterator[pa.Table]:
        """Each batch comes with the narrowest type that holds its numbers, and an empty result with no batch."""
        with self._executed(statement) as cursor:
            schema = pa.schema([(one.name, _arrow_type(one)) for one in cursor.description])
            yield schema.empty_table()
            for batch in cursor.fetch_arrow_batches(force_microsecond_precision=True):
                yield batch.cast(schema)

    def tables(self) -> list[tuple[Schema, str]]:
        listed = self._rows("SELECT table_schema, table_name FROM information_schema.tables")
        return [((schema,), name) for schema, name in listed if schema != "INFORMATION_SCHEMA"]

    def writable_tables(self) -> list[tuple[Schema, str]]:
        listed = self._rows(
            """SELECT DISTINCT table_schema, table_name FROM information_schema.table_privileges
               WHERE privilege_type IN ('OWNERSHIP', 'INSERT', 'UPDATE', 'DELETE', 'TRUNCATE')
                 AND grantee IN (SELECT role_name FROM information_schema.enabled_roles)"""
        )
        return [((schema,), name) for schema, name in listed]

    def states(self, paths: Paths) -> dict[str, State]:
        """A plan names each row access policy's table, also below a view. POLICY_REFERENCES tells only their owners."""

        def policies(tables: Iterable[tuple[str, ...]]) -> str:
            names = (".".join(exp.to_identifier(one, quoted=True).sql("snowflake") for one in path) for path in tables)
            plan = self._rows("EXPLAIN " + " UNION ALL ".join(f"SELECT COUNT(*) FROM {name}" for name in names))
            return "; ".join(sorted({str(cell) for step in plan for cell in step if "RowAccessPolicy" in str(cell)}))

        states = super().states(paths)
        for name, path in paths.items() if policies(paths.values()) else ():
            if found := policies([path]):
                states[name] = filtered(name, found, "Check that each policy lets the role read every row.")
        return states

    def columns(self, schema: Schema, table: str) -> dict[str, Kind]:
        listed = self._rows(
            """SELECT column_name, data_type, numeric_scale FROM information_schema.columns
               WHERE table_schema = ? AND table_name = ? ORDER BY ordinal_position""",
            *schema,
            table,
        )
        return {
            name: "whole" if (stored, scale) == ("NUMBER", 0) else _KINDS.get(stored, "text")
            for name, stored, scale in listed
        }

    def default_schemas(self) -> list[Schema]:
        return [(name,) for (name,) in self._rows("SELECT CURRENT_SCHEMA()") if name]

    def cause_of(self, error: Exception) -> Cause:
        if getattr(error, "sqlstate", None) == _CANCELED:
            return "timed_out"
        lost = not self._connection or isinstance(error, snowflake.connector.OperationalError)
        return "warehouse_down" if lost else "engine_error"

    def interrupt(self) -> None:
        if connection := self._connection:
            with connection.cursor() as cursor:
                cursor.execute(f"SELECT SYSTEM$CANCEL_ALL_QUERIES({int(connection.session_id)})")

    def close(self) -> None:
        connection, self._connection = self._connection, None
        if connection:
            with suppress(snowflake.connector.Error):
                connection.close()


def _arrow_type(column: Any) -> pa.DataType:
    stored = FIELD_ID_TO_NAME[column.type_code]
    return pa.float64() if stored == "FIXED" and column.scale else _ARROW.get(stored, pa.string())


DRIVER = Snowflake
