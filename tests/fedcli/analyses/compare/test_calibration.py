"""A comparison's calibrated ratio and E-value, from hand-written cells."""

import math
from dataclasses import replace

import pytest

from fedcli.analyses.compare.calibration import calibration_rows
from fedcli.documents.methods import statistics
from fedcli.documents.report import Report
from fedcli.report.findings import Findings
from tests.fedcli.analyses.compare.test_report import SPEC, cells
from tests.fedcli.report.results import result, shown, site

ARMS = {"target": {"has": "warfarin", "days": [0, 0]}, "comparator": {"has": "apixaban", "days": [0, 0]}}
DOUBLED = [(200, 100)] * 5


def controlled(controls, outcomes=(("stroke", (120, 60)),), exact=True):
    """Each arm has 1,000 persons, and the pairs are their cases."""
    named = {f"control_{n}": cases for n, cases in enumerate(controls)}
    analysis = {"kind": "compare", "outcome": [name for name, _ in outcomes], "negative_controls": list(named)}
    answer = site("north", "compare", list(cells(dict(outcomes) | named, (500, 500))), exact=exact)
    events = SPEC["events"] | {name: {"table": "condition"} for name in named}
    return result(analysis | ARMS | {"days": [1, 365], "at": [180, 365]}, [answer], **SPEC | {"events": events})


def common(run, measure, **stratum):
    wanted = (measure, "common", stratum)
    return next((row for row in run.estimates if (row.measure, row.pooling, row.stratum) == wanted), None)


def text(run):
    return " ".join(shown(run).split())


def test_a_doubling_that_every_control_shares_is_no_effect():
    run = controlled(DOUBLED)
    measures = ("calibrated_rate_ratio", "calibrated_p", "null_mean", "null_sd", "expected_systematic_error")
    expected = [1, 1, math.log(2), 0, math.log(2)]
    assert [common(run, measure).estimate for measure in measures] == pytest.approx(expected, abs=0.001)
    report = Report(run)
    assert "Calibrated on 5 negative controls, the rate ratio of stroke is 1.00 (95% CI 0." in report.headlines[0]
    assert "Schuemie" in " ".join(statistics(report))


def test_each_outcome_is_calibrated_and_none_is_a_control():
    run = controlled(DOUBLED, [("stroke", (120, 60)), ("gout", (60, 60))])
    ratios = [common(run, "calibrated_rate_ratio", outcome=name).estimate for name in ("stroke", "gout")]
    assert ratios == pytest.approx([1, 0.5], abs=0.001)


def test_calibration_never_shortens_the_long_side_of_an_interval():
    found = Report(controlled([(100, 100)] * 20)).analyses["compare"].found
    rows = [replace(row, ci_low=1.5, ci_high=8) if row.measure == "rate_ratio" else row for row in found.rows]
    row, p, *_ = calibration_rows(Findings(found.names.study, found.answers, rows), "stroke")
    assert 1.4 < row.ci_low < 1.501 and 7.999 < row.ci_high < 8.2 and p.estimate < 0.05


def test_four_controls_are_too_few():
    run = controlled(DOUBLED[:4])
    assert not common(run, "calibrated_p")
    assert "Calibration takes 5 negative controls, and the study has 4." in text(run)


@pytest.mark.parametrize(("usable", "then"), [(4, "the ratio is not calibrated"), (5, "rests on the other 5")])
def test_a_control_without_an_estimate_is_never_dropped_in_silence(usable, then):
    run = controlled([*DOUBLED[:usable], (30, 2)], exact=False)
    assert bool(common(run, "calibrated_p")) == (usable == 5)
    assert any(f"1 of the {usable + 1} negative controls" in one and then in one for one in Report(run).warnings)


@pytest.mark.parametrize(("cases", "expected"), [((120, 60), 3.41), ((60, 120), 3.41), ((200, 100), 2.61)])
def test_the_e_value_of_a_doubling_is_smaller_if_the_outcome_is_common(cases, expected):
    """2 + √2; and the same formula on (1 − 0.5^√2) / (1 − 0.5^√½) = 1.613."""
    run = controlled([], [("stroke", cases)])
    assert common(run, "e_value").estimate == pytest.approx(expected, abs=0.005)
    assert 1 < common(run, "e_value_of_limit").estimate < expected
    assert ("The outcome is common" in text(run)) == (expected < 3)


def test_an_interval_that_holds_one_needs_no_confounder():
    assert common(controlled([], [("stroke", (66, 60))]), "e_value_of_limit").estimate == 1
