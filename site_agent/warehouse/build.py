"""Builds a store in a scratch folder, from a source and from the tables of an earlier store that still hold."""

import hashlib
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import duckdb
from filelock import FileLock, Timeout

from site_agent.mapping import is_mapping
from site_agent.mapping.report import Report
from site_agent.mapping.views import FILLED, Views
from site_agent.warehouse import STORE_FILE
from site_agent.warehouse.address import Address
from site_agent.warehouse.catalog import Catalog, Provenance, write_catalog
from site_agent.warehouse.cdm import TABLES, VOCABULARY_TABLES
from site_agent.warehouse.dialects.duck import DUCKDB
from site_agent.warehouse.drivers import driver_for
from site_agent.warehouse.layout import discover
from site_agent.warehouse.load import create_table, lacks_room, load_table
from site_agent.warehouse.observed import DERIVED
from site_agent.warehouse.origin import Origin
from site_agent.warehouse.progress import Progress
from site_agent.warehouse.pull import pull
from site_agent.warehouse.pulse import vocabulary_mark
from site_agent.warehouse.remote import Remote
from site_agent.warehouse.search_index import INDEX_TABLES, build_search_index
from site_agent.warehouse.source import Part, Source, first_line, parts_of, scan_database, scan_folder
from site_agent.warehouse.sql import sql
from site_agent.warehouse.store import fetch_from
from site_agent.warehouse.survey import counts, stated_by, survey
from site_agent.warehouse.values import Spelling, check_date_format, quoted
from specs.errors import FedError, InvalidInput

SCRATCH = ".import"
LOCK_FILE = ".import.lock"

_MEMORY = "FED_IMPORT_GB"


@dataclass(frozen=True)
class Earlier:
    store: Path
    catalog: Catalog


@contextmanager
def scratch_in(folder: Path) -> Iterator[Path]:
    """One import at a time. What a killed one left behind holds patient rows, and is removed first."""
    scratch = folder.resolve() / SCRATCH
    try:
        with FileLock(folder / LOCK_FILE, blocking=False):
            shutil.rmtree(scratch, ignore_errors=True)
            scratch.mkdir(mode=0o700)
            try:
                yield scratch
            finally:
                shutil.rmtree(scratch)
    except Timeout:
        raise FedError(f"Another import into {folder} is running.", "Try again when it has ended.") from None
    except OSError as error:
        raise unusable_path(error, folder) from None
    except duckdb.Error as error:
        if lacks_room(error):
            raise _no_room(folder) from None
        if isinstance(error, duckdb.OutOfMemoryException):
            raise FedError(
                f"The import into {folder} ran out of memory.", f"Allow it more, such as with {_MEMORY}=8."
            ) from None
        raise FedError(
            f"The import into {folder} stopped: {first_line(error)}", "Check that the disk has room."
        ) from None


def unusable_path(error: OSError, folder: Path) -> FedError:
    if lacks_room(error):
        return _no_room(folder)
    return InvalidInput(
        f"{error.filename or folder}: {error.strerror or error}.",
        "The source must be readable, and the site's folder a folder that you can write to.",
    )


def _no_room(folder: Path) -> FedError:
    return FedError(
        f"The disk of {folder} is full, so nothing was imported.",
        "Make room for a whole new store and for sorting its largest table, and try again.",
    )


@contextmanager
def new_store(scratch: Path) -> Iterator[duckdb.DuckDBPyConnection]:
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as store:
        store.execute(f"SET temp_directory = {quoted(scratch / 'spill')}")
        _limit_memory(store)
        store.execute("SET TimeZone = 'UTC'; SET enable_progress_bar_print = false; SET enable_progress_bar = true")
        # A source database is attached under its file's name, so no likely name may be taken.
        store.execute(f"ATTACH {quoted(scratch / STORE_FILE)} AS new_site_store; USE new_site_store")
        store.execute("DETACH memory")
        (scratch / STORE_FILE).chmod(0o600)
        yield store


def _limit_memory(store: duckdb.DuckDBPyConnection) -> None:
    """Larger sorts spill to disk. Each thread needs buffers of its own within the limit."""
    given = os.environ.get(_MEMORY) or "2"
    if not re.fullmatch(r"[1-9][0-9]{0,3}", given):
        raise InvalidInput(f"{_MEMORY} is {given!r}.", f"Give a whole number of gigabytes, such as {_MEMORY}=8.")
    ((cores,),) = store.execute("SELECT current_setting('threads')").fetchall()
    store.execute(f"SET memory_limit = '{given}GB'; SET threads = {min(cores, 2 * int(given))}")


@contextmanager
def drafting(scratch: Path, origin: Origin) -> Iterator["Draft"]:
    if origin.date_format is not None:
        check_date_format(origin.date_format)
    with new_store(scratch) as store, ExitStack() as opened:
        remote = None
        if isinstance(origin.cdm, Address):
            driver = opened.enter_context(closing(driver_for(origin.cdm)))
            layout = discover(driver, origin.cdm_schema, origin.vocabulary_schema, not origin.vocabulary)
            remote = Remote(driver, layout)
        yield Draft(store, scratch, origin, remote)


class Draft:
    """A new store, empty until `fill` is called."""

    def __init__(self, store: duckdb.DuckDBPyConnection, scratch: Path, origin: Origin, remote: Remote | None) -> None:
        self._store, self._scratch, self._origin, self._remote = store, scratch, origin, remote
        self._date_format = origin.date_format
        self._source = _scan(store, origin)
        self.stamps = {name: self._stamp(found) for name, found in self._source.tables.items()}
        self.stamps |= _stamps_in(remote) if remote else {}
        self._views = Views(store, origin.cdm, scratch, origin.date_format) if is_mapping(origin.cdm) else None
        self._mapped: Report | None = None
        if self._views:
            self.stamps |= dict.fromkeys(FILLED, _digest(self.stamps, self._views.facts(self._stamp)))

    def changed_since(self, earlier: Earlier | None) -> list[str]:
        before = earlier.catalog.stamps if earlier else {}
        return [name for name in TABLES if self.stamps.get(name) != before.get(name)]

    def fill(self, progress: Progress, earlier: Earlier | None = None) -> Catalog:
        store, changed = self._store, self.changed_since(earlier)
        held = VOCABULARY_TABLES if self._remote else tuple(TABLES)
        for name in held:
            create_table(store, TABLES[name])
        if earlier:
            store.execute(f"ATTACH {quoted(earlier.store)} AS earlier_site_store (READ_ONLY)")
        present = [name for name in held if name in self.stamps and not (self._views and name in FILLED)]
        for number, name in enumerate(present, 1):
            doing = "Importing" if name in changed else "Keeping"
            with progress.step(f"{doing} {name} ({number} of {len(present)})", store.query_progress):
                if name in changed:
                    self._load(name, progress)
                else:  # copying the file would be quicker, but would keep erased patients in its free blocks
                    store.execute(f"INSERT INTO {name} BY NAME FROM earlier_site_store.{name}")
        if self._views:
            self._mapped = self._views.fill(progress, self._stamp)
        if earlier and set(changed).isdisjoint(VOCABULARY_TABLES):
            for name in INDEX_TABLES:
                store.execute(f"CREATE TABLE {name} AS FROM earlier_site_store.{name}")
        else:
            build_search_index(store, progress)
        with progress.step("Checking the data", lambda: -1):
            return self._finish(earlier)

    def _finish(self, earlier: Earlier | None) -> Catalog:
        store = self._store
        for name, template in () if self._remote else DERIVED.items():
            store.execute(f"CREATE TABLE {name} AS {DUCKDB.render(sql(template))} ORDER BY 1, 2")
        own, provenance = partial(fetch_from, store), self._provenance(earlier.catalog.imports + 1 if earlier else 1)
        catalog = survey(own, self._remote.fetch if self._remote else own, provenance)
        write_catalog(store, catalog)
        store.execute("CHECKPOINT")
        return catalog

    def _load(self, name: str, progress: Progress) -> None:
        table, copy = TABLES[name], self._scratch / f"{name}.parquet"
        if self._remote and name in self._remote.layout:
            pull(self._remote.driver, self._remote.layout[name], copy)
        found = self._source.tables.get(name, [copy])
        if parts := parts_of(self._store, table, found) if isinstance(found, list) else [found]:
            load_table(self._store, table, parts, Spelling(self._date_format), self._scratch)
            if others := sorted({one for part in parts for one, _ in part.columns if one and one not in table.types}):
                progress.say(f"Left out of {name}, as they are no columns of the CDM: {', '.join(others)}.")
        if name in self._source.tables and isinstance(found, list) and self._stamp(found) != self.stamps[name]:
            raise FedError(f"The files of {name} changed while they were read.", "Try again when the export has ended.")

    def _stamp(self, found: list[Path] | Part) -> str:
        """Copying can keep a file's size and mtime, but not its ctime. A view can change without its database."""
        if isinstance(found, list):
            stats = {str(file.resolve()): file.stat() for file in found}
            facts = [(file, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for file, stat in stats.items()]
            return _digest(self._date_format, facts)
        content = self._store.execute(f"SELECT count(*), sum(hash(*COLUMNS(*))) FROM {found.relation}").fetchall()
        return _digest(self._date_format, found.columns, content)

    def _provenance(self, imports: int) -> Provenance:
        return Provenance(
            files={
                name: tuple(file.name for file in found) if isinstance(found, list) else (found.place,)
                for name, found in self._source.tables.items()
            },
            unused_tables=tuple(self._source.unused),
            ignored_files=tuple(self._source.ignored),
            stamps=self.stamps,
            date_format=self._date_format,
            cdm_schema=self._origin.cdm_schema,
            vocabulary_schema=self._origin.vocabulary_schema,
            layout=self._remote.layout if self._remote else None,
            mapped=self._mapped,
            imports=imports,
        )


def _digest(*facts: object) -> str:
    return hashlib.sha256(ascii(facts).encode()).hexdigest()


def _stamps_in(remote: Remote) -> dict[str, str]:
    """Studies read the live rows, so a warehouse's table has changed when what the catalog says of it has."""
    rows = counts(remote.fetch, {name: name for name in remote.layout})
    vocabulary, edition = vocabulary_mark(remote.fetch), stated_by(remote.fetch)
    return {
        name: _digest(stored, rows[name], vocabulary if name in VOCABULARY_TABLES else edition)
        for name, stored in remote.layout.items()
    }


def scan_athena(folder: Path) -> Source:
    athena = scan_folder(folder) if folder.is_dir() else Source()
    if "concept" not in athena.tables:
        raise InvalidInput(
            f"--vocabulary: {folder} is not a folder with a CONCEPT.csv.",
            "Unzip the download from athena.ohdsi.org, and give that folder.",
        )
    return athena


def _scan(store: duckdb.DuckDBPyConnection, origin: Origin) -> Source:
    source, cdm, vocabulary = Source(), origin.cdm, origin.vocabulary
    if is_mapping(cdm):
        if not vocabulary:
            raise InvalidInput("A mapping file needs a vocabulary.", "Add --vocabulary and a download from Athena.")
    elif isinstance(cdm, Path):
        source = scan_folder(cdm) if cdm.is_dir() else scan_database(store, cdm)
        if "person" not in source.tables:
            raise InvalidInput(
                f"{cdm} has no person table.",
                "Give the folder that holds person.csv or person.parquet, or a database with a table person. "
                "For data that are not OMOP, see site-agent map.",
            )
    if vocabulary:
        athena = scan_athena(vocabulary)
        for name in VOCABULARY_TABLES:
            source.tables.pop(name, None)
            if name in athena.tables:
                source.tables[name] = athena.tables[name]
    source.tables = {name: source.tables[name] for name in TABLES if name in source.tables}
    return source
