"""Log likelihoods, one for each site. That of a count sums over the true counts that could have given its bounds."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from specs.protocol.counts import Bounds

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
_MOST_TERMS = 2048
_KNOTS = 24  # on each side
_LEAST_NOISE = 0.25  # a variance. With less, a density no longer stands for whole counts
_NUDGE = 1e-4  # for derivatives by differences


class LogCurve(NamedTuple):
    """A log likelihood at given values of its parameter, with its first derivative and minus its second."""

    log: Floats
    score: Floats
    information: Floats


class Likelihood(Protocol):
    """One log likelihood per site, of a parameter on a log or logit scale. Sites are the last axis.

    It is concave, except that with noise it levels off on its way down: noise can turn no cases into any number.
    """

    guess: Floats  # roughly where each peaks, or falls off if it has no peak
    guess_variance: Floats
    bounded_below: Flags  # whether it can fall on that side, so that there may be a lower limit
    bounded_above: Flags

    def at(self, theta: Floats) -> LogCurve: ...


class IntervalLikelihood:
    """Of `low` to `high` cases among `size`: binomial in the logit of a proportion, or Poisson in the log of a rate."""

    def __init__(self, low: Sequence[float], high: Sequence[float], size: Sequence[float], *, binomial: bool) -> None:
        self._binomial = binomial
        self._low, self._size = np.array(low, dtype=float), np.array(size, dtype=float)
        spans = [terms(round(last - first)) for first, last in zip(low, high, strict=True)]
        self._offsets, self._constants = _padded(spans)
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


class NoisyLikelihood:
    """As `IntervalLikelihood`, for `counts` with noise: Σ P(k cases) P(noise takes k into the bounds), over every k.

    The sum is taken by the saddlepoint method, which costs the same for any count, and holds below 0 and above the
    size. A size's own noise adds to the count's, times the rate or proportion being tried, as in Fieller's interval.
    """

    def __init__(self, counts: Sequence[Bounds], sizes: Sequence[Bounds], *, binomial: bool) -> None:
        self._binomial = binomial
        self._size, self._size_noise = np.array([(size.middle, size.sd**2) for size in sizes]).T
        middle, self._noise = np.array([(count.middle, max(count.sd**2, _LEAST_NOISE)) for count in counts]).T
        offsets, self._log_widths = _padded([terms(round(count.most - count.least)) for count in counts])
        self._counts = middle - offsets.max(axis=0) / 2 + offsets
        faint = np.sqrt(self._noise) / 2
        cases, others = np.maximum(middle, faint), np.maximum(self._size - middle, faint)
        figure = cases / (cases + others if binomial else self._size)
        self.guess = np.log(cases / (others if binomial else self._size))
        slope = cases * (1 - figure * binomial)
        self.guess_variance = np.minimum((slope + self._noise + figure**2 * self._size_noise) / slope**2, 2)
        self.bounded_below = self.bounded_above = np.ones(len(counts), dtype=np.bool_)

    def at(self, theta: Floats) -> LogCurve:
        logs = self._log_density(np.add.outer([-_NUDGE, 0, _NUDGE], theta)[..., None, :])
        before, log, after = np.logaddexp.reduce(logs + self._log_widths, axis=-2)
        return LogCurve(log, (after - before) / (2 * _NUDGE), np.maximum(2 * log - before - after, 0) / _NUDGE**2)

    def _log_density(self, theta: Floats) -> Floats:
        """Tilts the cases and the noise together until their mean is the count, where a normal density fits well."""
        size, counts, binomial = self._size, self._counts, self._binomial
        noise = self._noise + self._size_noise * self._figure(theta) ** 2
        if binomial:  # count whichever are fewer, the cases or the others, so that Newton's steps never overshoot
            most = counts + noise * theta > size / 2
            theta, counts = np.where(most, -theta, theta), np.where(most, size - counts, counts)
        # The start lies just above the answer, which for a rate is Wright's ω of `reach`.
        shift = theta + np.log(size / (1 + binomial) / noise)
        reach = counts / noise + shift
        tilt = np.minimum(reach, np.log(np.logaddexp(0, np.maximum(reach, -30)))) - shift
        tilt = np.minimum(tilt, -theta) if binomial else tilt
        for _ in range(5):
            figure = self._figure(theta + tilt)
            variance = size * figure * (1 - figure * binomial)
            tilt = tilt - (size * figure + noise * tilt - counts) / (variance + noise)
        gain = np.logaddexp(0, theta + tilt) - np.logaddexp(0, theta) if binomial else np.exp(theta) * np.expm1(tilt)
        # A noisy size is set to its likeliest value and not summed over, so its noise does not lower the density.
        usual = np.maximum(np.minimum(counts, size - counts) if binomial else counts, 0)
        spread = (variance + noise) * (usual + self._noise) / (usual + noise)
        return np.asarray(size * gain + tilt * (noise * tilt / 2 - counts) - np.log(2 * np.pi * spread) / 2)

    def _figure(self, theta: Floats) -> Floats:
        return np.exp(-np.logaddexp(0, -theta) if self._binomial else theta)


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
    """The sites of several likelihoods as one list: in order, or each at its entry of `places`."""

    def __init__(self, parts: Sequence[Likelihood], places: Sequence[int] = ()) -> None:
        self._parts, ends = parts, np.cumsum([len(part.guess) for part in parts])
        self._places, self._order = (
            np.split(np.array(places or range(ends[-1])), ends[:-1]),
            np.argsort(places or range(ends[-1])),
        )
        self.guess = np.concatenate([part.guess for part in parts])[self._order]
        self.guess_variance = np.concatenate([part.guess_variance for part in parts])[self._order]
        self.bounded_below = np.concatenate([part.bounded_below for part in parts])[self._order]
        self.bounded_above = np.concatenate([part.bounded_above for part in parts])[self._order]

    def at(self, theta: Floats) -> LogCurve:
        theta = theta + np.zeros_like(self.guess)
        curves = [part.at(theta[..., own]) for part, own in zip(self._parts, self._places, strict=True)]
        return LogCurve(*(np.concatenate(same, axis=-1)[..., self._order] for same in zip(*curves, strict=True)))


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


def _padded(spans: Sequence[tuple[Floats, Floats]]) -> tuple[Floats, Floats]:
    """The sites' `terms` side by side. Those that only fill a column have no weight."""
    offsets = np.zeros((max(len(own) for own, _ in spans), len(spans)))
    log_widths = np.full_like(offsets, -np.inf)
    for site, (own, widths) in enumerate(spans):
        offsets[: len(own), site], log_widths[: len(own), site] = own, widths
    return offsets, log_widths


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
