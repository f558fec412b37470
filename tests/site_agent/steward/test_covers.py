"""One approval for a schedule's later runs."""

import json
from datetime import date, timedelta

import pytest

from site_agent.config import Access, Policy, SiteConfig
from site_agent.steward.audit import read_lines
from site_agent.steward.covers import Run, digest_of, utc_day, why_uncovered
from site_agent.steward.ledger import Cover
from site_agent.steward.review import Review
from specs import resolve
from specs.language.load import loads
from tests.commands import command
from tests.steward import configure, entries, events

DAY = date(2024, 3, 31)
CONFIG = SiteConfig(name="west", source="cdm")
YEAR = "period: {from: today-1y, to: today}"


def study(dates, day, entry="{entry: ill}"):
    text = f"version: 1\n{dates}\nevents: {{ill: {{table: condition}}}}\ncohort: {entry}\nanalyses: [{{kind: count}}]"
    return resolve(loads(text), day)


def verdict(approved, asked, days, precision="precise", config=CONFIG):
    spec, rules = approved.as_data(), json.dumps(CONFIG.rules_of("ann"))
    cover = Cover(1, "ann", "s", "sam", "precise", rules, json.dumps(spec), digest_of(spec), DAY, DAY, date(2025, 6, 1))
    return why_uncovered(cover, Run(asked.as_data(), precision, DAY + timedelta(days)), config)


@pytest.mark.parametrize(
    ("dates", "entry"),
    [
        (YEAR, "{entry: ill}"),
        ("period: {from: today-13m, to: today-1m}", "{entry: ill, where: {date: {le: today-2m-3d}}}"),
        ("period: {from: 2020-01-01, to: today}", "{entry: ill}"),
        ("", "{entry: ill, where: {date: {ge: 2020-01-01, lt: today-7d}}}"),
        ("period: {from: 2020-01-01, to: 2020-12-31}", "{entry: ill}"),
        ("period: {from: data_end-1y, to: data_end}", "{entry: ill}"),
        ("period: {from: 2020-01-01, to: data_end}", "{entry: ill}"),
    ],
)
def test_a_schedules_own_runs_are_covered_through_a_year(dates, entry):
    approved = study(dates, DAY, entry)
    for days in (1, 30, 31, 61, 184, 334, 335, 366):
        for zone in (0, 1):
            assert verdict(approved, study(dates, DAY + timedelta(days + zone), entry), days) is None, days


@pytest.mark.parametrize(
    "later",
    [
        "{from: 2024-03-31, to: 2024-03-31}",  # only the start has moved
        "{from: 2024-03-11, to: 2024-04-05}",  # the end has moved less
        "{from: 2024-02-29, to: 2024-03-30}",  # back in time
        "{from: 2024-05-01, to: 2024-05-31}",  # ahead of the calendar
    ],
)
def test_a_window_can_only_slide_with_the_calendar(later):
    approved = study("period: {from: today-30d, to: today}", DAY)
    assert "dates have not moved" in verdict(approved, study(f"period: {later}", DAY), 30)


def test_a_window_cannot_close_in_on_data_end():
    for first, later, why in [("data_end-30d", "data_end", "more than its dates"), ("today-30d", "today-30d", "moved")]:
        approved = study(f"period: {{from: {first}, to: data_end}}", DAY)
        assert why in verdict(approved, study(f"period: {{from: {later}, to: data_end}}", DAY + timedelta(30)), 30)


def test_a_short_window_has_no_leeway_for_months():
    approved = study("period: {from: today-3d, to: today}", DAY)
    assert "dates" in verdict(approved, study("period: {from: 2024-04-10, to: 2024-04-10}", DAY), 14)


def test_a_date_that_stays_cannot_close_a_window_of_days():
    """Ninety days on, of the 91 days before the entry only 31 March would be left."""
    entry = "{entry: {date: today}, where: {has: early, days: [-90, 0]}}"
    spec = "version: 1\nevents: {early: {table: condition, where: {date: {le: 2024-03-31}}}}\nanalyses: [{kind: count}]"
    approved, later = (resolve(loads(f"{spec}\ncohort: {entry}"), DAY + timedelta(days)) for days in (0, 90))
    assert "dates" in verdict(approved, later, 90)


def test_all_else_must_be_as_approved():
    approved, next_day = study(YEAR, DAY), study(YEAR, DAY + timedelta(1))
    assert "more than its dates" in verdict(approved, study(YEAR, DAY, "{entry: ill, where: {sex: male}}"), 1)
    assert "precision" in verdict(approved, next_day, 1, "noisy")
    assert "ended on 2025-06-01" in verdict(approved, next_day, 428)
    assert verdict(approved, next_day, 427) is None
    assert "another run" in verdict(approved, next_day, 0)
    assert "min_cell changed" in verdict(
        approved, next_day, 1, config=CONFIG.model_copy(update={"policy": Policy(min_cell=5)})
    )
    assert verdict(approved, next_day, 1, config=CONFIG.model_copy(update={"access": Access(allowance=5)})) is None


def test_a_steward_approves_a_schedule_sees_it_and_revokes_it(west, send, monkeypatch):
    def review(*options):
        return command("site-agent", "review", west, *options)

    def run(request_id, days, schedule="weekly"):
        asked = study("period: {from: 2010-01-01, to: today}", today + timedelta(days))
        return send(asked, request_id, precision="precise", schedule=schedule)["status"]

    today = utc_day()
    until = str(today + timedelta(30))
    assert (run("first", 0), run("again", 0), run("alone", 0, None), run(None, 0)) == ("held",) * 4
    assert "no run of a schedule" in review("--approve", 3, "--until", until).stderr
    assert "has passed" in review("--approve", 1, "--until", "2020-01-01").stderr
    assert "which were waiting: 2." in review("--approve", 1, "--until", until, "--by", "sam").stderr
    assert f"1  approved until {until}  by sam  (local)  [schedule weekly]" in review().stdout
    assert (run("first", 0), run("again", 0), run(None, 0)) == ("ok",) * 3

    for module in ("admission", "queue"):
        monkeypatch.setattr(f"site_agent.jobs.{module}.utc_day", lambda: today + timedelta(7))
    assert (run(None, 6), run("next", 7), run("twice", 6), run("other", 7, "daily")) == ("ok", "ok", "held", "held")
    assert events(west, "next") == ["accepted", "approved", "released"]
    assert (entries(west, "next")[1]["by"], entries(west, "next")[1]["covered_by"]) == ("sam", 1)
    assert "Approval 1 of that schedule does not cover it" in review("--show", 5).stdout

    assert review("--revoke", 2).returncode == 2 and review("--revoke", 1).returncode == 0
    assert [entry["event"] for _, _, entry in read_lines(west)][-1] == "approval_revoked"
    assert run("revoked", 7) == "held" and "approved until" not in review().stdout
    assert "under approval 1 of the schedule weekly" in command("site-agent", "audit", west).stdout


def test_a_covered_run_still_waits_for_release(west, send):
    configure(west, access={"review": "before_run_and_release"})
    asked, options = study("", DAY), {"precision": "noisy", "schedule": "weekly"}
    send(asked, "first", **options)
    Review(west).approve_schedule(1, "sam", utc_day() + timedelta(1))
    assert [send(asked, one, **options)["error"]["code"] for one in (None, "next")] == ["held_before_release"] * 2
