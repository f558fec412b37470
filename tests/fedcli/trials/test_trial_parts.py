"""The parts of a line that are assessed. None may turn away a patient whom the whole line admits."""

import pytest

from tests.fedcli.trials.test_trial import EX, IN, kept

INCLUSIONS = {
    "Histologically confirmed metastatic breast cancer": "breast cancer",
    "Postmenopausal women with osteoporosis": "women with osteoporosis",
    "Heart failure according to the Zzyzx criteria": "Heart failure",
    "Healthy adults aged 18-65 years scheduled for surgery": "adults aged 18-65 years",
    "Pneumonia requiring zzyzx in the past 5 years": "Pneumonia at any time",
    "Recurrent pneumonia": "pneumonia at any time",
}
EXCLUSIONS = {
    "Pregnant or lactating women": "Pregnant women",
    "Pregnancy or a wish to conceive during the study": "Pregnancy",
    "Known or suspected cancer": "Known cancer",
    "Stroke or major surgery within 6 months": "Stroke within 6 months",
    "History of gout, asthma or zzyzx disease": "Any of: [History of gout] [History of asthma]",
    "Creatinine > 2 mg/dL or dependence on zzyzx": "Creatinine > 2 mg/dL",
    "Bleeding disorders, including zzyzx": "Bleeding disorders",
}
NO_INCLUSION = """Diabetes or at risk of it
Suspected pneumonia with zzyzx
Pneumonia (suspected or confirmed)
Asthma as diagnosed by a doctor, or zzyzx
No history of stroke with zzyzx
No severe asthma
Fewer than 2 hospitalizations for zzyzx
Breast cancer in a first-degree relative
Caregivers of patients aged over 65
Patients with diabetes and healthy controls
Adults (16 years and over) with zzyzx
Bilirubin < 1.5 x ULN (< 3 x ULN with zzyzx)
ALT < 2.5 x ULN, < 5 x ULN with zzyzx
ALT < 2.5 x ULN without zzyzx
Stable body weight during the past 6 months, by zzyzx
Hysterectomy for zzyzx
Age under 18 years at onset of zzyzx
Diabetes in the mother
Insulin as needed
COVID-19 that has resolved"""
NO_EXCLUSION = """Uncontrolled hypertension
Hypertension, uncontrolled
Hypertension, currently untreated
Stroke within 6 months, with zzyzx
Systolic BP > 160 mmHg or zzyzx > 100 despite treatment
Urine zzyzx or glucose > 100 mg/dL
Hepatitis B or zzyzx immunity
Not pregnant or zzyzx
Heart failure, NYHA class III or IV
Severe zzyzx, COPD or bronchiectasis
Metastatic zzyzx or lung cancer
Inflammatory zzyzx or neuropathy
Long term use of zzyzx or aspirin
Contraindication to zzyzx or aspirin
Aspirin or zzyzx allergy
Diabetic or hypertensive zzyzx disease
Asthma or other lung disease requiring steroids
Gout, zzyzx disease, both uncontrolled
Active infection, e.g. zzyzx, that precludes surgery
AST or zzyzx > 350 within 6 months
Hemoglobin < 12 g/dL, or < 11 in zzyzx
ALT > 3 x ULN, bilirubin > 2 x ULN and zzyzx
BMI > 40, with zzyzx
Pregnant, in the first trimester
Cancer or zzyzx disease, unless cured"""


@pytest.mark.parametrize(("line", "part"), INCLUSIONS.items())
def test_an_inclusion_loses_what_only_narrows_it(line, part):
    assert kept(IN + line) == [part]


@pytest.mark.parametrize(("line", "part"), EXCLUSIONS.items())
def test_an_exclusion_keeps_the_alternatives_that_are_read_in_full(line, part):
    assert kept(EX + line) == [f"not {part}"]


@pytest.mark.parametrize(
    "text", [IN + line for line in NO_INCLUSION.splitlines()] + [EX + line for line in NO_EXCLUSION.splitlines()]
)
def test_no_part_is_kept_that_could_lower_the_count(text):
    assert kept(text) == []
