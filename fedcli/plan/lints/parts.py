"""What several lints ask of a study."""

from collections.abc import Callable
from functools import cache
from typing import TypeVar

from specs.library import Definition, definition_of, definitions
from specs.model import (
    Compare,
    ConceptSet,
    Criterion,
    EventSet,
    Incidence,
    Prevalence,
    Risk,
    Study,
    Survival,
)
from specs.structure import leaves, required

Followed = Risk | Survival | Incidence | Compare
Mark = TypeVar("Mark")


def outcomes(analysis: Followed | Prevalence) -> tuple[str, ...]:
    return analysis.outcome if isinstance(analysis, Compare) else (analysis.outcome,)


def common_mark(study: Study, events: EventSet, mark: Callable[[Definition], Mark]) -> Mark | None:
    """The library's mark that all of its concept sets share, if any. The hub has no vocabulary to ask."""
    marks: set[Mark | None] = set()
    for leaf in leaves(study, events):
        listing = [_definitions_in(study.concepts[name]) for name in leaf.concepts]
        if not (listing and all(listing)):
            return None
        marks.update(mark(known) for found in listing for known in found)
    return marks.pop() if len(marks) == 1 else None


def _definitions_in(concepts: ConceptSet) -> list[Definition]:
    """A concept that the library does not list is taken to be like the others."""
    if whole := definition_of(concepts):
        return [whole]
    return [_narrowest()[item.id] for item in concepts.include if item.id in _narrowest()]


@cache
def _narrowest() -> dict[int, Definition]:
    """The smallest definition that lists each concept, since that says the most about it."""
    widest_first = sorted(definitions().values(), key=lambda known: -len(known.include))
    return {int(concept): known for known in widest_first for concept in known.include}


def entry_sets(study: Study, events: EventSet) -> list[EventSet]:
    """The cohort, and the chain of single sets from which its entries come."""
    return [events, *(entry_sets(study, study.events[events.sources[0]]) if len(events.sources) == 1 else [])]


def requirements(study: Study) -> list[Criterion]:
    return [line for events in entry_sets(study, study.cohort) for line in required(events.where)]


def same_records(study: Study, one: EventSet, other: EventSet) -> bool:
    def read(events: EventSet) -> set[tuple[str, str]]:
        return {(table, name) for leaf in leaves(study, events) for table in leaf.table for name in leaf.concepts}

    return bool(read(one) & read(other))
