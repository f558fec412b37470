from contextlib import asynccontextmanager

import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from site_agent.server.tokens import add_token
from specs.protocol.cells import from_arrow
from specs.protocol.tools import attached_arrow
from tests.network import DIABETES, METFORMIN, count_of, counted, gone

pytestmark = pytest.mark.anyio

GOOD = count_of().as_data()


@asynccontextmanager
async def connected(agent, token=None, mode="auto"):
    headers = {"Authorization": f"Bearer {token or agent.token}"}
    async with (
        httpx2.AsyncClient(headers=headers, timeout=60, trust_env=False) as http,
        Client(streamable_http_client(agent.url, http_client=http), mode=mode) as client,
    ):
        yield client


async def finished(client, spec, request_id):
    result = await client.call_tool("submit_study", {"spec": spec, "request_id": request_id})
    while result.structured_content.get("status") == "running":
        result = await client.call_tool("get_study", {"study_id": request_id})
    return result


def count_in(result):
    return counted(from_arrow(attached_arrow(result)))


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_any_mcp_client_can_list_describe_search_and_count(agent, mode):
    async with connected(agent, mode=mode) as client:
        tools = {tool.name: tool.annotations for tool in (await client.list_tools()).tools}
        description = (await client.call_tool("describe_site")).structured_content
        found = (await client.call_tool("search_concepts", {"text": "diabetes"})).structured_content
        result = await finished(client, GOOD, f"count-{mode}")
    changing = {name: hints.destructive_hint for name, hints in tools.items() if not hints.read_only_hint}
    assert changing == {"submit_study": False, "cancel_study": True}
    assert tools.keys() - changing.keys() == {
        "describe_site",
        "read_catalogue",
        "search_concepts",
        "expand_concepts",
        "check_study",
        "get_study",
    }
    assert (description["name"], description["persons"]) == ("north", [96, 100])
    assert [concept["id"] for concept in found["concepts"]] == [DIABETES]
    assert count_in(result) == (41, 45)


async def test_a_malformed_spec_and_an_sql_failure_leave_the_same_process_answering(agent):
    async with connected(agent) as client:
        await client.call_tool("describe_site")
        workers = agent.workers()
        malformed = await finished(client, {"version": 1, "cohort": 7}, "malformed")
        broken = await finished(client, count_of("drug", METFORMIN).as_data(), "broken")
        good = await finished(client, GOOD, "good")
    assert [r.structured_content["status"] for r in (malformed, broken, good)] == ["refused", "failed", "ok"]
    assert not any(word in broken.model_dump_json() for word in ("Binder", "private_column", "person_id"))
    assert len(broken.content) == 1
    assert count_in(good) == (41, 45)
    assert agent.workers() == workers


@pytest.mark.parametrize(
    ("tool", "arguments", "code"),
    [
        ("run_sql", {}, "unknown_tool"),
        ("submit_study", {"spec": "SELECT 1", "request_id": "a"}, "invalid_arguments"),
        ("submit_study", {"spec": GOOD, "request_id": "two\nlines"}, "invalid_arguments"),
        ("search_concepts", {"text": "x" * 501}, "invalid_arguments"),
        ("get_study", {"study_id": "never-sent"}, "unknown_study"),
    ],
)
async def test_a_bad_call_gets_a_code_a_message_and_a_suggestion(agent, tool, arguments, code):
    async with connected(agent) as client:
        result = await client.call_tool(tool, arguments)
    error = result.structured_content["error"]
    assert result.is_error and error["code"] == code and error["message"] and error["suggestion"]


async def test_a_study_is_visible_to_its_requester_alone(agent):
    async with connected(agent) as owner, connected(agent, add_token(agent.folder, "other")) as other:
        await finished(owner, GOOD, "mine")
        for tool in ("get_study", "cancel_study"):
            result = await other.call_tool(tool, {"study_id": "mine"})
            assert result.structured_content["error"]["code"] == "unknown_study"
        assert count_in(await owner.call_tool("get_study", {"study_id": "mine"})) == (41, 45)


async def test_a_cancellation_stops_the_worker_and_the_same_id_can_be_asked_again(agent):
    async with connected(agent) as client:
        await client.call_tool("describe_site")
        with agent.stalled() as workers:
            first = await client.call_tool("submit_study", {"spec": GOOD, "request_id": "cancelled"})
            last = (await client.call_tool("cancel_study", {"study_id": "cancelled"})).structured_content
            assert any(map(gone, workers))
        assert first.structured_content["status"] == "running"
        assert (last["status"], last["error"]["code"]) == ("failed", "cancelled")
        assert count_in(await finished(client, GOOD, "cancelled")) == (41, 45)


@pytest.mark.parametrize("authorization", [None, "Bearer", "Bearer fed-wrong", "Basic {token}"])
def test_http_without_a_valid_token_is_401(agent, authorization):
    headers = {"Authorization": authorization.format(token=agent.token)} if authorization else {}
    response = httpx2.post(agent.url, json={}, headers=headers, trust_env=False)
    assert (response.status_code, response.json()["error"]["code"]) == (401, "unauthorized")


@pytest.mark.parametrize(("header", "value", "status"), [("Origin", "http://a.test", 403), ("Host", "a.test:80", 421)])
def test_a_web_page_cannot_call_a_site_on_loopback(agent, header, value, status):
    headers = {"Authorization": f"Bearer {agent.token}", header: value}
    assert httpx2.post(agent.url, json={}, headers=headers, trust_env=False).status_code == status


def test_an_oversized_request_is_413(agent):
    headers = {"Authorization": f"Bearer {agent.token}"}
    assert httpx2.post(agent.url, json="x" * 5 * 2**20, headers=headers, trust_env=False).status_code == 413
