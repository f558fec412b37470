"""A table in another encoding, a workbook, an archive or a time zone gives what the clean file does."""

import shutil
from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from site_agent.creation import create_site
from site_agent.operation.refresh import refresh_site
from specs.errors import InvalidInput
from tests.office import workbook
from tests.site_agent.mapping.small import records, save
from tests.site_agent.warehouse.sources import PERSON, read, select, write

CAUSES = "person_id,death_date,cause_source_value\n"


@pytest.mark.parametrize("rows_above", [0, 70_000])
def test_windows_1252_is_read_wherever_its_first_letter_is(tmp_path, rows_above):
    text = CAUSES + "1,2020-01-01,fall\n" * rows_above + "2,2020-01-02,Sjögren €\n"
    found = read(tmp_path, {"death.csv": text.encode("cp1252")}, "SELECT count(*), min(cause_source_value) FROM death")
    assert found == [(rows_above + 1, "Sjögren €")]


def test_a_workbook_is_read_from_each_sheet_with_rows(tmp_path):
    header = [*CAUSES.strip().split(","), "cause_concept_id"]
    sheets = {
        "Notes": [["Exported for the registry"]],
        "2020": [["Deaths"], [], header, [1, date(2020, 1, 31), "fall, at home"]],
        "2021": [header[:2], [2, date(2021, 2, 1)]],
    }
    (tmp_path / "cdm").mkdir()
    workbook(tmp_path / "cdm" / "DEATH.xlsx", sheets)
    assert read(tmp_path, {}, "SELECT person_id, death_date, cause_source_value FROM death") == [
        (1, date(2020, 1, 31), "fall, at home"),
        (2, date(2021, 2, 1), None),
    ]


def test_a_zipped_export_and_a_zipped_athena_download_are_read_and_checked(tmp_path):
    write(tmp_path, {"out/omop/person.csv": PERSON, "out/__MACOSX/x": ""})
    write(tmp_path, {"athena/CONCEPT.csv": "concept_id\tconcept_name\tdomain_id\tstandard_concept\n7\tGout\tX\tS\n"})
    export, athena = (shutil.make_archive(tmp_path / name, "zip", tmp_path / name) for name in ("out", "athena"))
    create_site(site := tmp_path / "site", "north", export, tmp_path / athena)
    assert select(site, "SELECT count(*), min(concept_name) FROM person, concept") == [(2, "Gout")]
    assert refresh_site(site).changed == []
    saved = bytearray((tmp_path / "out.zip").read_bytes())
    saved[saved.index(b"person.csv") + 30] ^= 1
    write(tmp_path, {"out.zip": bytes(saved)})
    with pytest.raises(InvalidInput, match="cannot be unzipped"):
        refresh_site(site)


def test_native_tables_come_in_the_same_forms_and_only_those_in_use_must_be_whole(tmp_path):
    mapping = save(tmp_path, records("codes: code, vocabulary: ICD10CM, domain: condition"), other_2="a,b\nx,y\n")
    dx = "id;day;code;note\n7;01JUN2020:10:30:00;E119;Sjögren\n"
    write(tmp_path / "data", {"dx_1.csv": dx.encode("cp1252")})
    workbook(tmp_path / "data" / "dx_3.xlsx", {"a": [["id", "day", "code", "note"], [7, date(2020, 6, 3), "E119"]]})
    with pytest.raises(InvalidInput, match="lack dx_2"):
        create_site(tmp_path / "site", "north", str(mapping), tmp_path / "athena")
    write(tmp_path / "data", {"dx_2.csv": dx.replace("01JUN", "02JUN").encode("utf-16")})
    shutil.make_archive(tmp_path / "data", "zip", tmp_path, "data")
    mapping.write_text(mapping.read_text().replace("source: data", "source: data.zip"))
    create_site(tmp_path / "site", "north", str(mapping), tmp_path / "athena")
    found = select(tmp_path / "site", "SELECT day(condition_start_date) FROM condition_occurrence ORDER BY 1")
    assert found == [(1,), (2,), (3,)]


def deaths_at(moments, zone, column="death_date"):
    return pa.table({"person_id": range(len(moments)), column: pa.array(moments, pa.timestamp("us", zone))})


def midnights(zone):
    return [datetime(year, month, 1, tzinfo=ZoneInfo(zone)) for year, month in ((2020, 1), (2020, 7), (1935, 1))]


DAYS = [(date(2020, 1, 1),), (date(2020, 7, 1),), (date(1935, 1, 1),)]
READ = "SELECT death_date FROM death ORDER BY person_id"
SPARK = {"use_deprecated_int96_timestamps": True, "store_schema": False}


@pytest.mark.parametrize(
    ("zone", "recorded", "options"),
    [
        ("Europe/Amsterdam", "Europe/Amsterdam", {}),
        ("Pacific/Auckland", "Pacific/Auckland", {}),
        ("Etc/GMT-2", "+02:00", {}),
        ("Europe/Amsterdam", "UTC", {}),
        ("Australia/Sydney", "UTC", {"store_schema": False}),
        ("America/Chicago", "UTC", {"store_schema": False}),
        ("Asia/Kolkata", "UTC", SPARK),
    ],
)
def test_a_midnight_in_parquet_is_on_its_own_day(tmp_path, zone, recorded, options):
    (tmp_path / "cdm").mkdir()
    pq.write_table(deaths_at(midnights(zone), recorded), tmp_path / "cdm" / "death.parquet", **options)
    assert read(tmp_path, {}, READ) == DAYS


def test_a_midnight_in_a_database_is_on_its_own_day(tmp_path):
    with duckdb.connect(tmp_path / "cdm.duckdb") as source:
        source.execute("CREATE TABLE person AS SELECT 1 person_id, 8507 gender_concept_id, 1950 year_of_birth")
        source.from_arrow(deaths_at(midnights("Europe/Amsterdam"), "UTC", "death_datetime")).create("death")
    create_site(tmp_path / "site", "north", str(tmp_path / "cdm.duckdb"))
    assert select(tmp_path / "site", READ) == DAYS


def test_noon_in_utc_stays_on_its_day(tmp_path):
    (tmp_path / "cdm").mkdir()
    pq.write_table(deaths_at([datetime(2020, 1, 1, 12, tzinfo=UTC)], "UTC"), tmp_path / "cdm" / "death.parquet")
    assert read(tmp_path, {}, READ) == DAYS[:1]


@pytest.mark.parametrize(
    ("options", "clock"), [({}, datetime(2019, 12, 31, 20, 47)), ({"store_schema": False}, datetime(2020, 1, 1, 2, 47))]
)
def test_a_time_of_day_is_on_the_recorded_clock_or_else_in_utc(tmp_path, options, clock):
    (tmp_path / "cdm").mkdir()
    rows = deaths_at([datetime(2020, 1, 1, 2, 47, tzinfo=UTC)], "America/Chicago", "death_datetime")
    pq.write_table(rows, tmp_path / "cdm" / "death.parquet", **options)
    assert read(tmp_path, {}, "SELECT death_date, death_datetime FROM death") == [(clock.date(), clock)]


@pytest.mark.parametrize(
    "written", ["2020-01-01T00:30:00+01:00", "2020-01-01 00:30:00.000 -0500", "01JAN2020:00:30:00"]
)
def test_a_time_in_text_is_on_the_clock_that_it_shows(tmp_path, written):
    files = {"death.csv": f"person_id,death_datetime\n1,{written}\n"}
    found = read(tmp_path, files, "SELECT death_date, death_datetime FROM death")
    assert found == [(date(2020, 1, 1), datetime(2020, 1, 1, 0, 30))]
