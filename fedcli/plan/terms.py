"""Turns a term into concepts: by the library's names, then by an exact name in the sites' vocabularies."""

import difflib
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

from fedcli.plan.spelling import american_singular, name_key
from fedcli.plan.words import ANY_TABLE, KINDS
from specs.errors import NotUnderstood
from specs.library import definitions
from specs.messages import Concept
from specs.model import ConceptItem, ConceptSet

Search = Callable[[str, Sequence[str]], list[Concept]]

MAX_SEARCHES = 12
_DEATH = "death"
_DOMAINS = ("Condition", "Drug", "Procedure", "Measurement", "Visit")
_ASKED_AS = {"condition": "diagnosed with", "drug": "taking", "procedure": "underwent", "measurement": "tested for"}


@dataclass(frozen=True)
class Meaning:
    key: str
    name: str
    tables: tuple[str, ...]
    concepts: ConceptSet | None  # death has none
    from_vocabulary: bool = False


@cache
def library_names() -> dict[str, str]:
    """The key of the definition that each name and alias stands for."""
    names = {
        name_key(name): key
        for key, known in definitions().items()
        for name in (key.replace("_", " "), known.name, *known.aliases)
    }
    return names | {
        name_key(name): _DEATH for name in ("death", "dying", "mortality", "all-cause death", "all-cause mortality")
    }


class Vocabulary:
    """The terms of one question. It asks the sites about each text once."""

    def __init__(self, search: Search) -> None:
        self._search = search
        self._found: dict[str, list[Concept]] = {}

    def knows(self, text: str) -> bool:
        return bool(self._exact(text))

    def meaning(self, text: str, tables: tuple[str, ...]) -> Meaning:
        text = text.strip('"“”')
        readings = [(text, tables)]
        stem, _, last = text.rpartition(" ")
        if stem and last in KINDS:
            readings.append((stem, tuple(table for table in tables if table in KINDS[last])))
        for look_up in (_from_library, self._from_sites):
            for name, allowed in readings:
                if meaning := look_up(name, allowed):
                    return meaning
        raise self._unknown(text, tables)

    def _near(self, text: str) -> list[Concept]:
        if text not in self._found:
            if len(self._found) >= MAX_SEARCHES:
                raise NotUnderstood("The question has too many terms that the library lacks.", "Write it as a spec.")
            self._found[text] = [one for one in self._search(text, _DOMAINS) if one.domain in _DOMAINS]
        return self._found[text]

    def _exact(self, text: str) -> list[Concept]:
        for spelling in dict.fromkeys((text, american_singular(text))):
            if exact := [one for one in self._near(spelling) if one.match != "near" or _is_named(one, text)]:
                return list({one.id: one for one in exact}.values())
        return []

    def _from_sites(self, text: str, tables: tuple[str, ...]) -> Meaning | None:
        found = [one for one in self._exact(text) if one.domain.lower() in tables]
        if len({one.domain for one in found}) == 1:
            found = [one for one in found if one.standard] or found
            found = [one for one in found if one.concept_class == "Ingredient"] or found
            found = [one for one in found if _is_named(one, text)] or found
        if len(found) > 1:
            verbs = [
                f"'{_ASKED_AS[table]} {text}'" for table in _ASKED_AS if table.title() in {c.domain for c in found}
            ]
            raise NotUnderstood(
                f"'{text}' has more than one meaning: {'; '.join(map(_described, found[:5]))}.",
                f"Say which: {' or '.join(verbs)}." if len(verbs) > 1 else "Use its full name, or its id in a spec.",
            )
        if not found:
            return None
        name = _printable(found[0].name)
        key = re.sub(r"[\W_]+", "_", name.lower()).strip("_")[:50]
        concepts = ConceptSet(name=name, include=(ConceptItem(id=found[0].id, name=name),))
        return Meaning(f"{key}_{found[0].id}", name, (found[0].domain.lower(),), concepts, from_vocabulary=True)

    def _unknown(self, text: str, tables: tuple[str, ...]) -> NotUnderstood:
        if other := _from_library(text, ANY_TABLE):
            return NotUnderstood(
                f"Could not place '{text}': it is a {other.tables[0]}, and the words around it ask for a {tables[0]}.",
                f"Write '{_ASKED_AS.get(other.tables[0], 'had')} {text}'.",
            )
        names, key = library_names(), name_key(text)
        close = [name for name in names if f" {name} " in f" {key} "] + difflib.get_close_matches(key, names, 3, 0.75)
        near = [_defined(names[name]).name for name in close] + [_printable(one.name) for one in self._near(text)[:4]]
        listed = "; ".join(list({name.lower(): name for name in reversed(near)}.values())[::-1][:6])
        return NotUnderstood(
            f"Could not place '{text}': neither the library nor the sites' vocabularies have that name.",
            f"The nearest terms are: {listed}. Ask again with one, in double quotes if it has several words."
            if listed
            else "Check the spelling, or give its concept id in a spec and use `fed run`.",
        )


def _from_library(text: str, tables: tuple[str, ...]) -> Meaning | None:
    key = library_names().get(name_key(text))
    return meaning if key and (meaning := _defined(key)).tables[0] in tables else None


def _defined(key: str) -> Meaning:
    if key == _DEATH:
        return Meaning(key, key, (key,), None)
    known = definitions()[key]
    return Meaning(key, known.name, known.tables, known.concepts)


def _is_named(concept: Concept, text: str) -> bool:
    return name_key(concept.name) == name_key(text)


def _described(concept: Concept) -> str:
    return f"{_printable(concept.name)} ({concept.domain.lower()} {concept.id})"


def _printable(name: str) -> str:
    return " ".join("".join(char if char.isprintable() else " " for char in name[:300]).split())
