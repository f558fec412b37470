"""Parses a question, and turns each rule of the grammar into its part of a `Question`."""

import datetime
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files
from typing import Any

from lark import Lark, Token, Transformer, Tree
from lark.exceptions import UnexpectedInput, VisitError
from lark.lexer import Lexer

from fedcli.plan import dates, words
from fedcli.plan.logic import combine, is_op, join, negate, statements, two_readings
from fedcli.plan.parts import (
    After,
    By,
    Clause,
    Dates,
    Design,
    Duration,
    Fact,
    Question,
    Remark,
    Term,
    Test,
    said,
    terms_in,
    with_terms,
)
from fedcli.plan.spelling import name_key
from fedcli.plan.terms import Vocabulary, library_names
from fedcli.plan.tokens import tokenise
from fedcli.plan.words import Verb
from specs.errors import NotUnderstood

SHAPES = (
    "The nearest readings are 'How many women over 65 have X and take Y?', 'Prevalence of X in 2022 by sex', "
    "'What proportion of patients with X have Y?', 'Risk of X within 60 days of starting Y' and "
    "'Compare X with Y for Z'. For anything else, write a spec and use `fed run`."
)
_EXCLUDE = "Write 'excluding patients with X'. To leave codes out of a term, write a spec."


class _Ready(Lexer):
    def __init__(self, _: object) -> None: ...

    def lex(self, tokens: list[Token]) -> Any:  # type: ignore[override]
        return iter(tokens)


@cache
def parser(ambiguity: Any = "resolve") -> Any:
    grammar = (files("fedcli.plan") / "grammar.lark").read_text(encoding="utf-8")
    return Lark(grammar, lexer=_Ready, ambiguity=ambiguity)


def read(text: str, vocabulary: Vocabulary, today: datetime.date) -> Question:
    tokens = tokenise(text, vocabulary)
    try:
        question: Question = _Reader(vocabulary, today).transform(parser().parse(tokens))
    except UnexpectedInput as error:
        raise NotUnderstood(_stuck(tokens, getattr(error, "token", None)), SHAPES) from None
    except VisitError as error:
        raise error.orig_exc from None
    return question


def _stuck(tokens: list[Token], at: Token | None) -> str:
    place = next((n for n, token in enumerate(tokens) if token is at), None)
    strange = [f"'{one}'" for one in tokens[:place] if one.type == "TERM" and name_key(one) not in library_names()]
    also = f" Not in the library either: {', '.join(strange)}." if strange else ""
    if place is None:
        return f"The question is not complete{f' after {str(tokens[-1])!r}' if tokens else ''}.{also}"
    return f"Could not place '{' '.join(tokens[place : place + 6])}{' …' * (len(tokens) > place + 6)}'.{also}"


@dataclass
class _Link:
    text: str


def _of(children: list[Any], kind: Any) -> list[Any]:
    """The children of a class, or the tokens of a terminal."""
    if isinstance(kind, str):
        return [child for child in children if isinstance(child, Token) and child.type == kind]
    return [child for child in children if isinstance(child, kind)]


def _word(children: list[Any], terminal: str) -> str:
    return " ".join(_of(children, terminal))


def _remarks(children: list[Any]) -> list[Remark]:
    return [one for child in children for one in _of(child if isinstance(child, list) else [child], Remark)]


def _number(children: list[Any]) -> int:
    text = _word(children, "NUMBER")
    return words.NUMBERS.get(text) or int(text)


class _Reader(Transformer[Token, Any]):
    """`terms` stays a tree until its clause is read, since the verb says which kind of thing a term is."""

    def __init__(self, vocabulary: Vocabulary, today: datetime.date) -> None:
        super().__init__(visit_tokens=False)
        self._vocabulary, self._today = vocabulary, today
        self._tables: tuple[str, ...] = words.ANY_TABLE  # of the last verb, which "but not Y" shares
        self._last: Term | None = None

    def start(self, children: list[Any]) -> Question:
        question: Question = _of(children, Question)[0]
        return replace(question, front=_remarks(children) + question.front)

    def exclusion(self, children: list[Any]) -> list[Remark]:
        remarks, before = _remarks(children), self._last
        if _of(children, Tree):
            test = self._things(children)
            if before and any(term.meaning.tables == before.meaning.tables for term in terms_in(test)):
                raise two_readings(f"other kinds of {said(before)}", f"people with no {said(test)}", _EXCLUDE)
        else:
            found, loose = statements(remarks)
            if loose or not found or _of(remarks, After | Design) or any(one.main for one in found):
                raise NotUnderstood("Could not tell whom 'excluding' leaves out.", _EXCLUDE)
            test = combine("all", [one.test for one in found])
        return [Clause(negate(test), subject=True), *_of(remarks, By)]

    def count(self, children: list[Any]) -> Question:
        return Question("count", _remarks(children[:1]), front=_remarks(children[1:]))

    def share(self, children: list[Any]) -> Question:
        return Question("share", _remarks(children))

    def prevalence(self, children: list[Any]) -> Question:
        return Question("prevalence", _remarks(children), self._things(children))

    def risk(self, children: list[Any]) -> Question:
        horizon = [After(duration) for duration in _of(children, Duration)]
        return Question("risk", [*horizon, *_remarks(children)], self._things(children))

    def compare(self, children: list[Any]) -> Question:
        if (verb := _word(children, "VERB")) not in ("", "with"):
            raise NotUnderstood(f"Could not place '{verb}' between two treatments.", "Write 'versus'.")
        remarks = [*map(After, _of(children, Duration)), *_remarks(children)]
        return Question("compare", remarks, self._things(children), arms=tuple(_of(children, Test)))

    def arm(self, children: list[Any]) -> Test:
        verb = _word(children, "VERB")
        if verb not in ("", "with") and not set(words.VERBS[verb].tables) <= set(words.GIVEN):
            raise NotUnderstood(f"Could not place '{verb}' before a treatment.", "Write 'new users of X'.")
        return combine("any", [self._treatment(name) for name in _of(_of(children, Tree)[0].children, "TERM")])

    def _treatment(self, name: str) -> Test:
        """A term of another kind is read too, so that its refusal can say what it is."""
        try:
            return self._test(name, Verb(words.TREATMENT))
        except NotUnderstood:
            return self._test(name, Verb())

    def design(self, children: list[Any]) -> Design:
        return Design(str(children[0]), words.DESIGNS[children[0]])

    topic = prevalence
    versus = compare
    front = setting = people = subject = remarks = staticmethod(_remarks)

    def named(self, children: list[Any]) -> Clause:
        test = self._test(children[-1], Verb())
        return Clause(negate(test) if _of(children, "NON") else test, subject=True)

    def users(self, children: list[Any]) -> Clause:
        test = self._test(children[-1], Verb(words.DRUG, first=bool(_of(children, "NEW"))))
        return Clause(test, subject=isinstance(children[-1], Token))

    def traits(self, children: list[Any]) -> Clause:
        each = [[Fact(*fact, str(word)) for fact in words.TRAITS[word].items()] for word in _of(children, "TRAIT")]
        return Clause(combine("any", [combine("all", facts) for facts in each]), subject=True)

    def groups(self, children: list[Any]) -> list[Remark]:
        """ "Men and women" are either, and are told apart in the answer."""
        each = {str(word): words.TRAITS[word] for word in _of(children, "TRAIT")}
        word, first = next(iter(each.items()))
        differ = {key for one in each.values() for key in one | first if one.get(key) != first.get(key)}
        if len(differ) != 1 or (key := differ.pop()) == "age" or not all(key in one for one in each.values()):
            raise NotUnderstood(f"Could not place '{' '.join(children)}'.", "Join them with 'or', or ask 'by age'.")
        shared = [Fact(*fact, word) for fact in first.items() if fact[0] != key]
        either = combine("any", [Fact(key, one[key], name) for name, one in each.items()])
        return [By((key,)), Clause(combine("all", [*shared, either]), subject=True)]

    def link(self, children: list[Any]) -> _Link:
        return _Link(" ".join("," if token.type == "COMMA" else token.type.lower() for token in children))

    def helpers(self, children: list[Any]) -> list[Token]:
        return children

    def clause(self, children: list[Any]) -> list[Remark]:
        children = [one for child in children for one in (child if isinstance(child, list) else [child])]
        verb, event = _word(children, "VERB"), _word(children, "EVENT")
        helped = any(_of(children, helper) for helper in ("HAVE", "BE", "DO"))
        if event:
            test = self._test(words.EVENTS[event], Verb())
        else:
            last = children[-1]
            if isinstance(last, Tree):
                test = self._things(children, shared=bool(_of(children, _Link)) and not (verb or helped))
            else:
                test = self.named(children).test if isinstance(last, Token) else last.test
        if negations := len(_of(children, "NOT")) + (verb == "without"):
            test = _negated(test, negations, children[-1])
        tense = next((one for one in children if isinstance(one, Token) and one.type in ("HAVE", "BE", "DO")), "")
        finite = helped or event in ("die", "died") or words.VERBS.get(verb, Verb()).finite
        tense = (tense or (verb or event) * finite).partition(" ")[0]
        clause = Clause(
            test,
            link="".join(link.text for link in _of(children, _Link)),
            verb=verb,
            noun=_word(children, "NOUN"),
            relative=bool(_of(children, "WHO")),
            finite=finite,
            past=tense in words.PAST_TENSE or tense.endswith("ed"),
            helped=helped,
            age_marked=any(age.age_marked for age in _of(children, Clause)),
        )
        return [*_of(children, By), clause]

    def _things(self, children: list[Any], shared: bool = False) -> Test:
        verb = Verb(self._tables) if shared else words.VERBS.get(_word(children, "VERB"), Verb())
        self._tables = verb.tables
        noun = words.NOUNS.get(_word(children, "NOUN"), Verb())
        tables = verb.tables if noun.tables == words.ANY_TABLE else noun.tables
        test = self._test(_of(children, Tree)[0], Verb(tables, first=verb.first or noun.first))
        return with_terms(test, history=phrase) if "history" in (phrase := _word(children, "NOUN")) else test

    def _test(self, part: Any, verb: Verb) -> Test:
        if isinstance(part, str):
            self._last = Term(self._vocabulary.meaning(str(part), verb.tables), verb.first)
            return self._last
        if part.data == "earlier":
            return with_terms(self._test(part.children[1], verb), history=str(part.children[0]))
        if part.data == "marked":
            marker, terms = part.children
            links = [link.text.strip(", ") for link in _of(terms.children, _Link)]
            wanted = {"EITHER": {"or"}, "BOTH": {"and"}, "NEITHER": {"nor", "or"}}[marker.type]
            if next(filter(None, links), "") not in wanted or (marker.type == "NEITHER" and "and" in links):
                raise NotUnderstood(f"Could not place '{marker}'.", "Write either … or, both … and, or neither … nor.")
            test = self._list(terms, verb)
            return negate(test) if marker.type == "NEITHER" else test
        if any(link.text.endswith("nor") for link in _of(part.children, _Link)):
            raise NotUnderstood("Could not place 'nor'.", "Write 'neither X nor Y'.")
        return self._list(part, verb)

    def _list(self, terms: Any, verb: Verb) -> Test:
        tests = [self._test(item, verb) for item in terms.children[::2]]
        if isinstance(tests[0], Term) and tests[0].history:
            tests = [with_terms(test, history=tests[0].history) for test in tests]
        return join(tests, [link.text for link in terms.children[1::2]])

    def years(self, children: list[Any]) -> int:
        if words.UNITS.get(_word(children, "UNIT"), "y") != "y" or _number(children) > 120:
            raise NotUnderstood(f"Could not place '{' '.join(children)}' as an age.", "Give ages in years, up to 120.")
        return _number(children)

    def age(self, children: list[Any]) -> Clause:
        if decade := words.DECADES.get(_word(children, "DECADE").removeprefix("in their ")):
            return Clause(Fact("age", {"ge": decade, "le": decade + 9}), age_marked=True)
        op = words.COMPARISONS.get(_word(children, "COMPARE")) or words.ONWARD.get(_word(children, "ONWARD"))
        years = _of(children, int)
        limits = dict(zip(("ge", "le") if len(years) == 2 else (op or "eq",), years, strict=True))
        marks = ("age", "old", "yo", "y /", "young")
        return Clause(Fact("age", limits), age_marked=any(mark in str(one) for one in children for mark in marks))

    def day(self, children: list[Any]) -> Dates:
        return dates.named_days([str(token) for token in children])

    def during(self, children: list[Any]) -> Dates:
        return dates.either(_of(children, Dates))

    def two_days(self, children: list[Any]) -> Dates:
        one, other = (days.said for days in _of(children, Dates))
        mend = f"Write 'in {one} or {other}', 'had X in {one} and had X in {other}', or 'from {one} to {other}'."
        raise two_readings(f"in both {one} and {other}", "in either", mend)

    def recent(self, children: list[Any]) -> Dates:
        return dates.recent(children[0], self._today)

    def open_dates(self, children: list[Any]) -> Dates:
        return dates.open_ended(children[0].type, children[1])

    def between(self, children: list[Any]) -> Dates:
        return dates.between(children[0], children[-1])

    def past(self, children: list[Any]) -> Dates:
        return dates.past(children[0])

    def duration(self, children: list[Any]) -> Duration:
        if len(children) == 1 and children[0].endswith("s"):
            raise NotUnderstood(f"Could not place '{children[0]}'.", "Say how many.")
        return Duration(_number(children) if len(children) > 1 else 1, words.UNITS[children[-1]])

    def window(self, children: list[Any]) -> After:
        return After(children[0], children[1].test if len(children) > 1 else None)

    def after(self, children: list[Any]) -> Any:
        return children[1]

    def anchor(self, children: list[Any]) -> After:
        verb = _word(children, "VERB")
        if verb == "without" or not (_of(children, Tree) or words.VERBS[verb].first):
            raise NotUnderstood(f"Could not place '{verb}'.", SHAPES)
        return After(test=self._things(children) if _of(children, Tree) else None)

    def stratum(self, children: list[Any]) -> str:
        word = str(children[0])
        if word not in ("year", "month", "age", *words.STRATA):
            raise NotUnderstood(f"Could not place 'by {word}'.", "Use sex, age, race, ethnicity, year or month.")
        return words.STRATA.get(word, word)

    def by(self, children: list[Any]) -> By:
        return By(tuple(child for child in children if not isinstance(child, Token)))


def _negated(test: Test, negations: int, written: Any) -> Test:
    if negations > 1 or is_op(test, "not"):
        raise NotUnderstood("Could not place a double negative.", "Say it with one 'not'.")
    items = written.children[::2] if isinstance(written, Tree) else []
    if len(items) > 1 and any(link.text.endswith("and") for link in written.children[1::2]):
        parts = [said(part) for part in getattr(test, "parts", ())]
        raise two_readings(f"neither {' nor '.join(parts)}", f"not both {' and '.join(parts)}", "Write one of these.")
    return negate(test)
