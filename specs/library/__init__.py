"""Common definitions, by their lay names, abbreviations and drug classes."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from specs.model import ConceptSet
from specs.yaml_text import read_yaml


@dataclass(frozen=True)
class Definition:
    concepts: ConceptSet  # its `name` is how the read-back calls it
    tables: tuple[str, ...]
    aliases: tuple[str, ...]


@cache
def definitions() -> dict[str, Definition]:
    entries, _ = read_yaml((files(__name__) / "definitions.yaml").read_text(encoding="utf-8"))
    return {
        key: Definition(
            tables=tuple(entry.pop("tables")),
            aliases=tuple(entry.pop("aliases", ())),
            concepts=ConceptSet.model_validate(entry),
        )
        for key, entry in entries.items()
    }
