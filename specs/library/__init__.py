"""Common definitions, by their lay names, abbreviations and drug classes."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import yaml

from specs.library import measurements
from specs.model import ConceptSet


@dataclass(frozen=True)
class Definition:
    name: str
    tables: tuple[str, ...]
    aliases: tuple[str, ...]
    include: dict[str, str]
    exclude: dict[str, str]

    @property
    def concepts(self) -> ConceptSet:
        """Built when asked for, since a study uses few of them."""
        include, exclude = (
            [{"id": int(number), "name": label} for number, label in labels.items()]
            for labels in (self.include, self.exclude)
        )
        return ConceptSet.model_validate({"name": self.name, "include": include, "exclude": exclude})


@cache
def definitions() -> dict[str, Definition]:
    text = (files(__name__) / "definitions.yaml").read_text(encoding="utf-8")
    return {
        key: Definition(
            name=entry.get("name", key.replace("_", " ")),
            tables=(table,),
            aliases=tuple(entry.get("aliases", ())),
            include=entry["include"],
            exclude=entry.get("exclude", {}),
        )
        for table, entries in (yaml.load(text, yaml.CBaseLoader) | {"measurement": measurements.entries()}).items()
        for key, entry in entries.items()
    }
