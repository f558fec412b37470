"""Which of a real trial's lines are assessed. Whatever is kept must hold for every patient whom the trial admits."""

import datetime
import json

import pytest

from fedcli.trials.criteria_file import criteria_in
from fedcli.trials.trial import by_grammar
from specs.errors import InvalidInput, NotUnderstood
from specs.language.load import parse
from specs.protocol.messages import Family, Relative
from tests.fedcli.trials.test_criteria_list import planned, read_criteria

TODAY = datetime.date(2025, 1, 1)
IN, EX = "Inclusion Criteria:\n", "\nExclusion Criteria:\n"


def kept(text):
    try:
        return [step["name"].replace("Excluded: ", "not ") for step in planned(text)[0]["cohort"]["where"]]
    except NotUnderstood:
        return []


KEPT = {
    # The side is unclear
    IN + "Gout\n# Exclusion criteria (any of these)\nStroke": ["Gout"],
    IN + "Gout\n## Who cannot take part\nStroke": ["Gout"],
    "# Inclusion\nGout\n# Reasons to say no\nStroke": ["Gout"],
    "# Exclusion list\nStroke": [],
    IN + "Gout\nNon-inclusion criteria\nStroke": ["Gout"],
    "Inclusion: Gout; Exclusion: Stroke; Asthma": ["Gout"],
    "Adults\nType 2 diabetes\nInclusion:\nGout": ["Gout"],
    "Age 18 to 75\nInclusion:\nGout": ["Gout"],
    IN + "- Gout\n# - Consent given\n  Asthma": ["Gout"],
    EX + "* Gout\nAges Eligible for Study\n18 Years and older\nSexes Eligible for Study\nFemale": ["not Gout"],
    EX + "* Gout\nPatients are eligible if they have any of the following:\n* Stroke": [],
    IN + "The main inclusion criteria include but are not limited to the following:\n* Gout": ["Gout"],
    "Gout\nNo serious illness that would preclude the study, such as poorly controlled\nhypertension": ["Gout"],
    # Some patients only
    IN + "Children\nAsthma": ["Children", "Asthma"],
    IN + "* Gout\n* For women of childbearing potential:\n  * Age under 50\n* Asthma": ["Gout", "Asthma"],
    IN + "Gout\nFor women of childbearing potential:\nAge under 50\nAsthma": ["Gout"],
    IN + "* Gout\n* Women: hemoglobin > 12 g/dL\n* Patients with asthma must be adults": ["Gout"],
    IN + "* Adults\n\nCohort A:\n\n* Gout\n\nCohort B:\n\n* Asthma" + EX + "* Stroke": ["Adults", "not Stroke"],
    IN + "Adults\nGroup B\nGout": ["Adults"],
    IN + "* Gout\n* Controls: no gout" + EX + "* Stroke": ["not Stroke"],
    IN + "* Gout" + EX + "* Stroke\nInclusion criteria for controls:\n* Adults": [],
    IN + "* Gout" + EX + "* Stroke\n" + IN + "* Asthma" + EX + "* Gout": [],
    "Mothers:\n* Age 18 to 45\nInfants:\n* Asthma": [],
    # Alternatives, and what excludes only together
    IN + "- Asthma,\n- Stroke, or\n- Gout" + EX + "- Cancer": ["not Cancer"],
    IN + "* Stroke\n\nOR\n\n* Gout\n* Asthma": [],
    IN + "Adults" + EX + "- Stroke\n- and gout": ["Adults"],
    IN + "Adults\nOne of the following:\nStroke\nGout": ["Adults"],
    IN + "* Adults\n* One of the following:\n  * Stroke\n  * Zzyzx": ["Adults"],
    IN + "* Adults\n* Heart disease, defined as:\n  * Stroke\n  * Heart failure": ["Adults"],
    IN + "* Adults\n* No history of any of the following:\n  * Stroke\n  * Gout": ["Adults"],
    IN + "Adults\nStroke\nGout\nAsthma\nZzyzx": ["Adults"],
    IN + "Adults\nType 1 diabetes\nType 2 diabetes": ["Adults"],
    EX + "* Asthma\n* All of the following:\n  * Stroke\n  * Zzyzx": ["not Asthma"],
    EX + "Asthma\nAny of the following in the past month:\nStroke\nGout": ["not Asthma"],
    "Inclusion: Stroke, or\nGout": [],
    # Exceptions
    EX + "Any of the following:\n* Cancer\nNote: basal cell carcinoma is allowed": [],
    EX + "* Gout\n* Cancer\n* Except of the skin": ["not Gout"],
    EX + "* Cancer\n* Gout\n* Zzyzx\n* Patients with skin cancer are eligible": ["not Gout"],
    EX + "* Gout\n* Cancer\n  * Basal cell carcinoma is allowed": ["not Gout"],
    EX + "Gout.\nCancer\nrequiring zzyzx": ["not Gout."],
    # Nobody could meet them all
    IN + "Gout\nAge 18 to 45\nAge under 2": ["Gout"],
    IN + "Gout\nAge 18 to 45\nInfants aged 6 to 12 zzyzx": ["Gout"],
    IN + "Gout\nMale\nFemale": ["Gout"],
    IN + "Gout\nWomen with zzyzx\nMen who qwerty": ["Gout"],
    IN + "Gout\nBMI < 25\nBMI > 30": ["Gout"],
    IN + "Gout\nAge 18 to 45" + EX + "Age over 17": ["Gout"],
    IN + "Stroke in the past month" + EX + "History of stroke": ["Stroke in the past month"],
    IN + "Age over 17\nAge under 19\nHistory of stroke" + EX + "Stroke in the past month": [
        "Age over 17", "Age under 19", "History of stroke", "not Stroke in the past month",
    ],
    # Parts
    "Adults aged 18-75 years scheduled for zzyzx": ["Adults aged 18-75 years"],
    "Women with histologically confirmed zzyzx": ["Women"],
    "Type 2 diabetes. Must be able to zzyzx.": ["Type 2 diabetes"],
    "Creatinine < 1.5 mg/dL. Patients with zzyzx must have less than 3.": [],
    "Women with zzyzx, or men over 50": [],
    "Women with childbearing potential using zzyzx": [],
    "Age over 65 with zzyzx or stroke": [],
    "Parents of children aged 3 to 16 with zzyzx": [],
    EX + "Women with zzyzx": [],
    IN + "* Adequate organ function:\n  * eGFR > 30\n  * Zzyzx": ["eGFR > 30"],
    IN + "* Gout\n* eGFR > 30\n* For patients over 80: eGFR > 20": ["Gout"],
    EX + "* Cancer\n* Gout\n\nNote: basal cell carcinoma is allowed": [],
    EX + "* Gout\n\nNote: Other protocol defined Inclusion/Exclusion criteria may apply.": ["not Gout"],
    EX + "* History of any of the following:\n  * Gout\n  * Zzyzx": ["not History of any of the following: [Gout]"],
}  # fmt: skip


@pytest.mark.parametrize("text", KEPT)
def test_only_what_holds_for_every_patient_is_kept(text):
    assert kept(text) == KEPT[text]


@pytest.mark.parametrize(
    ("lead_in", "key"),
    [("Any of the following:", "any"), ("All of the following:", "all"), ("At least two of the following:", "of")],
)
@pytest.mark.parametrize("side", [IN, EX])
def test_a_list_is_joined_as_its_lead_in_says(side, lead_in, key):
    spec, _ = planned(f"{side}1. {lead_in[:-1]} in the past year:\n   * stroke\n   * gout\n   * asthma")
    [step] = spec["cohort"]["where"]
    joined = step["not"] if side == EX else step
    assert [(one["has"], one["days"]) for one in joined[key]] == [(x, [-364, 0]) for x in ("stroke", "gout", "asthma")]
    assert (joined.get("at_least", 2), spec["analyses"][0]["not_assessed"]) == (2, [])


def test_each_line_that_is_not_assessed_has_its_reason_and_leaves_nothing_behind():
    spec, choices = planned(IN + "Women with zzyzx\nStroke\nSigned informed consent\nBMI < 25\nBMI > 30")
    study = parse(spec)
    [trial] = study.analyses
    assert [(one.line, one.reason[:9], one.kept) for one in trial.not_assessed] == [
        ("Women with zzyzx", "Not read:", "Women"),
        ("Signed informed consent", "Records c", None),
        ("BMI < 25", "Not read:", None),
        ("BMI > 30", "Not read:", None),
    ]
    assert trial.assessed(study) == "1 of 5 criteria and part of 1 more"
    assert list(study.concepts) == ["stroke"]
    assert "mass" not in str(choices)
    assert "not_assessed" not in json.dumps(study.as_sent())


def test_a_trial_with_no_line_assessed_is_refused_with_the_list():
    with pytest.raises(NotUnderstood, match=r"(?s)'Willing to sign': Records cannot.*'Excluded: Zzyzx': Not read"):
        planned(IN + "Willing to sign" + EX + "Zzyzx")


def test_an_exclusion_that_takes_in_the_trials_own_illness_is_not_assessed():
    def expand(concepts, ids, _):
        members = [Relative(id=one, member=concepts.name == "cancer") for one in ids]
        return [Family(size=1, domains={}, vocabularies=[], beside=[], concepts=members)]

    criteria = read_criteria(IN + "Breast cancer" + EX + "History of cancer\nHistory of gout", "c.txt")
    spec, _ = by_grammar(criteria, lambda *_: [], TODAY, expand)
    assert [step["name"] for step in spec["cohort"]["where"]] == ["Breast cancer", "Excluded: History of gout"]


def test_only_an_upper_bound_may_do_without_an_exclusions_records():
    lines = "Gout" + EX + "History of stroke\nNot on metformin"
    for more, optional in (("", []), ("\nZzyzx", ["Excluded: History of stroke"])):
        assert [one["name"] for one in planned(lines + more)[0]["cohort"]["where"] if one.get("optional")] == optional


def record(**rules):
    names = {"nctId": "NCT00000001", "briefTitle": "Gout in women"}
    return {"protocolSection": {"identificationModule": names, "eligibilityModule": rules}}


def test_a_registrys_record_gives_its_title_ages_and_sex_for_every_cohort(tmp_path):
    text = IN + "\n* Cohort A: gout\n* Controls: no gout\n" + EX + "\n* eGFR \\< 30"
    study = record(eligibilityCriteria=text, minimumAge="18 Years", maximumAge="65 Years", sex="FEMALE")
    for saved, encoding in ((study, "utf-8"), ({"studies": [study]}, "utf-16")):
        (tmp_path / "c.json").write_text(json.dumps(saved), encoding=encoding)
        spec, _ = by_grammar(criteria_in(tmp_path / "c.json"), lambda *_: [], TODAY)
        young, old, sex, excluded = spec["cohort"]["where"]
        assert (young["age"], old["age"], sex["sex"]) == ({"ge": 18}, {"le": 65}, "female")
        assert (spec["title"], excluded["name"]) == ("NCT00000001: Gout in women", "Excluded: eGFR < 30")


@pytest.mark.parametrize("saved", [record(), record(eligibilityCriteria=7), {"studies": [record(), record()]}])
def test_a_record_without_one_trials_criteria_is_refused(tmp_path, saved):
    (tmp_path / "c.json").write_text(json.dumps(saved))
    with pytest.raises(InvalidInput, match="not the record of one study"):
        criteria_in(tmp_path / "c.json")
