"""A weighted comparison, from persons through a site's gate to the hub's rows."""

import math
from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm

from benchmarks.weighting import DAY, common_rows, drawn, site_cells, study_of
from fedcli.analyses.compare.diagnostics import judge
from fedcli.analyses.compare.risk_blocks import needed_to_treat, risk_sentence
from fedcli.report.findings import Findings
from fedcli.stats import risk_contrasts
from site_agent.compile.members import CASE, CENSORED
from site_agent.config import Policy
from specs.errors import InvalidInput
from specs.language.readback.names import Names
from tests.fedcli.pool.comparisons import compare
from tests.fedcli.pool.sites import pool, row, warned

PUBLIC = Policy(public_data=True)
BOTH = pytest.mark.parametrize("design", ["overlap", "target"])


def persons(n=20_000, seed=1):
    return drawn(np.random.default_rng(seed), n, "good")


def their_weights(people, design):
    """From statsmodels' logistic model, which has no ridge."""
    age, years = (people["age"] - 60) / 12, [people["year"] == year for year in (1, 2, 3)]
    terms = sm.add_constant(np.column_stack([age, age**2, people["ill"], people["female"], *years]))
    score, target = sm.Logit(people["target"], terms).fit(disp=0).predict(), people["target"] == 1
    return np.where(target, 1 - score, score) if design == "overlap" else np.where(target, 1, score / (1 - score))


@BOTH
def test_the_ratio_and_its_interval_are_those_of_a_weighted_model_with_a_sandwich_variance(design):
    people = persons()
    case = (people["ending_0"] == CASE) & (people["day_0"] <= 300)
    people |= {"day_0": np.full(len(case), 300.0), "ending_0": np.where(case, CASE, CENSORED)}
    arm, weights = sm.add_constant(people["target"]), their_weights(people, design)
    model = sm.GLM(case * 1.0, arm, sm.families.Poisson(), var_weights=weights).fit(cov_type="HC0")
    found = common_rows(study_of(design), [site_cells(study_of(design), people, PUBLIC)])["rate_ratio"]
    expected = np.exp([model.params[1], *model.conf_int()[1]])
    assert [found.estimate, found.ci_low, found.ci_high] == pytest.approx(expected, rel=0.01)


@BOTH
@pytest.mark.parametrize(("policy", "within"), [(PUBLIC, 0.003), (Policy(), 0.04)])
def test_curves_sizes_and_means_are_the_weighted_ones(design, policy, within):
    people, study = persons(), study_of(design)
    weights, result = their_weights(people, design), pool(study, site_cells(study, people, policy))
    risks = []
    for arm in ("target", "comparator"):
        own, w = {name: column[people[arm] == 1] for name, column in people.items()}, weights[people[arm] == 1]
        curve = sm.SurvfuncRight(own["day_0"], own["ending_0"] == CASE, freq_weights=w)
        risks.append(1 - curve.surv_prob[curve.surv_times <= DAY][-1])
        expected = {
            ("cumulative_incidence", ("day", DAY)): risks[-1],
            ("effective_persons",): w.sum() ** 2 / (w**2).sum(),
            ("mean", ("stage", "after"), ("characteristic", "age")): np.average(own["age"], weights=w),
            ("share", ("stage", "after"), ("characteristic", "ill")): np.average(own["ill"], weights=w),
        }
        for (measure, *keys), value in expected.items():
            assert row(result, measure, arm=arm, **dict(keys)).estimate == pytest.approx(value, rel=within)
    assert row(result, "risk_ratio", day=DAY).estimate == pytest.approx(risks[0] / risks[1], rel=within)
    assert row(result, "risk_difference", day=DAY).estimate == pytest.approx(risks[0] - risks[1], abs=within / 20)
    assert row(result, "smd", stage="before", characteristic="age").estimate > 0.4
    assert abs(row(result, "smd", stage="after", characteristic="age").estimate) < 0.03
    assert not warned(result, "check failed")


def test_a_site_whose_cases_are_hidden_is_pooled():
    study = study_of("overlap")
    result = pool(study, *(site_cells(study, persons(n, seed=n)) for n in (6000, 3000, 200)))
    assert row(result, "rate_ratio", "c").estimate is None
    assert row(result, "rate_ratio").sites_used == row(result, "risk_ratio", day=DAY).sites_used == ["a", "b", "c"]


def test_no_weight_leaves_beside_an_arm_of_a_few_persons():
    people = persons(2000)
    target = np.arange(2000) < 10
    cells = site_cells(study_of("overlap"), people | {"target": target * 1.0, "comparator": ~target * 1.0})
    assert not [cell for cell in cells if cell.sum and ("weight" in cell.quantity or cell.quantity == "largest_smd")]


def test_no_weight_leaves_for_a_characteristic_that_a_few_of_one_arm_have():
    people = persons(2000)
    people["ill"][np.flatnonzero(people["ill"] * people["target"])[10:]] = 0
    after = [cell.stratum for cell in site_cells(study_of("overlap"), people) if cell.stratum.get("stage") == "after"]
    assert {keys.get("characteristic") for keys in after} == {None, "age", "female"}


def test_counts_without_their_weights_are_never_pooled_as_weighted():
    study = study_of("overlap")
    cells = [replace(cell, sum=None) if "weights" in cell.quantity else cell for cell in site_cells(study, persons())]
    result = pool(study, cells)
    assert not [one for one in result.rows if one.measure.endswith("ratio") and one.estimate]
    assert warned(result, "weights")


def test_a_crude_risk_difference_compares_within_sites():
    def site(sizes, risk):
        target = np.repeat([1.0, 0.0], sizes)
        people = persons(sum(sizes)) | {"target": target, "comparator": 1 - target}
        case = np.arange(len(target)) % round(1 / risk) == 0
        people |= {"day_0": np.where(case, 100.0, 1000), "ending_0": np.where(case, CASE, CENSORED)}
        return site_cells(study_of("crude"), people, PUBLIC)

    rows = common_rows(study_of("crude"), [site((900, 100), 0.5), site((100, 900), 0.1)])
    assert rows["risk_difference"].estimate == pytest.approx(0, abs=1e-9)  # added up, the arms have 46% and 14%


def test_newcombes_example():
    # Statistics in Medicine 1998;17:873, table II: 56 of 70 against 48 of 80, from Wilson's intervals.
    first, second = (
        risk_contrasts.Risk(k / n, *sm.stats.proportion_confint(k, n, method="wilson")) for k, n in ((56, 70), (48, 80))
    )
    assert risk_contrasts.risk_difference(first, second).ci == pytest.approx((0.0524, 0.3339), abs=1e-4)
    needed = risk_contrasts.number_needed_to_treat(second, first)
    assert (needed.estimate, *needed.ci) == pytest.approx((5, 1 / 0.3339, 1 / 0.0524), rel=1e-3)
    assert risk_contrasts.number_needed_to_treat(first, first._replace(estimate=0.79)).ci is None
    assert math.isclose(risk_contrasts.risk_ratio(first, second).estimate, 4 / 3)


@pytest.mark.parametrize(
    ("difference", "shown"),
    [
        ((-0.1, -0.25, 0.05), "NNTB 10 (NNTB 4 to ∞ to NNTH 20)"),
        ((-0.1, -0.15, -0.05), "NNTB 10 (7–20)"),
        ((0.1, 0.05, 0.15), "NNTH 10 (7–20)"),
        ((0, -0.01, 0.02), "∞ (NNTB 100 to ∞ to NNTH 50)"),
    ],
)
def test_a_number_needed_to_treat_is_shown_in_altmans_form(difference, shown):
    assert needed_to_treat(difference) == shown


def test_matching_with_weighting_is_refused():
    with pytest.raises(InvalidInput, match="keep one"):
        compare(match=True, weight="overlap")


def test_arms_that_do_not_overlap_fail_that_check_and_get_no_mean_made_of_rounding():
    people, study = persons(1500), study_of("overlap")
    result = pool(study, site_cells(study, people | {"ill": people["target"]}, Policy()))
    checks = {one.name: one.verdict for one in judge(study.analyses[0], result.rows, Names(study), {})}
    assert checks["overlap"] == "failed"
    assert row(result, "mean", arm="target", stage="after", characteristic="age").estimate is None


@pytest.mark.parametrize(
    ("gap", "shown"),
    [((-0.034, -0.061, 0.002), "-3.4 percentage points (95% CI -6.1 to +0.2"), ((4e-5, 1e-5, 8e-5), "+0.0040 percent")],
)
def test_a_risk_difference_is_a_percentage_with_its_sign_however_rare_the_outcome(gap, shown):
    study = study_of("overlap")
    found = row(pool(study, site_cells(study, persons(1500), PUBLIC)), "risk_difference", day=DAY)
    found = replace(found, estimate=gap[0], ci_low=gap[1], ci_high=gap[2])
    assert shown in risk_sentence(Findings(study, [], [found]), study.analyses[0].outcome[0], DAY)
