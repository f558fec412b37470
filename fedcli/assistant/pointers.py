"""Rewords next steps for an MCP client, which has tools but no terminal and no files.

Messages are written for the command line, also by sites of other versions, so this is done as a reply leaves.
"""

import json
import re
from typing import Any

_AS_TOOLS = {
    r"run: fed resume \S+": "use resume_run.",
    "`fed resume`": "resume_run",
    "`fed rerun`|`fed run`|`fed feasibility`": "run_spec",
    "`fed check`": "check_spec",
    "`fed codes`": "count_codes",
    "`fed saved`": "read_guide",
    "`fed graph search WORD`": "search_graph",
    "`fed graph neighbours`": "graph_neighbours",
    "`fed graph similar`": "graph_similarity",
    "`fed graph concepts`": "graph_concept_set",
    "`?--precise`?": "`precise`",
    "--enrolling or ": "",
    "--query": "`terms`",
    "Give --sites or --demo to map names, or list": "List",
    r"docs/spec\.md lists every key, and `fed schema` prints the JSON Schema": "read_guide lists the keys",
    r"docs/graph\.md has examples": "read_guide has examples",
}
_OUT_OF_REACH = re.compile(r"`(fed|site-agent) |(?<!\S)--[a-z]|\bdocs/|\b(FED|NCBI)_[A-Z]|sites file|run it yourself")
_SENTENCE = re.compile(r"(?<=[.?]\s)(?=[A-Z`])|(?<=\n)")
_NOT_YOURS = "Only the researcher can see to this, at their terminal."
_ADVICE = {"answer", "sites", "feasibility", "tables", "warnings", "traps"}  # keys of a reply


def reworded(text: str) -> str:
    """Commands become the tools that do the same. A next step that no tool can take is left to the researcher."""
    for command, tool in _AS_TOOLS.items():
        text = re.sub(command, tool, text)
    problem, *steps = _SENTENCE.split(text)
    kept = [step for step in steps if not _OUT_OF_REACH.search(step)]
    return text if kept == steps else f"{''.join([problem, *kept]).rstrip()} {_NOT_YOURS}"


def reworded_reply(reply: str) -> str:
    """A tool's JSON, with its advice reworded. Its data, and a reply in prose, stay as they are."""
    if not reply.startswith("{"):
        return reply
    parts = {key: _within(part) if key in _ADVICE else part for key, part in json.loads(reply).items()}
    return json.dumps(parts, ensure_ascii=False)


def _within(value: Any) -> Any:
    match value:
        case dict():
            return {key: _within(item) for key, item in value.items()}
        case list():
            return list(map(_within, value))
    return reworded(value) if isinstance(value, str) else value
