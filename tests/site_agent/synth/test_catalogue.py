import csv

import pytest

from site_agent.synth.catalogue import CONCEPTS, ID, lineage


def read(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


@pytest.fixture(scope="module")
def published(shared):
    return {int(row["concept_id"]): row for row in read(shared / "vocab" / "CONCEPT.csv")}


def test_every_id_has_its_published_domain_and_standing(published):
    ours = {c.id: (c.kind.domain, c.kind.standard or "") for c in CONCEPTS.values()}
    assert ours == {i: (published[i]["domain_id"], published[i]["standard_concept"]) for i in ours}


def test_source_codes_and_units_are_the_published_ones(published):
    coded = [c for c in CONCEPTS.values() if not c.code.startswith("demo-")]
    assert {c.id: (c.kind.vocabulary, c.code) for c in coded} == {
        c.id: (published[c.id]["vocabulary_id"], published[c.id]["concept_code"]) for c in coded
    }


def test_every_product_is_named_for_its_ingredient(published):
    products = [c for c in CONCEPTS.values() if c.kind.concept_class in ("Clinical Drug", "Branded Drug")]
    assert len(products) > 30
    for product in products:
        assert CONCEPTS[product.parent].name[:8] in published[product.id]["concept_name"].lower()


def test_names_are_unique_and_children_reach_their_ancestors():
    assert len(ID) == len(CONCEPTS)
    assert lineage(4193704) == [4193704, 201826, 201820]
    assert lineage(320128) == [320128, 316866]
