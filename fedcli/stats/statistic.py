"""Turns estimates into rows: one for each site, a common-effect row, and perhaps a random-effects row."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import TypeVar

from fedcli.rows import POOLED, Row
from fedcli.stats.reml import LEAST_SITES, RandomEffects
from specs.protocol.counts import Bounds, Z

NOTHING = Bounds(0, 0)
WIDEST = 2  # the middle of bounds stands for them only if the upper is at most so many times the lower
Part = TypeVar("Part")
Pooling = Callable[["Statistic", dict[str, Part]], list[Row]]


@dataclass(frozen=True)
class Value:
    """The numbers of one row. `count` and `denominator` are as released, and `ci` is a 95% interval."""

    count: Bounds | None = None
    denominator: Bounds | None = None
    estimate: float | None = None
    ci: tuple[float, float] | None = None


@dataclass(frozen=True)
class Statistic:
    """What a group of rows estimates: one measure of one analysis, in one stratum."""

    analysis: str
    measure: str
    stratum: dict[str, str]
    by_site: bool = True  # whether the sites' own estimates are wanted

    def rows(self, sites: dict[str, Value], pooled: Value, used: Iterable[str]) -> list[Row]:
        """A row for each site, then the common-effect row, which rests on the sites in `used`."""
        if not sites:
            return []
        return [*(self.row(site, value) for site, value in sites.items()), self.common(pooled, used)]

    def common(self, pooled: Value, used: Iterable[str]) -> Row:
        return replace(self.row(POOLED, pooled), pooling="common", sites_used=list(used))

    def row(self, site: str, value: Value) -> Row:
        ci_low, ci_high = map(_finite, value.ci or (None, None))
        row = Row(self.analysis, self.measure, site, None, dict(self.stratum), ci_low=ci_low, ci_high=ci_high)
        return with_counts(replace(row, estimate=_finite(value.estimate)), value.count, value.denominator)


def with_counts(row: Row, count: Bounds | None, denominator: Bounds | None) -> Row:
    if count:
        low, high = max(math.floor(count.low), 0), math.ceil(_top(count))
        row = replace(row, count_low=low, count_high=high, count=count.middle, count_sd=count.sd)
    if denominator:
        row = replace(row, denominator_low=max(denominator.low, 0), denominator_high=_top(denominator))
        row = replace(row, denominator=denominator.middle, denominator_sd=denominator.sd)
    return row


def _top(number: Bounds) -> float:
    """Noise that falls below 0 counts as 0 here, so that an upper end of 0 always means that there is surely none."""
    return max(number.high, Z * number.sd)


def with_random(rows: list[Row], fit: RandomEffects | None) -> list[Row]:
    """Adds the random-effects row, with the counts and sites of the common row. Without a fit it has no estimate."""
    if not rows:
        return rows
    row = replace(rows[-1], pooling="random", estimate=None, ci_low=None, ci_high=None)
    if fit and all(map(math.isfinite, (fit.estimate, *fit.ci, fit.tau2, fit.i2))):
        row = replace(row, estimate=fit.estimate, ci_low=fit.ci[0], ci_high=fit.ci[1], tau2=fit.tau2, i2=fit.i2)
        row = replace(row, pi_low=_finite(fit.pi[0]), pi_high=_finite(fit.pi[1]))
    return [*rows, row]


def total(parts: Iterable[Bounds]) -> Bounds:
    return sum(parts, NOTHING)


def rest(whole: Bounds, part: Bounds) -> Bounds:
    """Bounds on `whole` minus `part`, such as the persons who are not cases. Their noise must be independent."""
    if whole.sd or part.sd:
        return whole + Bounds(-part.most, -part.least, part.sd)
    return Bounds(max(whole.low - part.high, 0), max(whole.high - part.low, 0))


def enough_visible(visible: int, hidden: int) -> bool:
    """Whether so many sites may be pooled. Beside hidden ones, a single site's figure would pass for that of all."""
    return visible >= (2 if hidden else 1)


def totals(statistic: Statistic, counts: dict[str, Bounds]) -> list[Row]:
    """Rows for each site's count and for their sum. Only an exact count is also given as an estimate."""

    def value(count: Bounds) -> Value:
        return Value(count, estimate=count.low if count.exact else None)

    return statistic.rows({site: value(count) for site, count in counts.items()}, value(total(counts.values())), counts)


def _finite(number: float | None) -> float | None:
    return float(number) if number is not None and math.isfinite(number) else None


def leave_one_out(statistic: Statistic, sites: dict[str, Part], pool: Pooling[Part]) -> list[Row]:
    """Sensitivity to single sites: the pooled rows without each site in turn."""
    rows: list[Row] = []
    for left_out in sites if len(sites) >= LEAST_SITES else ():
        stratum = statistic.stratum | {"without": left_out}
        without = Statistic(statistic.analysis, f"leave_one_out_{statistic.measure}", stratum, by_site=False)
        others = {site: part for site, part in sites.items() if site != left_out}
        rows += [row for row in pool(without, others) if row.pooling]
    return rows


def with_influence(statistic: Statistic, sites: dict[str, Part], pool: Pooling[Part]) -> list[Row]:
    """The rows that `pool` gives and, unless they are for a subgroup, those that leave one site out."""
    overall = statistic.stratum.keys() <= {"outcome"}
    return pool(statistic, sites) + (leave_one_out(statistic, sites, pool) if overall else [])
