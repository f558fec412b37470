"""Facts about a study that several lints need, such as its entry sets and the dates that bound a set."""

import datetime
from collections.abc import Callable
from functools import cache
from typing import TypeVar

from specs.analyses.compare import Compare
from specs.analyses.incidence import Incidence
from specs.analyses.prevalence import Prevalence
from specs.analyses.risk import Risk
from specs.analyses.survival import Survival
from specs.language.definitions import Definition, definition_of, definitions
from specs.language.model import ConceptSet, Criterion, EventSet, Facts, Has, Nearby, OnDate, Study, fixed
from specs.language.structure import are_deaths, closes_by, leaves, required, sets_named

Followed = Risk | Survival | Incidence | Compare
Mark = TypeVar("Mark")
OPEN = datetime.date.min, datetime.date.max


def outcomes(analysis: Followed | Prevalence) -> tuple[str, ...]:
    return analysis.outcome if isinstance(analysis, Compare) else (analysis.outcome,)


def common_mark(study: Study, events: EventSet, mark: Callable[[Definition], Mark]) -> Mark | None:
    """A library property, such as `sex`, if all its concept sets agree on it. The hub has no vocabulary to ask."""
    marks: set[Mark | None] = set()
    for leaf in leaves(study, events):
        listing = [_definitions_in(study.concepts[name]) for name in leaf.concepts]
        if not (listing and all(listing)):
            return None
        marks.update(mark(known) for found in listing for known in found)
    return marks.pop() if len(marks) == 1 else None


def _definitions_in(concepts: ConceptSet) -> list[Definition]:
    """The library's definitions behind a concept set. Concepts that the library does not list are ignored."""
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


def is_visit(study: Study, events: EventSet) -> bool:
    """Whether its events are visits, or diagnoses at a kind of visit, as admissions are. These recur by nature."""
    if all(table.startswith("visit") for leaf in leaves(study, events) for table in leaf.table):
        return True
    lines = [line for one in entry_sets(study, events) for line in required(one.where)]
    return any(
        (isinstance(line, Facts) and line.visit_type)
        or (isinstance(line, Has) and line.same_visit and is_visit(study, study.events[line.has]))
        for line in lines
    )


def dates(study: Study, events: EventSet) -> tuple[datetime.date, datetime.date]:
    """The first and last day on which the spec lets a set's events start."""
    shifted = events.shift.start if events.shift else 0
    if isinstance(shifted, datetime.date):
        return shifted, shifted
    if shifted:
        return OPEN
    spans = [OPEN]
    if sources := [dates(study, study.events[name]) for name in events.sources]:
        spans.append((min(first for first, _ in sources), max(last for _, last in sources)))
    if isinstance(events.entry, OnDate):
        spans.append((events.entry.first_day, fixed(events.entry.date)))
    if events is study.cohort and study.period:
        spans.append((fixed(study.period.from_ or OPEN[0]), fixed(study.period.to or OPEN[1])))
    for one in (line.date for line in required(events.where) if isinstance(line, Facts) and line.date):
        last = fixed(one.lt) - datetime.timedelta(days=1) if one.lt and one.lt != OPEN[0] else one.le or one.eq
        spans.append((fixed(one.ge or one.gt or one.eq or OPEN[0]), fixed(last or OPEN[1])))
    return max(first for first, _ in spans), min(last for _, last in spans)


def sees_past(study: Study, node: Nearby, day: int) -> bool:
    """Whether a criterion or variable can read events that start more than `day` days after the index date."""
    moves_index = any(events.shift and events.shift.start for events in entry_sets(study, study.cohort))
    nothing_follows = are_deaths(study, study.cohort) and not moves_index
    if node.same_visit or closes_by(node, day) or nothing_follows:
        return False
    sets = [study.events[name] for name in sets_named(study, node)]
    first_index = dates(study, study.cohort)[0]
    return any((dates(study, events)[1] - first_index).days > day for events in sets)
