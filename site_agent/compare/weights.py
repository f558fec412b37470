"""Weights that give two arms the same number of persons at risk on each day since index."""

import numpy as np

from site_agent.compare.matching import Mask, Numbers


def case_weights(day: Numbers, target: Mask) -> Numbers:
    """What each person counts for as a case on their last `day`: the smaller risk set over their own arm's.

    Nobody is weighted up. So one person's follow-up moves the other arm's sum by at most its cumulative hazard.
    """
    first, second = (arm.sum() - np.searchsorted(np.sort(day[arm]), day) for arm in (target, ~target))
    return np.asarray(np.minimum(first, second) / np.where(target, first, second), dtype=np.float64)
