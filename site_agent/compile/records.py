"""Reads OMOP tables as events: person, start, end, record id, and the fields that the study uses."""

from sqlglot import exp

from site_agent.compile.membership import in_concept_sets, once_each, split_codes, tables_of
from site_agent.compile.signs import as_reported
from site_agent.compile.statement import Relation, Statement
from site_agent.compile.withheld import STOPPED, VETTED, marked, visible
from site_agent.warehouse.observed import SETTLED_TABLES
from site_agent.warehouse.sql import Sql, all_of, column, columns, latest, named, sql, union
from specs.language.model import EventSet
from specs.language.model.base import MAX_DAYS
from specs.language.omop import LINKED_FIELDS, PERSONAL, TABLES, Table
from specs.language.structure import source_fields


def records(statement: Statement, events: EventSet) -> Relation:
    fields = source_fields(statement.study, events) & statement.fields

    def read() -> Relation:
        split = split_codes(statement, events)
        wanted = fields | {"source_concept"} if split else fields
        tables = tables_of(statement, events)
        rows = statement.add("records", union([_read(statement, events, one, wanted) for one in tables]))
        kept = [one for one in rows.columns if one not in wanted - fields]
        return once_each(statement, rows, split, kept) if split else rows

    return statement.once((events.table, events.concepts, events.atlas_ends, fields), read)


def _read(statement: Statement, events: EventSet, name: str, fields: frozenset[str]) -> Sql:
    table = TABLES[name]
    start, tests = _start(statement, table)
    if events.concepts:
        tests.append(in_concept_sets(statement, name, events))
    if day := statement.last_day():
        tests.append(sql(":start <= :day", start=start, day=day))
    values = {field: _field(table, field) for field in sorted(fields)}
    values |= as_reported(statement, table, values.get("value"))
    if "supply" in fields:
        values["days_taken"] = _days_taken(table, start)
    query = sql(
        "SELECT r.person_id, :all FROM :table r WHERE :test",
        all=named(
            start_date=start,
            end_date=(_atlas_end if events.atlas_ends else _end)(statement, table, start),
            record_id=sql("COALESCE(:id, 0)", id=column(table.record_id, "r")),
            **values,
        ),
        table=visible(statement, table),
        test=all_of(tests),
    )
    for field in sorted(fields & table.fields & LINKED_FIELDS.keys()):
        link, other, key, value = LINKED_FIELDS[field]
        # Grouped, so that a repeated row there cannot multiply records. A visit counts only for its own person.
        owner = columns(["person_id"] * (other in PERSONAL))
        same = [sql(":x = r.person_id", x=column("person_id", f"{field}_of")) for _ in owner]
        joined = sql(
            """SELECT 1 FROM r LEFT JOIN (SELECT :key AS link, MIN(:value) AS value, :owner FROM :other
               GROUP BY :key, :owner) AS x ON :linked = :own AND :same""",
            key=column(key),
            owner=owner,
            same=all_of(same),
            value=column(value),
            other=marked(other, VETTED),  # a record that links to an excluded concept is not visible
            linked=column("link", f"{field}_of"),
            own=column(table.columns[link], "r"),
        ).args["joins"][0]
        joined.this.set("alias", exp.TableAlias(this=exp.to_identifier(f"{field}_of")))
        query.append("joins", joined)
    return query


def _field(table: Table, field: str) -> Sql:
    if field not in table.fields:  # a table to which a concept has moved
        name = next((one.columns[field] for one in TABLES.values() if field in one.columns), "_id")
        return exp.cast(exp.null(), "BIGINT" if name.endswith("_id") else "DOUBLE")
    if field in LINKED_FIELDS:
        return column("value", f"{field}_of")
    stored = column(table.columns[field], "r")
    if field == "supply":
        return sql("CASE WHEN :x BETWEEN 1 AND :most THEN :x END", x=stored, most=MAX_DAYS)
    if table.columns[field].endswith("_id"):
        return stored
    return sql("CASE WHEN :x BETWEEN :low AND :high THEN :x END", x=stored, low=-1e100, high=1e100)  # not NaN


def _start(statement: Statement, table: Table) -> tuple[Sql, list[Sql]]:
    """A record's start, and the tests that it can be real."""
    extent, may_have = statement.local.warehouse.timeline.extent, statement.local.store.catalog.may_have
    stated, start = f"r.{table.start}", column(table.start, "r")
    if table.cdm_name in SETTLED_TABLES:
        return start, []
    if table.cdm_name == "payer_plan_period":  # whenever it began, the person is insured
        begun = sql(f"CASE WHEN {extent.is_given(stated)} THEN {stated} ELSE :first END", first=extent.first)
        return begun, [sql(f"{stated} IS NOT NULL")]
    tests = [extent.is_real(stated) if may_have("placeholder", table.cdm_name) else f"{stated} IS NOT NULL"]
    unborn = f"EXISTS (SELECT 1 FROM people p WHERE p.person_id = r.person_id AND p.birth_date > {stated})"
    # A server is asked once whether it has any such record, as the test would slow every study.
    if may_have("before_birth", table.cdm_name) and statement.local.any_row(table.cdm_name, sql(unborn)):
        tests.append(f"NOT {unborn}")
    return start, list(map(sql, tests))


def _stated_end(statement: Statement, table: Table, start: Sql) -> Sql:
    """The recorded end, or null. One that stands for "not yet" is the end of the data, unless there is a supply."""
    extent, end = statement.local.warehouse.timeline.extent, f"r.{table.end}"
    if not any(statement.local.store.catalog.may_have(fault, table.cdm_name) for fault in ("never_ends", "reversed")):
        return sql(end)
    last = latest(start, extent.last)
    if _is_drug(table):
        last = sql("CASE WHEN :supply IS NULL THEN :last END", supply=_field(table, "supply"), last=last)
    return sql(f"CASE WHEN {extent.never_ends(end)} THEN :last WHEN {extent.is_given(end)} THEN {end} END", last=last)


def _end(statement: Statement, table: Table, start: Sql) -> Sql:
    if table.end is None:
        return start
    end = _stated_end(statement, table, start)
    if not _is_drug(table):
        return sql("GREATEST(:start, COALESCE(:end, :start))", start=start, end=end)
    never = statement.local.warehouse.timeline.extent.never_ends(f"r.{STOPPED}")
    stopped = f"CASE WHEN r.{STOPPED} >= :start AND NOT {never} THEN r.{STOPPED} END"
    return sql(
        """GREATEST(:start, CASE WHEN :stopped < :end THEN :stopped
                            ELSE COALESCE(:end, :stopped, :supplied, :start) END)""",
        start=start,
        end=end,
        stopped=sql(stopped, start=start),
        supplied=sql("add_days(:start, :days - 1)", start=start, days=_field(table, "supply")),
    )


def _days_taken(table: Table, start: Sql) -> Sql:
    """The supply, less what was left of it when the drug was discontinued."""
    if not _is_drug(table):
        return _field(table, "supply")
    return sql(
        """CASE WHEN :stopped BETWEEN :start AND add_days(:start, :supply - 1) THEN days_from(:start, :stopped) + 1
           ELSE :supply END""",
        stopped=column(STOPPED, "r"),
        start=start,
        supply=_field(table, "supply"),
    )


def _atlas_end(statement: Statement, table: Table, start: Sql) -> Sql:
    next_day = sql("add_days(:start, 1)", start=start)
    if table.end is None or table.cdm_name == "procedure_occurrence":
        return next_day
    supplied = sql(
        "add_days(:start, CASE WHEN ABS(r.days_supply) <= :most THEN r.days_supply END)", start=start, most=MAX_DAYS
    )
    rest = [supplied, next_day] if _is_drug(table) else [next_day]
    return sql("COALESCE(:end, :rest)", end=_stated_end(statement, table, start), rest=rest)


def _is_drug(table: Table) -> bool:
    return "supply" in table.columns
