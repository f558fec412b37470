"""Long and held studies, and what replies hold, through a real client in memory."""

import ast
import json
import re
import threading
from contextlib import contextmanager
from pathlib import Path

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client

from fedcli import running
from fedcli.assistant.pointers import reworded
from fedcli.assistant.server import build_server
from fedcli.runs.store import load_run
from fedcli.toolbox import Toolbox
from site_agent.steward.ledger import Ledger
from site_agent.steward.review import Review
from tests import federation
from tests.fedcli.assistant.test_mcp import COUNT, Assistant
from tests.network import tiny_site, write_sites

FOR_A_TERMINAL = re.compile(r"\bfed [a-z]+`|run: fed|`fed |(?<!\S)--[a-z]|docs/")


@contextmanager
def connected(sites):
    with (
        Toolbox(sites) as toolbox,
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(build_server(toolbox, print))) as client,
    ):
        yield Assistant(portal, client, None)


@pytest.fixture
def assistant(sites):
    with connected(sites) as assistant:
        yield assistant


@pytest.fixture
def slow(monkeypatch):
    """A study sets `started` at a site, and then takes until `finish` is set."""
    started, finish, perform = threading.Event(), threading.Event(), federation._perform

    def slowly(folder, task, *arguments):
        if task == "answer":
            started.set()
            assert finish.wait(30)
        return perform(folder, task, *arguments)

    monkeypatch.setattr(federation, "_perform", slowly)
    yield started, finish
    finish.set()


def test_a_long_study_gives_its_id_at_once_and_blocks_no_tool(assistant, slow):
    started, finish = slow
    first = assistant.use("run_spec", spec=COUNT, wait_seconds=0)
    assert (first["state"], "answer" in first) == ("running", False)
    assert started.wait(30)
    assert assistant.use("check_spec", spec=COUNT)["valid"]
    assert assistant.use("run_spec", spec=COUNT, wait_seconds=0)["run_id"] == first["run_id"]
    assert assistant.use("resume_run", run_id=first["run_id"], wait_seconds=0.01)["state"] == "running"
    assert load_run(first["run_id"]).outstanding == ["east", "west"]
    finish.set()
    done = assistant.use("resume_run", run_id=first["run_id"])
    assert (done["run_id"], done["state"], "42 persons" in done["answer"][0]) == (first["run_id"], "ended", True)
    assert load_run(first["run_id"]).exit_code == 0


def test_a_cancelled_call_can_still_be_fetched(assistant, slow):
    started, finish = slow
    call = assistant.start("run_spec", spec=COUNT, wait_seconds=30)
    assert started.wait(30)
    assert call.cancel()
    finish.set()
    assert "42 persons" in assistant.use("resume_run")["answer"][0]


def test_a_held_study_is_fetched_in_a_later_session_of_the_same_sites(tmp_path, assistant, monkeypatch):
    north = tiny_site(tmp_path / "north", 33, public=False, trusted=False)
    sites = write_sites(tmp_path / "sites.toml", north)
    with connected(sites) as first:
        held = first.use("run_spec", spec=COUNT, precise=True, wait_seconds=30)
    assert held["state"] == "held"
    assert held["sites"][0]["message"].endswith("Later, use resume_run.")
    assert not FOR_A_TERMINAL.search(json.dumps(held))
    assert "no run" in assistant.use("resume_run", fails=True, run_id=held["run_id"])

    def approving():
        """The steward decides after the first look."""
        yield 0
        (job,) = Ledger(north).jobs("held_before_run")
        Review(north).approve(job.number, "sam")
        yield 0

    monkeypatch.setattr("fedcli.assistant.run_tools.pauses", approving)
    with connected(sites) as later:
        done = later.use("resume_run", run_id=held["run_id"])
    assert (done["state"], "31 to 35 persons" in done["answer"][0]) == ("ended", True)


def test_a_reply_has_each_group_with_its_share_and_rows_have_each_site(assistant):
    by = [{"name": "ill", "groups": {"diabetic": {"has": "type_2_diabetes"}}}]
    ran = assistant.use("run_spec", spec=COUNT | {"cohort": {"entry": "everyone"}, "by": by}, wait_seconds=30)
    assert ran["tables"]["Count"][1]["lines"] == [["diabetic", "42", "21.0%"], ["other", "158", "79.0%"]]
    rows = assistant.use("read_rows", run_id=ran["run_id"], site="west", measure="persons")["rows"]
    assert {row["stratum"].get("ill"): row["count_low"] for row in rows} == {None: 100, "diabetic": 12, "other": 88}
    assert "pooled, east, west" in assistant.use("read_rows", fails=True, run_id=ran["run_id"], site="north")


def test_errors_point_only_to_tools(assistant):
    errors = [
        assistant.use("check_spec", fails=True, spec=COUNT | {"colour": "red"}),
        assistant.use("search_graph", fails=True, text="gout"),
        assistant.use("search_literature", fails=True, terms=""),
        assistant.use("resume_run", fails=True),
        assistant.use("read_rows", fails=True, run_id="last"),
    ]
    assert not [error for error in errors if FOR_A_TERMINAL.search(error)]
    assert errors[1].endswith("No knowledge graph is set up. Only the researcher can see to this, at their terminal.")


def test_every_next_step_that_a_site_or_an_analysis_can_give_becomes_a_tool():
    root = Path(running.__file__).parents[1]
    parts = ("site_agent/jobs", "site_agent/noisy_lane.py", "site_agent/sparse.py", "site_agent/steward/notices.py")
    parts += ("fedcli/analyses", "fedcli/pool", "fedcli/lints")
    texts = [
        node.value
        for part in parts
        for path in [*(root / part).rglob("*.py"), *root.glob(part)]
        if path.is_file() and FOR_A_TERMINAL.search(source := path.read_text(encoding="utf-8"))
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.Constant) and FOR_A_TERMINAL.search(str(node.value))
    ]
    assert len(texts) > 10
    assert not [text for text in texts if FOR_A_TERMINAL.search(said := reworded(f"{text}ID")) or "terminal" in said]
