"""Maximum likelihood for each model. The columns are centred and uncorrelated, with a variance of 1.

Each fit gives the coefficients without the intercept, and their covariance; or None if they are not finite.
"""

import warnings
from collections.abc import Callable
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import expit
from sklearn.linear_model import LogisticRegression, PoissonRegressor

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Found = tuple[Floats, Floats] | None
_SOLVER = {"solver": "newton-cholesky", "tol": 1e-8, "max_iter": 50}
_SETTLED = 0.01  # the most that one more of Newton's steps may move anyone's log odds, rate or hazard


def linear(design: Floats, outcome: Floats, _: Floats | None) -> Found:
    size, terms = design.shape
    estimates = (outcome - outcome.mean()) @ design / size
    return estimates, np.eye(terms) * (outcome - design @ estimates).var() / (size - terms - 1)


def logistic(design: Floats, outcome: Floats, _: Floats | None) -> Found:
    if outcome.min() == outcome.max():
        return None
    with warnings.catch_warnings(action="ignore"):  # `_at_peak` judges whether it converged
        model = LogisticRegression(C=np.inf, **_SOLVER).fit(design, outcome)
        risk = expit(model.decision_function(design))
        return _with_intercept(design, model.coef_[0], outcome - risk, risk * (1 - risk))


def poisson(design: Floats, outcome: Floats, days: Floats | None) -> Found:
    assert days is not None
    if not outcome.any():
        return None
    expected = days * outcome.sum() / days.sum()  # on this scale the solver's tolerance suits any rate
    with warnings.catch_warnings(action="ignore"):
        model = PoissonRegressor(alpha=0, **_SOLVER).fit(design, outcome / expected, sample_weight=expected)
        expected = expected * model.predict(design)
        return _with_intercept(design, model.coef_, outcome - expected, expected)


def cox(design: Floats, outcome: Floats, days: Floats | None) -> Found:
    """Efron's ties: the k-th of d cases on a day has a risk set without k/d of those cases."""
    assert days is not None
    is_case, persons = outcome == 1, np.arange(len(outcome))
    if not is_case.any():
        return None
    case_days, ties = np.unique(days[is_case], return_counts=True)
    last = np.searchsorted(case_days, days, side="right")  # of those days, how many each person was at risk on
    day = np.repeat(np.arange(len(ties)), ties)
    gone = (np.arange(len(day)) - (ties.cumsum() - ties)[day]) / ties[day]

    def over_risk_sets(weights: Floats, columns: Floats) -> Floats:
        ending, cases = (
            np.asarray(csr_array((one, (last, persons)), shape=(len(ties) + 1, len(persons))) @ columns)[1:]
            for one in (weights, weights * outcome)
        )
        return np.asarray(ending[::-1].cumsum(axis=0)[::-1][day] - gone[:, None] * cases[day])

    @lru_cache(maxsize=1)
    def at(*estimates: float) -> tuple[float, Floats, Floats]:
        """Minus the log likelihood, with its gradient, and the information."""
        logs = design @ np.array(estimates)
        hazard = np.exp(logs - logs.max())
        totals = over_risk_sets(hazard, np.ones((len(hazard), 1)))[:, 0]
        means = over_risk_sets(hazard, design) / totals[:, None]
        whole, spared = (np.append(0, np.bincount(day, share / totals)) for share in (1, gone))
        expected = hazard * (whole.cumsum()[last] - outcome * spared[last])
        loss = np.log(totals).sum() - (logs[is_case] - logs.max()).sum()
        return loss, (expected - outcome) @ design, _weighted_squares(design, expected) - means.T @ means

    with warnings.catch_warnings(action="ignore"):
        try:
            estimates = minimize(  # type: ignore[call-overload]
                lambda x: at(*x)[0],
                np.zeros(design.shape[1]),
                method="trust-exact",
                jac=lambda x: at(*x)[1],
                hess=lambda x: at(*x)[2],
                options={"gtol": 1e-7 * len(day), "maxiter": 50},
            ).x
        except ValueError:  # the hazards overflowed
            return None
        return _at_peak(design, estimates, -at(*estimates)[1], at(*estimates)[2])


def _weighted_squares(design: Floats, weights: Floats) -> Floats:
    weighted = design * np.sqrt(np.maximum(weights, 0))[:, None]
    return weighted.T @ weighted


def _with_intercept(design: Floats, estimates: Floats, residuals: Floats, weights: Floats) -> Found:
    """The score and the information that remain once the site's own intercept is estimated."""
    means = weights @ design / weights.sum()
    information = _weighted_squares(design, weights) - weights.sum() * np.outer(means, means)
    return _at_peak(design, estimates, residuals @ design - residuals.sum() * means, information)


def _at_peak(design: Floats, estimates: Floats, score: Floats, information: Floats) -> Found:
    """Under separation a solver stops because the likelihood is flat, though Newton's steps stay as long as ever."""
    if not np.isfinite(information).all() or np.linalg.eigvalsh(information)[0] < 1e-6:
        return None
    covariance = np.asarray(np.linalg.inv(information), dtype=np.float64)
    step = covariance @ score
    return (estimates + step, covariance) if np.abs(design @ step).max() < _SETTLED else None


FITS: dict[str, Callable[[Floats, Floats, Floats | None], Found]] = {
    "logistic": logistic,
    "poisson": poisson,
    "cox": cox,
    "linear": linear,
}
