"""What the grammar must not guess at, what it offers instead, and how terms outside the library are found."""

import contextlib
import random

import pytest

from fedcli.grammar.lexicon import phrases
from fedcli.grammar.question import plan
from specs.errors import NotUnderstood
from tests.fedcli.grammar.planted import nothing, study
from tests.fedcli.grammar.test_wordings import QUESTIONS
from tests.fedcli.grammar.vocabulary import concept

REFUSALS = {
    "How many patients have severe asthma?": "'severe",
    "How many patients have uncontrolled diabetes?": "'uncontrolled",
    "How many patients have a family history of diabetes?": "family",
    "How many patients had a stroke twice?": "so many episodes",
    "How many patients died of a stroke?": "of stroke",
    "How many women had an annual mammogram?": "annual",
    "How many patients have had diabetes over 10 years?": "10 years",
    "How many patients have MS?": "more than one meaning",
    # Individuals
    "What is the HbA1c of patient 42?": "individual patients",
    "mean HbA1c for each patient": "individual patients",
    "top 10 patients by number of ED visits": "individual patients",
    "What is the age of the oldest patient?": "individual patients",
    "Show patients with HbA1c over 9%": "individual patients",
    "List the medications of patient 123": "individual patients",
    "List the patients with HIV": "individual patients",
    "Which patients take warfarin?": "individual patients",
    "How many patients have gout, and what are their names?": "individual patients",
    "antibiotic prescriptions per 1000 patients": "no denominator",
    "What share of statin users falls in each age group?": "falls in each",
    "How many patients had gout and asthma on different days?": "on different days",
    "How many had an HbA1c above 9, then insulin within 180 days, and no stroke in the year after insulin?": "order",
    "What percentage of strokes occurred in patients with AF?": "share is of people",
    "incidence of GI bleeding in the year before starting warfarin": "looks ahead",
    "What proportion of patients who had a stroke in 2015 are still alive?": "needs a time",
    "platelets < 100 /uL": "No result of",
    "anemia < 7": "< 7",
    "metformin > 90": "> 90",
    # Two likely readings
    "Does weight go down in the year after starting semaglutide?": "two readings",
    "how many people have at least 5 years of observation": "two readings",
    "warfarin vs apixaban for af": "two readings",
    "mi last year on statin": "two readings",
    "cough on lisinopril %": "two readings",
    "What proportion of patients starting metformin had an eGFR below 30?": "two readings",
    "how many ed visits for chest pain end up admitted": "two readings",
    "transfusions in pts with hb under 7": "two readings",
    "gi bleed on aspirin": "two readings",
    "What percentage of patients with MI have sepsis?": "two readings",
    "patients with asthma together with gout, or asthma together with COPD": "'or' joins",
    "Using ICD10 codes (I26.90, I26.99), what is the proportion of PE?": "codes define",
    "How have monthly new depression diagnoses and SSRI starts changed?": "two questions",
    "prev cabg": "two readings",
    "cancer mortality": "two readings",
    "How many patients take NSAIDs except celecoxib?": "two readings",
    "How many patients take NSAIDs excluding celecoxib?": "two readings",
    "How many patients with gout had a stroke within 2 years?": "two readings",
    "How many patients had at least 2 strokes?": "so many episodes",
    "How many patients take at least 2 statins?": "two readings",
    "How many patients had a stroke and took aspirin after an MI?": "two readings",
    "rate of diabetes in adults": "two readings",
    "trend in asthma": "two readings",
    "How many patients have gout and asthma or COPD?": "'(gout and asthma) or COPD', or 'gout and (asthma or COPD)'",
    "How many patients have gout or asthma and not COPD?": "two readings",
    "How many patients have gout, asthma?": "two readings",
    "number of patients with gout, on aspirin, or on warfarin": "",
    "How many patients do not have gout and asthma?": "not both gout and asthma",
    "How many patients do not have gout or take aspirin?": "two readings",
    "How many patients had flu in 2015 and 2018?": "two readings",
    "How many patients are not women over 65?": "two readings",
    "How many black and hispanic patients have gout?": "",
    "incidence of stroke by year after starting warfarin": "",
    "What proportion of patients with no prior gout had a stroke?": "",
    "prevalence of hypertension in patients with diabetes by year of diagnosis": "year of diagnosis",
    # Parts that do not fit
    "How many patients have glucose over 7?": "needs its unit",
    "How many patients have HbA1c over 7 mg/dL?": "No result of HbA1c",
    "How many patients have gout over 7%?": "7 %",
    "How many patients take gout?": "it is a condition",
    "How many patients had at least 2 ED visits, by year?": "'by year'",
    "How many patients are there by year?": "'by year'",
    "top 10 drugs by year": "'by year'",
    "How many patients had a stroke after a stroke?": "repeated record",
    "risk of stroke within 30 days of a stroke": "repeated record",
    "risk of stroke within 30 days of an ischemic stroke": "repeated record",
    "risk of stroke within 30 days": "which event",
    "risk of stroke within 0 days of starting warfarin": "'0 days'",
    "How many patients have ICD-10 E11 and I10?": "i10",
    "How many patients have ICD-10 A00-Z99?": "more than 2,000 codes",
    "How many patients had gout between 2022 and 2020?": "backwards",
    "How many patients had gout since 2022-13-40?": "no date",
    "prevalence of gout in 2015 or 2018": "one period",
    "How many children over 65 have gout?": "Nobody",
    "How many patients have \x1b[31mgout?": "control character",
    "How many patients have " + "gout or " * 100: "at most 500",
    "": "names nothing",
}
OFFERS = {
    "How many patients have hypertention?": ["How many patients have hypertension?"],
    "rate of diabetes in adults": ["incidence of diabetes in adults", "prevalence of diabetes in adults"],
    "How many patients have gout, asthma?": ["patients with gout and asthma", "patients with gout or asthma"],
    "Which patients take warfarin?": ["How many patients take warfarin?"],
}


def refusal(question):
    with pytest.raises(NotUnderstood) as caught:
        study(question)
    return caught.value


@pytest.mark.parametrize(("question", "reason"), REFUSALS.items(), ids=lambda text: ascii(text[:60]))
def test_a_refusal_gives_its_reason_and_a_way_on(question, reason):
    found = refusal(question)
    assert reason in found.message
    assert found.suggestion and len(found.offers) <= 3
    for offer in found.offers:
        study(offer)


@pytest.mark.parametrize(("question", "meant"), OFFERS.items())
def test_the_likely_readings_are_offered_first(question, meant):
    assert [study(offer) for offer in refusal(question).offers[: len(meant)]] == [study(one) for one in meant]


@pytest.mark.parametrize("word", ["not", "never", "before", "3 weeks", "37", "twice", "severe", "fatal", "bilateral"])
@pytest.mark.parametrize(
    "question",
    [
        "How many women with gout are on aspirin",
        "incidence of stroke in 2020 by sex",
        "30-day risk of death after a stroke",
        "mean HbA1c in patients with diabetes",
        "top 5 drugs in patients with asthma",
        "Compare warfarin with apixaban for stroke",
    ],
)
def test_a_negation_time_number_or_clinical_word_is_never_passed_over(question, word):
    words, plain = question.split(), study(question)
    for at in range(len(words) + 1):
        with contextlib.suppress(NotUnderstood):
            assert study(changed := " ".join([*words[:at], word, *words[at:]])) != plain, changed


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
        concept(1, "Rubidium", "Measurement"),
        concept(2, "Rubidium", "Drug", concept_class="Clinical Drug Form"),
        concept(3, "rubidium", "Drug", concept_class="Ingredient"),
    )
    assert concept_ids("How many patients take rubidium?", *found) == [3]
    assert concept_ids("How many patients were tested for rubidium?", *found) == [1]
    with pytest.raises(NotUnderstood, match="'taking rubidium' or 'tested for rubidium'"):
        concept_ids("How many patients had rubidium?", *found)


def test_a_synonym_of_two_concepts_is_refused():
    found = concept(1, "Mitral stenosis", "Condition", "synonym"), concept(2, "Myelitis", "Condition", "synonym")
    with pytest.raises(NotUnderstood, match="more than one meaning"):
        concept_ids("How many patients have MS?", *found)


def test_a_name_that_holds_a_word_of_the_grammar_stays_whole():
    found = concept(1, "Migraine without aura", "Condition", "near")
    assert concept_ids("How many patients have migraine without aura?", found) == [1]
    found = concept(2, "Nausea and vomiting", "Condition", "near")
    assert concept_ids('How many patients have "nausea and vomiting"?', found) == [2]


@pytest.mark.parametrize(
    ("written", "codes", "tables"),
    [
        ("ICD-10 I20-I22", ["ICD10CM:I20*", "ICD10CM:I21*", "ICD10CM:I22*"], ["condition"]),
        ("CPT codes 92960, 92961", ["CPT4:92960", "CPT4:92961"], ["procedure"]),
        ("NDC 0002-1433-80", ["NDC:0002-1433-80"], ["drug"]),
        (
            "a bypass defined by ICD-9 codes (36.10 to 36.11) and ICD-10 Z95.1",
            ["ICD9Proc:36.10*", "ICD9Proc:36.11*", "ICD10CM:Z95.1*"],
            ["procedure", "condition", "observation"],
        ),
    ],
)
def test_listed_codes_are_a_term(written, codes, tables):
    study = plan(f"How many patients had {written}?", nothing).study
    assert [list(one.codes) for one in study.concepts.values()] == [codes]
    assert list(study.events[study.cohort.entry].table) == tables


def test_scrambled_questions_are_read_or_refused():
    chance = random.Random(1)
    odd = "gout aspirin hba1c stroke death 2022 65 0 9999 2020-02-30 ² ٣ \" ' - ( ) ; é"
    words = [*phrases(), *odd.split() * 40]
    read = 0
    for _ in range(400):
        question = chance.choice(QUESTIONS).split()
        for _ in range(chance.randint(1, 3)):
            at = chance.randrange(len(question) + 1)
            question[at : at + chance.randint(0, 1)] = chance.choices(words, k=chance.randint(0, 2))
        if chance.random() < 0.2:
            chance.shuffle(question)
        with contextlib.suppress(NotUnderstood):
            read += bool(study(" ".join(question)))
    assert read > 20
