"""A table as a requester may see it: without the records that name a concept which the steward excludes."""

from sqlglot import exp

from site_agent.compile.statement import Statement
from site_agent.warehouse.observed import SETTLED_TABLES
from site_agent.warehouse.sql import Sql, all_of, among, case, column, columns, named, sql
from specs.language.omop import LINKED_FIELDS, PERSONAL, Table

STOPPED = "verbatim_end_date"  # the day on which a drug was discontinued

# Marks on the tables in a query, by which the steward's rules tell why each is read.
FILTER = "filter"  # only to hide records of another table, so it need not be allowed
VETTED = "vetted"  # in such a way that no excluded concept shows


def visible(statement: Statement, table: Table) -> Sql:
    if not statement.withheld:
        return exp.to_identifier(SETTLED_TABLES.get(table.cdm_name, table.cdm_name))
    make = _blanked if table.cdm_name in SETTLED_TABLES else _without_records
    key = "visible", table.cdm_name
    return statement.once(key, lambda: statement.add("visible", make(table, statement.withheld))).table


def marked(name: str, mark: str) -> Sql:
    table = exp.to_identifier(name)
    table.meta[mark] = True
    return table


def _keys(table: Table) -> list[str]:
    stopped = STOPPED if "supply" in table.columns else None
    return list(dict.fromkeys(filter(None, ("person_id", table.record_id, table.start, table.end, stopped))))


def _coded(table: Table) -> list[str]:
    return [name for name in table.columns.values() if name.endswith("concept_id")]


def _clean(table: Table, withheld: frozenset[int]) -> list[Sql]:
    coded = (among(sql("COALESCE(:x, 0)", x=column(name, "r")), withheld) for name in _coded(table))
    return [sql("NOT :test", test=test) for test in coded]


def _without_records(table: Table, withheld: frozenset[int]) -> Sql:
    """The table without records that name a withheld concept, or whose kind of visit or specialty is one."""
    linked = [
        sql(
            "NOT EXISTS (SELECT 1 FROM :other o WHERE :key = :link AND :same AND :test)",
            same=sql("o.person_id = r.person_id" if other in PERSONAL else "1 = 1"),
            other=marked(other, FILTER),
            key=column(key, "o"),
            link=column(table.columns[link], "r"),
            test=among(column(value, "o"), withheld),
        )
        for link, other, key, value in LINKED_FIELDS.values()
        if link in table.columns
    ]
    kept = columns(dict.fromkeys([*_keys(table), *table.columns.values()]), "r")
    source, test = marked(table.cdm_name, VETTED), all_of(_clean(table, withheld) + linked)
    return sql("SELECT :all FROM :table r WHERE :test", all=kept, table=source, test=test)


def _blanked(table: Table, withheld: frozenset[int]) -> Sql:
    """Deaths and periods end follow-up, so a missing row would point at the person. They lose only the concept."""
    clean = all_of(_clean(table, withheld))
    kept = columns(_keys(table), "r")
    coded = named(**{name: case([(clean, column(name, "r"))], 0) for name in _coded(table)})
    return sql("SELECT :all FROM :table r", all=kept + coded, table=marked(SETTLED_TABLES[table.cdm_name], VETTED))
