"""Draws are fitted together as NumPy's least squares would fit them."""

import numpy as np
import pytest

from fedcli.pool.fitting import cells_in, fitted
from specs.protocol.counts import Bounds
from specs.protocol.draws import Draw, to_arrow
from tests.fedcli.pool.sites import RISK, study

SEXES = ("female", "male", "unknown")
COUNT = {"kind": "count"}


def draw(quantity, value, sd, analysis="risk", is_sum=False, adds_up=True, **stratum):
    return Draw(analysis, quantity, {key: str(label) for key, label in stratum.items()}, is_sum, adds_up, value, sd)


def step(quantity, n, value, sd):
    return draw(quantity, value, sd, "attrition", step=n)


def by_sex(quantity, values, sds, **more):
    return [draw(quantity, *pair, sex=sex, **more) for sex, *pair in zip(SEXES, values, sds, strict=True)]


def cells(drawn, analysis=RISK, **more):
    found = cells_in(to_arrow(drawn), study(analysis, **{"by": ["sex"]} | more), None)
    return {(cell.analysis, cell.quantity, *cell.stratum.values()): cell for cell in found}


def least_squares(drawn, design, wanted):
    """Each row of `design` says what a draw measures, and each row of `wanted` what to estimate."""
    design, wanted = np.array(design), np.array(wanted)
    weighted = design.T / np.array([one.sd for one in drawn]) ** 2
    covariance = np.linalg.inv(weighted @ design)
    values = wanted @ covariance @ weighted @ [one.value for one in drawn]
    return pytest.approx(np.c_[values, np.sqrt(np.diag(wanted @ covariance @ wanted.T))])


def numbers(found, *names):
    return np.array([(found[name].size.middle, found[name].size.sd) for name in names])


def test_strata_agree_with_their_total_and_may_be_below_zero():
    drawn = [draw("cases", 100, 5), *by_sex("cases", (70, 45, -9), (5, 8, 6))]
    design = [[1, 1, 1], *np.eye(3)]
    found = cells([*drawn, draw("members", 900, 15), *by_sex("members", (400, 480, 0), (9, 9, 9))])
    names = [("risk", "cases"), *(("risk", "cases", sex) for sex in SEXES)]
    assert numbers(found, *names) == least_squares(drawn, design, design)
    assert found["risk", "cases", "unknown"].persons.middle < 0


@pytest.mark.parametrize(("values", "adds_up"), [((70, 45, 0), False), ((170, 45, 0), True)])
def test_strata_that_need_not_or_do_not_add_up_are_left_alone(values, adds_up):
    found = cells([draw("cases", 100, 5), *by_sex("cases", values, (5, 5, 5), adds_up=adds_up)])
    assert [cell.persons for cell in found.values()] == [Bounds.noisy(n, 5) for n in (100, *values)]


def test_standard_bands_are_no_parts_of_the_total():
    bands = [draw("cases", 45, 5, standard_age=age, standard_sex="male") for age in ("0-4", "5-9")]
    assert [cell.persons.middle for cell in cells([draw("cases", 100, 5), *bands]).values()] == [100, 45, 45]


@pytest.mark.parametrize("first_is_drawn", [False, True])
def test_the_funnel_the_cohort_and_its_strata_are_one_fit(first_is_drawn):
    """The unknowns are the three sexes, those who leave at steps 2 and 3, and the unmeasured at step 3."""
    drawn = [
        step("remaining", 3, 500, 11),
        *by_sex("members", (260, 255, -3), (8, 8, 8), analysis="count"),
        step("leaving", 2, 40, 11),
        step("leaving", 3, 300, 12),
        step("unmeasured", 3, -4, 13),
        *[step("remaining", 1, 870, 15)] * first_is_drawn,
    ]
    funnel = [[1, 1, 1, 1, 1, 1], [1, 1, 1, 0, 1, 1], [1, 1, 1, 0, 0, 0]]
    design = [funnel[2], *np.eye(6), funnel[0]][: len(drawn)]
    found = cells(drawn, COUNT, cohort={"entry": "drug", "where": [{"has": "bleed"}]})
    names = [("attrition", "remaining", n) for n in "123"] + [("count", "members", sex) for sex in SEXES]
    expected = least_squares(drawn, design, [*funnel, *np.eye(6)[[0, 1, 2, 5]]])
    assert numbers(found, *names, ("attrition", "unmeasured", "3")) == expected
    assert found["count", "members"].persons == found["attrition", "remaining", "3"].persons


def test_members_with_a_draw_of_their_own_are_not_the_cohort():
    found = cells([step("remaining", 2, 500, 11), step("leaving", 2, 40, 11), draw("members", 490, 11)])
    assert numbers(found, ("risk", "members"), ("attrition", "remaining", "2")).tolist() == [[490, 11], [500, 11]]


def test_a_sum_without_persons_takes_those_that_fit_it():
    events = [draw("cases", 100, 5), draw("cases", 300, 30, is_sum=True)]
    events += by_sex("cases", (240, 60, 0), (30, 30, 30), is_sum=True)
    found = cells([*events, draw("measured", 80, 5), draw("centred_values", -(10**7), 10**6, is_sum=True)])
    assert found["risk", "cases", "female"].persons.middle == pytest.approx(80)
    assert found["risk", "cases", "female"].sum.middle == pytest.approx(240)
    assert found["risk", "centred_values"].persons == Bounds.noisy(80, 5)


@pytest.mark.parametrize(
    ("drawn", "words"),
    [
        ([step("remaining", 2, 500, 11)], "lacks step 2"),
        ([draw("centred_values", 5, 5, is_sum=True)], "without the number of values"),
        ([draw("cases", 5, 5), *by_sex("cases", (1, 2, 3), (1e-200, 1e-200, 1e-200))], "standard deviation"),
    ],
)
def test_malformed_draws_are_refused(drawn, words):
    with pytest.raises(ValueError, match=words):
        cells(drawn)


def test_many_strata_are_fitted_in_one_pass():
    strata = [draw("cases", 1, 5, sex=n) for n in range(20_000)]
    total, *parts = fitted([draw("cases", 21_000, 5), *strata], study(RISK, by=["sex"]))
    assert sum(cell.persons.middle for cell in parts) == pytest.approx(total.persons.middle)
    assert total.persons.middle == pytest.approx(21_000, abs=0.1)
