import pytest

from site_agent.operation.refresh import refresh_site
from site_agent.warehouse.search import search_concepts
from site_agent.warehouse.store import Store
from tests.site_agent.warehouse.sources import PERSON, imported, write

CONCEPTS = """concept_id,concept_name,domain_id,standard_concept
1,Hypotension,Condition,S
2,Essential hypertension,Condition,S
3,Hypertensive disorder,Condition,S
4,Hypertension,Observation,C
5,Hypertension,Condition,
2000000000,Hypertension of bed 4,Condition,S
6,metformin,Drug,S
7,Crohn's disease,Condition,S
8,Type 2 diabetes mellitus,Condition,S
"""
SYNONYMS = "concept_id,concept_synonym_name\n3,hypertension\n4,hypertension\n2000000000,hypertension\n"


@pytest.fixture(scope="module")
def warehouse(tmp_path_factory):
    files = {"concept.csv": CONCEPTS, "concept_synonym.csv": SYNONYMS}
    with Store.open(imported(tmp_path_factory.mktemp("search"), files)) as opened:
        yield opened


def test_names_come_before_synonyms_words_and_slips_and_local_concepts_never_come(warehouse):
    found = search_concepts(warehouse, " HYPERTENSION ")
    assert [(c.id, c.match, c.standard) for c in found] == [
        (4, "name", False),
        (3, "synonym", True),
        (2, "near", True),
    ]


def test_domains_and_limit_narrow_the_search(warehouse):
    assert [c.id for c in search_concepts(warehouse, "hypertension", ["condition"], limit=2)] == [3, 2]


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("metfromin", [6]),
        ("diabetes, type 2", [8]),
        ("crohn's disease", [7]),
        ("tension", []),
        ("hypo", []),
        ("metform", [6]),
        ("%", []),
        ("x' OR '1'='1", []),
        (":text\\\x00", []),
    ],
)
def test_text_is_matched_as_text(warehouse, text, ids):
    assert [c.id for c in search_concepts(warehouse, text)] == ids


def test_a_name_that_lacks_a_word_scores_below_a_slip(warehouse):
    (lacking,), (slip,) = (search_concepts(warehouse, text) for text in ("severe crohn disease", "crhon disease"))
    assert (lacking.id, slip.id) == (7, 7)
    assert lacking.score < 0.5 < slip.score


def test_a_refresh_indexes_a_new_vocabulary_and_keeps_an_unchanged_one(tmp_path):
    site = imported(tmp_path, {"concept.csv": CONCEPTS})
    for change in (
        {"concept.csv": CONCEPTS + "9,Sjögren's syndrome,Condition,S\n"},
        {"person.csv": PERSON + "3,8507,1970\n"},
    ):
        write(tmp_path / "cdm", change)
        refresh_site(site)
        with Store.open(site) as refreshed:
            assert [c.id for c in search_concepts(refreshed, "sjogrens syndrome")] == [9]
