"""Turns a question's term into concepts, through the coder. A guess is only suggested."""

import difflib
import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache

from fedcli.coder.coding import NO_NAME, Coder, Coding
from fedcli.coder.coding import Search as Search
from fedcli.coder.names import library_keys
from fedcli.coder.relations import drug_blamed
from fedcli.coder.reuse import Parts, parts_of
from fedcli.coder.saved import Saved, saved_as, saved_names
from fedcli.grammar.phrases import ANY_TABLE, KINDS, TERMINALS
from specs.errors import InvalidInput, NotUnderstood
from specs.language.definitions import definitions
from specs.language.model import ConceptSet, EventSet
from specs.protocol.messages import Concept
from specs.support.spelling import name_key

MAX_SEARCHES = 12
_DEATH = "death"
_DOMAINS = ("Condition", "Drug", "Procedure", "Measurement", "Visit")
_ASKED_AS = {"condition": "diagnosed with", "drug": "taking", "procedure": "underwent", "measurement": "tested for"}
_PEOPLE = "patients|people|persons|women|men|adults|children|those"


@dataclass(frozen=True)
class Meaning:
    key: str
    name: str
    tables: tuple[str, ...]
    concepts: ConceptSet | None  # death has none, and a saved cohort an empty one
    origin: str = field(default="", compare=False)  # a sentence, where the researcher should check it
    parts: Parts | None = field(default=None, compare=False)  # what a saved cohort declares
    members: tuple["Meaning", ...] = field(default=(), compare=False)  # of a set from the graph: its nodes


@cache
def library_names() -> dict[str, str]:
    """The key of the definition that each name and alias stands for."""
    deaths = ("death", "dying", "mortality", "all-cause death", "all-cause mortality")
    return library_keys() | {name_key(name): _DEATH for name in deaths}


def key_for(text: str) -> str:
    key = re.sub(r"[\W_]+", "_", text.lower()).strip("_")
    return key if len(key) <= 50 else f"{key[:40]}_{zlib.crc32(key.encode()):08x}"


def _key(name: str, concepts: ConceptSet) -> str:
    return key_for(" ".join([name, *(str(item.id) for item in concepts.include), *concepts.codes]))


def with_saved_quoted(text: str) -> str:
    """A saved name stays one term, whatever words it holds, and to be "in" one is to have it."""
    for name in saved_names():
        if name in TERMINALS or name not in text:
            continue
        named = rf'(?:the )?(?:cohort )?["“]?{name}\b["”]?(?: cohort)?'
        text = re.sub(rf"\b(?:are|were)( not)? in {named}", rf'do\1 have "{name}"', text).replace('do have "', 'have "')
        text = re.sub(rf"\b({_PEOPLE}) in {named}", rf'\1 with "{name}"', text)
        text = re.sub(rf"\b(in|among) {named}(?! (?:{_PEOPLE}|users)\b)", rf'\1 patients with "{name}"', text)
        text = re.sub(rf'(?<!["“])\b{name}\b(?!["”])', f'"{name}"', text) if "_" in name else text
    return text


class Vocabulary:
    """The terms of one question. It asks the sites about each text once."""

    def __init__(self, search: Search) -> None:
        """A `Coder` also checks codes, ids and drug classes at the sites."""
        self._coder = search if isinstance(search, Coder) else Coder(search)
        self._found: dict[tuple[str, tuple[str, ...]], Coding] = {}
        self.blamed: list[str] = []  # the drugs whose side effects are named

    def knows(self, text: str) -> bool:
        coding = self._code(text, ANY_TABLE)
        return coding.exact or bool(coding.rivals)

    def meaning(self, text: str, tables: tuple[str, ...]) -> Meaning:
        text = re.sub('["“”]', "", text)
        readings = [(text, tables)]
        stem, _, last = text.rpartition(" ")
        if stem and last in KINDS:
            readings.append((stem, tuple(table for table in tables if table in KINDS[last])))
        for look_up in (_without_sites, self._from_sites):
            for name, allowed in readings:
                if (meaning := look_up(name, allowed)) and meaning.tables[0] in allowed:
                    return meaning
        raise self._unknown(text, tables)

    def _code(self, text: str, tables: tuple[str, ...]) -> Coding:
        def search(name: str, _: Sequence[str]) -> list[Concept]:
            return [one for one in self._coder(name, domains) if one.domain in domains] if domains else []

        domains = tuple(domain for domain in _DOMAINS if domain.lower() in tables)
        if (text, domains) not in self._found:
            if len({text, *(asked for asked, _ in self._found)}) > MAX_SEARCHES:
                raise NotUnderstood("The question has too many terms that the library lacks.", "Write it as a spec.")
            try:
                self._found[text, domains] = replace(self._coder, search=search).code(text, domains)
            except InvalidInput as error:
                raise NotUnderstood(f"Could not place '{text}'. {error.message}", error.suggestion) from None
        return self._found[text, domains]

    def _from_sites(self, text: str, tables: tuple[str, ...]) -> Meaning | None:
        if not tables or saved_as(text):
            return None
        coding = self._code(text, tables)
        if coding.rivals:
            verbs = [f"'{verb} {text}'" for table, verb in _ASKED_AS.items() if f"({table} " in str(coding.rivals)]
            raise NotUnderstood(
                f"'{text}' has more than one meaning: {'; '.join(coding.rivals[:5])}.",
                f"Say which: {' or '.join(verbs)}."
                if len(verbs) > 1
                else 'Use its full name, or its id in double quotes: "concept 201826".',
            )
        if coding.members and (drug := drug_blamed(text)):
            self.blamed.append(drug)
        concepts = coding.concepts
        if not (concepts and coding.exact and coding.tables) or (concepts.codes and not self._coder.expand):
            return None  # unchecked, "B12" would pass for an ICD-10 code
        name, origin = concepts.name or text, f"'{text}' is {coding.provenance}; `fed codes` shows its codes."
        if (key := library_keys().get(name_key(name))) and definitions()[key].concepts == concepts:
            return replace(_defined(key), origin=origin)
        nodes = [(one.name or "", one) for one in coding.members]
        members = tuple(Meaning(_key(label, one), label, coding.tables, one) for label, one in nodes)
        return Meaning(_key(name, concepts), name, coding.tables, concepts, origin, members=members)

    def _unknown(self, text: str, tables: tuple[str, ...]) -> NotUnderstood:
        if other := _without_sites(text, ANY_TABLE):
            return NotUnderstood(
                f"Could not place '{text}': it is a {other.tables[0]}, and the words around it ask for a {tables[0]}.",
                f"Write '{_ASKED_AS.get(other.tables[0], 'had')} {text}'.",
            )
        names, key, coding = library_names(), name_key(text), self._code(text, tables)
        close = [name for name in names if f" {name} " in f" {key} "] + difflib.get_close_matches(key, names, 3, 0.75)
        near = difflib.get_close_matches(text, saved_names(), 2, 0.75) + [_defined(names[name]).name for name in close]
        near += [one.name for one in coding.candidates[:4]]
        spelt = {name.lower(): name for name in reversed(near)}
        listed = "; ".join(list(dict.fromkeys(spelt[name.lower()] for name in near))[:6])
        why = "neither the library nor the sites' vocabularies have that name"
        if coding.exact and coding.tables and coding.tables[0] not in tables:
            why = f"it is a {coding.tables[0]}, and the words around it ask for a {tables[0]}"
        elif not coding.concepts and coding.provenance != NO_NAME:
            why = f"it is {coding.provenance}"
        return NotUnderstood(
            f"Could not place '{text}': {why}.",
            f"The nearest terms are: {listed}. Ask again with one, in double quotes if it has several words."
            if listed
            else 'Check the spelling, or give its id in double quotes: "concept 201826".',
        )


def _without_sites(text: str, _: tuple[str, ...]) -> Meaning | None:
    if saved := saved_as(text):
        return _saved(saved)
    key = library_names().get(name_key(text))
    return _defined(key) if key else None


def _saved(saved: Saved) -> Meaning:
    origin = f"'{saved.name}' is {saved.described}."
    if saved.codes:
        return Meaning(saved.name, saved.name, saved.tables, saved.codes.replace(name=saved.name), origin)
    study = saved.as_study(saved.name)
    entry = study.events.get(study.cohort.entry) if isinstance(study.cohort.entry, str) else None
    while isinstance(entry, EventSet) and not entry.table:
        entry = study.events.get(next(iter(entry.sources), ""))
    tables = tuple(table for table in (entry.table if entry else ()) if table in ANY_TABLE) or ("observation",)
    entered = str(study.cohort.entry).replace("_", " ") if isinstance(study.cohort.entry, str) else "a fixed date"
    origin += f" It counts as a record on the day of entry ({entered}), whatever its exit."
    return Meaning(saved.name, saved.name, tables, ConceptSet.model_construct(), origin, parts_of(saved))


def _defined(key: str) -> Meaning:
    if key == _DEATH:
        return Meaning(key, key, (key,), None)
    known = definitions()[key]
    return Meaning(key, known.name, known.tables, known.concepts)
