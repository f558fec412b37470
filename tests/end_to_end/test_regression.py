"""From a site's tables to the report, on invented persons whose rows the test knows."""

import datetime

import numpy as np
import pytest

from fedcli.answers import SiteAnswer
from fedcli.estimates import estimate
from fedcli.lints import lint
from site_agent.config import Access
from specs.errors import InvalidInput
from specs.protocol.cells import from_arrow
from tests.fedcli.pool.sites import row, warned
from tests.regression_rows import ROUNDED, coefficients_of, reference
from tests.tiny_site import ask, make_site, study_of

PERSONS, INDEX = 2000, datetime.date(2020, 1, 1)
_random = np.random.default_rng(1)
AGE, SEX, SMOKES = (
    _random.integers(20, 90, PERSONS),
    _random.choice(3, PERSONS, p=[0.5, 0.49, 0.01]),
    _random.random(PERSONS) < 0.3,
)
ILL, DIES, LEAVES = (_random.integers(first, last, PERSONS) for first, last in ((-60, 300), (1, 900), (1, 600)))
LEAVES = np.minimum(LEAVES, 365)
END = np.minimum(DIES, LEAVES)
DESIGN = np.column_stack([SMOKES, AGE / 10, SEX == 1])
SPEC = """
concepts: {ill: {include: [100]}, smoking: {include: [101]}}
events: {ill: {table: condition, concepts: ill}, smoking: {table: condition, concepts: smoking}}
cohort: {entry: {date: 2020-01-01}}
analyses: [{kind: regression, %s}]
"""
TERMS = "terms: [smoking, {variable: age, per: 10}, sex]"
COX = "model: cox, outcome: ill, days: [1, 90], "


def on(day):
    return INDEX + datetime.timedelta(int(day))


def site_of(folder, **options):
    records = [(n, 100, on(ILL[n])) for n in np.flatnonzero(ILL <= END)] + [
        (n, 101, on(-9)) for n in np.flatnonzero(SMOKES)
    ]
    return make_site(
        folder,
        ROUNDED,
        person=[(n, (8532, 8507, 0)[SEX[n]], 2020 - AGE[n], 1, 1) for n in range(PERSONS)],
        observation_period=[(n, "2019-01-01", on(END[n])) for n in range(PERSONS)],
        death=[(n, on(DIES[n])) for n in np.flatnonzero(DIES <= LEAVES)],
        condition_occurrence=[(n, *one) for n, one in enumerate(records)],
        concept=[(100 + n, name, "Condition", "SNOMED", "", "S", n) for n, name in enumerate(["ill", "smoking"])],
        **options,
    )


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    site = site_of(tmp_path_factory.mktemp("regression"))

    def answer(keys):
        sent = ask(site, SPEC % keys)
        assert sent.reply.status == "ok", sent.reply.error
        return estimate(study_of(SPEC % keys), [SiteAnswer("a", "ok", cells=from_arrow(sent.release.arrow))])

    yield answer
    site.close()


def assert_fits(result, model, kept, outcome, days=END, design=DESIGN):
    kept = kept & (SEX < 2)
    np.testing.assert_allclose(
        coefficients_of(result), reference(model, design[kept], outcome[kept], days[kept]), atol=1e-6
    )
    assert row(result, "persons").count_low <= kept.sum() <= row(result, "persons").count_high


@pytest.mark.parametrize("model", ["poisson", "cox"])
def test_time_at_risk_runs_from_the_first_day_to_the_outcome_or_the_end(run, model):
    last = np.minimum(END, 200)
    case = (ILL >= 31) & (last >= ILL)
    result = run(f"model: {model}, outcome: ill, days: [31, 200], {TERMS}")
    assert_fits(result, model, END >= 31, case, np.where(case, ILL, last) - 30)


def test_a_logistic_model_leaves_out_all_who_leave_alive_and_keeps_the_dead(run):
    case = (ILL >= 1) & (np.minimum(END, 90) >= ILL)
    kept = (END >= 90) | (DIES <= LEAVES) | (ILL == END)
    result = run(f"model: logistic, outcome: ill, days: [1, 90], {TERMS}")
    assert_fits(result, "logistic", kept, case)
    assert row(result, "lost_early").count_low <= (~kept).sum() <= row(result, "lost_early").count_high
    assert warned(result, "not followed through the window", "`model: cox`")


def test_a_logistic_outcome_may_lie_before_index(run):
    assert_fits(run(f"model: logistic, outcome: ill, days: [null, 0], {TERMS}"), "logistic", END > 0, ILL <= 0)


def test_a_linear_model_takes_a_variable_and_named_groups(run):
    groups = "{categories: {name: group, groups: {smoker: {has: smoking}, man: {sex: male}}}, reference: other}"
    result = run(f"model: linear, outcome: age, terms: [{groups}]")
    wanted = reference("linear", np.column_stack([SMOKES, ~SMOKES & (SEX == 1)]), AGE, None)
    np.testing.assert_allclose(coefficients_of(result), wanted, atol=1e-6)


def test_it_waits_for_the_steward_and_keeps_to_their_rules(tmp_path):
    site = site_of(tmp_path, access=Access(excluded_concepts=[8507]))
    assert ask(site, SPEC % (COX + "terms: [smoking]")).reply.status == "held"
    assert ask(site, SPEC % (COX + TERMS)).reply.error.code == "not_allowed"


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ("model: cox, outcome: ill, terms: [age]", "needs `days`"),
        ("model: cox, outcome: ill, days: [-5, 0], terms: [age]", "day 0 or later"),
        ("model: logistic, outcome: ill, days: [-5, 5], terms: [age]", "day 0 or later"),
        ("model: logistic, outcome: ill, days: [1, null], terms: [age]", "needs a last day"),
        ("model: linear, outcome: ill, terms: [age]", "is a variable"),
        ("model: linear, outcome: age, terms: [age]", "the outcome itself"),
        ("model: linear, outcome: age, days: [1, 9], terms: [sex]", "takes no `days`"),
        ("model: cox, outcome: age, days: [1, 9], terms: [sex]", "is an event set"),
        (COX + "terms: [age, {categories: age}]", "same name"),
        (COX + "terms: [age, {interaction: [age, sex]}]", "two different terms"),
        (COX + "terms: [{categories: sex, reference: men}]", "one of: female, male"),
        (COX + "terms: [{categories: sex, per: 2}]", "only with `variable`"),
        (COX + "terms: [{categories: year}]", "no calendar unit"),
        (COX + "terms: [{variable: age, centre: 50}]", "in no interaction"),
        (COX + "terms: [{name: ever, where: {has: smoking}}]", "immortal time"),
        (COX + "terms: [{variable: observed_after}]", "immortal time"),
    ],
)
def test_a_model_that_cannot_be_meant_is_refused(keys, words):
    with pytest.raises(InvalidInput, match=words):
        study_of(SPEC % keys)


def test_strata_are_refused():
    with pytest.raises(InvalidInput, match="takes no strata"):
        study_of(SPEC % (COX + TERMS) + "by: sex")


def test_the_reference_is_the_first_level_that_the_cohort_can_have():
    adults = SPEC.replace("2020-01-01}", "2020-01-01}, where: [{age: {ge: 40}}]")
    assert study_of(adults % (COX + "terms: [{categories: age}]")).analyses[0].terms[0].reference == "35-49"


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        (COX + TERMS, "already had 'ill'"),
        (COX + "terms: [age, sex, {interaction: [age, sex]}]", "`centre`"),
        ("model: logistic, outcome: ill, days: [null, 0], terms: [ill]", "explain the outcome by itself"),
        ("model: logistic, outcome: ill, days: [null, 0], terms: [age]", "may have come after it"),
    ],
)
def test_traps_are_named(keys, words):
    assert any(words in one for one in lint(study_of(SPEC % keys)))
