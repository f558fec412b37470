"""What every store of the seeded graph must answer. A subclass supplies the fixture `graph`."""

import math
from collections import Counter

import pytest

from fedcli.knowledge.backend import GraphNode, NodeConcept
from fedcli.knowledge.graph import OVERALL
from specs.errors import InvalidInput
from tests.fedcli.knowledge.graphs import AROUND, EDGES, LOOP, METAEDGES, NAMES, NODES, figures, walks, written

PAIRS = [("Disease::X:1", "Disease::X:2"), ("Compound::X:1", "Disease::X:3"), ("Gene::1", "Gene::2")]


def node(id):
    return GraphNode(id, *NODES[id])


class Answers:
    def test_schema(self, graph):
        schema, counts = graph.schema(), Counter(edge[1] for edge in [*EDGES, LOOP])
        assert schema.kinds == {kind: len(names) for kind, names in NAMES.items()}
        assert {f"{m.start_kind} - {m.relation.verb} - {m.end_kind}": m.edges for m in schema.metaedges} == {
            name.replace(">", "-"): counts[code] for code, name in METAEDGES.items()
        }

    @pytest.mark.parametrize(
        ("name", "kind", "id"),
        [
            ("psoriasis", None, "Disease::X:2"),
            ("Psoriasis", None, "Side Effect::X:1"),
            ("Psoriasis", "diseases", "Disease::X:2"),
            ("psoriasis", "SideEffect", "Side Effect::X:1"),
            (" MULTIPLE Sclerosis ", None, "Disease::X:1"),
            ("Crohn’s\N{NO-BREAK SPACE} disease", None, "Disease::X:3"),
            ("SJÖGREN'S SYNDROME", None, "Disease::X:4"),
            ('=1+1 "odd" `name`', None, "Side Effect::X:5"),
            ("Side Effect::X:4", None, "Side Effect::X:4"),
            ("Gene::12", None, "Gene::12"),
            ("12", None, "Gene::12"),
        ],
    )
    def test_a_name_or_an_id_finds_its_node(self, graph, name, kind, id):
        assert graph.node(name, kind) == node(id)

    @pytest.mark.parametrize(
        ("name", "offered"),
        [
            ("PSORIASIS", ["Disease::X:2", "Side Effect::X:1"]),
            ("Rash", ["Side Effect::X:3", "Side Effect::X:4"]),
            ("multple sclerosis", ["Disease::X:1", "Side Effect::X:6"]),
            ("crohns", ["Disease::X:3"]),
            ("%", []),
        ],
    )
    def test_an_unknown_or_ambiguous_name_gets_the_nearest(self, graph, name, offered):
        with pytest.raises(InvalidInput) as raised:
            graph.node(name)
        assert raised.value.suggestion.splitlines()[1:] == [f"  {NODES[id][1]}  ({id})" for id in offered]

    def test_search(self, graph):
        assert graph.search("sclerosis MULTIPLE") == [node("Disease::X:1"), node("Side Effect::X:6")]
        assert graph.search("sclerosis", "side effect") == [node("Side Effect::X:6")]
        assert [found.name for found in graph.search("gene2", limit=3)] == ["GENE2", "GENE20", "GENE21"]

    @pytest.mark.parametrize(
        ("relation", "kind", "codes"),
        [
            (None, None, METAEDGES),
            (None, "Gene", METAEDGES),
            ("Treats", None, ["CtD"]),
            ("Gr>G", None, ["Gr>G"]),
            ("BINDS_CbG", "Compound", ["CbG"]),
        ],
    )
    def test_neighbours(self, graph, relation, kind, codes):
        found = graph.neighbours_of(map(node, NODES), relation, kind)
        for id in NODES:
            ends = [(far, e) for e in EDGES for near, far in ((e[0], e[2]), (e[2], e[0])) if near == id]
            expected = [(node(far), e) for far, e in ends if e[1] in codes and kind in (None, NODES[far][0])]
            assert sorted((one.node, written(one.edge)) for one in found[node(id)]) == sorted(expected)

    def test_an_unknown_relation_or_kind_is_refused(self, graph):
        with pytest.raises(InvalidInput, match="associates, binds"):
            graph.neighbours(node("Gene::1"), "cures")
        with pytest.raises(InvalidInput, match="Compound, Disease"):
            graph.neighbours(node("Gene::1"), kind="Drug")

    @pytest.mark.parametrize(("a", "b"), PAIRS)
    def test_paths(self, graph, a, b):
        found = graph.paths(node(a), node(b), limit=10_000)
        assert sorted(tuple(map(written, path.edges)) for path in found) == sorted(walks([a], b, 3)) != []
        ranks = [(len(p.edges), math.prod(len(AROUND[n.id]) for n in p.nodes[1:-1])) for p in found]
        assert ranks == sorted(ranks)
        assert graph.paths(node(a), node(b), limit=2) == found[:2]
        assert graph.paths(node(a), node(b), 2, 10_000) == [path for path in found if len(path.edges) <= 2]

    @pytest.mark.parametrize(("a", "b"), PAIRS)
    def test_shared_and_similarity(self, graph, a, b):
        assert sorted(graph.shared(node(a), node(b))) == sorted(map(node, AROUND[a] & AROUND[b]))
        found = graph.similarity(node(a), node(b))
        assert list(found) == [*sorted({NODES[id][0] for id in AROUND[a] | AROUND[b]}), OVERALL]
        for kind, one in found.items():
            shared, ours, theirs, n = figures(a, b, None if kind == OVERALL else kind)
            assert (one.shared, one.a, one.b, one.n) == (shared, ours, theirs, n)
            assert one.score == (shared * n / (ours * theirs) if ours and theirs else None)

    @pytest.mark.parametrize(("a", "kind"), [("Disease::X:1", None), ("Disease::X:1", "Gene"), ("Gene::3", None)])
    def test_similar(self, graph, a, kind):
        others = {b: figures(a, b, kind) for b in NODES if b != a and NODES[b][0] == NODES[a][0]}
        found = graph.similar(node(a), kind, limit=100)
        assert {n.id: (s.shared, s.a, s.b, s.n) for n, s in found} == {b: f for b, f in others.items() if f[0]} != {}
        assert [s.score for _, s in found] == sorted((s.score for _, s in found), reverse=True)

    def test_a_node_without_edges(self, graph):
        alone, other = node("Pathway::X:1"), node("Gene::1")
        assert graph.neighbours(alone) == graph.similar(alone) == graph.paths(alone, other) == []
        assert graph.similarity(alone, alone)[OVERALL].score is None

    def test_concepts(self, graph):
        found = graph.concepts([node("Disease::X:2"), node("Disease::X:3")])
        assert list(found.values()) == [[NodeConcept(7, "A"), NodeConcept(2**40, "B")], []]

    def test_too_many_edges_are_refused_not_cut(self, graph, monkeypatch):
        monkeypatch.setattr("fedcli.knowledge.graph.MOST_EDGES", 3)
        with pytest.raises(InvalidInput, match="over 3 edges"):
            graph.shared(node("Disease::X:1"), node("Disease::X:2"))

    def test_a_huge_kind_is_searched_only_when_named(self, graph, monkeypatch):
        monkeypatch.setattr("fedcli.knowledge.lookup.MOST_SCANNED", 20)
        assert (graph.unsearched(), graph.search("gene29")) == (["Gene"], [])
        assert graph.search("gene29", "Gene") == graph.search("GENE29") == [node("Gene::30")]
