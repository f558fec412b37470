"""DuckDB."""

from sqlglot import exp

from site_agent.warehouse.dialects import Dialect, call
from site_agent.warehouse.sql import Sql, literal, sql

_SHORT_LIST = 200


def _spell(node: Sql) -> Sql | None:
    match node:
        case exp.Anonymous(name="add_days", expressions=[day, days]):  # adding an interval would make a timestamp
            whole = days if days.is_number else exp.cast(days, exp.DType.INT, copy=False)
            return exp.Paren(this=exp.Add(this=day, expression=whole))
        case exp.Anonymous(name="days_from", expressions=[earlier, later]):
            return exp.Paren(this=exp.Sub(this=later, expression=earlier))
        case exp.Anonymous(name="month_start", expressions=parts):
            return call("MAKE_DATE", *parts, literal(1))
        case exp.Anonymous(name="among", expressions=[value, ids]):  # digits, signs and commas
            # Only a relation's ids are pushed into the scan, which makes a filter 3 to 8 times as quick.
            as_relation = ids.name.count(",") >= (1 if _filters(node) else _SHORT_LIST)
            listed = f"SELECT UNNEST(CAST('[{ids.name}]' AS BIGINT[]))" if as_relation else ids.name
            return exp.In(this=value, expressions=[exp.Var(this=listed)])
        case exp.Translate() if _beyond_ascii(node.args["from_"]):  # it is slow, even where it does nothing
            return sql("CASE WHEN STRLEN(:text) = LENGTH(:text) THEN :text ELSE :call END", text=node.this, call=node)
    return None


def _beyond_ascii(letters: Sql) -> bool:
    return letters.is_string and not any(map(str.isascii, letters.name))


def _filters(test: Sql) -> bool:
    """Whether a row that fails the test is dropped."""
    parent = test.parent
    return _filters(parent) if isinstance(parent, exp.And | exp.Paren) else isinstance(parent, exp.Where)


DUCKDB = Dialect("duckdb", _spell)
