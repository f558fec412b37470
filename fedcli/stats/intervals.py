"""Maximum-likelihood estimates with 95% intervals, profile or exact, on the likelihood's own log or logit scale."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from fedcli.stats.likelihood import Floats, Likelihood, LogCurve, Tabulated
from specs.protocol.counts import Z as Z

_FAR = 45.0  # on a log or logit scale, as good as infinite
_STEPS = np.linspace(-4, 4, 401)[:, None]
_SIDES = np.array([[-1.0], [1.0]])
_SCAN = np.linspace(-1, 1, 161)[:, None]
# Feldman and Cousins's ordering. If a normal mean cannot be below 0, and lies so many standard errors above it, the
# root of the deviance exceeds the second number 5 times in 100.
_NEAR_AN_END = (
    (0, 0.4, 0.6, 0.8, 1, 1.2, 1.4, 1.6, 1.8, Z),
    (1.645, 1.646, 1.684, 1.753, 1.819, 1.874, 1.915, 1.942, 1.957, Z),
)
_End = Floats | float


class PeakInterval(NamedTuple):
    """Each site's estimate and interval. They are infinite on a side where the likelihood does not fall."""

    peak: Floats
    low: Floats
    high: Floats


class Joint:
    """The product of the sites' likelihoods, as that of one site: the common-effect model."""

    def __init__(self, sites: Likelihood) -> None:
        self._sites = sites
        self.guess_variance = 1 / (1 / sites.guess_variance).sum(keepdims=True)
        self.guess = (sites.guess / sites.guess_variance).sum(keepdims=True) * self.guess_variance
        self.bounded_below = np.atleast_1d(sites.bounded_below.any())
        self.bounded_above = np.atleast_1d(sites.bounded_above.any())

    def at(self, theta: Floats) -> LogCurve:
        return LogCurve(*(part.sum(axis=-1, keepdims=True) for part in self._sites.at(theta)))


def profile(likelihood: Likelihood) -> PeakInterval:
    """The peak, and the profile-likelihood interval: where the log likelihood has fallen by Z²/2."""
    if np.isfinite(floors := plateaus(likelihood)).any():
        return _scanned(likelihood, floors)
    bounded = np.array([likelihood.bounded_below, likelihood.bounded_above])
    peaked = bounded.all(axis=0)

    def slope(theta: Floats) -> tuple[Floats, Floats]:
        curve = likelihood.at(theta)
        return curve.score * peaked, curve.information

    inner = solve(slope, likelihood.guess, -_FAR, _FAR)
    peak = np.where(peaked, inner, np.where(likelihood.bounded_below, _FAR, -_FAR))
    # With no peak, as with no cases, the likelihood is the chance of so extreme a result: the exact limit leaves 2.5%.
    level = likelihood.at(peak).log + np.where(peaked, -Z * Z / 2, math.log(0.025))

    def above_level(theta: Floats) -> tuple[Floats, Floats]:
        curve = likelihood.at(theta)
        return _SIDES * (curve.log - level) * bounded, -_SIDES * curve.score

    start = inner + _SIDES * Z * np.sqrt(likelihood.guess_variance)
    limits = solve(above_level, start, np.where(_SIDES < 0, -_FAR, peak), np.where(_SIDES < 0, peak, _FAR))
    low, high = np.where(bounded, limits, _SIDES * np.inf)
    return PeakInterval(np.where(peaked, peak, np.copysign(np.inf, peak)), low, high)


def plateaus(likelihood: Likelihood) -> Floats:
    """The log likelihoods at which noise makes each site level off, below and above. They are -∞ where it does not."""
    far = likelihood.at(_SIDES * _FAR + np.zeros_like(likelihood.guess))
    bounded = np.array([likelihood.bounded_below, likelihood.bounded_above])
    return np.where(bounded & (np.abs(far.score) < 1e-6), far.log, -np.inf)


def _scanned(likelihood: Likelihood, floors: Floats) -> PeakInterval:
    """As `profile`, for likelihoods that level off, where Newton's method loses its way. They are read off a grid.

    Close to no cases, or to all, chance can mislead in one direction only. Z would then cover 97.5%, so it is lowered.
    """
    centre, error = likelihood.guess, np.sqrt(likelihood.guess_variance)
    sites = np.arange(len(centre))
    for _ in range(4):  # the grid is finest at its centre, which moves to the peak
        theta = centre + error * np.sinh(_SCAN * np.arcsinh(20 / error))
        curve = likelihood.at(theta)
        best = curve.log.argmax(axis=0)
        near, top, score, information = (part[best, sites] for part in (theta, *curve))
        gap = error + np.abs(near - centre)
        step = np.clip(score / np.maximum(information, 1e-9), -gap, gap)
        peak = np.select(list(curve.log[[0, -1]] > top - 1e-6), [-np.inf, np.inf], near + step)
        top = top + step * score / 2
        if not (astray := np.isfinite(peak) & (np.abs(peak - centre) > 3 * error)).any():
            break
        centre = np.where(astray, peak, centre)
    # The root of the deviance is a distance in standard errors: from the peak to each point, and to each end.
    away, (below, above) = (np.sqrt(2 * np.maximum(top - logs, 0)) for logs in (curve.log, floors))
    signed = np.where(theta > peak, away, -away)
    beyond = away - np.interp(np.minimum(below + signed, above - signed), *_NEAR_AN_END)
    return PeakInterval(peak, _crossing(theta, beyond, -np.inf), _crossing(theta[::-1], beyond[::-1], np.inf))


def _crossing(points: Floats, values: Floats, otherwise: float) -> Floats:
    """For each site, where its values first fall to 0, unless they begin there."""
    after, sites = (values <= 0).argmax(axis=0), np.arange(points.shape[1])
    (first, last), (over, under) = (part[[after - 1, after], sites] for part in (points, values))
    return np.where(after > 0, first + (last - first) * over / np.where(after > 0, over - under, 1), otherwise)


def exact_limits(likelihood: Likelihood, found: PeakInterval, *, binomial: bool) -> Floats:
    """Exact lower and upper limits: for a known count Clopper and Pearson's, or Garwood's for a rate.

    Those are centiles of the likelihood, with one more case for the upper and one more non-case for the lower.
    In that form they also suit counts that are rounded, hidden or pooled. `found` says where to integrate.
    """
    bounded = np.isfinite([found.low, found.high])
    open_ends = np.clip([found.high - 2, found.low + 2], -_FAR, _FAR)
    low, high = np.where(bounded, (found.low, found.high), open_ends)
    centre, error = (low + high) / 2, np.abs(high - low) / (2 * Z)
    theta = centre + error * np.sinh(_STEPS)
    logs = Tabulated(likelihood, centre, error).at(theta).log + np.log(np.cosh(_STEPS))
    logs = np.array([logs, logs + theta]) - (np.logaddexp(0, theta) if binomial else 0)
    heights = np.exp(logs - logs.max(axis=1, keepdims=True))
    below = (heights.cumsum(axis=1) - heights / 2) / heights.sum(axis=1, keepdims=True)
    limits = [
        [np.interp(share, *site) for site in zip(side.T, theta.T, strict=True)]
        for share, side in zip((0.025, 0.975), below, strict=True)
    ]
    return np.where(bounded, limits, _SIDES * np.inf)


def solve(falling: Callable[[Floats], tuple[Floats, Floats]], start: Floats, low: _End, high: _End) -> Floats:
    """The roots of decreasing functions that give their value and minus their slope, by bracketed Newton steps.

    SciPy's vectorised root finders cost milliseconds a call, and a result may need thousands of calls.
    """
    x = np.clip(start, low, high)
    for _ in range(100):
        value, steepness = falling(x)
        low, high = np.where(value > 0, x, low), np.where(value < 0, x, high)
        ahead = x + value / np.maximum(steepness, np.abs(value) / 2 + 1e-6)
        ahead = np.where((ahead < low) | (ahead > high), (low + high) / 2, ahead)
        if not (np.abs(ahead - x) > 1e-7).any():
            return ahead
        x = ahead
    return x
