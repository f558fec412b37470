"""Log likelihoods, one for each site. A count that is known only as an interval has P(low ≤ X ≤ high)."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
_MOST_TERMS = 2048
_KNOTS = 24  # on each side


class LogCurve(NamedTuple):
    """A log likelihood at given values of its parameter, with its first derivative and minus its second."""

    log: Floats
    score: Floats
    information: Floats


class Likelihood(Protocol):
    """One concave log likelihood per site, of a parameter on a log or logit scale. Sites are the last axis."""

    guess: Floats  # roughly where each peaks, or falls off if it has no peak
    guess_variance: Floats
    bounded_below: Flags  # whether it falls towards minus infinity, so that a lower limit exists
    bounded_above: Flags

    def at(self, theta: Floats) -> LogCurve: ...


class IntervalLikelihood:
    """Of `low` to `high` cases among `size`: binomial in the logit of a proportion, or Poisson in the log of a rate."""

    def __init__(self, low: Sequence[float], high: Sequence[float], size: Sequence[float], *, binomial: bool) -> None:
        self._binomial = binomial
        self._low, self._size = np.array(low, dtype=float), np.array(size, dtype=float)
        spans = [terms(round(last - first)) for first, last in zip(low, high, strict=True)]
        self._offsets = np.zeros((max(len(offsets) for offsets, _ in spans), len(spans)))
        self._constants = np.full_like(self._offsets, -np.inf)
        for site, (offsets, log_widths) in enumerate(spans):
            self._offsets[: len(offsets), site] = offsets
            self._constants[: len(offsets), site] = log_widths
        counts, last = self._low + self._offsets, np.array(high, dtype=float)
        cases = np.where(self._low > 0, (self._low + last) / 2, last) + 0.5
        self.bounded_below = self._low > 0
        if binomial:
            self._constants += log_factorial(self._size) - log_factorial(counts) - log_factorial(self._size - counts)
            others = np.maximum(self._size + 1 - cases, 0.5)
            self.guess, self.guess_variance = np.log(cases / others), 1 / cases + 1 / others
            self.bounded_above = last < self._size
        else:
            self._constants += counts * np.log(self._size) - log_factorial(counts)
            self.guess, self.guess_variance = np.log(cases / self._size), 1 / cases
            self.bounded_above = np.ones_like(self.bounded_below)

    def at(self, theta: Floats) -> LogCurve:
        if self._binomial:
            soft = np.logaddexp(0, theta)
            cumulant, mean = self._size * soft, self._size * np.exp(theta - soft)
            variance = mean * np.exp(-soft)
        else:
            cumulant = mean = variance = self._size * np.exp(theta)
        logs = self._constants + self._offsets * theta[..., None, :]  # summed as logs, so that no tail underflows
        largest = logs.max(axis=-2)
        weights = np.exp(logs - largest[..., None, :])
        total = weights.sum(axis=-2)
        weights *= self._offsets
        within = weights.sum(axis=-2) / total
        spread = (weights * self._offsets).sum(axis=-2) / total - within * within
        return LogCurve(
            largest + np.log(total) + self._low * theta - cumulant,
            self._low + within - mean,
            np.maximum(variance - spread, 0),
        )


class NormalLikelihood:
    """Of estimates with normal errors, such as means or published ratios."""

    def __init__(self, estimates_and_errors: Sequence[tuple[float, float]]) -> None:
        self.guess, errors = np.array(estimates_and_errors).T
        self.guess_variance = errors**2
        self.bounded_below = self.bounded_above = np.ones(len(errors), dtype=np.bool_)

    def at(self, theta: Floats) -> LogCurve:
        score = (self.guess - theta) / self.guess_variance
        return LogCurve(score * (theta - self.guess) / 2, score, np.broadcast_to(1 / self.guess_variance, score.shape))


class Dispersed:
    """A quasi-likelihood, for counts whose variance is `dispersion` times what the model says."""

    def __init__(self, sites: Likelihood, dispersion: Floats) -> None:
        self._sites, self._dispersion = sites, dispersion
        self.guess, self.guess_variance = sites.guess, sites.guess_variance * dispersion
        self.bounded_below, self.bounded_above = sites.bounded_below, sites.bounded_above

    def at(self, theta: Floats) -> LogCurve:
        return LogCurve(*(part / self._dispersion for part in self._sites.at(theta)))


class Concatenated:
    """The sites of several likelihoods as one list, in order."""

    def __init__(self, parts: Sequence[Likelihood]) -> None:
        self._parts, self._cuts = parts, np.cumsum([len(part.guess) for part in parts])[:-1]
        self.guess = np.concatenate([part.guess for part in parts])
        self.guess_variance = np.concatenate([part.guess_variance for part in parts])
        self.bounded_below = np.concatenate([part.bounded_below for part in parts])
        self.bounded_above = np.concatenate([part.bounded_above for part in parts])

    def at(self, theta: Floats) -> LogCurve:
        pieces = np.split(theta + np.zeros_like(self.guess), self._cuts, axis=-1)
        curves = [part.at(piece) for part, piece in zip(self._parts, pieces, strict=True)]
        return LogCurve(*(np.concatenate(same, axis=-1) for same in zip(*curves, strict=True)))


class Tabulated:
    """A quick approximation of a likelihood, for integrating: the parabola about the nearest of a few knots.

    The knots lie well within a standard `error` of each other at a site's `centre`, and ever wider out to ±15.
    """

    def __init__(self, sites: Likelihood, centre: Floats, error: Floats) -> None:
        self._centre, self._error = centre, error
        self._gap = np.arcsinh(15 / error) / _KNOTS
        knots = centre + error * np.sinh(np.arange(-_KNOTS, _KNOTS + 1)[:, None] * self._gap)
        self._knots, self._curve = knots.T.ravel(), LogCurve(*(part.T.ravel() for part in sites.at(knots)))
        self._middles = np.arange(len(centre)) * len(knots) + _KNOTS

    def at(self, theta: Floats) -> LogCurve:
        steps = np.rint(np.arcsinh((theta - self._centre) / self._error) / self._gap)
        knot = np.fmin(np.fmax(steps, -_KNOTS), _KNOTS).astype(int) + self._middles
        off, (log, score, information) = theta - self._knots[knot], (part[knot] for part in self._curve)
        fall = off * information
        return LogCurve(log + off * (score - fall / 2), score - fall, information)


def log_factorial(counts: Floats) -> Floats:
    return np.reshape([math.lgamma(max(count, 0) + 1) for count in counts.ravel().tolist()], counts.shape)


@lru_cache(maxsize=256)
def terms(width: int, most: int = _MOST_TERMS) -> tuple[Floats, Floats]:
    """Quadrature for a sum over 0 to `width`: the counts to evaluate, and the log of how many each stands for.

    By default that is every count up to a width of 80. From there to 100,000 they lie at most half a standard
    deviation apart, and closest at the two ends, which carry the tails.
    """
    points = min(max(128, math.ceil(6 * math.sqrt(width))), most)
    offsets = np.unique(np.round(width * np.sin(np.linspace(0, np.pi / 2, points)) ** 2))
    padded = np.concatenate([[-1], offsets, [width + 1]])
    return offsets, np.log((padded[2:] - padded[:-2]) / 2)
