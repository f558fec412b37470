"""Finds the CDM tables in a DuckDB database, and makes relations of them and of files."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import duckdb

from site_agent.warehouse.cdm import TABLES, UNUSED_TABLES, CdmTable, standard_name
from site_agent.warehouse.delimited import Shape, file_list, shape_of
from site_agent.warehouse.doubts import Doubt
from site_agent.warehouse.folder import Folder, is_folder, scan_folder, unzipped
from site_agent.warehouse.origin import SOURCES
from site_agent.warehouse.values import identifier, quoted
from site_agent.warehouse.zones import on_local_clock, zones_in
from specs.errors import InvalidInput


@dataclass(frozen=True)
class TablePart:
    """Rows of one table that can be read in one go."""

    place: str
    relation: str  # SQL, with columns c0, c1, …
    columns: tuple[tuple[str, str], ...]  # the CDM name and the stored type of each
    files: tuple[Path, ...] = ()
    shape: Shape | None = None
    doubts: tuple[Doubt, ...] = ()  # of the server that it was copied from


@dataclass
class Database:
    tables: dict[str, TablePart] = field(default_factory=dict)
    unused: list[str] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)


def scan_athena(place: Path, scratch: Path) -> Folder:
    athena = scan_folder(unzipped(place, scratch)) if is_folder(place) else Folder()
    if not athena.tables.get("concept"):
        raise InvalidInput(
            f"--vocabulary: {place} is not a folder or a .zip file with a CONCEPT.csv.",
            "Give the download from athena.ohdsi.org.",
        )
    return athena


def attach(store: duckdb.DuckDBPyConnection, file: Path) -> list[tuple[str, ...]]:
    """Attaches a DuckDB file, read-only. Returns the database, the schema and the name of each of its tables."""
    try:
        store.execute(f"ATTACH {quoted(file)} AS {identifier(_alias(file))} (TYPE duckdb, READ_ONLY)")
    except duckdb.Error as error:
        raise InvalidInput(
            f"{file} cannot be opened as a DuckDB database: {first_line(error)}",
            f"Close any program that writes to it. {SOURCES}",
        ) from None
    return store.execute(
        """SELECT table_catalog, table_schema, table_name FROM information_schema.tables
           WHERE table_catalog = ? ORDER BY ALL""",
        [_alias(file)],
    ).fetchall()


def scan_database(store: duckdb.DuckDBPyConnection, file: Path) -> Database:
    listed = [path[1:] for path in attach(store, file)]
    schemas = [schema for schema, name in listed if name.lower() == "person"]
    if len(schemas) > 1:
        raise InvalidInput(
            f"{file} has a person table in several schemas: {', '.join(schemas)}.",
            "Give a database that holds one CDM.",
        )
    source = Database()
    for schema, name in listed:
        if schema in schemas and name.lower() in TABLES:
            relation = ".".join(map(identifier, (_alias(file), schema, name)))
            source.tables[name.lower()] = typed_part(store, f"{file}, table {name}", relation)
        else:
            (source.unused if name.lower() in UNUSED_TABLES else source.ignored).append(f"{schema}.{name}")
    return source


def _alias(file: Path) -> str:
    # Views can name their own database, which is called after its file.
    return file.stem + "_db" if file.stem.lower() in ("main", "temp", "system") else file.stem


def parts_of(store: duckdb.DuckDBPyConnection, table: CdmTable, files: list[Path]) -> list[TablePart]:
    """Files of one shape are read together, so that a thousand parts make no larger a query than one."""
    alike: dict[Shape | str, list[Path]] = defaultdict(list)
    shape = None
    for file in files:
        if file.suffix.lower() == ".parquet":
            alike[repr((_described(store, str(file), parquet_reader((file,))), zones_in(file)))].append(file)
        elif found := shape_of(file, table, shape):
            shape = found
            _refuse_partition_keys(file, table, shape)
            alike[shape].append(file)
    return [_part(store, kind, tuple(group)) for kind, group in alike.items()]


def _part(store: duckdb.DuckDBPyConnection, kind: Shape | str, files: tuple[Path, ...]) -> TablePart:
    if not isinstance(kind, Shape):
        return typed_part(store, str(files[0]), parquet_reader(files), files)
    return TablePart(str(files[0]), kind.reader(files), tuple((c, "VARCHAR") for c in kind.columns), files, kind)


def _refuse_partition_keys(file: Path, table: CdmTable, shape: Shape) -> None:
    """A partitioned export can keep a column in its folders' names alone. Only with Parquet is it read from there."""
    for key, mark, _ in (folder.partition("=") for folder in file.parent.parts):
        if mark and (name := standard_name(key)) in table.types and name not in shape.columns:
            raise InvalidInput(
                f"{file} has its {name} only in the name of a folder.",
                "Export it as Parquet, or with that column in each file.",
            )


def parquet_reader(files: tuple[Path, ...]) -> str:
    return f"read_parquet({file_list(files)})"


def typed_part(store: duckdb.DuckDBPyConnection, place: str, relation: str, files: tuple[Path, ...] = ()) -> TablePart:
    described, recorded = _described(store, place, relation), zones_in(files[0]) if files else {}
    instants = [name for name, kind in described if name in recorded or kind == "TIMESTAMP WITH TIME ZONE"]
    zones = {name: recorded.get(name, "") for name in instants}
    columns = tuple((standard_name(name), "TIMESTAMP" if name in zones else kind) for name, kind in described)
    try:
        return TablePart(place, on_local_clock(store, relation, zones), columns, files)
    except duckdb.Error as error:
        raise _unreadable(place, error) from None


def _described(store: duckdb.DuckDBPyConnection, place: str, relation: str) -> list[tuple[str, str]]:
    try:
        return [(name, kind) for name, kind, *_ in store.execute(f"DESCRIBE FROM {relation}").fetchall()]
    except duckdb.Error as error:
        raise _unreadable(place, error) from None


def _unreadable(place: str, error: duckdb.Error) -> InvalidInput:
    return InvalidInput(f"{place} cannot be read: {first_line(error)}", "Export it again.")


def first_line(error: Exception) -> str:
    return str(error).partition("\n")[0]
