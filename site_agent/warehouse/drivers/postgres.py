"""PostgreSQL, through psycopg."""

from collections.abc import Iterator
from typing import Any

import psycopg
import pyarrow as pa

from site_agent.warehouse.dialects.postgres import POSTGRES
from site_agent.warehouse.drivers import Cause, Driver, Kind, Schema

_BATCH = 100_000
_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("int2", "int4", "int8"), "whole"),
    **dict.fromkeys(("timestamp", "timestamptz"), "timestamp"),
    "float4": "float",
    "float8": "double",
    "numeric": "decimal",
    "date": "date",
}
_ARROW: dict[str, pa.DataType] = {
    **dict.fromkeys(("int2", "int4", "int8"), pa.int64()),
    **dict.fromkeys(("float4", "float8"), pa.float64()),
    "date": pa.date32(),
}


class Postgres(Driver):
    dialect = POSTGRES
    _connection: psycopg.Connection[Any] | None = None

    def _connected(self) -> psycopg.Connection[Any]:
        if not self._connection or self._connection.closed:
            at = self.address
            given = {"host": at.host, "port": at.port, "dbname": at.path, "user": at.user, "password": at.password}
            settings: dict[str, Any] = {"connect_timeout": 10} | {key: one for key, one in given.items() if one}
            self._connection = psycopg.connect(psycopg.conninfo.make_conninfo("", **settings | at.options))
            self._connection.read_only = True
        return self._connection

    def _rows(self, statement: str, *values: str) -> list[Any]:
        with self._connected().transaction():
            return self._connected().execute(statement, values or None).fetchall()

    def batches(self, statement: str) -> Iterator[pa.Table]:
        connection = self._connected()
        with connection.transaction(), connection.cursor() as cursor:
            cursor.execute(f"SET LOCAL statement_timeout = {round((self.seconds or 0) * 1000)}")
            cursor.execute(statement)
            while True:
                rows = cursor.fetchmany(_BATCH)
                yield pa.table(
                    {
                        one.name: pa.array([row[n] for row in rows], _ARROW.get(one.type_display))
                        for n, one in enumerate(cursor.description or ())
                    }
                )
                if len(rows) < _BATCH:
                    return

    def tables(self) -> list[tuple[Schema, str]]:
        listed = self._rows(
            """SELECT nspname, relname FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace
               WHERE relkind IN ('r', 'v', 'm', 'p', 'f') AND NOT relispartition
                 AND nspname NOT IN ('pg_catalog', 'information_schema') AND has_schema_privilege(n.oid, 'USAGE')"""
        )
        return [((schema,), name) for schema, name in listed]

    def columns(self, schema: Schema, table: str) -> dict[str, Kind]:
        listed = self._rows(
            """SELECT attname, typname FROM pg_attribute JOIN pg_type t ON t.oid = atttypid
               JOIN pg_class c ON c.oid = attrelid JOIN pg_namespace n ON n.oid = relnamespace
               WHERE nspname = %s AND relname = %s AND attnum > 0 ORDER BY attnum""",
            *schema,
            table,
        )
        return {name: _KINDS.get(stored, "text") for name, stored in listed}

    def default_schemas(self) -> list[Schema]:
        return self._rows("SELECT unnest(current_schemas(false))")

    def cause_of(self, error: Exception) -> Cause:
        if isinstance(error, psycopg.errors.QueryCanceled):
            return "timed_out"
        return "warehouse_down" if not self._connection or self._connection.closed else "engine_error"

    def interrupt(self) -> None:
        if self._connection:
            self._connection.cancel_safe()

    def close(self) -> None:
        if self._connection:
            self._connection.close()


DRIVER = Postgres
