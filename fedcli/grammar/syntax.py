"""The syntax tree of a question: what it says, after it is parsed and before it becomes a spec."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal

from fedcli.grammar.terms import Meaning
from specs.errors import NotUnderstood

Days = tuple[int | str | None, int | str | None]
EARLIER: Days = (None, -1)


@dataclass(frozen=True)
class Dates:
    said: str
    start: str | None
    end: str | None
    others: tuple["Dates", ...] = ()  # "in 2010 or 2012"
    back: int = 0  # the days of "in the past year"

    def criterion(self) -> dict[str, Any]:
        own = {"date": {key: day for key, day in (("ge", self.start), ("le", self.end)) if day}}
        return {"any": [own, *(other.criterion() for other in self.others)]} if self.others else own

    def period(self) -> dict[str, str]:
        if self.others:
            raise NotUnderstood(f"Could not place '{self.said}' as one period.", "Ask about each, or 'by year'.")
        return {key: day for key, day in (("from", self.start), ("to", self.end)) if day}


@dataclass(frozen=True)
class Threshold:
    """A threshold on a test. Its unit is `assumed` where the question gave none."""

    limits: tuple[tuple[str, float], ...]
    field: str
    unit: str | None = None
    assumed: bool = False

    def __str__(self) -> str:
        unit = self.unit or f"times the {'upper' if self.field == 'times_high' else 'lower'} limit of normal"
        return f"{_limits(self.limits)} {unit}"


@dataclass(frozen=True)
class Term:
    """The person has a record of something."""

    meaning: Meaning
    first: bool = False
    dates: Dates | None = None
    earliest: bool = False  # the first of the records that qualify, which need not be the person's first
    history: str = ""  # the word that puts it before something else: "prior"
    days: Days | None = None  # when it lies, counted from the event that it describes
    ends: Days | None = None
    given: tuple["Test", ...] = ()  # what holds at the record itself
    when: str = ""  # `given` in words: "after stroke"
    including: "Test | None" = None  # what was recorded during a visit
    result: Threshold | None = None
    latest: bool = False  # only the latest result is compared
    times: int = 1  # on at least so many days
    as_records: bool = field(default=False, compare=False)  # "statin prescriptions", and not "statins"

    @property
    def table(self) -> str:
        """The kind of record, such as condition or drug: the first of the tables that are searched for it."""
        return self.meaning.tables[0]


@dataclass(frozen=True)
class Trait:
    """The person's age, sex, race or ethnicity. `word` is set where a word such as "adults" implies it."""

    key: str
    value: Any
    word: str = ""


@dataclass(frozen=True)
class Logic:
    op: Literal["all", "any", "not", "at_least"]
    parts: tuple["Test", ...]
    least: int = 1


Test = Term | Trait | Logic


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
    left_out: bool = False  # a thing that is excluded, with no word for people: "excluding metformin"


@dataclass(frozen=True)
class Duration:
    number: int
    unit: str


@dataclass(frozen=True)
class After:
    """Follow-up: its length, or the event that starts it. With no `test`, that event is named elsewhere."""

    duration: Duration | None = None
    test: Test | None = None
    tables: tuple[str, ...] = ()  # the kind of thing that it points back at: "after surgery"


@dataclass(frozen=True)
class Order:
    """Where a clause's records lie: before an event, or while a drug is taken."""

    word: str
    anchor: After


@dataclass(frozen=True)
class By:
    strata: tuple[str, ...]
    age_step: int | None = None
    implied: bool = False  # a trend is by year, unless the question says otherwise


@dataclass(frozen=True)
class ComparisonDesign:
    """How a comparison is to be made: "on treatment"."""

    said: str
    choice: str


Remark = Clause | Dates | After | Order | By | ComparisonDesign


@dataclass
class Question:
    kind: Literal["count", "records", "share", "prevalence", "incidence", "risk", "compare", "top", "distribution"]
    remarks: list[Remark]
    outcome: Test | None = None
    front: list[Remark] = field(default_factory=list)
    arms: tuple[Test, ...] = ()  # of a comparison: the target, then the comparator
    head: str = ""  # the word that says what is asked, where it matters: "rate", "comorbidities", "age"
    limit: int = 10  # of a top list
    at: After | None = None  # of an age: "at diagnosis"

    @property
    def all_remarks(self) -> list[Remark]:
        return self.front + self.remarks


def said(test: Test) -> str:
    """A test in words that a question could use."""
    if isinstance(test, Term):
        reason = test.including and f"with {said(test.including)}"
        return " ".join(str(part) for part in (test.meaning.name, reason, test.result, test.when) if part)
    if isinstance(test, Trait):
        ages = test.key == "age" and f"age {_limits(test.value.items())}"
        return test.word or ages or str(test.value)
    inner = [f"({said(part)})" if isinstance(part, Logic) and part.op != "not" else said(part) for part in test.parts]
    if test.op == "at_least":
        return f"at least {test.least} of {', '.join(inner)}"
    return f"not {inner[0]}" if test.op == "not" else (" and " if test.op == "all" else " or ").join(inner)


def _limits(limits: Iterable[tuple[str, float]]) -> str:
    signs = {"gt": ">", "ge": "≥", "lt": "<", "le": "≤", "eq": "="}
    return " and ".join(f"{signs[op]} {number:g}" for op, number in limits)


def names(terms: list[Term]) -> str:
    return " or ".join(dict.fromkeys(map(said, terms)))
