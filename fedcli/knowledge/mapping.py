"""Nodes to OMOP concepts: by the graph's own mapping, or else by exact name. Nothing is guessed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from fedcli.knowledge.backend import GraphNode
from fedcli.knowledge.graph import Graph
from specs.errors import InvalidInput
from specs.language.model import ConceptItem
from specs.support.spelling import squeezed
from specs.support.terminal import plain

MOST_BY_NAME = 1000  # each is a search at every site
_TABLES = {
    "disease": "condition",
    "sideeffect": "condition",
    "symptom": "condition",
    "compound": "drug",
    "pharmacologicclass": "drug",
}

ByName = Callable[[str, str], tuple[tuple[ConceptItem, ...], str]]  # as `Coder.exactly`


@dataclass(frozen=True)
class Mapped:
    node: GraphNode
    concepts: tuple[ConceptItem, ...]
    method: str  # or, without concepts, why there are none


def table_of(kind: str) -> str | None:
    """Where records hold nodes of this kind, if anywhere."""
    return _TABLES.get(squeezed(kind))


def mapped(graph: Graph, nodes: Sequence[GraphNode], by_name: ByName) -> list[Mapped]:
    own = graph.concepts(nodes)
    if (sought := sum(not own[node] and bool(table_of(node.kind)) for node in nodes)) > MOST_BY_NAME:
        raise InvalidInput(
            f"{sought:,} nodes would have to be looked up by name, and the limit is {MOST_BY_NAME:,}.",
            "Ask for fewer nodes, or import the graph with a node_to_omop.tsv that maps them.",
        )

    def one(node: GraphNode) -> Mapped:
        if given := own[node]:
            items = {c.id: ConceptItem(id=c.id, name=plain(c.name or node.name)[:300]) for c in given}
            methods = ", ".join(dict.fromkeys(c.method for c in given if c.method))
            return Mapped(node, tuple(items.values()), "the graph's mapping" + (f" ({methods})" if methods else ""))
        if table := table_of(node.kind):
            return Mapped(node, *by_name(node.name, table.title()))
        return Mapped(node, (), f"no record holds a node of the kind {node.kind}")

    return [one(node) for node in nodes]
