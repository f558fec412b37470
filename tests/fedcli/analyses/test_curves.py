"""Expected curves are R's: survfit(Surv(day, ending) ~ 1), from survival 3."""

from dataclasses import replace

import numpy as np
import pytest

from fedcli.outdated import faults_then
from fedcli.stats.intervals import Z
from tests.fedcli.pool.followed import CASE, DEATH, EXACT, LOST, ROUNDED, cells, curves, first_of, persons, risks
from tests.fedcli.pool.sites import RISK, cell, pool, rounded, row, study, warned

TIED = persons(
    *[(3, CASE, 2), (4, LOST, 2), (2, DEATH, 2), (9, LOST, 10), (2, CASE, 11), (1, DEATH, 15), (5, LOST, 15)],
    *[(1, CASE, 15), (3, CASE, 40), (2, LOST, 41), (1, CASE, 300), (4, LOST, 365)],
)
BY_R = {2: 0.08108108, 14: 0.17211949, 15: 0.21763869, 40: 0.42247511, 365: 0.51806543}


def by(result, day, where="common"):
    return row(result, "cumulative_incidence", where, day=day)


def times(site, n):
    return tuple(np.repeat(column, n) for column in site)


@pytest.mark.parametrize("at", [list(BY_R), [365], [15, 365]])
def test_a_curve_is_aalen_and_johansens_whatever_days_are_reported(at):
    result = curves(at, TIED)
    assert [by(result, day).estimate for day in at] == pytest.approx([BY_R[day] for day in at])


def test_the_interval_has_aalen_and_johansens_variance():
    found = by(curves([365], times(TIED, 100)), 365)
    assert (found.ci_high - found.ci_low) / (2 * Z) == pytest.approx(0.12908690 / 10, rel=0.01)


@pytest.mark.parametrize("at", [[365], [2, 14, 40, 365]])
def test_a_site_that_rounds_comes_near(at):
    found = by(curves(at, times(TIED, 20), policy=ROUNDED), 365)
    assert found.estimate == pytest.approx(BY_R[365], abs=0.015)
    assert (found.count_low, found.count_high) == (196, 200)


def test_a_curve_ends_where_the_last_person_is_lost_but_not_where_they_die():
    early = [(2, LOST, 1), (1, CASE, 5)]
    lost, died = (curves([9, 10], persons(*early, (3, last, 9))) for last in (LOST, DEATH))
    assert [by(lost, day).estimate for day in (9, 10)] == [pytest.approx(0.25), None]
    assert warned(lost, "day 10", "followed")
    assert by(died, 10).estimate == pytest.approx(0.25)


def test_each_site_keeps_its_weight_however_few_it_follows():
    high = persons((200, CASE, 10), (720, LOST, 20), (20, CASE, 80), (60, LOST, 100))  # 0.2 + 0.8 * 0.25
    low = persons((10, CASE, 10), (10, CASE, 80), (980, LOST, 100))
    assert by(curves([100], high, low), 100).estimate == pytest.approx((0.4 + 0.02) / 2)


def test_late_days_do_not_become_one_sites():
    short, long = persons((200, CASE, 10), (800, LOST, 50)), persons((10, CASE, 10), (990, LOST, 100))
    result = curves([50, 100], short, long)
    assert [by(result, day).estimate for day in (50, 100)] == [pytest.approx(0.105), None]
    assert [by(result, 100, site).estimate for site in "ab"] == [None, 0.01]
    assert warned(result, "day 100 at a", "another population")


def test_a_small_site_with_short_follow_up_is_named_and_the_curve_does_not_fall():
    result = curves([50, 100], persons((10, CASE, 10), (10, LOST, 50)), persons((10, CASE, 10), (970, LOST, 100)))
    assert [(by(result, day).estimate, by(result, day).sites_used) for day in (50, 100)] == [
        (0.02, ["a", "b"]),
        (0.02, ["b"]),
    ]
    assert warned(result, "day 100 at a", "comes from the other sites")


def test_sites_that_differ_widen_the_interval():
    result = curves([100], *(persons((n, CASE, 10), (300, LOST, 5), (700 - n, LOST, 100)) for n in (50, 100, 200)))
    common, random = by(result, 100), by(result, 100, "random")
    assert random.ci_low < common.ci_low < common.ci_high < random.ci_high


def test_a_tiny_site_adds_its_share_of_cases_and_not_half_of_its_range():
    large, tiny = persons((13, CASE, 5), (1987, LOST, 30)), persons((15, LOST, 30))
    assert by(curves([30], large, large, tiny, policy=ROUNDED), 30).estimate == pytest.approx(13 / 2000, rel=0.02)


@pytest.mark.parametrize("policy", [EXACT, ROUNDED])
def test_the_interval_covers_the_truth_under_censoring(policy):
    random, truth = np.random.default_rng(4), 0.6 * (1 - np.exp(-3000 / 4800))
    sites = (first_of(*random.exponential([[3000], [8000], [12000]], (3, 400))) for _ in range(200))
    found = [by(curves([3000], site, policy=policy), 3000) for site in sites]
    assert np.mean([one.estimate for one in found]) == pytest.approx(truth, rel=0.03)
    assert 0.92 <= np.mean([one.ci_low < truth < one.ci_high for one in found]) <= 0.99


def test_a_risk_allows_for_loss_and_keeps_its_counts():
    result = risks(365, TIED)
    found = row(result, "risk")
    assert (found.estimate, found.count_low, found.denominator_low) == (pytest.approx(BY_R[365]), 10, 37)
    assert row(result, "crude_risk").estimate == 10 / 37


@pytest.mark.parametrize(("lost", "risk"), [(5, 19 / 100), (6, 19 / 94)])
def test_a_risk_is_the_plain_share_until_over_5_percent_are_lost(lost, risk):
    result = risks(60, persons((lost, LOST, 1), (19, CASE, 2), (81 - lost, LOST, 60)))
    assert row(result, "risk").estimate == pytest.approx(risk)
    assert any(one.measure == "crude_risk" for one in result.rows) == (lost > 5)


def test_a_hidden_number_lost_widens_the_interval_of_a_risk():
    site = persons((10, LOST, 1), (18, CASE, 2), (20, LOST, 60))
    result = risks(60, site, policy=ROUNDED)
    assert row(result, "risk").ci_high > row(result, "crude_risk").ci_high > 18 / 38


def old(site, days, policy=EXACT):
    return [one for one in cells(site, days, policy) if not one.sum]


@pytest.mark.parametrize(
    ("kind", "lost", "policy", "named"),
    [
        *[("risk", 50, EXACT, False), ("risk", 51, EXACT, True), ("risk", 100, ROUNDED, True)],
        *[("survival", 10, EXACT, False), ("survival", 50, EXACT, True), ("survival", 40, ROUNDED, False)],
    ],
)
def test_an_older_site_is_named_only_where_its_losses_matter(kind, lost, policy, named):
    spec = study(RISK | {"kind": kind} | ({"at": [60]} if kind == "survival" else {}))
    site = persons((lost, LOST, 1), (200, CASE, 2), (800 - lost, LOST, 60))
    sent = old(site, {60: {"day": "60"} if kind == "survival" else {}}, policy)
    assert bool(faults_then(spec, [replace(one, analysis=kind) for one in sent])) == named


def test_an_older_site_whose_risk_stands_is_pooled_with_one_that_allows_for_loss():
    new = cells(persons((500, LOST, 1), (50, CASE, 2), (450, LOST, 60)), {60: {}}, EXACT)
    result = pool(study(RISK), new, [cell("members", 1000), cell("cases", 200), cell("lost", rounded(0))])
    assert (row(result, "risk").estimate, row(result, "risk").sites_used) == (pytest.approx(0.15, abs=1e-3), ["a", "b"])
    assert not warned(result, "usable")


def test_a_curve_leaves_out_an_older_site_whose_losses_matter():
    days, spec = {365: {"day": "365"}}, study(RISK | {"kind": "survival", "days": [1, 365], "at": [365]})
    result = pool(spec, cells(TIED, days, EXACT), old(TIED, days))
    assert by(result, 365).sites_used == ["a"]
    assert warned(result, "leave out b", "upgrade")


def test_rounding_does_not_make_a_curve_fall_or_drift_up():
    site = persons((40, CASE, 1), *((10, LOST, day) for day in range(2, 92)), (60, LOST, 100))
    at = list(range(5, 101, 5))
    result = curves(at, site, policy=ROUNDED)
    found = [by(result, day, "a").estimate for day in at]
    assert found == sorted(found) == pytest.approx([0.04] * len(at), rel=0.07)
