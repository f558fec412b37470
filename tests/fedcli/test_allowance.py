"""What the researcher is told, and may choose, at a site with the default policy."""

import io
import json
import sys
from types import SimpleNamespace

import anyio
import pytest

import fedcli
from fedcli import running
from fedcli.cli.output import name_sparse_tables
from fedcli.network import asking
from fedcli.network.connection import Timeouts
from fedcli.network.versions import without_marks
from fedcli.runs.store import load_run
from fedcli.toolbox import Toolbox
from site_agent.steward.ledger import Ledger
from site_agent.steward.review import Review
from specs.errors import FedError
from specs.protocol.tools import SubmitStudy
from tests.commands import bounds, command, fed_json, row
from tests.network import count_of, tiny_site, write_sites
from tests.steward import configure, events


@pytest.fixture
def north(tmp_path, monkeypatch):
    """60 of its 100 persons are in the study of `spec.json`."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("FED_SITES", raising=False)
    (tmp_path / "spec.json").write_text(json.dumps(count_of().as_data()))
    write_sites(tmp_path / "sites.toml", tiny_site(tmp_path / "north", 60, public=False, trusted=False))
    return tmp_path / "north"


def said(*words):
    done = command("fed", *words)
    return " ".join((done.stdout + done.stderr).split())


def test_the_cost_is_quoted_charged_and_shown_and_a_repeat_is_free(north):
    assert "noisy 1 of 1" in said("sites")
    assert "Would answer. With noise, for at most 0.0" in said("check", "spec.json")
    first = fed_json("run", "spec.json")
    (site,), found = first["sites"], row(first, "persons")
    assert (site["protection"], site["repeat"], first["origin"]["precision"]) == ("noise", False, "noisy")
    assert 0 < site["cost"] == pytest.approx(1 - site["left"])
    assert abs(found["count"] - 60) < 6 * found["count_sd"]
    left = int(site["left"] * 1000 + 1e-6) / 1000
    assert f"noisy {left} of 1" in said("sites")
    assert "it is free" in said("check", "spec.json")
    assert f"Cost: nothing, as it is a repeat. Allowance left: {left}, at north." in said("rerun", "last")
    assert load_run("last").estimates == load_run(first["run_id"]).estimates
    configure(north, access={"trusted": True})
    assert "rounded trusted" in said("sites")


def test_a_study_that_differs_only_in_its_names_is_a_repeat(north):
    spec = count_of().as_data() | {"variables": {"age": {"field": "age"}}}
    first = fedcli.run(spec)
    spec["cohort"]["name"], spec["variables"]["age"]["name"] = "patients of ours", "age at entry"
    again = fedcli.run(spec)
    assert (again.answers[0].cost.repeat, again.estimates) == (True, first.estimates)
    assert without_marks(again.study).variables == first.study.variables  # version 0.1.0 would refuse the name


def test_a_precise_run_waits_and_is_resumed_and_run_again_alike(north, monkeypatch):
    assert "once its steward approves. It asks for counts without noise." in said("check", "spec.json", "--precise")
    run = fedcli.run("spec.json", precise=True)
    assert run.report.headlines == ["There is no result yet: the study waits for approval at north."]
    pauses = []

    def pause(seconds):
        pauses.append(seconds)
        if len(pauses) == 2:
            raise KeyboardInterrupt
        if len(pauses) == 5:
            (job,) = Ledger(north).jobs("held_before_run")
            Review(north).approve(job.number, "sam")

    monkeypatch.setattr(running, "time", SimpleNamespace(sleep=pause))
    assert command("fed", "resume", "last", "--wait").returncode == 130
    assert events(north, run.run_id) == ["accepted", "held"]
    done = fed_json("resume", "last", "--wait")
    assert (done["run_id"], bounds(row(done, "persons")), pauses[2:]) == (run.run_id, (56, 60), [2, 3, 4.5])
    assert load_run("last").exit_code == 0
    assert fed_json("rerun", run.run_id, exits=1)["sites"][0]["status"] == "held"
    assert fed_json("rerun", run.run_id, "--noisy")["sites"][0]["protection"] == "noise"


@pytest.mark.parametrize(("withdraws", "last_call"), [(True, "CancelStudy"), (False, "SubmitStudy")])
def test_an_interrupt_in_the_middle_of_a_call_withdraws_only_a_new_study(withdraws, last_call):
    calls = []

    async def interrupted():
        async def call(one):
            calls.append(type(one).__name__)
            interrupt.cancel()
            await anyio.lowlevel.checkpoint()

        site = SimpleNamespace(name="north", timeouts=Timeouts(), ready=anyio.lowlevel.checkpoint, call=call)
        with anyio.CancelScope() as interrupt:
            await asking.submit(site, count_of(), SubmitStudy(spec={}, request_id="1"), print, withdraws)

    anyio.run(interrupted)
    assert calls[-1] == last_call


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_a_sparse_table_is_named_before_anything_is_spent(north, monkeypatch):
    with Toolbox() as toolbox:
        study = toolbox.check(count_of().as_data() | {"by": ["sex", "age"]})
        monkeypatch.setattr(sys, "stdin", Terminal("\ny\n"))
        monkeypatch.setattr(sys, "stderr", screen := Terminal())
        with pytest.raises(FedError, match="was not run"):
            name_sparse_tables(toolbox, study)
        assert screen.getvalue().startswith("Warning: north: ") and screen.getvalue().endswith("[y/N] ")
        assert toolbox.describe()[0].standing.left == 1
        name_sparse_tables(toolbox, study)
    (north.parent / "fine.json").write_text(json.dumps(study.as_data()))
    piped = command("fed", "run", "fine.json")
    assert piped.returncode == 0 and piped.stderr.startswith("Warning: north: ") and "[y/N]" not in piped.stderr
