"""Empirical calibration against OHDSI's published figures, and E-values against VanderWeele and Ding's."""

import csv
import math

import pytest
from scipy import stats

from fedcli.stats.calibration import Estimate, SystematicError, calibrate, systematic_error
from fedcli.stats.e_value import e_value, limit_nearer_one
from tests.conftest import SHARED


def published(name, truth):
    """Each estimate, with its entry in the column that says what is true."""
    if not (path := SHARED / "reference" / f"calibration_{name}.csv").exists():
        pytest.skip("the published data are not here")
    rows = csv.DictReader(path.read_text().splitlines())
    return [(Estimate(float(row["logRr"]), float(row["seLogRr"])), row[truth]) for row in rows]


def test_sertraline_has_its_published_null_p_value_and_interval():
    rows = published("sertraline", "groundTruth")
    controls, (drug,) = ([one for one, truth in rows if truth == wanted] for wanted in "01")
    null = systematic_error(controls)
    assert (null.mean, null.sd, null.expected_absolute) == pytest.approx((0.7922, 0.2834, 0.7926), abs=3e-4)
    assert calibrate(drug, controls) == pytest.approx((-0.0595, -0.6335, 0.5145, 0.8389), abs=3e-4)


def test_southworth_has_its_published_interval_with_positive_controls():
    (bleeding, _), *controls = published("southworth", "trueLogRr")
    fit = systematic_error([one for one, _ in controls], [float(truth) for _, truth in controls])
    assert [*map(math.exp, fit.calibrated(bleeding)[:3])] == pytest.approx([0.7321, 0.4800, 1.1126], abs=3e-4)


def test_with_equal_errors_the_null_is_the_mean_and_the_variance_that_chance_leaves():
    null = systematic_error([Estimate(log, 0.1) for log in (-0.2, 0, 0.2, 0.4, 0.6)])
    assert (null.mean, null.sd) == pytest.approx((0.2, math.sqrt(0.08 - 0.01)), abs=1e-5)


def test_controls_that_agree_have_no_spread():
    null = systematic_error([Estimate(-0.3, 0.1)] * 5)
    assert (null.mean, null.sd, null.expected_absolute) == pytest.approx((-0.3, 0, 0.3), abs=1e-4)


def test_the_expected_absolute_error_is_the_mean_of_a_folded_normal():
    assert SystematicError(-0.1, 0.2).expected_absolute == pytest.approx(stats.foldnorm(0.5, scale=0.2).mean())


def test_five_exact_controls_give_about_students_prediction_interval():
    logs = (-0.2, -0.1, 0, 0.1, 0.2)
    found = calibrate(Estimate(1, 1e-3), [Estimate(log, 1e-3) for log in logs])
    reach = stats.t(4).ppf(0.975) * stats.tstd(logs) * math.sqrt(1 + 1 / 5)
    assert (found.log, found.high - 1, 1 - found.low) == pytest.approx((1, reach, reach), rel=0.05)


def test_many_vague_controls_do_not_pass_for_a_known_null():
    found = calibrate(Estimate(0, 0.01), [Estimate(0, 1)] * 50)
    assert found.high > 1.96 / math.sqrt(50)


@pytest.mark.parametrize(("ratio", "expected"), [(3.9, 7.26), (1.8, 3.0), (0.8, 1.81), (0.91, 1.43), (1, 1)])
def test_e_values_of_the_papers_examples(ratio, expected):
    assert e_value(ratio, common=False) == pytest.approx(expected, abs=0.005)


def test_a_common_outcomes_hazard_ratio_is_first_made_a_risk_ratio():
    risk_ratio = 0.75 / (1 - math.sqrt(0.5))  # of a hazard ratio of 4
    assert e_value(4, common=True) == e_value(0.25, common=True) == pytest.approx(e_value(risk_ratio, common=False))


def test_the_limit_nearer_one():
    assert [limit_nearer_one(*ends) for ends in ((1.8, 8.7), (0.71, 0.91), (0.9, 1.2))] == [1.8, 0.91, 1]
