"""The difference and the ratio of two arms' risks, and the number needed to treat.

The intervals are recovered from those of the two risks (Newcombe 1998; Zou and Donner 2008), so they allow for
whatever those do: loss to follow-up, weights, and rounded and hidden counts.
"""

import math
from collections.abc import Mapping
from typing import NamedTuple

from fedcli.stats.rates import CountRatio
from fedcli.stats.statistic import Value


class Risk(NamedTuple):
    estimate: float
    low: float
    high: float


def standardised(sites: Mapping[str, CountRatio], sizes: Mapping[str, float]) -> dict[str, CountRatio]:
    """One arm's risks, with its persons shared among the sites in proportion to `sizes`."""
    each = sum(part.denominator.middle for part in sites.values()) / (sum(sizes[site] for site in sites) or 1)
    found = {}
    for site, part in sites.items():
        factor = each * sizes[site] / part.denominator.middle
        found[site] = CountRatio(part.count.scaled(factor), part.denominator.scaled(factor), part.dispersion * factor)
    return found


def _difference(first: Risk, second: Risk) -> Risk:
    gap = first.estimate - second.estimate
    below = math.hypot(first.estimate - first.low, second.high - second.estimate)
    above = math.hypot(first.high - first.estimate, second.estimate - second.low)
    return Risk(gap, gap - below, gap + above)


def risk_difference(first: Risk, second: Risk) -> Value:
    gap = _difference(first, second)
    return Value(estimate=gap.estimate, ci=(gap.low, gap.high))


def risk_ratio(first: Risk, second: Risk) -> Value:
    """Nothing if either risk may be 0."""
    if not (first.low > 0 and second.low > 0):
        return Value()
    estimate, low, high = map(math.exp, _difference(*(Risk(*map(math.log, one)) for one in (first, second))))
    return Value(estimate=estimate, ci=(low, high))


def number_needed_to_treat(first: Risk, second: Risk) -> Value:
    """For one case fewer in the first arm; below 0, for one more.

    If the risks may be equal, the interval is what lies outside its two limits, which a row cannot hold.
    """
    gap = _difference(first, second)
    limits = (-1 / gap.low, -1 / gap.high) if gap.low * gap.high > 0 else None
    return Value(estimate=-1 / gap.estimate if gap.estimate else None, ci=limits)
