"""A kind is three modules and nothing else. These tests add one from outside, to real processes."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from fedcli.analyses.base import PooledAnalysis
from site_agent.analyses.base import SiteAnalysis
from specs.language.model import analysis_kinds
from specs.support.registry import class_of, kinds_in
from tests.network import DIABETES, METFORMIN, tiny_site, write_sites
from tests.steward import configure

SCRIPT = """
import json, sys
from fedcli.cli import app
from fedcli.toolbox import Toolbox

with Toolbox("sites.toml") as toolbox:
    runs = {name: toolbox.run(spec) for name, spec in json.load(sys.stdin).items()}
for command in (["show"], ["report", "--output", "report.html"]):
    app([*command, runs["sound"].run_id], standalone_mode=False)
found = {
    name: {"rows": run.rows.to_pylist(), "sites": {one.name: [one.status, one.message] for one in run.answers}}
    for name, run in runs.items()
}
json.dump(found, open("found.json", "w"))
"""


def spec(history="ill", **keys):
    return {
        "version": 1,
        "concepts": {"diabetes": {"include": [DIABETES]}, "drug": {"include": [METFORMIN]}},
        "events": {
            "ill": {"table": "condition", "concepts": "diabetes"},
            "treated": {"table": "drug", "concepts": "drug"},
        },
        "cohort": {"entry": {"date": "2018-01-01"}},
        "by": "sex",
        "analyses": {"kind": "toy", "history": history, **keys},
    }


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """An exact site where 30 of 100 are ill, and one that rounds and bars its drugs, where 42 are."""
    folder = tmp_path_factory.mktemp("toy")
    sites = tiny_site(folder / "exact", 30), tiny_site(folder / "strict", 42, public=False)
    configure(sites[1], access={"tables": ["condition"], "trusted": True})
    write_sites(folder / "sites.toml", *sites)
    specs = {"sound": spec(), "named": spec("treated"), "table": spec(slip="table"), "cell": spec(slip="cell")}
    done = subprocess.run(
        [sys.executable, "-c", SCRIPT],
        input=json.dumps(specs),
        capture_output=True,
        text=True,
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(Path(__file__).parent), "COLUMNS": "200"},
    )
    assert done.returncode == 0, done.stderr
    (folder / "terminal.txt").write_text(done.stdout)
    return folder


def found(folder, name):
    return json.loads((folder / "found.json").read_text())[name]


def test_its_cells_pass_the_gate_and_are_pooled(folder):
    rows = [row for row in found(folder, "sound")["rows"] if row["analysis"] == "toy"]
    overall = {row["site"]: (row["count_low"], row["count_high"]) for row in rows if not row["stratum"]}
    assert overall == {"exact": (30, 30), "strict": (41, 45), "pooled": (71, 75)}
    assert any(row["stratum"] for row in rows)


@pytest.mark.parametrize("file", ["terminal.txt", "report.html"])
def test_it_is_read_back_and_reported(folder, file):
    text = " ".join((folder / file).read_text().split())
    assert "the share with that history is 3" in text
    assert "The share with a diabetes diagnosis by then." in text
    assert "A record on the index date is history." in text
    assert "Known" in text


@pytest.mark.parametrize("name", ["named", "table"])
def test_the_steward_sees_its_tables_whether_or_not_it_names_them(folder, name):
    sites = found(folder, name)["sites"]
    assert (sites["exact"][0], sites["strict"][0]) == ("ok", "refused")
    assert "You may not read the drug table here" in sites["strict"][1]


def test_a_cell_that_it_does_not_declare_never_leaves(folder):
    run = found(folder, "cell")
    assert ([status for status, _ in run["sites"].values()], run["rows"]) == (["failed", "failed"], [])


@pytest.mark.parametrize(("package", "base"), [("site_agent", SiteAnalysis), ("fedcli", PooledAnalysis)])
def test_every_kind_has_its_part_at_each_end(package, base):
    assert kinds_in(f"{package}.analyses") == analysis_kinds()
    assert len({class_of(f"{package}.analyses", kind, base) for kind in analysis_kinds()}) == len(analysis_kinds())


def test_a_part_that_is_half_written_fails_at_once():
    with pytest.raises(TypeError, match="every abstract method"):
        class_of("fedcli.analyses", "base", PooledAnalysis)
