"""A researcher and a steward, each with their own commands."""

import base64
import json
import os
import pty
import subprocess

import pytest

from fedcli.network.fanout import Network
from fedcli.runs.store import load_run
from site_agent.config import load_config
from site_agent.steward.audit import AuditLog
from site_agent.steward.covers import changed_rules
from site_agent.steward.review import Review
from specs.errors import FedError, InvalidInput
from tests.commands import BIN, bounds, command, fed_json, row
from tests.network import count_of, counted, serving, tiny_site, until, write_sites
from tests.steward import configure, entries, events


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    folder = tiny_site(tmp_path_factory.mktemp("review") / "west", 42, public=False)
    with serving(folder) as (agent,), pytest.MonkeyPatch.context() as patch:
        patch.setenv(agent.token_env, agent.token)
        yield agent


@pytest.fixture
def agent(served):
    configure(served.folder, policy={}, access={"trusted": True, "review": "before_run_and_release"})
    return served


def ask(agent, study_id):
    with Network([agent.site]) as network:
        return network.submit(count_of(), study_id)[0]


def waiting(agent, study_id, state):
    desk = Review(agent.folder)
    return until(lambda: [job for job in desk.waiting() if (job.id, job.state) == (study_id, state)])[0].number


def result_that_waits(agent, study_id):
    assert ask(agent, study_id).status == "held"
    Review(agent.folder).approve(waiting(agent, study_id, "held_before_run"), "sam")
    return waiting(agent, study_id, "held_before_release")


def test_a_held_run_is_approved_twice_and_resumed(agent, tmp_path):
    other = tiny_site(tmp_path / "south", 7)
    (tmp_path / "spec.json").write_text(json.dumps(count_of().as_data() | {"title": "[red]Diabetes"}))
    first = fed_json("run", tmp_path / "spec.json", "--sites", write_sites(tmp_path / "s.toml", agent, other), exits=3)
    run = first["run_id"]
    assert first["sites"][0]["status"] == "held" and f"fed resume {run}" in first["sites"][0]["message"]

    number = waiting(agent, run, "held_before_run")
    shown = command("site-agent", "review", agent.folder, "--show", number).stdout
    assert all(words in shown for words in ("[red]Diabetes", "Type 2 diabetes", "count, members: persons"))
    assert "41 to 45" not in shown
    assert command("site-agent", "review", agent.folder, "--approve", number, "--by", "sam").returncode == 0
    result = waiting(agent, run, "held_before_release")
    assert command("site-agent", "review", agent.folder, "--approve", number).returncode == 2
    assert load_run(run).outstanding == ["west"]
    assert "released" not in events(agent.folder, run)

    Review(agent.folder).approve(result, "sam")
    done = fed_json("resume", run)
    assert (done["run_id"], bounds(row(done, "persons"))) == (run, (48, 52))
    assert events(agent.folder, run) == ["accepted", "held", "approved", "held", "approved", "released"]
    assert events(other, run) == ["accepted", "released"]
    released, kept = entries(agent.folder, run)[-1], load_run(run)
    assert (released["by"], base64.b64decode(released["released"])) == ("sam", kept.answers[0].arrow)
    assert kept.exit_code == 0


def test_a_run_that_met_an_old_token_or_the_quota_is_resumed(agent, tmp_path):
    configure(agent.folder, access={"trusted": True, "daily_quota": 0})
    (tmp_path / "spec.json").write_text(json.dumps(count_of().as_data()))
    sites = write_sites(tmp_path / "s.toml", agent)
    first = fed_json("run", tmp_path / "spec.json", "--sites", sites, exits=1, env={agent.token_env: "fed-old"})
    second = fed_json("resume", first["run_id"], exits=1)
    assert [one["sites"][0]["status"] for one in (first, second)] == ["refused", "refused"]
    assert "quota" in second["sites"][0]["message"]
    configure(agent.folder, access={"trusted": True})
    assert bounds(row(fed_json("resume", first["run_id"]), "persons")) == (41, 45)


def test_a_result_refused_at_the_prompt_never_leaves(agent):
    for job in Review(agent.folder).waiting():
        Review(agent.folder).refuse(job.number, "sam", "Clearing the desk")
    result_that_waits(agent, "refused")
    assert (ask(agent, "refused").status, ask(agent, "refused").arrow) == ("held", None)
    screen, terminal = pty.openpty()
    os.write(screen, b"refuse\nToo narrow\n")
    subprocess.run(
        [BIN / "site-agent", "review", agent.folder], stdin=terminal, stdout=terminal, check=True, timeout=60
    )
    os.close(terminal)
    with os.fdopen(screen, "rb", buffering=0) as shown:
        assert b"count, members: 41 to 45 persons" in shown.read(2**16)
    answer = ask(agent, "refused")
    assert (answer.status, answer.arrow) == ("refused", None) and "Too narrow" in answer.message
    assert events(agent.folder, "refused") == ["accepted", "held", "approved", "held", "refused"]
    assert not any("released" in entry for entry in entries(agent.folder, "refused"))


def test_a_long_title_wraps_between_words_and_stays_indented_at_a_terminal(agent):
    with Network([agent.site]) as network:
        network.submit(count_of().replace(title=" ".join(["hypertension"] * 8)), "long")
    showing = [BIN / "site-agent", "review", agent.folder, "--show", str(waiting(agent, "long", "held_before_run"))]
    screen, terminal = pty.openpty()
    subprocess.run(showing, stdout=terminal, check=True, timeout=60)
    os.close(terminal)
    with os.fdopen(screen, "rb", buffering=0) as shown:
        assert f" {' hypertension' * 6}\r\n     hypertension hypertension\r\n" in shown.read(2**16).decode()


def test_a_result_made_under_looser_rules_cannot_be_released(agent):
    number = result_that_waits(agent, "stale")
    configure(agent.folder, policy={"min_cell": 50})
    with pytest.raises(InvalidInput, match="min_cell"):
        Review(agent.folder).approve(number, "sam")


def test_a_rule_that_an_older_agent_lacked_keeps_no_result_back(agent):
    then = {key: rule for key, rule in load_config(agent.folder).rules_of("tester").items() if key != "trusted"}
    assert changed_rules(then, load_config(agent.folder), "tester") is None


def test_an_approved_result_waits_until_its_audit_line_is_written(agent, monkeypatch):
    def full(*_, **__):
        raise OSError(28, "No space left on device")

    number = result_that_waits(agent, "no-room")
    with monkeypatch.context() as patch, pytest.raises(FedError, match="No space"):
        patch.setattr(AuditLog, "write_release", full)
        Review(agent.folder).approve(number, "sam")
    assert ask(agent, "no-room").status == "held"
    Review(agent.folder).approve(number, "sam")
    assert counted(ask(agent, "no-room").cells) == (41, 45)
