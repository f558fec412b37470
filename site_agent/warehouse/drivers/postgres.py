"""PostgreSQL, through psycopg."""

import io
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

import psycopg
import pyarrow as pa
from psycopg.sql import Identifier
from psycopg.types.string import TextLoader
from pyarrow import csv

from site_agent.warehouse.address import Address
from site_agent.warehouse.dialects.postgres import POSTGRES
from site_agent.warehouse.doubts import digest
from site_agent.warehouse.drivers import Cause, Driver, Kind, Paths, Rows, Schema, State, Unconfined, filtered
from specs.errors import InvalidInput

# They give way to what is set for the login, for the database or in the URL. JIT takes longer than most studies.
# The planner cannot estimate a study's steps, and only a hash join stays quick when an estimate is far off.
SETTINGS = {"jit": "off", "work_mem": "64MB", "enable_nestloop": "off", "enable_mergejoin": "off"}
# How values are written and read. With the year first, 03/04/2020 in a text column is an error, and never a guess.
_FORMATS = {"DateStyle": "ISO, YMD", "extra_float_digits": "3", "standard_conforming_strings": "on"}
# Without keepalives, a server that vanished would be waited for during hours.
_CONNECTION = {"connect_timeout": 10, "keepalives_idle": 30, "keepalives_interval": 10, "keepalives_count": 3}

# A read-only transaction still allows these.
_WAYS_OUT = """SELECT proname FROM pg_proc WHERE has_function_privilege(oid, 'EXECUTE') AND proname IN (
    'pg_read_file', 'pg_read_binary_file', 'pg_ls_dir', 'pg_file_write', 'lo_import', 'lo_export', 'dblink',
    'dblink_exec', 'dblink_connect', 'http')"""

# `under` has all that a table's rows come from, with the role that reads it: a view reads as its owner, and a partition
# under its parent's policies alone. Rows that a materialized view has stored do not change with its sources.
# Statistics come seconds late, and to a standby never: there, and for small tables, any commit counts as a change.
_STATES = """
WITH RECURSIVE under (name, rel, reader, live) AS (
    SELECT name, to_regclass(path)::oid, (SELECT oid FROM pg_roles WHERE rolname = current_user), true
    FROM unnest(%s::text[], %s::text[]) AS asked (name, path)
    UNION
    SELECT name, below.rel, below.reader, live AND c.relkind <> 'm'
    FROM under u JOIN pg_class c ON c.oid = u.rel, LATERAL (
        SELECT refobjid, CASE WHEN c.reloptions::text ~* 'security_invoker=(t|on|y|1)'
            THEN (SELECT oid FROM pg_roles WHERE rolname = current_user) ELSE c.relowner END
        FROM pg_rewrite r JOIN pg_depend ON classid = 'pg_rewrite'::regclass AND objid = r.oid
        WHERE ev_class = c.oid AND ev_type = '1' AND refclassid = 'pg_class'::regclass AND refobjid <> c.oid
        UNION ALL SELECT inhrelid, NULL FROM pg_inherits WHERE inhparent = c.oid) AS below (rel, reader)
), facts AS (
    SELECT name, live, c.oid, pg_relation_filenode(c.oid) AS node, pg_relation_size(c.oid) AS bytes,
        pg_stat_get_tuples_deleted(c.oid) AS deleted,
        concat_ws(' ', c.oid, pg_relation_filenode(c.oid), pg_relation_size(c.oid), pg_stat_get_tuples_inserted(c.oid),
            pg_stat_get_tuples_updated(c.oid), pg_stat_get_tuples_deleted(c.oid),
            (SELECT min(xmin::text) FROM pg_rewrite WHERE ev_class = c.oid)) AS mark,
        c.relkind = 'f' OR EXISTS (
            SELECT FROM pg_rewrite r JOIN pg_depend ON classid = 'pg_rewrite'::regclass AND objid = r.oid
            JOIN pg_proc p ON refclassid = 'pg_proc'::regclass AND p.oid = refobjid AND proretset
            WHERE ev_class = c.oid AND c.relkind = 'v') AS opaque,
        (SELECT c.oid::regclass || ' (' || coalesce(string_agg(polname || ': ' || test, ', ' ORDER BY polname),
                'no policy lets it read') || ')'
            FROM (SELECT polname, polpermissive, pg_get_expr(polqual, polrelid) AS test FROM pg_policy
                  WHERE polrelid = c.oid AND polcmd IN ('r', '*') AND polqual IS NOT NULL AND EXISTS (
                    SELECT FROM unnest(polroles) AS one
                    WHERE CASE WHEN one = 0 THEN true ELSE pg_has_role(reader, one, 'USAGE') END)) AS applying
            HAVING c.relrowsecurity AND NOT (who.rolsuper OR who.rolbypassrls)
                AND (c.relforcerowsecurity OR NOT pg_has_role(reader, c.relowner, 'USAGE'))
                AND (bool_or(polpermissive AND test = 'true') AND bool_and(polpermissive OR test = 'true')) IS NOT TRUE
        ) AS policies
    FROM under JOIN pg_class c ON c.oid = rel LEFT JOIN pg_roles who ON who.oid = reader
)
SELECT name, string_agg(DISTINCT policies, '; ' ORDER BY policies),
    CASE WHEN NOT bool_or(live AND opaque) THEN md5(string_agg(mark, ',' ORDER BY oid) FILTER (WHERE live)) ||
        CASE WHEN sum(bytes) FILTER (WHERE live) < %s OR pg_is_in_recovery() OR current_setting('track_counts') = 'off'
        THEN md5(txid_current_snapshot()::text) ELSE '' END END,
    coalesce(string_agg(node::text, ',' ORDER BY oid) FILTER (WHERE live), ''), sum(deleted) FILTER (WHERE live)
FROM facts GROUP BY name"""
QUICKLY_COUNTED = 2**23  # bytes

_BATCH_BYTES = 2**24
_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("int4", "int8"), "whole"),
    **dict.fromkeys(("int2", "numeric"), "fraction"),  # so that they are cast
    **dict.fromkeys(("timestamp", "timestamptz"), "timestamp"),
    "float4": "float",
    "float8": "double",
    "date": "date",
}
_ARROW: dict[str, pa.DataType] = {
    **dict.fromkeys(("int2", "int4", "int8"), pa.int64()),
    **dict.fromkeys(("float4", "float8"), pa.float64()),
    "numeric": pa.decimal128(38, 9),
    "date": pa.date32(),
    "bool": pa.bool_(),
}
_ARROW_BY_OID = {psycopg.postgres.types[name].oid: kind for name, kind in _ARROW.items()}

Connection = psycopg.Connection[Any]


class Postgres(Driver):
    dialect = POSTGRES
    _connection: Connection | None = None

    def __init__(self, address: Address, seconds: float | None) -> None:
        super().__init__(address, seconds)
        if unknown := address.options.keys() - {one.keyword.decode() for one in psycopg.pq.Conninfo.get_defaults()}:
            raise InvalidInput(
                address.without_secrets(f"PostgreSQL's URLs have no option {min(unknown)!r}."),
                "Use libpq's options, such as sslmode. Name schemas with --schema and --vocabulary-schema.",
            )

    def _connect(self) -> Connection:
        at = self.address
        given = {"host": at.host, "port": at.port, "dbname": at.path, "user": at.user, "password": at.password}
        options: dict[str, Any] = _CONNECTION | {"fallback_application_name": "site-agent"}
        options |= {key: one for key, one in given.items() if one} | at.options | {"client_encoding": "UTF8"}
        self._connection = connection = psycopg.connect(prepare_threshold=None, **options)
        connection.read_only = True
        try:
            self._settings = self._settings_for(connection)
        except BaseException:
            connection.close()
            raise
        return connection

    def _settings_for(self, connection: Connection) -> dict[str, str]:
        """The shorter time limit holds: the site's, or the server's."""
        listed = connection.execute("SELECT name, setting, source FROM pg_settings").fetchall()
        chosen = {name for name, _, source in listed if source in ("client", "user", "database", "database user")}
        limits = [int(setting) for name, setting, _ in listed if name == "statement_timeout"]
        limits += [min(int(self.seconds * 1000) + 1, 2**31 - 1)] if self.seconds else []
        ours = {name: SETTINGS[name] for name, _, _ in listed if name in SETTINGS.keys() - chosen}
        return ours | _FORMATS | {"statement_timeout": str(min(filter(None, limits), default=0))}

    def _begin(self, connection: Connection) -> Connection:
        """Settings last for one transaction, so that a pooler hands none of them to another client."""
        connection.execute(
            "SELECT set_config(name, value, true) FROM unnest(%s::text[], %s::text[]) AS s (name, value)",
            [list(self._settings), list(self._settings.values())],
        )
        return connection

    @contextmanager
    def _transaction(self) -> Iterator[Connection]:
        connection = None
        if self._connection:
            with suppress(psycopg.Error):  # the server may have dropped it since its last use
                connection = self._begin(self._connection)
        if not connection:
            self.close()
            connection = self._begin(self._connect())
        try:
            yield connection
        finally:
            with suppress(psycopg.Error):
                connection.rollback()

    def _rows(self, statement: str, *values: str) -> list[Any]:
        with self._transaction() as connection:
            return connection.execute(statement, values or None).fetchall()

    def batches(self, statement: str) -> Iterator[pa.Table]:
        """COPY streams its rows and may use parallel workers, which a cursor may not."""
        with self._transaction() as connection:
            schema, text = _described(connection, statement), bytearray()
            with connection.cursor().copy(f"COPY ({statement}) TO STDOUT (FORMAT csv)") as copy:
                for row in copy:
                    text += row
                    if len(text) >= _BATCH_BYTES:
                        yield _parsed(text, schema)
                        text = bytearray()
            yield _parsed(text, schema)

    def rows(self, statement: str) -> Rows:
        with self._transaction() as connection:
            if connection.info.parameter_status("is_superuser") == "on" and connection.info.server_version >= 140000:
                # Row security binds this role and no superuser. "off" makes that an error, and not fewer rows.
                connection.execute("SET LOCAL ROLE pg_read_all_data; SET LOCAL row_security = off")
            if found := connection.execute(_WAYS_OUT).fetchone():
                raise Unconfined(f"reach files or other servers through {found[0]}")
            yield _described(connection, statement).names
            cursor = connection.cursor()
            for kind in ("date", "timestamp", "timestamptz", "interval"):  # Python's hold neither months nor infinity
                cursor.adapters.register_loader(kind, TextLoader)
            yield from cursor.stream(statement)

    def tables(self) -> list[tuple[Schema, str]]:
        listed = self._rows(
            """SELECT nspname, relname FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace
               WHERE relkind IN ('r', 'v', 'm', 'p', 'f') AND relpersistence <> 't' AND NOT relispartition
                 AND nspname NOT IN ('pg_catalog', 'information_schema') AND has_schema_privilege(n.oid, 'USAGE')"""
        )
        return [((schema,), name) for schema, name in listed]

    def writable_tables(self) -> list[tuple[Schema, str]]:
        listed = self._rows(
            """SELECT nspname, relname FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
               WHERE relkind IN ('r', 'v', 'p', 'f') AND (has_table_privilege(c.oid, 'DELETE, TRUNCATE')
                 OR has_any_column_privilege(c.oid, 'INSERT, UPDATE'))"""
        )
        return [((schema,), name) for schema, name in listed]

    def states(self, paths: Paths) -> dict[str, State]:
        names = [Identifier(*path).as_string() for path in paths.values()]
        with self._transaction() as connection:
            connection.execute("SET LOCAL enable_nestloop = on")  # the catalog is read by its indexes
            listed = connection.execute(_STATES, [list(paths), names, QUICKLY_COUNTED]).fetchall()
        states = super().states(paths)
        for name, policies, mark, storage, deleted in listed:
            mend = "Give BYPASSRLS to the login, or to the owner of the view."
            known = filtered(name, policies, mend) if policies else State()
            states[name] = replace(known, mark=mark and mark + digest(policies), storage=storage, deleted=int(deleted))
        return states

    def columns(self, schema: Schema, table: str) -> dict[str, Kind]:
        listed = self._rows(
            """SELECT attname, typname, format_type(atttypid, atttypmod) FROM pg_attribute
               JOIN pg_type t ON t.oid = atttypid JOIN pg_class c ON c.oid = attrelid
               JOIN pg_namespace n ON n.oid = relnamespace
               WHERE nspname = %s AND relname = %s AND attnum > 0 AND NOT attisdropped
                 AND has_any_column_privilege(c.oid, 'SELECT') ORDER BY attnum""",
            *schema,
            table,
        )
        return {name: "decimal" if full.endswith(",0)") else _KINDS.get(kind, "text") for name, kind, full in listed}

    def default_schemas(self) -> list[Schema]:
        return self._rows("SELECT unnest(current_schemas(false))::text")

    def cause_of(self, error: Exception) -> Cause:
        errors = psycopg.errors
        if isinstance(error, errors.QueryCanceled):
            return "timed_out"
        if isinstance(error, errors.OutOfMemory | errors.DiskFull | errors.ConfigurationLimitExceeded):
            return "out_of_memory"
        return "warehouse_down" if not self._connection or self._connection.closed else "engine_error"

    def interrupt(self) -> None:
        if connection := self._connection:
            connection.cancel_safe(timeout=5)

    def close(self) -> None:
        if self._connection:
            self._connection.close()


def _described(connection: Connection, statement: str) -> pa.Schema:
    """The server parses the statement for this, and does not plan it."""
    found = connection.pgconn.prepare(b"", statement.encode())
    if found.status == psycopg.pq.ExecStatus.COMMAND_OK:
        found = connection.pgconn.describe_prepared(b"")
    if found.status != psycopg.pq.ExecStatus.COMMAND_OK:
        raise psycopg.errors.error_from_result(found)
    return pa.schema(
        ((found.fname(n) or b"").decode(), _ARROW_BY_OID.get(found.ftype(n), pa.string())) for n in range(found.nfields)
    )


def _parsed(text: bytearray, schema: pa.Schema) -> pa.Table:
    if not text:
        return schema.empty_table()
    names = [str(n) for n in range(len(schema))]  # a statement may give two columns one name
    types = dict(zip(names, schema.types, strict=True))
    return csv.read_csv(
        io.BytesIO(text),
        csv.ReadOptions(column_names=names, block_size=len(text) + 1, use_threads=False),
        csv.ParseOptions(newlines_in_values=True, ignore_empty_lines=False),
        csv.ConvertOptions(
            column_types=types,
            null_values=[""],
            true_values=["t"],
            false_values=["f"],
            strings_can_be_null=True,
            quoted_strings_can_be_null=False,
        ),
    ).rename_columns(schema.names)


DRIVER = Postgres
