import numpy as np
import pytest
from scipy import optimize, special, stats

from benchmarks import coverage
from fedcli.stats.likelihood import IntervalLikelihood
from fedcli.stats.rates import RATE, CountRatio, ratios
from fedcli.stats.statistic import Statistic
from specs.protocol.counts import Bounds
from tests.fedcli.pool.sites import rates, risks, rounded, row, warned

DROP = stats.chi2.ppf(0.95, 1) / 2


def by_scipy(log_likelihood, low, high):
    peak = optimize.minimize_scalar(lambda p: -log_likelihood(p), bounds=(low, high), options={"xatol": 1e-12}).x

    def above(p):
        return log_likelihood(p) - log_likelihood(peak) + DROP

    return peak, optimize.brentq(above, low, peak), optimize.brentq(above, peak, high)


def numbers(found):
    return found.estimate, found.ci_low, found.ci_high


def test_exact_counts_pool_to_sum_over_sum_with_a_profile_interval():
    found = row(risks((100, 766), (96, 772)), "risk")
    assert found.estimate == 196 / 1538
    assert (found.count_low, found.denominator_high, found.sites_used) == (196, 1538, ["a", "b"])
    assert numbers(found) == pytest.approx(by_scipy(lambda p: stats.binom.logpmf(196, 1538, p), 0.01, 0.5), rel=1e-6)


def test_a_rate_is_per_thousand_person_years():
    found = row(rates((20, 730_500)), "rate")
    assert (found.estimate, found.denominator_low) == (10, 2000)


def test_billions_of_person_days_survive_pooling():
    found = row(rates((50_000, 2_200_000_000), (50_000, 2_200_000_000)), "rate")
    assert found.denominator_low * 365.25 == pytest.approx(4_400_000_000, abs=0.01)
    assert found.ci_high / found.estimate - 1 == pytest.approx(1.96 / 100_000**0.5, rel=0.01)


def test_hidden_and_rounded_counts_pool_by_the_likelihood_of_their_intervals():
    sites = [(rounded(43), 7000), (rounded(77), 15_000), (rounded(4), 3000), (rounded(0), 900)]

    def log_likelihood(p):
        return sum(np.log(stats.binom.cdf(x.high, n, p) - stats.binom.cdf(x.low - 1, n, p)) for x, n in sites)

    result = risks(*sites)
    assert numbers(row(result, "risk")) == pytest.approx(by_scipy(log_likelihood, 0.002, 0.01), rel=1e-6)
    assert numbers(row(result, "risk", "c")) == (None, None, None)
    assert (row(result, "risk").count_low, row(result, "risk").count_high) == (117, 145)
    assert warned(result, "hidden at c, d")


@pytest.mark.parametrize(("low", "high"), [(0, 10), (11, 15), (0, 500), (3000, 9000), (40_000, 40_000)])
@pytest.mark.parametrize("p", [1e-12, 1e-5, 4e-4, 0.003, 0.5, 1 - 1e-9])
def test_the_likelihood_holds_in_the_far_tails_and_for_wide_intervals(low, high, p):
    counts, n = np.arange(low, high + 1), 10**6
    binomial = IntervalLikelihood([low], [high], [n], binomial=True).at(np.array([special.logit(p)]))
    poisson = IntervalLikelihood([low], [high], [n], binomial=False).at(np.array([np.log(p)]))
    close = {"rel": 1e-4, "abs": 5e-3}
    assert binomial.log[0] == pytest.approx(special.logsumexp(stats.binom.logpmf(counts, n, p)), **close)
    assert poisson.log[0] == pytest.approx(special.logsumexp(stats.poisson.logpmf(counts, n * p)), **close)


@pytest.mark.parametrize(("x", "n"), [(0, 1), (0, 200), (200, 200), (1, 2), (1, 10**6), (20, 200), (4997, 5000)])
def test_few_cases_or_few_others_have_clopper_and_pearsons_interval(x, n):
    exact = (x / n, *stats.binomtest(x, n).proportion_ci())
    assert numbers(row(risks((x, n)), "risk", "a")) == pytest.approx(exact, rel=2e-3)
    assert numbers(row(risks((x // 2, n // 2), (x - x // 2, n - n // 2)), "risk")) == pytest.approx(exact, rel=2e-3)


@pytest.mark.parametrize("x", [0, 1, 4, 99])
def test_a_rate_of_few_cases_has_garwoods_interval(x):
    exact = x, stats.gamma.ppf(0.025, x) if x else 0, stats.gamma.ppf(0.975, x + 1)
    assert numbers(row(rates((x, 365_250)), "rate", "a")) == pytest.approx(exact, rel=2e-3)
    assert numbers(row(rates((x, 65_250), (0, 300_000)), "rate")) == pytest.approx(exact, rel=2e-3)


def test_sites_without_cases_stay_in_the_pool():
    result = risks((0, 200), (0, 200), (20, 200))
    assert (row(result, "risk").estimate, row(result, "risk").sites_used) == (20 / 600, ["a", "b", "c"])
    assert 0 < row(result, "risk", "random").estimate < 0.1


@pytest.mark.parametrize("sites", [[(3, 200)], [(3, 200), (50, 400)], [(3, 200), (4, 300), (0, 8)]])
def test_hidden_counts_with_fewer_than_two_visible_sites_give_only_bounds(sites):
    result = risks(*((rounded(x), rounded(n)) for x, n in sites))
    assert {numbers(row(result, "risk", where)) for where in ("a", "common", "random")} == {(None, None, None)}
    assert warned(result, "no pooled estimate of the risk", "fewer than two")


def test_overlapping_bounds_do_not_read_as_everyone():
    found = row(risks((rounded(17), rounded(19))), "risk")
    assert found.ci_low < 16 / 20 < found.estimate < 1 == found.ci_high


def test_coarse_person_time_widens_the_interval():
    sharp, coarse = (row(rates((40, days)), "rate") for days in (150_000, Bounds(100_000, 200_000)))
    assert coarse.estimate == pytest.approx(sharp.estimate)
    assert coarse.ci_low < 40 / 200 * 365.25 and coarse.ci_high > 40 / 100 * 365.25


def test_rare_outcomes_with_most_cells_hidden_are_covered():
    covered, bias, *_ = coverage.scores(coverage.risks, coverage.NETWORKS["8"], 0.004, 0, 100)["common"]
    assert covered > 0.92 and abs(bias) < 0.06


def test_person_time_that_is_rounded_beyond_use_gives_no_rate():
    result = rates((rounded(40), Bounds(100, 43_830)))
    assert row(result, "rate", "a").estimate is row(result, "rate").estimate is None
    assert warned(result, "no pooled estimate of the rate", "rounded")


def test_events_that_come_in_fours_say_as_much_as_a_quarter_of_them():
    def rows(dispersion):
        sites = {
            site: CountRatio(Bounds(*[cases * dispersion] * 2), Bounds(*[1000 * dispersion] * 2), dispersion)
            for site, cases in {"a": 200, "b": 260, "c": 330}.items()
        }
        return [
            end for one in ratios(Statistic("", "", {}), sites, RATE) for end in (one.estimate, one.ci_low, one.ci_high)
        ]

    assert rows(4) == pytest.approx(rows(1), rel=2e-3)
