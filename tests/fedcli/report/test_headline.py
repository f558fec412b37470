"""Whom and what period a headline claims, the calendar rows that are shown, and numbers at the ends of their scale."""

import datetime
from dataclasses import replace

import pytest

from fedcli.documents.report import Report
from fedcli.report import numbers
from fedcli.report.numbers import point
from fedcli.rows import Row
from tests.fedcli.report.results import count, counted, result, site

PERIOD = {"from": "2020-01-01", "to": "2023-03-31"}
RATE = {"kind": "incidence", "outcome": "stroke"}


def covering(answer, first, last):
    days = datetime.date.fromisoformat(first), datetime.date.fromisoformat(last)
    return replace(answer, description=answer.description.model_copy(update={"covers": days}))


def rate_at(name, exact=True):
    return site(name, "incidence", [("members", {}, 900, 730_500), ("cases", {}, 20)], exact=exact)


@pytest.mark.parametrize(
    ("period", "covers", "exact", "said"),
    [
        (PERIOD, ("2015-01-01", "2024-01-01"), True, "from 2020-01-01 to 2023-03-31"),
        (PERIOD, ("2015-01-01", "2022-10-10"), True, "from 2020-01-01 to 2022-10-10"),
        (PERIOD, ("2021-03-01", "2022-10-31"), False, "from March 2021 to October 2022"),
        ({"from": "2020-01-01"}, ("2015-01-01", "2022-10-10"), False, "from 2020-01-01 to 2022-10-10"),
        ({"to": "2023-03-31"}, ("2015-01-01", "2022-10-10"), True, "up to 2022-10-10"),
    ],
)
def test_a_headline_gives_the_period_that_the_data_cover(period, covers, exact, said):
    (text,) = Report(result(RATE | {"period": period}, [covering(rate_at("north", exact), *covers)])).headlines
    assert f"the incidence of stroke {said} is " in text


WHO = {"entry": "visit", "name": "living patients with gout"}
ON_INSULIN = {"visit": {"table": "visit"}, "stroke": {"entry": "visit", "name": "are on insulin now"}}
NAMED = {"visit": {"table": "visit"}, "stroke": {"entry": "visit", "name": "GI bleed"}}
SHARE = [("members", {}, 200), ("cases", {}, 50)]


@pytest.mark.parametrize(
    ("analysis", "cells", "spec", "said"),
    [
        ({"kind": "count"}, SHARE[:1], {}, "there are 200 living patients with gout."),
        ({"kind": "count"}, [("members", {}, 1)], {}, "the number of living patients with gout is 1."),
        (
            {"kind": "count", "per": "events"},
            [("members", {}, 200, 350)],
            {"cohort": {"entry": "visit", "pick": "all", "name": "visits"}},
            "there are 350 visits (a person can count more than once).",
        ),
        ({"kind": "count"}, SHARE[:1], {"cohort": {"entry": "everyone"}}, "200 persons meet the definition."),
        (
            {"kind": "prevalence", "outcome": "stroke"},
            SHARE,
            {"events": ON_INSULIN},
            "25.0% (95% CI 19.2% to 31.6%) of living patients with gout are on insulin now.",
        ),
        (
            {"kind": "prevalence", "outcome": "stroke"},
            SHARE,
            {"events": NAMED},
            "among living patients with gout, the prevalence of GI bleed is 25.0%",
        ),
        (
            {"kind": "risk", "outcome": "stroke", "days": [1, 90]},
            [*SHARE, ("lost", {}, 0)],
            {"events": NAMED},
            "among living patients with gout, the risk of GI bleed within 90 days is 25.0%",
        ),
    ],
)
def test_a_headline_says_what_was_counted(analysis, cells, spec, said):
    (text,) = Report(
        result(analysis, [site("north", analysis["kind"], cells, True)], **{"cohort": WHO} | spec)
    ).headlines
    assert text.startswith(f"At north, {said}")


def test_an_older_site_tells_only_its_years_and_both_periods_apply():
    old = rate_at("north")
    old = replace(old, description=old.description.model_copy(update={"years": (2015, 2022)}))
    (text,) = Report(result(RATE | {"period": {"to": "2023-03-31"}}, [old], period={"from": "2020-01-01"})).headlines
    assert "from 2020-01-01 to 2022 is " in text


def test_sites_that_cover_less_are_named_for_any_analysis():
    north = covering(counted("north", 50, exact=True), "2015-01-01", "2022-10-10")
    south = covering(counted("south", 70, exact=True), "2021-02-03", "2021-12-31")
    assert Report(count(north, south, period=PERIOD)).headlines == [
        "Across 2 sites, with data from 2020-01-01 to 2022-10-10, there are 120 persons with a visit of any kind "
        "who meet the other criteria; "
        "the data begin on 2021-02-03 at south, and end on 2021-12-31 at south."
    ]
    whole = count(north, period={"from": "2020-01-01", "to": "2020-12-31"})
    assert Report(whole).headlines == [
        "At north, there are 50 persons with a visit of any kind who meet the other criteria."
    ]


@pytest.mark.parametrize(
    ("exact", "period", "years"),
    [
        (True, None, range(2016, 2021)),
        (False, None, range(2017, 2020)),
        (False, {"from": "2015-01-01"}, range(2015, 2020)),
        (True, {"from": "2015-01-01", "to": "2021-12-31"}, range(2015, 2022)),
    ],
)
def test_empty_years_are_left_out_at_the_open_ends_of_the_period(exact, period, years):
    persons = {2015: 0, 2016: 3, 2017: 40, 2018: 0, 2019: 30, 2020: 2, 2021: 0}
    cells = [("members", {}, 75), *(("members", {"year": str(year)}, n) for year, n in persons.items())]
    found = count(site("north", "count", cells, exact=exact), by=["year"], period=period)
    assert [int(row.stratum["year"]) for row in found.estimates if row.pooling and "year" in row.stratum] == [*years]
    assert any("years at either end" in warning for warning in found.warnings) != exact


@pytest.mark.parametrize(
    ("value", "scale", "text"),
    [
        (1 - 1e-12, "share", "100%"),
        (1 + 1e-12, "share", "100%"),
        (1e-17, "share", "0%"),
        (-1e-17, "share", "0%"),
        (0.999987, "share", "99.9987%"),
        (9.999, "ratio", "10.0"),
        (99.99, "number", "100"),
        (-0.0, "number", "0"),
    ],
)
def test_a_number_at_the_end_of_its_scale_has_no_idle_digits(value, scale, text):
    assert numbers.amount(value, scale) == text


def test_a_measure_whose_name_gives_no_scale_is_not_shown_as_a_share():
    assert point(Row("toy", "dose_mean", "north", estimate=0.5)) == "0.500"
    with pytest.raises(ValueError, match="'dose' has no scale"):
        point(Row("toy", "dose", "north", estimate=0.5))


@pytest.mark.parametrize(
    ("outcome", "said"),
    [
        ({"table": "death"}, "the share alive on day 365 is 75.0% (95% CI 68."),
        ({"table": "death", "concepts": "stroke"}, "the cumulative incidence of"),
    ],
)
def test_a_survival_leads_with_the_share_alive_if_any_death_is_its_outcome(outcome, said):
    cells = [("members", {}, 200), *((name, {"day": "365"}, n) for name, n in (("cases", 50), ("lost", 0)))]
    analysis = {"kind": "survival", "outcome": "died", "days": [0, 365], "at": [365]}
    events = {"visit": {"table": "visit"}, "died": outcome}
    (text,) = Report(result(analysis, [site("north", "survival", cells, True)], cohort=WHO, events=events)).headlines
    assert text.startswith(f"At north, among living patients with gout, {said}")
    assert "by day 365 is 25.0%" in text


def test_a_few_groups_are_set_side_by_side():
    groups = {"name": "group", "groups": {"women": {"sex": "female"}, "men": {"sex": "male"}}}
    counts = {"women": (100, 10), "men": (100, 40), "other": (0, 0)}
    cells = [
        (name, {"group": key}, n)
        for key, pair in counts.items()
        for name, n in zip(("members", "cases"), pair, strict=True)
    ]
    found = result(
        {"kind": "prevalence", "outcome": "stroke"}, [site("north", "prevalence", SHARE + cells, True)], by=[groups]
    )
    assert Report(found).headlines[0].endswith("31.6%). By group: women, 10.0%; men, 40.0%.")
