"""The days on which a person may come to meet a trial's criteria."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from specs.analyses.feasibility.criteria import criteria_nodes, is_after_entry
from specs.language.model import Facts, Nearby, Node, Own, Study, Summary, offset
from specs.language.structure import sets_named

_OLDEST = 150  # years


@dataclass(frozen=True)
class Turns:
    """What can turn a person eligible, so that a site screens each one on those days alone, and not on every day."""

    records: list[tuple[str, str, int]]  # an event set, the column of a date, and the days after it
    observed: list[int]  # days after observation starts
    ages: list[tuple[int, bool]]  # and whether that goes by the year of birth alone
    gradual: bool  # something changes from day to day, as `days_covered` does, so patients are screened monthly too


def turns(study: Study) -> Turns:
    """Read from the study's criteria. A visit after a long absence is a turn too, which the site adds."""
    nodes = criteria_nodes(study)
    facts = [node for node in nodes if isinstance(node, Facts)]
    if entry := study.cohort.sources:
        later = [node for node in nodes if is_after_entry(node)]
        records = {
            (entry[0], "start_date", days) for days in (0, *(one.observed.after for one in facts if one.observed))
        }
        records |= {(name, "start_date", 0) for node in later for name in sets_named(study, node)}
        return Turns(sorted(records), [0], [], any(map(_grows_after_entry, later)))
    records = {(name, *edge) for node in nodes for name in sets_named(study, node) for edge in _edges(node)}
    ages = {
        (min(max(age, 0), _OLDEST), one.age.by_year)
        for one in facts
        if one.age
        for _, limit in one.age.limits()
        for age in (math.ceil(limit), math.floor(limit) + 1)
    }
    observed = {0, *(one.observed.before for one in facts if one.observed)}
    return Turns(sorted(records), sorted(observed), sorted(ages), any(map(_is_gradual, nodes)))


def _edges(node: Node) -> Iterator[tuple[str, int]]:
    """When a record comes into a window that moves with the screening day, and when it leaves."""
    assert isinstance(node, Nearby)
    yield "start_date", 0
    for edge, window in (("start_date", node.days), ("end_date", node.ends)):
        for day, leaving in zip(window, (1, 0), strict=True):
            if day is not None and offset(day).origin != "observation_start":
                yield edge, leaving - offset(day).days


def _is_gradual(node: Node) -> bool:
    if isinstance(node, Facts):
        return bool(node.date or node.end_date)
    return isinstance(node, Own) or (isinstance(node, Summary) and node.take in ("days_covered", "days_to_first"))


def _grows_after_entry(node: Node) -> bool:
    if not isinstance(node, Nearby):
        return isinstance(node, Own)
    origins = {offset(day).origin for day in (*node.days, *node.ends) if day is not None}
    return "observation_end" in origins or getattr(node, "take", None) == "days_covered"
