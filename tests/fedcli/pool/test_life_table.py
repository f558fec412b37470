import numpy as np
import pytest
from statsmodels.stats.proportion import proportion_confint

from tests.fedcli.pool.sites import RISK, cell, pool, rounded, row, study, warned

DAYS = [10, 20, 30]


def survival(*sites, count=int):
    def cells(members, cases, deaths, lost):
        runs = {"cases": cases, "deaths": deaths, "lost": lost}
        days = [cell(name, count(n), day=day) for name, run in runs.items() for day, n in zip(DAYS, run, strict=True)]
        return [cell("members", count(members)), *days]

    return pool(study(RISK | {"kind": "survival", "days": [1, 30], "at": DAYS}), *(cells(*site) for site in sites))


def curve(result, where="common"):
    return [row(result, "cumulative_incidence", where, day=day) for day in DAYS]


def test_without_loss_it_is_the_plain_proportion_and_deaths_compete():
    found = curve(survival((100, [10, 20, 25], [4, 10, 10], [0] * 3), (200, [20, 30, 50], [6, 15, 20], [0] * 3)))
    assert [one.estimate for one in found] == pytest.approx([0.1, 0.166666667, 0.25])  # R: survfit(Surv(t, state) ~ 1)
    for one in found:
        assert (one.ci_low, one.ci_high) == pytest.approx(proportion_confint(one.count_low, 300, method="wilson"))


def test_the_lost_are_at_risk_for_half_of_their_interval():
    result = survival((110, [10, 17, 17], [10, 10, 10], [20, 20, 30]))
    assert [one.estimate for one in curve(result)] == pytest.approx([10 / 100, *[0.1 + 0.8 * 7 / 70] * 2])
    assert row(result, "lost_early").estimate == 30 / 110


def test_there_is_no_estimate_once_nobody_is_followed():
    result = survival((50, [5, 8, 8], [0] * 3, [10, 42, 42]))
    assert [one.estimate is None for one in curve(result)] == [False, True, True]
    assert warned(result, "day 20", "followed")


def test_hidden_days_have_no_estimate_and_their_part_in_later_days_is_stated():
    site = (400, [4, 30, 60], [1, 2, 3], [8, 20, 50])
    result, truth = survival(site, count=rounded), curve(survival(site))[-1]
    first, _, last = curve(result)
    assert first.estimate is None
    assert last.ci_low < truth.ci_low < truth.ci_high < last.ci_high
    assert last.estimate == pytest.approx(truth.estimate, rel=0.05)
    assert warned(result, "in the curve", "middle")


def test_a_tiny_site_adds_its_share_of_cases_and_not_half_of_its_range():
    large, tiny = (2000, [13, 18, 23], [0] * 3, [0] * 3), (15, [0] * 3, [0] * 3, [0] * 3)
    assert curve(survival(large, large, tiny, count=rounded))[0].estimate == pytest.approx(13 / 2000, rel=0.01)


def test_the_interval_covers_the_truth_under_censoring():
    random, covered = np.random.default_rng(4), []
    for _ in range(300):
        times = random.exponential([[80], [120], [60]], (3, 400))
        ended = [[int(((times.argmin(0) == kind) & (times.min(0) <= day)).sum()) for day in DAYS] for kind in range(3)]
        last = curve(survival((400, *ended)))[-1]
        covered.append(last.ci_low < 0.6 * (1 - np.exp(-30 / 48)) < last.ci_high)
    assert 0.92 <= np.mean(covered) <= 0.98
