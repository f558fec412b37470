"""What IT staff see of a running agent, and how it stops."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import httpx2
import pytest
from prometheus_client.parser import text_string_to_metric_families

from fedcli.network.fanout import Network
from site_agent.health import health, healthy
from site_agent.jobs.presence import agents
from site_agent.steward.audit import AUDIT_FILE
from site_agent.steward.ledger import Ledger
from tests.commands import command
from tests.network import DIABETES, count_of, counted, gone, serving, tiny_site, until

MONITOR = "a-token-for-prometheus"


def ask(agent, study_id):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(agent.token_env, agent.token)
        with Network([agent.site]) as network:
            return network.submit(count_of(), study_id)[0]


def get(agent, path, token=None):
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    return httpx2.get(agent.url.replace("/mcp", path), headers=headers, trust_env=False)


def status(folder):
    done = command("site-agent", "status", folder, "--format", "json")
    return done.returncode, json.loads(done.stdout)


@pytest.fixture(scope="module")
def agent(tmp_path_factory):
    with serving(tiny_site(tmp_path_factory.mktemp("operation") / "north", 42)) as (agent,):
        assert ask(agent, "first").status == "ok"
        yield agent


def test_status_names_the_agent_and_counts_its_studies(agent):
    code, told = status(agent.folder)
    assert (code, told["healthy"], told["name"], told["agents"]) == (0, True, "north", [agent.process.pid])
    assert (told["studies"]["done"], told["studies"]["queued"]) == (1, 0)


def test_an_audit_log_that_cannot_be_written_is_unhealthy(agent):
    assert get(agent, "/healthz").json() == {"status": "ok"}
    log = agent.folder / AUDIT_FILE
    kept = log.rename(agent.folder / "kept")
    log.mkdir()
    try:
        assert (get(agent, "/healthz").status_code, status(agent.folder)[0]) == (503, 1)
    finally:
        log.rmdir()
        kept.rename(log)


def test_a_full_disk_is_unhealthy(agent, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=4096))
    assert not healthy(health(agent.folder))


def test_metrics_are_for_the_monitor_alone_and_name_nobody(agent):
    assert get(agent, "/metrics", MONITOR).status_code == 401
    (agent.folder / "metrics.token").write_text(MONITOR + "\n")
    assert {get(agent, "/metrics", token).status_code for token in (None, agent.token)} == {401}
    assert get(agent, "/mcp", MONITOR).status_code == 401

    text = get(agent, "/metrics", MONITOR).text
    samples = [sample for family in text_string_to_metric_families(text) for sample in family.samples]
    values = {(sample.name, *sample.labels.values()): sample.value for sample in samples}
    assert values["site_agent_studies_ended_total", "ok"] == values["site_agent_healthy",] == 1
    assert {label for sample in samples for label in sample.labels} == {"version", "state", "status"}


def test_the_log_is_json_without_the_token_or_the_spec(agent):
    address, *rest = agent.stderr.splitlines()
    lines = list(map(json.loads, rest))
    assert address == f"Serving {agent.url}"
    assert any((line.get("study_id"), line.get("status")) == ("first", "ok") for line in lines)
    assert agent.token not in agent.stderr
    assert f"[{DIABETES}]" not in agent.stderr


def test_sigterm_leaves_no_worker_and_the_study_resumes_unasked(tmp_path):
    site = tiny_site(tmp_path / "north", 42)
    with serving(site) as (first,), first.stalled() as workers, ThreadPoolExecutor() as pool:
        pool.submit(ask, first, "interrupted")
        until(lambda: Ledger(site).counts()["running"])
        first.process.terminate()
        assert first.process.wait(30) == 0
        assert all(map(gone, workers))
    code, told = status(site)
    assert (code, told["agents"], told["studies"]["queued"]) == (1, [], 1)

    with serving(site) as (second,):
        until(lambda: Ledger(site).counts()["done"])
        assert counted(ask(second, "interrupted").cells) == (42, 42)
        assert Ledger(site).totals()["accepted"] == 1
        second.process.kill()
        second.process.wait()
    assert agents(site) == []
