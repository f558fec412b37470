"""Pools means and standard deviations, from each site's number of values, their sum and their sum of squares."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from fedcli.rows import Row
from fedcli.stats.likelihood import NormalLikelihood
from fedcli.stats.random_effects import random_effects
from fedcli.stats.reml import RandomEffects, student
from fedcli.stats.statistic import Statistic, Value, enough_visible, total, with_random
from specs.protocol.cells import Cell
from specs.protocol.counts import Bounds, Z

_WIDEST_MEAN = 0.25  # how far apart the bounds of a mean may lie, as a share of it
_WIDEST_SD = 1.5  # the highest standard deviation that the bounds allow, over the lowest
_FEW = 30  # values. The variance of fewer may be far out, and is made up with that of all sites


class Nudge(NamedTuple):
    """How far one standard deviation of one draw's noise moves the number of values, their sum and their squares."""

    n: float
    values: float
    squares: float


@dataclass(frozen=True)
class Moments:
    """The number of values, their sum and their sum of squares, at one site or several.

    One draw's noise can be in all three, so it is kept apart from their bounds, as `noise`.
    """

    n: Bounds
    values: Bounds
    squares: Bounds
    sources: tuple[tuple[Bounds, Cell, Cell], ...] = ()  # each site's number, and its cells of values and squares
    dispersion: float = 1.0  # a design effect, where one person may give several values
    noise: tuple[Nudge, ...] = ()

    @classmethod
    def of_centred(cls, n: Bounds, u: Bounds, u_squared: Bounds, limits: tuple[float, float]) -> "Moments":
        """From the sums of u and u², where u is a value on the scale from -1 at its lower limit to 1 at its upper."""
        middle, half = (limits[0] + limits[1]) / 2, (limits[1] - limits[0]) / 2
        terms = [
            (n, Nudge(1, middle, middle * middle)),
            (u, Nudge(0, half, 2 * middle * half)),
            (u_squared, Nudge(0, 0, half * half)),
        ]
        _, values, squares = (sum(drawn.middle * weights[k] for drawn, weights in terms) for k in range(3))
        noise = tuple(Nudge(*(drawn.sd * weight for weight in weights)) for drawn, weights in terms)
        return cls(n, Bounds(values, values), Bounds(squares, squares), noise=noise)

    @property
    def is_cut(self) -> bool:
        """Whether values were cut to their limits, as they are everywhere but at an exact site."""
        return bool(self.noise) or not self.values.exact

    @property
    def mean(self) -> float:
        return self.values.middle / self.n.middle

    def shows_mean(self) -> bool:
        """Whether the mean is known closely enough to show: beside its size or, near 0, beside the spread."""
        ends = [values / n for values in (self.values.least, self.values.most) for n in (self.n.least, self.n.most)]
        low, high = min(ends), max(ends)
        reach = Z * math.sqrt(self._noise_variance(self.mean)) / self.n.middle
        return high - low + reach <= max(_WIDEST_MEAN * max(low, -high), self.sd() or 0)

    def variance(self) -> Bounds:
        ends = (self.values.least * self.values.least, self.values.most * self.values.most)
        least = 0 if self.values.least <= 0 <= self.values.most else min(ends)
        low = (self.squares.least - max(ends) / self.n.least) / (self.n.most - 1)
        high = (self.squares.most - least / self.n.most) / (self.n.least - 1)
        scatters = [one for source in self.sources if (one := _scatter(self.mean, *source))]
        if scatters and len(scatters) == len(self.sources):
            off = max(abs(values / n - self.mean) for values in _ends(self.values) for n in _ends(self.n))
            low = max(low, (total(scatters).least - self.n.most * off * off) / (self.n.most - 1))
            high = min(high, total(scatters).most / (self.n.least - 1))
        mean, middle = self.mean, (low + high) / 2
        moves = (one.squares - 2 * mean * one.values + (mean * mean - middle) * one.n for one in self.noise)
        return Bounds(max(min(low, high), 0), max(high, 0), math.hypot(*moves) / self.n.middle)

    def sd(self) -> float | None:
        if self.n.at_least < 2:
            return None
        variance = self.variance()
        return math.sqrt(variance.middle) if variance.high <= variance.low * _WIDEST_SD**2 else None

    def sampling_variance(self) -> float:
        sd = self.sd()
        return self.dispersion * (self.variance().most if sd is None else sd * sd) / self.n.middle

    def release_variance(self, mean: float) -> float:
        """What noise and rounding add to the variance of (sum − `mean` × n). Rounding is taken as uniform."""
        width, steps = self.values.most - self.values.least, self.n.most - self.n.least
        return (width * width + mean * mean * steps * (steps + 2)) / 12 + self._noise_variance(mean)

    def _noise_variance(self, mean: float) -> float:
        return sum((one.values - mean * one.n) ** 2 for one in self.noise)


def _ends(bounds: Bounds) -> tuple[float, float]:
    return bounds.least, bounds.most


def _scatter(centre: float, n: Bounds, values: Cell, squares: Cell) -> Bounds | None:
    """The sum of squares about `centre`. The two sums rest on the same persons, so their rounding partly cancels."""
    mean, square = values.mean_share, squares.mean_share
    if not (mean and square):
        return None
    each = [one - 2 * centre * other for one in _ends(square) for other in _ends(mean)]
    ends = [
        persons * one + count * centre * centre
        for one in each
        for persons in _ends(values.persons)
        for count in _ends(n)
    ]
    return Bounds(min(ends), max(ends))


def means(statistic: Statistic, sites: dict[str, Moments], limits: tuple[float, float] | None) -> list[Row]:
    """Rows of means with t intervals that allow for rounding and noise. Sites cut each value to the `limits`."""
    values = {site: _mean([part], limits) for site, part in sites.items()}
    used = _poolable(sites)
    if not used:
        return with_random(statistic.rows(values, Value(denominator=_summed(list(sites.values())).n), sites), None)
    pooled = _mean(list(used.values()), limits)
    parts = [part for part in used.values() if part.n.at_least > 0]
    return with_random(statistic.rows(values, pooled, used), _random(parts, limits) if pooled.ci else None)


def _random(parts: list[Moments], limits: tuple[float, float] | None) -> RandomEffects | None:
    """Random effects over every site that surely has values, also one whose own mean is too widely rounded to show.

    The unit of τ's prior is the spread of values within a site, scaled so that it matches that of a logit.
    """
    sizes = np.array([part.n.middle for part in parts])
    own = np.array([part.sampling_variance() if part.n.least > 1 else 0 for part in parts]) * sizes
    if len(parts) < 2 or not own.any():
        return None
    within = np.average(own, weights=sizes - 1)
    trust = np.minimum((sizes - 1) / _FEW, 1)
    variances = np.maximum(trust * own + (1 - trust) * within, within / sizes)  # a site's values may be all alike
    errors = np.sqrt(variances / sizes + np.array([part.release_variance(part.mean) for part in parts]) / sizes**2)
    centre, unit = _summed(parts).mean, math.sqrt(3 * within) / math.pi
    sites = [((part.mean - centre) / unit, error / unit) for part, error in zip(parts, errors, strict=True)]
    least, most = _range(parts, limits)
    fit = random_effects(NormalLikelihood(sites), 0, [True] * len(sites), absolute=True)
    return fit and replace(fit, tau2=fit.tau2 * unit * unit).mapped(lambda x: min(max(centre + unit * x, least), most))


def deviations(statistic: Statistic, sites: dict[str, Moments]) -> list[Row]:
    """Rows of standard deviations. One that rounding or noise leaves too uncertain has no estimate."""
    values = {site: Value(denominator=part.n, estimate=part.sd()) for site, part in sites.items()}
    used = _poolable(sites)
    whole = _summed(list((used or sites).values()))
    return statistic.rows(values, Value(denominator=whole.n, estimate=whole.sd() if used else None), used or sites)


def _poolable(sites: dict[str, Moments]) -> dict[str, Moments]:
    visible = {site: part for site, part in sites.items() if part.n.at_most > 0 and not part.n.hidden}
    return visible if enough_visible(len(visible), sum(part.n.hidden for part in sites.values())) else {}


def _summed(parts: list[Moments]) -> Moments:
    sources = tuple(source for part in parts for source in part.sources)
    n = total(part.n for part in parts)
    dispersion = 1 + sum((part.dispersion - 1) * part.n.middle for part in parts) / (n.middle or 1)
    noise = tuple(nudge for part in parts for nudge in part.noise)
    sources = () if noise else sources  # they narrow the variance only if every site has one
    return Moments(n, total(p.values for p in parts), total(p.squares for p in parts), sources, dispersion, noise)


def _range(parts: list[Moments], limits: tuple[float, float] | None) -> tuple[float, float]:
    """Where a mean can lie. Exact sites have not cut their values to the limits."""
    return limits if limits and all(part.is_cut for part in parts) else (-math.inf, math.inf)


def _mean(parts: list[Moments], limits: tuple[float, float] | None) -> Value:
    whole = _summed(parts)
    if whole.n.at_least <= 0 or not whole.shows_mean():
        return Value(denominator=whole.n)
    least, most = _range(parts, limits)
    mean = min(max(whole.mean, least), most)
    if whole.n.least < 2:
        return Value(denominator=whole.n, estimate=mean)
    released = sum(part.release_variance(whole.mean) for part in parts) / whole.n.middle**2
    reach = student(whole.n.middle - 1) * math.sqrt(whole.sampling_variance() + released)
    return Value(None, whole.n, mean, (max(mean - reach, least), min(mean + reach, most)))
