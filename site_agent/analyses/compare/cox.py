"""What is worked out from the two arms' risk sets: the Cox partial likelihood, and the weights of cases."""

import numpy as np
from numpy.typing import NDArray

from specs.protocol.cells import PROFILE_GRID


def likelihood_profile(
    day: NDArray[np.float64], case: NDArray[np.bool_], target: NDArray[np.bool_]
) -> tuple[float, ...]:
    """The log likelihood (Breslow's ties) at each log hazard ratio of the grid, less that at 0; then its slopes."""
    days, cases = np.unique(day[case], return_counts=True)
    in_target, in_comparator = (arm.sum() - np.searchsorted(np.sort(day[arm]), days) for arm in (target, ~target))
    beta = np.array(PROFILE_GRID)
    weight = np.exp(beta)[:, None] * in_target
    at_risk = weight + in_comparator
    target_cases = (case & target).sum()
    log_likelihood = beta * target_cases - np.log(at_risk / (in_target + in_comparator)) @ cases
    slope = target_cases - (weight / at_risk) @ cases
    return (*log_likelihood.tolist(), *slope.tolist())


def case_weights(day: NDArray[np.float64], target: NDArray[np.bool_]) -> NDArray[np.float64]:
    """What each person counts for as a case on their last `day`: the smaller risk set over their own arm's.

    This gives both arms the same number at risk on each day. Nobody is weighted up, so one person's follow-up moves
    the other arm's sum by at most its cumulative hazard.
    """
    first, second = (arm.sum() - np.searchsorted(np.sort(day[arm]), day) for arm in (target, ~target))
    return np.asarray(np.minimum(first, second) / np.where(target, first, second), dtype=np.float64)
