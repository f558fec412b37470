"""The concepts of the synthetic hospitals: real OMOP ids under plain names, in a small hierarchy."""

import csv
from dataclasses import dataclass
from importlib.resources import files
from typing import NamedTuple


class Kind(NamedTuple):
    domain: str
    vocabulary: str
    concept_class: str
    standard: str | None = "S"


KINDS = {
    "none": Kind("Metadata", "None", "Undefined", None),
    "cdm": Kind("Metadata", "CDM", "CDM"),
    "sex": Kind("Gender", "Gender", "Gender"),
    "race": Kind("Race", "Race", "Race"),
    "ethnicity": Kind("Ethnicity", "Ethnicity", "Ethnicity"),
    "visit": Kind("Visit", "Visit", "Visit"),
    "type": Kind("Type Concept", "Type Concept", "Type Concept"),
    "specialty": Kind("Provider", "Medicare Specialty", "Physician Specialty"),
    "unit": Kind("Unit", "UCUM", "Unit"),
    "observation": Kind("Observation", "SNOMED", "Clinical Finding"),
    "condition": Kind("Condition", "SNOMED", "Clinical Finding"),
    "procedure": Kind("Procedure", "SNOMED", "Procedure"),
    "measurement": Kind("Measurement", "LOINC", "Lab Test"),
    "class": Kind("Drug", "ATC", "ATC 3rd", "C"),
    "ingredient": Kind("Drug", "RxNorm", "Ingredient"),
    "product": Kind("Drug", "RxNorm", "Clinical Drug"),
    "brand": Kind("Drug", "RxNorm", "Branded Drug"),
    "vaccine": Kind("Drug", "CVX", "CVX"),
    "ICD10CM": Kind("Condition", "ICD10CM", "Billing code", None),
    "ICD9CM": Kind("Condition", "ICD9CM", "Billing code", None),
    "NDC": Kind("Drug", "NDC", "11-digit NDC", None),
}


@dataclass(frozen=True)
class DemoConcept:
    id: int
    kind: Kind
    name: str
    parent: int | None  # for a source code, the standard concept that it maps to
    code: str
    synonyms: tuple[str, ...]


def _read() -> dict[int, DemoConcept]:
    lines = files(__package__).joinpath("concepts.tsv").read_text(encoding="utf-8").splitlines()
    concepts = (
        DemoConcept(
            id=int(row["concept_id"]),
            kind=KINDS[row["kind"]],
            name=row["name"],
            parent=int(row["parent"]) if row["parent"] else None,
            code=row["code"] or f"demo-{row['concept_id']}",
            synonyms=tuple(filter(None, row["synonyms"].split(";"))),
        )
        for row in csv.DictReader(lines, delimiter="\t", restval="")
    )
    return {concept.id: concept for concept in concepts}


CONCEPTS = _read()
ID = {concept.name: concept.id for concept in CONCEPTS.values()}


def lineage(concept_id: int) -> list[int]:
    """The concept, then its parent, and so on upwards."""
    parent = CONCEPTS[concept_id].parent
    return [concept_id, *(lineage(parent) if parent else [])]


def in_depth(concept_id: int) -> int:
    """What a careful coder writes instead: the first child or product, if there is one."""
    children = (c.id for c in CONCEPTS.values() if c.parent == concept_id and c.kind.standard)
    return next(children, concept_id)


def source_code(concept_id: int, vocabulary: str) -> int:
    """The source concept that maps to this one, or 0."""
    return next((c.id for c in CONCEPTS.values() if (c.parent, c.kind.vocabulary) == (concept_id, vocabulary)), 0)
