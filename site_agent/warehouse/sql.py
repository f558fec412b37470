"""Builds sqlglot trees from this package's own templates. A request gives numbers and dates, never text.

Templates may call three functions that each dialect spells in its own way:
`add_days(date, n)`, `days_from(earlier, later)` and `month_start(year, month)`. `among` adds a fourth.
"""

import datetime
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cache
from typing import Any

import sqlglot
from sqlglot import exp

Sql = exp.Expr
Part = Sql | int | float | datetime.date | None


@cache
def _parsed(template: str) -> Sql:
    return sqlglot.parse_one(re.sub(r":(\w+)", r":\1_", template))  # so that :end and :all are no keywords


def nodes_of(tree: Sql) -> list[Sql]:
    """As `tree.walk()`, in half the time."""
    nodes = [tree]
    for node in nodes:
        for value in node.args.values():
            if isinstance(value, Sql):
                nodes.append(value)
            elif type(value) is list:
                nodes += [one for one in value if isinstance(one, Sql)]
    return nodes


def copied(tree: Any, is_bare: Callable[[str], bool] | None = None, place: Any = (None, None, None)) -> Sql:
    """As `tree.copy()`, in half the time. The bare names in columns, a third of all nodes, become plain text."""
    twin: Sql = object.__new__(type(tree))
    (twin.parent, twin.arg_key, twin.index), twin._hash, twin._type = place, None, tree._type
    twin.comments, twin._meta = tree.comments and tree.comments.copy(), tree._meta.copy() if tree._meta else None
    twin.args = args = tree.args.copy()
    for key, one in tree.args.items():
        if type(one) is list:
            args[key] = [copied(x, is_bare, (twin, key, n)) if isinstance(x, Sql) else x for n, x in enumerate(one)]
        elif isinstance(one, Sql):
            plain = type(tree) is exp.Column and type(one) is exp.Identifier and not one.quoted
            args[key] = one.this if is_bare and plain and is_bare(one.this) else copied(one, is_bare, (twin, key, None))
    return twin


def sql(template: str, **parts: Part | Sequence[Part]) -> Sql:
    """Puts each part in the place of its `:name`. A list fills a place in a comma-separated list."""
    tree = copied(_parsed(template))
    for hole in [node for node in nodes_of(tree) if type(node) is exp.Placeholder]:
        part, parent = parts[hole.name[:-1]], hole.parent
        if isinstance(part, Sequence):
            listed = parent if isinstance(parent, exp.Ordered) else hole
            assert listed.parent and listed.arg_key and listed.index is not None
            items = list(listed.parent.args[listed.arg_key])
            items[listed.index : listed.index + 1] = map(literal, part)
            listed.parent.set(listed.arg_key, items)
        else:
            filling = literal(part)
            loose = isinstance(filling, exp.Binary | exp.Predicate | exp.Not)
            hole.replace(exp.Paren(this=filling) if loose else filling)
    return tree


def literal(part: Part) -> Sql:
    """The part, ready to go into a tree. It is copied only if another tree holds it, so it must not change later."""
    match part:
        case exp.Expr():
            return copied(part) if part.parent else part
        case None:
            return exp.null()
        case datetime.date():
            return exp.cast(exp.Literal.string(part.isoformat()), exp.DType.DATE, copy=False)
        case float() if not (part.is_integer() and abs(part) < 2**31):
            return exp.cast(exp.Literal.string(repr(part)), exp.DType.DOUBLE, copy=False)  # 0.1 would be a decimal
    return exp.Literal.number(int(part))


def column(name: str, table: str | None = None) -> Sql:
    return exp.Column(this=exp.to_identifier(name), table=exp.to_identifier(table))


def columns(names: Iterable[str], table: str | None = None) -> list[Sql]:
    return [column(name, table) for name in names]


def named(**parts: Part) -> list[Sql]:
    return [exp.Alias(this=literal(part), alias=exp.to_identifier(name)) for name, part in parts.items()]


def _joined(connector: type[exp.And | exp.Or], tests: list[Sql]) -> Sql:
    """A balanced tree, so that a long list does not nest deeply."""
    if len(tests) == 1:
        return exp.Paren(this=literal(tests[0])) if isinstance(tests[0], exp.Or) else literal(tests[0])
    left, right = _joined(connector, tests[: len(tests) // 2]), _joined(connector, tests[len(tests) // 2 :])
    return exp.Paren(this=connector(this=left, expression=right))


def all_of(tests: Iterable[Sql]) -> Sql:
    return _joined(exp.And, list(tests) or [sql("1 = 1")])


def any_of(tests: Iterable[Sql]) -> Sql:
    return _joined(exp.Or, list(tests) or [sql("1 = 0")])


def sum_of(terms: Sequence[Sql]) -> Sql:
    """A balanced tree, so that a long list does not nest deeply."""
    half = len(terms) // 2
    return sql(":a + :b", a=sum_of(terms[:half]), b=sum_of(terms[half:])) if half else terms[0]


def case(branches: Iterable[tuple[Sql, Part]], otherwise: Part = None) -> Sql:
    ifs = [exp.If(this=literal(test), true=literal(value)) for test, value in branches]
    return exp.Case(ifs=ifs, default=literal(otherwise)) if ifs else literal(otherwise)


def flag(test: Sql) -> Sql:
    """1 or 0, also where the test is neither true nor false."""
    return case([(test, 1)], 0)


def add_days(day: Part, days: int) -> Sql:
    return sql("add_days(:day, :days)", day=day, days=days) if days else literal(day)


def earliest(*days: Part) -> Sql:
    """The least of some dates, none of which may be null in SQL. None stands for no limit."""
    given = [day for day in days if day is not None]
    return sql("LEAST(:first, :rest)", first=given[0], rest=given[1:]) if given[1:] else literal(given[0])


def latest(*days: Part) -> Sql:
    given = [day for day in days if day is not None]
    return sql("GREATEST(:first, :rest)", first=given[0], rest=given[1:]) if given[1:] else literal(given[0])


def among(value: Sql, ids: Collection[int]) -> Sql:
    """The ids stay one node, however many they are, and the dialect chooses how to send them."""
    listed = exp.Literal.string(",".join(str(int(one)) for one in sorted(ids)))
    return exp.Anonymous(this="among", expressions=[literal(value), listed]) if ids else sql("1 = 0")


def union(queries: Sequence[Sql]) -> Sql:
    if len(queries) == 1:
        return queries[0]
    half = len(queries) // 2
    left, right = (union(part) for part in (queries[:half], queries[half:]))
    return exp.Union(this=left, expression=right, distinct=False)


def tables_read(query: Sql) -> list[str]:
    """The bare names, which may be those of relations."""
    return [table.name for table in nodes_of(query) if isinstance(table, exp.Table) and not table.db]


def replace_table(table: exp.Table, rows: Sql) -> None:
    table.replace(exp.Subquery(this=rows, alias=exp.TableAlias(this=exp.to_identifier(table.alias_or_name))))


def with_relations(query: Sql, relations: Mapping[str, Sql]) -> Sql:
    """Puts those that the query needs before its own CTEs. Each may read only earlier ones."""
    needed, ctes = set(tables_read(query)), list(query.ctes) if isinstance(query, exp.Query) else []
    for name, relation in reversed(list(relations.items())):
        if name in needed:
            needed.update(tables_read(relation))
            ctes.insert(0, exp.CTE(this=relation, alias=exp.TableAlias(this=exp.to_identifier(name))))
    query.set("with_", exp.With(expressions=ctes) if ctes else None)
    return query


def inline_rows(names: Sequence[str], rows: Iterable[Sequence[Part]]) -> Sql:
    values = [exp.Tuple(expressions=[literal(part) for part in row]) for row in rows]
    alias = exp.TableAlias(this=exp.to_identifier("listed"), columns=[exp.to_identifier(name) for name in names])
    return exp.select("*").from_(exp.Values(expressions=values, alias=alias), copy=False)
