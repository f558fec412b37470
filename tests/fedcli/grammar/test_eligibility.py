"""Lines of a trial's criteria, screened on 2020-12-31 among five people who can be checked by eye."""

import datetime

import pytest
import yaml

from fedcli.grammar.draft import Draft
from fedcli.grammar.eligibility import eligibility
from specs.errors import NotUnderstood
from tests.tiny_site import cells_of, make_site

DAY = datetime.date(2020, 12, 31)
CONCEPTS = {
    "Condition": (GOUT := 440674, STROKE := 381316, FLU := 4266367, SHOCK := 201965, PREGNANCY := 4299535),
    "Drug": (METFORMIN := 1503297,),
    "Measurement": (HBA1C := 3004410, BMI := 3038553),
    "Procedure": (HEMODIALYSIS := 4120120,),
}
PERCENT, KG_M2 = 8554, 9531
AGES = {1: 80, 2: 70, 3: 40, 4: 18, 5: 10}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return make_site(
        tmp_path_factory.mktemp("eligibility"),
        person=[(n, 8532 if n % 2 else 8507, 2020 - age, 1, 1) for n, age in AGES.items()],  # the odd are female
        observation_period=[(n, "2010-01-01", "2021-06-30") for n in AGES],
        condition_occurrence=[
            (1, 1, GOUT, "2011-01-01"), (2, 2, GOUT, "2020-06-01"), (3, 3, GOUT, "2021-06-30"),  # after screening
            (4, 1, STROKE, "2012-01-01"), (5, 2, STROKE, "2020-10-15"),
            (6, 4, FLU, "2015-02-01"), (7, 5, FLU, "2020-12-01"), (8, 1, SHOCK, "2013-01-01"),
            (9, 2, SHOCK, "2020-12-20"), (10, 1, PREGNANCY, "2010-02-01"), (11, 3, PREGNANCY, "2020-11-15"),
        ],
        drug_exposure=[(1, 1, METFORMIN, "2015-01-01", "2015-01-30", 30),
                       (2, 2, METFORMIN, "2020-12-01", "2020-12-30", 30)],
        measurement=[(1, 1, HBA1C, "2020-02-01", 9, PERCENT), (2, 1, HBA1C, "2020-11-01", 6, PERCENT),
                     (3, 2, HBA1C, "2020-03-01", 8, PERCENT), (4, 3, BMI, "2020-03-01", 42, KG_M2),
                     (5, 4, BMI, "2020-03-01", 22, KG_M2)],
        procedure_occurrence="procedure_occurrence_id,person_id,procedure_concept_id,procedure_date\n"
        f"1,1,{HEMODIALYSIS},2012-01-01\n2,2,{HEMODIALYSIS},2020-12-28\n",
        concept=[(n, f"concept {n}", domain, "Test", "Test", "S", n) for domain in CONCEPTS for n in CONCEPTS[domain]],
    )  # fmt: skip


def nothing(text, domains):
    return []


def met_by(site, line, excludes=False):
    """The people of whom the line is true. Each has an age group of their own."""
    draft = Draft()
    where = eligibility(line, draft, nothing, DAY, excludes)
    cohort = {"entry": {"date": str(DAY)}, "where": where}
    by = [{"groups": {f"p{n}": {"age": {"eq": age}} for n, age in AGES.items()}, "name": "person"}]
    spec = {"version": 1, **draft.definitions(), "cohort": cohort, "by": by, "analyses": [{"kind": "count"}]}
    cells = cells_of(site, yaml.safe_dump(spec))
    return {n for n in AGES for key, cell in cells.items() if key[1:] == ("members", f"p{n}") and cell.size.low}


MET_BY = {
    "1. Age ≥ 18 and ≤ 75 years at screening.": {2, 3, 4},
    "age 18-65 years, inclusive": {3, 4},
    "Male or female, 18 years of age or older": {1, 2, 3, 4},
    "Women aged 40 years or older": {1, 3},
    "Gout": {1, 2},
    "History of stroke": {1, 2},
    "Stroke within 3 months (90 days) prior to randomization": {2},
    "No stroke in the past 6 months": {1, 3, 4, 5},
    "Influenza": {5},
    "History of influenza": {4, 5},
    "On metformin": {2},
    "Prior use of metformin": {1, 2},
    "Not currently taking metformin": {1, 3, 4, 5},
    "Never taken metformin": {3, 4, 5},
    "HbA1c between 7.0% and 10.5%": {2},
    "HbA1c ≥ 7% in the past year": {1, 2},
    "Current hemodialysis treatment": {2},
    "History of hemodialysis": {1, 2},
}
EXCLUDED = {
    "Obese patients with BMI ≥ 40": {3},
    "shock": {2},
    "Acute stroke": {2},
    "BMI > 40 with or without use of metformin": {3},
    "Pregnancy": {3},
    "Hemodialysis": {2},
    "Gout, influenza": {1, 2, 5},
    "Age < 18 or > 75 years": {1, 5},
}


@pytest.mark.parametrize(("line", "people"), MET_BY.items())
def test_who_meets_an_inclusion(site, line, people):
    assert met_by(site, line) == people


@pytest.mark.parametrize(("line", "people"), EXCLUDED.items())
def test_whom_an_exclusion_leaves_out(site, line, people):
    assert met_by(site, line, excludes=True) == people


@pytest.mark.parametrize(
    "line",
    [
        "Able to give informed consent",
        "18 years of age",
        "Platelets < 100.000/mm3",
        "Bilirubin <2x, creatinine <2x ULN",
        "Patients who were pregnant",
        "Is being admitted to a hospital",
        "Non-ventilated patients",
        "Ex-smokers over five years",
        "Pregnant women and infants",
        "Triglycerides > 500 mg/dL with or without use of statins or fibrates",
        "Age = 18 years",
        "BMI = 40 kg/m2",
        "Uncontrolled hypertension",
        "Newly diagnosed diabetes",
        "Stroke after starting aspirin",
        "Undergoing colonoscopy",
        "Hysterectomy",
        "Patients who need anticoagulation",
        "Postmenopausal women",
        "Living in the study area",
        "Pre-existing use of opioids",
        "Family history of breast cancer",
        "Non-obese: defined as BMI less than 28 kg/m2",
        "Non-smoker for one year or more",
        "Pressure ulcers older than 1 year",
        "",
    ],
)
def test_a_refused_line_leaves_the_draft_as_it_was(line):
    draft = Draft()
    with pytest.raises(NotUnderstood):
        eligibility(line, draft, nothing)
    assert vars(draft) == vars(Draft())
