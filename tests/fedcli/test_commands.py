"""The commands, as a user runs them, without any site that is up."""

import json
import os
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest
import yaml

from site_agent.steward.audit import read_lines
from tests.network import count_of, tiny_site, write_sites

RISK = Path(__file__).parents[1] / "cases" / "gi_bleed_risk.yaml"


@pytest.fixture
def fed(tmp_path):
    def run(*words, stdout=subprocess.PIPE, **variables):
        env = {key: value for key, value in os.environ.items() if key != "FED_SITES"} | variables
        command = [sys.executable, "-m", "fedcli", *map(str, words)]
        return subprocess.run(command, cwd=tmp_path, env=env, stdout=stdout, stderr=subprocess.PIPE, encoding="utf-8")

    return run


@pytest.fixture
def dead_site(tmp_path):
    path = tmp_path / "dead.toml"
    path.write_text(f"[sites.gone]\ncommand = {json.dumps([sys.executable, '-c', 'pass'])}\n")
    return path


def test_the_command_line_starts_without_heavy_imports():
    code = "import sys, fedcli.cli; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"mcp", "pydantic", "pyarrow", "numpy", "rich"} & set(loaded)


def test_check_reads_a_spec_back_in_any_locale(fed):
    done = fed("check", RISK, PYTHONIOENCODING="ascii")
    assert done.returncode == 0
    assert "Aged 35 or over at index" in done.stdout


def test_check_says_which_sites_would_decline_and_runs_nothing(fed, tmp_path, dead_site):
    spec = count_of().as_data() | {"by": ["race"]}
    (tmp_path / "race.json").write_text(json.dumps(spec))
    (tmp_path / "optional.json").write_text(json.dumps(spec | {"cohort": {"entry": "records", "optional": True}}))
    sites = write_sites(tmp_path / "two.toml", folder := tiny_site(tmp_path / "north", 30, public=False))
    sites.write_text(sites.read_text() + dead_site.read_text())
    strict, lenient = (fed("check", name, "--sites", sites) for name in ("race.json", "optional.json"))
    assert (strict.returncode, lenient.returncode) == (0, 0)
    assert "Would decline. Race is not recorded." in strict.stdout and "not answer it: north." in strict.stderr
    assert "Would answer." in lenient.stdout and "Could not be asked." in lenient.stdout
    assert {line["event"] for _, _, line in read_lines(folder)} == {"described", "checked"}


def test_check_names_the_place_of_a_fault(fed, tmp_path):
    (tmp_path / "bad.yaml").write_text(RISK.read_text().replace("pick:", "pik:"))
    done = fed("check", "bad.yaml")
    assert (done.returncode, done.stdout) == (2, "")
    assert "bad.yaml, line 7" in done.stderr


def test_the_schema_accepts_a_spec_and_refuses_an_unknown_key(fed):
    schema = jsonschema.Draft202012Validator(json.loads(fed("schema").stdout))
    spec = yaml.safe_load(RISK.read_text())
    schema.validate(spec)
    assert not schema.is_valid(spec | {"colour": "red"})


def test_a_plan_needs_no_sites_and_anchors_its_dates(fed):
    done = fed("ask", "How many women had hypertension in the past year?", "--plan-only", "--as-of", "2020-06-30")
    assert done.returncode == 0
    assert yaml.safe_load(done.stdout)["analyses"][0]["kind"] == "count"
    assert "2020-06-30" in done.stdout


@pytest.mark.parametrize(
    ("words", "code", "message"),
    [
        (["run", RISK], 2, "--sites FILE"),
        (["run", RISK, "--demo", "--sites", "x.toml"], 2, "Choose"),
        (["run", RISK, "--demo", "--as-of", "31/01/2020"], 2, "year first"),
        (["ask", "How many patients have zorblax?", "--plan-only"], 4, "zorblax"),
    ],
)
def test_a_fault_gets_its_exit_code_and_its_mend(fed, words, code, message):
    done = fed(*words)
    assert (done.returncode, done.stdout) == (code, "")
    assert message in done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize("words", [["run", RISK], ["ask", "How many patients have zorblax?"], ["sites"]])
def test_json_is_printed_when_no_site_answers(fed, dead_site, words):
    done = fed(*words, "--format", "json", FED_SITES=str(dead_site))
    [site] = json.loads(done.stdout)["sites"]
    assert (done.returncode, site["name"]) == (1, "gone")
    assert site["status"] in ("unreachable", "failed")


def test_csv_leaves_statuses_to_stderr_and_finds_the_sites_file_here(fed, dead_site):
    dead_site.rename(dead_site.with_name("sites.toml"))
    done = fed("run", RISK, "--format", "csv")
    assert done.stdout.startswith("analysis,measure,site,")
    assert done.stdout.count("\n") == 1
    assert "gone: " in done.stderr


def test_a_closed_pipe_is_quiet(fed):
    reader, writer = os.pipe()
    os.close(reader)
    done = fed("check", RISK, stdout=writer)
    os.close(writer)
    assert done.stderr == ""
