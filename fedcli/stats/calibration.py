"""Empirical calibration: what controls with a known ratio say of a study's systematic error. Ratios are logs here.

The model is that of Schuemie and others (Statistics in Medicine 2014; PNAS 2018): each estimate has a bias of its own,
drawn from one normal distribution.
"""

import math
from collections.abc import Callable, Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from fedcli.stats.intervals import Z
from fedcli.stats.likelihood import Floats

FEWEST_CONTROLS = 5
_LEAST_HELD = 0.93  # the published interval is kept if it holds this much, once the fit's own doubt is allowed for
_PRIOR_SD = 0.25  # the scale of a half-Cauchy prior on the standard deviation of the bias
_SDS = 0.02 * np.sinh((np.arange(120) + 0.5) / 20)  # from 0 to 4, closest together near 0
_FAR = 50.0  # beyond any log ratio


class Estimate(NamedTuple):
    log: float
    error: float  # its standard error


class Calibrated(NamedTuple):
    log: float
    low: float
    high: float
    p: float  # two-sided, for a ratio of 1


class SystematicError(NamedTuple):
    """The bias at a true ratio of 1, which is the empirical null, and how it grows with the true log ratio."""

    mean: float
    sd: float
    mean_slope: float = 0
    sd_slope: float = 0

    @property
    def expected_absolute(self) -> float:
        if not self.sd:
            return abs(self.mean)
        z, normal = self.mean / self.sd, NormalDist()
        return 2 * self.sd * normal.pdf(z) + self.mean * (2 * normal.cdf(z) - 1)

    def calibrated(self, estimate: Estimate) -> Calibrated:
        """The published method, which takes this fit to be exact."""

        def above(truth: float) -> float:
            spread = math.hypot(self.sd + self.sd_slope * abs(truth), estimate.error)
            return NormalDist(truth + self.mean + self.mean_slope * truth, spread).cdf(estimate.log)

        return _inverted(above)


def systematic_error(controls: Sequence[Estimate], truths: Sequence[float] = ()) -> SystematicError:
    """By maximum likelihood. `truths` are the controls' true log ratios; without them, all are negative controls."""
    from scipy.optimize import minimize

    logs, errors = np.array(controls).T
    true = np.array(truths or np.zeros(len(logs)))
    terms = np.column_stack([np.ones(len(logs)), true][: 1 + bool(true.any())])

    def fit(sds: Floats) -> tuple[float, Floats]:
        spread = np.hypot(np.abs(terms) @ sds, errors)
        means = np.linalg.lstsq(terms / spread[:, None], (logs - true) / spread)[0]
        return float((np.log(spread) + ((logs - true - terms @ means) / spread) ** 2 / 2).sum()), means

    def misfit(sds: Floats) -> float:
        return fit(sds)[0]

    # The search starts at the best point of a grid, since the likelihood can have a second peak at 0.
    start = [float(_SDS[_given_sd(controls)[0].argmax()]), 0.01][: terms.shape[1]]
    limits = [(0, math.inf), (-math.inf, math.inf)][: len(start)]
    sds = minimize(misfit, start, method="Nelder-Mead", bounds=limits, options={"xatol": 1e-6}).x
    return SystematicError(*np.column_stack([fit(sds)[1], sds]).ravel().tolist())


def calibrate(estimate: Estimate, controls: Sequence[Estimate]) -> Calibrated:
    """On negative controls. Few or imprecise ones leave the null itself in doubt, and then it is integrated over."""
    from scipy.special import ndtr

    likelihood, means, variances = _given_sd(controls)
    posterior = likelihood + np.log(np.sqrt(variances) * np.gradient(_SDS) / (1 + (_SDS / _PRIOR_SD) ** 2))
    weights, spreads = np.exp(posterior - posterior.max()), np.sqrt(variances + _SDS**2 + estimate.error**2)

    def above(truth: float) -> float:
        return float(np.average(ndtr((estimate.log - means - truth) / spreads), weights=weights))

    published = systematic_error(controls).calibrated(estimate)
    return published if above(published.low) - above(published.high) >= _LEAST_HELD else _inverted(above)


def _given_sd(controls: Sequence[Estimate]) -> tuple[Floats, Floats, Floats]:
    """For each standard deviation of the bias: the log likelihood at the best mean, that mean, and its variance."""
    logs, errors = np.array(controls).T
    precision = 1 / (_SDS[:, None] ** 2 + errors**2)
    variances = 1 / precision.sum(axis=1)
    means = precision @ logs * variances
    return (np.log(precision) - precision * (logs - means[:, None]) ** 2).sum(axis=1) / 2, means, variances


def _inverted(above: Callable[[float], float]) -> Calibrated:
    """`above` is the confidence that the truth lies above a value."""
    from scipy.optimize import brentq

    def where(share: float) -> float:
        return float(brentq(lambda truth: above(truth) - share, -_FAR, _FAR))

    tail = NormalDist().cdf(-Z)
    return Calibrated(where(0.5), where(1 - tail), where(tail), 2 * min(above(0), 1 - above(0)))
