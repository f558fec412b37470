"""What is asked of a live warehouse around every study. It reads no event table beyond its first row."""

from collections.abc import Iterable
from dataclasses import dataclass

from site_agent.warehouse.extent import CLOSES, OPENS
from site_agent.warehouse.facts import EDITION, RELEASED, Fetch, ask, first_of
from site_agent.warehouse.remote import Remote
from specs.language.omop import STUDIED

_STARTS = f"days_from(CAST('1900-01-01' AS DATE), {OPENS})"
_POPULATION = {
    "persons": ("COUNT(*)", "person"),
    "periods": (f"SUM(CAST({_STARTS} AS BIGINT) * 10007 + days_from({OPENS}, {CLOSES}))", "observation_period"),
}
_VOCABULARY = {
    "edition": EDITION,
    "vocabularies": ("COUNT(*)", "vocabulary"),
    "newest": ("MAX(concept_id)", "concept"),
}


@dataclass(frozen=True)
class Pulse:
    filled: frozenset[str]  # the tables with rows
    released: str | None
    population: str  # it changes when persons or their observation periods do
    vocabulary: str  # and this, with a new edition or a new local concept


def pulse(remote: Remote) -> Pulse:
    facts = {"released": RELEASED} | _POPULATION | _VOCABULARY | {name: first_of(name) for name in STUDIED}
    found = ask(remote.fetch, facts, recurring=True)
    filled = frozenset(name for name in STUDIED if found[name])
    return Pulse(filled, found["released"], _joined(found, _POPULATION), _joined(found, _VOCABULARY))


def vocabulary_mark(fetch: Fetch) -> str:
    return _joined(ask(fetch, _VOCABULARY), _VOCABULARY)


def _joined(found: dict[str, str | None], names: Iterable[str]) -> str:
    return repr([found[name] for name in names])
