"""The concepts of the synthetic hospitals: real OMOP ids under plain names, in a small hierarchy."""

import csv
from dataclasses import dataclass
from importlib.resources import files
from typing import NamedTuple


class ConceptKind(NamedTuple):
    domain: str
    vocabulary: str
    concept_class: str
    standard: str | None = "S"


KINDS = {
    "none": ConceptKind("Metadata", "None", "Undefined", None),
    "cdm": ConceptKind("Metadata", "CDM", "CDM"),
    "sex": ConceptKind("Gender", "Gender", "Gender"),
    "race": ConceptKind("Race", "Race", "Race"),
    "ethnicity": ConceptKind("Ethnicity", "Ethnicity", "Ethnicity"),
    "visit": ConceptKind("Visit", "Visit", "Visit"),
    "type": ConceptKind("Type Concept", "Type Concept", "Type Concept"),
    "specialty": ConceptKind("Provider", "Medicare Specialty", "Physician Specialty"),
    "unit": ConceptKind("Unit", "UCUM", "Unit"),
    "observation": ConceptKind("Observation", "SNOMED", "Clinical Finding"),
    "condition": ConceptKind("Condition", "SNOMED", "Clinical Finding"),
    "procedure": ConceptKind("Procedure", "SNOMED", "Procedure"),
    "measurement": ConceptKind("Measurement", "LOINC", "Lab Test"),
    "class": ConceptKind("Drug", "ATC", "ATC 3rd", "C"),
    "ingredient": ConceptKind("Drug", "RxNorm", "Ingredient"),
    "product": ConceptKind("Drug", "RxNorm", "Clinical Drug"),
    "brand": ConceptKind("Drug", "RxNorm", "Branded Drug"),
    "vaccine": ConceptKind("Drug", "CVX", "CVX"),
    "ICD10CM": ConceptKind("Condition", "ICD10CM", "Billing code", None),
    "ICD9CM": ConceptKind("Condition", "ICD9CM", "Billing code", None),
    "NDC": ConceptKind("Drug", "NDC", "11-digit NDC", None),
}


@dataclass(frozen=True)
class DemoConcept:
    id: int
    kind: ConceptKind
    name: str
    parent: int | None  # for a source code, the standard concept that it maps to
    code: str
    synonyms: tuple[str, ...]


def _concept(row: dict[str, str]) -> DemoConcept:
    return DemoConcept(
        id=int(row["concept_id"]),
        kind=KINDS[row["kind"]],
        name=row["name"],
        parent=int(row["parent"]) if row["parent"] else None,
        code=row["code"] or f"demo-{row['concept_id']}",
        synonyms=tuple(filter(None, row["synonyms"].split(";"))),
    )


_LINES = files(__package__).joinpath("concepts.tsv").read_text(encoding="utf-8").splitlines()
CONCEPTS = {one.id: one for one in map(_concept, csv.DictReader(_LINES, delimiter="\t", restval=""))}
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
