"""The wire to a real server: llama.cpp with a tiny model. It proves the plumbing, and nothing about accuracy.

`.ci/run` installs both. A model of this size cannot follow the guide, so it gets one worked example to copy.
"""

import json
import re
import subprocess
from pathlib import Path

import pytest

from fedcli.assistant import tools
from fedcli.documents.export import to_json
from fedcli.documents.report import Report
from fedcli.toolbox import Toolbox
from tests.commands import bounds, command, row
from tests.network import until

ROOT = Path(__file__).parents[3]
SERVER, MODEL = ROOT / ".ci/llama/bin/llama-server", ROOT / ".ci/llama/model.gguf"
CONTEXT = 2048  # tokens: too few for the whole guide
QUESTION = "How many take metformin?"
PLAN = {"spec": "{version: 1, cohort: {entry: metformin}, analyses: [{kind: count}]}", "choices": []}


@pytest.fixture(scope="module")
def llama(tmp_path_factory):
    if not (SERVER.exists() and MODEL.exists()):
        pytest.skip("llama.cpp and its model are not in .ci/llama, where .ci/run installs them")
    log = tmp_path_factory.mktemp("llama") / "log"
    options = f"--offline --host 127.0.0.1 --port 0 --ctx-size {CONTEXT} --parallel 1 --threads 1 --temp 0 --jinja"
    options += " --flash-attn off --cache-type-k f32 --cache-type-v f32"  # this build is slow at half precision
    arguments = [SERVER, "--model", MODEL, "--chat-template-file", ROOT / "tests/local_model.jinja", *options.split()]
    with log.open("wb") as output:
        process = subprocess.Popen(arguments, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
    try:
        until(lambda: "slots are idle" in log.read_text() or process.poll() is not None)
        assert process.poll() is None, log.read_text()
        yield f"compatible:smollm2@{re.search(r'listening on (http://[0-9.:]+)', log.read_text())[1]}/v1"
    finally:
        process.kill()
        process.wait()


def test_a_real_model_s_tool_call_becomes_a_run(llama, sites, home, monkeypatch):
    example = f"<tool_call>{json.dumps({'name': 'submit_plan', 'arguments': PLAN})}</tool_call>"
    turns = f"<|im_end|>\n<|im_start|>user\n{QUESTION}<|im_end|>\n<|im_start|>assistant\n{example}"
    monkeypatch.setattr(tools, "guide", lambda saved: turns * 2)
    (home / "model.toml").write_text("max_steps = 2\nmax_tokens = 100\ntimeout = 600")
    with Toolbox(sites, model=llama) as toolbox:
        result = toolbox.answer(toolbox.plan(QUESTION))
    assert bounds(row(json.loads(to_json(Report(result))), "persons")) == (42, 42)
    assert json.loads(result.trace.steps[-1].arguments)["spec"] == PLAN["spec"]
    assert result.trace.input_tokens > 500 > result.trace.output_tokens > 20


def test_a_context_that_is_too_small_is_named(llama):
    done = command("fed", "ask", QUESTION, "--plan-only", "--model", llama)
    assert (done.returncode, "ran out of context" in done.stderr) == (1, True), done.stderr
