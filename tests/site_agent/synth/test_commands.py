import subprocess
import sys
import tomllib

import duckdb
import pytest

from site_agent.synth.network import STAMP

SITE_AGENT = [sys.executable, "-m", "site_agent"]


def run(*arguments):
    return subprocess.run([*SITE_AGENT, *map(str, arguments)], capture_output=True, text=True)


@pytest.fixture(scope="module")
def raced(tmp_path_factory):
    """Two first runs at once, on what an interrupted build left."""
    folder = tmp_path_factory.mktemp("demo") / 'a "quoted" földer'
    for leftover in ("north", ".demo-parquet/person"):
        (folder / leftover).mkdir(parents=True)
        (folder / leftover / "site.toml").write_text("half written")
    (folder / STAMP).touch()
    runs = [
        subprocess.Popen([*SITE_AGENT, "demo", folder], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        for _ in range(2)
    ]
    return folder, [(*process.communicate(), process.returncode) for process in runs]


def test_two_first_runs_build_once_and_print_the_same_sites(raced):
    folder, ((out, err, code), (other_out, other_err, other_code)) = raced
    assert (code, other_code, out) == (0, 0, other_out)
    assert (err + other_err).count("Building") == 3
    assert tomllib.loads(out)["sites"] == {
        name: {"command": [sys.executable, "-P", "-m", "site_agent", "serve", str(folder / name), "--stdio"]}
        for name in ("north", "south", "lakeside")
    }
    assert list(folder.rglob("*.parquet")) == []


def test_the_sites_are_under_the_default_policy(raced):
    for name in ("north", "south", "lakeside"):
        policy = tomllib.loads((raced[0] / name / "site.toml").read_text())["policy"]
        assert (policy["public_data"], policy["min_cell"], policy["round_to"]) == (False, 11, 5)


def test_a_later_run_is_silent_and_loads_nothing_heavy(raced):
    command = [sys.executable, "-X", "importtime", "-m", "site_agent", "demo", raced[0]]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    assert all(line.startswith("import time:") for line in lines)
    loaded = {line.split("|")[-1].strip() for line in lines}
    assert "site_agent.synth.network" in loaded
    assert not loaded & {"numpy", "duckdb", "pyarrow", "filelock", "site_agent.config"}


def test_sites_of_another_version_are_rebuilt(raced):
    folder = raced[0]
    (folder / STAMP).write_text("0")
    (folder / "south" / "old").touch()
    assert run("demo", folder).stderr.count("Building") == 3
    assert not (folder / "south" / "old").exists()


def test_a_site_that_the_demo_did_not_make_is_never_replaced(tmp_path):
    (tmp_path / "north").mkdir()
    (tmp_path / "north" / "site.toml").write_text("mine")
    result = run("demo", tmp_path)
    assert (result.returncode, result.stdout) == (2, "")
    assert "did not make it" in " ".join(result.stderr.split())
    assert (tmp_path / "north" / "site.toml").read_text() == "mine"


def test_synth_writes_the_persons_asked_for_and_reports_on_stderr(tmp_path):
    result = run("synth", tmp_path / "out", "--persons", 300, "--seed", 2, "--hospital", "south")
    assert (result.returncode, result.stdout) == (0, "")
    assert "300 of 300 persons" in result.stderr
    assert duckdb.sql(f"SELECT count(*) FROM '{tmp_path}/out/person/*.parquet'").fetchall() == [(300,)]


@pytest.mark.parametrize("options", [("--persons", 0), ("--persons", 10**12), ("--persons", 5, "--hospital", "east")])
def test_synth_refuses_bad_options_before_writing(tmp_path, options):
    result = run("synth", tmp_path / "out", *options)
    assert result.returncode == 2
    assert options[-2] in result.stderr
    assert not (tmp_path / "out").exists()
