"""Points a query, written for a store's tables, at a warehouse's own. Nothing is created there."""

from collections.abc import Callable, Collection, Sequence

from sqlglot import exp

from site_agent.warehouse.cdm import TABLES
from site_agent.warehouse.layout import Layout, Stored, qualified
from site_agent.warehouse.observed import AS_RECORDED, DERIVED
from site_agent.warehouse.sql import Sql, column, named, sql, with_relations

# A CDM table's name and the wanted columns, to a query with just those, of the CDM's types.
Relations = Callable[[str, Sequence[str]], Sql]


def bind(query: Sql, relation: Relations, tidy: Collection[str] = ()) -> Sql:
    """A `tidy` one of `people` and `periods` is read as recorded, so that the server can use its indexes."""
    query = query.copy()
    if tidy and any(one.name == "is_last" for one in query.find_all(exp.Column)):
        tidy = set(tidy) - {"periods"}
    for table in [one for one in query.find_all(exp.Table) if one.name in tidy]:
        _replace(table, sql(AS_RECORDED[table.name]))
    # A store has `people` and `periods` as tables; here they are worked out from the live data.
    with_relations(query, {name: sql(template) for name, template in DERIVED.items()})
    mentioned = {one.name for one in query.find_all(exp.Column)}
    for table in [one for one in query.find_all(exp.Table) if one.name in TABLES]:
        types = TABLES[table.name].types
        wanted = [name for name in types if name in mentioned] or list(types)[:1]
        _replace(table, relation(table.name, wanted))
    return query


def _replace(table: exp.Table, rows: Sql) -> None:
    table.replace(exp.Subquery(this=rows, alias=exp.TableAlias(this=exp.to_identifier(table.alias_or_name))))


def relations_in(layout: Layout) -> Relations:
    def relation(name: str, wanted: Sequence[str]) -> Sql:
        types, stored = TABLES[name].types, layout.get(name)
        values = named(**{one: _value(stored, one, types[one]) for one in wanted})
        if not stored:
            return sql("SELECT :values WHERE 1 = 0", values=values)
        return sql("SELECT :values FROM :table", values=values, table=qualified(stored))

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
    if (kind, wanted) in (("text", "VARCHAR"), ("whole", "BIGINT"), ("whole", "INTEGER")) or kind == wanted.lower():
        return value
    if kind == "decimal" and wanted == "BIGINT":
        return value
    if kind == "text":
        value = sql("NULLIF(TRIM(CAST(:x AS TEXT)), '')", x=value)
        if wanted in ("BIGINT", "INTEGER"):  # a data frame writes 7.0
            value = exp.cast(value, "DECIMAL(38, 0)")
    elif kind == "float" and wanted == "DOUBLE":  # by way of text, a 32-bit 5.7 stays 5.7
        value = sql("CAST(CAST(:x AS TEXT) AS DOUBLE)", x=value)
    return exp.cast(value, wanted.replace("VARCHAR", "TEXT"))
