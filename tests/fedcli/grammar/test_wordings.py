"""Paraphrases give one spec, and a reading says what it chose."""

from pathlib import Path

import pytest

from benchmarks.grammar_coverage import AS_OF, outcomes, with_assumed_terms
from fedcli.grammar.question import plan
from fedcli.lints import lint
from specs import resolve
from specs.language.load import dumps, load, loads
from tests.fedcli.grammar import test_answers, test_readings
from tests.fedcli.grammar.planted import nothing, study
from tests.fedcli.grammar.vocabulary import searcher
from tests.tiny_site import TODAY

_TABLES = [test_answers.ANSWERS, test_answers.RECORDS, test_answers.LISTS]
_TABLES += [test_readings.RISKS, test_readings.RATES, test_readings.MEANS]
QUESTIONS = [question.partition(" [")[0] for table in _TABLES for asked in table.values() for question in asked]
PARAPHRASES = [
    ["How many patients with type 2 diabetes are on metformin?", "how many pts w/ T2DM on metformin",
     "number of metformin users with type 2 diabetes", "Count the patients who take metformin and have T2DM.",
     "How many patients with type 2 diabetes currently take metformin?"],
    ["How many women over 65 have gout?", "women older than 65 with gout", "Among women over 65, how many have gout?",
     "How many female patients aged 66 and over have gout?", "gout count, females > 65 yo"],
    ["How many patients have neither asthma nor COPD?", "How many patients don't have asthma or COPD?",
     "patients without asthma or COPD"],
    ["gout then CKD, cumulative incidence", "risk of CKD after gout"],
    ["How many patients have gout and (asthma or COPD)?", "How many patients have gout and either asthma or COPD?"],
    ["How many patients have type 1 or type 2 diabetes?", "How many have type 1 diabetes or type 2 diabetes?"],
    ["How many have HbA1c >= 7%?", "How many have HbA1c greater than or equal to 7%?", "pts with a1c ≥7"],
    ["How many had ALT > 3x ULN or AST > 3x ULN?", "How many had ALT or AST > 3x ULN?"],
    ["How many patients had flu in 2022?", "In 2022, how many patients had influenza?"],
    ["How many patients had a stroke while taking warfarin?", "How many patients had a stroke on warfarin?",
     "How many patients on warfarin had a stroke?"],
    ["How many patients were hospitalized for pneumonia?", "How many patients were hospitalised with pneumonia?"],
    ["prevalence of asthma", "How common is asthma?", "asthma prevalence", "What percentage of patients have asthma?"],
    ["risk of death within 30 days of a stroke", "30-day mortality rate after a stroke",
     "mortality rate within 30 days after a stroke", "How many patients died within 30 days of a stroke?"],
    ["risk of stroke within 1 year of starting warfarin", "1-year incidence of stroke after starting warfarin",
     "Among new users of warfarin, what is the 1-year risk of stroke?"],
    ["risk of stroke within 5 years of AF", "cumulative incidence of stroke at 5 years after AF"],
    ["risk of death within 1 year of AF", "Among patients with AF, how many died within 1 year of diagnosis?"],
    ["risk of stroke within 5 years of starting warfarin, by year of follow-up",
     "risk of stroke within 5 years of starting warfarin, by year after starting"],
    ["30-day readmission rate for heart failure", "heart failure readmissions within 30 days",
     "What percentage of patients hospitalized for heart failure are readmitted within 30 days?"],
    ["incidence of stroke since 2010 by year", "Has the incidence of stroke fallen since 2010?"],
    ["incidence of pneumonia in children", "incidence of pneumonia per 100,000 in children"],
    ["mean HbA1c in patients with diabetes who are on insulin", "avg a1c in diabetics on insulin"],
    ["top 10 drugs in patients with gout", "Which drugs are most common in patients with gout?"],
    ["How many patients have been on warfarin for at least 1 year?",
     "How many patients have been on warfarin for the past year?"],
]  # fmt: skip
LINTS = {
    "How many pneumonia diagnoses were there in 2015?": "join them",
    "How many warfarin prescriptions were there in 2016?": "join them",
    "risk of GI bleeding within 90 days of starting celecoxib in patients with prior GI bleeding": "already had",
    "incidence of GI bleeding among patients taking celecoxib": "old case",
    "incidence of GI bleeding in patients with gout": "old case",
    "incidence of stroke in patients with lung cancer": "old case",
}


def unnamed(question):
    """Its spec, but for the name of its cohort, which follows the wording."""
    found = study(question)
    return found.replace(cohort=found.cohort.replace(name=None))


@pytest.mark.parametrize(("question", "plain"), [(one, plain) for plain, *others in PARAPHRASES for one in others])
def test_paraphrases_give_one_spec(question, plain):
    assert unnamed(question) == unnamed(plain)


def test_a_spec_is_titled_by_its_question_and_can_be_saved():
    for question in QUESTIONS[::5]:
        found = plan(question, nothing).study
        assert (found.title, loads(dumps(found))) == (question, found)


@pytest.mark.parametrize("question", QUESTIONS)
def test_a_question_gets_only_the_lints_that_it_asks_for(question):
    found = lint(resolve(study(question), TODAY))
    assert [LINTS[question] in one for one in found] == [True] if question in LINTS else not found


def test_the_diabetes_count_is_the_known_case():
    known = load(Path(__file__).parents[2] / "cases" / "diabetes_count.yaml")
    found = study("How many patients ever had type 2 diabetes?")
    for one in (known, found):
        (concepts,) = one.concepts.values()
        assert (concepts.include[0].id, concepts.include[0].descendants) == (201826, True)
        assert not concepts.exclude
    assert found.events[found.cohort.entry] == known.events["diagnosis"]
    assert (found.cohort.replace(entry="diagnosis", name=None), found.analyses) == (known.cohort, known.analyses)


def test_a_risk_states_its_defaults():
    choices = " ".join(plan("risk of GI bleeding within 60 days of starting celecoxib", nothing).choices)
    for default in ("first record", "365 days", "are left out", "stop the drug"):
        assert default in choices


def test_half_of_the_public_questions_are_read(shared):
    search = with_assumed_terms(searcher(shared / "vocab"))
    for group in ("epi_text_to_sql", "medcp tiers 1-4"):
        read = [one.read for one in outcomes(shared / "questions", lambda text: plan(text, search, AS_OF), group)]
        assert sum(read) >= len(read) / 2, group
