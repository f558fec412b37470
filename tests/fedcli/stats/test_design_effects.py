"""Intervals for events that cluster in persons."""

import pytest

from benchmarks.recurrent_coverage import Scenario, coverage
from fedcli.stats.rates import PROPORTION, CountRatio, ratios
from fedcli.stats.statistic import Statistic
from site_agent.config import Policy
from specs.protocol.counts import Bounds
from tests.fedcli.pool.sites import cell, pool, row, study

RECURRENT = study({"kind": "incidence", "outcome": "bleed", "washout": 0})


@pytest.mark.parametrize("policy", [Policy(public_data=True), Policy()], ids=["exact", "rounded"])
@pytest.mark.parametrize("measure", ["rate", "risk", "mean"])
def test_intervals_cover_through_the_gate(measure, policy):
    assert coverage(Scenario(measure, (500,), 2, 2), policy, 60)[0] >= 0.9


def width(result, site):
    found = row(result, "rate", site)
    return found.ci_high / found.ci_low


def test_a_site_without_products_is_widened_by_its_repeats_or_as_the_others_are():
    time = cell("members", 1000, 365_000)
    once, repeated = [time, cell("cases", 200, 200)], [time, cell("cases", 100, 200)]
    first_only = pool(study({"kind": "incidence", "outcome": "bleed"}), [time, cell("cases", 200)])
    assert width(pool(RECURRENT, once), "a") == pytest.approx(width(first_only, "a"))
    sums = {"numerator_squared": 800, "numerator_by_denominator": 73_000, "denominator_squared": 1000 * 365**2}
    both = pool(RECURRENT, repeated, [*repeated, *(cell(name, 100, total) for name, total in sums.items())])
    assert width(pool(RECURRENT, repeated), "a") > width(both, "a") > width(first_only, "a")
    assert width(both, "a") == pytest.approx(width(both, "b"))


def test_no_cases_among_entries_that_cluster_are_no_cases_among_their_persons():
    """100 persons enter ten times each. Clopper and Pearson's limit is 1 − 0.025^(1/n)."""
    sites = dict.fromkeys("ab", CountRatio(Bounds(0, 0), Bounds(1000, 1000), dispersion=10))
    first, _, both, _ = ratios(Statistic("", "risk", {}), sites, PROPORTION)
    assert (first.ci_high, both.ci_high) == pytest.approx((1 - 0.025 ** (1 / 100), 1 - 0.025 ** (1 / 200)), rel=0.02)


def test_absurd_products_leave_the_estimate():
    sums = dict.fromkeys(
        ("numerator_squared", "numerator_by_denominator", "denominator_squared"), Bounds(-1e307, 1e307)
    )
    cells = [cell("members", 1000, 365_250), cell("cases", 100, 200), *(cell(q, 100, x) for q, x in sums.items())]
    assert row(pool(RECURRENT, cells), "rate").estimate == pytest.approx(200)
