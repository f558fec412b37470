"""`fed runs`, `show`, `rerun` and `report`, over a real site."""

import io
import json
import os
import pty
import subprocess
from types import SimpleNamespace

import pyarrow.parquet as pq
import pytest

from fedcli.runs.store import load_run
from tests.commands import BIN, command, fed_json, row
from tests.network import DIABETES, tiny_site, write_sites

SPEC = f"""# a comment that only the written spec has
version: 1
title: Diabetes [red]
period: {{from: 2010-01-01, to: today}}
concepts: {{ill: {{include: [{DIABETES}]}}}}
events: {{diagnosis: {{table: condition, concepts: ill}}}}
cohort: {{entry: diagnosis}}
analyses: [{{kind: count}}]
"""


@pytest.fixture(scope="module")
def kept(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kept")
    sites, spec = write_sites(folder / "sites.toml", tiny_site(folder / "north", 37)), folder / "study.yaml"
    spec.write_text(SPEC)
    done = command("fed", "run", spec, "--sites", sites, "--as-of", "2016-01-01")
    assert done.returncode == 0, done.stderr
    return SimpleNamespace(id=done.stderr.split()[-1], printed=done.stdout, sites=sites, spec=spec)


def test_a_run_is_listed_and_shown_as_it_was_printed(kept):
    assert command("fed", "show", kept.id[-8:]).stdout == kept.printed
    assert f"{kept.id}  1 of 1    Diabetes [red]\n" in command("fed", "runs").stdout
    assert {run["run_id"]: run["sites"] for run in fed_json("runs")["runs"]}[kept.id] == {"north": "ok"}
    origin = load_run(kept.id).origin
    assert (origin.written, origin.as_of, origin.sites_file) == (SPEC, "2016-01-01", str(kept.sites))


def test_parquet_goes_to_a_file_or_a_pipe_and_never_a_terminal(kept, tmp_path):
    words = [BIN / "fed", "show", kept.id, "--format", "parquet"]
    piped = subprocess.run(words, capture_output=True, check=True).stdout
    subprocess.run([*words, "--output", tmp_path / "rows.parquet"], check=True)
    assert (tmp_path / "rows.parquet").read_bytes() == piped
    table = pq.read_table(io.BytesIO(piped))
    assert {one["count_low"] for one in table.to_pylist() if one["analysis"] == "count"} == {37}
    assert json.loads(table.schema.metadata[b"fed.run"])["run_id"] == kept.id
    ends = pty.openpty()
    refused = subprocess.run(words, stdout=ends[1], stderr=subprocess.PIPE, text=True)
    for end in ends:
        os.close(end)
    assert (refused.returncode, "--output" in refused.stderr) == (2, True)


def test_a_rerun_keeps_the_dates_and_the_sites(kept):
    kept.sites.write_text(kept.sites.read_text() + '\n[sites.added]\ncommand = ["never-started"]\n')
    again = fed_json("rerun", kept.id)
    assert (again["run_id"] != kept.id, again["origin"]["rerun_of"]) == (True, kept.id)
    assert again["spec"]["period"]["to"] == "2016-01-01"
    assert [site["name"] for site in again["sites"]] == ["north"]
    assert row(again, "persons")["count_low"] == 37


def test_a_store_that_cannot_be_written_costs_only_a_warning(kept, tmp_path):
    (tmp_path / "runs.sqlite").mkdir()
    done = command("fed", "run", kept.spec, "--sites", kept.sites, env={"FED_HOME": str(tmp_path)})
    assert "37 persons" in " ".join(done.stdout.split())
    assert done.stderr.splitlines()[-1].startswith("Warning: This run was not kept.")


def test_a_report_is_one_file_and_its_figures_can_be_saved(kept, tmp_path):
    done = command("fed", "report", kept.id, "--plots", "figures", "--plot-format", "png", cwd=tmp_path)
    page, *figures = (tmp_path / name for name in done.stdout.splitlines())
    assert page.name == f"fed-report-{kept.id}.html"
    assert "there are 37 persons with" in page.read_text()
    assert str(kept.sites.parent) not in page.read_text()
    assert [figure.read_bytes()[:4] for figure in figures] == [b"\x89PNG"] * 2
    refused = command("fed", "report", kept.id, "--output", tmp_path)
    assert (refused.returncode, "cannot be written" in refused.stderr) == (2, True)
