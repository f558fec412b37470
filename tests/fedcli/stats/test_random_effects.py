import numpy as np
import pytest
from scipy import signal, special, stats

from benchmarks import coverage
from fedcli.stats.likelihood import NormalLikelihood
from fedcli.stats.random_effects import random_effects
from fedcli.stats.reml import student
from specs.protocol.counts import Bounds
from tests.fedcli.pool.sites import rates, risks, rounded, row, warned

CASES = [12_000, 34_000, 9_500, 51_000, 6_000]
SIZES = [100_000, 210_000, 120_000, 260_000, 70_000]


def numbers(found):
    return found.estimate, found.ci_low, found.ci_high, found.pi_low, found.pi_high, found.tau2, found.i2


def test_large_sites_have_metafors_heterogeneity():
    # metafor 3.8: rma(measure="PLO", xi, ni) and rma(measure="IRLN", xi, ti)
    result = risks(*zip(CASES, SIZES, strict=True))
    found = row(result, "risk", "random")
    assert (found.estimate, found.tau2, found.i2) == pytest.approx((0.122015564, 0.202767294, 0.99969907), rel=5e-4)
    assert warned(result, "differs strongly")
    found = row(rates(*((x, n * 365.25) for x, n in zip(CASES, SIZES, strict=True))), "rate", "random")
    assert (found.estimate, found.tau2, found.i2) == pytest.approx((120.941191, 0.154210524, 0.99966194), rel=5e-4)


def centiles(grid, density, shares):
    return np.interp(shares, (density.cumsum() - density / 2) / density.sum(), grid)


@pytest.mark.parametrize(
    "sites",
    [
        [(rounded(50), 400), (rounded(90), 500)],
        [(Bounds(1, 1), 300), (Bounds(0, 0), 800), (Bounds(4, 4), 500)],
        [(rounded(x), n) for x, n in [(2000, 10_000), (40, 900), (3, 5_000), (70, 400)]],
        [(rounded(x), n) for x, n in [(14, 2_000), (95, 3_000), (2, 4_000), (0, 2_500), (33, 700)]],
    ],
)
def test_risks_agree_with_integration_by_brute_force(sites):
    theta = np.linspace(-25, 15, 4001)
    curves = [stats.binom.pmf(np.arange(x.low, x.high + 1)[:, None], n, special.expit(theta)).sum(0) for x, n in sites]
    mean, further = 0, 0
    for tau in np.arange(0.025, 8, 0.05):
        spread = stats.norm.pdf(theta, -5, tau)
        smooth = [signal.fftconvolve(curve, spread / spread.sum(), "same") for curve in curves]
        joint = np.prod([np.where(one > 1e-14, one, 0) for one in smooth], axis=0) * stats.t.pdf(tau / 0.75, 3)
        mean, further = mean + joint, further + signal.fftconvolve(joint, spread / spread.sum(), "same")
    expected = [*centiles(theta, mean, [0.5, 0.025, 0.975]), *centiles(theta, further, [0.025, 0.975])]
    found = special.logit(numbers(row(risks(*sites), "risk", "random"))[:5])
    assert found[:3] == pytest.approx(expected[:3], abs=0.015 * (expected[2] - expected[1]))
    assert found[3:] == pytest.approx(expected[3:], abs=0.015 * (expected[4] - expected[3]))


@pytest.mark.parametrize("sites", [2, 4, 150])
def test_precise_ratios_have_the_posterior_of_a_half_normal_prior(sites):
    logs, mean, tau = 0.4 * stats.zscore(np.arange(sites)), np.linspace(-3, 3, 1201), np.arange(0.005, 3, 0.01)[:, None]
    variance = tau**2 + 0.01**2
    joint = -(sites * (mean**2 + 0.4**2) / variance + sites * np.log(variance)) / 2 + stats.halfnorm.logpdf(tau, 0, 0.6)
    expected = centiles(mean, np.exp(joint - joint.max()).sum(axis=0), [0.025, 0.975])
    found = random_effects(NormalLikelihood([(log, 0.01) for log in logs]), 0, [True] * sites)
    assert found.ci == pytest.approx(expected, rel=0.005)


@pytest.mark.parametrize("degrees", [1, 1.37, 2, 9, 4000, 1e12])
def test_the_centile_of_t(degrees):
    assert student(degrees) == pytest.approx(stats.t.ppf(0.975, degrees), rel=2e-6)


def test_sites_that_agree_have_no_heterogeneity():
    result = risks((100, 1000), (200, 2000), (300, 3000))
    found = row(result, "risk", "random")
    assert (found.estimate, found.tau2, found.i2) == pytest.approx((0.1, 0, 0), abs=2e-4)
    assert not result.warnings


@pytest.mark.parametrize("sites", [[(50, 400)], [(0, 400), (0, 500)]])
def test_one_site_or_no_case_give_an_empty_random_row(sites):
    result = risks(*sites)
    assert set(numbers(row(result, "risk", "random"))) == {None}
    assert row(result, "risk").ci_high


def test_a_count_that_is_hidden_against_expectation_informs():
    found = row(risks((rounded(500), 5000), (rounded(400), 4000), (rounded(2), 3000)), "risk", "random")
    assert found.estimate < 0.05 and found.i2 > 0.9


def test_sites_at_both_extremes_stay_finite():
    found = row(risks((0, 200), (200, 200), (100, 200)), "risk", "random")
    assert found.estimate == pytest.approx(0.5, abs=0.01)
    assert 0 <= found.pi_low < found.ci_low < found.ci_high < found.pi_high <= 1


@pytest.mark.parametrize(("network", "risk", "tau"), [("2 equal", 0.05, 1), ("3 unequal", 0.004, 0.5)])
def test_few_sites_that_differ_are_covered(network, risk, tau):
    found = coverage.scores(coverage.risks, coverage.NETWORKS[network], risk, tau, 200)["headline"]
    assert found.covered >= 0.92
