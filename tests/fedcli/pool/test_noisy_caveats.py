"""Noise alone raises no caveat and bends no funnel, and what is real still shows through it."""

import datetime
import random
from dataclasses import replace
from itertools import pairwise
from types import SimpleNamespace

import pytest

from fedcli.analyses.base import kinds_of
from fedcli.answers import SiteAnswer
from fedcli.estimates import estimate
from fedcli.partners.measures import Partner
from fedcli.partners.pooling import pool_partners
from fedcli.pool.fitting import fitted
from fedcli.stats.standardisation import weights
from specs.language.labels import bin_labels
from specs.protocol.counts import Bounds
from specs.protocol.quantities import CENTRED
from tests.fedcli.pool.sites import cell, pool, row, study, warned
from tests.fedcli.pool.test_fitting import draw, step

noisy = Bounds.noisy
PREVALENCE = {"kind": "prevalence", "outcome": "bleed"}
RECURRENT = {"kind": "incidence", "outcome": "bleed", "washout": 0}


def shares(*pairs):
    return pool(study(PREVALENCE), *([cell("members", noisy(n, 15)), cell("cases", noisy(x, 5))] for x, n in pairs))


@pytest.mark.parametrize("cohort", [0, 300])
def test_a_funnel_never_rises_and_ends_at_the_count(cohort):
    spec, noise = study({"kind": "count"}, cohort={"entry": "drug", "where": [{"sex": "male"}] * 3}), random.Random(1)

    def site(name):
        leaving = [step("leaving", n, round(noise.gauss(0, 20)), 20) for n in range(2, 6)]
        drawn = [step("remaining", 5, round(noise.gauss(cohort, 5)), 5), *leaving]
        return SiteAnswer(name, "ok", cells=fitted(drawn, spec))

    for _ in range(20):
        result = estimate(spec, [site("a"), site("b")])
        assert result.warnings == []
        for where in ("a", "b", "common"):
            steps, count = [row(result, "remaining", where, step=n) for n in range(1, 6)], row(result, "persons", where)
            ends = [(one.count_low, one.count, one.count_high) for one in steps]
            assert all(a >= b >= 0 for pair in pairwise(ends) for a, b in zip(*pair, strict=True))
            assert all(low <= middle <= high for low, middle, high in ends)
            assert ends[-1] == (count.count_low, max(count.count, 0), count.count_high)


def test_those_outside_observation_have_the_noise_of_their_own_draw():
    spec = study({"kind": "count"})
    answer = SiteAnswer(
        "a", "ok", cells=fitted([step("remaining", 2, 90_000, 150), step("leaving", 2, 10_000, 20)], spec)
    )
    found = row(estimate(spec, [answer]), "outside_observation", "a")
    assert (found.estimate, found.count, found.count_sd) == (pytest.approx(0.1), 10_000, 20)


@pytest.mark.parametrize(
    "pairs",
    [
        [(-17, 2000), (-3, 2000), (-12, 2000)],  # no case anywhere
        [(330, 300), (290, 300)],  # more cases than persons
    ],
)
def test_what_noise_can_do_raises_no_caveat(pairs):
    assert shares(*pairs).warnings == []


def test_sites_that_noise_has_scattered_are_not_said_to_differ():
    result = shares((3, 2000), (16, 2000), (30, 2000))
    assert (row(result, "prevalence", "random").i2 > 0.75, result.warnings) == (True, [])


def test_what_noise_cannot_do_still_does():
    assert warned(shares((500, 300), (100, 300)), "a sent counts that contradict each other")
    assert warned(shares((-60, 300), (100, 300)), "a sent counts that contradict each other")
    apart = shares((2, 20_000), (400, 20_000), (420, 20_000))
    assert warned(apart, "a has at most 23, where the others would predict")
    assert warned(apart, "differs strongly")


def test_too_few_persons_are_not_called_hidden():
    (warning,) = shares((3, 12), (-2, 20)).warnings
    assert "too small beside their noise" in warning
    shown = [cell("members", noisy(1000, 15)), cell("cases", noisy(50, 5))]
    hiding = [cell("members", 1000), cell("cases", Bounds(0, 10))]
    assert warned(pool(study(PREVALENCE), shown, hiding), "no pooled estimate", "hidden")


def listed(key, *sites):
    cells = ([cell("members", noisy(n, 5), **{key: label}) for label, n in one.items()] for one in sites)
    result = pool(study({"kind": "count"}, by=[key]), *cells)
    return [one.stratum[key] for one in result.rows if one.pooling], result


def test_leftover_and_end_strata_are_listed_if_the_sites_together_surely_have_somebody():
    assert listed("sex", {"male": 90, "unknown": 17}, {"male": 90, "unknown": -4})[0] == ["male"]
    assert listed("sex", *[{"male": 90, "unknown": 17}] * 2)[0] == ["male", "unknown"]
    years, result = listed("year", *[{2019: 6, 2020: 17, 2021: -3, 2022: 90, 2023: -4}] * 2)
    assert (years, len(result.warnings), warned(result, "no average yearly")) == (["2020", "2021", "2022"], 1, True)
    assert warned(listed("year", {2019: 12, 2020: 14})[1], "years at either end in which noise could explain")


def recurrent(events, persons, capped=0, sd=250):
    time = cell("members", noisy(50_000, 100), noisy(36_525_000, 80_000))
    return [time, cell("cases", noisy(persons, 10), noisy(events, sd)), cell("capped", noisy(capped, 10), of="cases")]


def test_only_a_cap_that_surely_cut_takes_a_rate_away():
    by_noise, real = (pool(study(RECURRENT), recurrent(9000, 2000, capped)) for capped in (35, 60))
    assert (row(by_noise, "rate").estimate, by_noise.warnings) == (pytest.approx(90), [])
    assert row(real, "rate").estimate is None
    assert warned(real, "capped the events")


def test_recurrent_cases_that_are_lost_in_noise_are_no_fewer_than_their_persons():
    result = pool(study(RECURRENT), recurrent(-100, 400))
    assert row(result, "rate").estimate == pytest.approx(4)
    assert 3 < row(result, "rate").ci_low < 4 < row(result, "rate").ci_high
    assert warned(result, "A lower `cap`")


def test_noisy_repeats_are_taken_to_be_in_as_few_persons_as_the_cap_and_the_time_allow():
    """1,000 repeats fill 1000 / (cap − 1) persons, whose squares and the others' ones make up the variance."""

    def effect(analysis):
        covers = SimpleNamespace(covers=(datetime.date(2020, 1, 1), datetime.date(2024, 12, 31)))
        cells = [replace(one, analysis="incidence") for one in recurrent(11_000, 10_000, sd=1)]
        (kind,) = kinds_of(study(analysis), [SiteAnswer("a", "ok", cells=cells, description=covers)])
        return kind.occurrence(kind.released(), {})["a"].dispersion

    for washout, cap in ((0, 50), (365, 5)):
        full = 1000 / (cap - 1)
        variance = full * cap**2 + 10_000 - full
        assert effect(RECURRENT | {"washout": washout}) == pytest.approx(variance / 11_000, rel=0.005)


def test_a_standardised_figure_that_noise_swamps_is_not_given():
    def result(sd):
        bands = [{"standard_age": age, "standard_sex": sex} for age, sex in weights("who2000")]
        numbers = (("members", noisy(1000, 15)), ("cases", noisy(10, sd)))
        own = [cell(name, number, **band) for band in bands for name, number in numbers]
        overall = [cell("members", noisy(18_000, 60)), cell("cases", noisy(180, 7))]
        return pool(study(PREVALENCE | {"standardise": "who2000"}), overall + own)

    assert row(result(5), "standardised_prevalence").estimate == pytest.approx(0.01)
    assert warned(result(40), "no pooled estimate of the standardised prevalence", "beside their noise")


def test_partners_join_noisy_sites_with_the_weight_that_noise_leaves_them():
    spec = study(PREVALENCE)
    drawn = [draw("members", 100_000, 5, "prevalence"), draw("cases", 1000, 1000**0.5, "prevalence")]
    run = spec, [SiteAnswer("a", "ok", cells=fitted(drawn, spec))]
    partner = Partner("east", 0.01, se=2000**0.5 / 100_000)
    common = row(pool_partners([partner], "prevalence", run), "prevalence")
    assert common.ci_high - common.ci_low == pytest.approx(2 * 1.96 * 1000**0.5 / 100_000, rel=0.01)


@pytest.mark.parametrize("elsewhere", [(600, 1000), (Bounds(596, 600), Bounds(996, 1000)), (Bounds(0, 10), 1000)])
def test_a_share_that_describes_the_cohort_is_of_all_its_persons_however_little_noise_a_site_has(elsewhere):
    def site(cases, members):
        return [cell("members", members), cell("cases", cases, characteristic="male")]

    spec = study({"kind": "baseline", "characteristics": [{"name": "male", "where": {"sex": "male"}}]})
    result = pool(spec, site(noisy(900, 200), noisy(8000, 20)), site(100, 1000), site(*elsewhere))
    share = row(result, "share", characteristic="male")
    assert share.estimate == pytest.approx(0.16 if share.count > 1500 else 0.1, rel=0.01)
    assert share.ci_high - share.ci_low > 2 * 1.96 * 200 / 10_000


def test_no_summary_blames_rounding_for_noise_or_noise_for_an_open_bin():
    variables = {"age": {"field": "age"}}
    spec = study({"kind": "distribution", "variable": "age", "cuts": [18], "limits": [0, 120]}, variables=variables)
    cells = [cell(name, noisy(5000, 20)) for name in ("members", "measured")]
    cells += [cell(name.name, noisy(5000, 20), noisy(0, 1e9)) for name in CENTRED]
    cells += [cell("binned", noisy(n, 20), bin=label) for n, label in zip((0, 5000), bin_labels([18]), strict=True)]
    result = pool(spec, cells)
    assert warned(result, "standard deviation", "beside their noise") and warned(result, "median", "open-ended bin")
    assert not warned(result, "rounded") and not warned(result, "hidden")


def test_entries_lost_in_noise_name_the_cap_that_causes_it():
    spec = study({"kind": "count", "per": "events"}, cohort={"entry": "drug", "pick": "all"})
    few, many = (pool(spec, [cell("members", noisy(700, 10), noisy(entries, 250))]) for entries in (800, 1200))
    assert warned(few, "`cap` of 50 entries") and not warned(many, "`cap`")
