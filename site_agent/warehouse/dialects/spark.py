"""Spark SQL. A query becomes a script: temporary views of the relations that it reuses, and then the rest."""

from collections import Counter
from collections.abc import Callable, Iterator

from sqlglot import exp

from site_agent.warehouse.dialects import Dialect, call
from site_agent.warehouse.sql import Sql, copied, literal, sql, tables_read, with_relations

_COSTLY = (exp.Join, exp.Window, exp.Group, exp.Distinct, exp.Union)
_REPEATED_STEPS = 8  # up to so many, repeating them costs less than a job of its own


def _spell(node: Sql) -> Sql | None:
    match node:
        case exp.Anonymous(name="add_days", expressions=[day, days]):
            return call("DATE_ADD", day, exp.cast(days, "INT", copy=False))
        case exp.Anonymous(name="days_from", expressions=[earlier, later]):
            return call("DATEDIFF", later, earlier)
        case exp.Anonymous(name="month_start", expressions=parts):
            return call("MAKE_DATE", *(exp.cast(part, "INT", copy=False) for part in parts), literal(1))
        case exp.Anonymous(name="among", expressions=[value, ids]):  # Spark makes a long list a hash set
            return exp.In(this=value, expressions=[exp.Var(this=ids.name)])
        case exp.Year() | exp.Month() | exp.Day():
            return call(node.key.upper(), node.this)
        case exp.Div():  # in ANSI mode, a division by 0 raises
            return call("TRY_DIVIDE", node.this, node.expression)
    return None


def _stages(query: Sql) -> Iterator[tuple[str | None, Sql]]:
    """Spark plans a CTE anew wherever it is named, so a chain of reused ones grows exponentially.

    Those are cut out, each with its name, for the driver to compute once. What is left comes last, without one.
    """
    relations: dict[str, Sql] = {}
    for clause in list(query.find_all(exp.With)):  # outer ones first; no two relations share a name
        relations |= {cte.alias: cte.this for cte in clause.pop().expressions}
    reads = {name: tables_read(one) for name, one in relations.items()}
    uses = Counter(tables_read(query))
    for name in reversed(relations):
        uses.update(reads[name] if uses[name] else ())
    steps: dict[str, int] = {}  # of each relation that stays inline, with those that it reads

    def whole(part: Sql) -> Sql:
        return with_relations(part, {name: relations[name] for name in steps})

    no_rows = (limit := query.args.get("limit")) and limit.expression.name == "0"  # then no record may be read
    for name, relation in relations.items():
        cost = len(list(relation.find_all(*_COSTLY))) + sum(steps.get(one, 0) for one in reads[name])
        if (uses[name] - 1) * cost > _REPEATED_STEPS:
            yield name, whole(sql("SELECT * FROM (:rows) AS q LIMIT 0", rows=relation) if no_rows else relation)
        else:
            steps[name] = cost
    yield None, whole(query)


class _Staged(Dialect):
    def render(self, query: Sql, pretty: bool = False, prepare: Callable[[Sql], Sql] = lambda query: query) -> str:
        script = []
        for name, part in _stages(prepare(copied(query))):
            view = f"CREATE OR REPLACE TEMPORARY VIEW {name} AS " if name else ""
            script.append(view + super().render(part, pretty))
        return ";\n".join(script)


SPARK = _Staged("spark", _spell)
