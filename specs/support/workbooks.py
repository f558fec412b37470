"""Reads a spreadsheet's cells as text: .xlsx, and also .ods."""

import io
import re
import zipfile
import zlib
from dataclasses import dataclass
from typing import TYPE_CHECKING

from specs.errors import InvalidInput
from specs.support.files import OLD_OFFICE, ZIP

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

MOST_CELLS = 500_000
_BYTES_A_CELL = 100  # of XML
_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\s(?:[^<>]*\s)?r=["']([A-Za-z]{1,7})(\d{1,10})["'][^<>]*(?<!/)>""")
_ODS_PART = re.compile(rb"<table:(table|table-row|(?:covered-)?table-cell)(?=[\s/>])([^<>]*)>")
_REPEATED = re.compile(rb"""-repeated=["'](\d+)""")
_ERROR_CELL = re.compile(rb'(<c\s[^<>]*\bt=)"e"')
_UNCALCULATED = re.compile(rb'<c (r="\w+")[^<>]*><f\b[^<>]*>([^<]*)</f>(?:<v ?/>|<v></v>)?</c>')
_AS_CSV = 'Save the sheet that you need as "CSV UTF-8".'


@dataclass(frozen=True)
class Sheet:
    name: str
    rows: list[list[str]]  # from row 1 and column A, with the hidden ones


def is_workbook(start: bytes) -> bool:
    """Whether a file starts as Office documents do. `sheets_in` refuses those that are no workbook."""
    return start.startswith((ZIP, OLD_OFFICE))


def sheets_in(saved: bytes, source: str, most_cells: int = MOST_CELLS) -> list[Sheet]:
    """The visible sheets that hold anything. A number has all its digits, and a date is written 2024-03-31."""
    from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetVisibleEnum

    if saved.startswith(OLD_OFFICE):  # the library would give an .xls cell with an error as an empty one
        problem = f"{source} is an old Office document, such as .xls, or is locked with a password."
        raise InvalidInput(problem, f"Save it as .xlsx, without a password. Or: {_AS_CSV}")
    try:
        with CalamineWorkbook.from_filelike(io.BytesIO(_repacked(saved, source, most_cells))) as book:
            names = [one.name for one in book.sheets_metadata if one.visible == SheetVisibleEnum.Visible]
            sheets = []
            for sheet in map(book.get_sheet_by_name, names):
                last_row, last_column = sheet.end or (-1, -1)
                if (most_cells := most_cells - (last_row + 1) * (last_column + 1)) < 0:
                    raise _too_large(source)
                sheets.append(Sheet(sheet.name, _rows(sheet)))
    except PasswordError:
        raise InvalidInput(f"{source} is locked with a password.", f"Remove the password. Or: {_AS_CSV}") from None
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError):
        mend = "Give an .xlsx or CSV file. From Word or an archive, copy the text into a plain text file."
        raise InvalidInput(f"{source} is not a spreadsheet, or is damaged.", mend) from None
    return [sheet for sheet in sheets if any(map(any, sheet.rows))]


def _repacked(saved: bytes, source: str, most_cells: int) -> bytes:
    """A copy that is safe for calamine, which allocates a sheet's whole rectangle and reads #NAME? as empty."""
    copy = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(saved)) as archive, zipfile.ZipFile(copy, "w") as out:
        parts = {one.filename: one for one in archive.infolist() if one.filename.endswith((".xml", ".rels", "type"))}
        if sum(one.file_size for one in parts.values()) > most_cells * _BYTES_A_CELL:
            raise _too_large(source)
        for name, one in parts.items():
            with archive.open(one) as part:
                xml = part.read(one.file_size)
            if max(_extent(xml), _ods_extent(xml)) > most_cells:
                raise _too_large(source)
            out.writestr(name, _UNCALCULATED.sub(_as_formula, _ERROR_CELL.sub(rb'\1"str"', xml)))
    return copy.getvalue()


def _as_formula(cell: re.Match[bytes]) -> bytes:
    """Shows a formula that a script saved without its value. One whose value is empty text has the type "str"."""
    return cell[0] if b't="str"' in cell[0] else b'<c %b t="str"><v>=%b</v></c>' % (cell[1], cell[2])


def _extent(xml: bytes) -> int:
    places = _FILLED_CELL.findall(xml)
    columns = {letters.upper() for letters, _ in places}
    widths = (sum((letter - 64) * 26**n for n, letter in enumerate(reversed(letters))) for letters in columns)
    return int(max(widths, default=0) * max((int(row) for _, row in places), default=0))


def _ods_extent(xml: bytes) -> int:
    """The cells that .ods sheets span. They give no places, but how often each row and cell repeats."""
    done = rows = columns = height = width = 0
    for kind, attributes in _ODS_PART.findall(xml):
        times = int(repeated[1]) if (repeated := _REPEATED.search(attributes)) else 1
        if kind == b"table":
            done, rows, height, width = done + height * width, 0, 0, 0
        elif kind == b"table-row":
            rows, columns = rows + times, 0
        else:
            columns += times
            if b"value" in attributes or b"formula" in attributes:
                height, width = rows, max(width, columns)
    return done + height * width


def _too_large(source: str) -> InvalidInput:
    mend = f"Delete any cells far below or beside the table. Or: {_AS_CSV}"
    return InvalidInput(f"{source} has more cells than are read from a spreadsheet.", mend)


def _rows(sheet: "CalamineSheet") -> list[list[str]]:
    """A sheet's cells as text. A cell that is merged down is repeated in each row beside it."""
    rows = [list(map(_text, row)) for row in sheet.to_python(skip_empty_area=False)]
    for (top, column), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in filter(any, rows[top + 1 : bottom + 1]):
            row[column : column + 1] = rows[top][column : column + 1]
    return rows


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return f"{cell:.15g}"  # as many digits as a spreadsheet keeps
    return str(cell)
