"""Turns a question's term into concepts, through the coder. A guess is only suggested."""

import difflib
import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache

from fedcli.coder.coding import NO_NAME, Coder, Coding
from fedcli.coder.coding import Search as Search
from fedcli.coder.marks import course_of, sex_of
from fedcli.coder.names import library_keys
from fedcli.coder.relations import drug_blamed
from fedcli.coder.reuse import Parts, parts_of
from fedcli.coder.saved import Saved, saved_as, saved_names
from fedcli.grammar.lexicon import ANY_TABLE
from specs.errors import InvalidInput, NotUnderstood
from specs.language.definitions import definitions
from specs.language.model import ConceptSet, EventSet
from specs.protocol.messages import Concept
from specs.support.spelling import name_key

MAX_SEARCHES = 40
DEATH, ANY_VISIT = "death", "visit"
_DOMAINS = ("Condition", "Drug", "Procedure", "Measurement", "Visit")
_BY_ID = 'Use its full name, or its id in double quotes: "concept 201826".'
_ASKED_AS = {"condition": "diagnosed with", "drug": "taking", "procedure": "underwent", "measurement": "tested for"}
# Words that add nothing to a term whose table, course or name is as given
_SAYS_NOTHING_MORE = {
    "^acute ": "acute|landmark",
    "^chronic ": "heart failure|hypertension|hepatitis|liver|renal",
    " (virus|viral)?( ?infection|disease)$| virus$": "hepatitis|influenza|covid|hiv|tuberculosis|virus|zoster",
    " (sodium|potassium|calcium|hydrochloride|hcl|sulfate|succinate|tartrate|besylate|maleate|class)$": "^drug",
}
_CLIPPED = {
    "ca": "cancer", "fx": "fracture", "def": "deficiency", "defic": "deficiency", "exac": "exacerbation",
    "dz": "disease", "vacc": "vaccine", "vit": "vitamin", "abd": "abdominal", "etoh": "alcohol",
    "vax": "vaccine", "infxn": "infection", "txp": "transplant", "resp": "respiratory", "pulm": "pulmonary",
    "lap": "laparoscopic", "cx": "culture",
}  # fmt: skip
_VACCINE = re.compile("vaccin|toxoid|(rix|vax)$", re.IGNORECASE)
_TOO_WIDE = ("illness", "disease", "disorder", "clinical finding", "problem", "procedure")  # the vocabulary's roots
_ONGOING = re.compile("dialysis|therapy|ventilation")
# Someone "with" one of these has survived it, however long ago it was.
_LANDMARKS = re.compile(r"stroke|infarction|stemi|transient ischemic|intracranial hemorrhage|brain injury", re.I)


@dataclass(frozen=True)
class Meaning:
    key: str
    name: str
    tables: tuple[str, ...]
    concepts: ConceptSet | None  # death has none, and a saved cohort an empty one
    origin: str = field(default="", compare=False)  # a sentence, where the researcher should check it
    parts: Parts | None = field(default=None, compare=False)  # what a saved cohort declares
    members: tuple["Meaning", ...] = field(default=(), compare=False)  # of a set from the graph: its nodes

    @property
    def course(self) -> str:
        """How long a record holds: `lasting`, `acute`, a `landmark`, a drug that is `taken`, or a thing `done`."""
        known = definitions().get(self.key)
        if self.tables[0] not in ("condition", "observation") and not self.parts:
            return "taken" if self.tables[0] == "drug" and not _VACCINE.search(self.name) else "done"
        course = known.course if known else "acute" if "side effect" in self.name else course_of(self.name)
        return "landmark" if _LANDMARKS.search(self.name) else course or "lasting"

    @property
    def is_indication(self) -> bool:
        """Whether treatments are more often for it than a cause of it."""
        return bool(re.search("infection|itis|pneumonia|pain|sepsis", self.name))

    @property
    def ongoing(self) -> bool:
        """Whether it is a procedure that people are "on", as they are on a drug."""
        return self.tables[0] == "procedure" and bool(_ONGOING.search(self.name))

    @property
    def sex(self) -> str | None:
        """The one sex in which it occurs."""
        known = definitions().get(self.key)
        return known.sex if known else sex_of(self.name) if self.tables[0] == "condition" else None


@cache
def _library() -> dict[str, str]:
    return {_joined(name): key for name, key in library_keys().items()} | {"death": DEATH, "mortality": DEATH}


def _joined(name: str) -> str:
    """Makes "SGLT-2" and "SGLT2" one name."""
    return re.sub(r"(?<=[a-z]) (?=\d)|(?<=\d) (?=[is]$)", "", name).removeprefix("all cause ")


def named(text: str) -> Meaning | None:
    """What a saved name, or one of the library's, stands for."""
    if saved := saved_as(text):
        return _saved(saved)
    return defined(key) if (key := in_library(text)) else None


def in_library(text: str) -> str | None:
    return _library().get(_joined(name_key(text))) or _library().get(_joined(name_key(in_full(text))))


def in_full(text: str) -> str:
    """A name of several words with its clipped ones written out: "breast ca"."""
    return " ".join(_CLIPPED.get(word, word) for word in text.split()) if " " in text else text


def key_for(text: str) -> str:
    key = re.sub(r"[\W_]+", "_", text.lower()).strip("_")
    return key if len(key) <= 50 else f"{key[:40]}_{zlib.crc32(key.encode()):08x}"


def _key(name: str, concepts: ConceptSet) -> str:
    return key_for(" ".join([name, *(str(item.id) for item in concepts.include), *concepts.codes]))


class Vocabulary:
    """The terms of one question. It asks the sites about each text once."""

    def __init__(self, search: Search) -> None:
        """A `Coder` also checks codes, ids and drug classes at the sites."""
        self._coder = search if isinstance(search, Coder) else Coder(search)
        self._found: dict[tuple[str, tuple[str, ...]], Coding] = {}
        self.blamed: list[str] = []  # the drugs whose side effects are named

    def find(self, text: str, tables: tuple[str, ...]) -> Meaning | None:
        meaning = named(text)
        meaning = meaning if meaning and meaning.tables[0] in tables else self._from_sites(in_full(text), tables)
        if meaning and meaning.tables[0] in tables:
            return None if meaning.name.lower() in _TOO_WIDE else meaning
        for words, fits in _SAYS_NOTHING_MORE.items():
            shorter = re.search(words, text) and self.find(re.sub(words, "", text), tables)
            if shorter and re.search(fits, f"{shorter.tables[0]} {shorter.course} {shorter.name}", re.IGNORECASE):
                return shorter
        return None

    def meaning(self, text: str, tables: tuple[str, ...]) -> Meaning:
        if meaning := self.find(text := re.sub('["“”]', "", text), tables):
            return meaning
        raise self.unknown(text, tables)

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
        if coding.members and (drug := drug_blamed(text)):
            self.blamed.append(drug)
        concepts = coding.concepts
        if not (concepts and coding.exact and coding.tables) or (concepts.codes and not self._coder.expand):
            return None  # unchecked, "B12" would pass for an ICD-10 code
        name, origin = concepts.name or text, f"'{text}' is {coding.provenance}; `fed codes` shows its codes."
        if (key := library_keys().get(name_key(name))) and definitions()[key].concepts == concepts:
            return replace(defined(key), origin=origin)
        nodes = [(one.name or "", one) for one in coding.members]
        members = tuple(Meaning(_key(label, one), label, coding.tables, one) for label, one in nodes)
        return Meaning(_key(name, concepts), name, coding.tables, concepts, origin, members=members)

    def nearest(self, text: str, tables: tuple[str, ...]) -> list[str]:
        """The names that may be meant, as a question can give them."""
        names, key, coding = library_keys(), name_key(text), self._code(text, tables)
        ids = [f"concept {found[1]}" for one in coding.rivals if (found := re.search(r"(\d+)\)$", one))]
        most, likeness = (2, 0.8) if len(key) > 4 else (1, 1)
        close = difflib.get_close_matches(key, names, most, likeness)
        close += [name for name in names if f" {name} " in f" {key} "]
        near = difflib.get_close_matches(text, saved_names(), 2, 0.75) + [defined(names[name]).name for name in close]
        return ids or list(coding.rivals) or list(dict.fromkeys(near + [one.name for one in coding.candidates[:3]]))[:5]

    def unknown(self, text: str, tables: tuple[str, ...]) -> NotUnderstood:
        coding, other = self._code(text, tables), named(text)
        if coding.rivals:
            verbs = [f"'{verb} {text}'" for table, verb in _ASKED_AS.items() if f"({table} " in str(coding.rivals)]
            mend = f"Say which: {' or '.join(verbs)}." if len(verbs) > 1 else _BY_ID
            return NotUnderstood(f"'{text}' has more than one meaning: {'; '.join(coding.rivals[:5])}.", mend)
        why = "it is no wording that the grammar reads, and no name in the library or the sites' vocabularies"
        if kinds := other.tables if other else coding.tables if coding.exact else ():
            why = f"it is a {kinds[0]}, and the words around it ask for a {tables[0]}"
        elif not coding.concepts and coding.provenance != NO_NAME:
            why = f"it is {coding.provenance}"
        near = "" if other else "; ".join(self.nearest(text, tables))
        return NotUnderstood(f"Could not place '{text}': {why}.", f"The nearest terms are: {near}." if near else "")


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


def defined(key: str) -> Meaning:
    if key in (DEATH, ANY_VISIT):
        return Meaning(key, key, (key,), None)
    known = definitions()[key]
    return Meaning(key, known.name, known.tables, known.concepts)
