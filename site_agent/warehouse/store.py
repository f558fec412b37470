"""A site's store, opened for studies: read-only, and with no way to any other file.

It has the vocabulary, and the patient tables too unless they stay in a warehouse.
"""

import os
import threading
import warnings
from contextlib import AbstractContextManager
from datetime import date
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import Any, Self, cast

import duckdb
import pyarrow as pa
from sqlglot import exp

from site_agent.warehouse import SPILL, STORE_FILE
from site_agent.warehouse.catalog import Catalog, read_catalog
from site_agent.warehouse.dialects.duck import DUCKDB
from site_agent.warehouse.drivers import Rows, rows_in
from site_agent.warehouse.extent import find_extent
from site_agent.warehouse.observed import Timeline, count_faults, reads_timeline, timeline_relations
from site_agent.warehouse.values import quoted
from specs.errors import InvalidInput

_AS_TEXT = ("date", "time", "interval")  # Python's own types hold neither months nor infinity


class Store(AbstractContextManager["Store"]):
    def __init__(self, connection: duckdb.DuckDBPyConnection, catalog: Catalog, folder: Path | None = None) -> None:
        self._connection = connection
        self._one_at_a_time = threading.Lock()
        self.looked_up: dict[object, list[tuple[Any, ...]]] = {}  # short answers from the vocabulary
        self.catalog, self.folder = catalog, folder

    @classmethod
    def open(cls, folder: Path, memory_limit: str | None = None, spill_limit: str | None = None) -> Self:
        """`memory_limit` is a size such as "2GB"; work that needs more spills into the site's folder."""
        store = folder.resolve() / STORE_FILE
        # connect(store) would hand back the replaced file for as long as this process had it open anywhere.
        connection = duckdb.connect()
        try:
            connection.execute(f"ATTACH {quoted(store)} AS store (TYPE duckdb, READ_ONLY); USE store; DETACH memory")
        except duckdb.Error as error:
            connection.close()
            raise InvalidInput(
                f"{store} cannot be opened: {error}",
                "Close any program that writes to it, or import the data again with site-agent refresh.",
            ) from None
        try:
            _confine(connection, store, memory_limit, spill_limit)
            return cls(connection, read_catalog(connection, store), folder)
        except InvalidInput:
            connection.close()
            raise

    @cached_property
    def timeline(self) -> Timeline:
        """A store of version 2 has no timeline, and gets a temporary one for as long as it is open."""
        with self._one_at_a_time:
            return self.catalog.timeline or add_timeline(self._connection, "OR REPLACE TEMP TABLE")

    def render(self, query: exp.Expr, pretty: bool = False) -> str:
        return DUCKDB.render(query, pretty)

    def fetch(self, query: exp.Expr) -> pa.Table:
        if not self.catalog.timeline and reads_timeline(query):
            _ = self.timeline
        with self._one_at_a_time:
            return fetch_from(self._connection, query)

    def rows(self, statement: str) -> Rows:
        """Runs a query that staff wrote. Rows that are not read are not computed."""
        with self._one_at_a_time:
            found = self._connection.sql(statement)
            yield found.columns
            casts = ("::VARCHAR" * kind.id.startswith(_AS_TEXT) for kind in found.types)
            values = ", ".join(f"#{n}{one} AS c{n}" for n, one in enumerate(casts, 1))
            with found.project(values).to_arrow_reader(100) as reader:
                yield from islice(rows_in(pa.Table.from_batches([one]) for one in reader), 1, None)

    def interrupt(self) -> None:
        """Stop, from another thread, the query that is running."""
        self._connection.interrupt()

    def close(self) -> None:
        self._connection.close()

    def __exit__(self, *_: object) -> None:
        self.close()


def fetch_from(connection: duckdb.DuckDBPyConnection, query: exp.Expr) -> pa.Table:
    # DuckDB advises `sql`, to spare a copy of the rows. But that binds the query twice, which costs a study far more.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        return cast(pa.Table, connection.execute(DUCKDB.render(query)).to_arrow_table())


def add_timeline(connection: duckdb.DuckDBPyConnection, kind: str = "TABLE") -> Timeline:
    fetch = partial(fetch_from, connection)
    extent = find_extent(fetch, date.today())
    for name, rows in timeline_relations(extent).items():
        connection.execute(f"CREATE {kind} {name} AS {DUCKDB.render(rows)} ORDER BY 1, 2")
    return count_faults(fetch, extent)


def _confine(engine: duckdb.DuckDBPyConnection, store: Path, memory_limit: str | None, spill_limit: str | None) -> None:
    engine.execute("SET temp_directory = ?", [str(store.with_name(f"{SPILL}{os.getpid()}"))])
    engine.execute("SET autoload_known_extensions = false; SET enable_external_access = false")
    # The bar would be drawn on stdout, which can be the MCP channel.
    engine.execute("SET enable_progress_bar = false")
    if memory_limit:
        try:
            engine.execute("SET memory_limit = ?", [memory_limit])
        except duckdb.Error:
            raise InvalidInput(f"{memory_limit!r} is no memory limit.", "Give a size, such as 2GB.") from None
    if spill_limit:
        engine.execute("SET max_temp_directory_size = ?", [spill_limit])
    engine.execute("SET lock_configuration = true")
