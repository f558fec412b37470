"""Workbooks as Excel lays them out, written without the library that reads them."""

import datetime
import zipfile
from pathlib import Path
from xml.sax.saxutils import escape

_MAIN = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
_LINKS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_STYLES = '<cellXfs><xf numFmtId="0"/><xf numFmtId="14"/><xf numFmtId="10"/></cellXfs>'  # plain, date and percent


def _cell(place, value):
    """Bytes are the cell's own XML, from its second attribute on."""
    if isinstance(value, datetime.date):
        value = b's="1"><v>%d</v>' % (value - datetime.date(1899, 12, 30)).days
    if isinstance(value, bytes):
        return f'<c r="{place}" {value.decode()}</c>'
    if isinstance(value, str):
        return f'<c r="{place}" t="inlineStr"><is><t xml:space="preserve">{escape(value)}</t></is></c>'
    if isinstance(value, bool):
        return f'<c r="{place}" t="b"><v>{value:d}</v></c>'
    return f'<c r="{place}" s="0"/>' if value is None else f'<c r="{place}"><v>{value!r}</v></c>'


def workbook(path: Path, sheets: dict, merged=(), hidden=(), more_rows="") -> Path:
    """`hidden` holds names of sheets and numbers of rows."""
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as out:
        listed = links = ""
        for n, (name, rows) in enumerate(sheets.items(), 1):
            listed += f'<sheet name="{name}" sheetId="{n}" state="{"hidden" if name in hidden else "visible"}" '
            listed += f'r:id="r{n}"/>'
            links += f'<Relationship Id="r{n}" Type="{_LINKS}/worksheet" Target="worksheets/sheet{n}.xml"/>'
            body = "".join(
                f'<row r="{line}" hidden="{line in hidden:d}">'
                + "".join(_cell(f"{chr(65 + column)}{line}", value) for column, value in enumerate(row))
                + "</row>"
                for line, row in enumerate(rows, 1)
            )
            merges = "".join(f'<mergeCell ref="{one}"/>' for one in merged)
            sheet = f"<sheetData>{body}{more_rows}</sheetData><mergeCells>{merges}</mergeCells>"
            out.writestr(f"xl/worksheets/sheet{n}.xml", f"<worksheet {_MAIN}>{sheet}</worksheet>")
        out.writestr("xl/workbook.xml", f'<workbook {_MAIN} xmlns:r="{_LINKS}"><sheets>{listed}</sheets></workbook>')
        out.writestr("xl/_rels/workbook.xml.rels", f"<Relationships>{links}</Relationships>")
        root = f'<Relationship Id="r" Type="{_LINKS}/officeDocument" Target="xl/workbook.xml"/>'
        out.writestr("_rels/.rels", f"<Relationships>{root}</Relationships>")
        out.writestr("xl/styles.xml", f"<styleSheet {_MAIN}>{_STYLES}</styleSheet>")
    return path
