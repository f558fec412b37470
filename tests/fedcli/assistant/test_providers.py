"""Choosing a model, and each provider's failures. Every provider's client is pointed at a server on this machine."""

import socket

import pytest

from fedcli.assistant.settings import KEYS, model_settings
from fedcli.toolbox import Toolbox
from specs.errors import FedError, InvalidInput
from tests.commands import command
from tests.fedcli.assistant.scripted import SILENCE, Failure, call, submit

QUESTION, KEY = "How many patients have gout?", "made-up-key"
SPEC = "{version: 1, cohort: {entry: gout}, analyses: [{kind: count}]}"
VARIABLES = KEYS | {"bedrock": "AWS_ACCESS_KEY_ID"}


def plan(model=None):
    with Toolbox(model=model) as toolbox:
        return toolbox.plan(QUESTION)


@pytest.fixture(params=KEYS)
def provider(request, monkeypatch):
    """Bedrock sends its own kind of key over HTTPS only, so here it signs with made-up AWS credentials."""
    monkeypatch.setenv(VARIABLES[request.param], KEY)
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "made-up-secret")
    monkeypatch.setenv("AWS_REGION", "eu-west-1")
    monkeypatch.setenv("AWS_MAX_ATTEMPTS", "1")
    return request.param


def at(provider, url):
    return f"{provider}:some-model@{url}"


def failure(model):
    with pytest.raises(FedError) as failed:
        plan(model)
    assert KEY not in str(failed.value)
    assert "--model none" in failed.value.suggestion
    return failed.value


def test_keys_and_addresses_alone_choose_no_model(model, monkeypatch, home):
    for name in KEYS.values():
        monkeypatch.setenv(name, KEY)
    for name in ("OPENAI_BASE_URL", "ANTHROPIC_BASE_URL", "AZURE_OPENAI_ENDPOINT", "AWS_ENDPOINT_URL"):
        monkeypatch.setenv(name, model.url)
    assert command("fed", "ask", QUESTION, "--plan-only").returncode == 0
    assert command("fed", "ask", "Why is the sky blue?", "--plan-only").returncode == 4
    (home / "model.toml").write_text(f'model = "{model.name}"')
    assert plan("none").trace is None
    assert model.requests == []


def test_the_option_comes_before_the_variable_and_that_before_the_file(home, monkeypatch):
    (home / "model.toml").write_bytes(b'\xef\xbb\xbfmodel = "openai:filed"\r\n')
    assert model_settings(None).name == "filed"
    monkeypatch.setenv("FED_MODEL", "openai:set")
    assert (model_settings(None).name, model_settings("openai:given").name) == ("set", "given")


@pytest.mark.parametrize(
    ("named", "said"),
    [
        ("gpt-5", "PROVIDER:NAME"),
        ("compatible:qwen3", "needs its server's address"),
        ("compatible:qwen3@http://models.invalid/v1", "unencrypted"),
        ("compatible:qwen3@https://me:secret@models.invalid/v1", "password"),
    ],
)
def test_a_badly_named_model_is_invalid(named, said):
    with pytest.raises(InvalidInput, match=said):
        model_settings(named)


@pytest.mark.parametrize("line", ['key = "sk-secret"', 'key_env = "sk-secret"', "max_steps = 0", "model = sk-secret"])
def test_a_fault_in_the_file_is_named_without_repeating_a_key(home, line):
    (home / "model.toml").write_text(line)
    with pytest.raises(InvalidInput, match=r"model\.toml") as fault:
        model_settings(None)
    assert "sk-secret" not in str(fault.value)


def test_a_key_goes_only_to_the_server_that_it_was_set_up_for(model, home, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("GATEWAY_KEY", "gateway")
    (home / "model.toml").write_text(f'model = "{model.name}"\nkey_env = "GATEWAY_KEY"')
    model.will(submit(SPEC))
    plan()
    plan(f"{model.name}/other")
    assert [headers["Authorization"] for headers in model.headers] == ["Bearer gateway", "Bearer none"]


@pytest.mark.parametrize("provider", ["anthropic", "openai", "azure", "bedrock"], indirect=True)
def test_a_missing_key_is_named(model, provider, monkeypatch):
    monkeypatch.delenv(VARIABLES[provider])
    error = failure(at(provider, model.url))
    assert (error.exit_code, model.requests) == (2, [])
    assert f"{KEYS[provider]} is not set" in error.message


@pytest.mark.parametrize(
    ("status", "said"), [(429, "over its rate limit"), (401, "refused the key"), (404, "not found"), (418, "failed")]
)
def test_a_refusal_is_put_in_plain_words(model, provider, status, said):
    model.will(Failure(status, {"message": "No", "error": {"message": f"No, {KEY}"}}))
    error = failure(at(provider, model.url))
    assert (error.exit_code, said in error.message) == (1, True), error
    assert KEY in str(model.headers[0])


def test_a_silent_server_times_out(model, provider, home):
    (home / "model.toml").write_text("timeout = 0.5")
    model.will(SILENCE)
    assert "did not answer within 0.5 seconds" in failure(at(provider, model.url)).message


def test_a_server_that_is_down_is_named():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}/v1"
        assert "could not be reached" in failure(at("compatible", url)).message


def test_a_reply_in_another_format_is_a_failure_of_the_server(model, provider):
    model.will(Failure(200, {"welcome": "to the portal"}))
    assert failure(at(provider, model.url)).exit_code == 1


# As OpenAI and Azure word it.
NO_TOOLS_BY_CHAT = (
    "Function tools with reasoning_effort are not supported for gpt-5.6-sol in /v1/chat/completions. "
    "To use function tools, use /v1/responses or set reasoning_effort to 'none'."
)


@pytest.mark.parametrize(
    ("provider", "name", "tries_chat"),
    [("compatible", "gpt-5.6", False), ("azure", "gpt-5.6", True), ("azure", "our-deployment", True)],
    indirect=["provider"],
)
def test_a_reasoning_model_gets_its_tools_by_the_responses_api(model, provider, name, tries_chat):
    refusal = [Failure(400, {"error": {"message": NO_TOOLS_BY_CHAT}})] * tries_chat
    model.will(*refusal, call("read_guide"), *refusal, submit(SPEC))
    assert plan(f"{provider}:{name}@{model.url}").study.cohort.entry == "gout"
    assert model.paths == (["chat/completions"] * tries_chat + ["responses"]) * 2
    last = model.requests[-1]
    assert last["store"] is False
    assert "Writing a study spec" in last["input"][-1]["output"]


@pytest.mark.parametrize("provider", ["compatible", "azure"], indirect=True)
def test_other_models_stay_with_the_chat_api(model, provider):
    model.will(submit(SPEC))
    plan(at(provider, model.url))
    assert model.paths == ["chat/completions"]
