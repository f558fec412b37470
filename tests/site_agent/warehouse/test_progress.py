"""What staff are told while an import runs, and when it has ended."""

import threading

import pyarrow as pa

from site_agent.cli.import_progress import Display
from tests.commands import command
from tests.site_agent.warehouse.sources import MEASUREMENT, PERSON, write


def test_a_log_has_plain_lines_for_each_table_and_its_rows(tmp_path):
    files = {
        "person.csv": PERSON,
        "death.csv": "person_id,death_date,cause_concept\n",
        "measurement_1.csv": MEASUREMENT + "1,9,2020-01-31,5\n,,,\n",
        "measurement_2.csv": MEASUREMENT + "2,9,2020-01-31,6\n" * 1200,
    }
    done = command("site-agent", "init", tmp_path / "site", "--name", "north", "--cdm", write(tmp_path / "cdm", files))
    lines = [" ".join(line.split()) for line in done.stderr.splitlines()]
    assert lines[:4] == [
        "Importing person (1 of 3)",
        "Importing measurement (2 of 3)",
        "Importing death (3 of 3)",
        "Left out of death, as they are no columns of the CDM: cause_concept.",
    ]
    heading = lines.index("Rows read into the site's store:")
    assert lines[heading + 1 : heading + 5] == ["person 2", "measurement 1,201 in 2 files", "death 0", ""]
    assert "\x1b" not in done.stderr


def test_a_warehouse_has_its_rows_found_and_only_its_vocabulary_read(tmp_path, postgres):
    url = postgres.host(
        {
            "person": pa.table({"person_id": [1, 2], "gender_concept_id": [8507, 8532], "year_of_birth": [1950, 1960]}),
            "concept": pa.table(
                {"concept_id": [5], "concept_name": ["Asthma"], "domain_id": ["Condition"], "standard_concept": ["S"]}
            ),
        }
    )
    told = " ".join(command("site-agent", "init", tmp_path / "site", "--name", "north", "--cdm", url).stderr.split())
    assert "in the warehouse, where they stay: person 2 Rows read into the site's store: concept 1 " in told
    assert "Importing person" not in told
    assert "export" not in told


def test_a_long_step_keeps_reporting_in_a_log():
    told, reported = [], threading.Event()

    def say(line):
        told.append(line)
        if len(told) > 1:
            reported.set()

    with Display(say, log_every=0.01).step("Importing concept", lambda: 41.6):
        assert reported.wait(10)
    assert told[:2] == ["Importing concept", "Importing concept: 42%"]
