"""Works out a catalog from a store, and from the warehouse if the patient tables are in one."""

from functools import partial
from typing import Any

import duckdb

from site_agent.warehouse.catalog import Catalog, Provenance, release_of
from site_agent.warehouse.cdm import TABLES, VOCABULARY_TABLES
from site_agent.warehouse.dialects.duck import DUCKDB
from site_agent.warehouse.facts import EDITION, RELEASED, Fetch, ask, counts, first_of
from site_agent.warehouse.observed import DERIVED
from site_agent.warehouse.pulse import vocabulary_mark
from site_agent.warehouse.remote import Remote
from site_agent.warehouse.sql import among, column, sql, union
from site_agent.warehouse.store import fetch_from

_OPENS, _CLOSES = "observation_period_start_date", "observation_period_end_date"
_NOT_IN = "{0} t WHERE NOT EXISTS (SELECT 1 FROM {1} p WHERE p.person_id = t.person_id)"
_OF_PERSONS = {
    "listed": "person WHERE person_id IS NOT NULL",
    "distinct": "people",
    "endless": f"observation_period WHERE {_OPENS} IS NOT NULL AND {_CLOSES} IS NULL",
    "reversed": f"observation_period WHERE {_CLOSES} < {_OPENS}",
    "unobserved": _NOT_IN.format("people", "periods"),
}


def survey_store(store: duckdb.DuckDBPyConnection, provenance: Provenance) -> Catalog:
    """Of a store that has the patient tables, to which it first adds `people` and `periods`."""
    for name, template in DERIVED.items():
        store.execute(f"CREATE TABLE {name} AS {DUCKDB.render(sql(template))} ORDER BY 1, 2")
    own = partial(fetch_from, store)
    return _survey(own, own, provenance)


def survey_warehouse(store: duckdb.DuckDBPyConnection, remote: Remote, provenance: Provenance) -> Catalog:
    return _survey(partial(fetch_from, store), remote.fetch, provenance)


def _survey(store: Fetch, patients: Fetch, provenance: Provenance) -> Catalog:
    def some(rows: dict[str, str]) -> dict[str, int]:
        return {name: n for name, n in counts(patients, rows).items() if n}

    rows = counts(patients, {name: name for name in TABLES if name not in VOCABULARY_TABLES})
    rows |= counts(store, {name: name for name in VOCABULARY_TABLES})
    clinical = [table for table in TABLES.values() if "person_id" in table.types and rows[table.name]]
    dates = {t.name: name for t in clinical for name in t.essential[::-1] if name.endswith("_date")}
    coded = [sql(f"SELECT DISTINCT {t.concept} FROM {t.name} WHERE {t.concept} <> 0") for t in clinical if t.concept]
    used: set[Any] = set(patients(union(coded)).column(0).to_pylist()) if coded else set()
    known = sql("SELECT COUNT(DISTINCT concept_id) FROM concept WHERE :test", test=among(column("concept_id"), used))
    persons, stated = counts(patients, _OF_PERSONS), stated_by(patients)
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
        repeated_persons=persons["listed"] - persons["distinct"],
        orphan_rows=some({t.name: _NOT_IN.format(t.name, "person") for t in clinical}),
        undated_rows=some({name: f"{name} WHERE {day} IS NULL" for name, day in dates.items()}),
        used_concepts=len(used),
        unknown_concepts=len(used) - store(known)[0][0].as_py(),
        endless_periods=persons["endless"],
        reversed_periods=persons["reversed"],
        unobserved_persons=persons["unobserved"],
        **dict(provenance),
    )


def stated_by(patients: Fetch) -> dict[str, str | None]:
    """What `cdm_source` says of the data."""
    versions = {name: (f"MAX({name}_version)", "cdm_source") for name in ("cdm", "vocabulary")}
    return ask(patients, {"released": RELEASED} | versions)
