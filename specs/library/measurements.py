"""The library's tests and vital signs."""

from importlib.resources import files
from typing import Any

import yaml


def entries() -> dict[str, dict[str, Any]]:
    """As a section of definitions.yaml would have them."""
    text = (files(__package__) / "measurements.yaml").read_text(encoding="utf-8")
    found: dict[str, dict[str, Any]] = yaml.load(text, yaml.CBaseLoader)["measurement"]
    return found
