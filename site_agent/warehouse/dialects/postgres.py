"""PostgreSQL."""

import math

from sqlglot import exp

from site_agent.warehouse.dialects import Dialect, call
from site_agent.warehouse.sql import Sql, column, literal, sql

# A double that overflows or underflows is an error here, and whether a study fails must not depend on one patient.
# OFFSET keeps each operand from being written out again for every use.
_UNBOUNDED = """(
    SELECT CASE WHEN x = 0 OR y = 0 THEN :exact
                WHEN LN(ABS(x)) + :sign * LN(ABS(y)) > 700 THEN x * :infinity * y
                WHEN LN(ABS(x)) + :sign * LN(ABS(y)) < -700 THEN 0 ELSE :exact END
    FROM (SELECT :left AS x, CAST(:right AS DOUBLE) AS y OFFSET 0) AS operands
)"""
_UNBOUNDED_SUM = """(
    SELECT CASE WHEN ABS(x) > :most OR ABS(y) > :most THEN :infinity + 0 * x + 0 * y ELSE :exact END
    FROM (SELECT :left AS x, CAST(:right AS DOUBLE) AS y OFFSET 0) AS operands
)"""


def _spell(node: Sql) -> Sql | None:
    match node:
        case exp.Anonymous(name="add_days", expressions=[day, days]):
            whole = days if days.is_int else exp.cast(days, exp.DType.INT, copy=False)
            return exp.Paren(this=exp.Add(this=day, expression=whole))
        case exp.Anonymous(name="days_from", expressions=[earlier, later]):
            return exp.Paren(this=exp.Sub(this=later, expression=earlier))
        case exp.Anonymous(name="month_start", expressions=parts):
            return call("MAKE_DATE", *(exp.cast(part, exp.DType.INT, copy=False) for part in parts), literal(1))
        case exp.Anonymous(name="among", expressions=[value, ids]):
            # An array is hashed only if it has the value's own type, which one without a cast takes.
            listed, limits = f"'{{{ids.name}}}'", (ids.name.partition(",")[0], ids.name.rpartition(",")[2])
            small = all(abs(int(one)) < 2**31 for one in limits)
            return exp.EQ(this=value, expression=exp.Var(this=f"ANY({listed}{'' if small else '::BIGINT[]'})"))
        case exp.EQ(this=exp.Column(name="nth"), expression=exp.Literal(name="1")):
            return exp.LTE(**node.args)  # the planner expects one row in 200 to pass an equality
        case exp.Year() | exp.Month() | exp.Day():  # EXTRACT gives a NUMERIC, which is slow
            return exp.cast(call("DATE_PART", exp.Literal.string(node.key), node.this), exp.DType.INT, copy=False)
        case exp.Round():  # only a NUMERIC can be rounded to digits, and a double loses two on its way to one
            scale = 10.0 ** int(node.args["decimals"].name) if node.args.get("decimals") else 1
            return sql("(ROUND(CAST(:x AS DOUBLE) * :scale) / :scale)", x=node.this, scale=scale)
        case exp.Mul() | exp.Div() if node.meta.get("unbounded"):
            sign = 1 if isinstance(node, exp.Mul) else -1
            exact = type(node)(this=column("x"), expression=column("y"))
            return sql(_UNBOUNDED, left=node.this, right=node.expression, sign=sign, exact=exact, infinity=math.inf)
        case exp.Add() | exp.Sub() if node.meta.get("unbounded"):
            total = type(node)(this=column("x"), expression=column("y"))
            return sql(
                _UNBOUNDED_SUM, left=node.this, right=node.expression, most=1e307, exact=total, infinity=math.inf
            )
    return None


POSTGRES = Dialect("postgres", _spell)
