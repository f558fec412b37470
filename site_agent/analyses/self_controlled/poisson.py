"""Poisson regression, conditional on each case's number of outcomes (Farrington, Biometrics 1995).

statsmodels' `ConditionalPoisson` needs a row for each case and kind of day, and loops over the cases at every step.
Here all cases share one row of terms for each kind of day.
"""

import numpy as np
from scipy.optimize import minimize

from site_agent.analyses.self_controlled.series import Array, Series

_CONVERGED = 1e-6  # the gain in log likelihood that one more step may still promise


class ConditionalPoisson:
    def __init__(self, series: Series) -> None:
        self._terms, self._penalties = series.terms, series.penalties
        cases = np.flatnonzero(series.outcomes.sum(axis=1))
        self._days, outcomes = series.days[cases], series.outcomes[cases]
        self._counts, self._seen = outcomes.sum(axis=1), outcomes @ series.terms

    def _expected(self, coefficients: Array) -> tuple[Array, Array, Array]:
        """Each column's rate, each case's total of those, and the mean terms of an outcome of theirs."""
        rates = np.exp(np.clip(self._terms @ coefficients, -200, 200))
        totals = self._days @ rates
        return rates, totals, self._days @ (rates[:, None] * self._terms) / totals[:, None]

    def _loss(self, coefficients: Array) -> tuple[float, Array]:
        _, totals, means = self._expected(coefficients)
        seen, pull = self._seen.sum(axis=0), self._penalties * coefficients
        return self._counts @ np.log(totals) + (pull / 2 - seen) @ coefficients, self._counts @ means - seen + pull

    def information(self, coefficients: Array) -> Array:
        rates, totals, means = self._expected(coefficients)
        outcomes = rates * ((self._counts / totals) @ self._days)
        spread = (self._terms.T * outcomes) @ self._terms - (means.T * self._counts) @ means
        return np.asarray(spread + np.diag(self._penalties))

    def fit(self) -> Array | None:
        start = np.zeros(len(self._penalties))
        found = minimize(self._loss, start, jac=True, hess=self.information, method="trust-exact", tol=1e-7)
        return found.x if found.jac @ np.linalg.solve(self.information(found.x), found.jac) < _CONVERGED else None

    def variances(self, coefficients: Array) -> tuple[Array, Array]:
        """By the model, and by the sandwich, which allows for a person's outcomes that come in clusters."""
        covariance = np.linalg.inv(self.information(coefficients))
        scores = self._seen - self._counts[:, None] * self._expected(coefficients)[2]
        return np.diag(covariance), ((scores @ covariance) ** 2).sum(axis=0)
