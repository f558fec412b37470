import gzip
from datetime import date, datetime

import duckdb
import pytest

from site_agent.creation import create_site
from specs.errors import InvalidInput
from tests.site_agent.warehouse.sources import CONDITION, MEASUREMENT, PERSON, imported, read, select, write

ROWS = ["2,9,2020-01-31,5.7\n", "1,9,1970-01-01,\n", "1,3,2020-02-01,1.234\n"]
CLEAN = MEASUREMENT + "".join(ROWS)
SORTED = [(1, 3, date(2020, 2, 1), 1.234), (1, 9, date(1970, 1, 1), None), (2, 9, date(2020, 1, 31), 5.7)]
READ = "SELECT person_id, measurement_concept_id, measurement_date, value_as_number FROM measurement"


def dated(*dates):
    return CLEAN.replace("2020-01-31", dates[0]).replace("1970-01-01", dates[1]).replace("2020-02-01", dates[2])


def headerless(width):
    cells = [row.strip().split(",") for row in ROWS]
    return "".join("\t".join(["7", *c[:3], "", "", "", "", c[3]] + [""] * (width - 9)) + "\n" for c in cells)


SAME_FILE = {
    "clean": CLEAN,
    "upper-case header": CLEAN.upper(),
    "byte-order mark": "\ufeff" + CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "decimal commas between tabs": CLEAN.replace(",", "\t").replace(".", ","),
    "LF then CRLF": MEASUREMENT + ROWS[0] + "".join(ROWS[1:]).replace("\n", "\r\n"),
    "CRLF then LF": (MEASUREMENT + ROWS[0]).replace("\n", "\r\n") + "".join(ROWS[1:]),
    "title": "Lab results, as exported\n\n" + CLEAN,
    "title in a spreadsheet": "Lab results,,,\r\nExported,2024-01-31,,\r\n,,,\r\n" + CLEAN.replace("\n", "\r\n"),
    "title with an open quotation mark": '"Lab results\n\n' + CLEAN,
    "title and header with other line ends": ("Labs\n\n" + MEASUREMENT).replace("\n", "\r\n") + "".join(ROWS),
    "title above rows in CRLF": "Labs\n\n" + MEASUREMENT + "".join(ROWS).replace("\n", "\r\n"),
    "title with other line ends": 'The 5" sheet\r\n\n' + CLEAN,
    "day-first and mixed line ends": dated("31/01/2020", "01/01/1970", "01/02/2020")[:-1] + "\r\n",
    "empty rows": MEASUREMENT + "\n,,,\n  \n".join(ROWS) + ",,,\n",
    "words for null": CLEAN.replace("01,\n", "01,NULL\n"),
    "other words for null": CLEAN.replace("01,\n", "01,n/a\n"),
    "padded ids": CLEAN.replace(",9,", ", 009 ,"),
    "ids as floats": CLEAN.replace(",9,", ",9.0,"),
    "compact dates and times": dated("20200131", "1970-01-01 00:00:00.0", "2020-02-01T23:00:00-05:00"),
    "named months": dated("31-JAN-2020", "01JAN1970", "1 February 2020"),
    "SAS times": dated("31JAN2020:23:30:00", "01JAN1970", "01feb2020:10:30:00.000"),
    "UTF-16": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 without a mark": CLEAN.encode("utf-16-le"),
    "Excel's separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "no last line end": CLEAN[:-1],
    "plainly day-first": dated("31/01/2020", "01/01/1970", "01/02/2020"),
    "plainly month-first": dated("1/31/2020 12:00:00 AM", "1/1/1970", "2/1/2020 0:00"),
    "only a datetime": CLEAN.replace("_date", "_datetime"),
    "5.3 without header": headerless(20),
    "5.4 without header": headerless(23),
}


@pytest.mark.parametrize("form", SAME_FILE)
def test_every_form_of_a_file_gives_the_same_sorted_rows(tmp_path, form):
    assert read(tmp_path, {"measurement.csv": SAME_FILE[form]}, READ) == SORTED


@pytest.mark.parametrize(
    "files",
    [
        {"MEASUREMENT.CSV.gz": gzip.compress(CLEAN.encode())},
        {"measurement.csv.gz": gzip.compress(CLEAN[:90].encode()) + gzip.compress(CLEAN[90:].encode())},
        {"measurement.csv.gz": gzip.compress(CLEAN.encode("utf-16"))},
        {"measurement_1.csv": MEASUREMENT + ROWS[0], "measurement_2.csv": MEASUREMENT + "".join(ROWS[1:])},
        {  # cut into parts, with a header in the first alone
            "measurement_00.csv": MEASUREMENT + ROWS[0],
            "measurement_01.csv": ROWS[1],
            "measurement_02.csv": ROWS[2],
        },
        {
            "measurement/it's [a].csv": MEASUREMENT + ROWS[0],
            "measurement/year=2/b.csv": (MEASUREMENT + "".join(ROWS[1:])).replace(",", ";"),
            "measurement/empty.csv": "",
            "measurement/_SUCCESS": "",
            "measurement/README.txt": "Exported on Monday.",
        },
    ],
)
def test_a_table_can_be_compressed_or_in_parts(tmp_path, files):
    assert read(tmp_path, files, READ) == SORTED


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("1,9,19701340,", r"line 5, column measurement_date: '19701340' is not a date"),
        ("1,9,01/02/24,", r"line 5, column measurement_date"),
        ("1,9,01/02/2024,", r"line 5, column measurement_date(.|\n)*--date-format %d/%m/%Y or"),
        ("1.5,9,2020-01-01,", r"line 5, column person_id"),
        ("1.23457E+17,9,2020-01-01,", r"line 5, column person_id"),
        ("1E+17,9,2020-01-01,", r"line 5, column person_id"),
        ("0x1F,9,2020-01-01,", r"line 5, column person_id"),
        ("9223372036854775808,9,2020-01-01,", r"line 5, column person_id"),
        ("1,9,2020-01-01,<5", r"line 5, column value_as_number"),
        ('1,9,2020-01-01,"1,234"', r"line 5, column value_as_number.*decimals or thousands"),
        ("1,9,2020-01-01,1,5", r"line 5: 5 values"),
        ("1,9", r"line 5: 2 values"),
        ('1,9,2020-01-01,"5\n2,9,2020-01-01,6', r"line 5: a quoted value"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_left(tmp_path, row, message):
    with pytest.raises(InvalidInput, match="measurement.csv, " + message):
        imported(tmp_path, {"measurement.csv": f"{CLEAN}{row}\n"})
    assert not (tmp_path / "site").exists()


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"measurement.csv": CLEAN.replace("person_id", "patient")}, "has no column person_id"),
        ({"measurement.csv": CLEAN.replace("value_as_number", "person_id")}, "person_id twice"),
        ({"measurement.csv": "1,2,3\n"}, "20 or 23 columns"),
        ({"measurement.csv": CLEAN.encode() + b"1,9,2020-01-01,\x81\x8d\n"}, "not text in UTF-8"),
        ({"measurement.csv.gz": gzip.compress(CLEAN.encode())[:-12]}, "cannot be read"),
        ({"measurement.parquet": CLEAN}, "cannot be read"),
        ({"measurement.csv": CLEAN, "measurement.tsv": CLEAN}, "both hold"),
        ({"measurement.csv": ROWS[0] + CLEAN}, "line 1: this looks like a row, but the header is below it, in line 2"),
        (
            {"death.csv": 'person_id,death_date,remark\n1,2020-01-01,"fell\n2,2020-01-02,\n3,2020-01-02,cut 5"\n'},
            "line 2, column remark: .* enclose other rows",
        ),
        ({"persons.csv": PERSON}, "no person table"),
    ],
)
def test_an_unusable_file_is_refused(tmp_path, files, message):
    with pytest.raises(InvalidInput, match=message):
        imported(tmp_path, files)


def test_date_format_settles_ambiguous_dates(tmp_path):
    site = imported(tmp_path, {"condition_occurrence.csv": CONDITION + "1,5,01/02/2024\n"}, date_format="%d/%m/%Y")
    assert select(site, "SELECT condition_start_date FROM condition_occurrence") == [(date(2024, 2, 1),)]


@pytest.mark.parametrize("date_format", ["dd/mm/yyyy", "%d/%m/%y", "%d/%m/%Y %Q"])
def test_a_date_format_must_give_whole_dates(tmp_path, date_format):
    with pytest.raises(InvalidInput, match="--date-format"):
        imported(tmp_path, {}, date_format=date_format)


@pytest.mark.parametrize(
    "row", ["1,1,5,2020-01-01,,,,32020,,4,7,,44054006,9,,0", "1,1,5,2020-01-01,,,,32020,0,,4,7,,44054006,9,"]
)
def test_both_orders_of_a_headerless_condition_table_are_told_apart(tmp_path, row):
    query = "SELECT visit_occurrence_id, condition_source_value FROM condition_occurrence"
    assert read(tmp_path, {"condition_occurrence.csv": row + "\n"}, query) == [(7, "44054006")]


@pytest.mark.parametrize("admitted", ["8870,ER", "ER,8870"], ids=["5.4", "5.3"])
def test_both_orders_of_a_headerless_visit_detail_are_told_apart(tmp_path, admitted):
    row = f"1,1,9201,2020-01-01,,2020-01-02,,32817,,,ICU,0,{admitted},Home,8536,,,7\n"
    query = "SELECT admitted_from_concept_id, discharged_to_concept_id FROM visit_detail"
    assert read(tmp_path, {"visit_detail.csv": row}, query) == [(8870, 8536)]


def test_a_column_that_only_a_folder_names_is_not_lost(tmp_path):
    with pytest.raises(InvalidInput, match="unit_concept_id only in the name of a folder"):
        imported(tmp_path, {"measurement/unit_concept_id=8840/part.csv": CLEAN})


def test_athena_files_keep_a_lone_quote_and_replace_the_whole_vocabulary(tmp_path):
    header = "concept_id\tconcept_name\tdomain_id\tstandard_concept\tconcept_code\tvalid_start_date\n"
    names = ["a", '"b', "c, d", 'e 5"', "f"]
    rows = "".join(f"{n}\t{name}\tDrug\tS\t00{n}\t19700101\n" for n, name in enumerate(names))
    athena = write(tmp_path / "athena", {"CONCEPT.csv": header + rows})
    own = {"concept_ancestor.csv": "ancestor_concept_id,descendant_concept_id\n1,2\n"}
    site = imported(tmp_path, own, vocabulary=athena)
    assert select(site, "SELECT concept_name, concept_code FROM concept") == [
        (name, f"00{n}") for n, name in enumerate(names)
    ]
    assert select(site, "SELECT * FROM concept_ancestor") == []


def test_a_vocabulary_saved_again_by_a_spreadsheet_loses_the_quoting_that_it_gained(tmp_path):
    rows = '1\t"Status ""Deceased"""\tDrug\tS\n2\t"Dry" or "wet"\tDrug\tS\n'
    site = imported(tmp_path, {"concept.csv": "concept_id\tconcept_name\tdomain_id\tstandard_concept\n" + rows})
    assert select(site, "SELECT concept_name FROM concept") == [('Status "Deceased"',), ('"Dry" or "wet"',)]


def test_a_value_can_have_two_lines_and_a_time_can_be_in_the_afternoon(tmp_path):
    death = 'person_id,death_datetime,cause_source_value\n1,2020-01-31 11:00:00 PM,"fall,\nat home, alone, 2 days"\n'
    assert select(imported(tmp_path, {"death.csv": death}), "SELECT death_datetime, cause_source_value FROM death") == [
        (datetime(2020, 1, 31, 23), "fall,\nat home, alone, 2 days")
    ]


def test_a_database_of_text_typed_views_reads_like_files_and_is_unchanged(tmp_path):
    database = tmp_path / "our cdm.duckdb"
    with duckdb.connect(database) as source:
        source.execute("""
            CREATE SCHEMA omop;
            CREATE TABLE omop.PERSON AS SELECT 1 PERSON_ID, 8507.0 gender_concept_id, '1950' year_of_birth;
            CREATE TABLE labs AS FROM (VALUES
                ('2', 9, '2020-01-31', 5.7::FLOAT, ''), ('1', 9, '19700101', NULL, ''),
                ('1', 3, '2020-02-01', 1.234::FLOAT, NULL))
                t(person_id, measurement_concept_id, measurement_date, value_as_number, range_low);
            CREATE VIEW omop.measurement AS FROM "our cdm".main.labs;
            CREATE VIEW omop.visit_occurrence AS SELECT 1 AS person_id, 9201 AS visit_concept_id,
                TIMESTAMP '2020-01-01 10:00' AS visit_start_date, 8536 AS discharge_to_concept_id;
        """)
    before = database.read_bytes()
    site = tmp_path / "site"
    assert create_site(site, "north", str(database)).ignored_files == ("main.labs",)
    assert select(site, READ) == SORTED
    assert select(site, "SELECT visit_start_date, discharged_to_concept_id FROM visit_occurrence") == [
        (date(2020, 1, 1), 8536)
    ]
    assert database.read_bytes() == before


def test_a_bad_parquet_value_is_named_by_its_row(tmp_path):
    (tmp_path / "cdm").mkdir()
    duckdb.connect().sql("FROM (VALUES (1, '2020-01-01'), (2, 'soon')) t(person_id, death_date)").write_parquet(
        str(tmp_path / "cdm" / "death.parquet")
    )
    with pytest.raises(InvalidInput, match=r"death\.parquet, row 2, column death_date: 'soon'"):
        imported(tmp_path, {})
