"""Which terms a question or a study gives."""

import pytest

from fedcli.knowledge.literature import names_a_run
from fedcli.knowledge.search_terms import question_query, study_query
from fedcli.knowledge.search_words import term_groups
from specs.errors import NotUnderstood
from specs.language.load import loads, parse
from tests.commands import CASES


@pytest.mark.parametrize(
    ("question", "query"),
    [
        ("How many women aged 18 to 35 have anemia?", "anemia"),
        ("How many patients with gout but no hypertension take metformin?", "gout AND metformin"),
        ("How many inpatient encounters included a diagnosis of pneumonia?", "(inpatient visit) AND pneumonia"),
        (
            "Among diseases biologically related to multiple sclerosis, which are most often diagnosed?",
            "(multiple sclerosis)",
        ),
        (
            "Does tirzepatide or orforglipron cause gastroparesis in T2DM?",
            "(tirzepatide OR orforglipron) AND gastroparesis AND (type 2 diabetes)",
        ),
        ("Why did 37 of 1,204 (3.1%) at St Mary's have 90-day delirium, in run 20240630-101010-3fa9c2d1?", "delirium"),
        ("Is there no clear link between statins and myopathy?", "statins AND myopathy"),
        ("Does lead poisoning lead to delirium? (jo.doe@example.org)", "(lead poisoning) AND delirium"),
        ("Does vitamin D prevent COVID-19?", "(vitamin d) AND covid-19"),
        ("Why is there delirium in those without sepsis or dementia?", "delirium"),
        (
            "Is heart rate related to stage 3 sarcopenia or hepatitis A?",
            "(heart rate) AND ((stage 3 sarcopenia) OR (hepatitis a))",
        ),
        ('Ménière’s "vertigo"* NOT tinnitus\x1b', "ménière's AND vertigo AND tinnitus"),
    ],
)
def test_a_question_gives_its_clinical_terms(question, query):
    assert question_query(question, ["st_mary"]).text == query


@pytest.mark.parametrize("question", ["", "How many patients are there?", "Why 37?"])
def test_a_question_without_a_term_is_refused(question):
    with pytest.raises(NotUnderstood, match="nothing was sent"):
        question_query(question)


def test_a_comparison_asks_for_both_arms_and_the_outcome_but_no_covariate():
    study = loads((CASES / "gi_bleed_compare.yaml").read_text(), "case")
    assert study_query(study).text == "celecoxib AND diclofenac AND (gastrointestinal bleeding)"


def test_a_set_without_named_concepts_gives_its_own_name_and_says_so():
    study = {
        "version": 1,
        "concepts": {"north_sarcoidosis_2023": {"codes": ["ICD10CM:D86*"]}},
        "events": {"ill": {"table": "condition", "concepts": "north_sarcoidosis_2023"}},
        "cohort": {"entry": "ill"},
        "analyses": [{"kind": "count"}],
    }
    query = study_query(parse(study), ["north"])
    assert query.text == "sarcoidosis" and "its own name was taken" in query.notes[0]


@pytest.mark.parametrize(("top", "query"), [(5, "metformin AND (gout OR asthma)"), (None, "metformin")])
def test_what_is_ranked_is_a_subject_and_a_line_of_table_1_is_not(top, query):
    tables = {"metformin": "drug", "gout": "condition", "asthma": "condition"}
    lines = [{"name": name, "where": {"has": name}} for name in ("gout", "asthma")]
    study = {
        "version": 1,
        "concepts": {name: {"include": [{"id": id, "name": name}]} for id, name in enumerate(tables, 1)},
        "events": {name: {"table": table, "concepts": name} for name, table in tables.items()},
        "cohort": {"entry": "metformin"},
        "analyses": [{"kind": "baseline", "characteristics": lines, "top": top}],
    }
    assert study_query(parse(study)).text == query


def test_ids_are_told_from_words():
    assert all(map(names_a_run, ["last", "3fa9", "20240630-101010-3fa9c2d1", "20240630-101010-3fa9c2dx", "deadbeef"]))
    assert not any(map(names_a_run, ["cad", "face", "covid-19", "vitamin b12", "last dose"]))


def test_a_letter_is_a_test_only_where_it_stands_alone():
    groups = term_groups("low K, vitamin K and platelets under 100 K/uL")
    assert groups[1:] == [["vitamin k"], ["platelet count"]]
    assert term_groups("K in CKD") == [["potassium"], ["chronic kidney disease"]]
