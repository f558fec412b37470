"""Random effects on the sites' own likelihoods, each integrated over a normal spread of true values."""

import math
from collections.abc import Sequence

import numpy as np

from fedcli.pool.likelihood import Floats, Likelihood
from fedcli.pool.normal import LEAST_SITES, RandomEffects, reml, summarise
from fedcli.pool.profile import solve

_MOST_TAU2 = 25.0  # sites at 0% and at 100% would send it to infinity
_SURE_TO_HIDE = math.log(0.9)
_STEPS = np.linspace(-4, 4, 65)[:, None]
# Close together at the peak and ever wider apart, to suit a narrow peak and a long one-sided tail alike.
_NODES, _LOG_WIDTHS = np.sinh(_STEPS), np.log(np.cosh(_STEPS))


def random_effects(likelihood: Likelihood, peak: float, visible: Sequence[bool]) -> RandomEffects | None:
    """A site whose count was all but sure to be hidden, at the common `peak`, says nothing of how sites differ."""
    informing = int(((likelihood.at(np.full(len(visible), peak)).log < _SURE_TO_HIDE) | np.array(visible)).sum())
    return _fitted(likelihood, informing) if informing >= LEAST_SITES else None


def _fitted(likelihood: Likelihood, informing: int) -> RandomEffects:
    """Each site is replaced by the normal estimate whose marginal likelihood has the same slope and curvature,
    and REML is run on those, until nothing moves.

    A marginal likelihood's slope in τ² follows from those two, so this solves the exact model's equations.
    """
    estimates, variances = likelihood.guess, likelihood.guess_variance
    mean, tau2 = reml(estimates, variances, _MOST_TAU2)
    for turn in range(40):
        estimates, variances = _as_normal(likelihood, mean, tau2, estimates, variances)
        next_mean, next_tau2 = reml(estimates, variances, _MOST_TAU2)
        error = 1 / math.sqrt((1 / (variances + tau2)).sum())
        if abs(next_mean - mean) + abs(math.sqrt(next_tau2) - math.sqrt(tau2)) < 2e-3 * error:
            return summarise(estimates, variances, next_tau2, informing)
        pace = min(1, 4 / (turn + 1))  # full steps can swing between two peaks of equal height
        mean += pace * min(max(next_mean - mean, -1), 1)
        tau2 += pace * (next_tau2 - tau2)
    return summarise(estimates, variances, tau2, informing)


def _as_normal(
    likelihood: Likelihood, mean: float, tau2: float, estimates: Floats, variances: Floats
) -> tuple[Floats, Floats]:
    """Integrates over z, a site's distance from the mean in units of τ. The last estimates say where to look."""
    tau = math.sqrt(tau2)

    def slope(z: Floats) -> tuple[Floats, Floats]:
        curve = likelihood.at(mean + tau * z)
        return tau * curve.score - z, tau2 * curve.information + 1

    peak = solve(slope, tau * (estimates - mean) / (variances + tau2), -1e3, 1e3, tolerance=1e-3)
    steepness = slope(peak)[1]
    z = peak + _NODES / np.sqrt(steepness)
    curve = likelihood.at(mean + tau * z)
    logs = curve.log - z * z / 2 + _LOG_WIDTHS
    weights = np.exp(logs - logs.max(axis=0))
    weights /= weights.sum(axis=0)

    def moments(values: Floats) -> tuple[Floats, Floats]:
        centre = (weights * values).sum(axis=0)
        return centre, (weights * (values - centre) ** 2).sum(axis=0)

    z_mean, z_variance = moments(z)
    score, score_variance = moments(curve.score)
    information = (weights * curve.information).sum(axis=0) - score_variance
    if tau2:  # the same two by parts, which lose no digits where the likelihood is narrower than the spread
        narrow = z_variance < 0.99
        score = np.where(narrow, z_mean / tau, score)
        information = np.where(narrow, (1 - z_variance) / tau2, information)
    information = np.maximum(information, 1e-6)
    return mean + score / information, z_variance / information
