"""A site's store, opened for studies: read-only, and with no way to any other file."""

import os
import threading
from pathlib import Path
from typing import Self

import duckdb
import pyarrow as pa
from sqlglot import exp

from site_agent.warehouse.catalog import Catalog, read_catalog
from site_agent.warehouse.duck_dialect import render
from specs.errors import InvalidInput

STORE_FILE = "store.duckdb"

_opening = threading.Lock()


class Warehouse:
    def __init__(self, connection: duckdb.DuckDBPyConnection, catalog: Catalog) -> None:
        self._connection = connection
        self._one_at_a_time = threading.Lock()
        self.catalog = catalog

    @classmethod
    def open(cls, folder: Path, memory_limit: str | None = None) -> Self:
        """`memory_limit` is a size such as "2GB"; work that needs more spills into the site's folder."""
        store = folder.resolve() / STORE_FILE
        try:
            connection = duckdb.connect(store, read_only=True)
        except duckdb.Error as error:
            raise InvalidInput(
                f"{store} cannot be opened: {error}",
                "Close any program that writes to it, or import the data again with site-agent init.",
            ) from None
        try:
            _confine(connection, store, memory_limit)
            return cls(connection, read_catalog(connection, store))
        except InvalidInput:
            connection.close()
            raise

    def fetch(self, query: exp.Expr) -> pa.Table:
        sql = render(query)
        with self._one_at_a_time:
            found: pa.Table = self._connection.sql(sql).to_arrow_table()
        return found

    def interrupt(self) -> None:
        """Stop, from another thread, the query that is running."""
        self._connection.interrupt()

    def close(self) -> None:
        self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _confine(connection: duckdb.DuckDBPyConnection, store: Path, memory_limit: str | None) -> None:
    # A process's connections to one file share their settings, and these can be made only once.
    with _opening:
        if connection.execute("SELECT current_setting('enable_external_access')").fetchone() == (True,):
            # Processes that share a spill folder overwrite each other's files.
            connection.execute("SET temp_directory = ?", [str(store.with_name(f".spill-{os.getpid()}"))])
            connection.execute("SET autoload_known_extensions = false; SET enable_external_access = false")
    # The bar would be drawn on stdout, which can be the MCP channel.
    connection.execute("SET enable_progress_bar = false")
    if memory_limit:
        try:
            connection.execute("SET memory_limit = ?", [memory_limit])
        except duckdb.Error:
            raise InvalidInput(f"{memory_limit!r} is no memory limit.", "Give a size, such as 2GB.") from None
