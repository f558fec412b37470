"""A graph's files, as they are published and as they are saved again."""

import bz2
import csv
import gzip
import json

import duckdb
import pytest

from fedcli.knowledge.configured import import_graph
from fedcli.knowledge.graph import open_graph
from fedcli.knowledge.importer import read_graph
from specs.errors import FedError, InvalidInput
from tests.fedcli.knowledge.graphs import EDGES, METAEDGES, NODES, write_graph, write_table, written


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("FED_HOME", str(tmp_path / "home"))
    return write_graph(tmp_path / "graph")


def stored():
    with open_graph() as graph:
        nodes = graph.backend.containing([""], 1, list(graph.kinds), 1000)
        edges = {one.edge for found in graph.neighbours_of(nodes).values() for one in found}
    assert all(f" {edge.relation.verb} " in METAEDGES[written(edge)[1]] for edge in edges)
    return {node.id: (node.kind, node.name) for node in nodes}, sorted(map(written, edges))


def append(path, text):
    path.write_bytes(path.read_bytes() + text.encode())


def test_hetionets_tables_need_no_metaedges(folder):
    published = folder / "tsv"
    published.mkdir()
    with (published / "hetionet-v1.0-nodes.tsv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter="\t").writerows(
            [("id", "name", "kind"), *((i, n, k) for i, (k, n) in NODES.items())]
        )
    with gzip.open(published / "hetionet-v1.0-edges.sif.gz", "wt", newline="") as file:
        csv.writer(file, delimiter="\t").writerows([("source", "metaedge", "target"), *(e[:3] for e in EDGES)])
    assert import_graph(published) == []
    assert stored() == (NODES, sorted((*edge[:3], ("the graph imported from tsv",)) for edge in EDGES))


def test_hetionets_json(folder):
    def pair(id):
        kind, identifier = id.split("::")
        return [kind, int(identifier) if kind == "Gene" else identifier]

    verbs = {code: name.split()[2] for code, name in METAEDGES.items()}
    graph = {
        "kind_to_abbrev": {"Compound": "C", "Disease": "D", "Gene": "G", "Side Effect": "SE"}
        | {verb: verb[0] for verb in verbs.values()},
        "nodes": [{"kind": k, "identifier": pair(id)[1], "name": n, "data": {}} for id, (k, n) in NODES.items()],
        "edges": [
            {"source_id": pair(a), "target_id": pair(b), "kind": verbs[code], "direction": "both"}
            | {"data": {"sources": list(sources)} if sources[1:] else {"source": sources[0]}}
            for a, code, b, sources in EDGES
        ],
    }
    (published := folder / "json").mkdir()
    (published / "hetionet-v1.0.json.bz2").write_bytes(bz2.compress(json.dumps(graph).encode()))
    (published / "hetionet-v1.0-metagraph.json").write_text("{}")
    assert import_graph(published) == []
    assert stored() == (NODES, sorted(EDGES))


def test_as_a_spreadsheet_saves_it(folder):
    (folder / "nodes.tsv").unlink()
    with (folder / "Nodes.CSV").open("w", encoding="utf-8-sig", newline="") as file:
        lines = [["My nodes"], ["Kind ", "ID", "Name", ""], *([k, i, n, ""] for i, (k, n) in NODES.items()), [""] * 4]
        csv.writer(file, delimiter=";").writerows(lines)
    (metaedges := folder / "metaedges.tsv").write_bytes(metaedges.read_bytes().replace(b" - ", "\xa0–\xa0".encode()))
    import_graph(folder)
    assert stored() == (NODES, sorted(EDGES))


def test_a_lone_quotation_mark_stays_in_its_name(folder):
    append(folder / "nodes.tsv", 'Gene::98\t"open\tGene\nGene::99\t"both" ends\tGene\n')
    import_graph(folder)
    assert stored()[0] == NODES | {"Gene::98": ("Gene", '"open'), "Gene::99": ("Gene", '"both" ends')}


def test_a_code_in_another_case_is_another_relation_only_if_it_is_named(folder):
    append(folder / "edges.tsv", "Gene::1\tGRG\tGene::2\n")
    append(folder / "metaedges.tsv", "GRG\tGene - represses - Gene\n")
    assert {"GrG": "regulates", "GRG": "represses"}.items() <= read_graph(folder).verbs.items()
    (folder / "metaedges.tsv").unlink()
    with pytest.raises(InvalidInput, match="'GRG' differs only in letter case from 'GrG'"):
        read_graph(folder)


def test_what_is_not_kept_is_said(folder):
    append(folder / "nodes.tsv", "Gene::1\tGENE0\tGene\n")
    append(folder / "edges.tsv", "\t".join([*EDGES[0][:3], *EDGES[0][3]]))
    append(folder / "node_to_omop.tsv", "Disease::gone\t5\tGone\n")
    notes = " ".join(import_graph(folder))
    assert all(part in notes for part in ("repeat a node", "repeat an edge", "to itself", "Disease::gone"))
    assert stored() == (NODES, sorted(EDGES))


@pytest.mark.parametrize(
    ("name", "line", "message"),
    [
        ("edges.tsv", "Gene::1\tGr>G\tGene::404", f"line {len(EDGES) + 3}: 'Gene::404' is not in nodes.tsv"),
        ("edges.tsv", "Gene::1\tGr>G", "has no target"),
        ("edges.tsv", "Gene::1\tgr>g\tGene::2", f"line {len(EDGES) + 3}: the relation 'grg' .* case from 'GrG'"),
        ("edges.tsv", "Gene::1\tGxG\tGene::2\nGene::2\tGXG\tGene::1", "'GXG' .* case from 'GxG'"),
        ("nodes.tsv", "Gene::1\tOTHER\tGene", "already the Gene 'GENE0'"),
        ("nodes.tsv", "Gene::77\tA\tB\tGene", "has 4 cells"),
        ("nodes.tsv", "Gene::77\tA\tgene", "is written 'Gene' further up"),
        ("node_to_omop.tsv", "Gene::1\t1.2E+07\tA", "has lost digits"),
        ("metaedges.tsv", "CtD\tCompound - harms - Disease", "already stands for 'treats'"),
    ],
)
def test_a_bad_line_is_named(folder, name, line, message):
    append(folder / name, line)
    with pytest.raises(InvalidInput, match=message):
        import_graph(folder)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        (gzip.compress(b"source\tmetaedge\ttarget\n")[:-6], "cut short"),
        (b"source\tmetaedge\ttarget\n\x81", "is not text"),
        (b"source\tmetaedge\ttarget\n", "has no edges"),
        (b"", "no header"),
    ],
    ids=["pointer", "truncated", "binary", "header", "empty"],
)
def test_a_failed_import_keeps_the_old_graph(folder, content, message):
    import_graph(folder)
    (folder / "edges.tsv").write_bytes(content)
    with pytest.raises(InvalidInput, match=message):
        import_graph(folder)
    assert stored() == (NODES, sorted(EDGES))


def test_two_tables_of_edges_are_not_chosen_between(folder):
    write_table(folder / "more-edges.tsv", ["source", "metaedge", "target"])
    with pytest.raises(InvalidInput, match="more than one edges file"):
        import_graph(folder)


def test_a_store_of_another_version_or_a_damaged_one_is_refused(folder):
    import_graph(folder)
    store = folder.parent / "home" / "graph" / "graph.duckdb"
    with duckdb.connect(store) as connection:
        connection.execute("UPDATE about SET format_version = 2")
    with pytest.raises(FedError, match="format 2"):
        stored()
    store.write_bytes(b"damaged")
    with pytest.raises(FedError, match="damaged"):
        stored()


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_tables_saved_on_windows_give_the_same_graph(folder, encoding):
    append(folder / "nodes.tsv", "Disease::9\tSjögren’s\tDisease\n")
    for path in folder.glob("*.tsv"):
        path.write_text("sep=\t\n" + path.read_text("utf-8"), encoding, newline="\r\n")
    import_graph(folder)
    assert stored() == (NODES | {"Disease::9": ("Disease", "Sjögren’s")}, sorted(EDGES))
