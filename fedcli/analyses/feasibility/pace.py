"""How fast patients become eligible for a trial, and how long its target would take, with 95% intervals."""

import math
from collections.abc import Collection
from dataclasses import dataclass, replace

from fedcli.stats.statistic import WIDEST, Value, total
from specs.analyses.feasibility.criteria import MONTHS
from specs.protocol.counts import Bounds, Z

_HALF = MONTHS // 2
_NEVER = 10**12  # months


@dataclass(frozen=True)
class _Supply:
    """The patients that a trial can ask: the eligible, the newly eligible, and those who become eligible again."""

    eligible: float
    rate: float
    again: tuple[float, float]  # in the first and the second half of a year
    kept: float  # each later half-year brings back this share of what the one before it did

    def after(self, months: float) -> float:
        first, second = self.again
        halves = months / _HALF
        later = max(halves - 2, 0)
        tail = later if self.kept == 1 else self.kept * (1 - self.kept**later) / (1 - self.kept)
        after_first = min(max(halves - 1, 0), 1) + tail
        return self.eligible + self.rate * months + first * min(halves, 1) + second * after_first

    def months_to(self, needed: float) -> float:
        from scipy.optimize import brentq

        if self.eligible >= needed:
            return 0
        if self.after(_NEVER) < needed:
            return math.inf
        return round(float(brentq(lambda months: self.after(months) - needed, 0, _NEVER, maxiter=500)), 9)


@dataclass(frozen=True)
class Pace:
    """How fast patients become eligible, at one site or at all."""

    eligible: Bounds
    new: Bounds
    months: float  # in which the new ones came
    again: tuple[Bounds, Bounds]
    excess: float = 0  # of the variance of `new` over a Poisson count's, where sites counted for different months

    @property
    def rate(self) -> float | None:
        """None if the count is hidden, widely rounded, or might be noise alone."""
        new = self.new
        return new.middle / self.months if new.most <= WIDEST * new.least and new.at_least >= 0 else None

    @property
    def rate_interval(self) -> tuple[float, float]:
        low, high = _expected(replace(self.new, sd=math.sqrt(self.new.sd**2 + self.excess)))
        return low / self.months, high / self.months

    def per_month(self) -> Value:
        return Value(self.new, Bounds(self.months, self.months), self.rate, self.rate_interval)

    def months_to(self, needed: float) -> Value:
        """Lapsed patients come back ever more slowly. At worst none does after a year; at best they never slow."""
        (slowest, fastest), (first, second) = self.rate_interval, self.again
        fewest, now, most = (max(n, 0) for n in (self.eligible.low, self.eligible.middle, self.eligible.high))
        usual = (first.middle if first.low > 0 else 0, second.middle if second.low > 0 else 0)
        likely = _Supply(now, self.rate or 0, usual, min(usual[1] / usual[0], 1) if usual[0] else 0)
        best = _Supply(most, fastest, (_by_chance(first, 1), _by_chance(second, 1)), 1)
        worst = _Supply(fewest, slowest, (_by_chance(first, -1), _by_chance(second, -1)), 0)
        known = self.rate is not None or fewest >= needed
        interval = best.months_to(needed), worst.months_to(needed)
        return Value(estimate=likely.months_to(needed) if known else None, ci=interval)


def pooled_pace(eligible: Bounds, sites: Collection[Pace]) -> Pace:
    """Its rate is the sum of the sites' rates, also of any that noise has put below 0."""
    weights = [(max(one.new.middle, 0) + one.new.sd, one.months) for one in sites]
    span = max((months for _, months in weights), default=MONTHS)
    if any(weight and months != span for weight, months in weights):  # then a mean, weighed by the sites' patients
        span = sum(weight for weight, _ in weights) / sum(weight / months for weight, months in weights)
    excess = sum(weight * (span / months) * (span / months - 1) for weight, months in weights)
    first, second = (total(one.again[half] for one in sites) for half in (0, 1))
    new = total(one.new.scaled(span / one.months) for one in sites)
    return Pace(eligible, new, span, (first, second), max(excess, 0))


def _expected(count: Bounds) -> tuple[float, float]:
    """95% limits of a Poisson mean: Garwood's, from the least and the most that the count can be.

    The distance to each is widened by the noise's own, as independent errors add.
    """
    from scipy.special import gammaincinv

    least, most, noise = max(count.least, 0), max(count.most, 0), Z * count.sd
    below = least - float(gammaincinv(least, 0.025)) if least else 0
    above = float(gammaincinv(most + 1, 0.975)) - most
    # However far below 0 the noise has put a count, it says no more than an exact 0 would.
    return max(least - math.hypot(below, noise), 0), max(count.most + math.hypot(above, noise), above)


def _by_chance(count: Bounds, side: int) -> float:
    """Roughly the lower (`side` -1) or upper (1) 95% limit of a Poisson count."""
    end = count.most if side > 0 else count.least
    return max(end + side * 2 * math.sqrt(max(end, 0) + count.sd**2), 0)
