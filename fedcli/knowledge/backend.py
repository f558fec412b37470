"""What a graph is made of, and the few questions that a store of one must answer. `Graph` does the rest."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Protocol


@dataclass(frozen=True, order=True)
class GraphNode:
    id: str  # as Hetionet writes it: Disease::DOID:2377
    kind: str
    name: str


Nodes = Collection[GraphNode]


@dataclass(frozen=True, order=True)
class EdgeType:
    code: str  # CtD
    verb: str  # treats


@dataclass(frozen=True, order=True)
class Edge:
    """A link such as "metformin treats diabetes": start, relation, end. It is followed in both directions."""

    start: GraphNode
    relation: EdgeType
    end: GraphNode
    sources: tuple[str, ...]  # who says so


@dataclass(frozen=True, order=True)
class Metaedge:
    """A summary of one relation: the kinds of node at its ends, and its number of edges."""

    relation: EdgeType
    start_kind: str
    end_kind: str
    edges: int

    @classmethod
    def between(cls, relation: EdgeType, starts: Collection[str], ends: Collection[str], edges: int) -> "Metaedge":
        return cls(relation, " or ".join(sorted(set(starts))), " or ".join(sorted(set(ends))), edges)


@dataclass(frozen=True, order=True)
class NodeConcept:
    id: int
    name: str
    method: str = ""  # how the mapping file says that it was found


@dataclass(frozen=True)
class Via:
    """The edges to follow: of these relations, to nodes of this kind. None stands for all."""

    relations: tuple[EdgeType, ...] | None = None
    kind: str | None = None


class Backend(Protocol):
    """A store of a graph. Its answers come in any order, and only `metaedges` counts an edge from a node to itself."""

    origin: str

    def kinds(self) -> dict[str, int]:
        """The number of nodes of each kind."""

    def relations(self) -> list[EdgeType]: ...

    def metaedges(self) -> list[Metaedge]: ...

    def called(self, text: str, kinds: Sequence[str]) -> list[GraphNode]:
        """Nodes with exactly this name, this id, or this id after its `Kind::`."""

    def containing(self, fragments: Sequence[str], least: int, kinds: Sequence[str], limit: int) -> list[GraphNode]:
        """Nodes whose lower-case name holds `least` of the fragments: those with most, then the shortest names."""

    def edges(self, nodes: Nodes, via: Via, limit: int, to: Nodes | None = None) -> list[Edge]:
        """The edges at these nodes. One that joins two of them may come twice."""

    def degrees(self, nodes: Nodes, via: Via) -> dict[GraphNode, int]:
        """The number of distinct neighbours of each node that has any."""

    def sharing(self, node: GraphNode, via: Via, limit: int) -> dict[GraphNode, int]:
        """The other nodes of its kind, by the number of neighbours that they have in common with it."""

    def close(self) -> None: ...


def sources_in(value: object) -> tuple[str, ...]:
    """An edge's sources: from a list, from text with | between them, or from a list printed as text, as in SPOKE."""
    if isinstance(value, str):
        listed = value.startswith("[") and value.endswith("]")
        value = [part.strip(" '\"") for part in value[1:-1].split(",")] if listed else value.split("|")
    return tuple(sorted({str(part).strip() for part in value} - {""})) if isinstance(value, list) else ()
