"""`incidence` at the hub."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, partial
from typing import Any, ClassVar

from fedcli.analyses.base import Decision
from fedcli.analyses.common.decisions import follow_up_lengths
from fedcli.analyses.common.distortions import MOST_AFFECTED, Distortion, without_spoilt
from fedcli.analyses.common.outdated import untraced_survivors
from fedcli.analyses.common.over_time import TOO_FEW_IN_BANDS, PooledOverTime
from fedcli.analyses.common.yearly_change import METHOD, YearlyChange
from fedcli.answers import described
from fedcli.pool.released import Released, Stratum
from fedcli.report.blocks import Block
from fedcli.report.covered import days_at
from fedcli.report.forest import overall_and_strata, share_by_site
from fedcli.report.methods import PLACED_BY_CURVE
from fedcli.rows import Row
from fedcli.stats.rates import RATE, CountRatio, ratios
from fedcli.stats.statistic import with_influence
from specs.analyses.incidence import Incidence
from specs.language.model import EventSet, Study
from specs.language.omop import TABLES
from specs.protocol.cells import Cell
from specs.protocol.counts import SURE
from specs.protocol.quantities import CAPPED, CASES, MEMBERS


class PooledIncidence(PooledOverTime[Incidence]):
    frequency, scale, partner_measures = "rate", RATE, ("rate",)
    why_no_estimate: ClassVar = {"standardised_rate": TOO_FEW_IN_BANDS}
    design = "cohort"
    methods = (
        (
            "standardised_rate",
            "Rates were directly standardised by ten-year age band and sex, with Fay and Feuer's intervals.",
        ),
        ("standardised_rate", PLACED_BY_CURVE),
        METHOD,
    )

    def occurrence(self, cells: Released, stratum: Stratum) -> dict[str, CountRatio]:
        return cells.rates(stratum, recurrent=self.analysis.washout is not None, most=self._most_cases)

    @cached_property
    def _most_cases(self) -> dict[str, int]:
        """By site, the cases that one person has time for, a washout apart, in its part of the period."""
        most = {}
        for name, site in described(self.answers).items():
            if site.covers:
                (first, last), (opens, closes) = site.covers, days_at(site, self.period)
                span = min(last, closes or last) - max(first, opens or first)
                most[name] = max(span.days, 0) // ((self.analysis.washout or 0) + 1) + 1
        return most

    def crude_rows(self, cells: Released, stratum: Stratum) -> list[Row]:
        """Recurrent cases have far more noise than the persons who have them, and cannot be fewer than those."""
        rows = super().crude_rows(cells, stratum)
        if stratum or not self.analysis.event_cap or not any(row.count_sd for row in rows):
            return rows
        statistic, persons = cells.statistic(self.frequency, {}), cells.rates({}, recurrent=False)
        floors = {_place(row): row for row in with_influence(statistic, persons, partial(ratios, scale=RATE))}
        return [_no_lower(row, floors.get(_place(row))) if row.count_sd else row for row in rows]

    def pool(self, cells: Released) -> Iterator[Row]:
        cut = _cut_events(self.analysis.cap, cells)
        for stratum in cells.strata():
            yield from without_spoilt(cells, self.crude_rows(cells, stratum), cut)
            yield from cells.total_rows("at_risk", stratum, MEMBERS, "persons")
        yield from without_spoilt(cells, self.standardised_rows(cells), cut)
        yield from self.yearly_rows(cells)

    def yearly_rows(self, cells: Released) -> Iterator[Row]:
        if not self.is_capped(CASES):
            recurs = self.analysis.washout is not None
            yield from YearlyChange(self, cells, self.occurrence).rows(binomial=False, same_persons=recurs)

    def caveats(self, cells: Released) -> Iterator[str]:
        yield from super().caveats(cells)
        row = self.found.common("rate")
        if self.analysis.event_cap and row and row.count_sd and row.count_sd * SURE > (row.count or 0):
            yield (
                f"the cases are few beside their noise, which grows with the `cap` of {self.analysis.cap:,} cases a "
                "person. A lower `cap` gives less, and first cases alone (no `washout`) the least."
            )

    def blocks(self) -> Iterator[Block]:
        yield from overall_and_strata(self.found, "rate", ["Cases", "Person-years", "Rate (95% CI)"])
        yield from share_by_site(self.found, "at_risk", "Persons at risk")
        yield from self.standardised_blocks()

    def decisions(self) -> Iterator[Decision]:
        return follow_up_lengths(self.study, self.analysis.days)

    def faults_then(self, cells: list[Cell]) -> Iterator[str]:
        if self.analysis.washout is not None and _may_last(self.study, self.study.events[self.analysis.outcome]):
            yield "counts a `washout` from an outcome's start, and not from its end"
        yield from untraced_survivors(self.study, self.outcomes)

    def wording_then(self) -> dict[str, str]:
        return {r"(?<=after each record) ends": "", r"^Nobody is at risk while a record .*": ""}


def _place(row: Row) -> tuple[str | None, ...]:
    return row.site, row.pooling, row.stratum.get("without")


def _no_lower(row: Row, floor: Row | None) -> Row:
    if not floor or floor.estimate is None or floor.ci_low is None:
        return row
    # Twice as far down as its own limit, or the two lower limits together would miss more often than one may.
    least = {"estimate": floor.estimate, "ci_low": 2 * floor.ci_low - floor.estimate}
    least |= {"ci_high": floor.ci_high or 0, "pi_high": floor.pi_high or 0}
    raised: dict[str, Any] = {
        name: max(own, one) for name, one in least.items() if (own := vars(row)[name]) is not None
    }
    return replace(row, **raised)


def _cut_events(cap: int, cells: Released) -> Distortion:
    """The cases of those who surely had more than the cap. Nothing tells how many more."""
    why = f"over {MOST_AFFECTED:.0%} of the cases are of persons with more than the `cap` of {cap:,}"
    affected = {site: cap * cell.persons.if_sure for site, cell in cells.cells(CAPPED, CAPPED.at(CASES.name)).items()}
    whole = {site: max(cell.size.least, 0) for site, cell in cells.cells(CASES, {}).items()}
    return Distortion(f"{why}, so there is no rate. Raise the `cap`.", affected, whole)


def _may_last(study: Study, events: EventSet) -> bool:
    """Whether an event of the set can end after the day on which it starts."""
    if events.episodes:
        return True
    if events.shift:
        return events.shift.start != events.shift.end
    if events.exit or events.atlas_ends or not (events.table or events.sources):
        return True
    lasting = any(TABLES[table].end for table in events.table)
    return lasting or any(_may_last(study, study.events[name]) for name in events.sources)
