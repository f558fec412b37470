import pytest

from fedcli.pool.diagnostics import judge
from fedcli.rows import Row
from specs.counts import Bounds
from tests.fedcli.pool.comparisons import arms, compare, trait
from tests.fedcli.pool.sites import cell, pool, rounded, warned


def verdict(name, *sites, **options):
    spec = compare(**options)
    result = pool(spec, *sites)
    (check,) = (check for check in judge(spec.analyses[0], result.rows) if check.name == name)
    assert warned(result, check.text) == (check.verdict == "failed")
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


def test_a_matched_comparison_is_judged_after_matching():
    cells = [*trait((900, 1000), (100, 1000)), *trait((250, 500), (255, 500), stage="after")]
    assert verdict("balance", cells, match=True) == "passed"


@pytest.mark.parametrize(
    ("low", "high", "expected"), [(700, 700, "passed"), (200, 200, "failed"), (490, 520, "unknown")]
)
def test_overlap_needs_half_in_equipoise(low, high, expected):
    found = Row("compare", "equipoise", "pooled", "common", {}, low, high, 1000, 1000, (low + high) / 2000)
    assert {check.name: check.verdict for check in judge(compare(match=True).analyses[0], [found])}[
        "overlap"
    ] == expected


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


def test_heterogeneity_needs_three_sites():
    assert verdict("heterogeneity", arms(90, 30), arms(30, 90)) == "unknown"
    assert verdict("heterogeneity", arms(90, 30), arms(30, 90), arms(60, 60)) == "failed"
    assert verdict("heterogeneity", arms(62, 58), arms(57, 61), arms(60, 60)) == "passed"


def test_nothing_passes_without_rows():
    analysis = compare(match=True, negative_controls=["c1"]).analyses[0]
    assert [check.verdict for check in judge(analysis, [])] == ["unknown"] * 6
