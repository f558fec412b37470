"""What prevalence and incidence share: a headline with its period, and standardisation by age and sex."""

from abc import abstractmethod
from collections.abc import Iterator
from functools import partial
from typing import ClassVar, TypeVar

from fedcli.analyses.common.joinable import Joinable, RunSites, one_arm
from fedcli.pool.released import Released, Stratum
from fedcli.report import numbers
from fedcli.report.blocks import Block, Paragraph
from fedcli.report.covered import covered
from fedcli.report.forest import overall_and_strata
from fedcli.rows import Row
from fedcli.stats import standardisation
from fedcli.stats.rates import CountModel, CountRatio, ratios
from fedcli.stats.statistic import NOTHING, with_influence
from specs.analyses.common.over_time import STANDARDS, OverTime
from specs.protocol.quantities import CASES

T = TypeVar("T", bound=OverTime, covariant=True)
TOO_FEW_IN_BANDS = (
    "too many counts are hidden, or rounded too widely, in the age and sex bands, or some of them are empty"
)
PLACED_BY_CURVE = (
    "A band's hidden or rounded count was placed within its bounds by a smooth curve over age, and the doubt that "
    "remained was added to the variance."
)


class PooledOverTime(Joinable[T]):
    """A subclass names its measure in `frequency`, and says in `scale` whether that is a proportion or a rate."""

    scale: ClassVar[CountModel]

    @abstractmethod
    def occurrence(self, cells: Released, stratum: Stratum) -> dict[str, CountRatio]:
        """Each site's cases over its denominator."""

    def crude_rows(self, cells: Released, stratum: Stratum) -> list[Row]:
        statistic = cells.statistic(self.frequency, stratum)
        return with_influence(statistic, self.occurrence(cells, stratum), partial(ratios, scale=self.scale))

    def band_totals(
        self, cells: Released, stratum: Stratum, sites: dict[str, standardisation.Bands]
    ) -> dict[str, CountRatio]:
        """What each site's bands add up to, which helps to place their hidden counts."""
        return self.occurrence(cells, stratum)

    def standardised_rows(self, cells: Released) -> Iterator[Row]:
        if not self.analysis.standardise:
            return
        weights = standardisation.weights(self.analysis.standardise)
        strata = cells.strata("standard_age", "standard_sex")
        shown: set[standardisation.Band] = set()
        for stratum in strata:
            found = {
                (age, sex): self.occurrence(cells, stratum | {"standard_age": age, "standard_sex": sex})
                for age, sex in weights
            }
            sites = {
                site: {band: parts.get(site, CountRatio(NOTHING, NOTHING)) for band, parts in found.items()}
                for site in cells.sites
                if any(site in parts for parts in found.values())
            }
            # The whole cohort comes first, and fixes the bands, so that strata can be compared too.
            shown = shown or set(standardisation.covered(*sites.values()))
            within = {band: weight * (band in shown) for band, weight in weights.items()}
            statistic = cells.statistic(f"standardised_{self.frequency}", stratum)
            totals = self.band_totals(cells, stratum, sites)
            yield from standardisation.standardised(statistic, sites, totals, within, self.scale)
        if not strata:
            cells.notes.append("no site sent counts by age and sex, so nothing is standardised.")
        if 0 < len(shown) < len(weights):
            share = sum(weights[band] for band in shown)
            cells.notes.append(
                f"the age and sex bands with enough persons cover only {share:.0%} of the standard population. "
                "All standardised figures here are for those bands, and compare with no others."
            )

    def hidden_caveats(self, cells: Released) -> list[str]:
        placed = (
            "a standardised figure places hidden counts by a curve over age and by each site's total. Its confidence "
            "interval allows for the doubt that remains."
        )
        hidden = super().hidden_caveats(cells)
        return [*hidden, placed] if hidden and self.analysis.standardise else hidden

    def answer(self) -> str:
        when = f" {covered(period, self.answers).words}" if (period := self.period) else ""
        subject = f"the {self.analysis.kind} of {self.found.names.subject(self.analysis.outcome)}{when}"
        crude, row = self.found.row(self.frequency), self.found.row(f"standardised_{self.frequency}")
        if crude and crude.estimate is None and self.is_capped(CASES):
            return f"{subject} cannot be estimated, because some persons have more cases than the `cap`"
        text = numbers.estimate_in_words(subject, crude)
        if not (self.analysis.standardise and crude):
            return text
        if row is None or row.estimate is None:
            return f"{text}; that is crude, and there is no standardised figure"
        figure = numbers.amount(row.estimate, numbers.scale_of(row.measure))
        return f"{text}; standardised by age and sex it is {figure}{numbers.interval_in_words(row)}"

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
