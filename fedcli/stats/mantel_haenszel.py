"""Mantel–Haenszel odds ratios, from sums that are exact, rounded or hidden.

The ratio is R/S, where R sums ad/n and S sums bc/n over strata, and so over sites. A hidden sum rests on a few persons,
who are taken as a Poisson count known only to be at most the site's limit.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from fedcli.stats.intervals import Joint, Z, profile, solve
from fedcli.stats.likelihood import Floats, IntervalLikelihood, LogCurve
from fedcli.stats.random_effects import random_effects
from fedcli.stats.reml import RandomEffects
from specs.protocol.counts import Bounds

_FAR = 40.0
_MANY_SITES = 5  # so many that show a sum place the hidden ones well, however many those are


@dataclass(frozen=True)
class Side:
    """R (the concordant sum) or S (the discordant one) at one site."""

    total: Bounds
    split: Bounds  # the same sum, with each term times the share of its stratum that has one condition only
    persons: Bounds  # of the smaller of its two cells
    share: float  # roughly what each of them adds
    crude: float  # the sum if the site were one stratum
    guess: float | None = None  # where within `total` it lies, if not in the middle

    @property
    def hidden(self) -> bool:
        return self.persons.hidden

    @property
    def shown(self) -> bool:
        return not self.hidden and self.total.high > 0

    @property
    def measured(self) -> bool:
        return self.shown and self.total.low > 0

    @property
    def likely(self) -> float:
        return self.guess or self.total.middle

    def at(self, total: float) -> "Side":
        return replace(self, total=Bounds(total, total), split=self.split.scaled(total / (self.total.middle or 1)))


class Sums(NamedTuple):
    concordant: Side
    discordant: Side

    @property
    def informs(self) -> bool:
        """Whether either sum is shown. If both are hidden or empty, any ratio fits."""
        return any(side.shown for side in self)


class Odds(NamedTuple):
    """An odds ratio and its 95% interval on the log scale, with NaN for what is unknown. `p` tests a ratio of 1."""

    log: float = math.nan
    low: float = math.nan
    high: float = math.nan
    p: float = 1.0


def common_odds(sites: Sequence[Sums]) -> Odds:
    """The common odds ratio. For exact sums, Mantel and Haenszel's with Robins, Breslow and Greenland's interval."""
    sites = [one for one in sites if one.informs]
    has_r, has_s = (any(one[n].measured for one in sites) for n in (0, 1))
    if not (has_r and has_s):
        return _limit(sites, lower=has_r) if has_r or has_s else Odds()
    sites = _guessed(sites)
    log, variance = _estimate(sites)
    reach, size = Z * math.sqrt(variance), abs(log)
    shown = not any(_mostly_hidden(sites, side, math.exp(sign * log)) for side, sign in enumerate((1, -1)))
    # A Poisson deviance with this variance: the normal test overstates what a count of 11 or 12 proves.
    return Odds(log if shown else math.nan, log - reach, log + reach, _p(2 * (size + math.expm1(-size)) / variance))


def _mostly_hidden(sites: Sequence[Sums], side: int, over_other: float) -> bool:
    """Whether most of R or S is hidden. The few sites that show it are then those that chance lifted: a bias."""
    hidden = sum(min(over_other * one[1 - side].likely, one[side].total.high) for one in sites if one[side].hidden)
    return hidden > _sum(sites, side) and sum(one[side].shown for one in sites) < _MANY_SITES


def random_odds(sites: Sequence[Sums], peak: float) -> RandomEffects | None:
    """Random effects on the log odds ratio. `peak` is the common one, without which there are none."""
    sites = [one for one in sites if one.informs]
    if not math.isfinite(peak):
        return None
    seen = [not any(side.hidden for side in one) for one in sites]
    return random_effects(_Likelihood(_guessed(sites)), peak, seen)


def _guessed(sites: Sequence[Sums]) -> list[Sums]:
    """Guesses each sum that may be 0: the site's crude sum, scaled as stratifying scales the sums that are known."""

    def column(sides: Sequence[Side]) -> Sequence[Side]:
        known = [side for side in sides if side.measured and side.crude > 0]
        if not known:
            return sides
        scale = sum(side.total.middle for side in known) / sum(side.crude for side in known)
        return [one if one.measured else replace(one, guess=min(one.crude * scale, one.total.high)) for one in sides]

    return list(map(Sums, *map(column, zip(*sites, strict=True))))


def _estimate(sites: Sequence[Sums]) -> tuple[float, float]:
    """Solves R = ratio × S, with each hidden sum at its expected value under that ratio."""
    hidden = [one for one in sites if any(side.hidden for side in one)]
    seen = [one for one in sites if not any(side.hidden for side in one)]
    r, s = (sum(one[n].likely for one in seen) for n in (0, 1))
    if hidden:
        likelihood = _Likelihood(hidden)
        lacks_r = np.array([one.concordant.hidden for one in hidden])
        shares = np.array([side.share for one in hidden for side in one if side.hidden])

        def balance(log: Floats) -> tuple[Floats, Floats]:
            curve, ratio = likelihood.at(np.full(len(hidden), log)), np.exp(log)
            weights = shares * np.where(lacks_r, 1, ratio)
            return r - ratio * s + weights @ curve.score, ratio * s + weights @ curve.information

        def scaled(log: Floats) -> tuple[Floats, Floats]:
            value, steepness = balance(log)
            return value / (steepness + abs(value) + 1e-300), steepness / (steepness + abs(value) + 1e-300)

        start = math.log(_sum(sites, 0) / _sum(sites, 1))
        root = solve(scaled, np.array(start), -_FAR, _FAR)
        r = max(float(balance(root)[1]), 1e-9)  # less the information that hiding took
        s = r / math.exp(root)
    return math.log(r / s), _variance(sites, r, s) + _rounding(sites)


def _sum(sites: Sequence[Sums], side: int) -> float:
    return sum(one[side].likely for one in sites if one[side].shown)


def _variance(sites: Sequence[Sums], r: float, s: float) -> float:
    """Robins, Breslow and Greenland's variance of the log odds ratio, rearranged."""
    split = 0.0
    for sides in zip(*sites, strict=True):
        used = [side for side in sides if side.measured] or [side for side in sides if side.shown]
        split += min(sum(side.split.middle for side in used) / sum(side.total.middle for side in used), 1) / 2
    return (1 - split) / r + split / s


def _rounding(sites: Sequence[Sums]) -> float:
    """The variance that rounding adds to the log odds ratio, if each sum is uniform within its bounds."""
    return sum(
        (min(side.total.high - side.total.low, 2 * side.likely) / _sum(sites, n)) ** 2 / 12
        for one in sites
        for n, side in enumerate(one)
        if side.shown
    )


def _limit(sites: Sequence[Sums], lower: bool) -> Odds:
    """The one limit that exists where R or S may be 0 at every site. Rounded sums are taken at their weakest."""

    def weakest(side: Side, large: bool) -> Side:
        return side if side.hidden else side.at(side.total.low if large else side.total.high)

    weak = [Sums(weakest(one.concordant, lower), weakest(one.discordant, not lower)) for one in sites]
    likelihood = Joint(_Likelihood([one for one in weak if one.informs]))
    peak, low, high = (float(end[0]) for end in profile(likelihood))
    top, null = (float(likelihood.at(np.array([log])).log[0]) for log in (min(max(peak, -_FAR), _FAR), 0))
    p = _p(2 * (top - null)) if (peak > 0) == lower else 1
    return Odds(low=low, p=p) if lower else Odds(high=high, p=p)


def _p(deviance: float) -> float:
    return math.erfc(math.sqrt(max(deviance, 0) / 2))


class _Likelihood:
    """Of the log odds ratio at each site, as a Poisson count of one side against the other."""

    def __init__(self, sites: Sequence[Sums]) -> None:
        signs, lows, highs, sizes = zip(*map(_as_count, sites), strict=True)
        self._signs, self._counts = np.array(signs), IntervalLikelihood(lows, highs, sizes, binomial=False)
        self.guess, self.guess_variance = self._signs * self._counts.guess, self._counts.guess_variance
        ends = self._counts.bounded_below, self._counts.bounded_above
        self.bounded_below, self.bounded_above = (np.where(self._signs > 0, *pair) for pair in (ends, ends[::-1]))

    def at(self, theta: Floats) -> LogCurve:
        curve = self._counts.at(self._signs * theta)
        return curve._replace(score=self._signs * curve.score)


def _as_count(site: Sums) -> tuple[int, float, float, float]:
    """1 if it counts R and -1 if S; the bounds of the count; and what it would be at a ratio of 1."""
    for sign, (side, other) in ((1, site), (-1, site[::-1])):
        if not side.shown:
            return sign, 0, side.persons.high if side.hidden else 0, other.likely / side.share
    log, variance = _estimate([site])
    return 1, 1 / variance, 1 / variance, math.exp(-log) / variance
