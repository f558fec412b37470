from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from benchmarks import standardised_coverage
from specs.language.labels import STANDARD_AGES, age_labels
from tests.fedcli.pool.sites import cell, coarse, pool, rounded, row, study, warned

FIVE_YEAR_BANDS = {
    "who2000": "8860 8690 8600 8470 8220 7930 7610 7150 6590 6040 5370 4550 3720 2960 2210 1520 910 635",
    "europe2013": "5000 5500 5500 5500 6000 6000 6500 7000 7000 7000 7000 6500 6000 5500 5000 4000 2500 2500",
    "us2000": "69135 72533 73032 72169 66478 64529 71044 80762 81851 72118 62716 48454 38793 "
    "34264 31773 26999 17842 15508",
}
RISKS = np.arange(1, 10) / 50


def site(sizes, risks=RISKS, count=int):
    cells = []
    for age, n, risk in zip(age_labels(STANDARD_AGES), sizes, risks, strict=True):
        for sex in ("female", "male"):
            band = {"standard_age": age, "standard_sex": sex}
            cells += [cell("members", count(n), n * 1461, **band), cell("cases", count(round(n * risk)), **band)]
    cases = round(2 * np.dot(sizes, risks))
    return [cell("members", count(2 * sum(sizes)), 2 * sum(sizes) * 1461), cell("cases", count(cases)), *cells]


def standardise(kind, *sites, standard="europe2013", **more):
    return pool(study({"kind": kind, "outcome": "bleed", "standardise": standard}, **more), *sites)


def weights(standard="europe2013"):
    return np.array(FIVE_YEAR_BANDS[standard].split(), dtype=float).reshape(9, 2).sum(axis=1)


@pytest.mark.parametrize("standard", FIVE_YEAR_BANDS)
def test_sites_that_differ_only_in_age_agree_once_standardised(standard):
    young = list(range(900, 0, -100))
    result = standardise("prevalence", site(young), site(young[::-1]), site([500] * 9), standard=standard, by=["sex"])
    assert row(result, "prevalence", "a").estimate < 0.7 * row(result, "prevalence", "b").estimate
    for where in ("a", "b", "common", "random"):
        expected = np.average(RISKS, weights=weights(standard))
        assert row(result, "standardised_prevalence", where).estimate == pytest.approx(expected, rel=5e-4)


def test_a_rate_in_proportion_to_the_standard_has_the_exact_poisson_interval():
    sizes = [int(n) // 10 for n in weights()]
    found = row(standardise("incidence", site(sizes, [0.02] * 9)), "standardised_rate")
    exact = stats.chi2.ppf([0.025, 0.975], [800, 802]) / 2 / 80
    assert (found.estimate, found.ci_low, found.ci_high) == pytest.approx((5, *exact))


def test_bands_without_persons_are_left_out_with_a_warning():
    result = standardise("prevalence", site([0] * 4 + [5000] * 5, count=rounded))
    expected = np.average(RISKS[4:], weights=weights()[4:])
    assert row(result, "standardised_prevalence").estimate == pytest.approx(expected, rel=0.01)
    assert warned(result, "only 53% of the standard population")


def test_there_is_no_estimate_where_hidden_bands_could_move_it_far():
    result = standardise("prevalence", site([100] * 9, RISKS / 2, count=rounded))
    assert row(result, "prevalence").estimate
    assert row(result, "standardised_prevalence").estimate is None
    assert warned(result, "standardised prevalence", "too many counts are hidden")


def test_the_total_shows_that_hidden_bands_of_a_rate_are_nearly_empty():
    sizes, risks = [2000] * 9, [0] * 5 + [0.01, 0.02, 0.02, 0.03]
    exact, found = (
        row(standardise("incidence", site(sizes, risks, count)), "standardised_rate") for count in (int, rounded)
    )
    assert found.estimate == pytest.approx(exact.estimate, rel=0.05)
    assert 0 < found.ci_low < exact.estimate < found.ci_high


def test_a_site_that_lacks_bands_has_no_figure_beside_sites_that_have_them():
    result = standardise("prevalence", site([5000] * 9), site([5000] * 9), site([0] * 4 + [5000] * 5))
    assert row(result, "standardised_prevalence", "c").estimate is None
    for where in ("a", "common", "random"):
        found = row(result, "standardised_prevalence", where).estimate
        assert found == pytest.approx(np.average(RISKS, weights=weights()), rel=0.01)


def test_a_site_that_lacks_a_band_of_little_account_has_a_figure_for_all_bands():
    result = standardise("prevalence", site([5000] * 9), site([0] + [5000] * 8))
    found = row(result, "standardised_prevalence", "b").estimate
    assert found == pytest.approx(np.average(RISKS, weights=weights()), rel=0.002)


def test_a_childrens_hospital_and_one_for_adults_have_only_a_common_figure():
    result = standardise("prevalence", site([5000] * 2 + [0] * 7), site([0] * 2 + [5000] * 7))
    assert row(result, "standardised_prevalence").estimate == pytest.approx(np.average(RISKS, weights=weights()))
    assert [row(result, "standardised_prevalence", where).estimate for where in ("a", "random")] == [None, None]


def test_a_year_that_lacks_bands_has_no_figure_beside_years_that_have_them():
    years = {"2020": [5000] * 9, "2021": [0] * 4 + [5000] * 5}
    cells = [replace(one, stratum=one.stratum | {"year": year}) for year, sizes in years.items() for one in site(sizes)]
    result = standardise("prevalence", site([5000] * 9) + cells, by=["year"])
    found = [row(result, "standardised_prevalence", year=year).estimate for year in years]
    assert found == [pytest.approx(np.average(RISKS, weights=weights())), None]


def test_the_sum_of_the_bands_shows_that_hidden_bands_of_a_period_prevalence_are_empty():
    risks = [0] * 5 + [0.01, 0.02, 0.02, 0.03]
    _, _, *bands = site([2000] * 9, risks, rounded)
    whole = [cell("members", rounded(24_000)), cell("cases", rounded(200))]
    result = standardise("prevalence", [*whole, cell("banded_cases", rounded(200), coarse(320, 15)), *bands])
    found = row(result, "standardised_prevalence").estimate
    assert found == pytest.approx(np.average(risks, weights=weights()), rel=0.05)


def test_no_cases_in_any_band_have_an_upper_limit():
    found = row(standardise("prevalence", site([int(n) // 10 for n in weights()], [0] * 9)), "standardised_prevalence")
    assert (found.estimate, found.ci_low, found.ci_high) == pytest.approx((0, 0, 3.69 / 20_000), rel=1e-3)


@pytest.mark.parametrize("kind", ["prevalence", "incidence"])
def test_hidden_bands_leave_no_bias(kind):
    found = standardised_coverage.scores(kind, "rises with age", standardised_coverage.ONE, 0, 60)["site"]
    assert found.given == 1 and found.covered > 0.9 and abs(found.bias) < 0.025
