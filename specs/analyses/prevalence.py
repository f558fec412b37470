"""`prevalence`: the share of those observed who have a condition, over a period or on a day."""

from collections.abc import Iterator
from typing import Literal, Self

from pydantic import Field

from specs.analyses.common.over_time import HISTORY, OverTime
from specs.errors import Fault, Place
from specs.language.model import CALENDAR, OnDate, Period, Quantity, Study
from specs.language.model.base import Days
from specs.language.readback.names import Names
from specs.language.readback.words import days, during
from specs.protocol.quantities import CAPPED, CASES, MEMBERS

# With `standardise`, over a period. Sum: the age bands in which each person is a case
BANDED_CASES = Quantity("banded_cases")


class Prevalence(OverTime):
    """Of those observed in an interval (`point`: on its first day), the share with a record by its end."""

    kind: Literal["prevalence"]
    point: bool = False
    lookback: Days | None = Field(None, description="Days before the interval; all history by default.")

    quantities = (MEMBERS, CASES, BANDED_CASES, CAPPED)

    @property
    def reads_ends(self) -> bool:
        return self.lookback is not None

    def with_defaults(self, study: Study, place: Place) -> Self:
        if isinstance(entry := study.cohort.entry, OnDate) and not (self.period or study.period):
            # Who entered before the date was not observed again by then, so up to it each is followed for one day.
            first = entry.date if entry.within == 1 else None
            return self.replace(
                period=Period.model_validate({"from": first, "to": entry.date}), point=self.point and bool(first)
            )
        return self

    def is_at_entry(self, study: Study) -> bool:
        """Whether each member of a cohort that enters `within` some days is judged on their entry day alone."""
        cohort, entry = study.cohort, study.cohort.entry
        if not (isinstance(entry, OnDate) and entry.within > 1 and self.period) or cohort.shift:
            return False
        return (self.period.from_, self.period.to) == (None, entry.date)

    def check(self, study: Study, place: Place) -> None:
        period = self.period or study.period
        if self.point and not (period and period.from_):
            raise Fault(place, "a point prevalence needs its day", "Add period: {from: DATE}.")

    def words(self, study: Study) -> str:
        outcome, period = Names(study).one(self.outcome), self.period or study.period
        when = f" {during(period)}" if period else ""
        if self.is_at_entry(study):
            kind, who, until, since = "Point", "on their index date", "that day", "it"
        elif self.point:
            which = "each interval" if any(one in CALENDAR for one in study.by) else "the period"
            who = when.strip() if period and period.from_ == period.to else f"on the first day of {which}{when}"
            kind, until, since = "Point", "that day", "it"
        else:
            kind, who, until, since = "Period", f"on any day{when}", "their last such day", "their first"
        if self.lookback == 0:
            case = f"with {outcome} {'on that day' if kind == 'Point' else 'on any of those days'}"
        elif self.lookback:
            case = f"with {outcome} by {until}, ending no more than {days(self.lookback)} before {since}"
        elif study.events[self.outcome].entry:  # its own criteria say how far back they look
            case = f"who have entered {outcome} by {until}"
        else:
            case = f"with {outcome} by {until}, however long ago"
        return f"{kind} prevalence: of the persons followed {who}, the share {case}.{self.standard_words}"

    def rules(self, study: Study) -> Iterator[str]:
        yield from self.entries_rule(study)
        yield HISTORY
