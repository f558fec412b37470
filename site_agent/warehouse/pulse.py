"""What is asked of a live warehouse around every study. It reads no event table beyond its first row."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache

import pyarrow as pa

from site_agent.warehouse.sql import Sql, sql, union
from specs.omop import TABLES

Fetch = Callable[[Sql], pa.Table]

STUDIED = ("person", "provider", *(table.cdm_name for table in TABLES.values()))

_OPENS, _CLOSES = "observation_period_start_date", "observation_period_end_date"
_STARTS = f"days_from(CAST('1900-01-01' AS DATE), {_OPENS})"
_RELEASED = {"released": ("MAX(COALESCE(source_release_date, cdm_release_date))", "cdm_source")}
_POPULATION = {
    "persons": ("COUNT(*)", "person"),
    "periods": (f"SUM(CAST({_STARTS} AS BIGINT) * 10007 + days_from({_OPENS}, {_CLOSES}))", "observation_period"),
}
_VOCABULARY = {
    "edition": ("MAX(vocabulary_version)", "vocabulary WHERE vocabulary_id = 'None'"),
    "vocabularies": ("COUNT(*)", "vocabulary"),
    "newest": ("MAX(concept_id)", "concept"),
}


@dataclass(frozen=True)
class Pulse:
    filled: frozenset[str]  # the tables with rows
    released: str | None
    population: str  # it changes when persons or their observation periods do
    vocabulary: str  # and this, with a new edition or a new local concept


def pulse(fetch: Fetch) -> Pulse:
    found = _ask(fetch, _RELEASED | _POPULATION | _VOCABULARY | _first_rows(STUDIED))
    filled = frozenset(name for name in STUDIED if found[name])
    return Pulse(filled, found["released"], _joined(found, _POPULATION), _joined(found, _VOCABULARY))


def vocabulary_mark(fetch: Fetch) -> str:
    return _joined(_ask(fetch, _VOCABULARY), _VOCABULARY)


def empty_among(fetch: Fetch, tables: Iterable[str]) -> list[str]:
    return [name for name, found in _ask(fetch, _first_rows(tables)).items() if not found]


def _first_rows(tables: Iterable[str]) -> dict[str, tuple[str, str]]:
    return {name: ("MAX(one)", f"(SELECT 1 AS one FROM {name} LIMIT 1) AS t") for name in tables}


def _joined(found: dict[str, str | None], names: Iterable[str]) -> str:
    return repr([found[name] for name in names])


def _ask(fetch: Fetch, facts: dict[str, tuple[str, str]]) -> dict[str, str | None]:
    """Each fact is an aggregate and its rows. All are one statement."""
    found = {row["n"]: row["found"] for row in fetch(_query(*facts.values())).to_pylist()} if facts else {}
    return {name: found[n] for n, name in enumerate(facts)}


@cache
def _query(*facts: tuple[str, str]) -> Sql:
    template = "SELECT {} AS n, CAST({} AS TEXT) AS found FROM {}"
    query = union([sql(template.format(n, *fact)) for n, fact in enumerate(facts)])
    query.meta["recurring"] = True
    return query
