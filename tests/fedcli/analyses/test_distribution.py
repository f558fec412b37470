import numpy as np
import pytest
from scipy import stats

from fedcli.analyses.distribution import ACROSS_BINS
from site_agent.config import Policy
from site_agent.privacy.gate import Exact, ExactSum, release
from specs.language.labels import bin_labels
from specs.protocol.cells import from_arrow
from specs.protocol.quantities import SQUARES, VALUES
from tests.fedcli.pool.sites import cell, pool, rounded, row, study, warned

AGE = {"field": "age"}
VISITS = {"take": "count", "of": "bleed"}
RATIO = {"field": "times_high"}


def distribution(variable, cuts, *samples, exact=True):
    def site(values):
        count, n = int if exact else rounded, len(values)
        sums = float(np.sum(values)), float(np.sum(np.square(values)))
        found = [
            Exact("distribution", name, {}, n, ExactSum(x, 0, 120**power, whole=False))
            for name, x, power in zip((VALUES, SQUARES), sums, (1, 2), strict=True)
        ]
        sums = sums if exact else [one.sum for one in from_arrow(release(found, Policy()).arrow)]
        bins = np.bincount(np.digitize(values, cuts), minlength=len(cuts) + 1)
        return [
            cell("members", count(n)),
            cell("measured", count(n)),
            cell("values", count(n), sums[0]),
            cell("squares", count(n), sums[1]),
            *(cell("binned", count(x), bin=label) for label, x in zip(bin_labels(cuts), bins, strict=True)),
        ]

    analysis = {"kind": "distribution", "variable": "x", "cuts": list(cuts), "limits": [0, 120]}
    events = {"drug": {"table": "measurement"}, "bleed": {"table": "condition"}}
    return pool(study(analysis, variables={"x": variable}, events=events), *map(site, samples))


def quartiles(result):
    return [row(result, measure).estimate for measure in ("q1", "median", "q3")]


def test_a_site_too_small_to_show_its_mean_leaves_the_random_effects():
    """Two sites average 40 and 60, so a typical one may well have either."""
    samples = [np.resize([mean - 10, mean + 10], n) for n, mean in ((2000, 40), (2000, 60), (12, 50))]
    result = distribution(RATIO, [50], *samples, exact=False)
    typical = row(result, "mean", "random")
    assert row(result, "mean", "c").estimate is None
    assert typical.ci_low < 40 < 49 < typical.estimate < 51 < 60 < typical.ci_high


def test_a_site_whose_values_are_all_alike_counts_in_the_random_effects():
    result = distribution(RATIO, [50], np.resize([20, 40], 500), np.resize([30, 50], 500), np.full(500, 20))
    assert row(result, "mean", "random").estimate == pytest.approx(30, abs=0.1)


def test_exact_sites_give_the_summary_of_all_values():
    samples = [np.random.default_rng(n).normal(mean, 12, n) for n, mean in ((3000, 55), (2000, 62))]
    result, values = distribution(RATIO, range(5, 101, 5), *samples), np.concatenate(samples)
    mean = row(result, "mean")
    assert (mean.estimate, mean.denominator_low) == pytest.approx((values.mean(), 5000))
    assert (mean.ci_low, mean.ci_high) == pytest.approx(tuple(stats.ttest_1samp(values, 0).confidence_interval()))
    assert row(result, "sd").estimate == pytest.approx(values.std(ddof=1))
    assert quartiles(result) == pytest.approx(np.quantile(values, [0.25, 0.5, 0.75]), abs=0.3)
    assert row(result, "share", bin="50 to <55").estimate == np.mean((values >= 50) & (values < 55))


def test_random_effects_of_means_agree_with_metafor():
    def sample(n, mean, sd):
        return mean + sd * stats.zscore(np.arange(n), ddof=1)

    samples = sample(200, 60, 10), sample(50, 63, 12), sample(400, 58.5, 9), sample(120, 66, 15)
    found = row(distribution(RATIO, [50], *samples), "mean", "random")
    # metafor 3.8: rma(yi, vi)
    assert (found.tau2, found.i2) == pytest.approx((9.9925363, 0.932331931), rel=1e-4)
    assert found.estimate == pytest.approx(61.66, abs=0.1)


def test_the_random_mean_of_two_sites_does_not_depend_on_the_unit():
    def ends(factor, shift):
        samples = (factor * (mean + 10 * stats.zscore(np.arange(300))) + shift for mean in (60, 64))
        found = row(distribution(RATIO, [50], *samples), "mean", "random")
        return (np.array([found.ci_low, found.estimate, found.ci_high]) - shift) / factor

    low, estimate, high = ends(1, 0)
    assert 50 < low < 60 and 64 < high < 74 and estimate == pytest.approx(62, abs=0.01)
    assert ends(0.001, 5) == pytest.approx([low, estimate, high], rel=1e-4)


def test_quartiles_of_whole_numbers_are_values_that_occur():
    values = [0] * 30 + [1] * 10 + [2] * 25 + [3, 4, 5, 6] * 5 + [12] * 15
    expected = np.quantile(values, [0.25, 0.5, 0.75], method="inverted_cdf")
    assert quartiles(distribution(VISITS, [1, 2, 3, 7], values)) == list(expected) == [0, 2, 4]


def test_a_quartile_in_an_open_bin_is_not_given():
    result = distribution(AGE, [40, 60], np.arange(20, 80))
    assert quartiles(result) == [None, 49, None]
    assert warned(result, "lower quartile", "open-ended")


def test_rounded_sums_support_a_deviation_only_at_a_large_site():
    samples = [np.random.default_rng(n).normal(60, 15, n).round() for n in (4000, 30, 4)]
    result = distribution(AGE, range(5, 101, 5), *samples, exact=False)
    assert row(result, "sd", "a").estimate == pytest.approx(samples[0].std(ddof=1), rel=0.02)
    assert row(result, "sd", "b").estimate is row(result, "median", "b").estimate is None
    assert row(result, "mean", "c").estimate is None
    assert row(result, "mean").sites_used == ["a", "b"]
    assert row(result, "median").estimate == pytest.approx(np.median(np.concatenate(samples)), abs=1)


def test_the_interval_of_a_mean_allows_for_rounding():
    random = np.random.default_rng(3)
    samples = [random.normal(60, 5, random.integers(12, 200)) for _ in range(150)]
    found = [row(distribution(RATIO, [60], sample, exact=False), "mean") for sample in samples]
    assert all(one.estimate is None for one in found if one.denominator_high <= 15)
    shown = [one for one in found if one.estimate is not None]
    assert len(shown) > 120
    assert np.mean([one.ci_low < 60 < one.ci_high for one in shown]) > 0.93


@pytest.mark.parametrize(("beside", "common"), [(40, False), (400, True)])
def test_a_hidden_count_of_open_ended_values_is_weighed_against_all_that_a_mean_rests_on(beside, common):
    def site(n, at_site):
        return [
            *(cell(name, n) for name in ("members", "measured")),
            *(cell(name, n, n * (45**power + power)) for power, name in ((1, "values"), (2, "squares"))),
            cell("open_ended", rounded(0)),
            cell("open_ended", rounded(at_site), analysis="diagnostics", events="drug"),
        ]

    analysis = {"kind": "distribution", "variable": "x", "cuts": [50], "limits": [0, 120]}
    spec = study(analysis, variables={"x": RATIO}, events={"drug": {"table": "measurement"}})
    result = pool(spec, site(40, 500), site(beside, 0), site(beside, 0))
    given = [row(result, "mean", where).estimate is not None for where in ("a", "b", "common", "random")]
    assert given == [False, True, common, False]


def test_a_sum_that_is_rounded_far_beyond_its_size_gives_no_mean():
    result = distribution(VISITS, [1, 2], [0] * 90 + [1] * 10, exact=False)
    assert row(result, "mean").estimate is None
    assert warned(result, "no pooled estimate of the mean", "`limits`")


@pytest.mark.parametrize(("censored", "has_mean", "known"), [(2, True, [1, 1, 1]), (60, False, [0, 0, 0])])
def test_many_values_that_are_only_a_limit_leave_no_mean_and_no_quartiles(censored, has_mean, known):
    cuts, exact = [20, 30, 40, 50, 60, 70], 100 - censored
    cells = [
        *(cell(name, 100) for name in ("members", "measured")),
        *(cell(name, 100, exact * 45**n + censored * 60**n) for n, name in ((1, "values"), (2, "squares"))),
        *(cell(name, censored) for name in ("open_ended", "unbinned")),
        *(cell("binned", exact * (n == 3), bin=label) for n, label in enumerate(bin_labels(cuts))),
    ]
    analysis = {"kind": "distribution", "variable": "x", "cuts": cuts, "limits": [0, 120]}
    result = pool(study(analysis, variables={"x": RATIO}, events={"drug": {"table": "measurement"}}), cells)
    assert [one is not None for one in quartiles(result)] == known
    assert (row(result, "mean").estimate is not None) == has_mean
    assert row(result, "share", bin=ACROSS_BINS).estimate == censored / 100
    assert bool(warned(result, "there is no mean")) != has_mean
