"""The parts of a study that few persons meet, since that is how one person is singled out. For the steward alone.

It gives no counts: a decision that turned on whether one is 0 or 1 would itself answer the requester's question.
"""

import threading
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import get_args

import duckdb

from site_agent.compile.anchors import Anchors
from site_agent.compile.cohort import entries
from site_agent.compile.members import members
from site_agent.compile.statement import Relation
from site_agent.compile.tally import Headcount, Tally, aggregates, tally_query, totals_in
from site_agent.plan import StudyPlan
from site_agent.warehouse.drivers import WarehouseError
from site_agent.warehouse.sql import flag, sql
from specs.language.model import All, Criterion, EventSet, Groups, Not, walk
from specs.language.readback.criteria import criterion_text
from specs.language.readback.names import Names
from specs.language.readback.words import ENTRY, EVENT, SCREEN, Anchor
from specs.protocol.quantities import MEMBERS

SECONDS = 60
_AT_ONCE = 25  # parts in one query
_CRITERIA = tuple(get_args(one)[0] for one in get_args(get_args(Criterion)[0]))


@dataclass(frozen=True)
class _Part:
    anchors: Anchors  # the events that it is about
    words: str
    criterion: Criterion | None = None  # without one, the part is the anchors themselves


@dataclass(frozen=True)
class Rare:
    met_by_few: list[str]
    failed_by_few: list[str]  # two counts can then differ by those few
    unchecked: int  # parts for which there was no time, or whose query failed


def rare_parts(plan: StudyPlan, fewest: int, seconds: float = SECONDS) -> Rare:
    """Each criterion is counted alone, among the events that it is put to. Few is under `fewest` persons."""
    parts, counts, warehouse = list(_parts(plan)), list[tuple[int, int]](), plan.statement.local.warehouse
    is_late = threading.Event()

    def stop() -> None:
        is_late.set()
        while not has_ended.wait(0.1):  # an engine ignores what comes between two queries
            warehouse.interrupt()

    has_ended, timer = threading.Event(), threading.Timer(seconds, stop)
    timer.start()
    try:
        while len(counts) < len(parts) and not is_late.is_set():
            counts += _counted(plan, parts[len(counts) :][:_AT_ONCE])
    except (duckdb.Error, WarehouseError, MemoryError):
        pass  # the rest are reported as unchecked
    finally:
        has_ended.set()
        timer.cancel()
        timer.join()
    found = list(zip(parts, counts, strict=False))
    few = [part for part, (met, _) in found if met < fewest]
    opposites = {(part.anchors, Not(not_=part.criterion)) for part in few if part.criterion}  # they would say no more
    most = [
        part
        for part, (met, among) in found
        if met >= fewest and 0 < among - met < fewest and (part.anchors, _bare(part.criterion)) not in opposites
    ]
    return Rare([part.words for part in few], [part.words for part in most], len(parts) - len(counts))


def _bare(criterion: Criterion | None) -> Criterion | None:
    return criterion and criterion.replace(name=None, optional=False)


def _parts(plan: StudyPlan) -> Iterator[_Part]:
    study, statement, own, names = plan.study, plan.statement, plan.own_cohort, Names(plan.study)
    for name, events in study.events.items():
        if any(events is node for node in statement.nodes):
            yield _Part(Anchors(statement, statement.events(name), events), f"The set “{name}”")
            if events.where:
                yield from _criteria(names, _candidates(plan, events), events.where, f"In the set “{name}”", EVENT)
    yield _Part(Anchors(statement, own.entries(), study.cohort) if own else members(statement, "all"), "The cohort")
    anchor = SCREEN if own and not study.cohort.sources else ENTRY
    yield from _criteria(names, _candidates(plan, study.cohort), study.cohort.where, "In the cohort", anchor)
    if own:
        return
    first = members(statement, "first")
    for one in (one for one in study.by if isinstance(one, Groups)):
        yield from _criteria(names, first, one, f"In the groups “{one.name}”", names.member)
        earlier: list[Criterion] = []  # a member is in the first group that holds
        for label, rule in one.groups.items():
            if earlier:
                yield _Part(first, f"The group “{label}” of “{one.name}”", All(all=(*earlier, rule)))
            earlier.append(Not(not_=rule))
        yield _Part(first, f"The group “other” of “{one.name}”", All(all=tuple(earlier)))
    for analysis in study.analyses:
        yield from _criteria(names, first, analysis, f"In “{analysis.label}”", names.member)


def _criteria(names: Names, anchors: Anchors, within: object, place: str, anchor: Anchor) -> Iterator[_Part]:
    for one in dict.fromkeys(node for node in walk(within) if isinstance(node, _CRITERIA)):
        yield _Part(anchors, f"{place}: {criterion_text(names, one, anchor)}", one)


def _candidates(plan: StudyPlan, events: EventSet) -> Anchors:
    """The events that a set's `where` chooses among."""
    statement = plan.statement
    if plan.own_cohort and events is plan.study.cohort:
        return plan.own_cohort.candidates()
    if events.entry:
        return Anchors(statement, entries(statement, events).progress.without("score"), events)
    source = EventSet.model_construct(
        table=events.table, concepts=events.concepts, atlas_ends=events.atlas_ends, of=events.of
    )
    return Anchors(statement, statement.build(source), events)


def _counted(plan: StudyPlan, parts: list[_Part]) -> list[tuple[int, int]]:
    """For each part, the persons who meet it, and those who are put to it."""
    statement, tallies = plan.statement, []
    for anchors, some in groupby(parts, lambda part: part.anchors):
        tests = [part.criterion for part in some]
        rows = _flagged(anchors, tests)
        whens = [None, *(sql(f"met_{n} = 1") for n in range(len(tests)))]
        tallies.append(Tally(rows, [Headcount("", MEMBERS, when) for when in whens]))
    query = tally_query(statement, tallies, [aggregates(statement, one, capped=False) for one in tallies])
    totals = (found[()] for found in totals_in(statement.local.warehouse.fetch(query), tallies))
    return [
        (int(met), int(row[0])) for one, row in zip(tallies, totals, strict=True) for met in row[1 : len(one.counts)]
    ]


def _flagged(anchors: Anchors, tests: list[Criterion | None]) -> Relation:
    fresh = anchors.again()
    flags = {f"met_{n}": flag(fresh.holds(one)) if one else 1 for n, one in enumerate(tests)}
    return fresh.select("rare", sql("a.person_id IN (SELECT person_id FROM people)"), ["person_id"], **flags)
