"""A protocol's study while it is written: its draft, the terms mapped so far, and the departures noted."""

import datetime
import re
from collections.abc import Sequence

from fedcli.coder.saved import saved_as
from fedcli.grammar.draft import Draft
from fedcli.grammar.lexicon import ANY_TABLE
from fedcli.grammar.syntax import Term
from fedcli.grammar.terms import Search, Vocabulary
from fedcli.replication.departures import Departure, Topic
from fedcli.replication.protocol import Protocol
from specs.errors import NotUnderstood
from specs.support.spelling import name_key

_SEVERAL = re.compile(r" or |[,/]")


class Worksheet:
    def __init__(self, protocol: Protocol, search: Search, as_of: datetime.date) -> None:
        self.protocol, self.search, self.as_of = protocol, search, as_of
        self.draft = Draft()
        self.mapped: dict[str, Term] = {}
        self.departures: list[Departure] = []
        self.looks_ahead: list[str] = []  # criteria that were left out, and may have made immortal time

    def depart(self, topic: Topic, text: str, *, serious: bool = False) -> None:
        self.departures.append(Departure(topic, text, "design", serious))

    def assume(self, topic: Topic, what: str, taken: str) -> None:
        self.departures.append(Departure(topic, f"The protocol does not state {what}, so {taken}.", "assumed"))

    def terms(self, texts: Sequence[str], role: str, tables: tuple[str, ...] = ANY_TABLE) -> list[Term]:
        try:
            return [self.term(text, tables) for text in texts]
        except NotUnderstood as error:
            several = "For any of several, write a list: [FIRST, SECOND]. " * any(map(_SEVERAL.search, texts))
            raise NotUnderstood(f"{role} could not be mapped. {error.message}", several + error.suggestion) from None

    def term(self, text: str, tables: tuple[str, ...] = ANY_TABLE) -> Term:
        self.mapped[text] = Term(Vocabulary(self.search).meaning(text.lower(), tables))
        return self.mapped[text]

    def concepts(self) -> dict[str, str]:
        """What each term of the protocol was mapped to."""
        return {text: _described(term) for text, term in self.mapped.items()}

    def mapped_by_name(self) -> list[str]:
        return [_as_taken(text, term) for text, term in self.mapped.items() if _is_by_name(text, term)]


def is_death(term: Term) -> bool:
    return term.meaning.tables == ("death",)


def why(error: NotUnderstood) -> str:
    return f"{error.message} {error.suggestion}".strip()


def _as_taken(text: str, term: Term) -> str:
    return text if name_key(text) == name_key(term.meaning.name) else f"{text} (as {term.meaning.name})"


def _is_by_name(text: str, term: Term) -> bool:
    concepts = term.meaning.concepts
    if not concepts or concepts.codes or saved_as(text.lower()):
        return False
    return not any(re.search(rf"\b{item.id}\b", text) for item in concepts.include)


def _described(term: Term) -> str:
    meaning = term.meaning
    if not meaning.concepts:
        return "the death table"
    if meaning.origin:
        return meaning.origin.partition("' is ")[2].removesuffix("; `fed codes` shows its codes.").rstrip(".")
    return f"the library's definition {meaning.key}"
