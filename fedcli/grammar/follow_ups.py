"""Changes to the previous question: "now by sex", "only since 2020", "only women", "over 65"."""

import datetime
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise

from fedcli.grammar.inspection import leaves, terms_in
from fedcli.grammar.logic import combine, operands, two_readings
from fedcli.grammar.reading import parses, read
from fedcli.grammar.statements import statements, unplaced
from fedcli.grammar.syntax import After, By, Clause, Dates, Order, Question, Remark, Test, Trait, names
from fedcli.grammar.terms import Search, Vocabulary
from fedcli.grammar.top_lists import check_left_out
from specs.errors import NotUnderstood

_LEAD = re.compile(
    r"^(?:(?:and|but|now|also|only|just|same|what about|how about|restrict to|limit to|instead),? )*"
    r"(.*?)(?:,? (?:only|instead|too|as well|now))*[?.! ]*$"
)
_ADDS, _NARROWS = (re.compile(r"^and\b|\b(also|too|as well)\b"), re.compile(r"\b(only|just|restrict|limit)\b"))
_ALSO, _INSTEAD = re.compile(r"\b(also|too|as well)\b"), re.compile(r"\binstead\b")
_TURNS = re.compile(r"^(?:(?:and|but),? )*(now|same|what about|how about)\b|\bnow\W*$")
_AGAIN = "Ask the whole question again."
_EXAMPLE = "A follow-up changes the people, the dates, the window or the breakdown: 'only women', 'now by age'."


def follow_up(previous: str, text: str, search: Search, *, sites: Sequence[str] = ()) -> str:
    """The question to plan next: `previous` with `text` as a follow-up, or `text` alone if it is none."""
    if previous and parses(_change(text), Vocabulary(search), "follow_up"):
        return f"{previous}; {text.strip()}"
    return text


def _change(text: str) -> str:
    return _LEAD.sub(r"\1", " ".join(text.lower().split()), count=1)


def revised(question: Question, text: str, vocabulary: Vocabulary, today: datetime.date) -> Question:
    """A breakdown, a date, a window or a trait replaces the one before it. Anything else narrows the people."""
    remarks: list[Remark] = read(_change(text), vocabulary, today, "follow_up")
    clauses = [one for one in remarks if isinstance(one, Clause)]
    orders = any(isinstance(one, Order) or (isinstance(one, After) and not one.duration) for one in remarks)
    if orders or any(one.finite and not one.relative for one in clauses[:1]):
        raise NotUnderstood(f"Could not place '{text.strip()}' as a follow-up.", _EXAMPLE)
    keys = {leaf.key for one in clauses for leaf in leaves(one.test) if isinstance(leaf, Trait)}
    words = text.lower().strip()
    if not remarks:
        raise NotUnderstood(f"Could not tell what '{text.strip()}' changes.", _AGAIN)
    check_left_out(question, remarks)
    _check_narrowing(question, clauses, words)
    before, narrows = question, bool(_NARROWS.search(words))
    question = _without(question, keys - ({"age"} if narrows else set()))
    if _ALSO.search(words) and (question != before or (_dates_in(remarks) and _dates_in(before.all_remarks))):
        raise NotUnderstood(f"Could not add '{text.strip()}' to what was asked.", _AGAIN)
    people: list[Remark] = []
    for one in remarks:
        if isinstance(one, By):
            if not _ADDS.search(words):
                question = _changed(question, lambda old: None if isinstance(old, By) else old)
            question = replace(question, remarks=[*question.remarks, one])
        elif isinstance(one, After):
            question = _with_window(question, one)
        elif isinstance(one, Dates) and not any(isinstance(c, Clause) and terms_in(c.test) for c in people[-1:]):
            question = _with_dates(question, one, narrows)
        else:
            people.append(one)
    found, loose = statements(people)
    narrowed: list[Remark] = [Clause(statement.test, subject=True) for statement in found]
    return replace(question, front=[*narrowed, *loose, *question.front])


def _dates_in(remarks: list[Remark]) -> list[Dates]:
    return [one for one in remarks if isinstance(one, Dates)]


def _check_narrowing(question: Question, clauses: list[Clause], words: str) -> None:
    """A term can only narrow the people, and "what about patients with X" may mean in place of the earlier ones."""
    new = terms_in(*(one.test for one in clauses if not one.left_out))
    if new and _INSTEAD.search(words):
        raise NotUnderstood(f"Could not tell what {names(new)} replaces.", _AGAIN)
    if _NARROWS.search(words) or "excluding" in words or not (_TURNS.search(words) or _ALSO.search(words)):
        return
    if clauses and clauses[0].relative and not _TURNS.search(words):
        return
    kinds = {term.table for term in new}
    earlier = terms_in(*(one.test for one in question.all_remarks if isinstance(one, Clause)))
    if old := [term for term in earlier if term.table in kinds]:
        raise two_readings(
            f"{names(new)} with {names(old)}",
            f"{names(new)} with or without it",
            "For the first, begin with 'only'. For the second, ask the whole question again.",
        )


def _changed(question: Question, change: Callable[[Remark], Remark | None]) -> Question:
    front, remarks = ([new for one in part if (new := change(one))] for part in (question.front, question.remarks))
    return replace(question, front=front, remarks=remarks)


def _without(question: Question, keys: set[str]) -> Question:
    """Drops the traits of these kinds that describe the people, and keeps those that are asked about."""

    def is_old(test: Test) -> bool:
        return all(isinstance(leaf, Trait) and leaf.key in keys for leaf in leaves(test))

    def change(one: Remark) -> Remark | None:
        if not isinstance(one, Clause) or (question.kind == "share" and one.finite and not one.relative):
            return one
        kept = [part for part in operands(one.test, "all") if not is_old(part)]
        return replace(one, test=combine("all", kept)) if kept else None

    for remarks in (question.front, question.remarks):
        for before, one in pairwise(remarks):
            if isinstance(one, Clause) and one.link.endswith("or") and (not change(before)) != (not change(one)):
                raise NotUnderstood("Could not tell what the follow-up replaces.", _AGAIN)
    return _changed(question, change)


def _with_window(question: Question, window: After) -> Question:
    if window.test or window.tables:
        raise NotUnderstood("A follow-up cannot change what is followed from.", _AGAIN)
    if not any(isinstance(one, After) and one.duration for one in question.all_remarks):
        return replace(question, remarks=[*question.remarks, window])
    return _changed(
        question, lambda one: replace(one, duration=window.duration) if isinstance(one, After) and one.duration else one
    )


def _with_dates(question: Question, dates: Dates, narrows: bool) -> Question:
    earlier = _dates_in(question.all_remarks)
    if len(earlier) > 1:
        raise unplaced(dates, "The question has several dates, so ask it again in full.")
    if not earlier:
        return replace(question, front=[dates, *question.front])
    new = _within(earlier[0], dates) if narrows else dates
    return _changed(question, lambda one: new if isinstance(one, Dates) else one)


def _within(old: Dates, new: Dates) -> Dates:
    """An open range keeps the earlier bound on its open side: "before 2022", then "only since 2020"."""
    if new.start and new.end:
        return new
    if old.others:
        raise unplaced(new, "The question has several dates, so ask it again in full.")
    start, end = new.start or old.start, new.end or old.end
    if (start, end) == (new.start, new.end) or (start and end and start > end):
        return new
    return Dates(f"from {start} to {end}", start, end)
