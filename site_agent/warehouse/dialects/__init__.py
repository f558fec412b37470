"""Turns the compiler's trees into an engine's SQL. A dialect's file holds only what sqlglot does not get right."""

from collections.abc import Callable
from dataclasses import dataclass

from sqlglot import exp

from site_agent.warehouse.sql import Sql


@dataclass(frozen=True)
class Dialect:
    """`spell` sees each node after its children, and gives the node that takes its place, if one does."""

    name: str  # sqlglot's
    spell: Callable[[Sql], Sql | None]

    def render(self, query: Sql, pretty: bool = False) -> str:
        query = query.copy()
        for node in reversed(list(query.dfs())[1:]):
            parent, key, index = node.parent, node.arg_key, node.index
            if spelled := self.spell(node):
                assert parent and key
                parent.set(key, spelled, index)
        return (self.spell(query) or query).sql(dialect=self.name, copy=False, pretty=pretty)


def call(name: str, *parts: Sql) -> Sql:
    """A function call that sqlglot writes as it is."""
    return exp.Anonymous(this=name, expressions=list(parts))
