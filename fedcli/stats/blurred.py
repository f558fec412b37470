"""Likelihoods whose offset is itself an estimate."""

import numpy as np
from numpy.polynomial.hermite_e import hermegauss

from fedcli.stats.likelihood import Floats, Likelihood, LogCurve

_NODES, _WEIGHTS = hermegauss(11)


class Blurred:
    """Each site's likelihood, averaged over a normal error of this variance in its parameter."""

    def __init__(self, sites: Likelihood, variances: Floats) -> None:
        self._sites, self._errors = sites, np.outer(_NODES, np.sqrt(variances))
        self.guess, self.guess_variance = sites.guess, sites.guess_variance + variances
        self.bounded_below, self.bounded_above = sites.bounded_below, sites.bounded_above

    def at(self, theta: Floats) -> LogCurve:
        curve = self._sites.at(theta[..., None, :] + self._errors)
        logs = curve.log + np.log(_WEIGHTS / _WEIGHTS.sum())[:, None]
        log = np.logaddexp.reduce(logs, axis=-2)
        weights = np.exp(logs - log[..., None, :])
        score = (weights * curve.score).sum(axis=-2)
        information = (weights * (curve.information - curve.score**2)).sum(axis=-2) + score**2
        return LogCurve(log, score, np.maximum(information, 0))
