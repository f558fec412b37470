"""What the YAML files that people write have in common: specs, protocols, mappings, saved lists and cohorts."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import yaml

from specs.errors import Fault, InvalidInput
from specs.support.pasted import blaming_punctuation, with_plain_spaces
from specs.support.yaml_text import read_yaml

VERSION = 1


@contextmanager
def document(text: str, source: str) -> Iterator[tuple[Any, yaml.Node | None]]:
    """Gives a YAML text's data and node tree. A refusal in the block also says if pasted punctuation may be why."""
    try:
        yield read_yaml(with_plain_spaces(text), source)
    except InvalidInput as error:
        raise blaming_punctuation(error, text) from None


def check_version(data: dict[str, Any]) -> None:
    """Refuses a newer file. Call it before validating, since such a file may have keys that are unknown here."""
    if isinstance(data.get("version"), int) and data["version"] > VERSION:
        raise Fault(("version",), f"version {data['version']} is newer than this program", "Upgrade fed.")
