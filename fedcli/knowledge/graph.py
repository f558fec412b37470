"""The knowledge graph. Every answer is worked out here, so that it is the same wherever the graph is stored."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from fedcli.knowledge import configured
from fedcli.knowledge.backend import Backend, Edge, EdgeType, GraphNode, Metaedge, NodeConcept, Via
from fedcli.knowledge.lookup import NodeLookup
from fedcli.knowledge.neo4j import CypherAnswer, Neo4j
from specs.errors import InvalidInput
from specs.support.spelling import squeezed

DEMO = Path(__file__).parent / "demo"
OVERALL = "overall"
LONGEST_PATH = 3
MOST_EDGES = 500_000  # that one question may fetch


@dataclass(frozen=True)
class Schema:
    origin: str
    kinds: dict[str, int]  # the number of nodes of each
    metaedges: list[Metaedge]
    mapped_nodes: int
    cypher: dict[str, list[str]] | None  # on Neo4j: its labels, relationships and properties


class Neighbour(NamedTuple):
    node: GraphNode
    edge: Edge


@dataclass(frozen=True)
class GraphPath:
    nodes: tuple[GraphNode, ...]
    edges: tuple[Edge, ...]


@dataclass(frozen=True)
class Similarity:
    """Neighbours in common, over the number expected if each node drew its own at random from `n` nodes."""

    kind: str  # of neighbour, or OVERALL
    shared: int
    a: int  # distinct neighbours of the one node
    b: int  # and of the other
    n: int  # the graph's nodes of this kind; overall, all its nodes

    @property
    def score(self) -> float | None:
        """shared × N / (|A| × |B|). It is undefined where either node has no such neighbour."""
        return self.shared * self.n / (self.a * self.b) if self.a and self.b else None


class Graph(NodeLookup):
    """Questions about the graph. A `relation` is given as a verb (binds) or a code (CbG)."""

    def __init__(self, backend: Backend, mapping: Mapping[str, Sequence[NodeConcept]]) -> None:
        super().__init__(backend)
        self._mapping = mapping
        self.origin = backend.origin  # which graph this is, in a few words

    @cached_property
    def metaedges(self) -> list[Metaedge]:
        return sorted(self.backend.metaedges())

    def schema(self) -> Schema:
        names = self.backend.cypher_names() if isinstance(self.backend, Neo4j) else None
        return Schema(self.origin, self.kinds, self.metaedges, len(self._mapping), names)

    def neighbours(self, node: GraphNode, relation: str | None = None, kind: str | None = None) -> list[Neighbour]:
        """One for each edge: a node that is joined by two relations comes twice."""
        return self.neighbours_of([node], relation, kind)[node]

    def neighbours_of(
        self, nodes: Iterable[GraphNode], relation: str | None = None, kind: str | None = None
    ) -> dict[GraphNode, list[Neighbour]]:
        via = self._via(relation, kind)
        found: dict[GraphNode, list[Neighbour]] = {node: [] for node in nodes}
        for edge in self._edges(list(found), via):
            for near, far in ((edge.start, edge.end), (edge.end, edge.start)):
                if near in found and via.kind in (None, far.kind):
                    found[near].append(Neighbour(far, edge))
        for neighbours in found.values():
            neighbours.sort(key=lambda one: (one.node.kind, one.edge.relation.code, _in_order(one.node), one.edge))
        return found

    def around(self, nodes: Iterable[GraphNode], kind: str | None = None) -> dict[GraphNode, set[GraphNode]]:
        """The distinct neighbours of each node."""
        return {node: {one.node for one in found} for node, found in self.neighbours_of(nodes, kind=kind).items()}

    def paths(self, a: GraphNode, b: GraphNode, longest: int = LONGEST_PATH, limit: int = 10) -> list[GraphPath]:
        """The shortest first; then those through nodes with the fewest neighbours, since a hub joins anything."""
        if not 1 <= longest <= LONGEST_PATH:
            raise InvalidInput(f"A path cannot have {longest} edges.", f"Ask for 1 to {LONGEST_PATH}.")
        if a == b:
            raise InvalidInput(f"Both ends are {a.name}.", "Name two different nodes.")
        first, last = map(_by_node, self.neighbours_of([a, b]).values())
        found = [GraphPath((a, b), (edge,)) for edge in first.pop(b, [])]
        last.pop(a, None)
        if longest >= 2:
            found += [GraphPath((a, n, b), (e, f)) for n in first for e in first[n] for f in last.get(n, [])]
        if longest >= 3 and len(found) < limit:
            for middle in self._edges(list(first), Via(), list(last)):
                for x, y in ((middle.start, middle.end), (middle.end, middle.start)):
                    ends = ((e, f) for e in first.get(x, []) for f in last.get(y, []))
                    found += [GraphPath((a, x, y, b), (e, middle, f)) for e, f in ends]
        degrees = self.backend.degrees({node for path in found for node in path.nodes[1:-1]}, Via())
        found.sort(key=lambda p: (len(p.edges), math.prod(degrees[n] for n in p.nodes[1:-1]), p.nodes, p.edges))
        return found[:limit]

    def shared(self, a: GraphNode, b: GraphNode, kind: str | None = None) -> list[GraphNode]:
        """The nodes that are neighbours of both, each once."""
        around = self.around([a, b], kind)
        return sorted(around[a] & around[b], key=_in_order)

    def similarity(self, a: GraphNode, b: GraphNode) -> dict[str, Similarity]:
        """The similarity of two nodes, for each kind of neighbour that either has, and last under OVERALL."""
        return self.similarities([a, b])[a, b]

    def similarities(self, nodes: Sequence[GraphNode]) -> dict[tuple[GraphNode, GraphNode], dict[str, Similarity]]:
        """`similarity` for every pair, with the earlier node first."""
        sets: dict[GraphNode, dict[str, set[str]]] = {}
        for node, around in self.around(nodes).items():
            sets[node] = {OVERALL: {other.id for other in around}}
            for other in around:
                sets[node].setdefault(other.kind, set()).add(other.id)

        def compared(a: GraphNode, b: GraphNode, kind: str) -> Similarity:
            ours, theirs = sets[a].get(kind, set()), sets[b].get(kind, set())
            return Similarity(kind, len(ours & theirs), len(ours), len(theirs), self._size(kind))

        return {
            (a, b): {kind: compared(a, b, kind) for kind in [*self.kinds, OVERALL] if kind in sets[a] | sets[b]}
            for at, a in enumerate(nodes)
            for b in nodes[at + 1 :]
        }

    def similar(
        self, node: GraphNode, kind: str | None = None, limit: int = 10, least_shared: int = 1
    ) -> list[tuple[GraphNode, Similarity]]:
        """Nodes of its own kind, the most similar first: overall, or by their neighbours of one `kind`."""
        via = Via(kind=self.kind(kind))
        sharing = self.backend.sharing(node, via, MOST_EDGES + 1)
        _check_size(len(sharing))
        others = [other for other, shared in sharing.items() if shared >= least_shared]
        degrees, by = self.backend.degrees([node, *others], via), via.kind or OVERALL
        found = [(n, Similarity(by, sharing[n], degrees[node], degrees[n], self._size(by))) for n in others]
        return sorted(found, key=lambda one: (-(one[1].score or 0), -one[1].shared, _in_order(one[0])))[:limit]

    def concepts(self, nodes: Iterable[GraphNode]) -> dict[GraphNode, list[NodeConcept]]:
        """The OMOP concepts of each node. An unmapped node has an empty list."""
        return {node: sorted(self._mapping.get(node.id, ())) for node in nodes}

    def query(self, cypher: str, parameters: Mapping[str, Any] | None = None, limit: int = 200) -> CypherAnswer:
        """Cypher that only reads, on Neo4j."""
        if not isinstance(self.backend, Neo4j):
            raise InvalidInput(
                f"Cypher needs Neo4j, and this is {self.origin}.",
                "Use search, neighbours, paths or shared; or run `fed graph connect URL`.",
            )
        return self.backend.query(cypher, parameters, limit)

    def _size(self, kind: str) -> int:
        return sum(self.kinds.values()) if kind == OVERALL else self.kinds[kind]

    def _edges(self, nodes: Sequence[GraphNode], via: Via, to: Sequence[GraphNode] | None = None) -> list[Edge]:
        """An edge that is stored several times comes once, with all its sources."""
        found = self.backend.edges(nodes, via, MOST_EDGES + 1, to)
        _check_size(len(found))
        sources: dict[tuple[GraphNode, EdgeType, GraphNode], set[str]] = defaultdict(set)
        for edge in found:
            sources[edge.start, edge.relation, edge.end].update(edge.sources)
        return [Edge(*key, tuple(sorted(given)) or (self.origin,)) for key, given in sources.items()]

    def _via(self, relation: str | None, kind: str | None) -> Via:
        if relation is None:
            return Via(kind=self.kind(kind))
        known, word = sorted(self.backend.relations()), squeezed(relation)
        meant = [one for one in known if one.code == relation.replace(">", "")] or [
            one for one in known if word in map(squeezed, (one.verb, one.code, one.verb + one.code))
        ]
        if not meant:
            verbs = ", ".join(sorted({one.verb for one in known}))
            raise InvalidInput(f"The graph has no relation '{relation[:80]}'.", f"It has {verbs or 'none'}.")
        return Via(tuple(meant), self.kind(kind))


@contextmanager
def open_graph(demo: bool = False) -> Iterator[Graph]:
    """The demo's graph; or else the one that was last imported or connected to."""
    backend, mapping = configured.from_folder(DEMO, "the demo graph") if demo else configured.current()
    with closing(backend):
        yield Graph(backend, mapping)


def _in_order(node: GraphNode) -> tuple[str, str, str]:
    return node.kind, node.name.lower(), node.id


def _by_node(neighbours: list[Neighbour]) -> dict[GraphNode, list[Edge]]:
    edges: dict[GraphNode, list[Edge]] = {}
    for node, edge in neighbours:
        edges.setdefault(node, []).append(edge)
    return edges


def _check_size(size: int) -> None:
    if size > MOST_EDGES:
        raise InvalidInput(f"That takes over {MOST_EDGES:,} edges.", "Name one kind or relation, or fewer nodes.")
