"""A batch of histories as the columns of OMOP tables. Dates are still day numbers."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from site_agent.synth import charts
from site_agent.synth.catalogue import CONCEPTS, ID, source_code
from site_agent.synth.events import NEVER, Array, Events, concat, day_of, events, key, look_up, take
from site_agent.synth.histories import Histories
from site_agent.synth.illness import OUTPATIENT
from site_agent.synth.output import Columns
from site_agent.synth.people import Batch
from site_agent.synth.reference import GENERALIST, ONCOLOGIST, SPECIALIST
from site_agent.warehouse.cdm import TABLES

ICD10_FROM = day_of(2015, 10, 1)
PERSISTENCE = 30  # the longest gap within an era, in days
RECORD = ID["Health record"]


def tables(people: Batch, lived: Histories, persons_before: int, visits_before: int) -> Iterator[tuple[str, Columns]]:
    for name, rows, columns in _clinical(people, lived, persons_before):
        if "visit_occurrence_id" in TABLES[name].types and name != "visit_occurrence":
            columns |= _visit_links(rows, lived.visits, visits_before)
        yield name, {"person_id": persons_before + 1 + rows["person"], **columns}


def _clinical(people: Batch, lived: Histories, persons_before: int) -> Iterator[tuple[str, Events, Columns]]:
    everyone = {"person": people.everyone}
    yield "person", everyone, _person(people) | {"person_source_value": charts.record_numbers(people, persons_before)}
    yield "person_name", everyone, charts.names(people)
    yield "observation_period", *_periods(people)
    dead = take(events(people.everyone, people.death), people.death < NEVER)
    yield "death", dead, {"death_date": dead["day"], "death_type_concept_id": RECORD}
    yield "visit_occurrence", lived.visits, _visits(people, lived.visits)

    conditions = {**lived.conditions, "end": _until(people, lived.conditions, lived.conditions["nights"])}
    yield "condition_occurrence", conditions, _conditions(conditions)
    yield "condition_era", *_eras(conditions, "condition", "condition_occurrence_count")
    drugs = {**lived.drugs, "end": _until(people, lived.drugs, lived.drugs["supply"] - 1)}
    yield "drug_exposure", drugs, _drugs(drugs)
    yield "drug_era", *_eras({**drugs, "concept": drugs["drug"]}, "drug", "drug_exposure_count")

    yield "procedure_occurrence", lived.procedures, _dated(lived.procedures, "procedure")
    yield "measurement", lived.measurements, _measurements(lived.measurements)
    yield "observation", lived.observations, _dated(lived.observations, "observation")
    noted, notes = charts.notes(people, lived.visits)
    yield "note", noted, notes | {"note_type_concept_id": RECORD}


def _person(people: Batch) -> Columns:
    birth = people.birth.astype("datetime64[D]")
    month = birth.astype("datetime64[M]")
    return {
        "gender_concept_id": np.where(people.female, ID["Female"], ID["Male"]),
        "year_of_birth": month.astype(np.int64) // 12 + 1970,
        "month_of_birth": month.astype(np.int64) % 12 + 1,
        "day_of_birth": (birth - month).astype(np.int64) + 1,
        "race_concept_id": people.race,
        "ethnicity_concept_id": np.where(people.hispanic, ID["Hispanic"], ID["Not Hispanic"]),
    }


def _periods(people: Batch) -> tuple[Events, Columns]:
    periods = people.observed(concat(events(people.everyone, day) for day in (people.start, people.returns)))
    return periods, {
        "observation_period_start_date": periods["day"],
        "observation_period_end_date": people.period_end(periods),
        "period_type_concept_id": RECORD,
    }


def _until(people: Batch, rows: Events, days: Array) -> Array:
    return np.asarray(np.minimum(rows["day"] + days, people.period_end(rows)))


def _visits(people: Batch, visits: Events) -> Columns:
    return {
        "visit_concept_id": visits["setting"],
        "visit_start_date": visits["day"],
        "visit_end_date": _until(people, visits, visits["nights"]),
        "visit_type_concept_id": RECORD,
        "provider_id": _provider(visits),
    }


def _provider(visits: Events) -> Array:
    """A visit's "concept" is the diagnosis that brought the person in, or 0 for routine care."""
    cancers = [concept.id for concept in CONCEPTS.values() if concept.name.endswith(" cancer")]
    outpatient = visits["setting"] == OUTPATIENT
    doctor = np.where(np.isin(visits["concept"], cancers) & outpatient, ONCOLOGIST, SPECIALIST)
    return np.where(visits["concept"] == 0, GENERALIST, doctor)


def _visit_links(rows: Events, visits: Events, visits_before: int) -> Columns:
    """The visit on each record's day, and its provider. A refill has none."""
    keys, wanted = key(visits), key(rows)
    position = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
    unlinked = keys[position] != wanted
    return {
        "visit_occurrence_id": pa.array(visits_before + 1 + position, mask=unlinked),
        "provider_id": pa.array(_provider(visits)[position], mask=unlinked),
    }


def _conditions(rows: Events) -> Columns:
    icd9 = look_up(rows["concept"], lambda concept: source_code(concept, "ICD9CM"))
    icd10 = look_up(rows["concept"], lambda concept: source_code(concept, "ICD10CM"))
    source = np.where((icd10 != 0) & (rows["day"] >= ICD10_FROM), icd10, icd9)
    return {
        "condition_concept_id": rows["concept"],
        "condition_start_date": rows["day"],
        "condition_end_date": pa.array(rows["end"], mask=rows["nights"] == 0),
        "condition_type_concept_id": RECORD,
        "condition_source_concept_id": source,
        "condition_source_value": _codes(source),
    }


def _drugs(rows: Events) -> Columns:
    source = look_up(rows["concept"], lambda concept: source_code(concept, "NDC"))
    return {
        "drug_concept_id": rows["concept"],
        "drug_exposure_start_date": rows["day"],
        "drug_exposure_end_date": rows["end"],
        "drug_type_concept_id": ID["Prescription record"],
        "days_supply": rows["supply"],
        "quantity": rows["quantity"],
        "drug_source_concept_id": source,
        "drug_source_value": _codes(source),
    }


def _measurements(rows: Events) -> Columns:
    return _dated(rows, "measurement") | {
        "measurement_type_concept_id": ID["Laboratory record"],
        "value_as_number": rows["value"],
        "unit_concept_id": rows["unit"],
        "unit_source_value": _codes(rows["unit"]),
        "range_low": rows["low"],
        "range_high": rows["high"],
    }


def _dated(rows: Events, prefix: str) -> Columns:
    return {
        f"{prefix}_concept_id": rows["concept"],
        f"{prefix}_date": rows["day"],
        f"{prefix}_type_concept_id": RECORD,
    }


def _eras(records: Events, prefix: str, count_column: str) -> tuple[Events, Columns]:
    """Joins a person's records of one concept into eras."""
    records = take(records, np.lexsort((records["day"], records["concept"], records["person"])))
    day = records["day"]
    other = (np.diff(records["person"], prepend=-1) != 0) | (np.diff(records["concept"], prepend=-1) != 0)
    # Each person and concept gets a stretch of the number line, so one running maximum serves them all.
    offset = np.cumsum(other) * 2**16
    reach = np.maximum.accumulate(records["end"] + offset) - offset
    first = np.flatnonzero(other | (day > np.roll(reach, 1) + PERSISTENCE))
    count = np.diff(first, append=len(day))
    rows = take(records, first)
    return rows, {
        f"{prefix}_concept_id": rows["concept"],
        f"{prefix}_era_start_date": rows["day"],
        f"{prefix}_era_end_date": reach[first + count - 1],
        count_column: count,
    }


def _codes(concepts: Array) -> "pa.Array[pa.StringScalar]":
    distinct, position = np.unique(concepts, return_inverse=True)
    return pa.array([CONCEPTS[c].code if c else None for c in distinct], pa.string()).take(position)
