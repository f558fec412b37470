"""Points a query, written for a store's tables, at a warehouse's own. Nothing is created there."""

from collections.abc import Callable, Sequence

from sqlglot import exp

from site_agent.warehouse.cdm import TABLES
from site_agent.warehouse.layout import Layout, Stored, qualified
from site_agent.warehouse.observed import DEATHS_IN_PERSON
from site_agent.warehouse.sql import Sql, column, named, nodes_of, replace_table, sql, union

# A CDM table's name and the wanted columns, to a query with just those, of the CDM's types.
Relations = Callable[[str, Sequence[str]], Sql]
_FITTING = {("text", "VARCHAR"), ("whole", "BIGINT"), ("whole", "INTEGER"), ("decimal", "BIGINT")}


def bind(query: Sql, relation: Relations) -> Sql:
    """Replaces each CDM table in the query, in place, by the relation that stands for it."""
    mentioned = {one.name for one in nodes_of(query) if isinstance(one, exp.Column)}
    for table in [one for one in nodes_of(query) if isinstance(one, exp.Table) and one.name in TABLES]:
        types = TABLES[table.name].types
        wanted = [name for name in types if name in mentioned] or list(types)[:1]
        replace_table(table, relation(table.name, wanted))
    return query


def relations_in(layout: Layout) -> Relations:
    def relation(name: str, wanted: Sequence[str]) -> Sql:
        types, stored = TABLES[name].types, layout.get(name)
        values = named(**{one: _value(stored, one, types[one]) for one in wanted})
        rows = sql("SELECT :values WHERE 1 = 0", values=values)
        if stored:
            rows = sql("SELECT :values FROM :table", values=values, table=qualified(stored))
        if name != "death" or "person" not in layout or "death_datetime" not in layout["person"].columns:
            return rows
        dead = bind(sql(DEATHS_IN_PERSON), relation)
        known = {x: column(x) if x in ("person_id", "death_date") else _value(None, x, types[x]) for x in wanted}
        return union([rows, sql("SELECT :values FROM (:dead) AS dead", values=named(**known), dead=dead)])

    return relation


def _value(stored: Stored | None, name: str, wanted: str) -> Sql:
    """As in an import, a missing column is null, and a missing date is taken from its datetime."""
    names = (name, f"{name}time") if wanted == "DATE" else (name,)
    found = [_typed(*stored.columns[one], wanted) for one in names if stored and one in stored.columns]
    if len(found) > 1:
        return sql("COALESCE(:day, :moment)", day=found[0], moment=found[1])
    return found[0] if found else exp.cast(exp.null(), wanted.replace("VARCHAR", "TEXT"))


def _typed(name: str, kind: str, wanted: str) -> Sql:
    """A column of the right type is left bare, so that its index can be used."""
    value = column(name)
    value.this.set("quoted", True)
    if (kind, wanted) in _FITTING or kind == wanted.lower():
        return value
    if kind == "text":
        value = sql("NULLIF(TRIM(CAST(:x AS TEXT)), '')", x=value)
        if wanted in ("BIGINT", "INTEGER"):  # a data frame writes 7.0
            value = exp.cast(value, "DECIMAL(38, 0)")
    elif kind == "float" and wanted == "DOUBLE":  # by way of text, a 32-bit 5.7 stays 5.7
        value = sql("CAST(CAST(:x AS TEXT) AS DOUBLE)", x=value)
    return exp.cast(value, wanted.replace("VARCHAR", "TEXT"))
