import numpy as np
import pytest
from scipy import optimize, special, stats

from benchmarks import coverage
from fedcli.pool.normal import student
from tests.fedcli.pool.sites import rates, risks, rounded, row, warned

CASES = [12_000, 34_000, 9_500, 51_000, 6_000]
SIZES = [100_000, 210_000, 120_000, 260_000, 70_000]


def numbers(found):
    return found.estimate, found.ci_low, found.ci_high, found.pi_low, found.pi_high, found.tau2, found.i2


def test_large_sites_agree_with_metafor_on_proportions():
    # metafor 3.8: rma(measure="PLO", xi, ni, test="knha")
    expected = (0.122015564, 0.0735966581, 0.195564519, 0.0341225473, 0.353456073, 0.202767294, 0.99969907)
    result = risks(*zip(CASES, SIZES, strict=True))
    assert numbers(row(result, "risk", "random")) == pytest.approx(expected, rel=5e-4)
    assert warned(result, "differs strongly")


def test_large_sites_agree_with_metafor_on_rates():
    # metafor 3.8: rma(measure="IRLN", xi, ti, test="knha")
    expected = (120.941191, 74.2613186, 196.963532, 36.6309144, 399.301296, 0.154210524, 0.99966194)
    result = rates(*((x, n * 365.25) for x, n in zip(CASES, SIZES, strict=True)))
    assert numbers(row(result, "rate", "random")) == pytest.approx(expected, rel=5e-4)


@pytest.mark.parametrize(
    "sites",
    [
        [(200_000, 1_000_000), (40, 900), (3, 5_000), (70, 400)],
        [(14, 2_000), (95, 3_000), (2, 4_000), (0, 2_500), (33, 700)],
    ],
)
def test_narrow_and_hidden_sites_agree_with_integration_by_brute_force(sites):
    theta = np.linspace(-30, 10, 40_001)
    counts = [np.arange(rounded(x).low, rounded(x).high + 1)[:, None] for x, _ in sites]
    curves = np.array(
        [stats.binom.pmf(k, n, special.expit(theta)).sum(0) for k, (_, n) in zip(counts, sites, strict=True)]
    )
    found = row(risks(*((rounded(x), n) for x, n in sites)), "risk", "random")

    def restricted(tau):
        """The peak in the mean, and the deviance with the mean integrated out by Laplace's method."""

        def deviance(mean):
            return -2 * np.log(curves @ stats.norm.pdf(theta, mean, tau)).sum()

        peak = optimize.minimize_scalar(deviance, bounds=(-9, 0))
        return peak.x, peak.fun + np.log(deviance(peak.x - 0.01) + deviance(peak.x + 0.01) - 2 * peak.fun)

    tau = optimize.minimize_scalar(lambda tau: restricted(tau)[1], bounds=(0.5, 5), options={"xatol": 0.005}).x
    assert special.logit(found.estimate) == pytest.approx(restricted(found.tau2**0.5)[0], abs=0.005)
    assert found.tau2**0.5 == pytest.approx(tau, rel=0.08)


@pytest.mark.parametrize("degrees", [1, 1.37, 2, 9, 4000, 1e12])
def test_the_centile_of_t(degrees):
    assert student(degrees) == pytest.approx(stats.t.ppf(0.975, degrees), rel=2e-6)


def test_sites_that_agree_have_no_heterogeneity():
    result = risks((100, 1000), (200, 2000), (300, 3000))
    found = row(result, "risk", "random")
    assert (found.estimate, found.tau2, found.i2) == pytest.approx((0.1, 0, 0), abs=1e-6)
    assert not result.warnings


@pytest.mark.parametrize("sites", [[(50, 400)], [(50, 400), (90, 500)], [(50, 4000), (90, 5000), (0, 60)]])
def test_fewer_than_three_informing_sites_give_an_empty_random_row(sites):
    result = risks(*((rounded(x), rounded(n)) for x, n in sites))
    assert set(numbers(row(result, "risk", "random"))) == {None}
    assert row(result, "risk").estimate


def test_a_count_that_is_hidden_against_expectation_informs():
    found = row(risks((rounded(500), 5000), (rounded(400), 4000), (rounded(2), 3000)), "risk", "random")
    assert found.estimate < 0.05 and found.i2 > 0.9


def test_sites_at_both_extremes_stay_finite():
    found = row(risks((0, 200), (200, 200), (100, 200)), "risk", "random")
    assert found.estimate == pytest.approx(0.5, abs=0.01)
    assert 0 <= found.pi_low < found.ci_low < found.ci_high < found.pi_high <= 1


@pytest.mark.parametrize("tau", [0.15, 0.5])
def test_three_unequal_sites_are_covered(tau):
    assert 0.92 <= coverage.scores(coverage.risks, [20_000, 5_000, 600], 0.1, tau, 300)["headline"].covered <= 0.985
