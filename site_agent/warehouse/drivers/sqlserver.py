"""SQL Server and Azure SQL, through Microsoft's mssql-python."""

import math
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import mssql_python
import pyarrow as pa

from site_agent.warehouse.address import Address
from site_agent.warehouse.dialects.sqlserver import SQLSERVER
from site_agent.warehouse.drivers import Cause, Driver, Kind, Paths, Schema, State, filtered
from specs.errors import InvalidInput

_BATCH = 10_000
_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("tinyint", "smallint", "int", "bigint"), "whole"),
    **dict.fromkeys(("datetime", "datetime2", "smalldatetime", "datetimeoffset"), "timestamp"),
    **dict.fromkeys(("decimal", "numeric", "money", "smallmoney"), "fraction"),
    "real": "float",
    "float": "double",
    "date": "date",
}
_VERSION = "SELECT CAST(SERVERPROPERTY('ProductMajorVersion') AS INT), CAST(SERVERPROPERTY('EngineEdition') AS INT)"
_SERVER_2022, _FIRST_AZURE_EDITION = 16, 5  # Azure SQL calls itself version 12, whatever it can do
_TABLES = "SELECT TABLE_SCHEMA, TABLE_NAME FROM INFORMATION_SCHEMA.TABLES"
# On a table, or on what a view reads.
_FILTERS = """
WITH under (name, id) AS (
    SELECT name, OBJECT_ID(QUOTENAME(place) + '.' + QUOTENAME(own)) FROM (VALUES {}) AS asked (name, place, own)
    UNION ALL SELECT name, referenced_id FROM under JOIN sys.sql_expression_dependencies ON referencing_id = id
    WHERE referenced_id <> id AND OBJECTPROPERTY(id, 'IsView') = 1)
SELECT under.name, OBJECT_NAME(id) + ' (' + predicate_definition + ')' FROM under
JOIN sys.security_predicates AS test ON target_object_id = id AND predicate_type = 0
JOIN sys.security_policies AS policy ON policy.object_id = test.object_id AND is_enabled = 1"""
_ROWS = """
SELECT OBJECT_SCHEMA_NAME(object_id), OBJECT_NAME(object_id), SUM(rows) FROM sys.partitions
WHERE index_id < 2 AND OBJECTPROPERTY(object_id, 'IsUserTable') = 1 GROUP BY object_id"""
_MAY_SEE = """SELECT HAS_PERMS_BY_NAME(QUOTENAME(DB_NAME()), 'DATABASE', 'VIEW DEFINITION')
    * HAS_PERMS_BY_NAME('sys.sql_expression_dependencies', 'OBJECT', 'SELECT')"""


def connection_string(at: Address) -> str:
    """The connection is encrypted and the certificate checked, unless the URL says otherwise."""
    if not at.host:
        raise InvalidInput("The URL names no server.", "Write it as sqlserver://USER:PASSWORD@HOST:PORT/DATABASE.")
    server = at.host + (f",{at.port}" if at.port else "")
    given = {"server": server, "database": at.path, "uid": at.user, "pwd": at.password, "encrypt": "yes"}
    given |= {key.lower(): value for key, value in at.options.items()}
    return ";".join(key + "={" + value.replace("}", "}}") + "}" for key, value in given.items() if value)


def _connect(at: Address) -> Any:
    mssql_python.pooling(enabled=False)  # or a lost connection would be handed back
    try:
        return mssql_python.connect(connection_string(at), autocommit=True, timeout=15)
    except mssql_python.Error as error:
        if "Failed to load the driver" not in str(error):
            raise
        mend = "Install the libraries that it needs; on Debian, libltdl7, libkrb5-3 and libgssapi-krb5-2."
        raise InvalidInput("Microsoft's ODBC driver cannot be loaded.", mend) from None


class SqlServer(Driver):
    dialect = SQLSERVER
    _connection: Any = None
    _running: Any = None

    def _connected(self) -> Any:
        if not self._connection:
            self._connection = _connect(self.address)
            self._connection.timeout = math.ceil(self.seconds or 0)
            ((version, edition),) = self._rows(_VERSION)
            if edition < _FIRST_AZURE_EDITION and version < _SERVER_2022:
                self.close()
                raise InvalidInput(
                    f"This SQL Server is version {version}; studies need 16 (SQL Server 2022) or Azure SQL.",
                    "Export the CDM's tables as CSV or Parquet files, and give their folder as --cdm.",
                )
        return self._connection

    @contextmanager
    def _executed(self, statement: str, *values: str) -> Iterator[Any]:
        connection = self._connected()
        try:
            self._running = connection.cursor()
            self._running.execute(statement, *values)
            yield self._running
        except mssql_python.Error as error:
            if not _timed_out(error) and not _answers(connection, self._running):
                self.close()
            raise
        finally:
            cursor, self._running = self._running, None
            if cursor:
                with suppress(mssql_python.Error):
                    cursor.close()

    def _rows(self, statement: str, *values: str) -> list[Any]:
        with self._executed(statement, *values) as cursor:
            return list(cursor.fetchall())

    def batches(self, statement: str) -> Iterator[pa.Table]:
        with self._executed(statement) as cursor:
            while True:
                batch = cursor.arrow_batch(_BATCH)
                yield pa.Table.from_batches([batch])
                if not batch.num_rows:
                    return

    def tables(self) -> list[tuple[Schema, str]]:
        return [((schema,), name) for schema, name in self._rows(_TABLES)]

    def writable_tables(self) -> list[tuple[Schema, str]]:
        may = "HAS_PERMS_BY_NAME(QUOTENAME(TABLE_SCHEMA) + '.' + QUOTENAME(TABLE_NAME), 'OBJECT', '{}') = 1"
        test = " OR ".join(map(may.format, ("INSERT", "UPDATE", "DELETE", "ALTER")))
        return [((schema,), name) for schema, name in self._rows(f"{_TABLES} WHERE {test}")]

    def states(self, paths: Paths) -> dict[str, State]:
        if not self._rows(_MAY_SEE)[0][0]:
            mend = "Grant the login VIEW DEFINITION on the database, and SELECT on sys.sql_expression_dependencies."
            return {name: filtered(name, "it may not list the security policies", mend) for name in paths}
        rows = {(schema, name): str(count) for schema, name, count in self._rows(_ROWS)}
        asked = [word for name, path in paths.items() for word in (name, *path)]
        filters = self._rows(_FILTERS.format(", ".join(["(?, ?, ?)"] * len(paths))), *asked)
        states = {name: State(rows.get((path[0], path[1]))) for name, path in paths.items()}
        for name in {name for name, _ in filters}:
            policies = "; ".join(sorted({policy for one, policy in filters if one == name}))
            states[name] = filtered(name, policies, "Check that each predicate lets the login read every row.")
        return states

    def columns(self, schema: Schema, table: str) -> dict[str, Kind]:
        listed = self._rows(
            """SELECT COLUMN_NAME, DATA_TYPE, NUMERIC_SCALE FROM INFORMATION_SCHEMA.COLUMNS
               WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ? ORDER BY ORDINAL_POSITION""",
            *schema,
            table,
        )
        kinds = ((name, _KINDS.get(stored, "text"), scale) for name, stored, scale in listed)
        return {name: "decimal" if (kind, scale) == ("fraction", 0) else kind for name, kind, scale in kinds}

    def default_schemas(self) -> list[Schema]:
        return [(self._rows("SELECT SCHEMA_NAME()")[0][0],), ("dbo",)]

    def cause_of(self, error: Exception) -> Cause:
        if not self._connection:
            return "warehouse_down"
        return "timed_out" if _timed_out(error) else "engine_error"

    def interrupt(self) -> None:
        if (cursor := self._running) and cursor.hstmt:
            cursor.hstmt._cancel()  # ODBC's SQLCancel, for which the library has no public name

    def close(self) -> None:
        connection, self._connection = self._connection, None
        if connection:
            with suppress(mssql_python.Error):
                connection.close()


def _timed_out(error: Exception) -> bool:
    """The library keeps no SQLSTATE, only its words for HYT00 and HY008."""
    return getattr(error, "driver_error", None) in ("Timeout expired", "Operation canceled")


def _answers(connection: Any, failed: Any) -> bool:
    """A lost connection still calls itself open."""
    try:
        if failed:
            failed.close()
        connection.execute("SELECT 1").close()
    except mssql_python.Error:
        return False
    return True


DRIVER = SqlServer
