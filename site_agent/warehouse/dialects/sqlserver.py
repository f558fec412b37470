"""SQL Server 2022 or later, and Azure SQL: earlier versions have no LEAST."""

from datetime import date

from sqlglot import exp

from site_agent.warehouse.dialects import Dialect, call
from site_agent.warehouse.sql import Sql, column, literal, named, sql

_SHORT_LIST = 200
_DEEPEST_CASE = 8  # of the server's 10 levels


def _spell(node: Sql) -> Sql | None:
    match node:
        case exp.Anonymous(name="add_days", expressions=[day, days]):
            return call("DATEADD", exp.var("DAY"), _within_calendar(day, days), day)
        case exp.Anonymous(name="days_from", expressions=[earlier, later]):
            return call("DATEDIFF", exp.var("DAY"), earlier, later)
        case exp.Anonymous(name="month_start", expressions=parts):
            return call("DATEFROMPARTS", *parts, literal(1))
        case exp.Anonymous(name="among", expressions=[value, ids]):
            # The planner gives up on a list of many thousand. A short one may stand in an aggregate; a query may not.
            split = f"SELECT CAST(value AS BIGINT) FROM STRING_SPLIT('{ids.name}', ',')"
            return exp.In(this=value, expressions=[exp.var(split if ids.name.count(",") > _SHORT_LIST else ids.name)])
        case exp.Literal(is_string=True) if not node.name.isascii():  # or letters outside the code page become ?
            return exp.National(this=node.name)
        case exp.Concat():
            return call("CONCAT", *node.expressions)
        case exp.Anonymous(name="BIT_OR", expressions=bits):  # each is a single bit, so the distinct ones add up to it
            return exp.Sum(this=exp.Distinct(expressions=bits))
        case exp.Count():
            node.set("big_int", True)
        case exp.Sum():  # a sum of INT is an INT; this widens it, and leaves a FLOAT as it is
            node.set("this", sql(":x + CAST(0 AS BIGINT)", x=node.this))
        case exp.DataType() if node.is_type("text", "varchar"):  # a bare VARCHAR is cut at 30, and MAX is slow
            return exp.DataType.build("NVARCHAR(4000)", dialect="tsql")
        case exp.Select() if node.parent and not node.args.get("limit"):
            node.set("order", None)  # which a subquery may not have
        case exp.Case() if _depth(node) >= _DEEPEST_CASE:
            return _applied(node)
        case exp.Identifier():
            node.set("quoted", True)
    return None


def _within_calendar(day: Sql, days: Sql) -> Sql:
    """DATEADD raises past the years 1 and 9999, which are common placeholders, so a date stops there."""
    back = days.is_number and days.to_py() < 0
    room = call("DATEDIFF", exp.var("DAY"), day.copy(), literal(date.min if back else date.max))
    if days.is_number:
        return call("GREATEST" if back else "LEAST", days, room)
    return sql("CAST(LEAST(:days, :room + 0 * :days) AS INT)", days=days, room=room)  # null if `days` is


def _depth(node: Sql) -> int:
    """COALESCE is a CASE to the server."""
    return isinstance(node, exp.Case | exp.Coalesce) + max(map(_depth, node.iter_expressions()), default=0)


def _applied(case: exp.Case) -> Sql | None:
    """A deep CASE becomes a column of the row, where the count of levels starts again."""
    select = case.find_ancestor(exp.Select, exp.Join)
    if not isinstance(select, exp.Select) or case.find(exp.AggFunc, exp.Window):
        return None
    name = f"nested_{len(select.args.get('joins') or ())}"
    row = exp.select(*named(part=case)).subquery(name)
    select.append("joins", exp.Join(this=exp.Lateral(this=row, cross_apply=True)))
    return column("part", name)


SQLSERVER = Dialect("tsql", _spell)
