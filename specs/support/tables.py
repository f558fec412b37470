"""Reads a user's table, as people and spreadsheets save it: with any separator, under a title, or in a workbook."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate, islice
from pathlib import Path
from typing import NamedTuple

from specs.errors import InvalidInput
from specs.support.files import read_bytes, text_of
from specs.support.workbooks import is_workbook, sheets_in

SEPARATORS = "\t,;|"
TITLE_LINES = 200
MOST_LINES = 50_000
_LONGEST_HEADER = 100_000
_WRAPPED_LINES = 10
_DECLARED = re.compile(r'"?sep=(.)"?[\s,;]*', re.IGNORECASE)  # a first line that tells Excel the separator
_QUOTED_ALONE = re.compile(r'^"((?:[^"]|"")*+)"[,;\t]*$', re.MULTILINE)

IsHeader = Callable[[list[str]], object]  # whether these cells are the header
IsRow = Callable[[dict[str, str]], object]  # whether these cells, by their headings, are data and no title or note


class Header(NamedTuple):
    line: int
    separator: str
    cells: list[str]


class TableRow(NamedTuple):
    line: int
    cells: list[str]


@dataclass(frozen=True)
class TablePage:
    """A text file, or one sheet of a workbook. Its empty rows are left out."""

    source: str
    rows: list[TableRow]
    sheet: str = ""
    separator: str = ""

    def place(self, line: int) -> str:
        return f"{self.source}, sheet '{self.sheet}', row {line}" if self.sheet else f"{self.source}, line {line}"


@dataclass(frozen=True)
class UserTable:
    page: TablePage
    line: int  # of the header
    header: list[str]
    rows: list[TableRow]  # trimmed, and none wider than the header


def find_header(lines: Iterable[str], is_header: IsHeader) -> Header | None:
    """The first line that `is_header` accepts under some separator. An iterator is left at the next line."""
    separators = SEPARATORS
    for number, line in enumerate(islice(lines, TITLE_LINES), 1):
        if number == 1 and (declared := _DECLARED.fullmatch(line)):
            separators = declared[1] + separators
            continue
        if len(line) > _LONGEST_HEADER:
            continue
        for separator in sorted(separators, key=lambda one: -line.count(one)):
            if is_header(cells := cells_of(line, separator)):
                return Header(number, separator, cells)
    return None


def cells_of(line: str, separator: str) -> list[str]:
    """The trimmed cells of one line. A lone quotation mark, in a file without quoting, stays in its cell."""
    if '"' in line:
        try:
            [cells] = csv.reader([line.rstrip("\r\n ")], delimiter=separator, strict=True, skipinitialspace=True)
            return list(map(str.strip, cells))
        except csv.Error:
            pass
    return list(map(str.strip, line.split(separator)))


def pages_in(saved: bytes, source: str, is_header: IsHeader) -> list[TablePage]:
    """A workbook's sheets, or a text's one page. A text without a header that `is_header` accepts has one column."""
    if is_workbook(saved):
        return [TablePage(source, _filled(enumerate(one.rows, 1)), one.name) for one in sheets_in(saved, source)]
    text = text_of(saved, source)
    lines = io.StringIO(text).readlines()
    if len(lines) > MOST_LINES:
        raise InvalidInput(f"{source} has more than {MOST_LINES:,} lines.", "Check that it is the right file.")
    header = find_header(_with_wrapped_cells(lines), is_header)
    if lines and _DECLARED.fullmatch(lines[0]):
        lines[0] = "\n"
    if not header:
        bare = _QUOTED_ALONE.sub(lambda cell: cell[1].replace('""', '"'), "".join(lines))
        return [TablePage(source, _filled((number, [line]) for number, line in enumerate(bare.split("\n"), 1)))]
    above, start = header.line - 1, header.line
    rows = [(number, cells_of(line, header.separator)) for number, line in enumerate(lines[:above], 1)]
    reader = csv.reader(lines[above:], delimiter=header.separator, skipinitialspace=True)
    try:
        for cells in reader:
            rows.append((start, cells))
            start = header.line + reader.line_num
    except csv.Error as error:
        raise InvalidInput(f"{source}, line {start}: {error}.", "Check its quotation marks.") from None
    return [TablePage(source, _filled(rows), separator=header.separator)]


def _with_wrapped_cells(lines: list[str]) -> Iterator[str]:
    """Each line, and with it the next few if they close a quotation mark that it leaves open."""
    for n, line in enumerate(lines):
        joined = accumulate(lines[n : n + _WRAPPED_LINES])
        yield next((text for text in joined if text.count('"') % 2 == 0), line)


def _filled(rows: Iterable[tuple[int, list[str]]]) -> list[TableRow]:
    return [TableRow(line, cells) for line, cells in rows if "".join(cells).strip()]


def read_table(path: Path, is_header: IsHeader, is_row: IsRow) -> UserTable | None:
    return table_in(read_bytes(path), str(path), is_header, is_row)


def table_in(saved: bytes, source: str, is_header: IsHeader, is_row: IsRow) -> UserTable | None:
    """The one table in a file, or None without a header. A row that `is_row` accepts outside the table is refused."""
    pages = pages_in(saved, source, is_header)
    tables = [table for page in pages if (table := table_on(page, is_header, is_row))]
    if len(tables) > 1:
        names = " and ".join(f"'{table.page.sheet}'" for table in tables)
        raise InvalidInput(f"{source} has such a table on each of the sheets {names}.", "Hide or delete all but one.")
    for table in tables:
        for page in pages:
            if page is not table.page:
                _refuse_rows(page, page.rows, table.header, is_row)
    return tables[0] if tables else None


def table_on(page: TablePage, is_header: IsHeader, is_row: IsRow) -> UserTable | None:
    rows = [TableRow(line, list(map(str.strip, cells))) for line, cells in page.rows]
    at = next((n for n, row in enumerate(rows[:TITLE_LINES]) if is_header(row.cells)), None)
    if at is None:
        return None
    (start, header), rows = rows[at], rows[at + 1 :]
    _refuse_rows(page, page.rows[:at], header, is_row)
    for line, cells in page.rows[at:] if page.separator else ():
        if _swallows_rows(cells, page.separator, lambda parts: is_row(_by_heading(header, parts))):
            problem = f"{page.place(line)}: a quotation mark makes one cell of several rows."
            raise InvalidInput(problem, "Close it on its own line, or remove it.")
    return UserTable(
        page, start, header, [TableRow(line, fitted(cells, len(header), page.place(line))) for line, cells in rows]
    )


def _swallows_rows(cells: list[str], separator: str, is_row: Callable[[list[str]], object]) -> bool:
    """Whether a cell holds other rows: two stray quotation marks make valid CSV, with all between them as one cell."""
    inside = [line for cell in cells for line in cell.split("\n")[1:]]
    lines = separator.join(cells).split("\n") if inside else []
    return any(is_row(line.split(separator)) for line in inside) or (
        sum(bool(is_row(line.split(separator))) for line in lines) > 1
    )


def _refuse_rows(page: TablePage, notes: list[TableRow], header: list[str], is_row: IsRow) -> None:
    for line, cells in notes:
        if is_row(_by_heading(header, cells)):
            raise InvalidInput(f"{page.place(line)} is a row with no header above it.", "Move it under the header.")


def _by_heading(header: list[str], cells: list[str]) -> dict[str, str]:
    return dict(zip(header, map(str.strip, cells), strict=False))


def fitted(cells: list[str], width: int, place: str) -> list[str]:
    if any(cells[width:]):
        mend = "Put quotes around a name or a number that holds the separator."
        raise InvalidInput(f"{place} has {len(cells)} cells, and the header {width}.", mend)
    return cells[:width]
