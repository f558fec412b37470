"""Standardised mean differences, target minus comparator, taken within sites and then averaged."""

import math
from typing import NamedTuple

import numpy as np

from fedcli.rows import Row
from fedcli.stats.intervals import Z
from fedcli.stats.means import Moments
from fedcli.stats.rates import CountRatio
from fedcli.stats.statistic import Statistic, Value
from specs.protocol.counts import Bounds

MOST_SMD = 0.1
# Hidden and rounded numbers may move a difference so far, by this share of itself, or anywhere within the limit.
_MOST_DOUBT, _MOST_RELATIVE_DOUBT = 0.05, 1 / 3


class Spread(NamedTuple):
    """A characteristic in one arm of one site."""

    n: float
    mean: float
    variance: Bounds
    rounding: float  # the variance that rounding adds to the mean
    hidden: float = 0  # how far a hidden count may move the mean; such errors need not cancel between sites


def spread_of(part: CountRatio | Moments) -> Spread | None:
    """From a share or from a continuous characteristic. None for an arm whose size is hidden."""
    if isinstance(part, Moments):
        n = part.n.middle
        if part.n.low <= 1:
            return None
        return Spread(n, part.mean, part.variance(), part.release_variance(part.mean) / n**2)
    if not part.denominator.low:
        return None
    count, n = part.count, part.denominator.middle
    share = min(count.middle / n, 1)
    ends = count.low / part.denominator.high, min(count.high / part.denominator.low, 1)
    variances = [end * (1 - end) for end in (*ends, share)]
    width, steps = (count.high - count.low) * (not count.hidden), part.denominator.high - part.denominator.low
    rounding = (width * (width + 2) + share * share * steps * (steps + 2)) / 12 / n**2
    return Spread(n, share, Bounds(min(variances), max(variances)), rounding, share * count.hidden)


def differences(
    statistic: Statistic, target: dict[str, Spread | None], comparator: dict[str, Spread | None]
) -> list[Row]:
    """Rows of standardised mean differences, from each site's two arms."""
    sites = [site for site in target if site in comparator]
    known = {site: (first, second) for site in sites if (first := target[site]) and (second := comparator[site])}
    values = {site: _difference([known[site]]) if site in known else Value() for site in sites}
    return statistic.rows(values, _difference(list(known.values())) if known else Value(), known)


def _difference(sites: list[tuple[Spread, Spread]]) -> Value:
    """One SMD over these sites, weighted as in a stratified comparison. Its interval covers chance and rounding."""
    numbers = [[(a.n, a.mean, a.variance.low, a.variance.high, a.rounding, a.hidden) for a in arms] for arms in sites]
    n, mean, least, most, rounding, hidden = np.array(numbers, dtype=float).T
    sizes = 1 / (1 / n).sum(axis=0)
    weights = sizes / sizes.sum()
    gap = float(weights @ (mean[0] - mean[1]))
    # Arms with nothing in common have no spread to divide by: they are given that of half a person.
    floor = 0 if most.any() else gap * gap / 2 / n.sum()
    low, high = (math.sqrt(max(weights @ ends.mean(axis=0), floor)) for ends in (least, most))
    if not high:
        return Value(estimate=0, ci=(0, 0))
    sd = math.sqrt((low * low + high * high) / 2)
    smd, unseen = gap / sd, float(weights @ hidden.sum(axis=0)) / sd
    unseen += abs(smd) * (high - low) / (high + low)
    rounded = math.sqrt(weights**2 @ rounding.sum(axis=0)) / sd
    if not unseen + Z * rounded <= max(_MOST_DOUBT, _MOST_RELATIVE_DOUBT * abs(smd), MOST_SMD - abs(smd)):
        return Value()
    reach = unseen + Z * math.hypot(rounded, 1 / math.sqrt(sizes.sum()))
    return Value(estimate=smd, ci=(smd - reach, smd + reach))
