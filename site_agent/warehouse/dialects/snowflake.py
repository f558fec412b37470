"""Snowflake."""

from sqlglot import exp

from site_agent.warehouse.dialects import Dialect, call
from site_agent.warehouse.sql import Sql, any_of, literal

_LONGEST_LIST = 16_000  # the server refuses a much longer one


def _spell(node: Sql) -> Sql | None:
    match node:
        case exp.Anonymous(name="add_days", expressions=[day, days]):
            return call("DATEADD", exp.var("DAY"), days, day)
        case exp.Anonymous(name="days_from", expressions=parts):
            return call("DATEDIFF", exp.var("DAY"), *parts)
        case exp.Anonymous(name="month_start", expressions=parts):
            return call("DATE_FROM_PARTS", *parts, literal(1))
        case exp.Anonymous(name="among", expressions=[value, listed]):
            ids = listed.name.split(",")
            lists = (",".join(ids[n : n + _LONGEST_LIST]) for n in range(0, len(ids), _LONGEST_LIST))
            return any_of(exp.In(this=value.copy(), expressions=[exp.var(one)]) for one in lists)
        case exp.Anonymous(name="BIT_OR", expressions=bits):
            return call("BITOR_AGG", *bits)
        case exp.Least() | exp.Greatest():  # the plain ones give null if any part is
            return call(f"{node.key.upper()}_IGNORE_NULLS", node.this, *node.expressions)
        case exp.Div():  # a quotient of whole numbers keeps only 6 decimals
            node.set("this", exp.cast(node.this, "DOUBLE", copy=False))
        case exp.Identifier(quoted=False):  # the same name as when bare, but never a reserved word
            return exp.Identifier(this=node.name.upper(), quoted=True)
    return None


SNOWFLAKE = Dialect("snowflake", _spell)
