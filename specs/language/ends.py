"""Where a study reads the end of an event, and which end that is in a cohort."""

from collections.abc import Iterator

from specs.language.model import ANY_TIME, Analysis, EventSet, Facts, Nearby, Node, Own, Study, Summary, offset
from specs.language.model.base import origin_of
from specs.language.structure import in_use, reachable, sets_named


def keeps_own_end(study: Study, events: EventSet) -> bool:
    """Whether `end` means the end of the entry event, as it does in a cohort that states no exit.

    Such a set has two ends: that one, and the day on which follow-up stops.
    """
    if events.exit or events.episodes or (events.shift and events.shift.end != "end"):
        return False
    return any(events.entry or keeps_own_end(study, study.events[name]) for name in events.sources)


def ends_at_discharge(study: Study) -> bool:
    """Whether follow-up ends with a visit. The discharged are then not lost: the whole visit was seen."""
    cohort, exit = study.cohort, study.cohort.exit
    if not exit or exit.censor or (cohort.shift and cohort.shift.end != "end"):
        return False
    if exit.end_of:
        return exit.day is None and _ends_with_visit(study, exit.end_of)
    return exit.day == "end" and any(_ends_with_visit(study, name) for name in cohort.sources)


def _ends_with_visit(study: Study, name: str) -> bool:
    events = study.events[name]
    if events.entry or events.subtract or (events.shift and events.shift.end != "end"):
        return False
    return all(table.startswith("visit") for table in events.table) and all(
        _ends_with_visit(study, one) for one in events.sources
    )


def reads_own_end(study: Study) -> bool:
    """Whether any part of the study reads the end of an entry event in a set that `keeps_own_end`."""
    return any(keeps_own_end(study, events) for events in _ends_read(study))


def _ends_read(study: Study) -> Iterator[EventSet]:
    if reads_anchor_end(study, study.by, study.analyses):
        yield study.cohort
    for node in in_use(study):
        if _reads_others_end(node):
            yield from (study.events[name] for name in sets_named(study, node))
        if not isinstance(node, EventSet):
            continue
        if reads_anchor_end(study, node.where) or _from_end(node.exit and node.exit.day):
            yield from (study.events[name] for name in node.sources)
        if (shift := node.shift) and _from_end(shift.start, shift.end != "end" and shift.end):
            yield node.replace(shift=None, episodes=None)


def _from_end(*days: object) -> bool:
    return any(isinstance(day, str) and not origin_of(day) and offset(day).origin == "end" for day in days)


def reads_anchor_end(study: Study, *parts: object) -> bool:
    return any(
        (isinstance(node, Facts) and (node.length or node.end_date or node.gap))
        or (isinstance(node, Own) and node.field == "length")
        or (isinstance(node, Nearby) and _from_end(*node.days, *node.ends))
        for node in reachable(study, *parts, sections=("variables",))
    )


def _reads_others_end(node: Node) -> bool:
    return (
        (isinstance(node, Nearby) and node.ends != ANY_TIME)
        or (isinstance(node, Summary) and node.field == "length")
        or (isinstance(node, Analysis) and node.reads_ends)
    )
