"""Builds a store in a scratch folder, from a source and from the tables of an earlier store that still hold."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import duckdb

from site_agent.importing.feeds import Feed, feed_of
from site_agent.warehouse.catalog import Catalog, write_catalog
from site_agent.warehouse.cdm import TABLES, VOCABULARY_TABLES
from site_agent.warehouse.load import create_table
from site_agent.warehouse.origin import DataOrigin
from site_agent.warehouse.progress import Progress
from site_agent.warehouse.scratch import new_store
from site_agent.warehouse.search_index import INDEX_TABLES, build_search_index
from site_agent.warehouse.values import check_date_format, quoted


@dataclass(frozen=True)
class Earlier:
    store: Path
    catalog: Catalog


@contextmanager
def drafting(scratch: Path, origin: DataOrigin) -> Iterator["NewStore"]:
    if origin.date_format is not None:
        check_date_format(origin.date_format)
    with new_store(scratch) as store, feed_of(store, scratch, origin) as feed:
        yield NewStore(store, feed)


class NewStore:
    """A new store, empty until `fill` is called."""

    def __init__(self, store: duckdb.DuckDBPyConnection, feed: Feed) -> None:
        self._store, self._feed = store, feed

    def changed_since(self, earlier: Earlier | None) -> list[str]:
        """A store of an older version has lost what it did not read, so all of it counts as changed."""
        before = earlier.catalog.stamps if earlier else {}
        if earlier and earlier.catalog.version < 3:
            before = dict.fromkeys(before, "")
        return [name for name in TABLES if self._feed.stamps.get(name) != before.get(name)]

    def fill(self, progress: Progress, earlier: Earlier | None = None) -> Catalog:
        store, feed, changed = self._store, self._feed, self.changed_since(earlier)
        if "person" in changed:  # the earlier store's deaths include those of its persons
            changed.append("death")
        for name in feed.held:
            create_table(store, TABLES[name])
        if earlier:
            store.execute(f"ATTACH {quoted(earlier.store)} AS earlier_site_store (READ_ONLY)")
        for number, name in enumerate(feed.copied, 1):
            doing = "Importing" if name in changed else "Keeping"
            with progress.step(f"{doing} {name} ({number} of {len(feed.copied)})", store.query_progress):
                if name in changed:
                    feed.copy(name, progress)
                else:  # copying the file would be quicker, but would keep erased patients in its free blocks
                    store.execute(f"INSERT INTO {name} BY NAME FROM earlier_site_store.{name}")
        feed.fill_the_rest(progress)
        if earlier and set(changed).isdisjoint(VOCABULARY_TABLES):
            for name in INDEX_TABLES:
                store.execute(f"CREATE TABLE {name} AS FROM earlier_site_store.{name}")
        else:
            build_search_index(store, progress)
        with progress.step("Checking the data", lambda: -1):
            catalog = feed.catalog(earlier.catalog.imports + 1 if earlier else 1)
            write_catalog(store, catalog)
            store.execute("CHECKPOINT")
        return catalog
