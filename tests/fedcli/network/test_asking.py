"""The hub against a scripted MCP server, which says what no honest agent would."""

import signal
import socket
import threading
from dataclasses import replace
from types import SimpleNamespace
from urllib.parse import urlsplit

import anyio
import pytest
import uvicorn
from mcp.server import Server
from mcp.types import CallToolResult
from starlette.responses import RedirectResponse

from fedcli.network import remote
from fedcli.network.connection import Timeouts
from fedcli.network.fanout import Network
from fedcli.network.sites import RemoteSite
from specs.protocol.cells import Cell, to_arrow
from specs.protocol.counts import Bounds
from specs.protocol.messages import Concept, Disclosure, Problem, SiteDescription, StudyReply
from specs.protocol.tools import Found, pack
from tests.network import count_of, counted

SITE = SiteDescription(
    name="scripted",
    version="1",
    features=[],
    disclosure=Disclosure(exact=False, min_cell=11, round_to=5, share_models=False),
    release="2024-01-01",
    persons=(96, 100),
    tables=[],
    has_hierarchy=True,
    has_units=True,
)
OK = StudyReply(study_id="r1", status="ok", site=SITE)
RUNNING = StudyReply(study_id="r1", status="running")


def cells(low=11, high=15, analysis="count"):
    return to_arrow([Cell(analysis, "members", {}, Bounds(low, high))])


@pytest.fixture(scope="module")
def server():
    script = SimpleNamespace(calls=[], reply=None)

    async def call_tool(context, params):
        script.calls.append(params.name)
        return script.reply(params.name) or await anyio.sleep_forever()

    app = Server("scripted", on_call_tool=call_tool).streamable_http_app(json_response=True)
    app.add_route("/moved", lambda _: RedirectResponse(*script.redirect), ["POST"])
    running = uvicorn.Server(uvicorn.Config(app, log_config=None, timeout_graceful_shutdown=0))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        script.site = RemoteSite("scripted", f"http://127.0.0.1:{listener.getsockname()[1]}/mcp", "SCRIPTED_TOKEN")
        thread = threading.Thread(target=running.run, args=([listener],))
        thread.start()
        yield script
        running.should_exit = True
        thread.join()


@pytest.fixture
def script(server, monkeypatch):
    monkeypatch.setenv("SCRIPTED_TOKEN", "any")
    server.calls.clear()
    return server


def ask(script, respond, **timeouts):
    script.reply = respond
    with Network([script.site], Timeouts(**timeouts)) as network:
        return network.submit(count_of(), "r1")[0]


def test_a_quick_study_is_one_call(script):
    answer = ask(script, lambda _: pack(OK, cells()))
    assert (counted(answer.cells), answer.arrow, script.calls) == ((11, 15), cells(), ["submit_study"])


@pytest.mark.parametrize(
    ("result", "reason"),
    [
        (pack(OK), "one stream of cells"),
        (pack(OK, b"not arrow"), "not an Arrow stream"),
        (pack(OK, cells(-5, 3)), "negative"),
        (pack(OK, cells(analysis="other")), "analysis that was not asked"),
        (pack(OK.model_copy(update={"study_id": "r2"}), cells()), "another study"),
        (pack(OK.model_copy(update={"site": None}), cells()), "how its counts are protected"),
        (CallToolResult(content=[], structured_content={"status": "splendid"}), "not in the form"),
        (CallToolResult(content=[], is_error=True), "not in the form"),
    ],
)
def test_a_malformed_reply_is_not_used(script, result, reason):
    answer = ask(script, lambda _: result)
    assert (answer.status, answer.cells, answer.arrow) == ("failed", [], None)
    assert reason in answer.message


def test_an_oversized_reply_is_cut_off(script, monkeypatch):
    monkeypatch.setattr(remote, "MAX_REPLY_BYTES", 2**20)
    answer = ask(script, lambda _: pack(OK, bytes(2**21)))
    assert answer.status == "failed" and "larger than 1 MB" in answer.message


@pytest.mark.parametrize(
    ("redirect", "status"),
    [(("/mcp", 308), "ok"), (("/login", 302), "unreachable"), (("http://localhost:{port}/mcp", 307), "unreachable")],
)
def test_a_redirect_is_followed_within_the_site_and_otherwise_named(script, redirect, status):
    script.redirect = redirect[0].format(port=urlsplit(script.site.url).port), redirect[1]
    script.reply = lambda _: pack(OK, cells())
    with Network([replace(script.site, url=script.site.url.replace("/mcp", "/moved"))]) as network:
        (answer,) = network.submit(count_of(), "r1")
    assert answer.status == status
    assert status == "ok" or (f"redirects elsewhere (HTTP {redirect[1]})" in answer.message and not script.calls)


def test_a_sites_words_cannot_steer_the_terminal(script):
    problem = Problem(code="no", message="No\x1b[2J\ndrugs.", suggestion="Ask\u202e again.")
    reply = StudyReply(study_id="r1", status="cannot_answer", error=problem, warnings=["a\x07b"])
    answer = ask(script, lambda _: pack(reply))
    assert (answer.status, answer.message, answer.warnings) == ("cannot_answer", "No[2J drugs. Ask again.", ["ab"])


def test_a_site_that_falls_silent_is_unreachable(script):
    answer = ask(script, lambda _: None, reply=0.3)
    assert answer.status == "unreachable" and "did not respond" in answer.message


def test_a_study_that_never_ends_is_cancelled_at_the_site(script):
    answer = ask(script, lambda _: pack(RUNNING), study=1.5)
    assert (answer.status, script.calls[-1]) == ("failed", "cancel_study")


def test_ctrl_c_cancels_the_study_at_the_site(script):
    def interrupt_the_poll(tool):
        if tool != "get_study":
            return pack(RUNNING)
        return signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        ask(script, interrupt_the_poll)
    assert script.calls == ["submit_study", "get_study", "cancel_study"]


def test_a_search_keeps_each_concepts_best_match_and_ranks_them(script):
    def concept(id, match, score):
        names = dict.fromkeys(("name", "domain", "vocabulary", "concept_class"), "x")
        return Concept(id=id, standard=True, match=match, score=score, **names)

    replies = [
        [concept(1, "near", 0.9), concept(2, "near", 0.8), concept(4, "near", 0.7)],
        [concept(3, "name", 1), concept(2, "synonym", 1)],
    ]
    script.reply = lambda _: pack(Found(concepts=replies.pop()))
    with Network([script.site, script.site]) as network:
        found = network.search("x", limit=3)
    assert [(c.id, c.match) for c in found] == [(3, "name"), (2, "synonym"), (1, "near")]
