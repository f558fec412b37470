"""Quantiles, interpolated in a histogram whose bins may be hidden, rounded or noisy."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from fedcli.rows import Row
from fedcli.stats.statistic import NOTHING, Statistic, Value, enough_visible, total
from specs.protocol.counts import Bounds, Z


@dataclass(frozen=True)
class BinEdges:
    """Bin n + 1 starts at `cuts[n]`. Bin 0 is open below, unless a variable of `whole` numbers has a `least` value."""

    cuts: Sequence[float]
    whole: bool = False
    least: int | None = None

    def within(self, bin_: int, fraction: float) -> float | None:
        if bin_ == 0:
            return self.least if self.whole and self.least == math.ceil(self.cuts[0]) - 1 else None
        if bin_ == len(self.cuts):
            return None
        low, high = self.cuts[bin_ - 1], self.cuts[bin_]
        if not self.whole:
            return low + fraction * (high - low)
        return math.ceil(low) + max(math.ceil(fraction * (math.ceil(high) - math.ceil(low))) - 1, 0)


@dataclass(frozen=True)
class Histogram:
    n: Bounds
    bins: list[Bounds]
    unbinned: Bounds = NOTHING  # who have a value that may lie in any bin

    def filled(self) -> list[float]:
        """The likely count of each bin. Hidden bins share what the visible ones leave of the whole."""
        left = self.n.middle - self.unbinned.middle - sum(count.middle for count in self.bins if not count.hidden)
        room = sum(count.high for count in self.bins if count.hidden)
        return [count.high * min(max(left / room, 0), 1) if count.hidden else count.middle for count in self.bins]


def quantiles(statistic: Statistic, sites: dict[str, Histogram], axis: BinEdges, share: float) -> list[Row]:
    """Rows of the value below which `share` of the persons lie."""

    def value(parts: list[Histogram]) -> Value:
        shown = enough_visible(
            sum(part.n.at_most > 0 and not part.n.hidden for part in parts), sum(part.n.hidden for part in parts)
        )
        return Value(None, total(part.n for part in parts), _quantile(parts, axis, share) if shown else None)

    return statistic.rows({site: value([part]) for site, part in sites.items()}, value(list(sites.values())), sites)


def _quantile(parts: list[Histogram], axis: BinEdges, share: float) -> float | None:
    """The quantile of the summed histograms. None if the true counts could put it beyond the next bin."""
    counts = [sum(column) for column in zip(*(part.filled() for part in parts), strict=True)]
    bins = [total(column) for column in zip(*(part.bins for part in parts), strict=True)]
    running = list(accumulate(counts))
    rank = share * running[-1]
    n, unbinned = total(part.n for part in parts), total(part.unbinned for part in parts)
    if rank <= 0 or n.at_least <= 0:
        return None
    at = next(bin_ for bin_, below in enumerate(running) if below >= rank)  # with noise, `running` can fall
    if bins[at].least <= 0:
        return None
    if _may_hold([*bins[: max(at - 1, 0)], unbinned], bins[max(at - 1, 0) :], n) >= share:
        return None
    if _may_hold([*bins[at + 2 :], unbinned], bins[: at + 2], n) > 1 - share:
        return None
    return axis.within(at, 1 - (running[at] - rank) / counts[at])


def _may_hold(some: list[Bounds], others: list[Bounds], n: Bounds) -> float:
    """The largest share of the whole that some bins can hold."""
    within, without = total(some), total(others)
    inside = max(min(within.most, n.high - without.low), 0)
    whole = max(inside + without.least, n.low)
    share = inside / whole
    return share + Z * math.hypot((1 - share) * within.sd, share * without.sd) / whole
