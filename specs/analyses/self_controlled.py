"""`self_controlled`: the rate of an outcome just after an exposure, against the same persons' other time."""

from collections.abc import Iterator
from itertools import combinations
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import AfterValidator, Discriminator, Field, Tag, model_validator

from specs.analyses.common.follow_up import forward
from specs.errors import Fault, Place
from specs.language.model import EVERYONE, Analysis, Quantity, Study
from specs.language.model.base import Days, EventName, Node, SignedDays
from specs.language.model.strata import rising
from specs.language.readback.names import Names
from specs.language.readback.words import days, listed
from specs.language.structure import is_death, leaves
from specs.protocol.quantities import FIT, MEMBERS

# MEMBERS are the cases. These two count, of those who have both time in a window and control time, the persons with an
# outcome in each.
IN_WINDOW, IN_CONTROL = Quantity("in_window", ("window",)), Quantity("in_control", ("window",))
# Each window has two cells of FIT, told apart by `coefficient`, and at most one of them holds a number. RATIO is the
# log rate ratio. Where that could give a small count away, ODDS is the log of IN_WINDOW over IN_CONTROL that is to be
# expected, less the log rate ratio: what the window's length, age and season account for. Its variance is that
# which comes of estimating the last two.
RATIO, ODDS = "ratio", "odds"
ENDING = Quantity("ending")  # cases with an outcome in the LAST_DAYS before they die or their observation ends
ENDING_BY_CHANCE = Quantity("ending_by_chance")  # the cases again. Sum: each one's chance of that, as a percentage
LAST_DAYS = 30
_BEFORE = 28

_RiskWindow = Annotated[tuple[Days, Days], AfterValidator(forward)]
_Cuts = Annotated[tuple[Days, ...], Field(max_length=40), AfterValidator(rising)]


class Span(NamedTuple):
    """Days from the start of an exposure, with both ends included."""

    first: int
    last: int

    @property
    def length(self) -> int:
        return self.last - self.first + 1

    @property
    def label(self) -> str:
        return f"day {self.first}" if self.first == self.last else f"days {self.first} to {self.last}"


class AgeCuts(Node):
    """The ages at which a new band begins."""

    years: _Cuts = ()
    days: _Cuts = ()

    @model_validator(mode="after")
    def _one_unit(self) -> Self:
        if bool(self.years) == bool(self.days):
            raise ValueError("needs either `years` or `days`")
        return self


_Age = Annotated[
    Annotated[bool, Tag("bool")] | Annotated[AgeCuts, Tag("AgeCuts")],
    Discriminator(lambda value: "bool" if isinstance(value, bool) else "AgeCuts"),
]


class SelfControlled(Analysis):
    """A case series: each case's rate in `days` after an exposure, against the rest of their time in the cohort.

    With `control`, it is against that window alone, which is the risk-interval design.
    """

    kind: Literal["self_controlled"]
    exposure: EventName
    outcome: EventName
    days: _RiskWindow = Field(description="The risk window, in days from the start of each exposure.")
    other_windows: Annotated[tuple[_RiskWindow, ...], Field(max_length=8)] = ()
    control: Annotated[tuple[SignedDays, SignedDays], AfterValidator(forward)] | None = None
    before: Days | None = Field(None, description="Days before exposure that get a ratio of their own; 28 by default.")
    age: _Age = Field(True, description="A smooth curve by default, or bands, or false.")
    season: bool = True
    recurrent: bool = Field(False, description="Whether every day with the outcome counts, and not only the first.")

    quantities = (MEMBERS, IN_WINDOW, IN_CONTROL, FIT, ENDING, ENDING_BY_CHANCE)
    groupings = ("window", "coefficient")

    @model_validator(mode="after")
    def _apart(self) -> Self:
        for one, other in combinations([*self.risk_windows, *self._control, *filter(None, [self.window_before])], 2):
            if one.first <= other.last and other.first <= one.last:
                mend = "; give a shorter `before`" * (other == self.window_before)
                raise ValueError(f"the windows of {one.label} and {other.label} overlap{mend}")
        return self

    @property
    def _control(self) -> list[Span]:
        return [Span(*self.control)] if self.control else []

    @property
    def risk_windows(self) -> list[Span]:
        return [Span(*one) for one in (self.days, *self.other_windows)]

    @property
    def window_before(self) -> Span | None:
        return Span(-self.before, -1) if self.before else None

    @property
    def windows(self) -> list[Span]:
        """All that get a ratio. With `before`, so do the days from the exposure until the first window opens."""
        if not self.window_before:
            return self.risk_windows
        opens = min(max(one.first, 0) for one in (*self.risk_windows, *self._control) if one.last >= 0)
        return [*self.risk_windows, *[Span(0, opens - 1)] * (opens > 0), self.window_before]

    @property
    def least_cells(self) -> int:
        return 1 + 4 * len(self.windows)

    def with_defaults(self, study: Study, place: Place) -> Self:
        room = [max(-1 - one.last, 0) for one in self._control if one.first < 0]
        return self.replace(before=min([_BEFORE, *room]) if self.before is None else self.before)

    def check(self, study: Study, place: Place) -> None:
        if is_death(study, self.outcome):
            why = "death ends observation, so nobody can be their own control for it"
            raise Fault((*place, "outcome"), why, "Use `compare`, with a comparator arm.")
        outcome, cohort = leaves(study, study.events[self.outcome]), study.cohort
        if study.events[self.exposure] == study.events[self.outcome]:
            raise Fault((*place, "outcome"), "the exposure and the outcome are the same", "Name two event sets.")
        ends = [*cohort.exit.censor, *filter(None, [cohort.exit.end_of])] if cohort.exit else []
        for name in (*cohort.sources, *ends):
            if name == self.outcome or any(leaf in outcome for leaf in leaves(study, study.events[name])):
                why = f"the cohort's time begins or ends with '{name}', so the outcome decides which days are observed"
                raise Fault((*place, "outcome"), why, "Use `cohort: {entry: everyone}`: the analysis finds the cases.")

    @property
    def design(self) -> str:
        return "self-controlled risk interval" if self.control else "self-controlled case series"

    @property
    def adjusted_for(self) -> list[str]:
        return ["age"] * bool(self.age) + ["season"] * self.season

    def words(self, study: Study) -> str:
        names = Names(study)
        against = Span(*self.control).label if self.control else "the rest of their time in the cohort"
        terms = [self._age_words()] * bool(self.age) + ["season"] * self.season
        text = (
            f"A {self.design}: the rate of {names.event(self.outcome)} on "
            f"{listed(one.label for one in self.risk_windows)} after each start of {names.event(self.exposure)}, "
            f"against the same persons' rate in {against}. "
            + (f"Adjusted for {listed(terms)}. " if terms else "Not adjusted for age or season. ")
            + ("Every day on which it starts counts." if self.recurrent else "Only a first-ever record counts.")
        )
        if apart := self.windows[len(self.risk_windows) :]:
            text += f" Kept out of the control time, with a ratio apart: {listed(one.label for one in apart)}."
        return text

    def _age_words(self) -> str:
        if not isinstance(self.age, AgeCuts):
            return "age (a smooth curve)"
        cuts = listed(map(str, self.age.years or self.age.days))
        return f"age (new bands at {cuts} {'years' if self.age.years else 'days'})"

    def rules(self, study: Study) -> Iterator[str]:
        periods = " in every observation period," * (study.cohort.entry == EVERYONE)
        yield f"A case is observed for all their time in the cohort,{periods} also after the outcome."
        yield "Day 0 is the day on which an exposure starts. One outside the cohort's time still opens its windows."
        yield "Where exposures' windows overlap, a risk window comes first, and of two, that of the later exposure."
        if not self.recurrent:
            yield "A person whose first observed record of the outcome precedes their time in the cohort is no case."
        if self.adjusted_for:
            yield f"The effects of {listed(self.adjusted_for)} are fitted at each site, on all its cases' time."
        yield f"An outcome is taken to end observation if that ends, or the person dies, within {days(LAST_DAYS)}."
