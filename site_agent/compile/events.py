"""An event set, step by step: source, where, pick, exit, shift, episodes, intersect, subtract."""

from site_agent.compile.anchors import Anchors
from site_agent.compile.cohort import entries, with_exit
from site_agent.compile.intervals import episodes, intersect, subtract
from site_agent.compile.nearby import day_of, origins
from site_agent.compile.records import records
from site_agent.compile.statement import OBSERVATION, Relation, Statement
from site_agent.warehouse.sql import all_of, columns, latest, literal, sql, union
from specs.model import EventSet


def build(statement: Statement, events: EventSet, every_entry: bool) -> Relation:
    rows = _eligible(statement, events)
    if events.picked != "all" and not every_entry:
        rows = statement.nth(rows, events.picked if isinstance(events.picked, int) else 1, events.picked == "last")
    if events.entry:
        rows = with_exit(statement, rows, events)
    if shift := events.shift:
        if origins(*(day for _, day in shift if isinstance(day, str))) & set(OBSERVATION):
            rows = statement.where(statement.observed(rows), sql("observation_start IS NOT NULL"))
        start, end = (day_of(day, None) if isinstance(day, int | str) else literal(day) for _, day in shift)
        rows = statement.changed(rows.unobserved, start_date=start, end_date=latest(start, end))
    if events.episodes:
        rows = episodes(statement, rows, events.episodes)
    for name in events.intersect:
        rows = intersect(statement, rows, statement.events(name))
    for name in events.subtract:
        rows = subtract(statement, rows, statement.events(name))
    return rows


def _eligible(statement: Statement, events: EventSet) -> Relation:
    if events.entry:
        return entries(statement, events).eligible
    rows = records(statement, events) if events.table else _union(statement, events.of)
    if not events.where:
        return rows
    anchors = Anchors(statement, rows, events)
    test = all_of(map(anchors.holds, events.where))
    return anchors.select("where", test, anchors.rows.columns)


def _union(statement: Statement, names: tuple[str, ...]) -> Relation:
    parts = [statement.events(name) for name in dict.fromkeys(names)]
    if len(parts) == 1:
        return parts[0]
    shared = columns(name for name in parts[0].columns if all(name in part.columns for part in parts))
    return statement.add("either", union([sql("SELECT :all FROM :rows", all=shared, rows=p.table) for p in parts]))
