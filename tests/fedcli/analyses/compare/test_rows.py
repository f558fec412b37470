import math
from dataclasses import replace

import numpy as np
import pytest
from scipy import integrate, optimize, stats

from specs.protocol.counts import Bounds
from tests.fedcli.pool.comparisons import arms, compare, followed, trait
from tests.fedcli.pool.sites import cell, pool, risks, rounded, row, warned

HIDDEN = rounded(0)
N = np.arange(600)
SITE, TARGET, CASE = N % 3, N % 7 < 3 + N % 3, (N % 5 < 2) | (N % 11 == 0)
DAY = 1 + N * 37 % (200 + 100 * SITE) // (1 + TARGET)
MODELS = [followed(DAY[site == SITE], CASE[site == SITE], TARGET[site == SITE]) for site in range(3)]


def ends(found):
    return found.estimate, found.ci_low, found.ci_high


def test_exact_sites_agree_with_poisson_regression():
    # R: glm(cases ~ site + arm + offset(log(years)), family = poisson), with confint
    sites = arms(30, 12, years=(400, 200)), arms(8, 40, years=(100, 900)), arms(55, 21, years=(800, 400))
    found = row(pool(compare(), *sites), "rate_ratio")
    assert ends(found) == pytest.approx((1.3800713, 0.9611061, 2.0025281), rel=1e-4)
    assert (found.count_low, found.count_high) == (166, 166)


def test_random_effects_of_large_sites_agree_with_metafor():
    # metafor 3.8: rma(measure = "IRR", test = "knha")
    pairs = (3000, 2000), (5200, 5000), (900, 400), (1500, 1400)
    found = row(pool(compare(), *(arms(*pair, persons=(9000, 9000)) for pair in pairs)), "rate_ratio", "random")
    assert (found.estimate, found.tau2) == pytest.approx((1.389028, 0.126498), rel=3e-3)


def test_arms_without_cases_give_a_finite_estimate_from_every_site():
    # R: glm(cbind(c(0, 20), c(15, 30)) ~ 1, family = binomial), with confint
    result = pool(compare(), arms(0, 15), arms(0, 0), arms(20, 30))
    assert ends(row(result, "rate_ratio")) == pytest.approx((0.4444444, 0.2569754, 0.7416173), rel=1e-4)
    assert row(result, "rate_ratio").sites_used == ["a", "b", "c"]
    assert ends(row(result, "rate_ratio", "a")) == (None, None, pytest.approx(0.025 ** (-1 / 15) - 1))
    assert ends(row(result, "rate_ratio", "b")) == (None, None, None)


def test_hidden_and_rounded_arms_agree_with_integrating_the_baseline_out():
    pairs = [(rounded(a), rounded(b)) for a, b in ((33, 18), (14, 3), (52, 41), (2, 12))]

    def chance(count, mean):
        return stats.poisson.pmf(np.arange(count.low, count.high + 1)[:, None], mean).sum(axis=0)

    def deviance(log):
        base = np.linspace(-8, 6, 1500)
        joint = (chance(a, np.exp(base + log)) * chance(b, np.exp(base)) for a, b in pairs)
        return -2 * sum(math.log(integrate.trapezoid(one, base)) for one in joint)

    found = row(pool(compare(), *(arms(*pair) for pair in pairs)), "rate_ratio")
    peak = optimize.minimize_scalar(deviance, bounds=(-2, 2))
    assert math.log(found.estimate) == pytest.approx(peak.x, abs=1e-3)
    assert [deviance(math.log(end)) - peak.fun for end in ends(found)[1:]] == pytest.approx([3.8415] * 2, abs=0.01)


def test_one_site_with_a_hidden_arm_has_one_limit_and_no_estimate():
    result = pool(compare(), arms(rounded(60), HIDDEN))
    estimate, low, high = ends(row(result, "rate_ratio"))
    assert estimate is None and high is None
    # The lower limit is where ten or fewer beside so many has become unlikely.
    assert stats.nbinom.cdf(10, np.arange(56, 61), low / (1 + low)).mean() == pytest.approx(0.025, rel=0.02)
    assert warned(result, "no pooled estimate") and warned(result, "hidden at a")


def test_sites_that_hide_both_arms_add_nothing_and_stay_listed():
    alone, among = (
        row(pool(compare(), arms(30, 20), arms(40, 35), *[arms(HIDDEN, HIDDEN)] * n), "rate_ratio") for n in (0, 5)
    )
    assert ends(among) == ends(alone) and len(among.sites_used) == 7
    assert (among.count_low, among.count_high) == (125, 225)


def test_a_site_without_comparators_is_not_among_those_used():
    result = pool(compare(), arms(30, 20), arms(9, 0, persons=(200, 0)))
    assert (row(result, "rate_ratio").estimate, row(result, "rate_ratio").sites_used) == (pytest.approx(1.5), ["a"])
    assert warned(result, "b has no counts, or nobody")


def test_summed_profiles_agree_with_a_cox_model_stratified_by_site():
    # R: coxph(Surv(day, case) ~ target + strata(site), ties = "breslow"), and where its log likelihood drops by 1.92
    assert ends(row(pool(compare(), *MODELS), "hazard_ratio")) == pytest.approx(
        (4.489637, 3.235767, 6.326829), rel=1e-4
    )


def test_a_profile_without_target_cases_is_open_below():
    found = row(pool(compare(), followed(DAY, CASE & ~TARGET, TARGET)), "hazard_ratio")
    assert ends(found)[:2] == (None, None) and 0 < found.ci_high < 0.1


def test_a_hazard_ratio_beyond_the_grid_is_still_found():
    target = np.arange(200_000) < 100_000
    case = np.arange(200_000) % 100_000 < np.where(target, 2, 900)
    found = row(pool(compare(), followed(np.ones(200_000), case, target)), "hazard_ratio")
    assert found.estimate == pytest.approx(2 / 900, rel=0.02) and found.ci_low > 0


def test_a_hazard_ratio_from_fewer_sites_says_so():
    result = pool(compare(), MODELS[0], MODELS[1][:-1])
    assert (row(result, "hazard_ratio").sites_used, row(result, "rate_ratio").sites_used) == (["a"], ["a", "b"])
    assert warned(result, "hazard ratio leaves out b")


def test_a_profile_that_no_cox_model_gives_is_left_out():
    upside_down = replace(MODELS[1][-1], profile=tuple(-point for point in MODELS[1][-1].profile))
    result = pool(compare(), MODELS[0], [*MODELS[1][:-1], upside_down])
    assert row(result, "hazard_ratio").sites_used == ["a"] and warned(result, "b sent no usable", "profile")


def test_rows_name_their_outcome_when_there_are_several_and_controls_always():
    cells = [*arms(30, 20), *arms(10, 20, outcome="c1")]
    assert row(pool(compare(outcome=["bleed", "c1"]), cells), "rate_ratio", outcome="c1").estimate == pytest.approx(0.5)
    result = pool(compare(negative_controls=["c1"]), cells)
    assert row(result, "rate_ratio").estimate == pytest.approx(1.5)
    assert row(result, "control_rate_ratio", outcome="c1").estimate == pytest.approx(0.5)


def test_the_detectable_ratio_counts_the_fewest_cases():
    # Schoenfeld: a ratio of 2 needs 65.3 cases in equal arms.
    assert row(pool(compare(), arms(33, 32)), "mdrr").estimate == pytest.approx(2, abs=0.005)
    assert row(pool(compare(), arms(Bounds(33, 37), Bounds(32, 36))), "mdrr").estimate == pytest.approx(2, abs=0.005)
    assert row(pool(compare(), arms(HIDDEN, HIDDEN)), "mdrr").estimate is None


def smd(*sites, where="common"):
    return row(pool(compare(), *sites), "smd", where, stage="before", characteristic="female").estimate


def test_a_standardised_difference_is_target_minus_comparator():
    assert smd(trait((300, 1000), (500, 1000))) == pytest.approx(-0.2 / math.sqrt((0.21 + 0.25) / 2))


def test_arm_ratios_that_differ_between_sites_neither_make_nor_hide_imbalance():
    assert smd(trait((720, 900), (80, 100)), trait((20, 100), (180, 900))) == pytest.approx(0)
    assert smd(trait((270, 900), (20, 100)), trait((50, 100), (360, 900))) > 0.2


def test_a_difference_that_rounding_leaves_in_doubt_is_null():
    assert smd(trait((rounded(14), rounded(40)), (rounded(8), rounded(40)))) is None
    assert smd(trait((rounded(140), rounded(400)), (HIDDEN, rounded(400)))) > 0.5


def test_arms_with_nothing_in_common_differ_greatly():
    assert smd(trait((50, 50), (0, 50))) > 5 and smd(trait((0, 50), (0, 50))) == 0


def test_a_site_is_left_out_as_if_it_had_not_answered():
    pairs = [(50, 400), (90, 500), (20, 300), (200, 600)]
    for pooling in ("common", "random"):
        found = row(risks(*pairs), "leave_one_out_risk", pooling, without="d")
        assert replace(found, measure="risk", stratum={}) == row(risks(*pairs[:3]), "risk", pooling)
    assert not any("without" in found.stratum for found in risks(*pairs[:2]).rows)
    for measure in ("rate_ratio", "hazard_ratio"):
        found = row(pool(compare(), *MODELS), f"leave_one_out_{measure}", without="c")
        assert ends(found) == ends(row(pool(compare(), *MODELS[:2]), measure))


def test_equipoise_uses_the_total_to_narrow_hidden_bins():
    labels = ["under 0.1", *(f"0.{n} to <0.{n + 1}" for n in range(1, 9)), "0.9 or more"]
    counts = [0, 0, 100, HIDDEN, 400, 495, HIDDEN, 0, 0, 0]
    cells = trait((0, 1000), (0, 1000))
    cells += [
        cell("binned", n, arm=arm, bin=b)
        for arm in ("target", "comparator")
        for b, n in zip(labels, counts, strict=True)
    ]
    assert row(pool(compare(match=True), cells), "equipoise").estimate == pytest.approx(0.9)
