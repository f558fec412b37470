"""Patient data that stay in a database server, where each study runs."""

import threading
import time
from collections.abc import Iterator
from datetime import date
from functools import cache, cached_property
from pathlib import Path
from typing import Protocol

import pyarrow as pa

from site_agent.config import SiteConfig
from site_agent.warehouse.address import Address
from site_agent.warehouse.binding import bind, relations_in
from site_agent.warehouse.drivers import Driver, Rows, driver_for
from site_agent.warehouse.extent import find_extent
from site_agent.warehouse.layout import Layout
from site_agent.warehouse.observed import Timeline, count_faults, reads_timeline, with_timeline
from site_agent.warehouse.origin import SOURCE_SETTING, locate
from site_agent.warehouse.sql import Sql
from site_agent.warehouse.store import Store
from specs.errors import InvalidInput

_INSISTING_SECONDS = 5


class Warehouse(Protocol):
    """Where the patient tables are: the site's store, or a server."""

    @property
    def timeline(self) -> Timeline: ...
    def fetch(self, query: Sql) -> pa.Table: ...
    def render(self, query: Sql, pretty: bool = False) -> str: ...
    def interrupt(self) -> None: ...
    def close(self) -> None: ...


class Remote:
    def __init__(self, driver: Driver, layout: Layout) -> None:
        self.driver, self.layout = driver, layout
        self._one_at_a_time = threading.Lock()
        self._needless: frozenset[str] = frozenset()
        self._recurring = cache(self.render)  # writing such a statement takes longer than running it

    def render(self, query: Sql, pretty: bool = False) -> str:
        return self.driver.dialect.render(query, pretty, self._bound)

    def _bound(self, query: Sql) -> Sql:
        if reads_timeline(query):
            with_timeline(query, self.timeline.extent, self._needless)
        return bind(query, relations_in(self.layout))

    @cached_property
    def timeline(self) -> Timeline:
        extent = find_extent(self.fetch, date.today())
        return count_faults(lambda query: self.fetch(with_timeline(query, extent)), extent)

    def find_tidy(self) -> None:
        """Looks again at what the data cover, and at which steps of the timeline they can do without."""
        self._needless = frozenset()
        vars(self).pop("timeline", None)
        self._needless = self.timeline.needless

    def batches(self, query: Sql) -> Iterator[pa.Table]:
        statement = self._recurring(query) if query.meta.get("recurring") else self.render(query)
        with self._one_at_a_time, self.driver.guarded():
            yield from self.driver.batches(statement)

    def fetch(self, query: Sql) -> pa.Table:
        """Runs a query. The result has a store's names and types, whatever the server's habits."""
        found = pa.concat_tables(list(self.batches(query)))
        # The compiler casts every fraction to a double, so a decimal is a whole number.
        columns = [one.cast(pa.int64()) if pa.types.is_decimal(one.type) else one for one in found.columns]
        return pa.Table.from_arrays(columns, [name.lower() for name in found.column_names])

    def rows(self, statement: str) -> Rows:
        with self._one_at_a_time, self.driver.guarded():
            yield from self.driver.rows(statement)

    def interrupt(self) -> None:
        """Cancels the statement repeatedly until it ends: a server ignores a cancellation that arrives before it."""
        deadline = time.monotonic() + _INSISTING_SECONDS
        while self._one_at_a_time.locked() and time.monotonic() < deadline:
            with self.driver.guarded():
                self.driver.interrupt()
            if self._one_at_a_time.acquire(timeout=0.2):
                self._one_at_a_time.release()
                return

    def close(self) -> None:
        with self.driver.guarded():
            self.driver.close()


def open_warehouse(folder: Path, config: SiteConfig, store: Store) -> Store | Remote:
    """The place where a site's patient tables are. A server is not reached until the first query."""
    if store.catalog.layout is None:
        return store
    if not isinstance(address := locate(config.source, folder, SOURCE_SETTING), Address):
        raise InvalidInput("The site was made for a warehouse, but its source is files.", "Run site-agent refresh.")
    return Remote(driver_for(address, config.limits.seconds), store.catalog.layout)
