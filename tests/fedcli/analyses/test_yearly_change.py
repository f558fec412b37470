"""The average yearly change: its figure, the periods that it rests on, and when there is none."""

import numpy as np
import pytest

from benchmarks.noise_coverage import NOISY
from benchmarks.trend_errors import ROUNDED, SCENARIOS, misses
from fedcli.documents.report import Report
from tests.fedcli.report.results import result, site
from tests.fedcli.report.test_headline import RATE, covering


def rates(name, first, cases, exact=True, until=None):
    """1,000 person-years in each year from `first` on."""
    years = {str(first + n): count for n, count in enumerate(cases)}
    cells = [("members", {}, 2000, 365_250 * len(cases)), ("cases", {}, sum(cases))]
    for year, count in years.items():
        cells += [("members", {"year": year}, 1000, 365_250), ("cases", {"year": year}, count)]
    return covering(site(name, "incidence", cells, exact), f"{first}-01-01", until or f"{max(years)}-12-31")


def change(*answers, by=("year",)):
    found = result(RATE, list(answers), by=list(by))
    return next((row for row in found.estimates if row.measure == "yearly_ratio"), None), Report(found)


def test_a_steady_rise_is_that_of_a_poisson_model_and_is_in_the_headline():
    cases, years = np.array([1000, 1100, 1210, 1331, 1464, 1611, 1772, 1949]), np.arange(8)
    row, report = change(rates("north", 2015, cases.tolist()))
    error = (cases @ (years - np.average(years, weights=cases)) ** 2) ** -0.5
    assert row.estimate == pytest.approx(1.1, abs=1e-4)
    assert 1.96 * error < np.log(row.ci_high / row.estimate) < 2.2 * error
    assert (
        ". From 2015 to 2022 it rose: a relative change of +10.0% a year on average (95% CI +9." in report.headlines[0]
    )


def test_neither_a_site_that_joins_late_nor_half_a_year_makes_a_trend():
    north, south = rates("north", 2015, [100] * 8 + [20], until="2023-06-30"), rates("south", 2019, [900] * 4)
    row, report = change(north, south)
    assert (row.estimate, row.sites_used) == (pytest.approx(1, abs=1e-4), ["north", "south"])
    assert "From 2015 to 2022 there is no clear trend" in report.headlines[0]


def test_hidden_counts_are_not_taken_at_their_middle_and_a_site_with_little_else_is_left_out():
    row, report = change(
        rates("north", 2015, [1, 2, 4, 8, 16, 32, 63, 128], False), rates("south", 2015, [3] * 8, False)
    )
    assert (row.estimate, row.sites_used) == (pytest.approx(2, rel=0.03), ["north"])
    assert "2022 at north it rose" in report.headlines[0]


@pytest.mark.parametrize(
    ("cases", "why"),
    [([500, 600], "3 whole years"), ([4, 5, 6, 7], "surely number 30"), ([20, 900, 15, 1200, 30], "no steady trend")],
)
def test_there_is_none_where_it_would_not_be_sound(cases, why):
    row, report = change(rates("north", 2015, cases))
    assert (row, "a year on average" in report.headlines[0]) == (None, False)
    assert any(why in warning for warning in report.warnings)


@pytest.mark.parametrize(
    ("scenario", "lanes"), [("The same, 5,000 cases a year", ROUNDED), ("Prevalence, 70% stay cases", NOISY)]
)
def test_a_trend_is_seldom_found_where_there_is_none(scenario, lanes):
    missed, given = misses(SCENARIOS[scenario], lanes, 60)
    assert (missed <= 0.1, given) == (True, 1)
