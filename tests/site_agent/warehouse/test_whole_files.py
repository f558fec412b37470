"""An export is imported with each of its rows once, or not at all."""

import gzip
import hashlib
import io
import json

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
import pytest

from site_agent.importing.build import doubts_of, doubts_within
from site_agent.steward.audit import AUDIT_FILE
from site_agent.warehouse.doubts import Doubts
from site_agent.warehouse.folder import scan_folder
from specs.errors import InvalidInput
from tests.site_agent.warehouse.sources import imported, select, write

JOB = "0a1b2c3d-0a1b-4c2d-8e3f-0a1b2c3d4e5f"


def deaths(*persons):
    return "person_id,death_date\n" + "".join(f"{p},2020-01-31\n" for p in persons)


def parquet(text, **options):
    pq.write_table(pyarrow.csv.read_csv(pa.BufferReader(text.encode())), saved := io.BytesIO(), **options)
    return saved.getvalue()


def flipped(saved, at):
    return saved[:at] + bytes([saved[at] ^ 1]) + saved[at + 1 :]


def parts(name, *numbers):
    return {name.format(n): deaths(row) for row, n in enumerate(numbers)}


def spark(*numbers, crc=()):
    marks = {f"death/.part-{n:05}-{JOB}-c000.csv.crc": "" for n in crc} | {"death/_SUCCESS": ""}
    return parts(f"death/part-{{:05}}-{JOB}-c000.csv", *numbers) | marks


def redshift(*slices):
    entries = [{"url": f"s3://omop/death/{n:04}_part_00.csv"} for n in slices]
    return {"death/manifest": json.dumps({"entries": entries})}


def sha256(text):
    return hashlib.sha256(text.encode()).hexdigest()


def faults(folder, files, native=False):
    tables = scan_folder(write(folder, files), native).tables.values()
    return " ".join(one.fault for one in (*doubts_of(tables), *doubts_within(tables)))


ONE, MANY = deaths(1), deaths(*range(1000, 1100))
STORED = gzip.compress(MANY.encode(), 0)
PAGES = parquet(MANY, write_page_checksum=True, compression="none", use_dictionary=False)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"death.csv.gz": flipped(STORED, STORED.index(b"1050"))}, "damaged or cut short"),
        ({"death.csv.gz": gzip.compress(ONE.encode()) + flipped(STORED, STORED.index(b"1050"))}, "damaged"),
        ({"death.csv.gz": STORED[: STORED.index(b"1050")]}, "damaged or cut short"),
        ({"death.parquet": flipped(PAGES, PAGES.index((1050).to_bytes(8, "little")))}, "damaged"),
        ({"death.csv": MANY[:-2]}, "seems cut short"),
        ({"death.csv": MANY[:-12]}, "seems cut short"),
        ({"death.csv": ONE, "DATA_COUNTS.csv": "TABLE_NAME,ROW_COUNT\nDEATH,9\n"}, "9 rows, and the export has 1"),
        (parts("death_{}.csv", 1, 3), r"lack death_2\.(.|\n)*--accept"),
        ({"death.csv.zst": "…"}, "not read: .*death.csv.zst"),
        ({"death/a.parquet": PAGES, "death/_delta_log/0.json": ""}, "a Delta table"),
        ({"death/y=1/a.parquet": PAGES, "death/.hoodie/hoodie.properties": ""}, "a Hudi table"),
        ({"death/data/a.parquet": PAGES, "death/metadata/v1.metadata.json": ""}, "an Iceberg table"),
    ],
)
def test_an_export_that_is_not_whole_makes_no_site(tmp_path, files, message):
    with pytest.raises(InvalidInput, match=message):
        imported(tmp_path, files)
    assert not (tmp_path / "site").exists()


@pytest.mark.parametrize(
    ("files", "fault"),
    [
        (parts("death_{}.csv", 2, 3), "lack death_1."),
        (parts("death_part{}.csv", 2), "lack death_part1."),
        (parts("death{:012}.csv", 0, 1, 5), "lack death000000000002 to 000000000004."),
        (parts("death/part-{:05}.csv", 1, 2), "lack part-00000."),
        (parts("death/y={0}/part.{0}.csv", 0, 2), "lack part.1."),
        (parts("death-{:05}-of-00003.csv", 0, 1), "lack death-00002."),
        (parts("death_{}of3.csv", 1, 2), "lack death_3."),
        (parts("death_{}.csv", 2019, 2021), "lack death_2020."),
        (parts("death_{}.csv", 202007, 202009), "lack death_202008."),
        (parts("death_{}.csv", "2020_11", "2020_12", "2021_02"), "lack death_2021_01."),
        (parts("death_{}.csv", 202010, 202011, 202101), "lack death_202012."),
        (parts("death_20210301_{}.csv", 1, 3), "lack death_20210301_2."),
        (parts("death_{}_20240301.csv", 1, 3), "lack death_2."),
        (parts("death_{}.csv", 0, 1000, 3000), "to 2999."),
        (parts("death{}.csv", "", "_20240301"), "may also hold the rows of death_20240301.csv"),
        (parts("death/part-{:05}-c000.csv", 0, 2), "lack part-00001."),
        (parts("death/part-0000{0}-{0}" + JOB[1:] + ".csv", 0, 2), "lack part-00001."),
        (spark(0) | {"death/_started_7": ""}, "_started_7 was never committed"),
        (parts("death/000{}_part_00.csv", 0) | redshift(0, 1), "not there: "),
        (spark(0, 2), "lack part-00001. It writes no file"),
        (spark(0, 1, crc=(0, 1, 2)), "not there: "),
        (spark(0) | {"death/_committed_7": json.dumps({"added": ["part-00001.csv"]})}, "not there: "),
        (spark(0, 1) | {"death/_temporary/0/x": ""}, "_temporary is unfinished"),
        ({"DEATH.parquet/_temporary/0/x": ""}, "_temporary is unfinished"),
        ({"death.csv": ("death_date,person_id\n" + "2020-01-31,7\n2020-01-31,123456\n" * 200)[:4096]}, "cut short"),
        ({f"death/part-00000-{JOB}.csv": ONE, "person/_SUCCESS": ""}, "lacks the _SUCCESS"),
        (parts("death_{}.csv", 1, 3) | {"death_2.csv": ""}, "death_2.csv is empty"),
        ({"death_1.csv": ONE, "death_2.csv.crdownload": ONE}, "crdownload is unfinished"),
        ({"death.csv": ONE, "death.csv.tmp": ONE}, "tmp is unfinished"),
        ({"death_1.csv": ONE, "death_2.csv.bz2": ONE}, "not read: "),
        ({"death.csv": ONE, "death.csv.002": ONE}, "not read: "),
        ({"death/a.csv": ONE, "death/000001_0": ONE}, "not read: "),
        ({"death.csv": ONE, "death (1).csv": MANY}, "death (1).csv"),
        ({"death.csv": ONE, "death_north.parquet": PAGES}, "death_north.parquet"),
        ({"death_1.csv": MANY, "death_2.csv.gz": STORED}, "end in the same rows"),
        ({"death/a.parquet": PAGES, "death/a (1).parquet": PAGES}, "end in the same rows"),
        ({"death.csv": deaths(1, 2), "death_1.csv": ONE, "death_2.csv": deaths(2)}, "end in the same rows"),
        ({"SHA256SUMS": f"{sha256(ONE)}  ./death.csv\n"}, "not there: "),
        ({"death_1.csv": ONE, "death_2.csv.sha256": sha256(ONE)}, "not there: "),
    ],
)
def test_what_staff_must_look_at(tmp_path, files, fault):
    assert fault in faults(tmp_path, files)


@pytest.mark.parametrize(
    "files",
    [
        parts("death_{}.csv", 0, 1, 2),
        parts("death_{}.csv", *range(1, 12)),
        parts("death_{}.csv", 2019, 2020),
        parts("death_{}.csv", 2010, 2015, 2020),
        parts("death_{}.csv", "2019-11", "2019-12", "2020-01"),
        parts("death_{}.csv", 20200131, 20200229),
        parts("death_{}.csv", "2020-01-31"),
        parts("death_{}.csv", 54),
        parts("death{}.csv", "", "_2"),
        parts("death-{:05}-of-00002.csv", 0, 1),
        parts("death/{}.csv", "9f3a77", "c0ffee12"),
        parts("death_{}.csv", "2020_1", "2020_2", "2021_1"),
        parts("death_{}.csv", 202007, 202010, 202101),
        parts("death_{}.csv", 0, 1000, 2000),
        parts("death/data_0_{}_0.csv", 0, 3, 7),
        parts("death/part-0000{0}-{0}" + JOB[1:] + ".csv", 0, 1, 2),
        parts("death/000{}_part_00.csv", 0, 2) | {"death/0001_part_00.csv": ""} | redshift(0, 1, 2),
        spark(0) | {"death/_started_7": "", "death/_committed_7": "{}", "death/export.done": ""},
        {"death/a.csv": ONE, "death/README.txt": "Hello", "death/MD5SUMS": f"{'0' * 32}  README.txt"},
        {"death.parquet": PAGES, "DEATH.xlsx": "…"},
        {"death.csv": ONE, "manifest.csv": "table,rows\ndeath,1\nExported on Monday\nby Ann, Bo, and Cy\n"},
        spark(0, 2, crc=(0, 2)),
        spark(1) | {f"death/part-00000-{JOB}-c000.csv": ""},
        {"death_1.csv": deaths(), "death_2.csv": deaths(), "death_3.csv": ONE},
        {f"death/y={n}/data_0.parquet": PAGES for n in (1, 2)},
        {"death.csv": MANY[:-1], "death.csv.zip": "", "death.pdf": "", "death_codes.csv": "code,name\n1,a\n"},
        {"death.csv": ONE, "MD5SUMS": f"{'0' * 32}  death.csv.gz\n{'0' * 32}  notes.txt\n"},
        {"CONCEPT_CPT4.csv": "concept_id,concept_name,domain_id,standard_concept\n1,,Procedure,S\n"},
    ],
)
def test_what_is_whole(tmp_path, files):
    assert faults(tmp_path, files) == ""


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("SHA256SUMS", "{sha}  death.csv"),
        ("SHA256SUMS.txt", "{sha} /srv/export/death.csv"),
        ("export.md5", "{md5} *death.csv"),
        ("death.csv.md5", "{md5}"),
        ("manifest.json", '{{"files": [{{"path": "death.csv",\n"rows": 1,\n"hash": "md5:{md5}"}}]}}'),
        ("checksums.json", '{{"other.csv": {{"md5": "x"}}, "death.csv": {{"md5": "{md5}"}}}}'),
        ("checksums.txt", "SHA256 (death.csv) = {sha}"),
        ("manifest.csv", '"Algorithm","Hash","Path"\r\n"SHA256","{sha}","C:\\export\\death.csv"'),
    ],
)
def test_a_file_is_held_against_its_listed_checksum(tmp_path, name, line):
    listed = {name: line.format(sha=sha256(ONE).upper(), md5=hashlib.md5(ONE.encode()).hexdigest())}
    assert faults(tmp_path, listed | {"death.csv": ONE}) == ""
    with pytest.raises(InvalidInput, match=f"not have the checksum that {name} gives"):
        faults(tmp_path, {"death.csv": deaths(2)})


def test_native_tables_are_held_to_the_same(tmp_path):
    found = faults(tmp_path, parts("rx_{}.csv", 1, 3) | {"dx.csv": ONE, "dx - Copy.csv": ONE}, native=True)
    assert "lack rx_2" in found and "dx - Copy.csv" in found


def test_the_data_folder_of_an_iceberg_table_is_refused(tmp_path):
    write(tmp_path, {"metadata/v1.metadata.json": ""})
    with pytest.raises(InvalidInput, match="an Iceberg table"):
        faults(tmp_path / "data", {"death.parquet": PAGES})


def test_what_is_accepted_at_init_is_imported_and_audited(tmp_path):
    counts = {"manifest.csv": "file,rows\ndeath_1.csv,1\ndeath_3.csv,1\n"}
    site = imported(tmp_path, parts("death_{}.csv", 1, 3) | counts, doubts=Doubts(accept=True))
    assert select(site, "SELECT count(*) FROM death") == [(2,)]
    assert json.loads((site / AUDIT_FILE).read_text())["accepted"] == ["parts of death are missing"]
