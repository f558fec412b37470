"""What weighting adds to a comparison's rows: the arms of its ratio, effective sizes, and Table 1 after weighting."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from fedcli.pool.released import Released, Stratum
from fedcli.rows import Row
from fedcli.stats.balance import Spread, differences
from fedcli.stats.cumulative_incidence import stand_for_all
from fedcli.stats.rate_ratio import ArmRates
from fedcli.stats.statistic import Value, total, totals
from fedcli.stats.weighting import Sums, Weights, effective, of_cases, weighted_mean, weights_of
from specs.analyses.compare import cells as c
from specs.language.model import Quantity
from specs.protocol.quantities import MEMBERS

AFTER = {"stage": "after"}
_MOST_ROUNDING = 0.25  # the standard error that it may add to a mean which is shown, in standard deviations


def arms_of(keys: Stratum) -> list[Stratum]:
    return [keys | {"arm": arm} for arm in ("target", "comparator")]


def _sums(cells: Released, keys: Stratum, *quantities: Quantity) -> dict[str, Sums]:
    weights, squares = (cells.cells(quantity, keys) for quantity in quantities)
    return {site: (cell, squares[site]) for site, cell in weights.items() if site in squares}


class WeightedArms:
    """The two arms for one outcome, at the sites that show the weights of both."""

    def __init__(self, cells: Released, keys: Stratum) -> None:
        self._cells, self._arms = cells, arms_of(keys)
        sent = [_sums(cells, arm, c.PERSON_WEIGHTS, c.SQUARED_PERSON_WEIGHTS) for arm in self._arms]
        shown = [{site: own for site, sums in arm.items() if (own := weights_of(sums, c.FULL_WEIGHT))} for arm in sent]
        self.sites = [site for site in shown[0] if site in shown[1]]
        self._weights = [{site: arm[site] for site in self.sites} for arm in shown]
        self.persons = [{site: arm[site][0].persons for site in self.sites} for arm in sent]

    @property
    def sizes(self) -> dict[str, float]:
        """How many persons each site has of the population that both arms are weighted to."""
        return {site: self.persons[0][site].middle * own.mean for site, own in self._weights[0].items()}

    def effective_size(self, arm: int, site: str) -> float:
        return self.persons[arm][site].middle / self._weights[arm][site].design_effect

    def cases(self, arm: int, **day: str) -> dict[str, Weights]:
        sent = _sums(self._cells, self._arms[arm] | day, c.WEIGHTS, c.SQUARED_WEIGHTS)
        return of_cases({site: sent[site] for site in self.sites if site in sent}, self._weights[arm], c.FULL_WEIGHT)

    def rates(self, plain: Mapping[str, ArmRates]) -> dict[str, ArmRates]:
        """A site keeps its plain rates only if an arm may be empty, when they say nothing of the ratio."""
        found, weights = {}, [self.cases(arm) for arm in (0, 1)]
        for site, rates in plain.items():
            if all(site in arm for arm in weights):
                parts = zip(self.persons, rates, weights, strict=True)
                found[site] = ArmRates(*(effective(n[site], rate.count, own[site]) for n, rate, own in parts))
            elif not all(rate.known for rate in rates):
                found[site] = rates
            else:
                self._cells.lacking[site].add(c.WEIGHTS.name)
        return found

    def size_rows(self) -> Iterator[Row]:
        for arm, keys in enumerate(self._arms):
            sizes = {site: self.effective_size(arm, site) for site in self.sites}
            values = {site: Value(denominator=self.persons[arm][site], estimate=size) for site, size in sizes.items()}
            pooled = Value(denominator=total(self.persons[arm].values()), estimate=sum(sizes.values()))
            yield from self._cells.statistic("effective_persons", keys).rows(values, pooled, sizes)

    def line(
        self, measure: str, line: Stratum, before: Sequence[Mapping[str, Spread | None]], of: Stratum
    ) -> list[Row]:
        """A `share` or `mean` of Table 1, among those with the keys `of`. Its SMD takes the spread of `before`."""
        part = c.WEIGHTED_VALUES if measure == "mean" else c.PERSON_WEIGHTS
        rows, spreads = [], []
        for arm, keys in enumerate(arms_of(AFTER)):
            parts, wholes = self._cells.cells(part, keys | line), self._cells.cells(c.PERSON_WEIGHTS, keys | of)
            after: dict[str, Spread | None] = dict.fromkeys(before[arm])
            for site in (site for site in self.sites if site in parts and site in wholes):
                if (spread := before[arm].get(site)) and (mean := weighted_mean(parts[site], wholes[site])):
                    size = wholes[site].persons.middle / self._weights[arm][site].design_effect
                    after[site] = Spread(size, mean[0], spread.variance, mean[1])
            spreads.append(after)
            known = {site: one for site, one in after.items() if one}
            means = {site: one.mean for site, one in known.items()}
            values = {site: Value() for site in after}
            values |= {site: Value(estimate=one.mean) for site, one in known.items() if self._is_clear({site: one})}
            pooled = Value(estimate=self._mean(means) if self._is_clear(known) else None)
            rows += self._cells.statistic(measure, keys | line).rows(values, pooled, means)
        return rows + differences(self._cells.statistic("smd", AFTER | line), *spreads)

    def _is_clear(self, spreads: Mapping[str, Spread]) -> bool:
        """Arms that hardly overlap have such light weights that their rounded sums leave a mean unknown."""
        sizes = self.sizes
        rounding = sum(sizes[site] ** 2 * one.rounding for site, one in spreads.items())
        variance = sum(sizes[site] * one.variance.middle for site, one in spreads.items())
        return rounding <= _MOST_ROUNDING**2 * variance * sum(sizes[site] for site in spreads) or not variance

    def _mean(self, values: Mapping[str, float]) -> float | None:
        sizes = [self.sizes[site] for site in values]
        whole = values and stand_for_all(sizes, sum(self.sizes.values()))
        return float(np.average(list(values.values()), weights=sizes)) if whole else None

    def table_rows(self) -> Iterator[Row]:
        """The persons, and the most that the largest difference in a yes-or-no characteristic can be."""
        for before, after in zip(arms_of({"stage": "before"}), arms_of(AFTER), strict=True):
            yield from totals(self._cells.statistic("persons", after), self._cells.bounds(MEMBERS, before))
        sent = self._cells.cells(c.LARGEST_SMD, AFTER)
        most = {s: one.high / c.FULL_WEIGHT for s in self.sites if s in sent and (one := sent[s].mean_share)}
        values = {site: Value(estimate=most.get(site)) for site in self.sites}
        yield from self._cells.statistic("largest_smd", AFTER).rows(values, Value(estimate=self._mean(most)), most)
