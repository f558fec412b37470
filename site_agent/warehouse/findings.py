"""What an import found wanting, and what that costs, in words for the site's own staff."""

from collections.abc import Iterator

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


def findings(catalog: Catalog) -> list[str]:
    return [*_missing_tables(catalog), *_vocabulary_gaps(catalog), *_doubtful_rows(catalog)]


def _missing_tables(catalog: Catalog) -> Iterator[str]:
    rows = catalog.rows
    if not rows["person"]:
        yield "No persons: the site can answer no study."
    if not rows["observation_period"]:
        yield "No observation_period: nobody counts as observed, so the site can answer no study."
    if not rows["death"]:
        yield "No death table: death cannot be an outcome, and does not end follow-up."
    for table, subject in _EVENTS.items():
        if rows[table]:
            continue
        if table in _ERAS and rows[_ERAS[table]]:
            yield f"Only {_ERAS[table]}, no {table}: a study of {subject} must ask for the era table."
        else:
            yield f"No {table}: studies that need {subject} cannot be answered."
    if rows["measurement"] and not catalog.has_units["measurement"]:
        yield "No units in measurement: a threshold on a lab value cannot be applied."


def _vocabulary_gaps(catalog: Catalog) -> Iterator[str]:
    if not catalog.rows["concept"]:
        yield f"No vocabulary: concepts cannot be looked up by name or expanded. {_ATHENA}"
        return
    if not catalog.has_hierarchy:
        yield f"No hierarchy in concept_ancestor: a concept is found without its descendants. {_ATHENA}"
    if catalog.unknown_concepts:
        yield (
            f"{catalog.unknown_concepts:,} of the {catalog.used_concepts:,} concepts in use "
            f"({catalog.unknown_concepts / catalog.used_concepts:.1%}) are not in the vocabulary: "
            "their records are missed by a search for a broader concept."
        )


def _doubtful_rows(catalog: Catalog) -> Iterator[str]:
    if catalog.repeated_persons:
        yield f"Repeated ids in person ({catalog.repeated_persons:,}): each person counts once."
    for table, count in catalog.orphan_rows.items():
        yield f"Rows of {table} whose person is not in person ({count:,}): no study counts them."
    for table, count in catalog.undated_rows.items():
        yield f"Rows of {table} without a date ({count:,}): no study counts them."
