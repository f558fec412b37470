"""The rows of a case series: each window's rate ratio, and the counts behind its diagnostics."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fedcli.pool.released import Released, Stratum
from fedcli.rows import Row
from fedcli.stats.blurred import Blurred
from fedcli.stats.effects import effects, rate_sites
from fedcli.stats.joint import coefficient_rows
from fedcli.stats.rate_ratio import ArmRates
from fedcli.stats.rates import CountRatio
from fedcli.stats.statistic import Statistic, Value, total, totals, with_counts
from specs.analyses.self_controlled import ENDING, ENDING_BY_CHANCE, IN_CONTROL, IN_WINDOW, ODDS, RATIO, SelfControlled
from specs.protocol.cells import Fit
from specs.protocol.counts import Bounds
from specs.protocol.quantities import FIT, MEMBERS

# With fewer cases in a window, a site's variance follows its estimate, and weighting by it would raise the pool.
_FEWEST_FOR_NORMAL = 50
_LEAST_SHARE = 0.25  # with less, the counts are taken as fewer: `Blurred` would leave their likelihood uneven
_FURTHEST = 30  # no log odds or log ratio of real days lies further from 0


class WindowCases(NamedTuple):
    """One site's persons with an outcome in a window and in control time, with whichever coefficient it sent."""

    inside: Bounds
    outside: Bounds
    ratio: Fit | None
    odds: Fit | None

    @property
    def as_counts(self) -> tuple[ArmRates, float]:
        """Two counts with the odds between them, and the variance of the log odds. A fit is put in the same form."""
        counts, odds, doubt = [self.inside, self.outside], 0.0, 0.0
        if self.ratio:
            estimate, variance = self.ratio.flat()
            share = sum(1 / one.middle for one in counts) / variance  # of the variance, which the counts account for
            scale = share / min(max(share, _LEAST_SHARE), 1)
            inside, outside = (max(round(scale * one.middle), 1) for one in counts)
            counts = [Bounds(inside, inside), Bounds(outside, outside)]
            odds, doubt = inside / outside / math.exp(estimate), max(variance - 1 / inside - 1 / outside, 0)
        elif self.odds:
            odds, doubt = math.exp(self.odds.estimates[0]), self.odds.covariance[0][0]
        return ArmRates(CountRatio(counts[0], Bounds(odds, odds)), CountRatio(counts[1], Bounds(1, 1))), doubt


def series_rows(analysis: SelfControlled, cells: Released) -> Iterator[Row]:
    """The ratio of `days` comes first, and only the other windows' rows name theirs."""
    for stratum in cells.strata():
        for n, span in enumerate(analysis.windows):
            keys = stratum | IN_WINDOW.at(span.label)
            sites, named = window_cases(cells, keys), keys if n else stratum
            yield from ratio_rows(cells.statistic("rate_ratio", named), sites)
            yield from totals(cells.statistic("control_cases", named), {site: x.outside for site, x in sites.items()})
        yield from cells.total_rows("cases", stratum, MEMBERS)
    yield from cells.total_rows("ending", {}, ENDING)
    by_chance = {site: sum_.scaled(0.01) for site, sum_ in cells.bounds(ENDING_BY_CHANCE, {}, "sum").items()}
    yield from totals(cells.statistic("ending_by_chance", {}), by_chance)


def window_cases(cells: Released, keys: Stratum) -> dict[str, WindowCases]:
    inside, outside = cells.bounds(IN_WINDOW, keys), cells.bounds(IN_CONTROL, keys)
    ratios, odds = (
        {site: cell.fit for site, cell in cells.cells(FIT, keys | {"coefficient": name}).items() if cell.fit}
        for name in (RATIO, ODDS)
    )
    found = {}
    for site in (site for site in inside if site in outside):
        one = WindowCases(inside[site], outside[site], ratios.get(site), odds.get(site))
        if not _is_sound(one):
            cells.lacking[site].add(FIT.name)
            one = one._replace(ratio=None, odds=None)
        found[site] = one
    return found


def _is_sound(site: WindowCases) -> bool:
    if site.ratio and not (site.inside.low and site.outside.low and site.ratio.covariance[0][0] > 1e-9):
        return False
    fits = (fit.flat() for fit in (site.ratio, site.odds) if fit)
    return all(len(fit) == 2 and abs(fit[0]) < _FURTHEST and 0 <= fit[1] < _FURTHEST**2 for fit in fits)


def ratio_rows(statistic: Statistic, sites: dict[str, WindowCases]) -> list[Row]:
    """A row's count is of the cases in the window. A site with too few for a fit is pooled by that count."""
    fits = {site: one.ratio for site, one in sites.items() if one.ratio}
    normal = coefficient_rows([statistic], fits, [{site: Value(one.inside) for site, one in sites.items()}], np.exp)
    few = any(min(sites[site].inside.low, sites[site].outside.low) < _FEWEST_FOR_NORMAL for site in fits)
    if fits and all(one.odds is None for one in sites.values()) and not (few and len(fits) > 1):
        return normal
    fitted = {row.site: row for row in normal if not row.pooling and row.site in fits}
    parts = {site: one.as_counts for site, one in sites.items()}
    evidence, of_counts = rate_sites({site: arms for site, (arms, _) in parts.items()})
    rows = effects(statistic, evidence, lambda names: Blurred(of_counts(names), np.array([parts[x][1] for x in names])))
    counts = [
        total(sites[site].inside for site in (row.sites_used or sites if row.pooling else [row.site])) for row in rows
    ]
    rows = [with_counts(row, count, None) for row, count in zip(rows, counts, strict=True)]
    return [row if row.pooling else fitted.get(row.site, row) for row in rows]
