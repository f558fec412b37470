"""Common definitions, by their lay names, abbreviations and drug classes."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any, Literal

import yaml

from specs.language.model import ConceptSet
from specs.library import measurements

Course = Literal["lasting", "acute"]
Sex = Literal["female", "male"]


@dataclass(frozen=True)
class Definition:
    """An entry of the library, merged with the entries that it is made of. definitions.yaml explains the fields."""

    name: str
    tables: tuple[str, ...]
    aliases: tuple[str, ...]
    include: dict[str, str | None]  # a commonly coded form has no label
    exclude: dict[str, str]
    alone: frozenset[str]
    parts: tuple[str, ...]
    phenotypes: tuple[int, ...]
    course: Course | None  # only conditions and observations have one
    sex: Sex | None
    slow: bool

    @property
    def concepts(self) -> ConceptSet:
        """Its concept set, built on demand since a study uses few of the library's."""
        include, exclude = (
            [{"id": int(one), "name": label, "descendants": one not in self.alone} for one, label in labels.items()]
            for labels in (self.include, self.exclude)
        )
        return ConceptSet.model_validate({"name": self.name, "include": include, "exclude": exclude})

    @property
    def credit(self) -> str | None:
        if not self.phenotypes:
            return None
        cohorts = f"cohort{'s' * (len(self.phenotypes) > 1)} {', '.join(map(str, self.phenotypes))}"
        return f"draws on {cohorts} of the OHDSI Phenotype Library"


@cache
def definitions() -> dict[str, Definition]:
    text = (files("specs.library") / "definitions.yaml").read_text(encoding="utf-8")
    sections = yaml.load(text, yaml.CBaseLoader) | {"measurement": measurements.entries()}
    entries = {key: (table, entry) for table, section in sections.items() for key, entry in section.items()}

    @cache
    def defined(key: str) -> Definition:
        table, entry = entries[key]
        return _composed(key, table, entry, [defined(part) for part in entry.get("parts", ())])

    return {key: defined(key) for key in entries}


def definition_of(concepts: ConceptSet) -> Definition | None:
    """The library's definition that includes exactly these concepts, whatever the set is called."""
    return _by_concepts().get(frozenset(str(item.id) for item in concepts.include))


@cache
def _by_concepts() -> dict[frozenset[str], Definition]:
    return {frozenset(known.include): known for known in definitions().values()}


def _composed(key: str, table: str, entry: dict[str, Any], parts: list[Definition]) -> Definition:
    own = entry.get("include", {}) | dict.fromkeys(entry.get("forms", ()))
    include = own | {one: label for part in parts for one, label in part.include.items() if one not in own}
    inherited = {one: label for part in parts for one, label in part.exclude.items() if one not in include}
    alone = {one for part in parts for one in part.alone if one not in own}
    cohorts = set(map(int, entry.get("phenotypes", ()))) or {one for part in parts for one in part.phenotypes}
    return Definition(
        name=entry.get("name", key.replace("_", " ")),
        tables=(table,),
        aliases=tuple(entry.get("aliases", ())),
        include=dict(sorted(include.items(), key=lambda pair: not pair[1])),  # those with labels first
        exclude=entry.get("exclude", {}) | inherited,
        alone=frozenset(alone.union(entry.get("alone", ()))),
        parts=tuple(entry.get("parts", ())),
        phenotypes=tuple(sorted(cohorts)),
        course=entry.get("course"),
        sex=entry.get("sex"),
        slow=entry.get("slow") == "true",
    )
