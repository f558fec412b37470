"""An event set, step by step: source, where, pick, exit, shift, episodes, intersect, subtract."""

from site_agent.compile.anchors import Anchors
from site_agent.compile.cohort import entries, with_exit
from site_agent.compile.intervals import episodes, intersect, subtract
from site_agent.compile.nearby import day_of, origins
from site_agent.compile.records import records
from site_agent.compile.statement import OBSERVATION, OWN_END, Relation, Statement
from site_agent.warehouse.sql import all_of, column, columns, latest, literal, sql, union
from specs.language.model import EventSet, Shift


def build(statement: Statement, events: EventSet, every_entry: bool) -> Relation:
    rows = _eligible(statement, events)
    if events.picked != "all" and not every_entry:
        rows = statement.nth(rows, events.picked if isinstance(events.picked, int) else 1, events.picked == "last")
    if events.entry:
        rows = with_exit(statement, rows, events)
    if events.shift:
        rows = _shifted(statement, rows, events, events.shift)
    if events.episodes:
        rows = episodes(statement, rows, events.episodes)
    for name in events.intersect:
        rows = intersect(statement, rows, statement.events(name))
    for name in events.subtract:
        rows = subtract(statement, rows, statement.events(name))
    if OWN_END in rows.columns and (events.intersect or events.subtract):
        rows = statement.changed(rows, own_end=sql("GREATEST(start_date, LEAST(own_end, end_date))"))
    return rows


def _shifted(statement: Statement, rows: Relation, events: EventSet, shift: Shift) -> Relation:
    """A cohort's members leave when they did before, unless the shift gives a new end."""
    if origins(*(day for _, day in shift if isinstance(day, str))) & set(OBSERVATION):
        rows = statement.observed(rows, events)
        rows = statement.where(rows, sql("observation_start IS NOT NULL"))
    start, end = (day_of(day, rows, None) if isinstance(day, int | str) else literal(day) for _, day in shift)
    if shift.end == "end":
        ends = {name: latest(start, column(name)) for name in ("end_date", rows.end)}
        return statement.changed(rows.unobserved, start_date=start, **ends)
    return statement.changed(rows.unobserved.without(OWN_END), start_date=start, end_date=latest(start, end))


def _eligible(statement: Statement, events: EventSet) -> Relation:
    if events.entry:
        return entries(statement, events).eligible
    rows = records(statement, events) if events.table else _union(statement, events.of)
    if "death" in events.table and "concept" in rows.columns and not statement.reads_concepts:
        rows = statement.changed(rows, concept=0)  # a death with two causes is one event
    if not events.where:
        return rows
    anchors = Anchors(statement, rows, events)
    test = all_of(map(anchors.holds, events.where))
    return anchors.select("where", test, anchors.rows.columns)


def _union(statement: Statement, names: tuple[str, ...]) -> Relation:
    parts = [statement.events(name) for name in dict.fromkeys(names)]
    if len(parts) == 1:
        return parts[0]
    if any(OWN_END in part.columns for part in parts):
        parts = [statement.changed(part, own_end=column(part.end)) for part in parts]
    shared = columns(name for name in parts[0].columns if all(name in part.columns for part in parts))
    return statement.add("either", union([sql("SELECT :all FROM :rows", all=shared, rows=p.table) for p in parts]))
