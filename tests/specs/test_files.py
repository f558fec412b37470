"""Text and tables, as Windows and spreadsheets save them."""

import datetime
import io
import zipfile
from contextlib import suppress

import pytest

from specs.errors import InvalidInput
from specs.support.files import encoding_of, read_text, sample_of
from specs.support.tables import read_table
from specs.support.workbooks import sheets_in
from tests.office import workbook

WESTERN = [
    "Creatinine < 133 µmol/L", "Hôpital Saint-Éloi", "Age 18–75", "“Type 2 diabetes”", "Crohn’s disease", "Sjögren",
    "Århus", "Zürich;0,5;0,1", "BMI > 30 kg/m²", "ANC > 1.5 × 10^9/L", "• Pregnancy", "T > 38 °C", "Santé", "gout",
]  # fmt: skip
OTHER = ["Age ≥ 18", "β-blocker\nβ-blocker", "\uf0b7\tOn metformin\n", "北京医院,1.2,0.9,1.6", "# coding: cp1252 é ≤"]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
def test_a_short_text_comes_back_as_it_was_typed(tmp_path, encoding):
    texts = WESTERN if encoding == "cp1252" else WESTERN + OTHER
    for text in [*texts, "\n".join(texts), "\n".join(["plain"] * 2000 + texts)]:
        for end, read in (("", ""), ("\n", "\n"), ("\r\n", "\n"), ("\r", "\n")):
            (tmp_path / "a.txt").write_bytes((text + end).encode(encoding))
            assert read_text(tmp_path / "a.txt") == text + read


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_lines_too_short_to_show_their_byte_order_are_never_misread(tmp_path, encoding):
    (tmp_path / "a.txt").write_bytes((text := "\uf0b7 gout\n\uf0b7 CKD").encode(encoding))
    with suppress(InvalidInput):
        assert read_text(tmp_path / "a.txt") == text


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-16", "utf-16-le"])
def test_a_big_file_is_sampled_where_it_tells_and_between_characters(encoding):
    text = "1,plain\n" * 200_000 + "2,éééééééé\n" * 200_000
    saved = text.encode(encoding)
    assert saved.decode(encoding_of(sample_of(io.BytesIO(saved)))) == text


@pytest.mark.parametrize(
    ("saved", "said"),
    [(b"%PDF-1.7\n", "a PDF"), (b"PK\x03\x04", "Office document"), (b"\x81\x8d", "not text"), (bytes(9), "not text")],
)
def test_what_is_no_text_is_named(tmp_path, saved, said):
    (tmp_path / "a").write_bytes(saved)
    with pytest.raises(InvalidInput, match=said):
        read_text(tmp_path / "a")


def table(path):
    found = read_table(path, lambda cells: {"site", "n"} <= set(cells), lambda row: row.get("n", "").isdigit())
    return [(found.page.place(line).split(", ", 1)[1], *cells) for line, cells in found.rows]


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("top", ["sep={}", '"Counts, in May', ""])
def test_a_table_is_found_under_a_title_with_any_separator(tmp_path, top, separator):
    lines = [top.format("~"), 'site~ n~"any', 'notes"', '"A~\nB"~1', "~", "C"]
    (tmp_path / "a.csv").write_text("\r\n".join(lines).replace("~", separator), "utf-16", newline="")
    assert table(tmp_path / "a.csv") == [("line 4", f"A{separator}\nB", "1"), ("line 7", "C")]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("A,1\nsite,n\nB,2", "line 1 is a row with no header"),
        ('site,n\n"A,1\nB,2\nC",3', "line 2: a quotation mark"),
        ('site,n\n"A,1\nB",2', "line 2: a quotation mark"),
        ("site,n\nA,1,5", "line 2 has 3 cells"),
        pytest.param("site,n" + "\nA,1" * 50_000, "more than 50,000 lines", id="long"),
    ],
)
def test_no_row_is_lost(tmp_path, text, said):
    (tmp_path / "a.csv").write_text(text)
    with pytest.raises(InvalidInput, match=said):
        table(tmp_path / "a.csv")


def test_cells_are_read_as_text_with_all_their_digits(tmp_path):
    cells = {
        45757530.0: "45757530",
        0.1 + 0.2: "0.3",
        datetime.date(2024, 3, 31): "2024-03-31",
        b's="2"><v>0.125</v>': "0.125",
        b"><f>1+1</f><v>2</v>": "2",
        b"><f>1+1</f><v/>": "=1+1",
        b't="str"><f>""</f><v></v>': "",
        b't="e"><f>-Pregnancy</f><v>#NAME?</v>': "#NAME?",
        True: "True",
    }
    [sheet] = sheets_in(workbook(tmp_path / "a.xlsx", {"A": [list(cells)]}).read_bytes(), "a")
    assert sheet.rows == [list(cells.values())]


def test_a_workbook_gives_its_one_visible_table_with_merged_and_hidden_rows(tmp_path):
    rows = [["Counts"], [], ["site", "n"], ["A", 1], [None, 2], ["B", 3]]
    sheets = {"Notes": [["Sent in May"]], "Old": rows, "New": rows, "Empty": []}
    path = workbook(tmp_path / "a.xlsx", sheets, merged=["A1:B2", "A4:A5"], hidden=["Old", 6])
    assert table(path) == [(f"sheet 'New', row {n + 3}", site, str(n)) for n, site in enumerate("AAB", 1)]
    with pytest.raises(InvalidInput, match="sheets 'Old' and 'New'"):
        table(workbook(path, sheets))
    with pytest.raises(InvalidInput, match="sheet 'More', row 1 is a row with no header"):
        table(workbook(path, {"New": rows, "More": [["C", 4]]}))


@pytest.mark.parametrize(
    "more", ['<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>', " "], ids=["far cell", "packed tight"]
)
def test_a_huge_sheet_is_refused_before_it_is_unpacked(tmp_path, more):
    path = workbook(tmp_path / "a.xlsx", {"A": [["site", "n"]]}, more_rows=more.replace(" ", " " * 200_000, 1))
    with pytest.raises(InvalidInput, match="more cells than"):
        sheets_in(path.read_bytes(), "a", most_cells=1000 if more == " " else 500_000)


def test_an_open_document_sheet_is_read_unless_its_cells_repeat_without_end():
    def saved(rows):
        cell = '<table:table-cell office:value-type="float" office:value="7" table:number-columns-repeated="2"/>'
        row = '<table:table-row table:number-rows-repeated="{}">{}</table:table-row>'
        padding = row.format(10**6, '<table:table-cell table:number-columns-repeated="1024"/>')
        with zipfile.ZipFile(file := io.BytesIO(), "w") as out:
            out.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
            out.writestr("META-INF/manifest.xml", "<manifest/>")
            out.writestr("content.xml", f'<table:table table:name="A">{row.format(rows, cell)}{padding}</table:table>')
        return file.getvalue()

    assert sheets_in(saved(2), "a")[0].rows == [["7", "7"], ["7", "7"]]
    with pytest.raises(InvalidInput, match="more cells than"):
        sheets_in(saved(10**6), "a")


def test_formatting_far_below_a_table_is_no_cell(tmp_path):
    far = '<row r="1048576"><c r="XFD1048576" s="1"/></row>'
    assert len(table(workbook(tmp_path / "a.xlsx", {"A": [["site", "n"], ["A", 1]]}, more_rows=far))) == 1


def test_a_word_file_or_a_workbook_cut_short_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.docx", "w") as out:
        out.writestr("word/document.xml", "<document/>")
    (tmp_path / "a.xlsx").write_bytes(workbook(tmp_path / "a.xlsx", {"A": [["site"]]}).read_bytes()[:300])
    for name in ("a.docx", "a.xlsx"):
        with pytest.raises(InvalidInput, match="not a spreadsheet, or is damaged"):
            table(tmp_path / name)
