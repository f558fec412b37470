import asyncio
import signal
import socket
import sys
import threading
from dataclasses import replace

import psutil
import pytest

from fedcli.network.connection import Timeouts
from fedcli.network.fanout import Network, NoSiteAnswered
from fedcli.network.sites import LocalSite, RemoteSite, load_sites
from site_agent.steward.audit import AUDIT_FILE
from tests.network import DIABETES, count_of, counted, gone, local_site, serving, tiny_site, write_sites


@pytest.fixture(scope="module")
def south(tmp_path_factory):
    return tiny_site(tmp_path_factory.mktemp("hub") / "south", 7)


@pytest.fixture(scope="module")
def north(tmp_path_factory):
    with (
        serving(tiny_site(tmp_path_factory.mktemp("hub") / "north", 42)) as (agent,),
        pytest.MonkeyPatch.context() as m,
    ):
        m.setenv(agent.token_env, agent.token)
        yield agent


def audit_lines(agent, request_id):
    return sum(
        request_id in line and '"event": "released"' in line
        for line in (agent.folder / AUDIT_FILE).read_text().splitlines()
    )


def test_http_and_stdio_sites_answer_in_the_order_of_the_file(north, south, monkeypatch):
    monkeypatch.setenv("PATH", "/nowhere")
    path = write_sites(south.parent / "sites.toml", north)
    path.write_text('[sites.south]\ncommand = ["site-agent", "serve", "south", "--stdio"]\n' + path.read_text())
    before, states = set(psutil.Process().children(recursive=True)), []
    with Network(load_sites(path)) as network:
        answers = network.submit(count_of(), "both", lambda *state: states.append(state))
        described, found = network.describe(), network.search("type 2 diabetes")
        started = set(psutil.Process().children(recursive=True)) - before
    assert [(answer.name, counted(answer.cells)) for answer in answers] == [("south", (7, 7)), ("north", (42, 42))]
    assert [state for name, state in states if name == "south"] == ["connecting", "running", "ok"]
    assert [answer.description.persons for answer in described] == [(100, 100)] * 2
    assert [concept.id for concept in found] == [DIABETES]
    assert len(started) == 2 and all(map(gone, started))


def test_it_works_inside_a_running_event_loop(north):
    async def notebook_cell():
        with Network([north.site]) as network:
            return network.submit(count_of(), "notebook")

    assert counted(asyncio.run(notebook_cell())[0].cells) == (42, 42)


def test_one_agent_under_two_names_is_pointed_out(north):
    with Network([north.site, replace(north.site, name="again")]) as network:
        first, second = network.submit(count_of(), "twins")
    assert "same address as north" in second.warnings[0] and second.warnings[1:] == first.warnings


def test_each_broken_site_costs_only_its_own_row(north, tmp_path, monkeypatch):
    monkeypatch.setenv("WRONG_TOKEN", "fed-wrong")
    monkeypatch.setenv("MANGLED_TOKEN", "fed-é\nx")
    monkeypatch.delenv("UNSET_TOKEN", raising=False)
    dies = "import sys; print('not json'); sys.exit('disk \\x1b[2Jon fire')"
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        down = f"http://127.0.0.1:{closed.getsockname()[1]}/mcp"
        broken = {
            RemoteSite("unset", north.url, "UNSET_TOKEN"): ("unreachable", "UNSET_TOKEN is not set"),
            RemoteSite("mangled", north.url, "MANGLED_TOKEN"): ("unreachable", "does not hold a token"),
            RemoteSite("wrong", north.url, "WRONG_TOKEN"): ("refused", "token in WRONG_TOKEN (HTTP 401)"),
            replace(north.site, name="path", url=north.url + "x"): ("unreachable", "HTTP 404"),
            replace(north.site, name="down", url=down): ("unreachable", f"No connection to {down}"),
            LocalSite("missing", ("no-such-agent",), tmp_path): ("unreachable", "'no-such-agent' was not found"),
            LocalSite("dies", (sys.executable, "-c", dies), tmp_path): ("unreachable", "disk [2Jon fire"),
        }
        with Network([*broken, north.site]) as network:
            *answers, good = network.submit(count_of(), "broken")
            assert [concept.id for concept in network.search("diabetes")] == [DIABETES]
    assert counted(good.cells) == (42, 42)
    for answer, (status, words) in zip(answers, broken.values(), strict=True):
        assert answer.status == status and words in answer.message


def test_a_silent_site_times_out_and_a_search_says_that_nobody_answered(north):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        site = replace(north.site, url=f"http://127.0.0.1:{silent.getsockname()[1]}/mcp")
        with Network([site], Timeouts(connect=0.2)) as network, pytest.raises(NoSiteAnswered) as caught:
            network.search("diabetes")
    assert "did not respond within 0.2 s" in caught.value.answers[0].message


def test_a_site_that_takes_seven_seconds_answers_and_runs_the_study_once(north):
    with Network([north.site]) as network, north.stalled() as workers:
        threading.Timer(7, lambda: [worker.resume() for worker in workers]).start()
        (answer,) = network.submit(count_of(), "the-slow-one")
    assert counted(answer.cells) == (42, 42)
    assert audit_lines(north, "the-slow-one") == 1


def test_ctrl_c_leaves_no_process_of_a_local_site(south, local_processes, afresh):
    def interrupt(name, state):
        if state == "running":
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    before = set(psutil.Process().children(recursive=True))
    with pytest.raises(KeyboardInterrupt), Network([local_site(south)]) as network:
        network.describe()
        (agent,) = set(psutil.Process().children()) - before
        (worker,) = agent.children()
        worker.suspend()
        network.submit(count_of(), "interrupted", interrupt)
    assert gone(agent) and gone(worker)
