"""The library's ids are real, its names are unambiguous, and it names what the demo hospitals hold."""

import re
from collections import defaultdict
from importlib.resources import files

from fedcli.plan.question import plan
from fedcli.plan.words import TERMINALS
from specs.library import definitions
from specs.spelling import name_key
from tests.fedcli.plan.vocabulary import concept, rows


def names(key):
    return (key.replace("_", " "), definitions()[key].name, *definitions()[key].aliases)


def test_every_concept_is_standard_and_in_its_tables_domain(shared):
    known = {int(row["concept_id"]): row for row in rows(shared / "vocab" / "CONCEPT.csv")}
    for key, definition in definitions().items():
        if definition.tables == ("measurement",):
            continue  # some are older or newer than this extract: see test_units.py
        for item in definition.concepts.include + definition.concepts.exclude:
            row = known[item.id]
            assert (row["standard_concept"], row["domain_id"].lower()) == ("S", *definition.tables), (key, item)
            if row["concept_class_id"] == "Ingredient":
                assert item.name == row["concept_name"].lower()


def test_a_name_stands_for_one_definition():
    owners = defaultdict(set)
    for key in definitions():
        assert re.fullmatch(r"[a-z0-9]+(_[a-z0-9]+)*", key)
        for name in names(key):
            owners[name_key(name)].add(key)
            assert name.lower() not in TERMINALS
    assert not {name: keys for name, keys in owners.items() if len(keys) > 1}
    assert not {"ms", "pe", "pd", "cp"} & set(owners)


def test_every_name_can_be_asked_about():
    for key in definitions():
        for name in names(key)[1:]:
            assert list(plan(f"How many patients had {name}?", None).study.concepts) == [key], name


def test_hypertension_is_found_at_either_depth_without_a_hierarchy():
    assert {316866, 320128} <= {item.id for item in definitions()["hypertension"].concepts.include}


def test_the_demo_hospitals_concepts_are_reached_by_name():
    catalogue = rows(files("site_agent.synth") / "concepts.tsv")

    def search(text, domains):
        found = [row for row in catalogue if row["name"].lower() == text]
        return [concept(int(row["concept_id"]), row["name"], row["kind"].title()) for row in found]

    kinds = ("condition", "ingredient", "vaccine", "measurement", "procedure", "visit", "observation")
    for row in catalogue:
        if row["kind"] in kinds:
            (concepts,) = plan(f"How many patients had {row['name']}?", search).study.concepts.values()
            assert int(row["concept_id"]) in {item.id for item in concepts.include}, row["name"]
