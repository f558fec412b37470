"""Proportions and rates from noisy counts, alone and beside exact and rounded ones."""

import numpy as np
import pytest
from scipy import optimize, special, stats

from benchmarks import noise_coverage as simulated
from benchmarks.standardised_coverage import CURVES, STANDARD, THREE
from fedcli.stats.likelihood import NoisyLikelihood
from fedcli.stats.rates import PROPORTION, RATE, CountRatio, other_shares, ratios
from fedcli.stats.statistic import Statistic
from specs.protocol.counts import Bounds

noisy, LINE = Bounds.noisy, Statistic("", "risk", {})


def exact(number):
    return Bounds(number, number)


def rows(*pairs, scale=PROPORTION, pool=None):
    sites = {str(n): CountRatio(*pair) for n, pair in enumerate(pairs)}
    return pool(LINE, sites) if pool else ratios(LINE, sites, scale)


def numbers(row):
    return row.estimate, row.ci_low, row.ci_high


@pytest.mark.parametrize("binomial", [True, False])
@pytest.mark.parametrize(
    ("count", "size", "figure"),
    [
        (noisy(-14, 5), 250, 0.02),
        (noisy(3, 5), 250, 0.0001),
        (noisy(4, 5), 250, 0.3),
        (noisy(260, 5), 250, 0.97),
        (noisy(40, 200), 30, 0.5),
        (noisy(5000, 35), 100_000, 0.052),
        (Bounds(-3, 27, 5), 400, 0.1),
    ],
)
def test_the_likelihood_is_the_sum_over_every_true_count(count, size, figure, binomial):
    true, released = np.arange(size + 200), np.arange(count.least, count.most + 1)[:, None]

    def summed(theta):
        cases = stats.binom(size, special.expit(theta)) if binomial else stats.poisson(size * np.exp(theta))
        return special.logsumexp(cases.logpmf(true) + stats.norm.logpdf(released, true, count.sd))

    theta = special.logit(figure) if binomial else np.log(figure)
    found = NoisyLikelihood([count], [exact(size)], binomial=binomial).at(np.array([theta]))
    assert found.log[0] == pytest.approx(summed(theta), abs=0.002)
    assert found.score[0] == pytest.approx((summed(theta + 1e-3) - summed(theta - 1e-3)) / 2e-3, abs=0.002, rel=1e-3)


def test_noise_in_the_person_time_gives_fiellers_interval():
    def excess(rate):
        return (4000 - 100 * rate) ** 2 - 1.96**2 * (100 * rate + 30**2 + (20 * rate) ** 2)

    limits = [1000 * optimize.brentq(excess, *ends) for ends in ((1, 40), (40, 1000))]
    assert numbers(rows((noisy(4000, 30), noisy(100, 20)), scale=RATE)[0]) == pytest.approx(
        (40_000, *limits), rel=0.005
    )


def test_no_site_is_left_out_or_clipped():
    *sites, common, _ = rows(
        (noisy(-12, 5), noisy(300, 8)), (noisy(40, 5), noisy(900, 15)), (noisy(2, 5), noisy(-11, 5))
    )
    assert (common.estimate, common.sites_used) == (pytest.approx(30 / 1189), ["0", "1", "2"])
    assert [site.estimate for site in sites] == [0, pytest.approx(40 / 900), None]


def test_the_common_effect_is_the_crude_share_however_the_sites_differ():
    mixed = (noisy(4000, 32), noisy(100_000, 160)), (exact(1000), exact(100_000)), (Bounds(96, 100), Bounds(996, 1000))
    assert rows(*mixed)[-2].estimate == pytest.approx(5098 / 200_998)


def test_noise_does_not_swamp_a_small_exact_count():
    alone = rows((exact(3), exact(100_000)))[0]
    common = rows((exact(3), exact(100_000)), (noisy(-9, 5), noisy(200, 7)))[-2]
    assert (common.estimate, common.ci_high) == pytest.approx((alone.estimate, alone.ci_high), rel=0.03)
    assert common.ci_low > 0


def test_noise_beyond_the_ends_shows_no_more_than_an_exact_count_there():
    none, every = rows((noisy(-25, 5), noisy(1000, 5)), (noisy(1040, 5), noisy(1000, 5)))[:2]
    limit = 0.025 ** (1 / 1000)
    assert numbers(none) == pytest.approx((0, 0, 1 - limit), abs=1e-6)
    assert numbers(every) == pytest.approx((1, limit, 1), abs=1e-6)


def test_a_denominator_within_its_noise_gives_an_estimate_only_with_others():
    small = noisy(6, 5), noisy(15, 5)
    assert [row.estimate for row in rows(small, small)] == [None, None, pytest.approx(0.4), None]
    assert [row.estimate for row in rows(small)] == [None] * 3


def test_there_are_no_random_effects_where_noise_could_explain_every_case():
    assert rows(*[(noisy(6, 5), noisy(1000, 15))] * 3)[-1].estimate is None
    assert rows(*[(noisy(60, 5), noisy(1000, 15))] * 3)[-1].estimate == pytest.approx(0.06, rel=0.03)


def test_the_share_of_the_others_counts_the_denominators_noise_once():
    found = rows((noisy(100, 5), noisy(10_000, 50)), pool=other_shares)[0]
    assert (found.count, found.estimate) == (9900, pytest.approx(0.99))
    assert found.ci_high - found.ci_low == pytest.approx(2 * 1.96 * (99 + 25) ** 0.5 / 10_000, rel=0.02)


@pytest.mark.parametrize(
    ("measure", "cases", "lanes"),
    [("2% share", 0.5, simulated.NOISY), ("rate", 5, simulated.NOISY), ("2% share", 30, simulated.MIXED)],
)
def test_intervals_cover_through_the_gate(measure, cases, lanes):
    found = simulated.score(*simulated.scenario(measure, cases, 3), lanes, 80)
    assert found.given == 1
    assert min(found.common, found.headline) >= 0.9


@pytest.mark.parametrize(("cases", "most"), [(5, 2.6), (30, 1.4), (100, 1.2)])
def test_noise_widens_intervals_within_limits(cases, most):
    lanes = simulated.NOISY, simulated.EXACT
    with_noise, without = (simulated.score(*simulated.scenario("2% share", cases, 3), one, 10).width for one in lanes)
    assert without < with_noise <= most * without


@pytest.mark.parametrize("analysis", [simulated.SHARE, simulated.RATE], ids=["prevalence", "rate"])
def test_noisy_bands_are_standardised_without_bias(analysis):
    """Most bands have no cases, so cutting their noise off at 0 would add about half."""
    truth, site = CURVES["in women"] @ list(STANDARD.values()), simulated.banded(analysis, "in women")
    found = simulated.score(analysis | {"standardise": "who2000"}, site, truth, THREE, simulated.NOISY, 25)
    assert (found.given, found.bias) == (1, pytest.approx(0, abs=0.07))
    assert found.common >= 0.88
