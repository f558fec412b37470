from dataclasses import replace

import numpy as np
import pytest

from fedcli.analyses.compare import diagnostics
from fedcli.documents.report import Report
from fedcli.result import Result
from fedcli.rows import Row
from specs.language.readback.names import Names
from specs.protocol.counts import Bounds
from tests.fedcli.pool.comparisons import ARMS, arms, compare, followed, trait
from tests.fedcli.pool.sites import cell, pool, rounded, warned


def judge(spec, rows):
    return diagnostics.judge(spec.analyses[0], rows, Names(spec), {})


def verdict(name, *sites, **options):
    spec = compare(**options)
    result = pool(spec, *sites)
    (check,) = (check for check in judge(spec, result.rows) if check.name == name)
    report = Report(Result("run", spec, [], result.rows, result.warnings))
    assert warned(report, check.text) == (check.verdict == "failed")
    return check.verdict


@pytest.mark.parametrize(
    ("target", "comparator", "expected"),
    [
        ((2500, 5000), (2450, 5000), "passed"),
        ((2500, 5000), (2100, 5000), "failed"),
        ((25, 50), (21, 50), "unknown"),
        ((45, 50), (10, 50), "failed"),
        ((rounded(3), rounded(30)), (rounded(9), rounded(30)), "unknown"),
    ],
)
def test_imbalance_fails_unless_chance_or_rounding_explains_it(target, comparator, expected):
    assert verdict("balance", trait(target, comparator)) == expected


def test_one_confounder_in_doubt_leaves_balance_unknown():
    def cells(measured, n=5000):
        age = [("measured", measured), ("values", measured, 60 * n), ("squares", measured, 3700 * n)]
        ages = [cell(*one, arm=arm, stage="before", characteristic="age") for one in age for arm in ARMS]
        return [*ages, *trait((2500, 5000), (2450, 5000))]

    assert verdict("balance", cells(5000)) == "passed"
    assert verdict("balance", cells(rounded(5), 5)) == "unknown"
    assert verdict("balance", cells(5000), cells(0, 0)) == "unknown"


def test_a_matched_comparison_is_judged_after_matching():
    cells = [*trait((900, 1000), (100, 1000)), *trait((250, 500), (255, 500), stage="after")]
    assert verdict("balance", cells, match=True) == "passed"


@pytest.mark.parametrize(
    ("low", "high", "expected"), [(700, 700, "passed"), (200, 200, "failed"), (490, 520, "unknown")]
)
def test_overlap_needs_half_in_equipoise(low, high, expected):
    found = Row("compare", "equipoise", "pooled", "common", {}, low, high, 1000, 1000, (low + high) / 2000)
    assert {check.name: check.verdict for check in judge(compare(match=True), [found])}["overlap"] == expected


@pytest.mark.parametrize(("matched", "expected"), [(900, "passed"), (300, "failed"), (Bounds(498, 502), "unknown")])
def test_most_of_the_target_must_be_matched(matched, expected):
    steps = [cell("remaining", n, outcome="bleed", arm="target", step=step) for step, n in ((4, 1000), (5, matched))]
    assert verdict("unmatched", steps, match=True) == expected


@pytest.mark.parametrize(
    ("cases", "expected"),
    [(60, "passed"), (15, "failed"), (0, "failed"), (rounded(33), "unknown"), (rounded(2), "unknown")],
)
def test_power_must_reach_a_doubling(cases, expected):
    assert verdict("power", arms(cases, cases)) == expected


@pytest.mark.parametrize(("biased", "expected"), [(0, "passed"), (1, "passed"), (2, "failed")])
def test_more_negative_controls_off_than_chance_explains_fail(biased, expected):
    cells = [one for n in range(3) for one in arms(90 if n < biased else 40, 40, outcome=f"c{n + 1}")]
    assert verdict("negative controls", cells, negative_controls=["c1", "c2", "c3"]) == expected


@pytest.mark.parametrize("second", [[], arms(rounded(30), rounded(3), outcome="c2"), arms(4, 4, outcome="c2")])
def test_a_negative_control_that_could_not_show_a_bias_does_not_pass(second):
    cells = [*arms(40, 40, outcome="c1"), *arms(40, 40, outcome="c3"), *second]
    assert verdict("negative controls", cells, negative_controls=["c1", "c2", "c3"]) == "unknown"


def test_sites_whose_ratios_are_hidden_are_not_said_to_agree():
    sites = arms(62, 58), arms(57, 61), arms(60, 60), arms(rounded(2), rounded(9))
    assert verdict("heterogeneity", *sites) == verdict("heterogeneity", *sites[1:]) == "unknown"


def test_heterogeneity_takes_two_sites_to_fail_and_three_to_pass():
    assert verdict("heterogeneity", arms(90, 30)) == "unknown"
    assert verdict("heterogeneity", arms(90, 30), arms(30, 90)) == "failed"
    assert verdict("heterogeneity", arms(62, 58), arms(57, 61)) == "unknown"
    assert verdict("heterogeneity", arms(62, 58), arms(57, 61), arms(60, 60)) == "passed"


def test_nothing_passes_without_rows():
    spec = compare(match=True, negative_controls=["c1"])
    assert [check.verdict for check in judge(spec, [])] == ["unknown"] * 6


def test_an_outcome_in_doubt_does_not_mask_one_that_fails():
    spec = compare(outcome=["bleed", "c1", "c2"])
    cells = [*arms(rounded(2), rounded(2)), *arms(15, 15, outcome="c1"), *arms(12, 12, outcome="c2")]
    power = [check for check in judge(spec, pool(spec, cells).rows) if check.name == "power"]
    assert {check.verdict: check.outcomes for check in power} == {"unknown": ("bleed",), "failed": ("c1", "c2")}


def test_matching_is_judged_for_every_outcome():
    spec = compare(outcome=["bleed", "c1"], match=True)
    counts = [("bleed", 4, 1000), ("bleed", 5, 900), ("c1", 4, 1000), ("c1", 5, 300)]
    cells = [cell("remaining", n, outcome=outcome, arm="target", step=step) for outcome, step, n in counts]
    found = {
        check.outcomes: check.verdict for check in judge(spec, pool(spec, cells).rows) if check.name == "unmatched"
    }
    assert found == {("bleed",): "passed", ("c1",): "failed"}


def test_negative_controls_are_judged_by_the_hazard_ratio_where_every_site_shares_it():
    """Both arms have 50 cases in 200 on day 10. One is then followed far longer, which moves only the rate ratio."""
    target, case = np.arange(400) < 200, np.arange(400) % 4 == 0
    day = np.where(case, 10, np.where(target, 300, 30))
    cells = [replace(one, stratum=one.stratum | {"outcome": "c1"}) for one in followed(day, case, target)]
    assert verdict("negative controls", cells, negative_controls=["c1"]) == "passed"
    assert verdict("negative controls", cells[:-1], negative_controls=["c1"]) == "failed"
