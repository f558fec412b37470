"""Reads a spec from YAML, JSON or plain data, and names the file, the line and the mend of any fault."""

import difflib
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from specs.defaults import check_analyses
from specs.errors import Fault, InvalidInput, Place
from specs.limits import MAX_BYTES, check_shape
from specs.model import Node, Study
from specs.references import check_references
from specs.screening import check_screening, with_screening_implied
from specs.shorthand import declare_implied
from specs.yaml_text import read_yaml, write_yaml

Declare = Callable[[Study], Study]  # adds definitions that the library lacks

_REFERENCE = "docs/spec.md lists every key, and `fed schema` prints the JSON Schema."


def read_text(path: Path) -> str:
    """A user's small text file."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InvalidInput(f"{path}: {error.strerror}.", "Check the path of the file.") from None
    except UnicodeDecodeError:
        raise InvalidInput(f"{path} is not UTF-8 text.", "Save it again with the UTF-8 encoding.") from None
    if len(text) > MAX_BYTES:
        raise InvalidInput(f"{path} is larger than {MAX_BYTES // 2**20} MB.", "Check that it is the right file.")
    return text


def load(path: Path) -> Study:
    return loads(read_text(path), str(path))


def loads(text: str, source: str = "the spec", declare: Declare | None = None) -> Study:
    data, tree = read_data(text, source)
    return parse(data, source, tree, declare)


def read_data(text: str, source: str) -> tuple[Any, yaml.Node | None]:
    try:
        return read_yaml(text)
    except (yaml.YAMLError, ValueError, KeyError, AttributeError) as error:  # the last three: a forced !!type
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", None) or getattr(error, "reason", "a value does not fit its tag")
        raise InvalidInput(
            f"{source}{f', line {mark.line + 1}' if mark else ''}: {problem}.",
            "A spec is YAML or JSON: indent with spaces, close every bracket, and quote text that holds a colon.",
        ) from None


def parse(
    data: object, source: str = "the spec", tree: yaml.Node | None = None, declare: Declare | None = None
) -> Study:
    """A checked study, in which every name that it takes from the library is declared."""
    try:
        if not isinstance(data, dict):
            raise Fault((), "it holds no spec", "A spec has the keys version, cohort and analyses.")
        check_shape(data)
        if isinstance(data.get("version"), int) and data["version"] > 1:
            raise Fault(("version",), f"version {data['version']} is newer than this program", "Upgrade fed.")
        study = Study.model_validate(data)
        study = with_screening_implied(declare_implied(declare(study) if declare else study))
        check_references(study)
        check_screening(study)
        check_analyses(study)
    except (ValidationError, Fault) as error:
        raise explained(error, data, source, tree, _REFERENCE) from None
    return study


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
    shown = (
        f", not {str(given)[:40]!r}" if message.startswith("should") and isinstance(given, str | int | float) else ""
    )
    return message.replace("valid tuple", "list").replace("Tuple should", "should") + shown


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


def dumps(study: Study) -> str:
    return write_yaml(study.as_data())
