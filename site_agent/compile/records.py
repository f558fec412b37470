"""Reads OMOP tables as events: person, start, end, record id, and the fields that the study uses."""

from sqlglot import exp

from site_agent.compile.membership import in_concept_sets
from site_agent.compile.statement import Relation, Statement
from site_agent.compile.withheld import visible
from site_agent.warehouse.sql import Sql, all_of, column, named, sql, union
from specs.model import EventSet
from specs.model.base import MAX_DAYS
from specs.omop import LINKED_FIELDS, TABLES, Table
from specs.structure import source_fields


def records(statement: Statement, events: EventSet) -> Relation:
    fields = source_fields(statement.study, events) & statement.fields
    return statement.once(
        (events.table, events.concepts, events.atlas_ends, fields),
        lambda: statement.add("records", union([_read(statement, events, table, fields) for table in events.table])),
    )


def _read(statement: Statement, events: EventSet, name: str, fields: frozenset[str]) -> Sql:
    table = TABLES[name]
    start = column(table.start, "r")
    tests = [sql(":start IS NOT NULL", start=start)]
    if events.concepts:
        tests.append(in_concept_sets(statement, name, events.concepts))
    query = sql(
        "SELECT r.person_id, :all FROM :table r WHERE :test",
        all=named(
            start_date=start,
            end_date=_atlas_end(table) if events.atlas_ends else _end(table),
            record_id=sql("COALESCE(:id, 0)", id=column(table.record_id, "r")),
            **{field: _field(table, field) for field in sorted(fields)},
        ),
        table=visible(statement, table),
        test=all_of(tests),
    )
    for field in sorted(fields & LINKED_FIELDS.keys()):
        link, other, key, value = LINKED_FIELDS[field]
        # Grouped, so that a repeated row there cannot multiply records.
        joined = sql(
            """SELECT 1 FROM r LEFT JOIN (SELECT :key AS link, MIN(:value) AS value FROM :other GROUP BY :key) AS x
               ON :linked = :own""",
            key=column(key),
            value=column(value),
            other=exp.to_identifier(other),
            linked=column("link", f"{field}_of"),
            own=column(table.columns[link], "r"),
        ).args["joins"][0]
        joined.this.set("alias", exp.TableAlias(this=exp.to_identifier(f"{field}_of")))
        query.append("joins", joined)
    return query


def _field(table: Table, field: str) -> Sql:
    if field in LINKED_FIELDS:
        return column("value", f"{field}_of")
    stored = column(table.columns[field], "r")
    if field == "supply":
        return sql("CASE WHEN :x BETWEEN 1 AND :most THEN :x END", x=stored, most=MAX_DAYS)
    if table.columns[field].endswith("_id"):
        return stored
    return sql("CASE WHEN :x BETWEEN :low AND :high THEN :x END", x=stored, low=-1e100, high=1e100)  # not NaN


def _end(table: Table) -> Sql:
    start = column(table.start, "r")
    if table.end is None:
        return start
    supplied = (
        [sql("add_days(:start, :days - 1)", start=start, days=_field(table, "supply"))] if _is_drug(table) else []
    )
    return sql(
        "GREATEST(:start, COALESCE(:end, :rest))", start=start, end=column(table.end, "r"), rest=[*supplied, start]
    )


def _atlas_end(table: Table) -> Sql:
    start = column(table.start, "r")
    next_day = sql("add_days(:start, 1)", start=start)
    if table.end is None or table.cdm_name == "procedure_occurrence":
        return next_day
    supplied = sql(
        "add_days(:start, CASE WHEN ABS(r.days_supply) <= :most THEN r.days_supply END)", start=start, most=MAX_DAYS
    )
    rest = [supplied, next_day] if _is_drug(table) else [next_day]
    return sql("COALESCE(:end, :rest)", end=column(table.end, "r"), rest=rest)


def _is_drug(table: Table) -> bool:
    return "supply" in table.columns
