"""Runs are kept whole or not at all, and come back as they were reported."""

import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import pytest

from fedcli.answers import SiteAnswer
from fedcli.result import Origin
from fedcli.running import site_changes
from fedcli.runs.database import database_file, list_runs
from fedcli.runs.store import keep_run, load_run
from specs.errors import FedError, InvalidInput
from specs.protocol.cells import to_arrow
from tests.fedcli.report.results import risk


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    monkeypatch.setenv("FED_HOME", str(tmp_path / "home"))


@pytest.fixture(scope="module")
def result():
    made = risk({"north": (40, 900), "south": (3, 200), "east": (25, 700)}, SiteAnswer("west", "held", "Wait."))
    answers = [
        replace(a, arrow=to_arrow(a.cells), concept_names={7: "Ménière"}) if a.cells else a for a in made.answers
    ]
    origin = Origin("2024-06-30T09:00:00+00:00", "0.1.0", "2024-06-30", "version: 1", "sites.toml")
    return replace(made, answers=answers, question="Risk \udcff?", choices=["A choice."], origin=origin)


def execute(statement):
    with closing(sqlite3.connect(database_file())) as database, database:
        database.execute(statement)


def test_a_run_comes_back_equal(result):
    keep_run(result)
    assert load_run(result.run_id) == result


def test_a_changed_copy_of_a_result_is_reported_afresh(result):
    assert "A choice." in result.warnings and result.rows.num_rows
    changed = replace(result, choices=["Another."], estimates=[])
    assert "Another." in changed.warnings and "A choice." not in changed.warnings and not changed.rows.num_rows


def test_rows_are_not_pooled_again(result):
    keep_run(replace(result, estimates=[replace(result.estimates[0], estimate=0.123)]))
    assert [row.estimate for row in load_run("last").estimates] == [0.123]


def test_a_run_is_found_by_a_unique_start_or_end(result):
    for name in ("2024-aa11", "2024-bb11", "2023-cc22"):
        keep_run(replace(result, run_id=name))
    assert [load_run(name).run_id for name in ("2024-a", "b11", "last")] == ["2024-aa11", "2024-bb11", "2023-cc22"]
    assert [run.run_id for run in list_runs(2)] == ["2023-cc22", "2024-bb11"]
    with pytest.raises(InvalidInput, match="2024-bb11, 2024-aa11"):
        load_run("11")
    for name in ("", "%", "aa", "' OR 1=1 --", "\udcff"):
        with pytest.raises(InvalidInput, match="fed runs"):
            load_run(name)


def test_reading_an_empty_home_makes_nothing():
    assert list_runs(5) == []
    with pytest.raises(InvalidInput, match="no run 'last'"):
        load_run("last")
    assert not database_file().parent.exists()


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE answers SET arrow = substr(arrow, 1, 300)",
        "UPDATE answers SET arrow = NULL",
        "UPDATE answers SET status = 'lost'",
        "UPDATE studies SET pooled = '{\"estimates\": [{}]}'",
        "UPDATE studies SET spec = '{'",
        "DELETE FROM studies",
        "DELETE FROM answers",
    ],
)
def test_a_damaged_run_is_named_and_spares_the_others(result, damage):
    for name in ("good", "bad"):
        keep_run(replace(result, run_id=name))
    execute(f"{damage} WHERE run = 'bad'")
    with pytest.raises(FedError, match=r"Run bad .* is damaged"):
        load_run("bad")
    assert load_run("good").estimates == result.estimates


def test_a_newer_or_foreign_file_is_left_alone(result):
    keep_run(result)
    execute("PRAGMA user_version = 99")
    with pytest.raises(FedError, match="newer version"):
        keep_run(replace(result, run_id="next"))
    database_file().write_text("not a database " * 50)
    with pytest.raises(FedError, match="cannot be written"):
        keep_run(result)
    assert database_file().read_text() == "not a database " * 50


def test_runs_kept_at_once_all_arrive(result):
    names = [f"run-{n}" for n in range(16)]
    with ThreadPoolExecutor(8) as threads:
        list(threads.map(keep_run, [replace(result, run_id=name) for name in names]))
    assert {run.run_id: len(run.sites) for run in list_runs(99)} == dict.fromkeys(names, 4)


def test_a_crash_while_writing_loses_no_earlier_run(result):
    keep_run(result)
    crash = """
import os
from fedcli.runs.database import transaction
with transaction(write=True) as database:
    database.execute("UPDATE answers SET arrow = zeroblob(2000000)")  # too much to stay in memory
    os._exit(9)
"""
    assert subprocess.run([sys.executable, "-c", crash]).returncode == 9
    assert load_run("last") == result


def test_a_rerun_names_what_changed_at_the_sites(result):
    north, south, east, _ = result.answers
    newer = replace(north, description=north.description.model_copy(update={"release": "2025-01-31"}))
    assert list(site_changes("r1", result.answers, [newer, south, replace(east, name="west")])) == [
        "north: its data release is 2025-01-31; in run r1 it was 2024-01-31.",
        "west answered, and was not part of the result of run r1.",
        "east was asked in run r1, and is not among these sites.",
    ]
