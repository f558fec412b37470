"""Weights from a propensity score, and what is worked out from them before it is summed for the gate."""

import numpy as np
from scipy import sparse
from scipy.special import expit

from site_agent.analyses.compare.matching import Mask, Numbers, even_log_odds
from specs.analyses.compare.cells import LEAST_SPREAD
from specs.analyses.compare.design import Weighting


def person_weights(score: Numbers, target: Mask, fitted_on: Mask, how: Weighting) -> Numbers:
    """The chance of the other arm; or 1 in the target arm, and in the other the odds, scaled to a mean near 1."""
    if how.to == "overlap":
        return np.asarray(expit(np.where(target, -score, score)))
    return np.where(target, 1, np.exp(even_log_odds(score, target[fitted_on])))


def at_equal_times(day: Numbers, target: Mask, weights: Numbers) -> Numbers:
    """What each person counts for as a case on their last `day`, so that as much of each arm is at risk on it.

    It is never more than their own weight.
    """
    first, second = (_at_risk(day[arm], weights[arm], day) / weights[arm].sum() for arm in (target, ~target))
    return np.asarray(weights * np.minimum(first, second) / np.where(target, first, second))


def _at_risk(last: Numbers, weights: Numbers, days: Numbers) -> Numbers:
    order = np.argsort(last)
    return np.append(np.cumsum(weights[order][::-1])[::-1], 0)[np.searchsorted(last[order], days)]


def loss_weights(day: Numbers, lost: Mask, weights: Numbers) -> Numbers:
    """One over the chance of not being lost before one's last `day`. Weighting cases so gives Aalen and Johansen's."""
    days, place = np.unique(day, return_inverse=True)
    staying = _at_risk(day, weights, days[1:])
    leaving = np.bincount(place, weights * lost, len(days))[:-1]
    return np.asarray(np.cumprod(np.append(1, 1 + leaving / staying))[place])


def largest_difference(marks: sparse.csr_array, arms: list[Mask], weights: Numbers) -> float:
    """The largest weighted standardised difference among these columns of yes and no. The spread is unweighted."""
    plain, weighted = (np.array([(arm * w) @ marks / (arm * w).sum() for arm in arms]) for w in (1.0, weights))
    spread = np.sqrt(np.maximum((plain * (1 - plain)).mean(axis=0), LEAST_SPREAD**2))
    return float((np.abs(weighted[0] - weighted[1]) / spread).max(initial=0))
