"""The knowledge graph's tools. Their docstrings are what a model reads."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Annotated, Any

from pydantic import Field

from fedcli.assistant.replies import as_json, bounded
from fedcli.checked import SetFromGraph
from fedcli.knowledge import configured
from fedcli.knowledge.backend import Edge, GraphNode
from fedcli.knowledge.concept_sets import LEAST_SHARED, GraphSets, asked_for
from fedcli.knowledge.graph import Graph, Similarity, open_graph
from specs.errors import InvalidInput

MOST_LISTED = 100

HowMany = Annotated[int, Field(ge=1, le=MOST_LISTED)]


class GraphTools:
    """None of them sends a study. The graph is opened for each call, so a new import is seen at once."""

    def __init__(self, sets: GraphSets, given: Callable[[SetFromGraph], None]) -> None:
        """`given` is told of each concept set that the model gets."""
        self._sets = sets
        self._given = given

    @property
    def has_graph(self) -> bool:
        return self._sets.demo or configured.in_use() is not None

    def offered(self) -> list[Callable[..., str]]:
        tools: list[Callable[..., str]] = [
            self.get_knowledge_graph_schema,
            self.search_graph,
            self.graph_neighbours,
            self.graph_paths,
            self.graph_shared,
            self.graph_similarity,
            self.graph_concept_set,
        ]
        return tools + [self.query_knowledge_graph] * (not self._sets.demo and configured.in_use() == "neo4j")

    def _graph(self) -> AbstractContextManager[Graph]:
        return open_graph(self._sets.demo)

    def get_knowledge_graph_schema(self) -> str:
        """The kinds of node and the relations in the graph of public biology. It holds no patient data."""
        with self._graph() as graph:
            schema = graph.schema()
        relations = [
            {"from": one.start_kind, "relation": one.relation.verb, "to": one.end_kind, "code": one.relation.code}
            | {"edges": one.edges}
            for one in schema.metaedges
        ]
        rest = {key: value or None for key, value in vars(schema).items() if key != "metaedges"}
        return _reply(**rest, relations=relations)

    def search_graph(self, text: str, kind: str = "", limit: HowMany = 20) -> str:
        """Nodes whose name holds these words; failing that, the nearest. Other tools take a node's name or id."""
        with self._graph() as graph:
            if found := graph.search(text, kind or None, limit):
                return _reply(nodes=list(map(_node, found)))
            return _reply(nodes=[], nearest=list(map(_node, graph.nearest(text, kind or None))))

    def graph_neighbours(self, node: str, relation: str = "", kind: str = "", limit: HowMany = 50) -> str:
        """What a node is joined to, and who says so. `relation` is such as binds, and `kind` such as Gene."""
        with self._graph() as graph:
            found = graph.neighbours(start := graph.node(node), relation or None, kind or None)
        listed = [_node(other) | {"relation": e.relation.verb, "sources": e.sources} for other, e in found[:limit]]
        return _reply(node=_node(start), total=len(found), neighbours=listed)

    def graph_paths(self, a: str, b: str, longest: Annotated[int, Field(ge=1, le=3)] = 3, limit: HowMany = 10) -> str:
        """Chains of edges from one node to another, the shortest and most specific first. A path is no evidence."""
        with self._graph() as graph:
            ends = graph.node(a), graph.node(b)
            paths = graph.paths(*ends, longest, limit)
        return _reply(between=list(map(_node, ends)), paths=[list(map(_edge, path.edges)) for path in paths])

    def graph_shared(self, a: str, b: str, kind: str = "", limit: HowMany = 50) -> str:
        """The neighbours that two nodes have in common, such as the genes of two diseases."""
        with self._graph() as graph:
            ends = graph.node(a), graph.node(b)
            found = graph.shared(*ends, kind or None)
        return _reply(between=list(map(_node, ends)), total=len(found), shared=list(map(_node, found[:limit])))

    def graph_similarity(self, a: str, b: str = "", limit: HowMany = 10) -> str:
        """Shared neighbours over those expected by chance: of two nodes, or without `b`, the nodes most like `a`."""
        with self._graph() as graph:
            node = graph.node(a)
            if not b:
                ranked = graph.similar(node, limit=limit, least_shared=LEAST_SHARED)
                return _reply(node=_node(node), similar=[_node(other) | _scored(one) for other, one in ranked])
            if (other := graph.node(b)) == node:
                raise InvalidInput(f"Both are {node.name}.", "Name two different nodes, or leave `b` out.")
            kinds = {kind: _scored(one) for kind, one in graph.similarity(node, other).items()}
        return _reply(between=[_node(node), _node(other)], by_kind=kinds)

    def graph_concept_set(self, node: str, relation: str = "", kind: str = "", limit: int = 0, shared: str = "") -> str:
        """OMOP concepts for a node, or for those that `relation` joins to it, with the nodes that have none.

        Drugs that bind a gene: binds. A drug's side effects: causes. Diseases like this one: similar, which takes
        a `limit`, and under `shared` one kind of neighbour to go by, such as Gene.
        Put `concepts` in a spec as it is, which keeps its provenance. The ids under `mapped` may be used as well.
        """
        found = self._sets.of(query := asked_for(node, relation, kind, limit, shared))
        self._given(found.named())
        mapped = [
            {"node": one.node.name, "ids": [item.id for item in one.concepts], "method": one.method}
            for one in found.members
            if one.concepts
        ]
        unmapped = [one.node.name for one in found.members if not one.concepts]
        return _reply(
            concepts={"graph": query.model_dump(exclude_defaults=True)},
            table=found.table,
            basis=found.basis,
            mapped_nodes=len(mapped),
            mapped=mapped[:MOST_LISTED],
            unmapped_nodes=len(unmapped),
            unmapped=unmapped[:MOST_LISTED],
        )

    def query_knowledge_graph(self, cypher_query: str, parameters: dict[str, Any] | None = None) -> str:
        """Runs one read-only Cypher query on Neo4j, within limits on time and rows. Pass values as `parameters`.

        Call get_knowledge_graph_schema first. Writes, LOAD CSV and most procedures are refused.
        """
        with self._graph() as graph:
            answer = graph.query(cypher_query, parameters, MOST_LISTED)
        return as_json(columns=bounded(answer.columns), rows=bounded(answer.rows, exact=True), cut=answer.cut or None)


def _node(node: GraphNode) -> dict[str, Any]:
    return {"id": node.id, "kind": node.kind, "name": node.name}


def _edge(edge: Edge) -> dict[str, Any]:
    return {"from": edge.start.name, "relation": edge.relation.verb, "to": edge.end.name, "sources": edge.sources}


def _scored(one: Similarity) -> dict[str, Any]:
    return {"similarity": one.score, "shared": one.shared, "neighbours": [one.a, one.b]}


def _reply(**parts: Any) -> str:
    return as_json(**bounded(parts))
