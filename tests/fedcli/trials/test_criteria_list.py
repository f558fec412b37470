"""Lists of criteria, as protocols, registries and people write them."""

import datetime

import pytest

from fedcli.trials.criteria_list import MAX_LINES, read_lines
from fedcli.trials.criteria_scope import scoped
from fedcli.trials.trial import by_grammar, model_question, with_feasibility
from specs.errors import InvalidInput, NotUnderstood

WANTED = ["Age 18 to 75", "Type 2 diabetes", "Excluded: eGFR < 30", "Excluded: Stroke in the past 6 months"]
LAYOUTS = {
    "plain": "Inclusion:\nAge 18 to 75\nType 2 diabetes\nExclusion:\neGFR < 30\nStroke in the past 6 months",
    "registry": "Inclusion Criteria:\r\n\r\n* Age 18 to 75\r\n* Type 2 diabetes\r\n\r\nExclusion Criteria:\r\n\r\n"
    "* eGFR < 30\r\n* Stroke in the past 6 months\r\n",
    "protocol": "SUGAR trial\n=====\n5.1 KEY INCLUSION CRITERIA\nPatients must meet all of the following criteria:\n"
    "1.\tAge 18 to 75\n2.\tType 2 diabetes\n5.2 Key exclusion criteria\nAny of the following:\n(a) eGFR < 30\n"
    "(b) Stroke in the\n    past 6 months",
    "markdown": "# SUGAR\n## **Inclusion**\n- Age 18 to 75\n- Type 2\ndiabetes\n-\n## Exclusions\n•eGFR < 30\n"
    "• Stroke in the past 6 months",
    "one line each": "Include: Age 18 to 75; Type 2 diabetes\nexclude: eGFR < 30\nExclude: Stroke in the past 6 months",
    "linked": "Eligibility criteria\nInclusion criteria.\ni. Age 18 to 75; and\nii. Type 2 diabetes\n"
    "Exclusion criteria -\nA) eGFR < 30, or\n# B) Consent\nC) Stroke in the past 6 months",
    "from Word": "Inclusion\xa0criteria\r\uf0b7\tAge\xa018  to 75\r\uf0b7\tType 2 diabetes\rExclusion  criteria:\r"
    "● eGFR\u202f<\u202f30\r— Stroke in the past 6 months",
    "escaped": "Inclusion Criteria:\n\n1\\. Age 18 to 75\n2\\. Type 2 diabetes\n\nExclusion Criteria:\n\n"
    "Subjects who meet any of the following will be excluded from the study:\n\n* eGFR \\< 30\n"
    "* Stroke in the past 6 months\n* Other protocol-defined criteria may apply",
    "by topic": "DISEASE CHARACTERISTICS:\n\nPATIENT CHARACTERISTICS:\n\nAge\n\n* 18 to 75\n\nOther:\n\n"
    "* Type 2 diabetes\n\nRenal:\n\n* Not specified\n\nExclusion:\neGFR < 30\nStroke\nin the past 6 months",
    "no first heading": "Age 18 to 75\nType 2 diabetes\nExclusion\neGFR < 30\nStroke in the past 6 months",
}


def read_criteria(text, source):
    return read_lines(enumerate(text.splitlines(), 1), source)


def planned(text):
    return by_grammar(read_criteria(text, "c.txt"), lambda *_: [], datetime.date(2025, 1, 1))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_lines(layout):
    assert [line.label for line in scoped(read_criteria(LAYOUTS[layout], "c.txt").lines)] == WANTED


def test_an_exclusion_is_the_opposite_of_its_line():
    spec, _ = planned(LAYOUTS["plain"])
    assert spec["cohort"]["where"][3] == {
        "name": WANTED[3],
        "not": {"has": "stroke", "anywhere": True, "days": [-182, 0]},
    }


def test_what_is_no_criterion_is_named():
    found = read_criteria("Adults\nInclusion:\nStroke\n# Asthma", "c.txt")
    assert found.title == "Adults"
    assert "(line 1) is the title" in found.notes[0]
    assert found.notes[1] == "Line 4 is a comment, and is left out: # Asthma"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Inclusion:\n\nExclusion:", "has no criteria"),
        ("Adults\n" * (MAX_LINES + 1), "more than 500"),
        ("Inclusion:\n- Adults\n- Exclude: stroke\n- Gout", "line 4.*under the heading before it"),
    ],
    ids=["empty", "long", "side"],
)
def test_a_list_that_cannot_be_taken_names_the_cause(text, cause):
    with pytest.raises(InvalidInput, match=cause):
        read_criteria(text, "c.txt")


def test_other_bullets_make_a_lines_own_list_without_an_indent():
    lines = read_criteria("1. Heart disease\na. stroke\nb. angina\n2. Gout", "c.txt").lines
    assert [line.label for line in lines] == ["Heart disease [stroke] [angina]", "Gout"]


@pytest.mark.parametrize(
    "line", ["No history of stroke", "Patients must not have gout", "Must have eGFR > 30", "Patients\xa0with  no gout"]
)
def test_a_requirement_among_the_exclusions_is_not_turned_round(line):
    for plan in (planned, lambda text: model_question(read_criteria(text, "c.txt"))):
        with pytest.raises(NotUnderstood, match=r"'Excluded: .*who is left out or who may stay"):
            plan(f"Exclusion:\n{line}")


def test_excluding_those_without_something_is_spelled_out():
    _, choices = planned("Exclusion:\nNot on metformin")
    assert "'Not on metformin' excludes those who lack what it names, so every eligible patient has it." in choices


def test_an_exclusion_needs_both_parts_only_if_it_says_so():
    with pytest.raises(NotUnderstood, match="whether each part excludes"):
        planned("Exclusion:\nStroke and gout")
    spec, _ = planned("Exclusion:\nBoth stroke and gout")
    assert [part["has"] for part in spec["cohort"]["where"][0]["not"]["all"]] == ["gout", "stroke"]


def test_the_outcome_leaves_a_specs_set_of_the_same_name_alone():
    own = {"include": [{"id": 443454}]}
    written = {"concepts": {"stroke": own}, "events": {"stroke": {"table": ["condition"], "concepts": "stroke"}}}
    spec, _ = with_feasibility(written, {}, "stroke", lambda *_: [])
    assert spec["concepts"]["stroke"] == own
    assert spec["events"][spec["analyses"][0]["outcome"]]["concepts"] != "stroke"


@pytest.mark.parametrize(
    "line",
    [
        "HbA1c > 7,5%",
        "BMI over 27,5 or under 18",
        "Stroke since 01/03/2020",
        "Stroke since 1.3.2020",
        "Stroke since 2020–03–01",
        "eGFR < 6²",  # a footnote, and not 62
    ],
)
def test_a_number_or_date_in_another_spelling_is_not_read(line):
    with pytest.raises(NotUnderstood, match="': Not read: could not place"):
        planned(line)
