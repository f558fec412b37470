"""How DuckDB spells the functions that the compiler leaves open."""

from sqlglot import exp

from site_agent.warehouse.sql import Sql

_SHORT_LIST = 200  # a longer list of ids is quicker as a relation


def render(query: Sql, pretty: bool = False) -> str:
    query = query.copy()
    for call in reversed(list(query.find_all(exp.Anonymous, bfs=False))):
        if spelled := _spell(call.name.lower(), *call.expressions):
            call.replace(spelled)
    return query.sql(dialect="duckdb", copy=False, pretty=pretty)


def _spell(name: str, *parts: Sql) -> Sql | None:
    match name:
        case "add_days":  # adding an interval would make a timestamp
            days = parts[1] if parts[1].is_number else exp.cast(parts[1], "INT", copy=False)
            return exp.Paren(this=exp.Add(this=parts[0], expression=days))
        case "days_from":
            return exp.Paren(this=exp.Sub(this=parts[1], expression=parts[0]))
        case "month_start":
            return exp.Anonymous(this="MAKE_DATE", expressions=[*parts, exp.Literal.number(1)])
        case "among":
            ids = parts[1].name  # digits, signs and commas
            short = ids.count(",") < _SHORT_LIST
            listed = ids if short else f"SELECT UNNEST(CAST('[{ids}]' AS BIGINT[]))"
            return exp.In(this=parts[0], expressions=[exp.Var(this=listed)])
    return None
