"""Questions that compare two treatments."""

import pytest

from fedcli.grammar.question import plan
from specs.errors import NotUnderstood
from specs.language.load import loads
from tests.fedcli.grammar.vocabulary import concept

PLAIN = "Compare warfarin with apixaban for stroke"
WORDINGS = [
    "Compare warfarin to apixaban for the risk of stroke.",
    "compare warfarin and apixaban in terms of stroke",
    "Compare new users of warfarin with new users of apixaban for stroke",
    "Compare patients taking warfarin with patients taking apixaban for the incidence of stroke",
    "Compare the risk of stroke between warfarin and apixaban",
    "Compare the rate of stroke in warfarin users versus apixaban users",
    "warfarin vs. apixaban for stroke",
    "Warfarin versus apixaban for the risk of stroke, by intention to treat",
    "What is the risk of stroke with warfarin compared with apixaban?",
    "What is the hazard ratio of stroke for warfarin versus apixaban?",
    "Do new users of warfarin have more stroke than new users of apixaban?",
    "Do patients who start warfarin have a lower risk of stroke than those who start apixaban?",
    "Is warfarin associated with a higher risk of stroke than apixaban?",
    "Are warfarin users more likely to have a stroke than apixaban users?",
    "Does warfarin increase the risk of stroke compared to apixaban?",
]
REFUSALS = {
    "Compare lisinopril with ACE inhibitors for stroke": "arms overlap",
    "Compare warfarin with warfarin for stroke": "arms overlap",
    "Compare gout with asthma for stroke": "not as a drug or a procedure",
    "Compare warfarin with apixaban for warfarin": "overlaps the outcome",
    "Compare warfarin with apixaban for stroke in patients taking warfarin": "overlaps the outcome or the people",
    "Compare warfarin with apixaban": "not complete",
    "Compare warfarin without apixaban for stroke": "'without'",
    "Compare warfarin with patients without apixaban for stroke": "'without'",
    "Compare warfarin and aspirin with apixaban for stroke": "Could not place",
    "warfarin versus apixaban versus aspirin for stroke": "Could not place",
    "Compare women with men for stroke": "Could not place",
    "Do women taking warfarin have more stroke than men taking apixaban?": "Could not place",
    "Compare warfarin with apixaban for neither stroke nor gout": "outcome",
    f"{PLAIN} in patients with a history of stroke": "nobody would remain",
    f"{PLAIN} within 30 days of pneumonia": "from nothing else",
    f"{PLAIN} within 30 days within 1 year": "at most one time window",
    f"{PLAIN} on treatment, by intention to treat": "either on treatment",
    "Compare PCI with CABG for stroke on treatment": "done, and not taken",
    "How many patients have gout on treatment?": "outside a comparison",
    "risk of stroke within 90 days of starting warfarin on treatment": "outside a comparison",
}


def nothing(text, domains):
    return []


def study(question):
    return plan(question, nothing).study


def test_a_comparison_is_of_new_users_matched_on_everything_common():
    found = study(PLAIN)
    expected = loads("""
        version: 1
        cohort: {entry: first_warfarin_or_apixaban, where: [observed: {before: 365}]}
        events:
          warfarin_or_apixaban: {of: [warfarin, apixaban]}
          first_warfarin_or_apixaban: {of: warfarin_or_apixaban, pick: first}
        analyses:
          - kind: compare
            target: {has: warfarin, days: [0, 0]}
            comparator: {has: apixaban, days: [0, 0]}
            outcome: stroke
            days: [1, null]
            match: {all_common: true}""")
    assert (found.cohort, found.analyses) == (expected.cohort, expected.analyses)
    assert expected.events.items() <= found.events.items()
    choices = " ".join(plan(PLAIN, nothing).choices)
    assert all(word in choices for word in ("first record", "365 days", "no last day", "switch", "propensity"))


@pytest.mark.parametrize("question", WORDINGS)
def test_a_wording_gives_the_same_study(question):
    assert study(question) == study(PLAIN).replace(title=question)


@pytest.mark.parametrize(
    "question",
    [
        "Warfarin versus apixaban for the risk of stroke in women over 65 within 1 year, by race",
        "Among women over 65, compare warfarin with apixaban for the 1-year risk of stroke by race",
        "In women over 65, do warfarin users have more strokes within a year than apixaban users, by race?",
    ],
)
def test_people_a_window_and_subgroups_are_read_as_elsewhere(question):
    found = study(question)
    assert found.as_data()["cohort"]["where"][1:] == [{"sex": "female"}, {"age": {"gt": 65}}]
    assert (found.analyses[0].days, found.by) == ((1, 365), ("race",))


def test_an_arm_may_come_from_the_sites_vocabulary():
    def search(text, domains):
        return [concept(1, "edoxaban", "Drug", concept_class="Ingredient")] * (text == "edoxaban")

    (analysis,) = plan("Compare edoxaban to warfarin for death", search).study.analyses
    assert (analysis.target.has, analysis.comparator.has, analysis.days) == ("edoxaban_1", "warfarin", (0, None))


def test_and_lists_outcomes_and_or_makes_one():
    assert study(f"{PLAIN}, GI bleeding and death").analyses[0].outcome == ("stroke", "gi_bleed", "death")
    assert study(f"{PLAIN} or death").analyses[0].outcome == ("stroke_or_death",)


def test_an_arm_may_be_any_of_several_treatments():
    found = study("Compare apixaban, aspirin or rivaroxaban with warfarin for stroke")
    assert found.events[found.analyses[0].target.has].of == ("apixaban", "aspirin", "rivaroxaban")


def test_the_design_can_be_on_treatment_or_crude():
    (analysis,) = study(f"{PLAIN} on treatment, unadjusted").analyses
    assert (analysis.on_treatment.target, analysis.on_treatment.comparator) == ("warfarin", "apixaban")
    assert analysis.match is None


@pytest.mark.parametrize(("question", "words"), REFUSALS.items())
def test_what_cannot_be_accounted_for_is_refused(question, words):
    with pytest.raises(NotUnderstood) as refusal:
        study(question)
    assert words in refusal.value.message
