"""Works out a catalog from a store, and from the warehouse if the patient tables are in one."""

from functools import partial
from typing import Any

import duckdb

from site_agent.warehouse.catalog import Catalog, Provenance, release_of
from site_agent.warehouse.cdm import TABLES, VOCABULARY_TABLES
from site_agent.warehouse.dialects.duck import DUCKDB
from site_agent.warehouse.extent import Extent
from site_agent.warehouse.facts import EDITION, RELEASED, Fetch, ask, counts, first_of, sums
from site_agent.warehouse.observed import DAYS_AFTER_DEATH, DEATHS_IN_PERSON, SETTLED_TABLES, Timeline
from site_agent.warehouse.pulse import vocabulary_mark
from site_agent.warehouse.remote import Remote
from site_agent.warehouse.sql import among, column, sql, union
from site_agent.warehouse.store import add_timeline, fetch_from
from specs.language import omop

_MISDATED = ("placeholder", "before_birth", "never_ends")
_DIED_THERE = 4216643  # as the place to which a patient was discharged


def survey_store(store: duckdb.DuckDBPyConnection, provenance: Provenance) -> Catalog:
    """The catalog of a store that has the patient tables, to which it first adds the timeline."""
    deaths = DUCKDB.render(sql(DEATHS_IN_PERSON))
    store.execute(f"INSERT INTO death BY NAME {deaths} EXCEPT SELECT person_id, death_date FROM death")
    own = partial(fetch_from, store)
    return _survey(own, own, add_timeline(store), provenance)


def survey_warehouse(store: duckdb.DuckDBPyConnection, remote: Remote, provenance: Provenance) -> Catalog:
    remote.find_tidy()
    return _survey(partial(fetch_from, store), remote.fetch, remote.timeline, provenance)


def _survey(store: Fetch, patients: Fetch, timeline: Timeline, provenance: Provenance) -> Catalog:
    rows = counts(patients, {name: name for name in TABLES if name not in VOCABULARY_TABLES})
    rows |= counts(store, {name: name for name in VOCABULARY_TABLES})
    coded = [
        sql(f"SELECT DISTINCT {t.concept} FROM {t.name} WHERE {t.concept} <> 0")
        for t in TABLES.values()
        if t.concept and rows[t.name]
    ]
    used: set[Any] = set(patients(union(coded)).column(0).to_pylist()) if coded else set()
    known = sql("SELECT COUNT(DISTINCT concept_id) FROM concept WHERE :test", test=among(column("concept_id"), used))
    stated = stated_by(patients)
    hierarchy = first_of("concept_ancestor WHERE ancestor_concept_id <> descendant_concept_id")
    vocabulary = ask(store, {"hierarchy": hierarchy, "edition": EDITION})
    units = {name: first_of(f"{name} WHERE unit_concept_id <> 0") for name in ("measurement", "observation")}
    return Catalog(
        rows=rows,
        has_hierarchy=bool(vocabulary["hierarchy"]),
        has_units={name: bool(found) for name, found in ask(patients, units).items()},
        cdm_version=stated["cdm"],
        vocabulary_version=vocabulary["edition"] or stated["vocabulary"],
        release=release_of(stated["released"], provenance.imports),
        vocabulary_mark=None if provenance.layout is None else vocabulary_mark(patients),
        repeated_persons=rows["person"] - timeline.persons["all"],
        used_concepts=len(used),
        unknown_concepts=len(used) - store(known)[0][0].as_py(),
        **faults_in(patients, timeline, rows),
        **dict(provenance),
    )


def faults_in(patients: Fetch, timeline: Timeline, rows: dict[str, int]) -> dict[str, Any]:
    """The catalog's fields that tell of faults."""
    joined = "{} r LEFT JOIN people p ON p.person_id = r.person_id"
    tables = [name for name, table in TABLES.items() if "person_id" in table.types and rows[name] and name != "person"]
    tests = {name: _faults_of(name, timeline.extent) for name in tables}
    of_persons = {"ageless": "birth_date IS NULL", "sexless": "COALESCE(sex, 0) NOT IN (8507, 8532)"}
    found = sums(patients, {"people": of_persons} | {joined.format(name): tests[name] for name in tables})
    faulty: dict[str, dict[str, int]] = {}
    for table, place in {"person": "people", **{name: joined.format(name) for name in tables}}.items():
        for fault, count in found[place].items():
            if count:
                faulty.setdefault(fault, {})[table] = count
    misdated = " UNION ALL ".join(
        f"SELECT p.person_id FROM {joined.format(table)} WHERE {tests[table][fault]}"
        for fault in _MISDATED
        for table in faulty.get(fault, ())
    )
    persons = ask(patients, {"n": ("COUNT(DISTINCT person_id)", f"({misdated}) AS t")})["n"] if misdated else 0
    return {"timeline": timeline, "faulty_rows": faulty, "misdated_persons": int(persons or 0)}


def _faults_of(name: str, extent: Extent) -> dict[str, str]:
    """Tests of a row, `r`, beside its person, `p`."""
    tests = {"orphan": "p.person_id IS NULL"}
    table = next((one for one in omop.TABLES.values() if one.cdm_name == name), None)
    if not table or name in SETTLED_TABLES:
        return tests
    start = f"r.{table.start}"
    tests["undated"] = f"{start} IS NULL"
    if table.end:
        tests["never_ends"] = extent.never_ends(f"r.{table.end}")
        tests["reversed"] = (
            f"(r.{table.end} < {start} AND {extent.is_real(start)}) OR NOT {extent.is_given(f'r.{table.end}')}"
        )
    if name != "payer_plan_period":  # which may well begin before a birth, or next year
        tests["placeholder"] = f"NOT {extent.is_real(start)}"
        tests["before_birth"] = f"{extent.is_real(start)} AND {start} < p.birth_date"
        tests["after_death"] = f"{extent.is_real(start)} AND {start} > add_days(p.death_date, {DAYS_AFTER_DEATH})"
    if concept := TABLES[name].concept:
        tests["uncoded"] = f"COALESCE(r.{concept}, 0) = 0"
    if name == "visit_occurrence":
        tests["died_there"] = f"r.discharged_to_concept_id = {_DIED_THERE} AND p.death_date IS NULL"
    return tests


def stated_by(patients: Fetch) -> dict[str, str | None]:
    """What `cdm_source` says of the data."""
    versions = {name: (f"MAX({name}_version)", "cdm_source") for name in ("cdm", "vocabulary")}
    return ask(patients, {"released": RELEASED} | versions)
