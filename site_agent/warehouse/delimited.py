"""The shape of a CSV file: its delimiter, its header, and where a fault in it lies."""

import csv
import gzip
import io
import re
import tempfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import TextIO

from site_agent.warehouse.cdm import VOCABULARY_TABLES, CdmTable, standard_name
from site_agent.warehouse.values import quoted
from specs.errors import InvalidInput
from specs.support.files import encoding_of, not_text, read_bytes, sample_of
from specs.support.tables import SEPARATORS, TITLE_LINES, cells_of, find_header
from specs.support.workbooks import sheets_in

_UTF_8 = "utf-8-sig"
_START_BYTES = 2**16
_MOST_CELLS, _LARGEST_WORKBOOK = 10_000_000, 2**28  # a workbook is read whole
_SHEET_ROWS = 2**20
_LONGEST_ROW = 2_000_000  # DuckDB's own limit


@dataclass(frozen=True)
class Shape:
    delimiter: str
    quote: str
    skip: int  # the lines above the first row
    columns: tuple[str, ...]
    # DuckDB reads only UTF-8. Told to skip an odd title, it could skip the whole file and say nothing.
    untidy: bool = False

    def reader(self, files: tuple[Path, ...]) -> str:
        """Every column as text, named by its position: c0, c1 and so on."""
        columns = ", ".join(f"c{position}: 'VARCHAR'" for position in range(len(self.columns)))
        return (
            f"read_csv({file_list(files)}, auto_detect = false, header = false, hive_partitioning = false, "
            f"skip = {self.skip}, delim = {quoted(self.delimiter)}, quote = {quoted(self.quote)}, "
            f"escape = {quoted(self.quote)}, columns = {{{columns}}})"
        )

    def unquoted(self, cell: str) -> str:
        """Athena never quotes, but a program that saves its files again quotes a value that has a quotation mark."""
        requoted = f"""starts_with({cell}, '"') AND regexp_full_match({cell}, '"([^"]*"")+[^"]*"')"""
        return cell if self.quote else f"""CASE WHEN {requoted} THEN replace({cell}[2:-2], '""', '"') ELSE {cell} END"""

    def swallows_rows(self, position: int) -> str:
        """A test in SQL for a value that holds whole rows, as two stray quotation marks in one column make."""
        cell, other = f"c{position}", rf"[^{self.delimiter}\n]*"
        before, after = (f"([{self.delimiter}]{other}){{{n}}}" for n in (position, len(self.columns) - position - 1))
        rows = rf"{other}{after}(\n{other}\d{before}{after})*\n{other}\d{before}"
        return f"contains({cell}, chr(10)) AND regexp_full_match({cell}, {quoted(rows)})"


def file_list(files: tuple[Path, ...]) -> str:
    # DuckDB takes every path for a pattern.
    return "[" + ", ".join(quoted(re.sub(r"[*?[]", r"[\g<0>]", str(file))) for file in files) + "]"


@contextmanager
def _lines(file: Path, only_start: bool = False) -> Iterator[TextIO]:
    """Opens a file as text. The first letter that tells its encoding can be far down, unless `only_start` is read."""
    csv.field_size_limit(_LONGEST_ROW)
    try:
        with gzip.open(file) if file.suffix.lower() == ".gz" else file.open("rb") as saved:
            start = io.BytesIO(saved.read(_START_BYTES) + saved.readline(_START_BYTES))
            saved.seek(0)
            sample = sample_of(start if only_start else saved)
            saved.seek(0)
            yield io.TextIOWrapper(saved, encoding_of(sample), "replace" if only_start else "strict", newline="")
    except UnicodeError:
        raise not_text(file) from None
    except (OSError, EOFError, zlib.error) as error:
        raise InvalidInput(f"{file} cannot be read: {error}.", "Check it, or export it again.") from None


def as_text_files(files: Iterable[Path], scratch: Path) -> list[Path]:
    """Turns each sheet of a workbook into a CSV file, but for notes: a far narrower sheet with other headings."""
    found = []
    for file in files:
        if file.suffix.lower() != ".xlsx":
            found.append(file)
            continue
        sheets = sheets_in(read_bytes(file, _LARGEST_WORKBOOK), str(file), _MOST_CELLS)
        folder = Path(tempfile.mkdtemp(dir=scratch))
        widest = max((one.rows for one in sheets), key=lambda rows: len(rows[0]), default=[])
        known = {cell.lower() for row in widest[:TITLE_LINES] for cell in row if cell}
        for sheet in sheets:
            if len(sheet.rows) == _SHEET_ROWS:
                raise InvalidInput(f"{file} has as many rows as a sheet can, so it was cut.", "Export it as CSV.")
            alike = any(len(known.intersection(map(str.lower, row))) > 1 for row in sheet.rows[:TITLE_LINES])
            if alike or 2 * len(sheet.rows[0]) > len(widest[0]):
                found.append(copy := folder / f"{file.name}, sheet {len(found) + 1}")
                with copy.open("w", encoding="utf-8", newline="") as out:
                    csv.writer(out).writerows(sheet.rows)
    return found


def shape_of(file: Path, table: CdmTable, previous: Shape | None = None) -> Shape | None:
    """How a CSV file is laid out, or None if it is empty. `previous` is the shape of the table's part before it."""
    with _lines(file, only_start=True) as lines:
        sample, foreign = list(islice(lines, TITLE_LINES)), lines.encoding != _UTF_8
    if not any(line.strip() for line in sample):
        return None
    if header := find_header(sample, lambda cells: sum(standard_name(one) in table.types for one in cells) >= 2):
        number, delimiter, names = header.line, header.separator, tuple(map(standard_name, header.cells))
        title = sample[: number - 1]
        _refuse_rows_in(title, file, delimiter, len(names))
        ends = {one[len(one.rstrip("\r\n")) :] for one in sample[:number]}
        untidy = foreign or len(ends) > 1 or any('"' in one for one in title)
        return Shape(delimiter, "" if _bare(table, delimiter, sample[number - 1]) else '"', number, names, untidy)
    sample = [line for line in sample if line.strip()]
    if previous:  # a file that was cut into parts has its header in the first alone
        first = next(csv.reader(sample, delimiter=previous.delimiter, quotechar=previous.quote or None))
        if len(first) == len(previous.columns):
            return replace(previous, skip=0, untidy=foreign)
    return replace(_headerless(file, table, sample), untidy=foreign)


def _refuse_rows_in(title: list[str], file: Path, delimiter: str, width: int) -> None:
    for number, line in enumerate(title, 1):
        cells = cells_of(line, delimiter)
        if len(cells) >= width and cells[0].isdigit():
            raise InvalidInput(
                f"{file}, line {number}: this looks like a row, but the header is below it, in line {len(title) + 1}.",
                "Put the header in the first line.",
            )


def headings_of(file: Path) -> tuple[str, ...]:
    """The header of a table whose columns are not known: the first line that is nearly as wide as the widest."""
    with _lines(file, only_start=True) as lines:
        sample = list(islice(lines, TITLE_LINES))
    splits = [[cells_of(line, one) for line in sample] for one in SEPARATORS]
    rows = max(splits, key=lambda rows: (sum(len(row) > 1 for row in rows), sum(map(len, rows))))
    widths = [sum(map(bool, row)) for row in rows]
    header = next((row for row, width in zip(rows, widths, strict=True) if width > 0.75 * max(widths)), [])
    names = tuple(filter(None, map(standard_name, header)))
    if names and (len(names) < 2 or any(re.fullmatch(r"[\d/.:_-]+", name) for name in names)):
        raise InvalidInput(f"{file} has no header.", "Put the names of its columns in its first line, or move it away.")
    return names


def _bare(table: CdmTable, delimiter: str, first_line: str) -> bool:
    """Athena never quotes, and some of its names start with a lone quotation mark."""
    return table.name in VOCABULARY_TABLES and delimiter == "\t" and not first_line.startswith('"')


def _headerless(file: Path, table: CdmTable, sample: list[str]) -> Shape:
    misfits: dict[Shape, tuple[int, int]] = {}
    for delimiter in SEPARATORS:
        for layout in table.layouts:
            shape = Shape(delimiter, "" if _bare(table, delimiter, sample[0]) else '"', 0, layout)
            rows = list(csv.reader(sample, delimiter=delimiter, quotechar=shape.quote or None))
            if len(rows[0]) != len(layout):
                continue
            cells = [
                (table.types[column], cell.lstrip("-").isdigit())
                for row in rows
                for column, cell in zip(layout, row, strict=False)
                if cell
            ]
            # Two orders can have as many columns: take the one that puts ids where ids belong.
            misfits[shape] = (cells.count(("BIGINT", False)), cells.count(("VARCHAR", True)))
    if not misfits:
        widths = " or ".join(map(str, sorted({len(layout) for layout in table.layouts})))
        raise InvalidInput(
            f"{file}, line 1: this is neither a header of {table.name} nor a row of its {widths} columns.",
            f"Put the CDM's column names in the first line: {', '.join(list(table.types)[:3])}, …",
        )
    return min(misfits, key=misfits.__getitem__)


def rows_of(file: Path, shape: Shape) -> Iterator[tuple[int, list[str]]]:
    """Each row with its line. Slow, so only for a file that DuckDB cannot read."""
    width = len(shape.columns)
    with _lines(file) as lines:
        body = islice(lines, shape.skip, None)
        rows = csv.reader(body, delimiter=shape.delimiter, quotechar=shape.quote or None, strict=True)
        line = shape.skip + 1
        try:
            for row in rows:
                if any(cell.strip() for cell in row):
                    if len(row) < width or any(row[width:]):
                        raise InvalidInput(
                            f"{file}, line {line}: {len(row)} values, where there are {width} columns.",
                            f"Give the row a value for each column, and quote any with {shape.delimiter!r}.",
                        )
                    yield line, row[:width]
                line = shape.skip + rows.line_num + 1
        except csv.Error as error:
            raise InvalidInput(
                f"{file}, line {line}: a quoted value does not end properly ({error}).",
                'Close the quotation mark, and write one inside a value as "".',
            ) from None


def tidy_copy(files: tuple[Path, ...], shape: Shape, copy: Path) -> Shape:
    """Rewrites files as plain CSV: DuckDB refuses mixed line ends, and its lenient mode can swallow rows."""
    with copy.open("w", encoding="utf-8", newline="") as out:
        writer = csv.writer(out, delimiter=shape.delimiter)
        for file in files:
            writer.writerows(row for _, row in rows_of(file, shape))
    return replace(shape, quote='"', skip=0, untidy=False)
