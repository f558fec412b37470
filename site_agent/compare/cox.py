"""The Cox partial likelihood of one arm against the other, with Breslow's handling of ties."""

import numpy as np
from numpy.typing import NDArray

from specs.protocol.cells import PROFILE_GRID


def likelihood_profile(
    day: NDArray[np.float64], case: NDArray[np.bool_], target: NDArray[np.bool_]
) -> tuple[float, ...]:
    """The log likelihood at each log hazard ratio of the grid, less that at 0; then its slope at each."""
    days, cases = np.unique(day[case], return_counts=True)
    in_target, in_comparator = (arm.sum() - np.searchsorted(np.sort(day[arm]), days) for arm in (target, ~target))
    beta = np.array(PROFILE_GRID)
    weight = np.exp(beta)[:, None] * in_target
    at_risk = weight + in_comparator
    target_cases = (case & target).sum()
    log_likelihood = beta * target_cases - np.log(at_risk / (in_target + in_comparator)) @ cases
    slope = target_cases - (weight / at_risk) @ cases
    return (*log_likelihood.tolist(), *slope.tolist())
