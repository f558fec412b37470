"""Draws of every version open, in a hub's run store and in a site's audit log."""

import base64
import tarfile

import pytest

from fedcli.estimates import estimate
from fedcli.runs.store import load_run
from site_agent.steward.audit import read_lines, verify
from tests.commands import command
from tests.release.sample_draws import MEMBERS, SAMPLES, VERSION


@pytest.mark.parametrize("version", range(1, VERSION + 1))
def test_kept_draws_open_and_still_hold_the_truth(tmp_path, monkeypatch, version):
    with tarfile.open(SAMPLES / f"{version}.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.setenv("FED_HOME", str(tmp_path / "home"))
    run, site = load_run("last"), tmp_path / "north"
    (answer,) = run.answers
    cells = {(cell.analysis, cell.quantity, *cell.stratum.values()): cell.persons for cell in answer.cells}
    truth = {
        ("count", "members"): MEMBERS,
        ("count", "members", "male"): 0,
        ("survival", "cases", "female", "30"): MEMBERS,
        ("survival", "new_cases", "0"): MEMBERS,
    }
    assert all(cells[name].sd and cells[name].at_least < n < cells[name].at_most for name, n in truth.items())
    for rows in (run.estimates, estimate(run.study, run.answers).rows):
        assert next(row for row in rows if row.measure == "cumulative_incidence").estimate > 0.7

    (released,) = [entry for _, _, entry in read_lines(site) if entry["event"] == "released"]
    assert base64.b64decode(released["released"]) == answer.arrow and not verify(site).fault
    assert "survival, new_cases, day 0: " in command("site-agent", "audit", str(site), "--format", "cells").stdout
