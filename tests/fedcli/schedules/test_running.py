"""Schedules against real agents, by a clock that the test sets."""

import subprocess
import sys
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta

import pytest

from fedcli.schedules import book, history, runner
from site_agent.steward.audit import read_lines
from site_agent.steward.ledger import Ledger
from tests.commands import BIN, bounds, command, fed_json, row
from tests.fedcli.schedules.team import SPEC
from tests.network import tiny_site, until
from tests.steward import configure, events
from tests.wire.servers import RunningRelay, invited, joins, listening, running


def counts(team, site="north"):
    return [bounds(row(run, "persons", site)) for run in team.runs()]


def accepted(agent):
    return [entry["study_id"] for _, _, entry in read_lines(agent.folder) if entry["event"] == "accepted"]


def test_it_runs_at_six_on_both_sides_of_a_clock_change_and_follows_refreshed_files(team):
    team.now = datetime(2024, 3, 25, 5, 59, tzinfo=UTC)
    team.add(zone="Europe/London")
    team.after(seconds=59)
    assert team.runs() == []
    team.after(seconds=1)
    team.after(minutes=5)
    team.refresh(team.north, 58)
    team.after(days=6, hours=22, minutes=55)
    assert [run["origin"]["started"] for run in team.runs()] == [
        "2024-03-25T06:00:00+00:00",
        "2024-04-01T05:00:00+00:00",
    ]
    assert counts(team) == [(31, 35), (56, 60)]


@pytest.mark.parametrize(
    ("asked", "later"),
    [
        (None, (0, 10)),
        # A question's past year ends with the data, and these were not refreshed.
        ("How many patients had a diagnosis of type 2 diabetes in the past year?", (31, 35)),
    ],
)
def test_after_downtime_it_catches_up_once_with_dates_that_moved(team, asked, later):
    team.add(asked)
    team.spec.unlink()
    team.after(days=1)
    team.after(weeks=60)
    team.after(minutes=5)
    assert counts(team) == [(31, 35), later]
    assert book.load("weekly").due == datetime(2025, 5, 19, 6, tzinfo=UTC)


def test_a_saved_list_is_kept_as_it_was(team, monkeypatch):
    monkeypatch.setenv("FED_SAVED", str(team.folder / "saved"))
    saved = command("fed", "codes", "type 2 diabetes", "--save", "our_diabetes", "--sites", team.sites)
    assert saved.returncode == 0, saved.stderr
    lines = [line for line in SPEC.splitlines() if not line.startswith("concepts")]
    team.spec.write_text("\n".join(lines).replace("concepts: ill", "concepts: our_diabetes"))
    team.add()
    monkeypatch.setenv("FED_SAVED", str(team.folder / "empty"))
    team.after(days=1)
    assert counts(team) == [(31, 35)]


def test_a_trials_count_stands_still_with_its_data_and_the_team_is_told(team):
    criteria = team.folder / "trial.txt"
    criteria.write_text("Inclusion:\n- Age 18 or older\n- Type 2 diabetes\n")
    team.add(criteria)
    team.after(days=1)
    news = team.news(weeks=600)
    assert [line.split(",")[-1] for line in news] == [" so its count stands still until they are refreshed."] * 2
    assert [row(run, "persons")["analysis"] for run in team.runs()] == ["feasibility"] * 2


def test_a_site_that_was_down_joins_the_same_run_and_the_other_is_not_asked_again(team):
    team.add()
    team.down(team.south)
    team.after(days=1)
    assert team.statuses() == [["ok", "unreachable"]]
    team.down()
    team.refresh(team.north, 58)
    team.after(minutes=5)
    assert counts(team, "pooled") == [(62, 70)]
    assert team.after(minutes=5)[0].runs == []


def test_newer_data_never_fill_the_gap_in_an_older_run(team):
    team.add()
    team.down(team.south)
    team.after(days=1)
    team.down()
    team.after(weeks=1)
    team.after(minutes=5)
    assert team.statuses() == [["ok", "unreachable"], ["ok", "ok"]]


def test_a_held_answer_joins_its_own_run_after_a_newer_run_and_an_outage(team):
    configure(team.south.folder, access={"review": "before_run", "trusted": True})
    team.add()
    assert team.news(days=1) == []
    team.down(team.south)
    team.after(weeks=1)
    team.down()
    configure(team.south.folder, access={"trusted": True})
    first = team.runs()[0]["run_id"]
    number = Ledger(team.south.folder).find("tester", first).number
    approved = command("site-agent", "review", team.south.folder, "--approve", number, "--by", "sam")
    assert approved.returncode == 0, approved.stderr
    team.after(minutes=5)
    assert team.statuses() == [["ok", "ok"]] * 2
    assert events(team.south.folder, first).count("accepted") == 1


def test_one_that_cannot_run_is_reported_once_stays_due_and_spares_the_others(team):
    team.add(name="a")
    lost, team.sites = team.sites, team.folder / "other.toml"
    team.down()
    team.add()
    lost.unlink()
    (told,) = team.news(days=1)
    assert told.startswith("It cannot run:") and team.news(minutes=5) == []
    lost.write_text(team.sites.read_text())
    team.after(minutes=5)
    assert (len(team.runs("a")), len(team.runs())) == (1, 1)


def test_the_foreground_mode_runs_each_time_once(team):
    team.add(cron="*/2 * * * *")
    end = team.now + timedelta(minutes=7)

    def wait(seconds):
        team.now += timedelta(seconds=seconds)
        return team.now > end

    list(runner.serve(wait, lambda: team.now))
    assert [run["origin"]["started"][11:16] for run in team.runs()] == ["12:02", "12:04", "12:06"]


def test_overlapping_processes_run_what_is_due_once(team):
    team.add()
    before = len(accepted(team.north))
    processes = [subprocess.Popen([BIN / "fed", "schedule", "run"]) for _ in range(4)]
    assert [process.wait(120) for process in processes] == [0] * 4
    assert accepted(team.north)[before:] == [run["run_id"] for run in team.runs()]
    assert len(team.runs()) == 1


def test_a_second_call_by_name_gets_the_run_of_the_first_even_while_that_sends_alerts(team, webhook):
    team.add(webhook=webhook.url)
    team.down(team.south)
    webhook.open.clear()
    telling = "import logging, fedcli.cli; logging.basicConfig(level=10); fedcli.cli.main()"
    words, pipes = ["schedule", "run", "weekly"], {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    first = subprocess.Popen([BIN / "fed", *words], **pipes)
    assert webhook.reached.wait(60)
    second = subprocess.Popen([sys.executable, "-c", telling, *words], **pipes)
    assert any("not acquired" in line for line in second.stderr)
    webhook.open.set()
    assert first.communicate(timeout=60)[0] == second.communicate(timeout=60)[0]
    assert (first.returncode, second.returncode, len(team.runs()), len(webhook.posts)) == (3, 3, 1, 1)


def test_a_crash_loses_no_history_and_spends_no_second_query(team):
    team.add()
    team.after(days=1)
    (earlier,), before = team.runs(), len(accepted(team.north))
    with team.north.stalled(), subprocess.Popen([BIN / "fed", "schedule", "run"]) as process:
        until(lambda: accepted(team.north)[before:])
        process.kill()
    assert not history.entries("weekly")[-1].asked
    (completed,) = fed_json("schedule", "run")
    assert team.runs() == [earlier, completed]
    assert accepted(team.north)[before:] == [completed["run_id"]]


def test_a_count_runs_once_when_the_relay_stops_answers_502_and_returns(team, monkeypatch):
    relay, folder = RunningRelay(team.folder / "relay"), tiny_site(team.folder / "east", 42)
    relay.admit(folder)
    monkeypatch.setenv("FED_RELAY_TOKEN", relay.folder.researchers.add("ann", 1)[0])

    def bad_gateway(connection):
        connection.recv(65536)
        connection.sendall(b"HTTP/1.1 502 Bad Gateway\r\nContent-Length: 0\r\n\r\n")

    with ExitStack() as stack:
        stack.callback(relay.stop)
        agent = stack.enter_context(running(folder, "--relay", relay.url))
        until(lambda: joins(agent))
        team.sites = invited(folder)
        team.add("How many patients have type 2 diabetes?")
        relay.stop()
        team.after(days=1)
        with listening(bad_gateway, relay.port):
            team.after(minutes=5)
        assert team.statuses() == [["unreachable"]]
        relay.start()
        until(lambda: joins(agent) == 2)
        team.after(minutes=5)
        team.after(minutes=5)
    assert (counts(team, "east"), len(accepted(agent))) == ([(42, 42)], 1)


def test_a_failing_study_is_tried_three_times_and_then_every_six_hours(team):
    configure(team.south.folder, access={"review": "before_run", "trusted": True}, limits={"queue_per_requester": 1})
    blocking = fed_json("run", team.spec, "--sites", team.sites, exits=3)["run_id"]
    team.add()
    try:
        asked = [bool(team.after(minutes=minutes)[0].runs) for minutes in (1440, 5, 5, 5, 350, 5)]
        assert (asked, team.statuses()) == ([True, True, True, False, False, True], [["ok", "failed"]])
    finally:
        configure(team.south.folder, limits={})
        number = Ledger(team.south.folder).find("tester", blocking).number
        command("site-agent", "review", team.south.folder, "--approve", number, "--by", "sam")
