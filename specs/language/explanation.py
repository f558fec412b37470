"""Says what is wrong in a YAML file, and on which line, in the user's own keys."""

import difflib
import re
from typing import Any

import yaml
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from specs.errors import Fault, InvalidInput, Place
from specs.language.model import Node


def explained(
    error: ValidationError | Fault, data: object, source: str, tree: yaml.Node | None, mend: str
) -> InvalidInput:
    faults = [error] if isinstance(error, Fault) else _faults(error, data)
    lines = [f"{source}{_where(fault.place, tree)}: {fault.problem}." for fault in faults[:5]]
    return InvalidInput("\n".join(lines), faults[0].mend or mend)


def _faults(error: ValidationError, data: object) -> list[Fault]:
    details = error.errors(include_url=False)
    unknown = [detail for detail in details if detail["type"] == "extra_forbidden"]
    found: dict[Place, Fault] = {}
    for detail in unknown or details:  # a misspelt key also shows as a missing one
        place = _place(detail, data)
        if detail["type"] != "too_short" or not any(other[: len(place)] == place for other in found):
            found.setdefault(place, Fault(place, _problem(detail)))
    return list(found.values())


def _place(detail: ErrorDetails, data: Any) -> Place:
    """The path in the user's own data: pydantic's also holds the names of union members."""
    place: list[str | int] = []
    for step in detail["loc"]:
        in_list = isinstance(data, list | tuple) and isinstance(step, int) and step < len(data)
        if in_list or (isinstance(data, dict) and step in data):
            place.append(step)
            data = data[step]
    return tuple(place)


def _problem(detail: ErrorDetails) -> str:
    key = detail["loc"][-1] if detail["loc"] else ""
    if detail["type"] == "extra_forbidden":
        near = [known for known in difflib.get_close_matches(str(key).lower(), _keys(Node), 1) if known != key]
        return f"unknown key '{key}' here" + (f" (did you mean '{near[0]}'?)" if near else "")
    if detail["type"] == "missing":
        return "needs two items, [from, to]" if isinstance(key, int) else f"'{key}' is missing"
    if detail["type"] == "union_tag_invalid":
        return f"unknown kind '{detail['ctx']['tag']}': choose from {detail['ctx']['expected_tags']}"
    if detail["type"] == "union_tag_not_found":
        return "'kind' is missing"
    message = detail["msg"].removeprefix("Value error, ").replace("Input should", "should")
    message = re.sub(r"a valid dictionary( or instance of \w+| or object .*)?", "keys with values", message)
    given = detail["input"]
    quotable = message.startswith("should") and isinstance(given, str | int | float)
    message = message.replace("valid tuple", "list").replace("Tuple should", "should")
    return f"{message}, not {str(given)[:40]!r}" if quotable else message


def _keys(model: type[Node]) -> set[str]:
    own = {field.alias or name for name, field in model.model_fields.items()}
    return own.union(*map(_keys, model.__subclasses__()))


def _where(place: Place, node: yaml.Node | None) -> str:
    line = None
    for step in place:
        if isinstance(node, yaml.SequenceNode) and isinstance(step, int) and step < len(node.value):
            node = node.value[step]
            line = node.start_mark.line
        elif isinstance(node, yaml.MappingNode):
            for key, value in node.value:
                if key.value == step:
                    line, node = key.start_mark.line, value
    path = "".join(f"[{step + 1}]" if isinstance(step, int) else f".{step}" for step in place).lstrip(".")
    return (f", line {line + 1}" if line is not None else "") + (f", at {path}" if path else "")
