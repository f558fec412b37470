"""What programs rely on: commands and flags, the spec's JSON Schema, the three servers' tools, and Python's names."""

import inspect
from typing import Literal, get_args, get_origin

import anyio
import typer.main

import fedcli
from fedcli.assistant.server import build_server
from fedcli.cli import app as fed
from fedcli.toolbox import Toolbox
from site_agent.cli import app as site_agent
from site_agent.console.session import CALLS as CONSOLE_CALLS
from site_agent.server.tools import CALLS as SITE_CALLS
from specs.language.model import Study

_NOT_A_RULE = {"title", "description", "examples", "discriminator", "default", "$defs", "$ref", "$schema"}


def commands():
    """Each command as a schema: its flags, and its arguments by position, with their choices."""

    def walk(command, words):
        places = iter(range(len(command.params)))
        named = [
            (name, one)
            for one in command.params
            for name in (one.opts if one.param_type_name == "option" else [f"argument {next(places)}"])
        ]
        choices = {name: _choices(one.type_descriptor.annotation) for name, one in named}
        yield (
            " ".join(words),
            {
                "properties": {name: {"enum": listed} if listed else {} for name, listed in choices.items()},
                "required": [name for name, one in named if one.required],
            },
        )
        for name, below in getattr(command, "commands", {}).items():
            yield from walk(below, [*words, name])

    apps = {"fed": fed, "site-agent": site_agent}
    return dict(one for name, app in apps.items() for one in walk(typer.main.get_command(app), [name]))


def _choices(annotation):
    if get_origin(annotation) is Literal:
        return list(get_args(annotation))
    return [one for part in get_args(annotation) for one in _choices(part)]


def tools():
    with Toolbox(demo=True) as toolbox:
        hub = anyio.run(build_server(toolbox, print).list_tools)
    return {
        **{f"site-agent serve: {call.tool}": call.model_json_schema() for call in SITE_CALLS},
        **{f"site-agent console: {call.tool}": call.model_json_schema() for call in CONSOLE_CALLS},
        **{f"fed mcp: {tool.name}": tool.input_schema for tool in hub},
    }


def functions():
    methods = ("ask", "run", "plan", "check", "search", "describe", "resume")
    documented = {f"Toolbox.{name}": getattr(Toolbox, name) for name in methods}
    found = {}
    for name, function in ({"ask": fedcli.ask, "run": fedcli.run, "Toolbox": Toolbox} | documented).items():
        parameters = list(inspect.signature(function).parameters.values())
        found[name] = {
            "properties": {
                one.name: {} if one.kind == one.KEYWORD_ONLY else {"position": n} for n, one in enumerate(parameters)
            },
            "required": [one.name for one in parameters if one.default is one.empty],
        }
    return found


def interface():
    return {
        "commands": commands(),
        "tools": tools(),
        "functions": functions(),
        "schema": {"spec": Study.model_json_schema()},
    }


def breaks(then, now):
    """The places at which the schema `now` refuses, or reads otherwise, something that `then` allowed."""
    verdicts = {}

    def compare(old, new, place):
        if not (isinstance(old, dict) and isinstance(new, dict)):
            return [] if new is True or old is False or old == new else [place]
        if (pair := repr((old, new))) not in verdicts:
            verdicts[pair] = []  # a schema that holds itself is presumed to hold
            verdicts[pair] = list(differences(written_out(old, then), written_out(new, now), place))
        return verdicts[pair]

    def written_out(schema, root):
        return root["$defs"][schema["$ref"].rpartition("/")[2]] | schema if "$ref" in schema else schema

    def differences(old, new, place):
        olds, news = (one.get("anyOf") or one.get("oneOf") for one in (old, new))
        if old.get("default") != new.get("default"):
            yield f"{place}.default"
        elif olds or news:
            for option in olds or [old | {"default": None}]:
                yield from min((compare(option, other, place) for other in news or [new | {"default": None}]), key=len)
        else:
            yield from (
                f"{place}.{name}" for name in old.get("properties", {}).keys() - new.get("properties", {}).keys()
            )
            for key in new.keys() - _NOT_A_RULE:
                yield from rule(key, old, new, f"{place}.{key}")

    def rule(key, old, new, place):
        was, value = old.get(key), new[key]
        if key == "properties":
            for name in value.keys() & (was or {}).keys():
                yield from compare(was[name], value[name], f"{place}.{name}")
        elif key in ("items", "additionalProperties", "propertyNames"):
            yield from compare(old.get(key, True), value, place)
        elif key == "required":
            yield from (f"{place}.{name}" for name in value if name not in (was or ()))
        elif key == "enum":
            yield from (f"{place}.{one}" for one in old.get("enum", [old.get("const")]) if one not in value)
        elif was is not None and "min" in key.lower():
            yield from [place] * (value > was)
        elif was is not None and "max" in key.lower():
            yield from [place] * (value < was)
        elif was != value:
            yield place

    return compare(then, now, "")
