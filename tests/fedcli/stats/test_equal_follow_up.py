"""The rate ratio of arms that are followed unequally long, from a site's own counting and its gate."""

import numpy as np
import pytest

from benchmarks.follow_up_coverage import STUDY, scores, site_cells
from fedcli.answers import SiteAnswer
from fedcli.documents.report import Report
from fedcli.estimates import estimate
from fedcli.outdated import faults_then
from fedcli.result import Result
from fedcli.schedules.figures import measures
from site_agent.config import Policy
from specs.analyses.compare.design import OnTreatment
from tests.fedcli.pool.comparisons import compare
from tests.fedcli.pool.sites import pool, row
from tests.fedcli.report.results import shown

PUBLIC, MODELS = Policy(public_data=True), Policy(share_models=True)
ON_TREATMENT = STUDY.replace(
    analyses=(STUDY.analyses[0].replace(on_treatment=OnTreatment(target="a", comparator="b")),)
)
N = np.arange(6000)
TARGET = N % 3 == 0
_LAST, _ONSET = 1 + N * 37 % np.where(TARGET, 701, 181), 1 + (N * 53 % 1009) ** 2 // 8
RAGGED = np.minimum(_LAST, _ONSET), _ONSET <= _LAST, TARGET
COX = 1.02811, 0.753813, 1.40222


def courses(target_days=360, comparator_days=90, late=0):
    """4,000 in each arm, of whom 200 are cases on day 15. `late` more of the target arm are on its last day."""
    target, place = np.arange(8000) < 4000, np.arange(8000) % 4000
    day = np.where(place < 200, 15, np.where(target, target_days, comparator_days))
    return day, place < 200 + late * target, target


def ends(found):
    return found.estimate, found.ci_low, found.ci_high


def of_an_older_site(cells):
    return [cell for cell in cells if not cell.quantity.endswith("weights")]


@pytest.mark.parametrize("policy", [Policy(), MODELS, PUBLIC])
def test_a_longer_course_does_not_look_protective(policy):
    result = pool(ON_TREATMENT, site_cells(*courses(late=30), policy))
    found = row(result, "rate_ratio")
    # Woolf's interval for 200 cases against 200.
    assert ends(found) == pytest.approx((1, 0.822, 1.217), abs=0.015)
    assert found.count_low <= 430 <= found.count_high
    assert row(result, "plain_rate_ratio").estimate == pytest.approx(230 / 1_371_000 / (200 / 345_000), rel=0.02)


@pytest.mark.parametrize(("policy", "within"), [(Policy(), 0.05), (MODELS, 0.01)])
def test_ragged_follow_up_agrees_with_a_cox_model(policy, within):
    # R: coxph(Surv(day, case) ~ target, ties = "breslow"), with Wald's interval
    assert ends(row(pool(STUDY, site_cells(*RAGGED, policy)), "rate_ratio")) == pytest.approx(COX, rel=within)


def test_public_data_by_intention_to_treat_keep_the_plain_ratio_beside_the_hazard_ratio():
    public, rounding = site_cells(*courses(), PUBLIC), site_cells(*courses())
    result = pool(STUDY, public)
    assert row(result, "rate_ratio").estimate == pytest.approx(345 / 1371)
    assert row(result, "hazard_ratio").estimate == pytest.approx(1)
    assert row(pool(STUDY, public, rounding), "rate_ratio", "a").estimate == pytest.approx(1)


def test_no_answer_or_plot_rests_on_the_plain_ratio():
    def said(day, case, target):
        answers = [SiteAnswer("a", "ok", cells=site_cells(day, case, target, PUBLIC))]
        return shown(Result("run", STUDY, answers, estimate(STUDY, answers).rows, []))

    assert "1.00 (0.82–1.22)" in said(*courses()) and "0.25 (" not in said(*courses())
    day, case, target = courses(late=300)
    assert "95% CI is over" not in " ".join(said(day, case & (day > 15), target).split())


def test_no_trend_follows_the_plain_ratio():
    answers = [SiteAnswer("a", "ok", cells=site_cells(*courses(), PUBLIC))]
    followed = measures(Report(Result("run", STUDY, answers, estimate(STUDY, answers).rows, [])))
    assert [one.name for one in followed] == ["hazard ratio"]


def test_cases_after_the_other_arm_has_left_give_no_ratio_and_no_power():
    day, case, target = courses(late=300)
    result = pool(STUDY, site_cells(day, case & (day > 15), target))
    assert ends(row(result, "rate_ratio")) == (None, None, None) and row(result, "mdrr").estimate is None
    # Schoenfeld: 400 cases in equal arms detect 1.323, and the 300 late ones add nothing.
    assert row(pool(STUDY, site_cells(day, case, target)), "mdrr").estimate == pytest.approx(1.323, abs=0.01)


def test_leaving_a_site_out_keeps_to_equal_times():
    result = pool(STUDY, *[site_cells(*courses())] * 3)
    assert row(result, "leave_one_out_rate_ratio", without="a").estimate == pytest.approx(1, abs=0.01)


def test_a_hidden_arms_follow_up_does_not_show_in_the_other_arms_weights():
    def weights(followed):
        day, target = np.r_[np.arange(1, 2001), [followed] * 10], np.arange(2010) < 2000
        return [cell for cell in site_cells(day, target, target) if cell.quantity.endswith("weights")]

    assert weights(1) == weights(1400)


@pytest.mark.parametrize(
    ("hazard", "follow_up", "ratio"), [("falling", "360 and 90 days", 0.7), ("rising", "ragged", 1)]
)
def test_intervals_cover_where_the_plain_ratio_misses(hazard, follow_up, ratio):
    aligned, plain = scores(hazard, follow_up, "1 site", ratio, 150)
    assert 0.91 <= aligned.covered <= 0.99 and abs(aligned.bias) < 0.05
    assert plain.covered < 0.05


def fault_then(spec, cells):
    return next(iter(faults_then(spec, cells)), None)


def test_an_older_site_is_outdated_only_if_its_ratio_would_be_wrong():
    unequal, with_model = (of_an_older_site(site_cells(*courses(), policy)) for policy in (Policy(), MODELS))
    equal = of_an_older_site(site_cells(*courses(comparator_days=360)))
    assert "time since index" in fault_then(STUDY, unequal)
    assert fault_then(STUDY, with_model) is fault_then(STUDY, equal) is None
    result = pool(STUDY, with_model, equal)
    assert row(result, "rate_ratio").estimate == pytest.approx(1, abs=0.01)
    assert row(result, "rate_ratio").sites_used == ["a", "b"]


def test_an_older_site_that_would_match_on_the_arms_is_outdated():
    by_sex = {"target": {"sex": "female"}, "comparator": {"sex": "male"}}
    assert "defines the arms" in fault_then(compare(**by_sex, match=True), [])
    assert fault_then(compare(**by_sex), []) is fault_then(compare(match=True), []) is None
