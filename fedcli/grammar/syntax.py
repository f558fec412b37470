"""What a question says, after it is read and before it becomes a spec."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from fedcli.grammar.pieces import Span, Unclear
from fedcli.grammar.terms import Meaning
from specs.language.model import CALENDAR

OF_STAYS = ("readmission", "in_hospital")  # the changes that a hospital stay comes to

Days = tuple[int | str | None, int | str | None]


class Amount(NamedTuple):
    number: float
    unit: str  # of a result or a time; `times_high` or `times_low` for a normal limit; `age`; `times`; or none


@dataclass(frozen=True)
class Dates:
    said: str
    start: str | None
    end: str | None
    others: tuple["Dates", ...] = ()  # "in 2010 or 2012"
    back: int = 0  # the days of "in the past year"

    def criterion(self, reaching: bool = False) -> dict[str, Any]:
        """For a record that starts on one of these days, or is `reaching` into them."""
        own: dict[str, Any] = {}
        for fact, op, day in (("end_date" if reaching else "date", "ge", self.start), ("date", "le", self.end)):
            own |= {fact: own.get(fact, {}) | {op: day}} if day else {}
        return {"any": [own, *(other.criterion(reaching) for other in self.others)]} if self.others else own

    def period(self) -> dict[str, str]:
        if self.others:
            raise Unclear(f"Could not place '{self.said}' as one period.", "Ask about each, or 'by year'.")
        return {key: day for key, day in (("from", self.start), ("to", self.end)) if day}


@dataclass(frozen=True)
class Threshold:
    """A threshold on a test. Its unit is `assumed` where the question gave none."""

    limits: tuple[tuple[str, float], ...]
    field: str
    unit: str | None = None
    assumed: bool = False


@dataclass(frozen=True)
class Tie:
    """Where a record lies beside another event. With no `anchor`, that event is named elsewhere in the question."""

    # before, after, while or at; with: after, or on its day; around: on either side; within: no direction is given
    how: str
    days: int | None = None
    anchor: "Test | None" = None
    tables: tuple[str, ...] = ()  # the kind of event that it points back at: "after surgery"
    span: Span = field(default=(0, 0), compare=False)
    least: int = 0  # the fewest days between them

    def joined(self, other: "Tie | None") -> "Tie":
        """Makes one window of "30-day mortality" and "after a stroke"."""
        if not other:
            return self
        hows, tables = {self.how, other.how} - {"within"}, self.tables or other.tables
        two_windows = len({self.days, other.days} - {None}) > 1
        two_orders = len(hows - {"while"}) > 1 or ("while" in hows and ("before" in hows or tables))
        if two_windows or two_orders or (self.anchor and other.anchor):
            raise Unclear("Could not place two windows or orders on one event.", "Keep one.")
        how = "while" if "while" in hows else min(hows, default="within")
        days, least = self.days or other.days, self.least or other.least
        return Tie(how, days, self.anchor or other.anchor, tables, other.span, least)


@dataclass(frozen=True)
class Term:
    """The person has a record of something."""

    meaning: Meaning
    # state or now: "have", "with", "on"; active or recent: lately; ever: it happened; recorded: "diagnosed with";
    # lifetime: at any time, in so many words; prior or later: before or after the question's other event
    when: str = "state"
    new: bool = False  # the first record, after a washout
    first: bool = False
    dates: Dates | None = None
    tie: Tie | None = None
    lasted: int = 0  # for at least so many days
    including: "Test | None" = None  # what was recorded during a visit
    result: Threshold | None = None
    latest: bool = False  # only the latest result is compared
    times: int = 1  # on at least so many days
    change: str = ""  # the end of a course or stay (stop), a switch to it, or a readmission
    replaces: "Test | None" = None  # of a switch
    # These place it in time. timing.py and ties.py work them out from the above.
    days: Days | None = None  # when it starts, counted from the event that it describes
    ends: Days | None = None
    reaching: bool = False  # into its dates, whenever it started
    in_courses: bool = False  # refills are joined
    earliest: bool = False  # the first of the records that qualify, which need not be the person's first
    given: tuple["Test", ...] = ()  # what holds at the record itself
    timed: str = ""  # all this in words: "while on warfarin"
    counted: str = field(default="", compare=False)  # records or cases, if the words say so; or persons: "diabetics"
    span: Span = field(default=(0, 0), compare=False)

    @property
    def table(self) -> str:
        """The kind of record, such as condition or drug: the first of the tables that are searched for it."""
        return self.meaning.tables[0].removesuffix("_detail")

    @property
    def course(self) -> str:
        return self.meaning.course

    @property
    def is_first(self) -> bool:
        """Whether only the person's first record counts, with or without a washout."""
        return self.first or self.new

    @property
    def back(self) -> int:
        """The days of "in the past year", or 0."""
        return self.dates.back if self.dates else 0


@dataclass(frozen=True)
class Trait:
    """The person's age, sex, race or ethnicity, or being alive. `word` is set where "adults" or the like implies it."""

    key: str
    value: Any
    word: str = field(default="", compare=False)


@dataclass(frozen=True)
class Logic:
    op: Literal["all", "any", "not", "at_least"]
    parts: tuple["Test", ...]
    least: int = 1


Test = Term | Trait | Logic


@dataclass
class Question:
    """The slots that a question fills, in any order."""

    kind: str = ""  # count, records, share, prevalence, incidence, rate, risk, compare, top, mean or table
    people: list[Test] = field(default_factory=list)  # who is studied
    asked: list[Test] = field(default_factory=list)  # what is asked of them
    tense: str = "present"  # of the main verb
    period: Dates | None = None
    window: Tie | None = None  # where nothing is `asked` that it could go with
    by: list[str] = field(default_factory=list)
    age_step: int | None = None
    groups: tuple[Test, ...] = ()  # "A versus B": strata, or the arms of a comparison
    measure: str = ""  # of a mean, if it is no test: age, treatment, stay, adherence, wait or each
    listed: tuple[str, ...] = ()  # the tables of a top list
    limit: int = 10
    model: str = ""  # a regression's, which may be `any`; or a self-controlled `series` or `interval`
    covariates: list[Term | str] = field(default_factory=list)
    controls: list[Term] = field(default_factory=list)  # negative ones
    options: set[str] = field(default_factory=set)
    only: tuple[str, ...] = ()  # sites
    without: tuple[str, ...] = ()

    @property
    def tests(self) -> list[Test]:
        return self.people + self.asked

    @property
    def about(self) -> list[Test]:
        return self.asked or self.people

    @property
    def cases(self) -> list[Term]:
        """What is asked, if that is "X" or "X or Y"."""
        if len(self.asked) != 1:
            return []
        [test] = self.asked
        parts = list(test.parts) if isinstance(test, Logic) and test.op == "any" else [test]
        terms = [part for part in parts if isinstance(part, Term)]
        return terms if terms == parts else []

    @property
    def calendar(self) -> str:
        """The unit of calendar time that it is broken down by, if any."""
        return next((unit for unit in self.by if unit in CALENDAR), "")
