"""Random-effects meta-analysis of estimates with normal errors: τ² by REML, and Hartung–Knapp intervals."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from fedcli.stats.likelihood import Floats

LEAST_SITES = 3  # for random effects without a prior, and for leaving one out
_GRID = np.concatenate([[0], np.geomspace(1e-10, 1, 80)])
_ZOOM = np.linspace(0, 1, 65)


@dataclass(frozen=True)
class RandomEffects:
    """A pooled estimate with its 95% confidence and prediction intervals. `tau2` is always on the model's scale."""

    estimate: float
    ci: tuple[float, float]
    pi: tuple[float, float]
    tau2: float
    i2: float

    def mapped(self, back: Callable[[float], float]) -> "RandomEffects":
        ci, pi = ((float(back(low)), float(back(high))) for low, high in (self.ci, self.pi))
        return replace(self, estimate=float(back(self.estimate)), ci=ci, pi=pi)


def student(degrees: float) -> float:
    """The 97.5th centile of Student's t."""
    from scipy.special import stdtrit

    return float(stdtrit(degrees, 0.975))


def knapp_hartung(estimates: Floats, variances: Floats) -> RandomEffects:
    """Pools estimates with these variances. The interval is the unmodified one that meta-analyses publish."""
    sites, tau2 = len(estimates), reml(estimates, variances, float(np.ptp(estimates) ** 2 + variances.min()))
    weights = 1 / (variances + tau2)
    mean = float(weights @ estimates / weights.sum())
    scatter = float(weights @ (estimates - mean) ** 2) / (sites - 1)
    reach = student(sites - 1) * math.sqrt(scatter / weights.sum())
    spread = math.hypot(reach, student(sites - 1) * math.sqrt(tau2))
    i2 = i_squared(variances, tau2, sites)
    return RandomEffects(mean, (mean - reach, mean + reach), (mean - spread, mean + spread), tau2, i2)


def reml(estimates: Floats, variances: Floats, most: float, least: float = 0) -> float:
    """The τ² between `least` and `most` with the highest restricted likelihood. A grid copes with several peaks."""
    grid = least + _GRID * (most - least)
    for _ in range(4):
        weights = 1 / (variances + grid[:, None])
        total = weights.sum(axis=1)
        means = weights @ estimates / total
        deviance = (weights * (estimates - means[:, None]) ** 2 - np.log(weights)).sum(axis=1) + np.log(total)
        best = int(deviance.argmin())
        tau2 = float(grid[best])
        if tau2 == least:
            break
        below, above = grid[max(best - 1, 0)], grid[min(best + 1, len(grid) - 1)]
        grid = below + (above - below) * _ZOOM
    return tau2


def i_squared(variances: Floats, tau2: float, sites: int) -> float:
    """Higgins and Thompson's I²: τ² as a share of the total variance. `sites` is how many carry information."""
    precisions = 1 / variances
    pairs = 2 * precisions[1:] @ precisions.cumsum()[:-1]
    typical_variance = (sites - 1) * precisions.sum() / pairs
    return float(tau2 / (tau2 + typical_variance))
