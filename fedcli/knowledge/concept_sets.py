"""Concept sets from the graph. They are resolved here, at the hub, so that only plain ids travel."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from pydantic import ValidationError

from fedcli.checked import SetFromGraph
from fedcli.coder.coding import Coding
from fedcli.coder.names import other_names, written_out
from fedcli.knowledge.backend import GraphNode
from fedcli.knowledge.graph import Graph, open_graph
from fedcli.knowledge.mapping import ByName, Mapped, mapped, table_of
from specs.errors import InvalidInput
from specs.language.explanation import explained
from specs.language.model import ConceptSet, FromGraph
from specs.language.model.concepts import SIMILAR
from specs.language.readback.words import capital
from specs.support.listing import some
from specs.support.spelling import squeezed
from specs.support.terminal import plain

MOST_SIMILAR = 10
LEAST_SHARED = 3  # one shared neighbour gives two sparse nodes a high similarity by chance
_NO_CAUSE = "any record of a listed condition, whatever caused it, and whether or not the person took the drug"
_NAMED = 12  # unmapped nodes that the provenance lists


@dataclass(frozen=True)
class GraphSet:
    name: str
    table: str
    basis: str  # which graph, node and relation
    members: list[Mapped]

    @property
    def coding(self) -> Coding:
        found = [one for one in self.members if one.concepts]
        if not found:
            raise InvalidInput(
                f"The concept set '{self.name}' is empty: {self._unmapped()}.",
                "`fed graph concepts` says why. Give --sites or --demo to map names, or list the ids under `include`.",
            )
        items = {item.id: item for one in found for item in one.concepts}
        concepts = ConceptSet(name=self.name, include=tuple(items.values()))
        methods = Counter(one.method for one in found)
        how = "; ".join(f"{count} by {method}" for method, count in methods.most_common())
        provenance = f"{self.basis}. Mapped to OMOP, with no clinical review: {how}"
        if len(found) < len(self.members):
            provenance += f". Left out: {self._unmapped()}"
        if squeezed(found[0].node.kind) == "sideeffect":
            provenance = f"{_NO_CAUSE}. The list is {provenance}"
        return Coding(concepts, (self.table,), plain(provenance), exact=True, members=_distinct(found))

    def named(self, name: str | None = None) -> SetFromGraph:
        """The set as a spec takes it, under the spec's name for it if there is one."""
        coding = self.coding
        assert coding.concepts
        return SetFromGraph(coding.concepts.replace(name=name or self.name), coding.provenance)

    def _unmapped(self) -> str:
        names = [one.node.name for one in self.members if not one.concepts]
        share = f"{len(names):,} of {len(self.members):,} nodes"
        return f"no OMOP concept was found for {share} ({some(names, _NAMED)})"


class GraphSets:
    """Makes concept sets from the graph that is in use, or from the demo's."""

    def __init__(self, demo: bool, by_name: ByName) -> None:
        self.demo = demo
        self.by_name = cache(by_name)

    def of(self, query: FromGraph) -> GraphSet:
        with open_graph(self.demo) as graph:
            return _mapped_set(graph, *_nodes(graph, query), self.by_name)

    def of_kind(self, written: str) -> GraphSet:
        """Every node of one kind."""
        with open_graph(self.demo) as graph:
            if not table_of(kind := graph.kind(written) or ""):
                kinds = ", ".join(filter(table_of, graph.kinds))
                raise InvalidInput(f"No node of the kind {kind} can be mapped.", f"These can: {kinds}.")
            nodes = sorted(graph.every(kind), key=lambda n: n.name.lower())
            return _mapped_set(graph, _plural(kind), f"all its {_plural(kind)}", nodes, self.by_name)


def asked_for(node: str, relation: str | None, kind: str | None, limit: int | None, shared: str | None) -> FromGraph:
    """Checks a command's or a tool's arguments, and makes them a query of the graph."""
    options = {"relation": relation, "kind": kind, "limit": limit, "shared": shared}
    given = {"node": node} | {key: value for key, value in options.items() if value}
    try:
        return FromGraph.model_validate(given)
    except ValidationError as error:
        raise explained(error, given, "The concept set", None, "docs/graph.md has examples.") from None


def _mapped_set(graph: Graph, name: str, basis: str, nodes: list[GraphNode], by_name: ByName) -> GraphSet:
    if len(kinds := sorted({node.kind for node in nodes})) > 1:
        raise InvalidInput(f"{capital(basis)} are of several kinds.", f"Give one `kind`: {' or '.join(kinds)}.")
    if not (table := table_of(kinds[0])):
        raise InvalidInput(
            f"No record holds a node of the kind {kinds[0]}, so {basis} cannot be a concept set.",
            "Choose a relation that leads to diseases, drugs, symptoms or side effects.",
        )
    # A graph states no version, so its size stands for one.
    size = f"{sum(graph.kinds.values()):,} nodes, {sum(one.edges for one in graph.metaedges):,} edges"
    return GraphSet(plain(name)[:150], table, f"from {graph.origin} ({size}): {basis}", mapped(graph, nodes, by_name))


def _nodes(graph: Graph, query: FromGraph) -> tuple[str, str, list[GraphNode]]:
    """The set's name, what it is in the graph's terms, and its nodes."""
    kind, by = graph.kind(query.kind), graph.kind(query.shared)
    if query.relation is None:
        node = _named(graph, query.node, [kind] if kind else [])
        return node.name, f"the node {node.name} ({node.id})", [node]
    if query.relation == SIMILAR:
        node = _named(graph, query.node, [kind] if kind else [])
        ranked = graph.similar(node, by, query.limit or MOST_SIMILAR, LEAST_SHARED)
        shared = _plural(by) if by else "neighbours"
        if not (nodes := [other for other, similarity in ranked if (similarity.score or 0) > 1]):
            raise InvalidInput(
                f"The concept set is empty: in {graph.origin}, no {node.kind} shares at least {LEAST_SHARED} "
                f"{shared} with {node.name}, and more than chance would give.",
                "`fed graph similar` lists the nearest.",
            )
        basis = f"the {len(nodes)} {_plural(node.kind)} most similar to {node.name} ({node.id}) by shared {shared}"
        return f"{_plural(node.kind)} like {node.name}", f"{basis}, without {node.name} itself", nodes
    node = _named(graph, query.node, _kinds_joined(graph, query.relation, kind))
    if not (found := graph.neighbours(node, query.relation, kind)):
        raise InvalidInput(
            f"The concept set is empty: in {graph.origin}, no {kind or 'node'} is joined to {node.name} "
            f"({node.id}) by '{query.relation}'.",
            "`fed graph neighbours` lists what it is joined to.",
        )
    nodes = list(dict.fromkeys(one.node for one in found))
    verb, kinds = found[0].edge.relation.verb, " and ".join(dict.fromkeys(_plural(one.kind) for one in nodes))
    basis = f"the {kinds} joined to {node.name} ({node.id}) by '{verb}'"
    if found[0].edge.end == node:
        return f"{kinds} that {verb.removesuffix('s')} {node.name}", basis, nodes
    return f"{kinds} of {node.name}" if verb == "causes" else f"{kinds} that {node.name} {verb}", basis, nodes


def _named(graph: Graph, name: str, kinds: Sequence[str]) -> GraphNode:
    """The node of this name among `kinds`, so that the disease asthma is not the side effect. Hyphens are ignored."""
    among: list[str | None] = [*kinds] or [None]
    meanings = written_out(name)
    for spelling in dict.fromkeys([name, *other_names(name), *(meanings if len(meanings) == 1 else [])]):
        found = []
        for kind in among:
            try:
                found.append(graph.node(spelling, kind))
            except InvalidInput:
                found += [node for node in graph.search(spelling, kind) if squeezed(node.name) == squeezed(spelling)]
        if len(found) == 1:
            return found[0]
    if len(meanings) > 1:
        raise InvalidInput(f"'{name}' has more than one meaning: {'; '.join(meanings)}.", "Use its full name.")
    return graph.node(name, kinds[0] if len(kinds) == 1 else None)  # which fails, with the nearest names


def _kinds_joined(graph: Graph, relation: str, wanted: str | None) -> list[str]:
    """The kinds from which the relation leads to the wanted one."""
    kinds = set()
    for one in graph.metaedges:
        if squeezed(relation) in (squeezed(one.relation.verb), squeezed(one.relation.code)):
            for near, far in ((one.start_kind, one.end_kind), (one.end_kind, one.start_kind)):
                if not wanted or wanted in far.split(" or "):
                    kinds.update(near.split(" or "))
    return sorted(kinds)


def _plural(kind: str) -> str:
    words = {"compound": "drugs", "sideeffect": "side effects", "anatomy": "body parts"}
    return words.get(squeezed(kind), kind.lower() + ("es" if kind.endswith("s") else "s"))


def _distinct(found: Sequence[Mapped]) -> tuple[ConceptSet, ...]:
    """A set for each node. Nodes that map to the same concepts are one."""
    sets: dict[frozenset[int], ConceptSet] = {}
    for one in found:
        concepts = ConceptSet(name=plain(one.node.name)[:150], include=one.concepts)
        sets.setdefault(frozenset(item.id for item in one.concepts), concepts)
    return tuple(sets.values())
