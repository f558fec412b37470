"""What the data lack or get wrong, the rule that settles it and how to mend it, in words for the site's own staff."""

from collections.abc import Iterator
from typing import NamedTuple

from site_agent.warehouse.catalog import Catalog
from site_agent.warehouse.mapping_report import INFERRED
from site_agent.warehouse.observed import DAYS_AFTER_DEATH, OLDEST

_EVENTS = {
    "condition_occurrence": "diagnoses",
    "drug_exposure": "drugs",
    "procedure_occurrence": "procedures",
    "measurement": "lab results",
    "visit_occurrence": "visits",
}
_ERAS = {"condition_occurrence": "condition_era", "drug_exposure": "drug_era"}
_ATHENA = "Run site-agent refresh with --vocabulary and a download from athena.ohdsi.org."

_DATES = "Check for placeholder dates, and --date-format."

# Each fault that a rule settles: what has it, the rule, and the mend.
_OF_PERSONS = {
    "repeated": ("Persons listed more than once", "each counts once", "List each person once."),
    "contradicted": (
        "Persons whose rows disagree on sex, race, ethnicity or birth",
        "what is in dispute is unknown",
        "List each person once.",
    ),
    "odd_birth": (
        f"Persons whose birth is a placeholder, no date, after their observation or over {OLDEST} years before its end",
        "what cannot be right is unknown, and a day beyond the month is its last",
        "Correct year_of_birth, month_of_birth and day_of_birth.",
    ),
    "odd_death": (
        "Persons with a death that is undated, a placeholder, before birth or in the future",
        "that date is passed over",
        "Correct death_date, and leave the living out of death.",
    ),
    "outlived_death": (
        f"Persons with visits on several days over {DAYS_AFTER_DEATH} days after a death",
        "that date is passed over",
        "Check how deaths are linked to persons.",
    ),
    "several_deaths": (
        "Persons with several dates of death",
        "the earliest that is not before observation counts",
        "Keep the most reliable.",
    ),
    "no_start": (
        "Persons with an observation period whose start is missing or a placeholder",
        "it starts with the data, on {first}",
        "Start it at enrolment, or with the person's first record.",
    ),
    "no_end": (
        "Persons with an observation period that has no end, or one after the data end",
        "it ends with the data, on {last}",
        "If they end on another day, state it as cdm_source.source_release_date.",
    ),
    "before_birth": ("Persons observed before birth", "observation starts at birth", "Correct one of the two."),
    "after_death": (
        f"Persons observed over {DAYS_AFTER_DEATH} days after death",
        "observation ends at death",
        "Correct one of the two.",
    ),
    "unusable_period": (
        "Persons with an observation period that ends before it starts, or lies outside their life or the data",
        "no study counts that period",
        "Correct its dates.",
    ),
    "merged": ("Persons with observation periods that overlap or touch", "they are merged", "Merge them."),
}
_OF_ROWS = {
    "ageless": ("Persons without a usable birth", "their age is unknown", "Fill year_of_birth."),
    "sexless": (
        "Persons recorded as neither female nor male",
        "their sex is unknown",
        "If that is too many, map gender_concept_id to 8532 and 8507.",
    ),
    "orphan": (
        "Rows of {table} whose person is not in person",
        "no study counts them",
        "Let both tables cover the same persons.",
    ),
    "undated": ("Rows of {table} without a date", "no study counts them", "Fill their dates."),
    "placeholder": ("Rows of {table} dated with a placeholder or in the future", "no study counts them", _DATES),
    "before_birth": ("Rows of {table} dated before birth", "no study counts them", _DATES),
    "after_death": (
        f"Rows of {{table}} over {DAYS_AFTER_DEATH} days after death",
        "they are outside observation",
        "Check death_date.",
    ),
    "never_ends": (
        "Rows of {table} that end in the far future",
        "they last for their days' supply, or else until the data end",
        "Give the real end, where there is one.",
    ),
    "reversed": ("Rows of {table} whose end is a placeholder or before their start", "that end is passed over", _DATES),
    "uncoded": ("Rows of {table} without a concept", "a search by concept misses them", "Map their source codes."),
    "died_there": (
        "Stays that end in the death of a person who has no date of death",
        "those deaths do not count",
        "Add them to death.",
    ),
}


class Finding(NamedTuple):
    fault: str
    mend: str
    fatal: bool = False


def findings(catalog: Catalog) -> list[Finding]:
    kinds = _missing_tables, _unsound_timelines, _vocabulary_gaps, _doubtful_rows, _mapping_gaps
    return [one for kind in kinds for one in kind(catalog)]


def _mapping_gaps(catalog: Catalog) -> Iterator[Finding]:
    if not (report := catalog.mapped):
        return
    if report.inferred_periods:
        yield Finding(f"{INFERRED.capitalize()}, which raises rates.", "Map a table of enrolment, if there is one.")
    for gap in filter(None, map(report.much_unmapped, report.unmapped)):
        yield Finding(f"{gap.capitalize()}: studies miss them.", "site-agent map MAPPING lists the commonest.")


def _missing_tables(catalog: Catalog) -> Iterator[Finding]:
    rows = catalog.rows
    mend = "Add the table to the export."
    if catalog.layout is not None:
        mend = "Fill the table, or add a view of that name, and let this role select from it."
    elif catalog.mapped:
        mend = "If the source has such rows, add an entry for them to the mapping file."
    if not rows["person"]:
        yield Finding("No persons: the site can answer no study.", mend, fatal=True)
    if not rows["observation_period"]:
        fault = "No observation_period: nobody counts as observed, so the site can answer no study."
        yield Finding(fault, mend, fatal=True)
    if not rows["death"]:
        yield Finding("No death table: death cannot be an outcome, and does not end follow-up.", mend)
    for table, subject in _EVENTS.items():
        if rows[table]:
            continue
        if table in _ERAS and rows[_ERAS[table]]:
            yield Finding(f"Only {_ERAS[table]}, no {table}: a study of {subject} must ask for the era table.", mend)
        else:
            yield Finding(f"No {table}: studies that need {subject} cannot be answered.", mend)
    if rows["measurement"] and not catalog.has_units["measurement"]:
        yield Finding("No units in measurement: a threshold on a lab value cannot be applied.", "Fill unit_concept_id.")


def _unsound_timelines(catalog: Catalog) -> Iterator[Finding]:
    if catalog.version < 3:
        fault = "The store was made by site-agent 0.1.0, which left out person.death_datetime, and is slower to study."
        yield Finding(fault, "Run site-agent refresh.")
    if not catalog.timeline:
        return
    persons, extent = catalog.timeline.persons, catalog.timeline.extent
    for name, (fault, rule, mend) in _OF_PERSONS.items():
        if count := persons[name]:
            yield Finding(f"{fault} ({count:,}): {rule.format(first=extent.first, last=extent.last)}.", mend)
    if catalog.rows["death"] and not persons["dead"]:
        yield Finding("No death has a possible date: none ends follow-up.", "Correct death_date.")
    if (count := persons["unobserved"]) and catalog.rows["observation_period"]:
        yield Finding(
            f"Persons without a usable observation period ({count:,} of {persons['all']:,}): no study counts them.",
            "Give each person a period with a start and an end.",
            fatal=count == persons["all"],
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
            "Run site-agent refresh with the --vocabulary that the data were mapped with.",
        )


def _doubtful_rows(catalog: Catalog) -> Iterator[Finding]:
    for name, (fault, rule, mend) in _OF_ROWS.items():
        for table, count in catalog.faulty_rows.get(name, {}).items():
            yield Finding(f"{fault.format(table=table)} ({count:,}): {rule}.", mend)
