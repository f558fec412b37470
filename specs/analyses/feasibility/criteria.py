"""What a trial's criteria read, and the months that are counted, which both ends must work out alike."""

import datetime
from collections.abc import Iterator
from dataclasses import dataclass

from specs.language.dates import add_months
from specs.language.labels import calendar_label
from specs.language.model import EventSet, Facts, InUnit, Nearby, Node, Own, Study, Summary, offset
from specs.language.omop import TABLES
from specs.language.structure import closes_by, leaves, names_used, reachable

MONTHS = 12  # over which newly eligible patients are counted
_HINDSIGHT = 14  # days: so few take under 5% from a year's pace
_READINGS = ("value", "times_high", "times_low")


@dataclass(frozen=True)
class Lab:
    """A result on which a criterion rests, and where it is sought."""

    events: str
    line: int  # of the cohort's `where`, from 0
    window: Nearby
    field: str
    unit: InUnit | None


def month_ends(day: datetime.date) -> list[datetime.date]:
    """That day, and the same day of each month before it, back to a year earlier."""
    return [add_months(day, -n) for n in range(MONTHS + 1)]


def month_labels(day: datetime.date) -> list[str]:
    """Of the year up to that day, latest first. A month is called after the one in which it ends."""
    return [calendar_label("month", end) for end in month_ends(day)[:MONTHS]]


def criteria_nodes(study: Study) -> list[Node]:
    """The parts of the criteria, and of their variables, which are all about the cohort's own anchor."""
    return reachable(study, study.cohort.where, sections=("variables",))


def is_after_entry(node: Node) -> bool:
    """Whether a part of a criterion may read what happens after the entry event starts."""
    if isinstance(node, Nearby):
        days = (day for day in (*node.days, *node.ends) if day is not None)
        return not closes_by(node, 0) or any(offset(day).origin == "observation_end" for day in days)
    if isinstance(node, Facts):
        return bool(node.observed and node.observed.after)
    return isinstance(node, Own) and node.field == "observed_after"


def reads_past_entry(study: Study) -> bool:
    return bool(study.cohort.sources) and any(map(is_after_entry, criteria_nodes(study)))


def needs_hindsight(study: Study) -> bool:
    """Whether a named set's events depend on records made after them.

    Named sets are worked out once, on today's data, so such criteria cannot be judged as of an earlier month.
    """

    def is_late(node: Node, events: EventSet) -> bool:
        if isinstance(node, Facts) and node.length:
            lasts = any(limit > _HINDSIGHT for _, limit in node.length.limits())
            if lasts and any(study.events[name].episodes for name in events.sources):
                return True
        if events is study.cohort:
            return False
        if isinstance(node, Nearby):
            in_stay = node.same_visit or node.days[1] == "end"
            return not in_stay and not closes_by(node, _HINDSIGHT)
        return isinstance(node, Facts) and bool(node.observed and node.observed.after > _HINDSIGHT)

    sets = [one for one in reachable(study, study.cohort) if isinstance(one, EventSet)]
    if any(one.pick == "last" for one in sets if one is not study.cohort):
        return True
    return any(is_late(node, one) for one in sets for node in reachable(study, one.where, sections=("variables",)))


def coded_sets(study: Study, part: object) -> list[str]:
    """The sets of a cohort or a criterion that are read from tables by their concepts."""
    nodes = reachable(study, part)
    return [name for name, one in study.events.items() if one.concepts and any(one is node for node in nodes)]


def results_needed(study: Study) -> list[Lab]:
    """Each use of a test result in the criteria."""
    return [
        Lab(name, n, Nearby(days=node.days, anywhere=node.anywhere), field, unit)
        for n, line in enumerate(study.cohort.where)
        for node in reachable(study, line, sections=("variables",))
        for section, name in names_used(node, study)
        if section == "events" and isinstance(node, Nearby) and _has_values(study, name)
        for field, unit in _readings(study, node, study.events[name])
    ]


def labs(study: Study) -> dict[str, Lab]:
    """The first use of each event set that holds results."""
    found: dict[str, Lab] = {}
    for lab in results_needed(study):
        found.setdefault(lab.events, lab)
    return found


def is_test(study: Study, name: str) -> bool:
    """Whether a set holds what a trial can measure at screening, so that no site needs to have it on record."""
    read = leaves(study, study.events[name])
    return name in labs(study) or (bool(read) and all(leaf.table == ("measurement",) for leaf in read))


def _has_values(study: Study, name: str) -> bool:
    return all("value" in TABLES[table].columns for leaf in leaves(study, study.events[name]) for table in leaf.table)


def _readings(study: Study, node: Nearby, events: EventSet) -> Iterator[tuple[str, InUnit | None]]:
    for one in (node, *reachable(study, events)):
        if isinstance(one, Summary) and one.reads_field and one.field in _READINGS:
            yield one.field, one if one.field == "value" else None
        elif isinstance(one, Facts):
            yield from ((key, one.value if key == "value" else None) for key, _ in one.given() if key in _READINGS)


def looks_ahead(node: Node) -> bool:
    """Whether it needs days after the screening date. An open window does not: observation is cut at that date."""
    if isinstance(node, Facts):
        return bool((node.observed and node.observed.after) or node.gap or node.change)
    if not isinstance(node, Nearby):
        return False
    later = any(
        day is not None and offset(day).days > 0 and offset(day).origin != "observation_start" for day in node.days
    )
    return later or (node.anywhere and not closes_by(node, 0))
