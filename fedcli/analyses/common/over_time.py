"""What prevalence and incidence share: a headline with its period, and standardisation by age and sex."""

from abc import abstractmethod
from collections.abc import Iterator
from functools import partial
from typing import ClassVar, TypeVar

from fedcli.analyses.common.joinable import Joinable, RunSites, one_arm
from fedcli.analyses.common.yearly_change import YearlyChange
from fedcli.pool.released import Released, Stratum
from fedcli.report import numbers
from fedcli.report.blocks import Block, Paragraph
from fedcli.report.covered import covered
from fedcli.report.forest import overall_and_strata
from fedcli.rows import Row
from fedcli.stats import standardisation
from fedcli.stats.rates import CountModel, CountRatio, ratios
from fedcli.stats.standardisation import Bands, Weights
from fedcli.stats.statistic import NOTHING, with_influence
from specs.analyses.common.over_time import STANDARDS, OverTime
from specs.protocol.quantities import CASES

T = TypeVar("T", bound=OverTime, covariant=True)
TOO_FEW_IN_BANDS = (
    "too many counts are hidden, or rounded too widely, in the age and sex bands, or some of them are empty"
)


def _part_covered(weights: Weights) -> str:
    """The share of the standard population that has any weight, unless that is all or none of it."""
    return f"{sum(weights.values()):.0%}" if any(weights.values()) and not all(weights.values()) else ""


class PooledOverTime(Joinable[T]):
    """A subclass names its measure in `frequency`, and says in `scale` whether that is a proportion or a rate."""

    scale: ClassVar[CountModel]

    @abstractmethod
    def occurrence(self, cells: Released, stratum: Stratum) -> dict[str, CountRatio]:
        """Each site's cases over its denominator."""

    def crude_rows(self, cells: Released, stratum: Stratum) -> list[Row]:
        statistic = cells.statistic(self.frequency, stratum)
        return with_influence(statistic, self.occurrence(cells, stratum), partial(ratios, scale=self.scale))

    def band_totals(self, cells: Released, stratum: Stratum, sites: dict[str, Bands]) -> dict[str, CountRatio]:
        """What each site's bands add up to, which helps to place their hidden counts."""
        return self.occurrence(cells, stratum)

    def standardised_rows(self, cells: Released) -> Iterator[Row]:
        if not self.analysis.standardise:
            return
        weights = standardisation.weights(self.analysis.standardise)
        strata = cells.strata("standard_age", "standard_sex")
        within = self._weights_in_use(cells, weights)
        for stratum in strata:
            sites = self._bands(cells, stratum, weights)
            statistic = cells.statistic(f"standardised_{self.frequency}", stratum)
            totals = self.band_totals(cells, stratum, sites)
            yield from standardisation.standardised(statistic, sites, totals, within, self.scale)
        if not strata:
            cells.notes.append("no site sent counts by age and sex, so nothing is standardised.")
        if share := _part_covered(within):
            cells.notes.append(
                f"the age and sex bands with enough persons cover only {share} of the standard population. "
                "All standardised figures here are for those bands, and compare with no others."
            )

    def _bands(self, cells: Released, stratum: Stratum, weights: Weights) -> dict[str, Bands]:
        found = {
            (age, sex): self.occurrence(cells, stratum | {"standard_age": age, "standard_sex": sex})
            for age, sex in weights
        }
        return {
            site: {band: parts.get(site, CountRatio(NOTHING, NOTHING)) for band, parts in found.items()}
            for site in cells.sites
            if any(site in parts for parts in found.values())
        }

    def _weights_in_use(self, cells: Released, weights: Weights) -> Weights:
        """The whole cohort comes first, and fixes the bands, so that strata can be compared too."""
        strata = cells.strata("standard_age", "standard_sex")
        found = (standardisation.covered(*self._bands(cells, stratum, weights).values()) for stratum in strata)
        shown = next(filter(None, found), [])
        return {band: weight * (band in shown) for band, weight in weights.items()}

    def hidden_caveats(self, cells: Released) -> list[str]:
        placed = (
            "a standardised figure places hidden counts by a curve over age and by each site's total. Its confidence "
            "interval allows for the doubt that remains."
        )
        hidden = super().hidden_caveats(cells)
        return [*hidden, placed] if hidden and self.analysis.standardise else hidden

    def crude_answer(self, row: Row | None) -> str:
        when = f" {covered(period, self.answers).words}" if (period := self.period) else ""
        subject = f"{self.among}the {self.analysis.kind} of {self.found.names.subject(self.analysis.outcome)}{when}"
        if row and row.estimate is None and self.is_capped(CASES):
            return f"{subject} cannot be estimated, because some persons have more cases than the `cap`"
        return numbers.estimate_in_words(subject, row)

    def answer(self) -> str:
        return self._level() + YearlyChange(self, self.released(), self.occurrence).words()

    def _level(self) -> str:
        crude, row = self.found.row(self.frequency), self.found.row(f"standardised_{self.frequency}")
        text = self.crude_answer(crude)
        if not (self.analysis.standardise and crude):
            return text
        if row is None or row.estimate is None:
            return f"{text}; that is crude, and there is no standardised figure"
        figure = numbers.amount(row.estimate, numbers.scale_of(row.measure))
        weights = standardisation.weights(self.analysis.standardise)
        share = not self.first_release and _part_covered(self._weights_in_use(self.released(), weights))
        how = f"standardised by age and sex{f', to only {share} of the standard population,' if share else ''}"
        return f"{text}; {how} it is {figure}{numbers.interval_in_words(row)}"

    def standardised_blocks(self) -> Iterator[Block]:
        if standard := self.analysis.standardise:
            yield Paragraph(f"Standardised by age and sex to the {STANDARDS[standard]}:")
            measure, columns = f"standardised_{self.frequency}", ["Standardised (95% CI)"]
            yield from overall_and_strata(self.found, measure, columns, lambda row: [numbers.with_interval(row)])

    @property
    def followed(self) -> tuple[str, ...]:
        return (self.frequency,)

    @property
    def outcomes(self) -> tuple[str, ...]:
        return (self.analysis.outcome,)

    def run_sites(self, cells: Released, measure: str, outcome: str) -> RunSites:
        statistic, parts = cells.statistic(measure, {}), self.occurrence(cells, {})
        return one_arm(statistic, ratios(statistic, parts, self.scale), parts, self.scale)
