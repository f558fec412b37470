"""The rows of the attrition: who remains after each step, and who is lost there for want of a value."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate

from fedcli.pool.released import Released
from fedcli.rows import POOLED, Row
from fedcli.stats.statistic import total, totals, with_counts
from specs.protocol.counts import Bounds
from specs.protocol.quantities import REMAINING, UNMEASURED

_Funnel = list[tuple[Row, Bounds]]  # by step


def attrition_rows(cells: Released, steps: int) -> Iterator[Row]:
    """Noisy counts are added up as they are. Only then is each site's funnel, and the pooled one, made to fall."""
    strata = [REMAINING.at(step) for step in range(1, steps + 1)]
    funnels: dict[str, _Funnel] = defaultdict(list)
    order = []
    for stratum in strata:
        counts = cells.bounds(REMAINING, stratum, "persons")
        for row in totals(cells.statistic(REMAINING.name, stratum), counts):
            funnels[row.site].append((row, total(counts.values()) if row.site == POOLED else counts[row.site]))
            order.append(row.site)
    falling = {site: iter(_falling(funnel)) for site, funnel in funnels.items()}
    yield from (next(falling[site]) for site in order)
    for stratum in strata:
        yield from map(_not_negative, cells.total_rows(UNMEASURED.name, stratum, UNMEASURED, "persons"))


def _falling(funnel: _Funnel) -> list[Row]:
    """No count or end of a range rises from step to step, or is below 0. The last step, the cohort's size, stays."""
    if not any(count.sd for _, count in funnel):
        return [row for row, _ in funnel]
    *earlier, last = (count.middle for _, count in funnel)
    rows = []
    for (row, count), level in zip(funnel, [*_never_rising(earlier), last], strict=True):
        level, half = max(level, last), (count.most - count.least) / 2
        rows.append(
            _not_negative(replace(with_counts(row, Bounds(level - half, level + half, count.sd), None), count=level))
        )
    return list(accumulate(reversed(rows), _reaching))[::-1]


def _never_rising(values: list[float]) -> list[float]:
    """The nearest such series by least squares: neighbours that rise take their mean."""
    runs: list[tuple[float, int]] = []  # a mean, and how many steps have it
    for value in values:
        mean, size = value, 1
        while runs and runs[-1][0] < mean:
            before, more = runs.pop()
            mean, size = (mean * size + before * more) / (size + more), size + more
        runs.append((mean, size))
    return [mean for mean, size in runs for _ in range(size)]


def _reaching(later: Row, row: Row) -> Row:
    low, high = max(row.count_low or 0, later.count_low or 0), max(row.count_high or 0, later.count_high or 0)
    return replace(row, count_low=low, count_high=high)


def _not_negative(row: Row) -> Row:
    return replace(row, count=max(row.count or 0.0, 0.0))
