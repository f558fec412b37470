"""A question as a row of typed pieces, and how neighbouring pieces are folded into one."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import count
from typing import Any

from specs.errors import NotUnderstood

ONLY_AGGREGATES = "This asks about individual patients, and sites return only aggregates."

Span = tuple[int, int]  # of characters in the question
Edit = tuple[Span | str, str]  # a place, or a regular expression that finds it, and its new words
Rewording = str | Sequence[Edit]  # a whole question, in which {} is the one asked; or changes to the one asked


@dataclass(frozen=True)
class Piece:
    kind: str
    value: Any
    span: Span
    text: str

    def recast(self, kind: str, value: Any = "") -> "Piece":
        return replace(self, kind=kind, value=value)


class Unclear(NotUnderstood):
    """A refusal with the rewordings that may be meant. Those that can be read become its offers."""

    def __init__(self, message: str, suggestion: str = "", *rewordings: Rewording) -> None:
        super().__init__(message, suggestion)
        self.rewordings = rewordings


def two_readings(one: str, other: str, *rewordings: Rewording) -> Unclear:
    return Unclear(f"The question has two readings: '{one}', or '{other}'.", "Say which you mean.", *rewordings)


def unplaced(piece: Piece, suggestion: str = "", *instead: str) -> Unclear:
    return Unclear(f"Could not place '{piece.text}'.", suggestion, *([(piece.span, text)] for text in instead))


class Match(list[Piece]):
    """The pieces that a pattern found."""

    before: Sequence[Piece] = ()  # the rest of the row, on either side
    after: Sequence[Piece] = ()

    @property
    def whole(self) -> Piece:
        return self.make("")[0]

    def all(self, kind: str) -> list[Any]:
        return [piece.value for piece in self if piece.kind == kind]

    def one(self, kind: str, otherwise: Any = None) -> Any:
        return next(iter(self.all(kind)), otherwise)

    def make(self, kind: str, value: Any = "") -> list[Piece]:
        return [Piece(kind, value, (self[0].span[0], self[-1].span[1]), " ".join(piece.text for piece in self))]


Rule = Callable[[Match], list[Piece] | None]
_UNUSED_LETTERS = count(0x4E00)


@cache
def _letter(kind: str) -> str:
    """Each kind gets a letter, so that a regular expression can match a row of kinds."""
    return chr(next(_UNUSED_LETTERS))


def fold(pieces: list[Piece], pattern: str, rule: Rule) -> list[Piece]:
    """Replaces each run whose kinds fit the pattern, such as "cmp num unit?", unless the rule gives None."""
    kinds, regex = "".join(_letter(piece.kind) for piece in pieces), _compiled(pattern)
    folded: list[Piece] = []
    at = 0
    while at < len(pieces):
        made, end = None, hit.end() if (hit := regex.match(kinds, at)) else at
        if end > at:
            found = Match(pieces[at:end])
            found.before, found.after = pieces[:at], pieces[end:]
            made = rule(found)
        folded += [pieces[at]] if made is None else made
        at = at + 1 if made is None else end
    return folded


def folds(pieces: list[Piece], *rules: tuple[str, Rule]) -> list[Piece]:
    """Folds by each pattern and rule in turn."""
    for pattern, rule in rules:
        pieces = fold(pieces, pattern, rule)
    return pieces


def drop(_: Match) -> list[Piece]:
    return []


def unwrap(found: Match) -> list[Piece]:
    return found[1:-1]


def becomes(kind: str, value: Any = "") -> Rule:
    return lambda found: found.make(kind, value)


def worded(rule: Rule, *texts: str) -> Rule:
    """The rule, only where the first piece is one of these texts."""
    return lambda found: rule(found) if found[0].text in texts else None


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(re.sub(r"[a-z]+", lambda kind: _letter(kind[0]), pattern).replace(" ", ""))
