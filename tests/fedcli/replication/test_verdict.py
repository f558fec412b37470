"""Agreement and power against statsmodels, and verdicts from hand-written cells."""

import csv
import io
import json
import math
from dataclasses import replace

import pytest
from rich.console import Console
from statsmodels.stats.power import normal_power_het
from statsmodels.stats.weightstats import _zstat_generic2

from benchmarks.follow_up_coverage import site_cells
from fedcli.answers import SiteAnswer
from fedcli.estimates import estimate
from fedcli.replication.agreement import Ratio, agreement, at_95, power
from fedcli.replication.export import to_csv, to_json
from fedcli.replication.protocol import Published
from fedcli.replication.report import answers, terminal_sections
from fedcli.replication.verdict import judge
from fedcli.report.terminal import render
from fedcli.result import Result
from specs.protocol.counts import Bounds
from tests.fedcli.analyses.compare.test_report import cells
from tests.fedcli.replication.protocols import departures, plan, published
from tests.fedcli.report.results import site
from tests.fedcli.stats.test_equal_follow_up import PUBLIC, courses


def exact(*counts):
    return tuple(Bounds(n, n) for n in counts)


def test_the_standardised_difference_is_a_z_test_of_the_log_ratios():
    def ratio(log, error):
        return Ratio(*(math.exp(log + side * 1.959964 * error) for side in (0, -1, 1)))

    found = agreement(ratio(-0.2, 0.06), ratio(0.1, 0.08))
    assert found.standardised_difference == pytest.approx(_zstat_generic2(0.3, 0.1, "two-sided")[0])
    assert (found.direction, found.significance, found.estimate, found.within_chance) == (False,) * 4


def test_power_is_schoenfelds():
    """Schoenfeld's formula asks for 191 events to detect 1.5 between even arms."""
    assert power(1.5, [exact(190, 500, 500)]).low < 0.8 < power(1 / 1.5, [exact(191, 500, 500)]).low
    uneven = normal_power_het(math.log(1.3), 479, 0.025, std_null=2630 / math.sqrt(1800 * 830), alternative="larger")
    assert power(1.3, [exact(479, 1800, 830)]).high == pytest.approx(uneven)


def test_power_from_bounds_spans_every_count_that_they_allow():
    found = power(2, [(Bounds(11, 25), Bounds(46, 50), Bounds(41, 50))])
    each = [power(2, [exact(d, a, b)]).low for d in (11, 25) for a in range(46, 51) for b in range(41, 51)]
    assert (found.low, found.high) == pytest.approx((min(each), max(each)))


def test_a_null_result_is_judged_by_its_farther_limit():
    assert (Ratio(0.97, 0.72, 1.32).effect_to_detect, Ratio(0.6, 0.4, 0.9).effect_to_detect) == (0.72, 0.6)


def test_a_90_percent_interval_is_widened():
    found = at_95(Published(estimate=1, ci_low=math.exp(-1.644854), ci_high=math.exp(1.644854), confidence=90))
    assert math.log(found.ci_high) == pytest.approx(1.959964)


def replicated(cases=(200, 100), women=(500, 500), others=(), exact=True, **changes):
    """1,000 persons in each arm, followed for a year."""
    planned = plan(**changes)
    given = [site("north", "compare", list(cells({"stroke": cases}, women)), exact=exact)] if cases else []
    given += others
    pooled = estimate(planned.study, given)
    return judge(planned, Result("run", planned.study, given, pooled.rows, pooled.warnings))


@pytest.mark.parametrize(
    ("changes", "verdict", "said"),
    [
        ({}, "agrees", "the replication agrees"),
        ({"outcomes": published(1.7, 1.55, 1.87)}, "partly_agrees", "outside the published interval"),
        ({"outcomes": published(0.8, 0.7, 0.9)}, "differs", "by more than chance explains"),
        ({"outcomes": published(0.5, 0.4, 0.63)}, "differs", "check that the paper's reference arm is the comparator"),
        ({"outcomes": published(1.7, 1.55, 18.7)}, "inconclusive", "lopsided, and may be miscopied"),
        ({"estimand": {"measure": "odds_ratio"}}, "inconclusive", "too common for a rate ratio"),  # 20% of an arm
        ({"estimand": {"measure": "risk_ratio"}, "cases": (90, 45)}, "agrees", "a published risk ratio"),
        ({"cases": (24, 12)}, "inconclusive", "it is underpowered (54% for a ratio of 2.00)"),  # Φ(3 ln 2 − 1.96)
        ({"cases": (20, 20), "outcomes": published(1, 0.8, 1.2)}, "inconclusive", "for a ratio of 0.80"),
        ({"women": (800, 500)}, "inconclusive", "the balance diagnostic failed"),
        ({"eligibility": {"observed_after_days": 365}}, "inconclusive", "may have immortal time"),
        ({"eligibility": {"include": "Able to consent"}}, "inconclusive", "eligibility could not be applied"),
        ({"cases": (3, 90), "exact": False}, "not_estimable", "The replicated interval excludes that figure."),
        ({"cases": (3, 2), "exact": False}, "not_estimable", "no estimate to set against"),
    ],
)
def test_only_a_sound_replication_agrees(changes, verdict, said):
    found = replicated(**changes)
    assert found.outcomes[0].verdict == verdict
    assert said in answers(found)[0]
    assert ("agrees" in answers(found)[0]) == verdict.endswith("agrees")


def test_reversed_arms_are_suggested_only_where_the_inverse_fits():
    assert "reference arm" not in answers(replicated(outcomes=published(0.8, 0.7, 0.9)))[0]


@pytest.mark.parametrize("figures", [(0.99, 0.99, 1.01), (1.1, 1.1, 1.2), (0.1, 0.002, 0.7), (0.97, 0.72, 1.32)])
def test_a_rounded_or_exact_interval_is_not_lopsided(figures):
    assert not Ratio(*figures).lopsided


def test_the_run_adds_its_own_departures():
    found = replicated(
        women=(800, 500),
        exact=False,
        others=[SiteAnswer("south", "cannot_answer", "It has no drugs."), SiteAnswer("east", "held")],
        estimand={"measure": "hazard_ratio"},
    )
    assert "stands in for the published hazard ratio, because north shares no models" in departures(found, "measure")
    assert "south is left out (cannot answer). It has no drugs." in departures(found, "sites")
    assert "The balance diagnostic failed" in departures(found, "diagnostics")
    assert [one.verdict for one in found.feasibility] == ["pass", "fail", None]
    assert "Only 1 of the 3 sites answered." in answers(found)


def test_an_odds_ratio_is_not_passed_off_as_a_rate_ratio():
    assert "only if the outcome is rare" in departures(replicated(estimand={"measure": "odds_ratio"}), "measure")


def test_a_ratio_with_random_effects_is_judged():
    others = [site(name, "compare", list(cells({"stroke": (200, 100)}, (500, 500)))) for name in ("south", "east")]
    assert replicated(others=others).outcomes[0].agreement.direction


def test_cases_after_the_other_arm_has_left_add_no_power():
    """Half of the target arm's 200 cases have no weight."""
    counts = list(cells({"stroke": (200, 100)}, (500, 500)))
    for arm, n in (("target", 200), ("comparator", 100)):
        counts += [(name, {"arm": arm, "outcome": "stroke"}, n, 10_000) for name in ("weights", "squared_weights")]
    (outcome,) = replicated(None, others=[site("north", "compare", counts, exact=True)]).outcomes
    assert outcome.replicated.estimate == pytest.approx(1)
    assert outcome.power.low == pytest.approx(power(outcome.published.estimate, [exact(200, 1000, 1000)]).low)


def test_a_published_rate_ratio_is_not_set_against_a_plain_one():
    """The arms have 200 cases each on one day, and are followed 360 and 90 days."""
    planned, keys = plan(), {"outcome": "stroke"}
    sent = [
        replace(cell, stratum=cell.stratum | keys)
        for cell in site_cells(*courses(), PUBLIC)
        if "outcome" in cell.stratum
    ]
    given = [SiteAnswer("north", "ok", cells=sent)]
    found = judge(planned, Result("run", planned.study, given, estimate(planned.study, given).rows, []))
    assert found.outcomes[0].replicated.estimate == pytest.approx(1)
    assert "a hazard ratio stands in for the published rate ratio" in departures(found, "measure")


def test_every_format_holds_when_no_site_answers():
    found = replicated(cases=None, others=[SiteAnswer("south", "unreachable")])
    (outcome,) = json.loads(to_json(found))["replication"]["outcomes"]
    assert (outcome["verdict"], outcome["power_low"], outcome["reservations"]) == ("not_estimable", None, [])
    assert "nothing was replicated" in render(terminal_sections(found), Console(width=80))


def test_a_protocols_text_stays_text():
    found = replicated(outcomes=[published(2, 1.6, 2.5)[0] | {"name": "=1+1 [red]"}], departures="[/bold] <b>")
    (row,) = csv.DictReader(io.StringIO(to_csv(found)))
    assert (row["outcome"], row["target_events_low"]) == ("'=1+1 [red]", "200")
    assert "[/bold] <b>" in json.loads(row["departures"])
    shown = render(terminal_sections(found), Console(width=80, color_system=None))
    assert "[/bold] <b>" in shown
    assert max(map(len, shown.splitlines())) <= 80
