"""Copies one table of a source into the store: typed, sorted, and with every row or not at all."""

import errno
import os
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import duckdb

from site_agent.warehouse.cdm import CdmTable, check_columns
from site_agent.warehouse.delimited import rows_of, tidy_copy
from site_agent.warehouse.source import TablePart, first_line, parquet_reader
from site_agent.warehouse.values import Spelling, as_text, fits, identifier, is_blank, parsed, rival_spellings, written
from specs.errors import InvalidInput

_BAD_VALUE = re.compile(r"bad value (\d+) (\d+) (\w+) (.*?) end of value", re.DOTALL)
_CODED = ("standard_concept", "invalid_reason")
_PROSE = ("note", "note_nlp", "cdm_source")  # tables whose values can run over many lines
_DATE = ("a date", "Write it as 1970-01-31, or say how dates are written, such as --date-format %d/%m/%Y.")
_WHOLE = ("a whole number in range", "Write all its digits and nothing else, or leave it empty.")
_EXPECTED = {
    "BIGINT": _WHOLE,
    "INTEGER": _WHOLE,
    "DOUBLE": (
        "a number",
        "Write it as 1234.5, with no thousands marks and one kind of decimal mark in the table, or leave it empty.",
    ),
    "DATE": _DATE,
    "TIMESTAMP": _DATE,
    "VARCHAR": (
        "one value: its quotation marks enclose other rows",
        'Export with every text value in quotation marks, and one inside a value written as "".',
    ),
}


def create_table(store: duckdb.DuckDBPyConnection, table: CdmTable) -> None:
    columns = ", ".join(f"{identifier(column)} {kind}" for column, kind in table.types.items())
    store.execute(f"CREATE TABLE {table.name} ({columns})")


def load_table(
    store: duckdb.DuckDBPyConnection, table: CdmTable, parts: list[TablePart], spelling: Spelling, scratch: Path
) -> None:
    for part in parts:
        check_columns(table, part.place, [name for name, _ in part.columns])
    try:
        if not any(part.shape and part.shape.untidy for part in parts):
            with suppress(duckdb.InvalidInputException):
                return _insert(store, table, parts, spelling)
        tidy = [_tidied(part, scratch / f"{table.name}_{n}.csv") for n, part in enumerate(parts)]
        return _insert(store, table, tidy, spelling)
    except duckdb.Error as error:
        if lacks_room(error) or isinstance(error, duckdb.OutOfMemoryException):
            raise
        raise InvalidInput(
            f"{parts[0].place} cannot be imported: {first_line(error)}", "Check that it is whole."
        ) from None


def lacks_room(error: OSError | duckdb.Error) -> bool:
    """Whether the error is of a full disk. DuckDB has no class for that, and quotes the system's words."""
    signs = os.strerror(errno.ENOSPC), os.strerror(errno.EDQUOT), "max_temp_directory_size"
    return any(sign in str(error) for sign in signs)


def _insert(store: duckdb.DuckDBPyConnection, table: CdmTable, parts: list[TablePart], spelling: Spelling) -> None:
    rows = " UNION ALL ".join(_select(table, part, n, spelling) for n, part in enumerate(parts))
    order = f"ORDER BY {', '.join(table.sort_key)}" if table.sort_key else ""
    try:
        store.execute(f"INSERT INTO {table.name} FROM ({rows}) {order}")
    except duckdb.InvalidInputException as error:
        if not (bad := _BAD_VALUE.search(str(error))):
            raise
        _insert(store, table, parts, _settle(store, table, parts, spelling, bad))


def _tidied(part: TablePart, copy: Path) -> TablePart:
    if not part.shape:
        return part
    return replace(part, relation=tidy_copy(part.files, part.shape, copy).reader((copy,)))


def _numbered(part: TablePart, relation: str | None = None) -> str:
    return f"{relation or part.relation} AS part({', '.join(f'c{n}' for n in range(len(part.columns)))})"


def _select(table: CdmTable, part: TablePart, number: int, spelling: Spelling) -> str:
    positions = {name: n for n, (name, _) in enumerate(part.columns) if name in table.types}

    def fault(position: int, wanted: str) -> str:
        return f"error('bad value {number} {position} {wanted} ' || c{position} || ' end of value')"

    def value(column: str, wanted: str) -> str:
        if column not in positions:
            return f"CAST(NULL AS {wanted})"
        cell, stored = f"c{positions[column]}", part.columns[positions[column]][1]
        if wanted == "VARCHAR":
            if column in _CODED:
                return f"CASE WHEN NOT {is_blank(cell, stored)} THEN trim({as_text(cell, stored)}) END"
            text = written(part.shape.unquoted(cell) if part.shape else cell, stored)
            return f"trim({text})" if column.endswith(("_id", "_code", "_name")) else text
        if fits(stored, wanted):
            return f"CAST({cell} AS {wanted})"
        return (
            f"CASE WHEN {cell} IS NOT NULL THEN coalesce({parsed(cell, stored, wanted, spelling.of(column))}, "
            f"CASE WHEN NOT {is_blank(cell, stored)} THEN {fault(positions[column], wanted)} END) END"
        )

    def filled(column: str, wanted: str) -> str:
        if wanted == "DATE" and f"{column}time" in positions:
            return f"coalesce({value(column, wanted)}, {value(f'{column}time', wanted)})"
        return value(column, wanted)

    columns = ", ".join(f"{filled(column, kind)} AS {identifier(column)}" for column, kind in table.types.items())
    if not part.shape:
        return f"SELECT {columns} FROM {_numbered(part)}"
    # A spreadsheet's empty row is all delimiters.
    kept = f"coalesce({', '.join(f'c{n}' for n in range(len(part.columns)))}) IS NOT NULL"
    if swallowed := " ".join(
        f"WHEN {part.shape.swallows_rows(n)} THEN {fault(n, 'VARCHAR')}"
        for n, (name, _) in enumerate(part.columns)
        if part.shape.quote and table.name not in _PROSE and table.types.get(name, "VARCHAR") == "VARCHAR"
    ):
        kept = f"CASE {swallowed} ELSE {kept} END"
    return f"SELECT {columns} FROM {_numbered(part)} WHERE {kept}"


def _settle(
    store: duckdb.DuckDBPyConnection, table: CdmTable, parts: list[TablePart], spelling: Spelling, bad: re.Match[str]
) -> Spelling:
    """The one spelling that the whole table bears out, or an error that points at the value."""
    part, position, wanted, value = parts[int(bad[1])], int(bad[2]), bad[3], bad[4]
    expected, mend = _EXPECTED[wanted]
    fault = f"is not {expected}"
    kinds = ("DOUBLE",) if wanted == "DOUBLE" else ("DATE", "TIMESTAMP")

    def anywhere(condition: str) -> bool:
        cells = " UNION ALL ".join(
            f"SELECT {as_text(f'c{n}')} AS cell FROM {_numbered(each)}"
            for each in parts
            for n, (name, _) in enumerate(each.columns)
            if table.types.get(name) in kinds
        )
        return bool(store.execute(f"FROM ({cells}) WHERE {condition} LIMIT 1").fetchall())

    def bears_out(rival: Spelling) -> bool:
        return not anywhere(f"NOT {is_blank('cell')} AND {parsed('cell', 'VARCHAR', wanted, rival)} IS NULL")

    stated = wanted != "DOUBLE" and part.columns[position][0] in dict(spelling.column_formats)
    rivals = [] if stated else rival_spellings(value, wanted, spelling)
    if rivals and wanted == "DOUBLE":
        semicolons = part.shape is not None and part.shape.delimiter == ";"
        decimal = r"contains(cell, ',') AND NOT regexp_matches(cell, '^\s*-?[1-9]\d{0,2}(,\d{3})+')"
        if (semicolons or anywhere(decimal)) and not anywhere("contains(cell, '.')"):
            return rivals[0]
        fault = "has a comma that could mark decimals or thousands"
    elif rivals:
        possible = [rival for rival in rivals if bears_out(rival)]
        if len(possible) == 1:
            return possible[0]
        fault = "could be day-first or month-first"
        mend = "Say which: " + " or ".join(f"--date-format {rival.date_format}" for rival in rivals)
    place = _find(store, part, position, value)
    raise InvalidInput(f"{place}, column {part.columns[position][0]}: {value[:60]!r} {fault}.", mend)


def _find(store: duckdb.DuckDBPyConnection, part: TablePart, position: int, value: str) -> str:
    if part.shape:
        for file in part.files:
            for line, row in rows_of(file, part.shape):
                if row[position] == value:
                    return f"{file}, line {line}"
        return part.place
    places = {str(file): parquet_reader((file,)) for file in part.files} or {part.place: part.relation}
    for place, relation in places.items():
        cells = f"SELECT row_number() OVER () AS n, c{position} AS cell FROM {_numbered(part, relation)}"
        if found := store.execute(f"FROM ({cells}) WHERE {as_text('cell')} = ? LIMIT 1", [value]).fetchone():
            return f"{place}, row {found[0]}"
    return part.place
