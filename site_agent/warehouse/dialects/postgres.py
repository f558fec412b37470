"""PostgreSQL."""

from sqlglot import exp

from site_agent.warehouse.dialects import Dialect
from site_agent.warehouse.sql import Sql, sql


def _spell(node: Sql) -> Sql | None:
    match node:
        case exp.Anonymous(name="add_days", expressions=[day, days]):
            return sql("(:day + CAST(:days AS INT))", day=day, days=days)
        case exp.Anonymous(name="days_from", expressions=[earlier, later]):
            return sql("(:later - :earlier)", later=later, earlier=earlier)
        case exp.Anonymous(name="month_start", expressions=parts):
            whole = [exp.cast(part, "INT", copy=False) for part in parts]
            return exp.Anonymous(this="MAKE_DATE", expressions=[*whole, exp.Literal.number(1)])
        case exp.Anonymous(name="among", expressions=[value, ids]):
            return exp.EQ(this=value, expression=exp.Var(this=f"ANY(CAST('{{{ids.name}}}' AS BIGINT[]))"))
        case exp.Year() | exp.Month() | exp.Day():  # EXTRACT gives a NUMERIC, which is slow
            part = exp.Anonymous(this="DATE_PART", expressions=[exp.Literal.string(node.key), node.this])
            return exp.cast(part, "INT", copy=False)
        case exp.Round():
            node.set("this", exp.cast(node.this, "DECIMAL", copy=False))
            return exp.cast(node, "DOUBLE", copy=False)
    return None


POSTGRES = Dialect("postgres", _spell)
