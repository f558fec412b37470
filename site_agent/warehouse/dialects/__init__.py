"""Turns the compiler's trees into an engine's SQL. A dialect's file holds only what sqlglot does not get right."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

from sqlglot import exp

from site_agent.warehouse.sql import Sql, copied, nodes_of


@dataclass(frozen=True, eq=False)
class Dialect:
    """`spell` sees each node after its children, and gives the node that takes its place, if one does."""

    name: str  # sqlglot's
    spell: Callable[[Sql], Sql | None]

    def render(self, query: Sql, pretty: bool = False, prepare: Callable[[Sql], Sql] = lambda query: query) -> str:
        """`prepare` may change the copy that is written."""
        query, *nodes = nodes_of(prepare(copied(query, self._is_bare)))
        for node in reversed(nodes):
            parent, key, index = node.parent, node.arg_key, node.index
            if spelled := self.spell(node):
                assert parent and key
                parent.set(key, spelled, index)
        text = (query := self.spell(query) or query).sql(dialect=self.name, copy=False, pretty=pretty)
        for node in nodes_of(query):  # without cycles, the copy is freed at once and costs the collector nothing
            node.parent = None
        return text

    @lru_cache(2**12)  # noqa: B019 - a dialect lasts as long as the process
    def _is_bare(self, name: str) -> bool:
        return Dialect.render(self, exp.Identifier(this=name, quoted=False)) == name


def call(name: str, *parts: Sql) -> Sql:
    """A function call that sqlglot writes as it is."""
    return exp.Anonymous(this=name, expressions=list(parts))
