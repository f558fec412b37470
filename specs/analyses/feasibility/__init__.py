"""`feasibility`: how many patients each site has for a trial, and how fast it could recruit."""

import datetime
from collections.abc import Iterator
from typing import Annotated, Literal, Self

from pydantic import Field

from specs.analyses.feasibility.cells import QUANTITIES
from specs.analyses.feasibility.criteria import MONTHS, looks_ahead
from specs.analyses.feasibility.moving_dates import recent_entry, with_moving_windows
from specs.errors import Fault, Place
from specs.language.model import EVERYONE, CohortAnalysis, EventSet, Node, OnDate, Step, Study, fixed
from specs.language.model.base import DATA_END, MAX_DAYS, EventName, Number, Text, When, origin_of
from specs.language.readback.criteria import criterion_text
from specs.language.readback.events import step_text
from specs.language.readback.names import Names
from specs.language.readback.words import ENTRY, SCREEN, days, listed, number
from specs.language.structure import reachable

_VISITS = "any_visit"
_YEARS = range(1900, 3000)
_Span = Annotated[int, Field(strict=True, ge=1, le=3653)]


class NotAssessed(Node):
    """A line of a trial's criteria that the cohort leaves out, wholly or in part."""

    line: Text
    reason: Text
    kept: Text | None = Field(None, description="The name of the criterion that holds a part of it.")

    @property
    def words(self) -> str:
        return f"{self.line} — {f'Only “{self.kept}” is assessed. ' * bool(self.kept)}{self.reason}"


class Feasibility(CohortAnalysis):
    """Who is eligible for a trial on a screening `date`, among the living who were recently seen.

    With `entry: everyone` the criteria are about that date; with an event, about an entry on or before it.
    """

    kind: Literal["feasibility"]
    date: When | None = Field(None, description="Today by default.")
    seen_by: EventName | None = Field(None, description="The events that count as being seen; any visit by default.")
    seen_within: _Span = 365
    entered_within: _Span | None = Field(None, description="An entry event is at most so many days old at screening.")
    target: Annotated[int, Field(strict=True, ge=1, le=10**9)] | None = None
    enrolling: Annotated[Number, Field(ge=1e-6, le=1, description="The share of eligible patients who enrol.")] = 1
    outcome: EventName | None = Field(None, description="An outcome that a site must record.")
    follow_up: _Span = 365
    count_only: bool = Field(False, description="Only the eligible and their funnel, which costs far less allowance.")
    not_assessed: tuple[NotAssessed, ...] = Field((), description="With any, the count is an upper bound.")

    quantities = QUANTITIES

    @property
    def date_asked(self) -> datetime.date:
        """A site whose data end before this date screens at their end."""
        assert self.date
        return fixed(self.date)

    @property
    def dispensable(self) -> tuple[str, ...]:
        """That a site does not record the trial's outcome is a finding."""
        return (self.outcome,) if self.outcome else ()

    def as_sent(self) -> Self:
        return self.replace(not_assessed=())

    def assessed(self, study: Study) -> str:
        """Such as "6 of 15 criteria", or nothing if every criterion is assessed."""
        if not self.not_assessed:
            return ""
        parts = sum(
            bool(line.name) and any(line.name == one.kept for one in self.not_assessed) for line in study.cohort.where
        )
        whole = len(study.cohort.where) + bool(study.cohort.sources) - parts
        return f"{whole} of {whole + len(self.not_assessed)} criteria" + f" and part of {parts} more" * bool(parts)

    def with_implied(self, study: Study) -> Study:
        """Writes out the screening date, and what counts as being seen."""
        if len(study.analyses) > 1:
            problem = "`feasibility` has its own attrition, so it stands alone"
            raise Fault(("analyses",), problem, "Write a second spec.")
        cohort, events, date = study.cohort, study.events, self.date or "today"
        if isinstance(cohort.entry, OnDate):
            if self.date not in (None, cohort.entry.date):
                raise Fault(("analyses", 0, "date"), "it is not the cohort's entry date", "Keep one of the two.")
            if cohort.entry.within > 1:
                raise Fault(("cohort", "entry", "within"), "`feasibility` screens on one day", "Use its `seen_within`.")
            date, cohort = cohort.entry.date, cohort.replace(entry=EVERYONE)
        date = "today" if date == DATA_END else date  # on which each site screens anyway
        if origin_of(date) == DATA_END:
            raise Fault(("analyses", 0, "date"), f"a site cannot screen on {date}", "Give a day, or `data_end` itself.")
        if not (seen_by := self.seen_by):
            seen_by, visits = _VISITS, EventSet(table=("visit",))
            while events.get(seen_by, visits) != visits:
                seen_by += "_2"
            events = events | {seen_by: visits}
        return study.replace(cohort=cohort, events=events, analyses=(self.replace(date=date, seen_by=seen_by),))

    def before_resolving(self, study: Study) -> Study:
        """Relative dates in the criteria move with a relative screening date. With a stated one, nothing moves."""
        if not isinstance(self.date, str):
            return study
        if not study.cohort.sources:
            return with_moving_windows(study, self.date)
        if not (recent := recent_entry(study.cohort, self.date)):
            return study
        within = min(recent[1], self.entered_within or MAX_DAYS)
        return study.replace(cohort=recent[0], analyses=(self.replace(entered_within=within),))

    def check(self, study: Study, place: Place) -> None:
        if study.by:
            raise Fault(("by",), "`feasibility` has no strata", "Remove `by`, or add the group as a criterion.")
        if study.period:
            mend = "Give it a `date`, or bound the entry's `date`."
            raise Fault(("period",), "`feasibility` is about one date", mend)
        if isinstance(self.date, datetime.date) and self.date.year not in _YEARS:
            raise Fault((*place, "date"), f"{self.date} is too far away", "Choose a nearer date.")
        cohort = study.cohort
        if self.entered_within and not cohort.sources:
            raise Fault((*place, "entered_within"), "there is no entry event", "Give the criterion a window.")
        for key in ("pick", "exit", "shift", "episodes", "intersect", "subtract"):
            if getattr(cohort, key) not in (None, (), "first", "last", "all"):
                mend = "Remove it, or name this cohort under `events` and require it with `has`."
                raise Fault(("cohort", key), "`feasibility` asks only who meets the criteria", mend)
        for n, line in enumerate(cohort.where if cohort.entry == EVERYONE else ()):
            if any(map(looks_ahead, reachable(study, line, sections=("variables",)))):
                mend = "Close its window by then, as in days: [null, 0]."
                raise Fault(("cohort", "where", n), "it looks past the screening date", mend)
            if any(isinstance(node, EventSet) and node.pick == "last" for node in reachable(study, line)):
                mend = "Use a variable with `take: last` and days: [null, 0]."
                raise Fault(("cohort", "where", n), "`pick: last` may find a record after a screening date", mend)

    def steps(self, study: Study) -> list[Step]:
        return ["seen", "entry", *study.cohort.where] if study.cohort.sources else ["seen", *study.cohort.where]

    def step_words(self, study: Study) -> list[str]:
        assert self.seen_by
        names, cohort = Names(study), study.cohort
        seen = f"alive, and observed with {names.one(self.seen_by)} in the past {days(self.seen_within)}"
        criteria = [criterion_text(names, line, ENTRY if cohort.sources else SCREEN) for line in cohort.where]
        return [seen, step_text(names, "entry"), *criteria] if cohort.sources else [seen, *criteria]

    def cohort_words(self, study: Study) -> str:
        entry = study.cohort.sources
        when = f"at most {days(self.entered_within)} before then" if self.entered_within else "by then"
        about = f"any {Names(study).event(entry[0])} {when}, on the index date" if entry else "that date"
        return (
            "patients who are alive on the screening date, and were recently seen. "
            f"That is {self.date}, or the end of a site's data if they end earlier. The criteria are about {about}."
        )

    def words(self, study: Study) -> str:
        if self.count_only:
            return "Feasibility: only the eligible patients."
        parts = ["the eligible patients, also with each criterion left out"]
        parts.append(f"those newly eligible in each of {MONTHS} months")
        if self.target:
            parts.append(f"the months needed to recruit {self.target:,}, if {number(self.enrolling * 100)}% enrol")
        outcome = [f"records {Names(study).subject(self.outcome)}"] if self.outcome else []
        follows = f"follows patients for {days(self.follow_up)}"
        checks = ["uses the codes and tests", *outcome, follows, "has fresh data"]
        return f"Feasibility: {'; '.join(parts)}; and whether each site {listed(checks)}."

    def rules(self, study: Study) -> Iterator[str]:
        if assessed := self.assessed(study):
            yield f"The count is an upper bound, on {assessed}."
        if not self.count_only:
            yield "Newly eligible means eligible for the first time in the site's data, on any day of that month."
        yield "No criterion's window reaches past the screening date."


def screening(study: Study) -> Feasibility | None:
    """The study's feasibility analysis, if it is one."""
    return next((one for one in study.analyses if isinstance(one, Feasibility)), None)
