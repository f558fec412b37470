"""What a question says, between its parse and its spec."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from fedcli.plan.terms import Meaning
from specs.errors import NotUnderstood

Days = tuple[int | None, int | None]
EARLIER: Days = (None, -1)


@dataclass(frozen=True)
class Dates:
    said: str
    start: str | None
    end: str | None
    others: tuple["Dates", ...] = ()  # "in 2010 or 2012"

    def criterion(self) -> dict[str, Any]:
        own = {"date": {key: day for key, day in (("ge", self.start), ("le", self.end)) if day}}
        return {"any": [own, *(other.criterion() for other in self.others)]} if self.others else own

    def period(self) -> dict[str, str]:
        if self.others:
            raise NotUnderstood(f"Could not place '{self.said}' as one period.", "Ask about each, or 'by year'.")
        return {key: day for key, day in (("from", self.start), ("to", self.end)) if day}


@dataclass(frozen=True)
class Term:
    """The person has a record of something."""

    meaning: Meaning
    first: bool = False
    dates: Dates | None = None
    earliest: bool = False  # the first of the records that qualify, which need not be the person's first
    history: str = ""  # the word that puts it before something else: "prior"
    days: Days | None = None  # when it lies, counted from the event that it describes
    given: tuple["Test", ...] = ()  # what holds at the record itself


@dataclass(frozen=True)
class Fact:
    """The person's age, sex, race or ethnicity. `word` is set where a word such as "adults" implies it."""

    key: str
    value: Any
    word: str = ""


@dataclass(frozen=True)
class Logic:
    op: Literal["all", "any", "not"]
    parts: tuple["Test", ...]


Test = Term | Fact | Logic


@dataclass(frozen=True)
class Clause:
    """One thing said of the people: "who do not take insulin"."""

    test: Test
    link: str = ""  # the comma or conjunction before it
    verb: str = ""
    noun: str = ""
    relative: bool = False  # it opens with "who"
    finite: bool = False
    helped: bool = False  # it opens with do, be or have
    past: bool = False  # "had" or "took", but not "have had"
    age_marked: bool = False  # its number comes with a word such as "aged" or "old"
    subject: bool = False  # it stands before the noun: "diabetic women"


@dataclass(frozen=True)
class Duration:
    number: int
    unit: str


@dataclass(frozen=True)
class After:
    """Follow-up: for how long, or from what. Without a `test`, "of starting" points back at the people's drug."""

    duration: Duration | None = None
    test: Test | None = None


@dataclass(frozen=True)
class By:
    strata: tuple[str, ...]


@dataclass(frozen=True)
class Design:
    """How a comparison is to be made: "on treatment"."""

    said: str
    choice: str


Remark = Clause | Dates | After | By | Design


@dataclass
class Question:
    kind: Literal["count", "share", "prevalence", "risk", "compare"]
    remarks: list[Remark]
    outcome: Test | None = None
    front: list[Remark] = field(default_factory=list)
    arms: tuple[Test, ...] = ()  # of a comparison: the target, then the comparator


def leaves(test: Test) -> Iterator[Term | Fact]:
    if isinstance(test, Logic):
        for part in test.parts:
            yield from leaves(part)
    else:
        yield test


def terms_in(*tests: Test) -> list[Term]:
    return [leaf for test in tests for leaf in leaves(test) if isinstance(leaf, Term)]


def overlap(some: Sequence[Term], others: Sequence[Term]) -> str:
    """The names of two terms that share a concept, if any do."""

    def ids(term: Term) -> set[int | str]:
        concepts = term.meaning.concepts
        return {term.meaning.key, *(item.id for item in (concepts.include if concepts else ()))}

    return next((f"{said(one)} and {said(other)}" for one in some for other in others if ids(one) & ids(other)), "")


def affirmed(*tests: Test) -> list[Term]:
    """The terms that stand under no "not"."""
    nested = [affirmed(*test.parts) for test in tests if isinstance(test, Logic) and test.op != "not"]
    return [test for test in tests if isinstance(test, Term)] + [term for terms in nested for term in terms]


def has_age(*tests: Test) -> bool:
    return any(isinstance(leaf, Fact) and leaf.key == "age" for test in tests for leaf in leaves(test))


def with_terms(test: Test, only: Sequence[Term] | None = None, **changes: Any) -> Test:
    if isinstance(test, Logic):
        return Logic(test.op, tuple(with_terms(part, only, **changes) for part in test.parts))
    return replace(test, **changes) if isinstance(test, Term) and (only is None or test in only) else test


def alternatives(test: Test) -> list[Term]:
    """The terms of "X" or of "X or Y"; none for any other shape."""
    if isinstance(test, Logic) and test.op == "any":
        found = [alternatives(part) for part in test.parts]
        return [term for terms in found for term in terms] if all(found) else []
    return [test] if isinstance(test, Term) else []


def required(test: Test) -> list[Term]:
    """Terms of which everyone who passes the test has at least one."""
    if not isinstance(test, Logic) or test.op == "not":
        return alternatives(test)
    found = [required(part) for part in test.parts]
    if test.op == "all":
        return next(filter(None, found), [])
    return [term for terms in found for term in terms] if all(found) else []


def said(test: Test) -> str:
    """A test in words that a question could use."""
    if isinstance(test, Term):
        return test.meaning.name
    if isinstance(test, Fact):
        signs = {"gt": ">", "ge": "≥", "lt": "<", "le": "≤", "eq": "="}
        ages = test.key == "age" and "age " + " and ".join(f"{signs[op]} {n}" for op, n in test.value.items())
        return test.word or ages or str(test.value)
    inner = [f"({said(part)})" if isinstance(part, Logic) and part.op != "not" else said(part) for part in test.parts]
    return f"not {inner[0]}" if test.op == "not" else (" and " if test.op == "all" else " or ").join(inner)


def names(terms: list[Term]) -> str:
    return " or ".join(dict.fromkeys(map(said, terms)))
