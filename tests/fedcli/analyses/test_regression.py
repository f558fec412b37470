"""Regression from a site's rows, through its gate, to the pooled rows. Expected values are statsmodels' or R's."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from specs.protocol.cells import Fit
from tests.fedcli.pool.sites import pool, row, warned
from tests.regression_rows import (
    EXACT,
    MODELS,
    ROUNDED,
    coefficients_of,
    number,
    outcomes,
    pooled,
    reference,
    reference_of_all,
    sent,
    spec_of,
    yes_no,
)

BANDS = {"name": "band", "categories": {"age": [40, 60]}}
TERMS = [yes_no("drug"), number("age", per=10, centre=50), BANDS, {"interaction": ["drug", "age"]}]


def design(columns):
    drug, age, band = columns
    return np.column_stack([drug, (age - 50) / 10, band == 1, band == 2, drug * (age - 50) / 10])


def site(model, seed, size=1500, bands=(0, 1, 2)):
    random = np.random.default_rng(seed)
    columns = [random.random(size) < 0.4, random.normal(50 + seed, 10, size), random.choice(bands, size)]
    return columns, *outcomes(random, model, design(columns) @ [0.5, 0.3, 0.2, -0.3, 0.1], -1.5 + seed / 5)


def plain(model, *columns, seed=0):
    return list(columns), *outcomes(np.random.default_rng(seed), model, np.zeros(len(columns[0])), -0.5)


def why(spec, rows, policy=ROUNDED):
    found = {cell.quantity: cell for cell in sent(spec, rows, policy)}
    assert ("fit" in found) != ("unfitted" in found)
    return found["unfitted"].stratum["why"] if "unfitted" in found else None


def first(persons, of=1000):
    return np.arange(of) < persons


@pytest.mark.parametrize("model", MODELS)
def test_one_site_agrees_with_statsmodels(model):
    columns, outcome, days = rows = site(model, 1)
    result = pooled(spec_of(model, TERMS), rows)
    np.testing.assert_allclose(coefficients_of(result), reference(model, design(columns), outcome, days), atol=1e-6)
    terms = [one.stratum["term"] for one in result.rows if one.site == "a" and one.ci_low and one.stratum][:5]
    assert terms == ["drug", "age", "band: 40-59", "band: 60+", "drug × age"]


@pytest.mark.parametrize("model", MODELS)
def test_sites_pool_as_all_rows_do_though_one_lacks_a_level_and_one_the_reference(model):
    sites = [site(model, 1), site(model, 2, bands=(0, 1)), site(model, 3, bands=(1, 2))]
    result = pooled(spec_of(model, TERMS), *sites)
    (estimates, errors), (wanted, wanted_errors) = coefficients_of(result), reference_of_all(model, sites, design)
    assert (abs(estimates - wanted) < wanted_errors / 5).all()
    assert errors == pytest.approx(wanted_errors, rel=0.02)
    assert warned(result, "b has no estimate of its own for band: 60+")
    assert warned(result, "c has no estimate of its own for band: 40-59; band: 60+")


def test_the_lung_data_give_the_published_cox_model(shared):
    lung = pd.read_csv(shared / "reference/cox_lung.csv")
    rows = [lung.age, lung.sex == 2], lung.status == 2, lung.time
    found = coefficients_of(pooled(spec_of("cox", [number("age"), yes_no("female")]), rows))
    np.testing.assert_allclose(found, [[0.017045, -0.513219], [0.009223, 0.167458]], atol=1e-6)


def test_three_lung_sites_give_the_stratified_cox_model(shared):
    lung = pd.read_csv(shared / "reference/regression_lung_three_sites.csv")
    sites = [([one.age, one.sex == lung.sex.max()], one.status, one.time) for _, one in lung.groupby("site")]
    estimates, errors = coefficients_of(pooled(spec_of("cox", [number("age"), yes_no("female")]), *sites, policy=EXACT))
    assert (abs(estimates - [0.016990, -0.556881]) < errors / 5).all()


@pytest.mark.parametrize("model", ["cox", "linear"])
def test_random_effects_do_not_depend_on_a_unit(model):
    sites = [site(model, seed) for seed in (1, 2, 3)]
    one, ten = (
        np.array(
            coefficients_of(pooled(spec_of(model, [yes_no("drug"), number("age", per=per), BANDS]), *sites), "random")
        )
        for per in (1, 10)
    )
    np.testing.assert_allclose(one * [1, 10, 1, 1], ten, rtol=1e-4)


@pytest.mark.parametrize("model", MODELS)
def test_persons_without_a_value_are_left_out_and_counted(model):
    (drug, age, band), outcome, days = site(model, 1)
    age[:100], band[50:200] = np.nan, 3
    result = pooled(spec_of(model, TERMS), ([drug, age, band], outcome, days), policy=EXACT)
    wanted = reference(model, design([drug, age, band])[200:], outcome[200:], days[200:])
    np.testing.assert_allclose(coefficients_of(result), wanted, atol=1e-6)
    assert [row(result, "missing", **one).count for one in ({}, {"term": "age"}, {"term": "band"})] == [200, 100, 150]
    assert warned(result, "13.3% of persons lack a value")


@pytest.mark.parametrize("model", MODELS[:3])
@pytest.mark.parametrize(("cases", "policy"), [(0, ROUNDED), (1, ROUNDED), (10, ROUNDED), (0, EXACT)])
@pytest.mark.parametrize("level", [0, 2])
def test_a_level_with_few_cases_keeps_its_coefficient_and_still_adjusts_the_others(model, cases, policy, level):
    (drug, age, band), outcome, days = site(model, 1)
    outcome[np.flatnonzero(outcome & (band == level))[cases:]] = False
    spec, rows = spec_of(model, [yes_no("drug"), number("age"), BANDS]), ([drug, age, band], outcome, days)
    found, kept = np.array(coefficients_of(pooled(spec, rows, policy=policy))), (band != level) | bool(cases)
    whole = np.column_stack([drug, age, band == 1, *[band == 2] * bool(cases)])
    wanted = np.array(reference(model, whole[kept], outcome[kept], days[kept]))
    shown = 3 if level else 2
    np.testing.assert_allclose(found[:, :shown], wanted[:, :shown], atol=1e-6)
    assert np.isnan(found[:, shown:]).all()
    (fit,) = (cell.fit for cell in sent(spec, rows, policy) if cell.fit)
    secret = np.array([0, 0, level == 0, 1])  # the way in which that level's cases move the coefficients
    assert np.abs(np.vstack([fit.estimates, fit.covariance]) @ secret).max() < 1e-12


@pytest.mark.parametrize("model", MODELS)
def test_a_level_of_under_11_persons_stops_the_model(model):
    spec, age = spec_of(model, [number("age"), yes_no("rare")]), np.linspace(20, 80, 1000)[::-1]
    np.random.default_rng(1).shuffle(age)
    found = [why(spec, plain(model, age, who)) for who in (first(0), first(1), first(10), first(11), first(995))]
    assert found == [None, "small_level", "small_level", None, "small_level"]


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("few", [0, 1, 10])
def test_terms_that_differ_in_a_few_persons_or_in_none_give_the_same_reason(model, few):
    random = np.random.default_rng(few)
    age, noise = random.normal(50, 10, 1000), random.normal(size=(1000, 8)).T
    others = [number(f"z{n}") for n in range(8)]
    a, b = first(600) & ~first(300), first(300)
    sums = [yes_no("a"), yes_no("b"), yes_no("a or b"), *others], [a, b, first(600 + few), *noise]
    numbers = [number("x"), number("y"), *others], [age, age + first(few) * 0.001, *noise]
    if model != "linear":  # where the persons who share two levels stop it first
        assert why(spec_of(model, sums[0]), plain(model, *sums[1])) == "overlap"
    assert why(spec_of(model, numbers[0]), plain(model, *numbers[1])) == "overlap"


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("both", [0, 5])
def test_a_small_or_empty_cell_of_an_interaction_stops_the_model(model, both):
    spec = spec_of(model, [yes_no("a"), yes_no("b"), {"interaction": ["a", "b"]}])
    assert why(spec, plain(model, first(300), first(600) & ~first(300 - both))) == "small_level"


@pytest.mark.parametrize("model", MODELS[:3])
@pytest.mark.parametrize(("cases", "reason"), [(0, "small_level"), (1, "small_level"), (10, "small_level"), (11, None)])
def test_a_model_that_is_as_good_as_a_table_has_no_level_with_few_cases(model, cases, reason):
    columns, outcome, days = plain(model, first(300), np.arange(1000) % 2 == 0)
    outcome[np.flatnonzero(outcome & columns[0])[cases:]] = False
    spec = spec_of(model, [yes_no("a"), yes_no("b")])
    assert why(spec, (columns, outcome, days)) == reason
    assert why(spec, (columns, outcome, days), EXACT) is None


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize(("few", "reason"), [(0, None), (1, "small_level"), (10, "small_level"), (11, None)])
def test_a_model_that_is_as_good_as_a_table_has_no_small_cell(model, few, reason):
    a, b, c = (np.arange(1000) // step % 2 == 0 for step in (1, 2, 4))
    c[np.flatnonzero(a & b & c)[few:]] = False  # any two terms still share over 100 persons
    assert why(spec_of(model, [yes_no(name) for name in "abc"]), plain(model, a, b, c)) == reason


def test_a_site_with_one_sex_still_adds_to_an_interaction_with_it():
    spec, random = (
        spec_of("logistic", [yes_no("a"), yes_no("b"), {"interaction": ["a", "b"]}]),
        np.random.default_rng(1),
    )
    sites = [
        plain("logistic", random.random(1000) < 0.5, random.random(1000) < b, seed=n) for n, b in enumerate((0.5, 1, 0))
    ]
    wanted, errors = reference_of_all("logistic", sites, lambda x: np.column_stack([*x, x[0] & x[1]]))
    assert (abs(coefficients_of(pooled(spec, *sites))[0] - wanted) < errors / 5).all()


def test_one_extreme_value_stops_the_model_unless_limits_cut_it():
    age = np.append(np.random.default_rng(1).normal(50, 10, 999), 900)
    assert why(spec_of("cox", [number("age")]), plain("cox", age)) == "overlap"
    assert why(spec_of("cox", [number("age", limits=[0, 100])]), plain("cox", age)) is None
    assert why(spec_of("cox", [number("age", limits=[200, 201])]), plain("cox", age)) == "overlap"


def test_a_linear_outcome_cannot_be_that_of_a_few_persons():
    spec, drug = spec_of("linear", [yes_no("drug")]), np.arange(1000) % 2
    assert why(spec, ([drug], first(3) * 7.5, None)) == "few_events"
    assert why(spec, ([drug], drug + first(3) * 0.25, None)) is not None
    assert why(spec, ([drug], np.linspace(0, 1, 1000) + first(1) * 500, None)) == "overlap"
    assert why(spec_of("linear", [yes_no("a"), yes_no("b")]), plain("linear", first(300), ~first(297))) == "small_level"


def test_a_linear_outcome_that_its_limits_cut_gives_no_estimate():
    result = pooled(spec_of("linear", TERMS, limits=[-2, 0]), site("linear", 1))
    assert np.isnan(coefficients_of(result)).all()
    assert warned(result, "no model from a", "Widen `limits`")


@pytest.mark.parametrize("model", MODELS[:3])
def test_separation_by_a_number_gives_a_reason(model):
    age = np.linspace(20, 80, 1000)
    rows = [np.minimum(age, 70)], first(1000) & (age > 70), np.full(1000, 30)
    assert why(spec_of(model, [number("age")]), rows, EXACT) is not None
    x, z = np.random.default_rng(1).integers(0, 9, (2, 1000))
    rows = [x, np.minimum(z, x)], z >= x, np.full(1000, 30)
    assert why(spec_of(model, [number("x"), number("z")]), rows) == "separation"


def test_a_site_with_too_few_cases_is_named_and_the_pool_warns_of_bias():
    sites = [site("cox", 1), site("cox", 2, size=60), ([np.array([])] * 3, [], [])]
    result = pooled(spec_of("cox", TERMS), *sites)
    assert row(result, "hazard_ratio", term="drug").sites_used == ["a"]
    assert warned(result, "no model from b and c", "too few cases")
    assert warned(result, "can bias")


@pytest.mark.parametrize("fit", [None, Fit((1.0,), ((1.0,),)), Fit((1.0,) * 5, ((-1.0,) * 5,) * 5)])
def test_a_model_that_cannot_be_pooled_is_named(fit):
    spec = spec_of("cox", TERMS)
    sound = sent(spec, site("cox", 1))
    result = pool(spec, sound, [replace(cell, fit=fit) if cell.fit else cell for cell in sound])
    assert row(result, "hazard_ratio", term="drug").sites_used == ["a"]
    assert warned(result, "no model from b", "no usable model")
