"""`prevalence` at the hub."""

from collections.abc import Iterator
from dataclasses import replace
from typing import ClassVar

from fedcli.analyses.base import Decision
from fedcli.analyses.common.decisions import YEAR, observed_for, observed_lines, sources_of, with_criteria, with_keys
from fedcli.analyses.common.over_time import TOO_FEW_IN_BANDS, PooledOverTime
from fedcli.analyses.common.yearly_change import METHOD, YearlyChange
from fedcli.pool.caveats import HIDDEN
from fedcli.pool.released import Released, Stratum
from fedcli.report import numbers
from fedcli.report.blocks import Block
from fedcli.report.forest import overall_and_strata
from fedcli.report.methods import PLACED_BY_CURVE, PROPORTIONS
from fedcli.rows import Row
from fedcli.stats.rates import PROPORTION, CountRatio, summed
from fedcli.stats.standardisation import Bands
from specs.analyses.prevalence import BANDED_CASES, Prevalence
from specs.language.model import CALENDAR, EVERYONE, Period
from specs.protocol.quantities import CASES, MEMBERS

_HISTORY_GROWS = (
    "any earlier record makes a case, so the prevalence also rises as the sites' records grow longer. A `lookback` "
    "gives each year the same history."
)


class PooledPrevalence(PooledOverTime[Prevalence]):
    frequency, scale, partner_measures = "prevalence", PROPORTION, ("prevalence",)
    why_no_estimate: ClassVar = {"prevalence": HIDDEN, "standardised_prevalence": TOO_FEW_IN_BANDS}
    methods = (
        ("prevalence", PROPORTIONS),
        (
            "standardised_prevalence",
            "Prevalence was directly standardised by ten-year age band and sex, with Clopper and Pearson's intervals "
            "on the effective number of persons.",
        ),
        ("standardised_prevalence", PLACED_BY_CURVE),
        METHOD,
    )

    def occurrence(self, cells: Released, stratum: Stratum) -> dict[str, CountRatio]:
        return cells.shares(cells.bounds(CASES, stratum, "persons"), cells.bounds(MEMBERS, stratum, "persons"))

    def pool(self, cells: Released) -> Iterator[Row]:
        for stratum in cells.strata():
            yield from self.crude_rows(cells, stratum)
        yield from self.standardised_rows(cells)
        yield from self.yearly_rows(cells)

    def yearly_rows(self, cells: Released) -> Iterator[Row]:
        caveat = _HISTORY_GROWS if self.analysis.lookback is None else ""
        return YearlyChange(self, cells, self.occurrence).rows(binomial=True, same_persons=True, caveat=caveat)

    def band_totals(self, cells: Released, stratum: Stratum, sites: dict[str, Bands]) -> dict[str, CountRatio]:
        """Over a period a person can be in several age bands, so sites send the total of the bands' cases apart.

        A site that adds noise does not, and its bands stand alone.
        """
        crude = self.occurrence(cells, stratum).items()
        return {site: part for site, part in crude if self.analysis.point or not part.noisy} | {
            site: replace(summed(sites[site].values()), count=cell.size)
            for site, cell in cells.cells(BANDED_CASES, stratum).items()
            if site in sites
        }

    @property
    def _predicate(self) -> str | None:
        return self.found.names.predicate(self.analysis.outcome)

    @property
    def names_period(self) -> bool:
        return not self._predicate

    def crude_answer(self, row: Row | None) -> str:
        if not self._predicate:
            return super().crude_answer(row)
        members = self.found.names.members() or "those studied"
        if row is None or row.estimate is None:
            return numbers.estimate_in_words(f"among {members}, the share who {self._predicate}", row)
        return f"{numbers.amount(row.estimate, 'share')}{numbers.interval_in_words(row)} of {members} {self._predicate}"

    def blocks(self) -> Iterator[Block]:
        yield from overall_and_strata(self.found, "prevalence", ["Cases", "Persons", "Share (95% CI)"])
        yield from self.standardised_blocks()

    @property
    def period(self) -> Period | None:
        period = super().period
        if period and self.analysis.is_at_entry(self.study):
            return Period.model_construct(from_=period.to, to=period.to)
        if period and self.analysis.point and not any(one in CALENDAR for one in self.study.by):
            return Period.model_construct(from_=period.from_, to=period.from_)
        return period

    def decisions(self) -> Iterator[Decision]:
        study, analysis = self.study, self.analysis
        has_start = bool((period := analysis.period or study.period) and period.from_)
        if not (analysis.point or analysis.is_at_entry(study)):
            options = {"those observed on any day of the period": study}
            if study.cohort.entry == EVERYONE and not observed_lines(study.cohort):
                known = with_criteria(study, (observed_for(YEAR), *study.cohort.where))
                options[f"only those observed for {YEAR} days, whose history is better known"] = known
            if has_start:
                options["those observed on its first day (point prevalence)"] = with_keys(study, point=True)
            yield Decision("Who is in the denominator?", options)
        outcome = study.events[analysis.outcome]
        dated = any(one.where for one in [outcome, *sources_of(study, outcome).values()])
        if analysis.lookback is None and has_start and not (dated or self._predicate):
            options = {
                "any earlier record, which suits a lasting illness": study,
                f"a record in the period or the {YEAR} days before it": with_keys(study, lookback=YEAR),
                "a record in the period": with_keys(study, lookback=0),
            }
            yield Decision("Which records make a case?", options)
