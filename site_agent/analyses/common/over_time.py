"""Analyses of calendar time: follow-up is cut into pieces, one for each stratum that it passes through."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

from site_agent.analyses.base import SiteAnalysis
from site_agent.analyses.common.follow_up import DEATH_UNSEEN
from site_agent.compile.anchors import Anchors
from site_agent.compile.gaps.gap import Gap
from site_agent.compile.intervals import merge
from site_agent.compile.members import followed_to, goes_past_observation, is_recurrent, members, sought_until
from site_agent.compile.mortality import last_observed, tracing
from site_agent.compile.statement import Relation
from site_agent.compile.strata import (
    at_index,
    calendar,
    captured_days,
    chosen_by_entry,
    dimensions,
    passed_through,
    split_by_age,
    split_by_calendar,
)
from site_agent.compile.tally import Dimension
from site_agent.privacy.tables import Table
from site_agent.warehouse.sql import Sql, earliest, latest, sql
from specs.analyses.common.over_time import OverTime
from specs.language.labels import STANDARD_AGES, age_labels
from specs.language.model import CALENDAR, AgeBands, Stratum
from specs.language.omop import DEMOGRAPHICS
from specs.language.structure import interval, is_death, is_population

NEGLIGIBLE_BAND = 10
T = TypeVar("T", bound=OverTime)
Breakdown = Sequence[tuple[Stratum, Dimension]]


class SiteOverTime(SiteAnalysis[T]):
    without_deaths, has_noisy_lane = DEATH_UNSEEN, True

    def demographics(self) -> list[str]:
        return ["age", "sex"] if self.analysis.standardise else []

    def gaps(self) -> list[Gap]:
        return super().gaps() + self.availability.of_persons(self.demographics())

    def breakdowns(self) -> list[Breakdown]:
        """Overall, by the study's strata, and by the bands of the standard population."""
        labels = dimensions(self.statement, interval(self.study, self.analysis))
        strata = list(zip(self.study.by, labels, strict=True))
        breakdowns: list[Breakdown] = [[], strata] if strata else [[]]
        if self.analysis.standardise:
            standard: list[tuple[Stratum, Dimension]] = [
                (AgeBands(age=STANDARD_AGES), Dimension("standard_age", "standard_age", age_labels(STANDARD_AGES))),
                ("sex", Dimension("standard_sex", "standard_sex", list(DEMOGRAPHICS["sex"]))),
            ]
            others = [pair for pair in strata if pair[1].key not in ("age", "sex")]
            breakdowns += [standard, others + standard] if others else [standard]
        return breakdowns

    def table(self, strata: Breakdown, spread: int, adds_up: bool) -> Table:
        """Standard bands are only added up, so a small one matters less than a small stratum does."""
        table = Table(spread, adds_up=adds_up)
        return replace(table, negligible=NEGLIGIBLE_BAND) if self.is_standard(strata) else table

    def is_standard(self, strata: Breakdown) -> bool:
        return any(cut.key in self.analysis.groupings for _, cut in strata)

    def at_once(self, strata: Breakdown) -> int:
        """The most strata that one person is in on one day, through entries that are in different groups."""
        return chosen_by_entry(strata) if is_recurrent(self.statement) else 1

    def most_strata(self, strata: Breakdown, days: int) -> int:
        """The most that one person is in, if they are followed within so many days."""
        has_several = is_recurrent(self.statement) or is_population(self.study.cohort)
        return (chosen_by_entry(strata) if has_several else 1) * passed_through(strata, days)

    def captured_days(self) -> int:
        """The days within which a person is followed, but for the few who are observed before or after the capture."""
        period = interval(self.study, self.analysis)
        traced = (
            tracing(self.statement.local).until if goes_past_observation(self.study, self.analysis.outcome) else None
        )
        return captured_days(self.statement, period, traced)

    def pieces(
        self,
        strata: Breakdown,
        window: Callable[[Anchors], tuple[Sql, Sql | None]],
        trim: Callable[[Relation], Relation] = lambda spells: spells,
        point: bool = False,
    ) -> Relation:
        """`window` gives an entry's first counted day, and any last. With `point`, only an interval's first does."""
        statement, anchors = self.statement, members(self.statement, "time")
        first, last = self.span()
        if point and not any(one in CALENDAR for one, _ in strata):
            last = first
        opens, closes, takes_part = self._followed(anchors, *window(anchors))
        at_entry = [(one, cut) for one, cut in strata if not (one in CALENDAR or isinstance(one, AgeBands))]
        fixed = {cut.column: at_index(anchors, one) for one, cut in at_entry}
        keep = ["person_id", "record_id"]
        spells = anchors.select(
            "spells", takes_part, keep, start_date=latest(opens, first), end_date=earliest(closes, last), **fixed
        )
        spells = statement.where(spells, sql("start_date <= end_date"))
        if is_recurrent(statement):
            spells = merge(statement, spells, by=["person_id", *fixed])
        spells = trim(spells)
        for stratum, cut in strata:
            if isinstance(stratum, str) and stratum in CALENDAR:
                spans = calendar(statement, stratum, interval(self.study, self.analysis))
                spans = [(start, start if point else end) for start, end in spans]
                spells = split_by_calendar(statement, spells, cut.column, spans)
        for stratum, cut in strata:
            if isinstance(stratum, AgeBands):
                spells = split_by_age(statement, spells, cut.column, stratum)
        return spells

    def history(self) -> Relation:
        """The records of the outcome that start during observation, and any death."""
        statement, outcome = self.statement, self.analysis.outcome

        def observed() -> Relation:
            rows = statement.events(outcome)
            if is_death(statement.study, outcome):
                return rows
            return statement.where(statement.observed(rows), sql("observation_start IS NOT NULL"))

        return statement.once(("history", outcome), observed)

    def onsets(self) -> Relation:
        template = "SELECT person_id, MIN(start_date) AS start_date FROM :rows GROUP BY person_id"
        key = "onsets", self.analysis.outcome
        return self.statement.once(key, lambda: self.statement.make("onsets", template, rows=self.history()))

    def bridges_periods(self) -> bool:
        """Whether one entry is followed through all later observation periods, since a death in any of them counts."""
        return goes_past_observation(self.study, self.analysis.outcome) and not is_population(self.study.cohort)

    def _followed(self, anchors: Anchors, opens: Sql, closes: Sql | None) -> tuple[Sql, Sql, Sql]:
        """An entry's first day, its last, and whether it takes part. Tracing deaths adds time, but never a person."""
        first, last = self.span()
        deadline = earliest(closes, last) if closes or last else None
        observed = last_observed(anchors) if self.bridges_periods() else None
        # In a population, a death after observation belongs to the person's last period alone.
        is_last = sql(":x = 1", x=anchors.period("is_last")) if is_population(self.study.cohort) else sql("1 = 1")
        until = earliest(sought_until(anchors, self.analysis.outcome, deadline, is_last, observed=observed), closes)
        return opens, until, sql(":last >= :opens", last=followed_to(anchors), opens=latest(opens, first))
