"""A search over a vocabulary's files."""

import csv
from collections import defaultdict
from functools import cache

from specs.protocol.messages import Concept
from specs.support.spelling import name_key


@cache
def rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def concept(id, name, domain, match="name", concept_class="Disorder", standard=True):
    return Concept(
        id=id, name=name, domain=domain, vocabulary="Test", concept_class=concept_class, standard=standard,
        match=match, score=1,
    )  # fmt: skip


def searcher(folder):
    usable = {row["concept_id"]: row for row in rows(folder / "CONCEPT.csv") if row["standard_concept"]}
    labels = defaultdict(list)
    for row in usable.values():
        labels[name_key(row["concept_name"])].append((row, "name"))
    for synonym in rows(folder / "CONCEPT_SYNONYM.csv"):
        if row := usable.get(synonym["concept_id"]):
            labels[name_key(synonym["concept_synonym_name"])].append((row, "synonym"))

    def search(text, domains):
        return [
            concept(int(row["concept_id"]), row["concept_name"], row["domain_id"], match, row["concept_class_id"],
                    row["standard_concept"] == "S")
            for row, match in labels.get(name_key(text), [])
            if row["domain_id"] in domains
        ]  # fmt: skip

    return search
