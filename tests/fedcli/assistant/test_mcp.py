"""`fed mcp`, through a real client over stdio."""

import json
import os
from contextlib import ExitStack

import jsonschema
import pytest
import yaml
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client

from tests.commands import BIN, bounds, fed_json, row

COUNT = {"version": 1, "cohort": {"entry": "type_2_diabetes"}, "analyses": [{"kind": "count"}]}


class Assistant:
    def __init__(self, portal, client, home):
        self._portal, self._client, self.home = portal, client, home

    def __getattr__(self, request):
        return lambda *arguments: self._portal.call(getattr(self._client, request), *arguments)

    def start(self, tool, **arguments):
        return self._portal.start_task_soon(self._client.call_tool, tool, arguments)

    def use(self, tool, fails=False, **arguments):
        reply = self.call_tool(tool, arguments)
        assert reply.is_error == fails, reply
        return reply.content[0].text if fails else json.loads(reply.content[0].text)


@pytest.fixture(scope="module")
def assistant(sites, tmp_path_factory):
    home = tmp_path_factory.mktemp("mcp")
    (home / "prompts").mkdir()
    (home / "prompts/audit.md").write_bytes(b"\xef\xbb\xbf# Audit a drug\r\n\r\nCount users of {{ drug }}.\r\n")
    (home / "prompts/empty.md").touch()
    server = StdioServerParameters(
        command=str(BIN / "fed"), args=["mcp", "--sites", str(sites)], env=os.environ | {"FED_HOME": str(home)}
    )
    with ExitStack() as stack:
        log, portal = stack.enter_context((home / "log").open("w")), stack.enter_context(start_blocking_portal())
        client = stack.enter_context(portal.wrap_async_context_manager(Client(stdio_client(server, log))))
        yield Assistant(portal, client, home)
    assert "Traceback" not in (home / "log").read_text()


def test_the_tools_are_described_and_say_which_send_a_study(assistant):
    tools = assistant.list_tools().tools
    assert all(tool.description for tool in tools)
    assert {tool.name for tool in tools} >= {"read_guide", "describe_sites", "find_concepts", "check_spec"}
    sending = {tool.name for tool in tools if not tool.annotations.read_only_hint}
    assert sending == {"count_codes", "run_spec", "resume_run", "search_literature"}
    assert [tool.name for tool in tools if tool.annotations.open_world_hint is not False] == ["search_literature"]


def test_an_assistant_finds_checks_and_runs_and_the_run_is_kept(assistant):
    assert [site["status"] for site in assistant.use("describe_sites")["sites"]] == ["ok", "ok"]
    (found,) = assistant.use("find_concepts", terms=["metformin"])["found"]
    spec = COUNT | {
        "concepts": {"drug": found["concepts"]},
        "events": {"use": {"table": found["table"], "concepts": "drug"}},
        "cohort": {"entry": "use"},
    }
    assert "metformin" in str(assistant.use("check_spec", spec=spec)["reading"])
    ran = assistant.use("run_spec", spec=yaml.safe_dump(spec), wait_seconds=45)
    assert "42" in ran["answer"][0]
    kept = fed_json("show", ran["run_id"], env={"FED_HOME": str(assistant.home)})
    assert bounds(row(kept, "persons")) == (42, 42)


def test_codes_are_counted(assistant):
    assert assistant.use("count_codes", term="type 2 diabetes")["persons"] == {"east": [30, 30], "west": [12, 12]}


def test_a_mistake_is_explained_and_the_server_goes_on(assistant, sites):
    assert "analyses" in assistant.use("check_spec", fails=True, spec="version: 1\ncohort: {entry: gout}")
    invented = COUNT | {"concepts": {"mine": {"include": [987654321]}}}
    assert "came from no tool" in assistant.use("run_spec", fails=True, spec=invented)
    assert "east" not in assistant.use("check_spec", fails=True, spec=str(sites))
    assert assistant.use("check_spec", spec=COUNT)["valid"]


def test_every_example_fits_the_schema(assistant):
    texts = {
        str(one.uri): assistant.read_resource(str(one.uri)).contents[0].text
        for one in assistant.list_resources().resources
    }
    assert texts.pop("fed://guide").startswith("#")
    schema = json.loads(texts.pop("fed://schema"))
    assert len(texts) > 3
    validator = jsonschema.validators.validator_for(schema)
    validator.check_schema(schema)
    for text in texts.values():
        validator(schema).validate(json.loads(json.dumps(yaml.safe_load(text), default=str)))


def test_workflows_are_prompts_and_users_add_their_own(assistant):
    prompts = {prompt.name: prompt for prompt in assistant.list_prompts().prompts}
    assert prompts.keys() == {"feasibility", "prevalence", "incidence", "new_user_comparison", "audit"}
    assert prompts["audit"].description == "Audit a drug"
    for name, prompt in prompts.items():
        given = {argument.name: f"<{argument.name}>" for argument in prompt.arguments}
        text = assistant.get_prompt(name, given).messages[0].content.text
        assert given
        assert "{{" not in text
        assert all(value in text for value in given.values())
    assert "empty.md is empty" in (assistant.home / "log").read_text()
