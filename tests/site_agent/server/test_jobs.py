"""Real agents and workers, which are killed, stalled and starved of disk."""

import base64
import json
import os
import resource
import signal
import subprocess
from contextlib import contextmanager
from dataclasses import replace

import httpx2
import psutil
import pytest

from fedcli.network.fanout import Network
from site_agent.config import Limits
from site_agent.jobs.workers import OverLimit, Workers
from site_agent.server.tokens import add_token
from site_agent.steward.audit import AUDIT_FILE, verify
from site_agent.steward.ledger import Ledger
from specs.protocol.tools import attached_arrow
from tests.commands import BIN, bounds, fed_json, row
from tests.network import count_of, counted, gone, serving, tiny_site, until, write_sites
from tests.site_agent.server.test_tools import GOOD, connected, count_in, finished
from tests.steward import configure, entries, events

pytestmark = pytest.mark.anyio


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    folder = tiny_site(tmp_path_factory.mktemp("jobs") / "east", 42, public=False)
    configure(folder, limits={"request_kb": 64})
    with serving(folder) as (agent,):
        yield agent


@pytest.fixture
def agent(served):
    before = (served.folder / "site.toml").read_text()
    yield served
    (served.folder / "site.toml").write_text(before)


def code_of(result):
    return result.structured_content["error"]["code"]


def state_of(agent, study_id):
    job = Ledger(agent.folder).find("tester", study_id)
    return job and job.state


@contextmanager
def running_in_a_stalled_worker(agent, study_id):
    """The requester hangs up once the study is accepted."""
    call = {"name": "submit_study", "arguments": {"spec": GOOD, "request_id": study_id}}
    request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}
    headers = {"Authorization": f"Bearer {agent.token}", "Accept": "application/json, text/event-stream"}
    with agent.stalled() as workers:
        with pytest.raises(httpx2.ReadTimeout):
            httpx2.post(agent.url, json=request, headers=headers, trust_env=False, timeout=httpx2.Timeout(30, read=0.3))
        until(lambda: state_of(agent, study_id) == "running")
        yield workers


async def test_a_request_sent_again_runs_once(agent):
    async with connected(agent) as client:
        first = await finished(client, GOOD, "twice")
        again = await finished(client, dict(reversed(GOOD.items())), "twice")
        other = await finished(client, GOOD | {"title": "Another"}, "twice")
    assert attached_arrow(first) == attached_arrow(again)
    assert code_of(other) == "request_id_reused"
    assert events(agent.folder, "twice") == ["accepted", "released", "refused"]


async def test_groups_in_another_order_are_another_study(agent):
    groups = [("women", {"sex": ["female"]}), ("adults", {"age": {"ge": 18}})]
    async with connected(agent) as client:
        await finished(client, GOOD | {"by": [{"groups": dict(groups)}]}, "order")
        other = await finished(client, GOOD | {"by": [{"groups": dict(groups[::-1])}]}, "order")
    assert code_of(other) == "request_id_reused"


def test_two_agents_of_one_folder_run_each_study_once(agent, monkeypatch):
    monkeypatch.setenv(agent.token_env, agent.token)
    with serving(agent.folder) as (second,), Network([agent.site, replace(second.site, name="second")]) as network:
        answers = [answer for n in range(6) for answer in network.submit(count_of(), f"shared-{n}")]
    assert [counted(answer.cells) for answer in answers] == [(41, 45)] * 12
    assert [events(agent.folder, f"shared-{n}") for n in range(6)] == [["accepted", "released"]] * 6
    assert verify(agent.folder).fault is None


async def test_a_quota_and_a_full_queue_bind_without_a_restart(agent):
    configure(agent.folder, requesters={"ann": {"daily_quota": 1}})
    async with connected(agent, add_token(agent.folder, "ann")) as ann, connected(agent) as client:
        assert count_in(await finished(ann, GOOD, "a1")) == (41, 45)
        assert code_of(await finished(ann, GOOD, "a2")) == "quota"
        assert count_in(await finished(ann, GOOD, "a1")) == (41, 45)
        configure(
            agent.folder, requesters={}, access={"review": "before_run"}, limits={"queue_per_requester": 1, "queue": 2}
        )
        assert code_of(await finished(ann, GOOD, "a2")) == "held_before_run"
        assert code_of(await finished(ann, GOOD, "a3")) == "busy"
        assert code_of(await finished(client, GOOD, "t1")) == "held_before_run"
        async with connected(agent, add_token(agent.folder, "bo")) as bo:
            assert "queue is full" in (await finished(bo, GOOD, "b1")).structured_content["error"]["message"]
        assert code_of(await ann.call_tool("cancel_study", {"study_id": "a2"})) == "cancelled"
        await client.call_tool("cancel_study", {"study_id": "t1"})
    assert events(agent.folder, "a2") == ["refused", "accepted", "held", "cancelled"]


async def test_a_broken_settings_file_answers_nothing_until_it_is_mended(agent):
    async with connected(agent) as client:
        configure(agent.folder, access={"review": "sometimes"})
        assert code_of(await finished(client, GOOD, "broken")) == "not_ready"
        assert code_of(await client.call_tool("describe_site")) == "not_ready"
        assert "access.review" in agent.stderr
        configure(agent.folder, access={"trusted": True}, policy={"min_cell": 50})
        assert count_in(await finished(client, GOOD, "broken")) == (0, 49)


async def test_old_results_expire(agent):
    async with connected(agent) as client:
        await finished(client, GOOD, "old")
        configure(agent.folder, limits={"keep_days": 1e-9})
        until(lambda: not state_of(agent, "old"))
        assert code_of(await client.call_tool("get_study", {"study_id": "old"})) == "unknown_study"


def test_a_request_past_the_sites_own_limit_is_413(agent):
    headers = {"Authorization": f"Bearer {agent.token}"}
    assert httpx2.post(agent.url, json="x" * 2**17, headers=headers, trust_env=False).status_code == 413


async def test_a_full_disk_releases_nothing_and_loses_nothing(agent, monkeypatch):
    """A file-size limit leaves room for a part of the audit line only."""
    monkeypatch.setenv(agent.token_env, agent.token)
    log, unlimited = agent.folder / AUDIT_FILE, (resource.RLIM_INFINITY,) * 2
    with Network([agent.site]) as network:
        network.submit(count_of(), "warm")
        with running_in_a_stalled_worker(agent, "full") as workers:
            before = log.read_bytes()
            for process in (agent.process, *workers):
                process.rlimit(resource.RLIMIT_FSIZE, (len(before) + 100, resource.RLIM_INFINITY))
        async with connected(agent) as client:
            accepted = await client.call_tool("get_study", {"study_id": "full"})
            assert code_of(await client.call_tool("describe_site")) == "audit_unavailable"
        (new,) = network.submit(count_of(), "no-room")
        assert (code_of(accepted), len(accepted.content)) == ("audit_unavailable", 1)
        assert (new.status, new.arrow, log.read_bytes()) == ("failed", None, before)
        for process in (agent.process, *agent.workers()):
            process.rlimit(resource.RLIMIT_FSIZE, unlimited)
        (answer,) = network.submit(count_of(), "full", precision="precise")
    assert counted(answer.cells) == (41, 45)
    assert events(agent.folder, "full").count("accepted") == 1
    assert base64.b64decode(entries(agent.folder, "full")[-1]["released"]) == answer.arrow
    assert verify(agent.folder).fault is None


async def test_a_study_past_the_time_limit_is_stopped(agent):
    async with connected(agent) as client:
        await client.call_tool("describe_site")
        configure(agent.folder, limits={"seconds": 0.2})
        with agent.stalled() as workers:
            assert code_of(await finished(client, GOOD, "slow")) == "timed_out"
            assert any(map(gone, workers))
    assert events(agent.folder, "slow") == ["accepted", "timed_out"]


@contextmanager
def fed_running(agent, tmp_path, *others):
    """`fed run`, once the agent's stalled worker has its study."""
    (tmp_path / "spec.json").write_text(json.dumps(GOOD))
    sites = write_sites(tmp_path / "sites.toml", agent, *others)
    run = [BIN / "fed", "run", tmp_path / "spec.json", "--sites", sites, "--format", "json"]
    env = os.environ | agent.env
    with agent.stalled() as workers, subprocess.Popen(run, stdout=subprocess.PIPE, text=True, env=env) as fed:
        try:
            (job,) = until(lambda: Ledger(agent.folder).jobs("running"))
            yield fed, job.id, workers
        finally:
            fed.kill()


async def test_ctrl_c_at_the_hub_stops_the_sites_query(agent, tmp_path):
    async with connected(agent) as client:
        await client.call_tool("describe_site")
    with fed_running(agent, tmp_path) as (fed, run, workers):
        fed.send_signal(signal.SIGINT)
        assert fed.wait(30) == 130
        until(lambda: any(map(gone, workers)))
    assert events(agent.folder, run) == ["accepted", "cancelled"]


def test_a_site_that_dies_is_named_with_exit_3_and_resumed_after_its_restart(tmp_path, local_processes):
    west, south = tiny_site(tmp_path / "west", 20), tiny_site(tmp_path / "south", 7)
    with serving(west) as (doomed,), fed_running(doomed, tmp_path, south) as (fed, run, workers):
        for process in (doomed.process, *workers):
            process.kill()
        sites = json.loads(fed.communicate(timeout=60)[0])["sites"]
    assert (fed.returncode, [(s["name"], s["status"]) for s in sites]) == (
        3,
        [("west", "unreachable"), ("south", "ok")],
    )
    (spill := west / f".spill-{fed.pid}").mkdir()  # as a worker that was killed leaves it
    done = fed_json("resume", run, "--sites", write_sites(tmp_path / "again.toml", west))
    assert (done["run_id"], bounds(row(done, "persons"))) == (run, (27, 27))
    assert not spill.exists()


async def test_a_worker_that_outgrows_its_memory_is_stopped(served, monkeypatch):
    monkeypatch.setattr("site_agent.jobs.workers._BESIDE_THE_ENGINE", -1e9)
    before = set(psutil.Process().children())
    with Workers(served.folder) as workers, pytest.raises(OverLimit) as stopped:
        (worker,) = set(psutil.Process().children()) - before
        worker.suspend()
        await workers.answer(json.dumps(GOOD), "tester", "big", False, None, Limits(memory_gb=0.1))
    assert stopped.value.code == "out_of_memory" and gone(worker)


async def test_a_study_survives_kill_9_of_its_worker_and_then_of_the_server(agent):
    async with connected(agent) as client:
        await client.call_tool("describe_site")
        with running_in_a_stalled_worker(agent, "worker") as workers:
            for worker in workers:
                worker.kill()
        assert count_in(await finished(client, GOOD, "worker")) == (41, 45)
    with running_in_a_stalled_worker(agent, "server") as workers:
        for process in (agent.process, *workers):
            process.kill()
        agent.process.wait()
    with serving(agent.folder) as (restarted,):
        until(lambda: state_of(restarted, "server") == "done")
        async with connected(restarted) as client:
            assert count_in(await client.call_tool("get_study", {"study_id": "server"})) == (41, 45)
    for study_id in ("worker", "server"):
        assert events(agent.folder, study_id) == ["accepted", "crashed", "released"]
    assert verify(agent.folder).fault is None
