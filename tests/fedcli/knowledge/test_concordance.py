"""`fed graph concordance`, over a real site in which diseases that share genes share patients."""

import csv
import io
import json
from itertools import combinations
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.stats import spearmanr
from typer.testing import CliRunner

from fedcli.cli import app
from fedcli.knowledge import diseases
from fedcli.knowledge.configured import import_graph
from fedcli.knowledge.graph import open_graph
from fedcli.runs.store import load_run
from site_agent.config import Access
from site_agent.creation import create_site
from specs.errors import InvalidInput
from tests.network import write_sites
from tests.office import workbook

COMMON = ["=ague", "bends <b>", "croup", "Dengue's", "ergotism", "flux", "gripe", "hives"]
NAMES = [*COMMON, "rarity", "same as flux", "unheard of"]
CONCEPTS = {name: 9_000_000 + n for n, name in enumerate(NAMES[:9])} | {"same as flux": 9_000_005}


def write(folder, tables):
    folder.mkdir()
    for name, lines in tables.items():
        (folder / name).write_text("\n".join(lines) + "\n")
    return folder


def fed(*arguments):
    return CliRunner().invoke(app, ["graph", "concordance", *map(str, arguments)], catch_exceptions=False)


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    """Each gene has an effect in each person, and a disease follows the sum of its genes' effects."""
    folder, random, persons = tmp_path_factory.mktemp("concordance"), np.random.default_rng(0), range(3000)
    genes = random.random((len(NAMES), 24)) < 0.25
    burden = genes[:8] @ random.normal(size=(24, len(persons)))
    cases = [(p, CONCEPTS[NAMES[d]]) for d, p in np.argwhere(burden > np.quantile(burden, 0.7, axis=1, keepdims=True))]
    cases += [(p, CONCEPTS["rarity"]) for p in range(3)]
    cdm = {
        "person.csv": ["person_id,gender_concept_id,year_of_birth", *(f"{p},8532,1960" for p in persons)],
        "observation_period.csv": [
            "observation_period_id,person_id,observation_period_start_date,observation_period_end_date",
            *(f"{p},{p},2010-01-01,2020-12-31" for p in persons),
        ],
        "visit_occurrence.csv": [
            "visit_occurrence_id,person_id,visit_concept_id,visit_start_date,visit_end_date",
            *(f"{p},{p},9202,2015-06-01,2015-06-01" for p in persons),
        ],
        "condition_occurrence.csv": [
            "condition_occurrence_id,person_id,condition_concept_id,condition_start_date",
            *(f"{n},{p},{concept},2015-06-01" for n, (p, concept) in enumerate(cases)),
        ],
        "concept_ancestor.csv": ["ancestor_concept_id,descendant_concept_id", "1,2"],
        "concept.csv": [
            "concept_id,concept_name,domain_id,vocabulary_id,concept_class_id,standard_concept,concept_code",
            *(f"{concept},c{concept},Condition,SNOMED,Disorder,S,{concept}" for concept in set(CONCEPTS.values())),
        ],
    }
    graph = {
        "nodes.tsv": [
            "id\tname\tkind",
            *(f"Disease::{n}\t{name}\tDisease" for n, name in enumerate(NAMES)),
            *(f"Gene::{n}\tG{n}\tGene" for n in range(24)),
        ],
        "edges.tsv": ["source\tmetaedge\ttarget", *(f"Disease::{d}\tDaG\tGene::{g}" for d, g in np.argwhere(genes))],
        "node_to_omop.tsv": [
            "node_id\tconcept_id",
            *(f"Disease::{NAMES.index(name)}\t{concept}" for name, concept in CONCEPTS.items()),
        ],
    }
    create_site(folder / "north", "north", str(write(folder / "cdm", cdm)), access=Access(trusted=True))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FED_HOME", str(folder / "home"))
        import_graph(write(folder / "graph", graph))
        done = fed(*NAMES, "--sites", write_sites(folder / "sites.toml", folder / "north"), "--format", "json")
        assert done.exit_code == 0
        yield SimpleNamespace(found=json.loads(done.stdout), genes=genes)


def test_the_planted_link_is_found_from_the_kept_runs_own_ratios(world):
    ratios = {
        frozenset(row.stratum.values()): row.estimate
        for row in load_run(world.found["run_id"]).estimates
        if (row.measure, row.pooling) == ("odds_ratio", "common")
    }
    keys = {one["name"]: one["condition"] for one in world.found["diseases"]}
    pairs = [set(pair) for pair in combinations([*COMMON, "same as flux"], 2) if pair != ("flux", "same as flux")]
    genes = [[world.genes[NAMES.index(name)] for name in pair] for pair in pairs]
    similar = [(a & b).sum() / (a.sum() * b.sum()) for a, b in genes]
    rho = spearmanr([ratios[frozenset(map(keys.get, pair))] for pair in pairs], similar).statistic
    overall = world.found["correlations"][0]
    assert (overall["kind"], overall["pairs"], overall["rho"]) == ("overall", 35, pytest.approx(rho))
    assert max(overall["p_size"], overall["p_degree"], overall["p_label"]) < 0.01


def test_what_is_left_out_is_named_and_never_0(world):
    lost = {(one["first"], one["second"]): one for one in world.found["pairs"] if one["left_out"]}
    assert lost.pop(("flux", "same as flux"))["left_out"] == "the two share a concept"
    assert len(lost) == 9 and all("rarity" in names and one["odds_ratio"] is None for names, one in lost.items())
    assert [one["name"] for one in world.found["unmapped"]] == ["unheard of"]
    assert any("9 of 45 pairs" in one and "selection" in one for one in world.found["warnings"])


def test_an_earlier_run_gives_the_same_and_names_stay_text(world, tmp_path):
    shown = " ".join(fed("--run", "last", "--report", tmp_path / "c.html").stdout.split())
    assert f"ρ = {world.found['correlations'][0]['rho']:.2f} over 35 of 45 pairs" in shown
    assert "rarity, with every other" in shown and "left out: unheard of" in shown
    page = (tmp_path / "c.html").read_text()
    assert "Odds ratio against similarity, for 35 pairs" in page and "Odds ratios below the diagonal" in page
    assert "bends &lt;b&gt;" in page and "bends <b>" not in page and "<image" not in page
    done = fed("--run", "last", "--format", "csv")
    assert "Similarity is from the graph imported from" in done.stderr
    rows = list(csv.DictReader(io.StringIO(done.stdout)))
    assert len(rows) == 45 and rows[0]["first"] == "'=ague"
    assert float(rows[0]["similarity_Gene"]) == world.found["pairs"][0]["similarity"]["Gene"]


def test_a_file_of_names_is_read_as_it_is_saved(world, tmp_path):
    file = tmp_path / "names.csv"
    file.write_bytes('\ufeffDisease;\r\n"croup";\r\n\r\n# a note\r\n dengue’s \r\nDisease::5\r\n'.encode())
    with open_graph() as graph:
        assert [node.name for node in diseases.listed(graph, file)] == ["croup", "Dengue's", "flux"]
        for rows in ([["croup"], ["flux"]], [["Ours"], ["ID", "Disease name"], [1, "croup"], [2, "flux"]]):
            book = workbook(tmp_path / "names.xlsx", {"A": rows})
            assert [node.name for node in diseases.listed(graph, book)] == ["croup", "flux"]
        file.write_text("croup\nname\nflux\n")
        with pytest.raises(InvalidInput, match="line 1 is a row with no header"):
            diseases.listed(graph, file)
        file.write_text("croup\nergotsm\n")
        with pytest.raises(InvalidInput, match=r"(?s)line 2: .*ergotism"):
            diseases.listed(graph, file)
        assert {node.name for node in diseases.every_mapped(graph)} == set(CONCEPTS)


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["croup", "flux", "gripe", "unheard of"], "(?s)at least 4 diseases, and there are 3.*unheard of"),
        (["croup", "--run", "last"], "its own diseases"),
        (["--limit", "5"], "goes with --like"),
    ],
)
def test_bad_choices_are_refused(world, arguments, said):
    with pytest.raises(InvalidInput, match=said):
        fed(*arguments)
