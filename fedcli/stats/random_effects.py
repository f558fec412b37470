"""Bayesian random effects on the sites' own likelihoods, which may be far from normal if counts are small or hidden.

The sites' true values are normal about a mean, whose prior is flat, with a standard deviation τ, whose prior is
weakly informative. Everything is integrated on grids, with no random draws.
"""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from fedcli.stats.intervals import Z, plateaus
from fedcli.stats.likelihood import Floats, Likelihood, Tabulated
from fedcli.stats.reml import RandomEffects, i_squared, reml

Prior = Callable[[Floats], Floats]  # the log density of τ, but for a constant

_SURE_TO_HIDE = math.log(0.9)
_FEWEST_SHOWN = 11  # cases, under the default policy
_CLEAR_OF_NOISE = 3  # standard deviations
_MOST_TAU = 8.0  # unless the sites lie further apart than that
_FLAT = 1e-4  # the precision of a site that says nothing
_TAUS = (np.arange(20) + 0.5) / 20
_STEPS = np.linspace(-1.7, 1.7, 19)[:, None, None]
# In standard deviations. They lie wider apart in the tails, which are long where a count is hidden.
_NODES, _LOG_WIDTHS = 3 * np.sinh(_STEPS), np.log(np.cosh(_STEPS))
_SCORES = np.linspace(-6, 6, 1201)
_NORMAL_CDF = np.array([math.erfc(-score / math.sqrt(2)) / 2 for score in _SCORES])


def _of_ratios(tau: Floats) -> Floats:
    """Half-normal, for ratios. With the scale of OHDSI's EvidenceSynthesis, 0.5, three sites cover 93% at τ = 0.5."""
    return -((tau / 0.6) ** 2) / 2


def _of_absolutes(tau: Floats) -> Floats:
    """Half-t with scale 0.75 and 3 degrees of freedom: one site's risk or rate can be many times another's."""
    return -2 * np.log1p((tau / 0.75) ** 2 / 3)


class _Normals(NamedTuple):
    """For each τ (rows) and site (columns), exp(slope θ − precision θ²/2) stands in for the site's likelihood."""

    slope: Floats
    precision: Floats


class _Posterior(NamedTuple):
    """For each τ: its log likelihood, and the distribution of the mean."""

    evidence: Floats
    mean: Floats
    variance: Floats
    third_moment: Floats


def random_effects(
    likelihood: Likelihood, peak: float, visible: Sequence[bool], *, absolute: bool = False
) -> RandomEffects | None:
    """The posterior median of the mean, with intervals, τ² and I². None unless two sites inform it.

    `peak` is the common-effect estimate. A site that is not `visible`, and at `peak` was all but sure not to be, is
    not one of the two. An `absolute` figure, such as a risk, is no ratio of two arms, and has a wider prior.
    """
    logs = likelihood.at(np.full(len(visible), peak)).log
    informing = int(((logs < _SURE_TO_HIDE) | np.array(visible)).sum())
    if informing < 2 or _lost_in_noise(likelihood, logs):
        return None
    tau, weights, normals, given = _over_tau(likelihood, _of_absolutes if absolute else _of_ratios)
    low, estimate, high = _centiles(weights, given.mean, given.variance, given.third_moment)
    if not absolute:
        pull = _pull(tau, normals.precision, visible)
        low = _centiles(weights, given.mean - pull, given.variance, given.third_moment)[0]
        high = _centiles(weights, given.mean + pull, given.variance, given.third_moment)[2]
    least, _, most = _centiles(weights, given.mean, given.variance + tau * tau, given.third_moment)
    # τ² and I² say what the sites show, without the prior: it would make a few sites that agree seem to differ.
    # It only ends the search, since beside a site with no cases the likelihood can rise for ever.
    best = int(given.evidence[: np.searchsorted(weights.cumsum(), 0.95) + 1].argmax())
    slope, precision = (part[best] for part in normals)
    below, _, above = np.concatenate([[0], tau, [2 * tau[-1]]])[best : best + 3] ** 2
    tau2 = reml(slope / precision, 1 / precision, above, below)
    i2 = i_squared(1 / precision, tau2, informing)
    return RandomEffects(estimate, (low, high), (min(least, low), max(most, high)), tau2, i2)


def _lost_in_noise(likelihood: Likelihood, logs: Floats) -> bool:
    """Whether noise could have made these counts of no cases at all, or of nothing else. Then no mean has limits."""
    floors = plateaus(likelihood)
    falls = logs - np.where([likelihood.bounded_below, likelihood.bounded_above], floors, 0)
    return bool((np.isfinite(floors).any(axis=1) & (falls.sum(axis=1) < _CLEAR_OF_NOISE**2 / 2)).any())


def _pull(tau: Floats, precision: Floats, visible: Sequence[bool]) -> Floats:
    """For each τ, how far the sites' weights may pull a pooled ratio, up or down.

    If sites differ in the target arm, those with a high ratio have more cases and so weigh more. If they differ in the
    comparator, it is those with a low one. A likelihood of the ratio cannot tell which.
    """
    tau2 = tau[:, None] ** 2
    by_weight = tau2 / (1 + precision * tau2) / 2  # half of a site's cases are in the arm that differs
    # A site with one arm hidden is pooled only since the other showed: this is the mean of a normal cut in half.
    by_showing = tau2 * np.sqrt(2 / np.pi / (tau2 + 1 / _FEWEST_SHOWN))
    weights = precision / (1 + precision * tau2)
    return np.asarray(np.average(np.where(visible, by_weight, by_showing), axis=1, weights=weights))


def _over_tau(likelihood: Likelihood, prior: Prior) -> tuple[Floats, Floats, _Normals, _Posterior]:
    """A grid of τ with its posterior weights. It is even up to the smallest standard error, and geometric above."""
    errors = np.sqrt(likelihood.guess_variance)
    table, unit = Tabulated(likelihood, likelihood.guess, errors), min(float(errors.min()), 0.25)
    first, last = 0.0, math.asinh(max(_MOST_TAU, 4 * float(np.ptp(likelihood.guess))) / unit)
    for _ in range(4):
        steps = first + (last - first) * _TAUS
        tau = unit * np.sinh(steps)
        log_prior = prior(tau) + np.log(np.cosh(steps))
        normals, given = _propagate(table, _at_peak(table, likelihood.guess, tau), tau, log_prior)
        logs = given.evidence + log_prior
        held = steps[~(logs < logs.max() - 10)]
        if len(held) >= 7:
            break
        # Many sites pin τ down, so the grid closes in.
        gap = steps[1] - steps[0]
        first, last = max(held[0] - gap, 0), held[-1] + gap
    weights = np.exp(logs - logs.max())
    return tau, weights / weights.sum(), normals, given


def _from_others(normals: _Normals, tau2: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    """The mean and variance of the pooled mean: first from all the sites, then with each site left out."""
    slope, precision = (part / (1 + normals.precision * tau2) for part in normals)
    total = precision.sum(axis=1, keepdims=True)
    mean = slope.sum(axis=1, keepdims=True) / total
    variance = 1 / np.maximum(total - precision, total * 1e-14)
    return mean, 1 / total, mean + (precision * mean - slope) * variance, variance


def _at_peak(table: Tabulated, guess: Floats, tau: Floats) -> _Normals:
    """The normals to start from, which match each likelihood's slope and curvature at the site's likeliest value."""
    theta, tau2 = np.tile(guess, (len(tau), 1)), tau[:, None] ** 2
    for _ in range(12):
        curve = table.at(theta)
        precision = np.maximum(curve.information, _FLAT)
        normals = _Normals(curve.score + precision * theta, precision)
        step = (_from_others(normals, tau2)[0] + tau2 * normals.slope) / (1 + tau2 * precision) - theta
        if np.abs(step).max() < 0.2:
            break
        theta = theta + np.clip(step, -1, 1)
    return normals


def _propagate(table: Tabulated, normals: _Normals, tau: Floats, log_prior: Floats) -> tuple[_Normals, _Posterior]:
    """Expectation propagation. What the other sites say of a site's true value is multiplied by its real likelihood,
    and its stand-in becomes the normal that gives the same mean and variance, until nothing moves.
    """
    tau2 = tau[:, None] ** 2
    mean, variance, expected, doubt = _from_others(normals, tau2)
    for turn in range(30):
        spread = doubt + tau2
        reach = 1 / np.sqrt(normals.precision + 1 / spread)
        centre = (normals.slope + expected / spread) * reach * reach
        theta = centre + reach * _NODES
        logs = table.at(theta).log - (theta - expected) ** 2 / (2 * spread) + _LOG_WIDTHS
        top = logs.max(axis=0)
        weights = np.exp(logs - top)
        total = weights.sum(axis=0)
        first, second, third = (_NODES.ravel() ** [[1], [2], [3]] @ weights.swapaxes(0, 1)).swapaxes(0, 1) / total
        each = top + np.log(total * reach * np.sqrt(doubt / spread)) + (expected - mean) ** 2 / (2 * doubt)
        evidence = each.sum(axis=1) - (each.shape[1] - 1) * np.log(variance[:, 0]) / 2
        skew = (third - 3 * first * second + 2 * first**3) * (reach * doubt / spread) ** 3

        narrowing = np.maximum(second - first * first, 0.03)  # the nodes can show no less
        precision = np.maximum(1 / (narrowing * reach * reach) - 1 / spread, _FLAT)
        slope = (centre + reach * first) * (precision + 1 / spread) - expected / spread
        pace = 1 if turn < 4 else 0.5  # full steps can swing to and fro
        normals = _Normals(*(old + pace * (new - old) for old, new in zip(normals, (slope, precision), strict=True)))
        mean, variance, expected, doubt = _from_others(normals, tau2)
        matters = np.exp((evidence + log_prior - (evidence + log_prior).max()) / 2)
        if not (matters @ (np.abs(first) + np.abs(narrowing - 1))).max() > 0.03 * matters.sum():
            break
    return normals, _Posterior(evidence, mean[:, 0], variance[:, 0], skew.sum(axis=1))


def _centiles(weights: Floats, means: Floats, variances: Floats, third_moments: Floats) -> list[float]:
    """The 2.5th, 50th and 97.5th of a mixture, whose parts are made normal by Hall's cubic transformation."""
    errors = np.sqrt(variances)
    points = weights @ means + np.sinh(np.linspace(-6, 6, 161)) / (weights @ (1 / errors))
    z, bend = (points[:, None] - means) / errors, np.clip(third_moments / errors**3 / 6, -0.25, 0.25)
    below = np.interp(z * (1 - bend * z * (1 - bend * z / 3)) + bend, _SCORES, _NORMAL_CDF) @ weights
    return [float(point) for point in np.interp([-Z, 0, Z], np.interp(below, _NORMAL_CDF, _SCORES), points)]
