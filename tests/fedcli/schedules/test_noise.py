"""Schedules at sites that answer with noise, from an allowance."""

import json
import re
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from benchmarks.trial_noise import alerts, false_alarms
from fedcli.runs.database import change
from fedcli.schedules import book, history, runner
from fedcli.schedules.alerts import Watched, news
from fedcli.schedules.book import Alerting
from fedcli.schedules.history import PastRun
from fedcli.schedules.measures import Figure, least_change
from site_agent.config import Access, Policy
from site_agent.creation import create_site
from site_agent.jobs import admission
from site_agent.privacy.allowance import Allowances
from site_agent.steward.ledger import Ledger
from site_agent.steward.review import Review
from tests.commands import command
from tests.fedcli.schedules.team import SPEC, SUNDAY, export
from tests.network import write_sites
from tests.steward import configure

COUNT = SPEC.replace("ge: today-1y", "ge: 2020-01-01")
TRIAL = SPEC.replace(", where: [{date: {ge: today-1y, le: today}}]", "").replace("kind: count", "kind: feasibility")


@pytest.mark.parametrize(("sites", "schedules"), [(3, 60), (40, 20)])
def test_noise_alone_raises_an_alert_in_at_most_1_run_of_100(sites, schedules):
    assert false_alarms(np.random.default_rng(1), sites, schedules) <= 0.01


def test_a_real_change_still_fires_once_and_so_does_the_target():
    runs = [[500, 40]] * 3 + [[650, 40]] * 3 + [[480, 40]] * 2
    found = alerts(np.random.default_rng(1), runs, target=600)
    assert {n: [line[:20] for line in lines] for n, lines in enumerate(found) if lines} == {
        3: ["0: persons rose by a", "The target of 600 is"],
        6: ["0: persons fell by a", "The total is below t"],
    }


def test_a_change_allows_for_rounding_and_noise_together():
    rounded, mixed = Figure("", 33, 31, 35), Figure("", 100, 88, 112, sd=5, rounding=2)
    assert (least_change(rounded, mixed), least_change(mixed, rounded)) == (98 - 35 - 4 * 5, -(98 - 35 - 4 * 5))
    assert least_change(Figure("", -12, 0, 0, sd=5), Figure("", 12, 2, 22, sd=5)) == 0


def test_a_refusal_is_told_once_even_by_a_site_that_was_down():
    watched, told = Watched(), []
    for n, status in enumerate(["unreachable", "refused", "refused", "unreachable", "refused"], 1):
        why = {"a": "Your allowance here is too low."} if status == "refused" else {}
        told.append(list(news(watched, [PastRun(n, "", SUNDAY, SUNDAY, 0, {"a": status}, [], {}, why)], Alerting())))
    assert list(map(len, told)) == [1, 1, 0, 0, 0]
    assert told[1][0].endswith("Your allowance here is too low.")


class Watch:
    """A daily schedule at `north`, which adds noise, and `south`, which trusts the requester. 60 of 100 are ill."""

    def __init__(self, folder):
        self.folder, self.north, self.now = folder, folder / "north", datetime.now(UTC)
        files = str(export(folder / "files", 60))
        for name in ("north", "south"):
            create_site(folder / name, name, files, policy=Policy(), access=Access(trusted=name == "south"))
        write_sites(folder / "sites.toml", self.north, folder / "south")

    def add(self, spec, *options):
        (self.folder / "study.yaml").write_text(spec)
        words = ["m²", "study.yaml", "--cron", "@daily", "--timezone", "UTC", *options]
        done = command("fed", "schedule", "add", *words, cwd=self.folder)
        assert done.returncode == 0, done.stderr
        return " ".join(done.stdout.split())

    def run(self):
        activity = runner.run_now("m²", lambda: self.now)
        self.now += timedelta(days=1)
        return activity.runs[-1], activity.news[:-1]

    def waiting(self):
        return [job.number for job in Ledger(self.north).jobs("held_before_run")]

    def spent(self):
        return sum(account.spent for account in Allowances(self.north).accounts())


@pytest.fixture
def watch(tmp_path, monkeypatch):
    watch = Watch(tmp_path)
    monkeypatch.setattr(admission, "utc_day", lambda: watch.now.date())
    return watch


def measures(run, site):
    return {row.measure for row in run.estimates if (row.analysis, row.site) == ("feasibility", site)}


def test_a_trial_repeats_only_its_count_until_one_approval_covers_its_runs(watch):
    added = watch.add(TRIAL)
    assert "for at most 0.022 each. The 1 left buys about 43 runs" in added
    assert "south: runs spend no allowance" in added
    first, _ = watch.run()
    whole, [request] = watch.spent(), watch.waiting()
    assert whole < 0.1 and {"persons", "newly_eligible_per_month"} <= measures(first, "north")

    second, told = watch.run()
    assert told == ["north: only the count is repeated, with noise, until its steward approves this schedule."]
    assert measures(second, "north") == {"persons", "screened"} < measures(second, "south")
    assert measures(second, "pooled") == {"persons"} and list(second.report.readiness) == ["south"]
    assert [one for one in second.pooling_warnings if "north" in one] == [
        "In 'feasibility', only the eligible were counted at north, to spare your allowance until the schedule is "
        "approved there. `fed feasibility` runs the whole study."
    ]
    watch.add(TRIAL, "--replace")
    assert watch.run()[1] == []
    assert watch.waiting() == [request] and 0.022 < watch.spent() - whole < 2 * 0.022

    spent = watch.spent()
    Review(watch.north).approve_schedule(request, "steward", watch.now.date())
    approved, told = watch.run()
    assert (told, watch.waiting(), watch.spent()) == (["north answers the whole study again."], [], spent)
    assert measures(approved, "north") == measures(approved, "south")

    watch.run()  # the approval has ended
    assert len(watch.waiting()) == 1
    runs = history.entries("m²")
    assert [one.abridged for one in runs] == [[], ["north"], ["north"], [], ["north"]]
    noisy = [bool(one.measures[0].figures["north"].sd) for one in runs]
    assert noisy == [False, True, True, False, True]  # the first has its approved answer by now
    shown = " ".join(command("fed", "schedule", "history", "m²").stdout.split())
    assert (
        len(re.findall(r"±\d+\*", shown)) == 4 and "within noise" in shown and "* Only this count was repeated" in shown
    )


def test_a_refused_request_is_not_made_again_and_an_empty_allowance_is_an_alert(watch):
    watch.add(TRIAL)
    watch.run()
    Review(watch.north).refuse(watch.waiting()[0], "steward", "Not this year.")
    run, _ = watch.run()
    assert (run.answers[0].status, watch.waiting()) == ("ok", [])
    assert "Not this year." in run.answers[0].warnings[-1]
    configure(watch.north, access={"allowance": watch.spent()})
    [alert] = watch.run()[1]
    assert alert.startswith("north has stopped answering (refused).") and "allowance here is too low" in alert


def test_a_steward_who_reviews_every_study_gets_one_request_too(watch):
    configure(watch.north, access={"review": "before_run"})
    watch.add(TRIAL)
    assert [watch.run()[0].answers[0].status for _ in range(2)] == ["held", "held"]
    [request] = watch.waiting()
    Review(watch.north).approve_schedule(request, "steward", watch.now.date())
    watch.run()
    assert [one.statuses["north"] for one in history.entries("m²")] == ["ok", "held", "ok"]


def test_a_precise_schedule_waits_under_its_name_and_one_of_the_first_release_gets_noise(watch):
    assert "north: each run waits for the steward" in watch.add(COUNT, "--precise")
    assert watch.run()[0].answers[0].status == "held"
    assert [job.schedule for job in Ledger(watch.north).jobs("held_before_run")] == ["m_"]
    change("UPDATE schedules SET definition = json_remove(definition, '$.precise', '$.waiting')")
    then = {"seen": {"north": 1}, "counts": {"persons": {"north": {"text": "≤10", "value": 5, "low": 0, "high": 10}}}}
    change("UPDATE schedules SET watched = ?", json.dumps(then))
    run, [alert] = watch.run()
    assert not book.load("m²").precise and run.answers[0].cost.amount < 0.022
    assert alert.startswith("north: persons rose by at least")
