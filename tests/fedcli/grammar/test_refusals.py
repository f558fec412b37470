"""What the grammar must not guess at, and how terms outside the library are found."""

import contextlib
import random

import pytest
from fedcli.grammar.phrases import TERMINALS

from fedcli.grammar.question import plan
from specs.errors import NotUnderstood
from tests.fedcli.grammar.test_answers import ANSWERS
from tests.fedcli.grammar.test_readings import READINGS
from tests.fedcli.grammar.vocabulary import concept

REFUSALS = {
    "How many patients have severe asthma?": "'severe asthma'",
    "How many patients have uncontrolled diabetes?": "nearest terms are: diabetes",
    "How many patients have hypertention?": "nearest terms are: hypertension",
    "How many patients have MS?": "'ms'",
    "risk of stroke within 5 years of starting warfarin, by year after starting": "by year of follow-up",
    "incidence of stroke by year after starting warfarin": "by year of follow-up",
    "incidence of pneumonia per 100,000 in children": "per 1,000 person-years",
    "How many patients were hospitalized for heart failure or stroke?": "a thing of its own",
    "How many patients had an ED visit or hospitalization for asthma?": "two readings",
    "What is the HbA1c of patient 42?": "individual patients",
    "mean HbA1c for each patient": "individual patients",
    "top 10 patients by number of ED visits": "individual patients",
    "What is the age of the oldest patient?": "individual patients",
    "How many patients have a family history of diabetes?": "family",
    "How many patients currently take warfarin?": "'currently'",
    "How many patients had a stroke twice?": "'twice'",
    "How many patients take NSAIDs except celecoxib?": "'except'",
    "How many patients had a stroke on warfarin?": "two readings",
    "How many patients were hospitalized with pneumonia?": "two readings",
    "How many patients died of a stroke?": "of stroke",
    "How many patients on aspirin developed gout?": "in order",
    "How many patients with gout had a stroke within 2 years?": "when the time window starts",
    "How many patients have glucose over 7?": "needs its unit",
    "How many patients have HbA1c over 7 mg/dL?": "not measured in",
    "How many patients have ALT or AST over 100 U/L?": "two readings",
    "How many patients have gout over 7%?": "it is a condition",
    "How many patients have BMI over 30 or under 18?": "as an age",
    "How many patients had at least 2 strokes?": "so many episodes",
    "How many patients take at least 2 statins?": "two readings",
    "How many patients had at least 2 ED visits, by year?": "repeats",
    "How many patients had a stroke and took aspirin after an MI?": "'after …'",
    "How many patients had a stroke after an MI in 2020?": "'after …'",
    "How many patients had a stroke after a stroke?": "repeated record",
    "How many patients have been on warfarin for the past year?": "Could not place",
    "How many active cancer patients are there?": "'active cancer'",
    "How many women had an annual mammogram?": "'annual",
    "How many patients have ICD-10 E11 and I10?": "'i10'",
    "How many patients have ICD-10 A00-Z99?": "more than 2,000 codes",
    "rate of diabetes in adults": "two readings",
    "trend in asthma": "people, new cases or records",
    "top 10 drugs by year": "'by year'",
    "Show patients with HbA1c over 9%": "individual patients",
    "List the medications of patient 123": "individual patients",
    "How many patients have had diabetes over 10 years?": "as an age",
    "How many patients have gout and asthma or COPD?": "'(gout and asthma) or COPD', or 'gout and (asthma or COPD)'",
    "How many patients have gout or asthma and not COPD?": "two readings",
    "How many patients have gout, asthma?": "two readings",
    "number of patients with gout, on aspirin, or on warfarin": "two readings",
    "How many patients do not have gout and asthma?": "'neither gout nor asthma', or 'not both gout and asthma'",
    "How many patients do not have gout or take aspirin?": "two readings",
    "How many patients have gout and take aspirin in 2022?": "two readings",
    "How many patients have a history of gout in 2022?": "'in 2022'",
    "How many patients with gout were over 65 in 2022?": "'in 2022'",
    "How many patients had gout between 2022 and 2020?": "backwards",
    "How many patients had gout since 2022-13-40?": "no date",
    "How many patients have gout and asthma, by year?": "'by year'",
    "How many patients are there by year?": "'by year'",
    "How many children over 65 have gout?": "Nobody",
    "How many patients take gout?": "it is a condition",
    "How many patients take aspirin but not potassium?": "it is a measurement",
    "How many strokes were there?": "people, new cases or records",
    "prevalence of asthma and COPD": "one outcome",
    "risk of stroke after starting warfarin": "time window",
    "risk of stroke within 30 days": "starts from",
    "risk of stroke within 30 days of a stroke": "repeated record",
    "risk of stroke within 0 days of starting warfarin": "'0 days'",
    "How many patients had flu in 2015 and 2018?": "two readings",
    "prevalence of gout in 2015 or 2018": "one period",
    "How many patients are not women over 65?": "two readings",
    "How many patients take NSAIDs excluding celecoxib?": "two readings",
    "How many patients with a history of gout had a stroke and had flu?": "which event gout comes before",
    "What proportion of patients with no prior gout had a stroke?": "on which day",
    "How many black and hispanic patients have gout?": "'black and hispanic'",
    "risk of stroke within 30 days of an ischemic stroke": "repeated record",
    "List the patients with HIV": "individual patients",
    "Which patients take warfarin?": "individual patients",
    "How many patients have gout, and what are their names?": "individual patients",
    "How many patients have \x1b[31mgout?": "control character",
    "How many patients have " + "gout or " * 100: "at most 500",
    "": "not complete",
}


@pytest.mark.parametrize(("question", "reason"), REFUSALS.items(), ids=lambda text: ascii(text[:60]))
def test_a_question_is_refused_with_its_reason(question, reason):
    with pytest.raises(NotUnderstood) as refusal:
        plan(question, lambda text, domains: [])
    assert reason in str(refusal.value)


def concept_ids(question, *found):
    study = plan(question, lambda text, domains: list(found)).study
    return [item.id for concepts in study.concepts.values() for item in concepts.include]


def test_a_name_matches_across_hyphens_apostrophes_plurals_and_british_spellings():
    found = concept(1, "Barrett's esophagus-related tumor", "Condition", "near")
    assert concept_ids("How many patients have Barretts oesophagus related tumours?", found) == [1]


def test_a_near_match_is_only_a_suggestion():
    with pytest.raises(NotUnderstood, match=r"nearest terms are: .*Ocular pemphigoid"):
        concept_ids("How many patients have pemphigoid?", concept(1, "Ocular pemphigoid", "Condition", "near"))


def test_the_verb_settles_a_name_in_two_domains():
    found = (
        concept(1, "Lithium", "Measurement"),
        concept(2, "Lithium", "Drug", concept_class="Clinical Drug Form"),
        concept(3, "lithium", "Drug", concept_class="Ingredient"),
    )
    assert concept_ids("How many patients take lithium?", *found) == [3]
    assert concept_ids("How many patients were tested for lithium?", *found) == [1]
    with pytest.raises(NotUnderstood, match="'taking lithium' or 'tested for lithium'"):
        concept_ids("How many patients had lithium?", *found)


def test_a_synonym_of_two_concepts_is_refused():
    found = concept(1, "Mitral stenosis", "Condition", "synonym"), concept(2, "Myelitis", "Condition", "synonym")
    with pytest.raises(NotUnderstood, match="more than one meaning"):
        concept_ids("How many patients have MS?", *found)


def test_a_name_that_holds_a_word_of_the_grammar_stays_whole():
    found = concept(1, "Migraine without aura", "Condition", "near")
    assert concept_ids("How many patients have migraine without aura?", found) == [1]
    found = concept(2, "Nausea and vomiting", "Condition", "near")
    assert concept_ids('How many patients have "nausea and vomiting"?', found) == [2]


def test_scrambled_questions_are_read_or_refused():
    chance = random.Random(1)
    odd = "gout aspirin death 2022 65 0 9999 2020-02-30 ² ٣ \" ' - ( ) é"
    words = [*TERMINALS, *odd.split() * 8]
    read = 0
    for _ in range(400):
        question = chance.choice([*READINGS, *ANSWERS]).split()
        for _ in range(chance.randint(1, 3)):
            at = chance.randrange(len(question) + 1)
            question[at : at + chance.randint(0, 1)] = chance.choices(words, k=chance.randint(0, 2))
        with contextlib.suppress(NotUnderstood):
            read += bool(plan(" ".join(question), lambda text, domains: []))
    assert read > 5
