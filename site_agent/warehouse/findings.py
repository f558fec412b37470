"""What an import found wanting, what that costs and how to mend it, in words for the site's own staff."""

from collections.abc import Iterator
from typing import NamedTuple

from site_agent.warehouse.catalog import Catalog

_EVENTS = {
    "condition_occurrence": "diagnoses",
    "drug_exposure": "drugs",
    "procedure_occurrence": "procedures",
    "measurement": "lab results",
    "visit_occurrence": "visits",
}
_ERAS = {"condition_occurrence": "condition_era", "drug_exposure": "drug_era"}
_ATHENA = "Import with --vocabulary and a download from athena.ohdsi.org."
_EXPORT = "Add the table to the export."


class Finding(NamedTuple):
    fault: str
    mend: str
    fatal: bool = False


def findings(catalog: Catalog) -> list[Finding]:
    return [*_missing_tables(catalog), *_unobserved(catalog), *_vocabulary_gaps(catalog), *_doubtful_rows(catalog)]


def _missing_tables(catalog: Catalog) -> Iterator[Finding]:
    rows = catalog.rows
    if not rows["person"]:
        yield Finding("No persons: the site can answer no study.", _EXPORT, fatal=True)
    if not rows["observation_period"]:
        fault = "No observation_period: nobody counts as observed, so the site can answer no study."
        yield Finding(fault, _EXPORT, fatal=True)
    if not rows["death"]:
        yield Finding("No death table: death cannot be an outcome, and does not end follow-up.", _EXPORT)
    for table, subject in _EVENTS.items():
        if rows[table]:
            continue
        if table in _ERAS and rows[_ERAS[table]]:
            yield Finding(f"Only {_ERAS[table]}, no {table}: a study of {subject} must ask for the era table.", _EXPORT)
        else:
            yield Finding(f"No {table}: studies that need {subject} cannot be answered.", _EXPORT)
    if rows["measurement"] and not catalog.has_units["measurement"]:
        yield Finding("No units in measurement: a threshold on a lab value cannot be applied.", "Fill unit_concept_id.")


def _unobserved(catalog: Catalog) -> Iterator[Finding]:
    if count := catalog.endless_periods:
        yield Finding(
            f"Observation periods without an end date ({count:,}): no study counts them.",
            "End an ongoing period on the date of the export.",
        )
    if count := catalog.reversed_periods:
        yield Finding(
            f"Observation periods that end before they start ({count:,}): no study counts them.",
            "Correct their dates in the export.",
        )
    persons = catalog.rows["person"] - catalog.repeated_persons
    if (count := catalog.unobserved_persons) and catalog.rows["observation_period"]:
        yield Finding(
            f"Persons without a usable observation period ({count:,} of {persons:,}): no study counts them.",
            "Give each person a period with a start and an end.",
            fatal=count == persons,
        )


def _vocabulary_gaps(catalog: Catalog) -> Iterator[Finding]:
    if not catalog.rows["concept"]:
        yield Finding("No vocabulary: concepts cannot be looked up by name or expanded.", _ATHENA)
        return
    if not catalog.has_hierarchy:
        yield Finding("No hierarchy in concept_ancestor: a concept is found without its descendants.", _ATHENA)
    if catalog.unknown_concepts:
        yield Finding(
            f"{catalog.unknown_concepts:,} of the {catalog.used_concepts:,} concepts in use "
            f"({catalog.unknown_concepts / catalog.used_concepts:.1%}) are not in the vocabulary: "
            "their records are missed by a search for a broader concept.",
            "Import the vocabulary that the data were mapped with.",
        )


def _doubtful_rows(catalog: Catalog) -> Iterator[Finding]:
    if count := catalog.repeated_persons:
        yield Finding(f"Repeated ids in person ({count:,}): each person counts once.", "Export each person once.")
    for table, count in catalog.orphan_rows.items():
        yield Finding(
            f"Rows of {table} whose person is not in person ({count:,}): no study counts them.",
            "Export both tables for the same persons.",
        )
    for table, count in catalog.undated_rows.items():
        yield Finding(f"Rows of {table} without a date ({count:,}): no study counts them.", "Fill their dates.")
