"""The embedded graph, and its commands."""

import csv
import gzip
import io
from collections import defaultdict

import pytest

from fedcli.knowledge import configured
from fedcli.knowledge.graph import Graph, open_graph
from specs.errors import InvalidInput
from tests.commands import command, fed_json
from tests.fedcli.knowledge.graphs import AROUND, NODES, fed_graph, write_graph

pytest.register_assert_rewrite("tests.fedcli.knowledge.answers")
from tests.fedcli.knowledge.answers import Answers  # noqa: E402


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    return Graph(*configured.from_folder(write_graph(tmp_path_factory.mktemp("graph")), "seeded"))


class TestEmbedded(Answers):
    pass


def test_commands(tmp_path, monkeypatch):
    monkeypatch.setenv("FED_HOME", str(tmp_path / "home"))
    with pytest.raises(InvalidInput, match="fed graph import FOLDER"):
        fed_graph("schema")
    assert "52 nodes" in fed_graph("import", write_graph(tmp_path / "graph")).stderr
    odd = min(AROUND["Side Effect::X:5"])
    listed = list(csv.DictReader(io.StringIO(fed_graph("neighbours", odd, "--format", "csv").stdout)))
    assert {row["id"] for row in listed} == AROUND[odd]
    assert f"'{NODES['Side Effect::X:5'][1]}" in [row["name"] for row in listed]
    unknown = command("fed", "graph", "shared", "psoriasis", "asthmma", "--format", "json")
    assert (unknown.returncode, unknown.stdout, "asthma  (" in unknown.stderr) == (2, "", True)
    with pytest.raises(InvalidInput, match="Cypher needs Neo4j"):
        fed_graph("query", "RETURN 1")


@pytest.mark.parametrize("output", ["table", "json", "csv"])
@pytest.mark.parametrize(
    ("arguments", "shown"),
    [
        (["schema"], "binds"),
        (["search", "sclerosis"], "multiple sclerosis"),
        (["neighbours", "PTGS2"], "Celecoxib"),
        (["paths", "Celecoxib", "PTGS2"], "the demo graph"),
        (["shared", "Celecoxib", "Diclofenac"], "PTGS2"),
        (["similarity", "Celecoxib", "Diclofenac"], "overall"),
        (["similar", "Celecoxib"], "Diclofenac"),
    ],
)
def test_the_demo_needs_no_set_up(arguments, shown, output):
    assert shown in fed_graph(*arguments, "--demo", "--format", output).stdout


def test_hetionet(shared, tmp_path, monkeypatch):
    def table(name):
        with gzip.open(shared / "kg" / name, "rt", encoding="utf-8") as file:
            return [line.rstrip("\n").split("\t") for line in file][1:]

    nodes, around = {id: {"kind": kind, "name": name} for id, name, kind in table("nodes.tsv.gz")}, defaultdict(set)
    for a, _, b in table("edges.tsv.gz"):
        around[a].add(b)
        around[b].add(a)
    monkeypatch.setenv("FED_HOME", str(tmp_path))
    assert "47,031 nodes and 457,274 edges" in fed_graph("import", shared / "kg").stderr
    expected = [nodes[id] for id in around["Disease::DOID:2377"] & around["Disease::DOID:8893"]]
    found = fed_json("graph", "shared", "multiple sclerosis", "psoriasis")
    assert sorted(found, key=str) == sorted(expected, key=str) != []
    with open_graph() as graph:
        assert "GWAS Catalog" in graph.neighbours(graph.node("multiple sclerosis"), kind="Gene")[0].edge.sources[0]
