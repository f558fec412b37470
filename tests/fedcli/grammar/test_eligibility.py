"""Lines of a trial's criteria, read about an anchor date."""

import pytest

from fedcli.grammar.draft import Draft
from fedcli.grammar.eligibility import eligibility
from specs.errors import NotUnderstood


def has(name, days, **more):
    return {"has": name, "anywhere": True, "days": days, **more}


EVER = [None, 0]
LINES = {
    "Age 18 to 75": [{"age": {"ge": 18, "le": 75}}],
    "1. Age ≥ 18 and ≤ 75 years at screening.": [{"age": {"ge": 18}}, {"age": {"le": 75}}],
    "Men or women aged 40 years or older": [{"any": [{"sex": "male"}, {"sex": "female"}]}, {"age": {"ge": 40}}],
    "Type 2 diabetes": [has("type_2_diabetes", EVER)],
    "History of stroke or TIA": [has("stroke_or_transient_ischemic_attack", EVER)],
    "HbA1c ≥ 7% in the past year": [has("hba1c_from_7", [-364, 0])],
    "No myocardial infarction in the past 6 months": [{"not": has("myocardial_infarction", [-182, 0])}],
    "Stroke within 90 days prior to randomization": [has("stroke", [-89, 0])],
    "HbA1c ≥ 7% and ≤ 10%": [{"variable": "latest_hba1c", "ge": 7, "le": 10}],
    "On metformin": [has("metformin", EVER, ends=[-89, None])],
    "Not currently taking insulin": [{"not": has("insulin", EVER, ends=[-89, None])}],
    "Never taken insulin": [{"not": has("insulin", EVER)}],
    "Prior use of insulin": [has("insulin", EVER)],
    "Adults": [{"age": {"ge": 18}}],
    "Age 18-75 years": [{"age": {"ge": 18, "le": 75}}],
    "Age above or equal to 18 years at the time of signing informed consent": [{"age": {"ge": 18}}],
    "Male and female": [{"any": [{"sex": "male"}, {"sex": "female"}]}],
    "HbA1c between 7.0% and 10.5%": [{"variable": "latest_hba1c", "ge": 7, "le": 10.5}],
    "BMI ≥ 30 kg/m2": [{"variable": "latest_body_mass_index", "ge": 30}],
    r"* eGFR \< 30 mL/min/1.73 m\^2": [{"variable": "latest_egfr", "lt": 30}],
    "Subject has a documented history of stroke": [has("stroke", EVER)],
    "History of myocardial infarction or stroke within 6 months": [has("myocardial_infarction_or_stroke", [-182, 0])],
    "Hospitalization for heart failure within 12 months": [has("inpatient_visit_with_heart_failure", [-364, 0])],
    "Current or prior use of insulin": [has("insulin", EVER)],
    "No prior use of insulin": [{"not": has("insulin", EVER)}],
    "Is currently treated with insulin": [has("insulin", EVER, ends=[-89, None])],
    "Must not be treated with insulin": [{"not": has("insulin", EVER, ends=[-89, None])}],
    "Has been treated with insulin": [has("insulin", EVER)],
    "On dialysis": [has("dialysis", EVER, ends=[-89, None])],
    "eGFR < 30": [{"variable": "latest_egfr", "lt": 30}],
    "At least 2 hospitalizations in the past 12 months":
        [has("inpatient_visit", [-364, 0], count={"ge": 2}, distinct="days")],
}  # fmt: skip


def nothing(text, domains):
    return []


@pytest.mark.parametrize(("line", "expected"), LINES.items())
def test_a_line_gives_its_criteria(line, expected):
    assert eligibility(line, Draft(), nothing) == expected


def test_a_bare_threshold_is_on_the_latest_result_in_its_usual_unit():
    draft = Draft()
    eligibility("eGFR < 30", draft, nothing)
    assert draft.variables["latest_egfr"] == {
        "take": "last", "of": "egfr", "field": "value", "unit": "mL/min/1.73m2", "anywhere": True, "days": EVER,
    }  # fmt: skip


def test_the_latest_result_is_sought_in_the_lines_window():
    draft = Draft()
    eligibility("Latest HbA1c > 7% in the past year", draft, nothing)
    assert draft.variables["latest_hba1c"]["days"] == [-364, 0]


def test_a_recent_diagnosis_is_said_not_to_mean_a_new_one():
    draft = Draft()
    eligibility("Diagnosed with type 2 diabetes in the past year", draft, nothing)
    assert any("write 'newly diagnosed'" in choice for choice in draft.choices)


@pytest.mark.parametrize(
    "line",
    [
        "Able to give informed consent",
        "On metformin for at least 3 months",
        "Uncontrolled hypertension",
        "Gout and current cancer",
        "Pregnancy",
        "Newly diagnosed diabetes",
        "Stroke after starting aspirin",
        "Hospitalized",
        "Undergoing colonoscopy",
        "Pneumonia at screening",
        "Family history of breast cancer",
        "Diabetes, or stroke within 6 months",
        "History of stroke and aspirin use in the past year",
        "Taking metformin and never taken insulin",
        "History of diabetes and HbA1c > 7%",
        "Had HbA1c > 7% at screening",
        "Has been treated with metformin at screening",
        "",
    ],
)
def test_a_refused_line_leaves_the_draft_as_it_was(line):
    draft = Draft()
    with pytest.raises(NotUnderstood):
        eligibility(line, draft, nothing)
    assert vars(draft) == vars(Draft())
