"""`fed schedule`, as it is typed."""

import signal
import subprocess

import pytest

from fedcli.schedules import history
from tests.commands import BIN, command, fed_json, process
from tests.fedcli.schedules.team import SPEC


def schedule(*words):
    return command("fed", "schedule", *words)


def test_add_run_and_history_from_different_folders(team):
    words = ["weekly", "study.yaml", "--cron", "0 6 1 1 *", "--sites", "sites.toml"]
    added = process("fed", "schedule", "add", *words, cwd=team.folder)
    assert (added.returncode, "Relative dates move" in added.stdout) == (0, True)
    assert fed_json("schedule", "history", "weekly") == fed_json("schedule", "run") == []
    runs = [fed_json("schedule", "run", "weekly")]
    team.down(team.south)
    runs.append(fed_json("schedule", "run", "weekly", exits=3))
    team.down(team.south, team.north)
    runs.append(fed_json("schedule", "run", "weekly", exits=1))
    assert fed_json("schedule", "history", "weekly") == runs


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["a", "study.yaml", "--cron", "0 25 * * *"], "no cron line"),
        (["a", "broken.yaml", "--cron", "@daily"], "broken.yaml"),
        (["a", "missing.yaml", "--cron", "@daily"], "no file"),
        (["a", "trials/criteria", "--cron", "@daily"], "no file"),
        (["a", "How many patients had gout last year?", "--cron", "@daily"], "would not move"),
        (["../a", "study.yaml", "--cron", "@daily"], "cannot name"),
        (["a", "study.yaml", "--cron", "@daily", "--sites", "missing.toml"], "missing.toml"),
    ],
)
def test_bad_input_exits_2_and_adds_nothing(team, monkeypatch, words, cause):
    monkeypatch.chdir(team.folder)
    (team.folder / "broken.yaml").write_text(SPEC.replace("entry: diagnosis", "entry: unknown"))
    refused = schedule("add", *words)
    assert (refused.returncode, cause in refused.stderr) == (2, True), refused.stderr
    assert "no schedule yet" in schedule("list").stderr


def test_a_name_is_not_overwritten_and_a_trend_never_mixes_two_studies(team):
    team.add()
    words = ["add", "Weekly", team.spec, "--cron", "@daily", "--sites", team.sites]
    assert "already" in schedule(*words).stderr
    assert schedule(*words, "--replace").returncode == 0
    team.spec.write_text(SPEC.replace("today-1y", "today-2y"))
    assert "another study" in schedule(*words, "--replace").stderr


def test_pause_resume_and_remove(team):
    team.add()
    schedule("pause", "weekly")
    team.after(days=1)
    assert (team.runs(), "paused" in schedule("list").stdout) == ([], True)
    assert schedule("run", "weekly").returncode == 0
    assert "next runs at" in schedule("resume", "weekly").stderr
    (run,) = team.runs()
    assert schedule("remove", "weekly").returncode == 0
    assert {schedule(verb, "weekly").returncode for verb in ("run", "history", "pause", "resume", "remove")} == {2}
    assert command("fed", "show", run["run_id"]).returncode == 0


def test_the_trend_has_a_gap_and_no_total_where_a_site_was_down(team):
    team.add()
    team.after(days=1)
    team.down(team.south)
    team.after(weeks=1)
    team.down()
    team.refresh(team.north, 58)
    team.after(weeks=1)
    lines = [" ".join(line.split()) for line in schedule("history", "weekly").stdout.splitlines()]
    assert {
        "north 31–35 56–60 up ≥21 ▁▁█",
        "south 31–35 31–35 within rounding ▄·▄",
        "2024-03-25 12:00 31–35 down incomplete",
        "2024-04-01 12:00 56–60 31–35 87–95",
    } <= set(lines), lines
    page = schedule("history", "weekly", "--format", "html").stdout
    assert "up ≥21" in page and "<svg" in page
    command("fed", "report", team.runs()[1]["run_id"], "--output", team.folder / "second.html")
    second = (team.folder / "second.html").read_text(encoding="utf-8")
    assert "incomplete" in second and "56–60" not in second


def test_an_estimate_has_a_trend_too(team):
    team.add("Prevalence of type 2 diabetes in 2024")
    team.after(days=1)
    (entry,) = history.entries("weekly")
    assert 0.31 <= entry.measures[0].figures["north"].value <= 0.36
    assert "Prevalence\n" in schedule("history", "weekly").stdout


def test_json_has_every_run_and_the_table_says_what_it_leaves_out(team, monkeypatch):
    monkeypatch.setattr(history, "_AT_ONCE", 2)
    team.add()
    ids = [team.after(weeks=1)[0].runs[0].run_id for _ in range(5)]
    assert [run["run_id"] for run in team.runs()] == ids
    assert [run["run_id"] for run in fed_json("schedule", "history", "weekly", "--limit", 3)] == ids[2:]
    assert "newest 2 of 5" in schedule("history", "weekly", "--limit", 2).stderr


def test_serve_runs_what_is_due_and_ends_cleanly(team):
    team.add()
    with subprocess.Popen([BIN / "fed", "schedule", "serve"], stdout=subprocess.PIPE, text=True) as process:
        line = process.stdout.readline()
        process.send_signal(signal.SIGTERM)
    assert (process.returncode, line.startswith(f"weekly: run {team.runs()[0]['run_id']}")) == (0, True)
