"""Builds a store in a scratch folder, from a source and from the tables of an earlier store that still hold."""

import hashlib
import secrets
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import duckdb
import pyarrow as pa

from site_agent.mapping import is_mapping
from site_agent.mapping.views import FILLED, Views
from site_agent.warehouse.address import Address
from site_agent.warehouse.catalog import Catalog, Provenance, write_catalog
from site_agent.warehouse.cdm import TABLES, VOCABULARY_TABLES
from site_agent.warehouse.delimited import as_text_files
from site_agent.warehouse.doubts import Doubt, digest
from site_agent.warehouse.drivers import driver_for
from site_agent.warehouse.facts import counts
from site_agent.warehouse.folder import Files, Folder, is_folder, scan_folder, unzipped
from site_agent.warehouse.layout import discover
from site_agent.warehouse.load import create_table, load_table
from site_agent.warehouse.origin import DataOrigin
from site_agent.warehouse.parts import doubts_by_content, doubts_by_count, doubts_by_name
from site_agent.warehouse.progress import Progress
from site_agent.warehouse.pull import pull
from site_agent.warehouse.pulse import vocabulary_mark
from site_agent.warehouse.remote import Remote
from site_agent.warehouse.scratch import new_store
from site_agent.warehouse.search_index import INDEX_TABLES, build_search_index
from site_agent.warehouse.source import Database, TablePart, parts_of, scan_athena, scan_database
from site_agent.warehouse.sql import Sql
from site_agent.warehouse.store import fetch_from
from site_agent.warehouse.survey import stated_by, survey_store, survey_warehouse
from site_agent.warehouse.values import Spelling, check_date_format, quoted
from site_agent.warehouse.wholeness import states_of
from specs.errors import FedError, InvalidInput


@dataclass(frozen=True)
class Earlier:
    store: Path
    catalog: Catalog


@contextmanager
def drafting(scratch: Path, origin: DataOrigin) -> Iterator["NewStore"]:
    """Opens an empty store for a source: a warehouse, native tables through a mapping, or OMOP files."""
    if origin.date_format is not None:
        check_date_format(origin.date_format)
    with new_store(scratch) as store:
        if isinstance(cdm := origin.cdm, Address):
            with closing(driver_for(cdm)) as driver:
                layout = discover(driver, origin.cdm_schema, origin.vocabulary_schema, not origin.vocabulary)
                yield _InPlace(store, scratch, origin, Remote(driver, layout))
        elif is_mapping(cdm):
            yield _Mapped(store, scratch, origin, cdm)
        else:
            source = scan_folder(unzipped(cdm, scratch)) if is_folder(cdm) else scan_database(store, cdm)
            if not (persons := source.tables.get("person")) and not (isinstance(persons, Files) and persons.unread):
                raise InvalidInput(
                    f"{cdm} has no person table.",
                    "Give the folder that holds person.csv or person.parquet, or a database with a table person. "
                    "For data that are not OMOP, see site-agent map.",
                )
            yield NewStore(store, scratch, origin, source)


class NewStore:
    """A store that `fill` copies OMOP tables into. Every kind of source can have some: those of an Athena download."""

    _held: tuple[str, ...] = tuple(TABLES)  # the tables that the store has

    def __init__(
        self, store: duckdb.DuckDBPyConnection, scratch: Path, origin: DataOrigin, source: Folder | Database
    ) -> None:
        self._store, self._scratch, self._origin, self._source = store, scratch, origin, source
        tables: dict[str, Files | TablePart] = dict(source.tables)
        if origin.vocabulary:
            athena = scan_athena(origin.vocabulary, scratch).tables
            tables = {name: one for name, one in tables.items() if name not in VOCABULARY_TABLES}
            tables |= {name: one for name, one in athena.items() if name in VOCABULARY_TABLES}
        self._tables = {name: tables[name] for name in TABLES if name in tables}
        origin.doubts.settle(doubts_of(self._tables.values()))
        self.copied = list(self._tables)
        self.stamps = {name: self._stamp(found) for name, found in self._tables.items()}

    def changed_since(self, earlier: Earlier | None) -> list[str]:
        """A store of an older version has lost what it did not read, so all of it counts as changed."""
        before = earlier.catalog.stamps if earlier else {}
        if earlier and earlier.catalog.version < 3:
            before = dict.fromkeys(before, "")
        return [name for name in TABLES if self.stamps.get(name) != before.get(name)]

    def fill(self, progress: Progress, earlier: Earlier | None = None) -> Catalog:
        store, changed = self._store, self.changed_since(earlier)
        if "person" in changed:  # the earlier store's deaths include those of its persons
            changed.append("death")
        store.begin()  # each commit waits for the disk
        for name in self._held:
            create_table(store, TABLES[name])
        store.commit()
        if earlier:
            store.execute(f"ATTACH {quoted(earlier.store)} AS earlier_site_store (READ_ONLY)")
        for number, name in enumerate(self.copied, 1):
            doing = "Importing" if name in changed else "Keeping"
            with progress.step(f"{doing} {name} ({number} of {len(self.copied)})", store.query_progress):
                if name in changed:
                    self.copy(name, progress)
                else:  # copying the file would be quicker, but would keep erased patients in its free blocks
                    store.execute(f"INSERT INTO {name} BY NAME FROM earlier_site_store.{name}")
        self._fill_the_rest(progress)
        if earlier and set(changed).isdisjoint(VOCABULARY_TABLES):
            for name in INDEX_TABLES:
                store.execute(f"CREATE TABLE {name} AS FROM earlier_site_store.{name}")
        else:
            build_search_index(store, progress)
        with progress.step("Checking the data", lambda: -1):
            catalog = self._catalog(self._provenance(earlier.catalog.imports + 1 if earlier else 1))
            catalog = catalog.model_copy(update={"import_id": secrets.token_hex(8)})
            write_catalog(store, catalog)
            store.execute("CHECKPOINT")
        return catalog

    def copy(self, name: str, progress: Progress) -> None:
        self._origin.doubts.settle(doubts_within([self._tables[name]]))
        self._load(name, self._tables[name], progress)
        self._refuse_changed(name, self._tables[name], self.stamps[name])
        if isinstance(files := self._tables[name], Files) and files.stated:
            ((rows,),) = self._store.execute(f"SELECT count(*) FROM {name}").fetchall()
            self._origin.doubts.settle(doubts_by_count(files, rows))

    def fetch(self, query: Sql) -> pa.Table:
        """Queries the patient tables, once it is filled."""
        return fetch_from(self._store, query)

    def _fill_the_rest(self, progress: Progress) -> None:
        """Makes the tables that are not copied. It is called once the copied ones are in the store."""

    def _catalog(self, provenance: Provenance) -> Catalog:
        return survey_store(self._store, provenance)

    def _load(self, name: str, found: list[Path] | TablePart, progress: Progress) -> None:
        table = TABLES[name]
        if isinstance(found, list):
            found = as_text_files(found, self._scratch)
        if parts := parts_of(self._store, table, found) if isinstance(found, list) else [found]:
            load_table(self._store, table, parts, Spelling(self._origin.date_format), self._scratch)
            if others := sorted({one for part in parts for one, _ in part.columns if one and one not in table.types}):
                progress.say(f"Left out of {name}, as they are no columns of the CDM: {', '.join(others)}.")

    def _stamp(self, found: list[Path] | TablePart) -> str:
        """A digest that changes with the table. A view can change without its database, so its rows are read."""
        if isinstance(found, list) and self._is_unzipped(found):
            contents = [(str(file.relative_to(self._scratch)), _content_of(file)) for file in found]
            return digest(self._origin.date_format, contents)
        if isinstance(found, list):  # copying can keep a file's size and mtime, but not its ctime
            stats = {str(file.resolve()): file.stat() for file in found}
            facts = [(file, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for file, stat in stats.items()]
            return digest(self._origin.date_format, facts)
        content = self._store.execute(f"SELECT count(*), sum(hash(*COLUMNS(*))) FROM {found.relation}").fetchall()
        return digest(self._origin.date_format, found.columns, content)

    def _is_unzipped(self, files: list[Path]) -> bool:
        return any(file.is_relative_to(self._scratch) for file in files)

    def _refuse_changed(self, name: str, found: list[Path] | TablePart, stamp: str) -> None:
        if not isinstance(found, Files) or self._is_unzipped(found):
            return
        if not found.are_still_all() or self._stamp(found) != stamp:
            raise FedError(f"The files of {name} changed while they were read.", "Try again when the export has ended.")

    def _provenance(self, imports: int) -> Provenance:
        return Provenance(
            files={
                name: tuple(file.name for file in found) if isinstance(found, list) else (found.place,)
                for name, found in self._tables.items()
            },
            unused_tables=tuple(self._source.unused),
            ignored_files=tuple(self._source.ignored),
            stamps=self.stamps | self._origin.doubts.stamps,
            date_format=self._origin.date_format,
            cdm_schema=self._origin.cdm_schema,
            vocabulary_schema=self._origin.vocabulary_schema,
            imports=imports,
        )


class _Mapped(NewStore):
    """The patient tables are made together, from the mapping file, the native tables and the vocabulary."""

    def __init__(self, store: duckdb.DuckDBPyConnection, scratch: Path, origin: DataOrigin, mapping: Path) -> None:
        if not origin.vocabulary:
            raise InvalidInput("A mapping file needs a vocabulary.", "Add --vocabulary and a download from Athena.")
        super().__init__(store, scratch, origin, Folder())
        self._views = Views(store, mapping, scratch, origin.date_format)
        origin.doubts.settle(doubts_of(self._views.sources().values()))
        self._native = {name: self._stamp(found) for name, found in self._views.sources().items()}
        self.stamps |= dict.fromkeys(FILLED, digest(self.stamps, [*self._views.rules(), *self._native.values()]))

    def _fill_the_rest(self, progress: Progress) -> None:
        self._origin.doubts.settle(doubts_within(self._views.sources().values()))
        self._report = self._views.fill(progress)
        for name, found in self._views.sources().items():
            self._refuse_changed(name, found, self._native[name])

    def _catalog(self, provenance: Provenance) -> Catalog:
        return super()._catalog(provenance.model_copy(update={"mapped": self._report}))


class _InPlace(NewStore):
    """Only the vocabulary is copied. Studies read the live rows, so a table's stamp is what the catalog says of it."""

    _held = VOCABULARY_TABLES

    def __init__(self, store: duckdb.DuckDBPyConnection, scratch: Path, origin: DataOrigin, remote: Remote) -> None:
        super().__init__(store, scratch, origin, Folder())
        self._remote = remote
        doubts = [one for state in states_of(remote).values() for one in state.doubts]
        if origin.doubts.known is None and not origin.doubts.accept:
            origin.doubts.unsettled += doubts
        else:
            origin.doubts.settle(doubts)
        rows = counts(remote.fetch, {name: name for name in remote.layout})
        vocabulary, edition = vocabulary_mark(remote.fetch), stated_by(remote.fetch)
        for name, stored in remote.layout.items():
            self.stamps[name] = digest(stored, rows[name], vocabulary if name in VOCABULARY_TABLES else edition)
        self.copied = [name for name in self._held if name in self.stamps]

    def copy(self, name: str, progress: Progress) -> None:
        if name not in self._remote.layout:
            return super().copy(name, progress)
        pull(self._remote.driver, self._remote.layout[name], file := self._scratch / f"{name}.parquet")
        return self._load(name, [file], progress)

    def fetch(self, query: Sql) -> pa.Table:
        return self._remote.fetch(query)

    def _catalog(self, provenance: Provenance) -> Catalog:
        provenance = provenance.model_copy(update={"layout": self._remote.layout})
        return survey_warehouse(self._store, self._remote, provenance)


def doubts_of(tables: Iterable[list[Path] | TablePart]) -> Iterator[Doubt]:
    """The doubts that show without reading the tables."""
    for found in tables:
        if isinstance(found, TablePart):
            yield from found.doubts
        elif isinstance(found, Files):
            yield from doubts_by_name(found)


def doubts_within(tables: Iterable[list[Path] | TablePart]) -> Iterator[Doubt]:
    """The doubts that only the files' contents can raise, which takes a pass over each file that has a checksum."""
    for found in tables:
        yield from doubts_by_content(found) if isinstance(found, Files) else ()


def _content_of(file: Path) -> str:
    with file.open("rb") as saved:
        return hashlib.file_digest(saved, "sha256").hexdigest()
