"""From the graph to patients: a made-up graph, and a real site whose counts can be checked by eye."""

import csv
import io
import json
import os
from datetime import UTC, datetime

import anyio
import jsonschema
import pytest
import yaml
from mcp import Client, StdioServerParameters
from typer.testing import CliRunner

from fedcli.assistant.settings import model_settings
from fedcli.cli import app
from fedcli.coder.coding import Coder
from fedcli.documents.report import Report
from fedcli.knowledge import configured
from fedcli.knowledge.concept_sets import GraphSets
from fedcli.knowledge.graph import DEMO
from fedcli.runs.store import load_run
from fedcli.schedules import book
from fedcli.schedules.adding import add
from fedcli.toolbox import Toolbox
from specs.errors import InvalidInput, NotUnderstood
from specs.language.load import parse
from specs.language.model import FromGraph, Study
from tests.commands import BIN, bounds, row
from tests.fedcli.assistant.scripted import call, scripted, submit
from tests.fedcli.knowledge.eutils import serving
from tests.fedcli.knowledge.graphs import METAEDGES, write_table
from tests.network import write_sites
from tests.tiny_site import make_site

CONCEPTS = {  # name, and the persons with a record
    9001: ("Alpha disease", ()),
    9002: ("Mild alpha disease", range(1, 11)),
    9003: ("Severe alpha disease", range(8, 19)),
    9004: ("Alpha syndrome", range(15, 26)),  # so 25 have alpha, though no concept of it has more than 11
    9010: ("Beta disease", range(41, 61)),
    9020: ("Gamma disease", range(1, 6)),
    9030: ("Delta disease of the skin", range(1, 91)),  # only near to the graph's delta disease
    9040: ("Omega disease", range(1, 100)),
    9050: ("Upset stomach", range(1, 8)),
    9101: ("zedamol", range(1, 13)),
    9102: ("yotamine", range(10, 31)),
    9103: ("xenaprin", range(1, 80)),
}
SHARED_GENES = {"omega disease": 6, "alpha disease": 5, "beta disease": 4, "gamma disease": 3, "delta disease": 3}
FAINT = "Faint-Fever of van-der Berg"
EDGES = [
    (f"Disease::{FAINT}", "DaG", "Gene::G0"),
    *((f"Disease::{name}", "DaG", f"Gene::G{n}") for name, genes in SHARED_GENES.items() for n in range(genes)),
    ("Disease::faint disease", "DaG", "Gene::G0"),
    *((f"Compound::{name}", "CbG", "Gene::HLA-X1") for name in ("Zedamol", "Yotamine", "Nowherine")),
    ("Compound::Nowherine", "CbG", "Gene::G5"),
    ("Compound::Xenaprin", "CbG", "Gene::G4"),
    *(("Compound::Zedamol", "CcSE", f"Side Effect::{name}") for name in ("Queasiness", "Omega disease", "Glowing")),
]
MAPPING = [
    ("Disease::alpha disease", 9001, "Alpha disease"),
    ("Disease::alpha disease", 9004, "Alpha syndrome"),
    ("Disease::beta disease", 9010, "Beta disease"),
    ("Compound::Zedamol", 9101, "zedamol"),
]
BINDERS = {"node": "HLA-X1", "relation": "binds"}


def count_of(graph, table="drug", **more):
    return {
        "version": 1,
        "concepts": {"wanted": {"graph": graph, **more}},
        "events": {"records": {"table": table, "concepts": "wanted"}},
        "cohort": {"entry": "records"},
        "analyses": [{"kind": "count"}],
    }


@pytest.fixture(scope="module")
def sites(tmp_path_factory):
    """With the graph imported, in a state folder of its own."""
    folder = tmp_path_factory.mktemp("graph_to_patients")
    records = [(person, concept) for concept, (_, persons) in CONCEPTS.items() for person in persons]
    make_site(
        folder,
        person=[(p, 8532 if p % 2 else 8507, 1960, 1, 1) for p in range(1, 101)],
        observation_period=[(p, "2010-01-01", "2020-12-31") for p in range(1, 101)],
        condition_occurrence=[(n, p, c, f"{2015 + (p > 20)}-06-10") for n, (p, c) in enumerate(records) if c < 9100],
        drug_exposure=[(n, p, c, "2015-06-01", "2015-06-30", 30) for n, (p, c) in enumerate(records) if c > 9100],
        concept=[
            (c, name, *(("Drug", "RxNorm", "Ingredient") if c > 9100 else ("Condition", "SNOMED", "Disorder")), "S", c)
            for c, (name, _) in CONCEPTS.items()
        ],
        concept_ancestor=[(9001, 9002), (9001, 9003), *((c, c) for c in CONCEPTS)],
        concept_synonym="concept_id,concept_synonym_name\n9050,Queasiness",
    )
    (graph := folder / "toy").mkdir()
    ids = sorted({id for a, _, b in EDGES for id in (a, b)})
    write_table(graph / "nodes.tsv", ["id", "kind", "name"], *((id, *id.split("::")) for id in ids))
    write_table(graph / "edges.tsv", ["source", "metaedge", "target"], *EDGES)
    write_table(graph / "metaedges.tsv", ["abbreviation", "metaedge"], *METAEDGES.items())
    write_table(graph / "node_to_omop.tsv", ["node_id", "concept_id", "concept_name"], *MAPPING)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FED_HOME", str(folder / "home"))
        patch.delenv("FED_MODEL", raising=False)
        configured.import_graph(graph)
        yield write_sites(folder / "sites.toml", folder / "site")


@pytest.fixture(scope="module")
def toolbox(sites):
    with Toolbox(sites) as toolbox:
        yield toolbox


def fed(*arguments):
    done = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done


def persons(result):
    (found,) = [one for one in result.estimates if (one.measure, one.pooling) == ("persons", "common")]
    return found.count_low


def shares(result):
    rows = [one for one in result.estimates if (one.measure, one.pooling) == ("share", "common")]
    return {one.stratum["characteristic"]: one.count_low for one in rows if "characteristic" in one.stratum}


def test_related_diseases_are_ranked_whole_and_the_unmapped_are_named(toolbox):
    result = toolbox.ask("Among diseases biologically related to omega disease, which are most often diagnosed?")
    assert shares(result) == {"alpha disease": 25, "beta disease": 20, "gamma disease": 5}
    assert Report(result).headlines == [
        "At site, among living patients, the list is led by alpha disease, with 25 persons (25.0%)."
    ]
    assert any("imported from toy" in one and "1 of 4 nodes (delta disease)" in one for one in result.warnings)


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Which diseases like omega disease are most common in women?", [13, 10, 3]),
        ("top conditions similar to omega disease in 2015", [20, 0, 5]),
        ("most common diseases genetically related to omega disease within 30 days of starting zedamol", [12, 0, 5]),
        ("Which diseases like omega disease are most often diagnosed within 30 days of starting zedamol?", [12, 0, 5]),
    ],
)
def test_a_ranking_keeps_its_people_and_dates(toolbox, question, expected):
    found = shares(toolbox.ask(question))
    assert [found[f"{name} disease"] for name in ("alpha", "beta", "gamma")] == expected


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("How many patients took drugs that bind HLA-X1?", 30),
        ("How many women with gamma disease took a drug that targets the HLA-X1 gene?", 3),
        ("How many patients have diseases related to omega disease but not gamma disease?", 25 + 20 - 5),
        ("How many patients who took yotamine ever had listed side effects of zedamol?", 21),
        ("How many patients on yotamine had listed side effects of zedamol?", 11),
        ("How many patients on zedamol had side effects of zedamol?", 12),
    ],
)
def test_a_set_stands_where_a_term_can(toolbox, question, expected):
    assert persons(toolbox.ask(question)) == expected


@pytest.mark.parametrize(
    ("question", "said"),
    [
        ("How many patients have side effects of zedamol or yotamine?", "also goes with 'yotamine'"),
        ("What are the most common side effects of zedamol?", "most common listed side effects of zedamol"),
        ("How many patients have side effects of zedamol but not yotamine?", "two readings"),
        ("What are the side effects of zedamol?", "concepts zedamol --kind 'Side Effect' --relation causes"),
        ("Which drugs bind HLA-X1?", "fed graph concepts HLA-X1 --kind Compound --relation binds"),
        ("Which diseases are genetically related to omega disease?", "--relation similar --shared Gene"),
        ("Which drugs bind HLA-X1 in women?", "For a spec to edit"),
        ("How many patients have diseases like MS?", "multiple sclerosis; mitral stenosis"),
        ("How many patients have severe side effects of zedamol?", "Could not place"),
        ("How many patients take side effects of zedamol?", "it is a condition"),
        ("How many patients have diseases like omga disease?", "omega disease"),
        ("How many patients take drugs that bind G0?", "is empty"),
        ("How many patients have diseases like faint disease?", "is empty"),
    ],
)
def test_what_cannot_be_read_is_refused(toolbox, question, said):
    with pytest.raises(NotUnderstood) as refusal:
        toolbox.plan(question)
    assert said in str(refusal.value)


def test_a_checked_study_keeps_its_provenance_and_its_text_whatever_is_checked_next(toolbox, tmp_path):
    (path := tmp_path / "study.yaml").write_text(yaml.safe_dump(count_of(BINDERS)))
    first = toolbox.checked(path)
    assert toolbox.checked(first.study.as_data()).with_provenance() == []
    result = toolbox.submit(first)
    assert result.origin.written == path.read_text()
    assert any("imported from toy" in one for one in result.choices)


def test_only_ids_travel_and_the_provenance_stays_with_the_run(sites, toolbox, tmp_path):
    spec = count_of(BINDERS, exclude=[9101])
    jsonschema.validate(spec, Study.model_json_schema())
    (path := tmp_path / "study.yaml").write_text(yaml.safe_dump(spec))
    result = json.loads(fed("run", path, "--sites", sites, "--format", "json").stdout)
    assert bounds(row(result, "persons")) == (21, 21)
    travelled = result["spec"]["concepts"]["wanted"]
    assert ("graph" in travelled, [item["id"] for item in travelled["include"]]) == (False, [9102, 9101])
    (said,) = [one for one in result["warnings"] if "imported from toy" in one]
    for part in (f"{len(EDGES)} edges", "Gene::HLA-X1", "'binds'", "1 by exact name at the sites", "(Nowherine)"):
        assert part in said
    assert "graph:" in (kept := load_run(result["run_id"])).origin.written
    assert said in toolbox.rerun(kept).warnings

    add("binders", str(path), toolbox, "0 6 * * *", "UTC", book.Alerting(), datetime.now(UTC))
    schedule = book.load("binders")
    assert (schedule.choices, schedule.spec["concepts"]["wanted"]) == ([said], travelled)


def test_check_reads_the_set_back_without_sites(sites, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (path := tmp_path / "study.yaml").write_text(yaml.safe_dump(count_of(BINDERS, name="my drugs")))
    shown = " ".join(fed("check", path).stdout.split())
    assert "my drugs: zedamol (9101)" in shown
    assert "2 of 3 nodes (Nowherine, Yotamine)" in shown


@pytest.mark.parametrize(
    ("graph", "said"),
    [
        ({"node": "G5", "relation": "binds"}, "is empty: no OMOP concept was found for 1 of 1 nodes (Nowherine)"),
        ({"node": "Zedamol", "relation": "binds"}, "No record holds a node of the kind Gene"),
        ({"node": "Zedamol", "relation": "cures"}, "no relation 'cures'"),
        (BINDERS | {"limit": 3}, "only with `relation: similar`"),
    ],
)
def test_a_set_that_cannot_be_made_is_an_error_at_its_place(toolbox, graph, said):
    with pytest.raises(InvalidInput, match=r"at concepts\.wanted\.graph") as error:
        toolbox.check(count_of(graph))
    assert said in error.value.message


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ({"node": "faint fever of van der berg"}, {FAINT}),
        ({"node": "hla x1", "relation": "binds", "kind": "compounds"}, {"Zedamol", "Yotamine", "Nowherine"}),
        ({"node": "Omega disease", "relation": "similar", "kind": "diseases", "limit": 1}, {"alpha disease"}),
        ({"node": "omega disease", "relation": "causes", "kind": "compounds"}, {"Zedamol"}),
    ],
)
def test_a_node_is_found_without_its_hyphens_among_the_kinds_that_fit(toolbox, query, expected):
    assert {one.node.name for one in toolbox.graph_sets.of(FromGraph(**query)).members} == expected


def test_a_site_would_refuse_a_set_that_is_not_written_out():
    with pytest.raises(InvalidInput, match="graph is not at hand"):
        parse(count_of(BINDERS, include=[9101]))


def test_without_a_graph_the_message_says_how_to_get_one(tmp_path, monkeypatch):
    monkeypatch.setenv("FED_HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    with pytest.raises(NotUnderstood, match="fed graph import FOLDER"):
        Toolbox().plan("How many patients have diseases like psoriasis?")


def test_the_command_gives_each_nodes_method(sites):
    listed = fed("graph", "concepts", "zedamol", "--relation", "causes", "--sites", sites, "--format", "csv").stdout
    assert [(one["node_name"], one["concept_id"], one["method"]) for one in csv.DictReader(io.StringIO(listed))] == [
        ("Omega disease", "9040", "exact name at the sites"),
        ("Queasiness", "9050", "exact synonym at the sites"),
        ("Glowing", "", "no concept of that name was found"),
    ]
    assert "2 of 7 nodes are mapped" in fed("graph", "concepts", "--kind", "diseases").stderr


def test_the_demos_graph_maps_to_the_demos_vocabulary():
    def table(path):
        return list(csv.DictReader(path.read_text(encoding="utf-8").splitlines(), delimiter="\t"))

    names = {one["concept_id"]: one["name"] for one in table(DEMO.parents[2] / "site_agent/synth/concepts.tsv")}
    mapping = table(DEMO / "node_to_omop.tsv")
    assert all(names[one["concept_id"]] == one["concept_name"] for one in mapping)
    assert sum(one["kind"] == "Disease" for one in mapping) >= 25
    sets = GraphSets(True, Coder(lambda *_: []).exactly)
    like = sets.of(FromGraph(node="Crohn's disease", relation="similar", limit=3))
    assert "psoriasis" in [one.node.name for one in like.members]


def test_an_assistant_explores_the_graph_and_runs_a_set_from_it(sites):
    async def session(pubmed):
        env = os.environ | {"FED_PUBMED_URL": pubmed.url, "NCBI_API_KEY": ""}
        server = StdioServerParameters(command=str(BIN / "fed"), args=["mcp", "--sites", str(sites)], env=env)
        async with Client(server) as client:

            async def use(tool, fails=False, **arguments):
                reply = await client.call_tool(tool, arguments)
                assert reply.is_error == fails, reply
                return reply.content[0].text if fails else json.loads(reply.content[0].text)

            assert "query_knowledge_graph" not in {tool.name for tool in (await client.list_tools()).tools}
            assert (await use("get_knowledge_graph_schema"))["kinds"]["Compound"] == 4
            assert (await use("search_graph", text="zedamoll"))["nearest"][0]["name"] == "Zedamol"
            assert (await use("graph_neighbours", node="HLA-X1", limit=1))["total"] == 3
            (path,) = (await use("graph_paths", a="Zedamol", b="Yotamine"))["paths"]
            assert [edge["to"] for edge in path] == ["HLA-X1", "HLA-X1"]
            pair = {"a": "alpha disease", "b": "beta disease"}
            assert (await use("graph_shared", **pair))["total"] == 4
            assert (await use("graph_similarity", **pair))["by_kind"]["Gene"]["similarity"] == 4 * 7 / (5 * 4)
            assert "Zedamol" in await use("graph_neighbours", fails=True, node="Zedamoll")

            by_id = count_of(None) | {"concepts": {"wanted": {"include": [9102]}}}
            assert "came from no tool" in await use("check_spec", fails=True, spec=by_id)
            found = await use("graph_concept_set", **BINDERS)
            assert found["unmapped"] == ["Nowherine"]
            assert (await use("check_spec", spec=by_id))["valid"]
            ran = await use("run_spec", spec=count_of(found["concepts"]["graph"]), wait_seconds=45)
            assert "30 persons" in ran["answer"][0]
            assert any("(Nowherine)" in one for one in ran["warnings"])

            assert [paper["pmid"] for paper in (await use("search_literature", terms="diabetes"))["papers"]] == ["201"]

    with serving() as pubmed:
        anyio.run(session, pubmed)


def test_a_planner_has_the_graph_but_cannot_reach_pubmed(toolbox, monkeypatch):
    with scripted() as model:
        monkeypatch.setattr(toolbox, "model", model_settings(model.name))
        model.will(call("graph_concept_set", **BINDERS), submit(json.dumps(count_of(BINDERS))))
        result = toolbox.ask("How many take something that binds this gene?")
        assert "graph_paths" in model.offered()
        assert "search_literature" not in model.offered()
    assert persons(result) == 30
    assert any("(Nowherine)" in one for one in result.warnings)
