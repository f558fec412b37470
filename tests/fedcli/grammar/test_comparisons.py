"""Questions that compare two treatments."""

import pytest

from fedcli.grammar.question import plan
from specs.analyses.compare.design import Weighting
from specs.errors import NotUnderstood
from tests.fedcli.grammar.planted import Ward, nothing, study
from tests.fedcli.grammar.vocabulary import concept

PLAIN = "Compare warfarin with apixaban for stroke"
WORDINGS = [
    "Compare warfarin to apixaban for the risk of stroke.",
    "compare warfarin and apixaban in terms of stroke",
    "Compare new users of warfarin with new users of apixaban for stroke",
    "Compare patients taking warfarin with patients taking apixaban for the incidence of stroke",
    "Compare the risk of stroke between warfarin and apixaban",
    "Compare the rate of stroke in warfarin users versus apixaban users",
    "warfarin vs apixaban stroke",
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
    "Compare warfarin with apixaban for warfarin": "overlaps the outcome",
    "Compare warfarin with apixaban for stroke in patients taking warfarin": "overlaps the outcome or the people",
    "Compare warfarin with apixaban": "an outcome",
    "Compare warfarin without apixaban for stroke": "compar",
    "Compare warfarin with patients without apixaban for stroke": "compar",
    "Compare warfarin and aspirin with apixaban for stroke": "two treatments",
    "warfarin versus apixaban versus aspirin for stroke": "Could not place",
    "Compare women with men for stroke": "what is compared",
    "Do women taking warfarin have more stroke than men taking apixaban?": "Could not place",
    "Compare warfarin with apixaban for neither stroke nor gout": "outcome",
    f"{PLAIN} in patients with a history of stroke": "nobody would remain",
    f"{PLAIN} within 30 days of pneumonia": "from nothing else",
    f"{PLAIN} within 30 days within 1 year": "two windows",
    f"{PLAIN} on treatment, by intention to treat": "either on treatment",
    "Compare PCI with CABG for stroke on treatment": "done, and not taken",
    "How many patients have gout on treatment?": "outside a comparison",
    "risk of stroke within 90 days of starting warfarin on treatment": "outside a comparison",
}


# Cat switches on 1 February, Dan's supply ends on 30 January, Eve is no new user, and Fay had a stroke before.
CHARTS = """
ann F 1940; warfarin 2015-01-01 400; stroke 2015-03-01; atrial_fibrillation 2014-01-01
bob M 1950; apixaban 2015-01-01 400; stroke 2016-01-02; atrial_fibrillation 2014-01-01
cat F 1945; warfarin 2015-01-01 400; apixaban 2015-02-01 400; stroke 2015-03-01; atrial_fibrillation 2016-01-01
dan M 1970; apixaban 2015-01-01 30; stroke 2015-12-01
eve F 1980; joined 2014-06-01; warfarin 2015-01-01 400; stroke 2015-03-01
fay F 1990; stroke 2014-01-01; apixaban 2015-01-01 400
gus M 1945; warfarin 2015-01-01 400
"""


@pytest.fixture(scope="module")
def ward(tmp_path_factory):
    return Ward(tmp_path_factory.mktemp("arms"), CHARTS)


@pytest.mark.parametrize(
    ("more", "warfarin", "apixaban"),
    [
        ("", "ann cat / ann cat gus", "bob dan / bob dan"),
        ("within 1 year", "ann cat / ann cat gus", "dan / bob dan"),
        ("on treatment", "ann / ann cat gus", "bob / bob dan"),
        ("in patients over 60 with AF", "ann / ann", "bob / bob"),
    ],
)
def test_each_arm_has_its_new_users_and_their_cases(ward, more, warfarin, apixaban):
    cells = ward.cells(f"{PLAIN} {more}, unadjusted")
    for arm, expected in (("target", warfarin), ("comparator", apixaban)):
        assert " / ".join(ward.who(cells.get((part, "stroke", arm))) for part in ("cases", "members")) == expected


def test_a_comparison_is_weighted_and_states_its_defaults():
    found = plan(PLAIN, nothing)
    assert found.study.analyses[0].weight.as_data() == Weighting(to="overlap", all_common=True).as_data()
    matched = plan(f"{PLAIN}, propensity matched", nothing).study.analyses[0]
    assert matched.match.all_common
    assert not matched.weight
    choices = " ".join(found.choices)
    assert all(word in choices for word in ("first record", "365 days", "no last day", "switch", "propensity"))


@pytest.mark.parametrize("question", WORDINGS)
def test_a_wording_gives_the_same_study(question):
    assert study(question) == study(PLAIN)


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
    assert found.as_data()["cohort"]["where"] == [{"age": {"ge": 66}}, {"sex": "female"}]
    assert (found.analyses[0].days, found.by) == ((1, 365), ("race",))


def test_an_arm_may_come_from_the_sites_vocabulary():
    def search(text, domains):
        return [concept(1, "zedoxaban", "Drug", concept_class="Ingredient")] * (text == "zedoxaban")

    (analysis,) = plan("Compare zedoxaban to warfarin for death", search).study.analyses
    assert (analysis.target.has, analysis.comparator.has, analysis.days) == ("zedoxaban_1", "warfarin", (0, None))


def test_and_lists_outcomes_and_or_makes_one():
    assert study(f"{PLAIN}, GI bleeding and death").analyses[0].outcome == ("stroke", "gi_bleed", "death")
    assert study(f"{PLAIN} or death").analyses[0].outcome == ("death_or_stroke",)


def test_an_arm_may_be_any_of_several_treatments():
    found = study("Compare apixaban, aspirin or rivaroxaban with warfarin for stroke")
    assert found.events[found.analyses[0].target.has].of == ("apixaban", "aspirin", "rivaroxaban")


@pytest.mark.parametrize(("question", "words"), REFUSALS.items())
def test_what_cannot_be_accounted_for_is_refused(question, words):
    with pytest.raises(NotUnderstood) as refusal:
        study(question)
    assert words in refusal.value.message
    for offer in refusal.value.offers:
        study(offer)
