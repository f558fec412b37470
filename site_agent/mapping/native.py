"""Finds a site's native tables, and copies the columns in use into a scratch database."""

from collections import defaultdict
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import duckdb

from site_agent.warehouse.address import Address
from site_agent.warehouse.cdm import CdmTable, standard_name
from site_agent.warehouse.delimited import as_text_files, headings_of
from site_agent.warehouse.drivers import State, driver_for
from site_agent.warehouse.folder import is_folder, scan_folder, unzipped
from site_agent.warehouse.layout import Stored, is_named
from site_agent.warehouse.load import create_table, load_table
from site_agent.warehouse.pull import pull
from site_agent.warehouse.source import TablePart, attach, parts_of, typed_part
from site_agent.warehouse.values import Spelling, identifier, is_number, quoted
from specs.errors import InvalidInput

WORK = "native_rows"


class Native:
    """`names` are the tables. A warehouse's are copied when they are first needed."""

    def __init__(
        self, engine: duckdb.DuckDBPyConnection, place: Path | Address, schema: str | None, scratch: Path
    ) -> None:
        self.engine, self._place, self._scratch = engine, place, scratch
        self._found: dict[str, list[Path] | TablePart] = {}
        self._paths: dict[str, tuple[str, ...]] = {}
        self._numbers: dict[str, set[str]] = defaultdict(set)  # of a warehouse, whose decimals are copied as text
        self._copies = 0
        if isinstance(place, Address):
            with closing(driver_for(place)) as driver, driver.guarded():
                self._paths = _in_schema([(*within, name) for within, name in driver.tables()], schema)
        elif is_folder(place):
            self._found |= scan_folder(unzipped(place, scratch), native=True).tables
        else:
            self._paths = _in_schema(attach(engine, place), schema)
        self.names = sorted({*self._found, *self._paths})
        # Apart from the store, whose free blocks would keep the native ids.
        engine.execute(f"ATTACH {quoted(scratch / 'native.duckdb')} AS {WORK}")

    def found(self, name: str) -> list[Path] | TablePart:
        if name not in self._found:
            path, state = self._paths[name], State()
            if isinstance(self._place, Address):
                file = self._scratch / f"native_{len(self._found)}.parquet"
                with closing(driver_for(self._place)) as driver:
                    with driver.guarded():
                        columns = {str(n): one for n, one in enumerate(driver.columns(path[:-1], path[-1]).items())}
                        state = driver.states({name: path})[name]
                    pull(driver, Stored(path=path, columns=columns), file)
                self._numbers[name] = {
                    standard_name(spelt) for spelt, kind in columns.values() if kind in ("decimal", "fraction")
                }
                relation = f"read_parquet({quoted(file)})"
            else:
                relation = ".".join(map(identifier, path))
            self._found[name] = replace(typed_part(self.engine, f"The table {path[-1]}", relation), doubts=state.doubts)
        return self._found[name]

    def parts(self, name: str) -> list[TablePart]:
        if not isinstance(found := self.found(name), list):
            return [found]
        found = as_text_files(found, self._scratch)
        texts = [file for file in found if file.suffix.lower() != ".parquet"]
        headings = next(filter(None, map(headings_of, texts)), ())
        return parts_of(self.engine, CdmTable(name, dict.fromkeys(headings, "VARCHAR"), (), ()), found)

    def numbers(self, name: str, parts: list[TablePart]) -> set[str]:
        """The columns that have a type of numbers. One that is empty in a part often has such a type there."""
        return self._numbers[name] | {
            column
            for part in parts
            for n, (column, kind) in enumerate(part.columns)
            if is_number(kind)
            and self.engine.execute(f"FROM {part.relation} WHERE #{n + 1} IS NOT NULL LIMIT 1").fetchall()
        }

    def copy(self, parts: list[TablePart], types: dict[str, str], spelling: Spelling) -> str:
        """The name of a new table with these columns, whose rowid is the order of the source."""
        self._copies += 1
        table = CdmTable(f"{WORK}.main.copy_{self._copies}", types, (), ())
        create_table(self.engine, table)
        if parts:
            load_table(self.engine, table, parts, spelling, self._scratch)
        return table.name


def _in_schema(paths: list[tuple[str, ...]], wanted: str | None) -> dict[str, tuple[str, ...]]:
    """A table is known by its own name, or with its schema's where several schemas have one."""
    if wanted:
        schemas = sorted({".".join(path[:-1]) for path in paths})
        if not (paths := [path for path in paths if is_named(path[:-1], wanted)]):
            raise InvalidInput(f"The source has no tables in {wanted}.", f"Its schemas are: {', '.join(schemas)}.")
    alike = defaultdict(list)
    for path in paths:
        alike[standard_name(path[-1])].append(path)
    return {
        name if len(group) == 1 else standard_name(".".join(path[-2:])): path
        for name, group in alike.items()
        for path in group
    }
