"""VanderWeele and Ding's E-value (Annals of Internal Medicine 2017), for a hazard ratio or a rate ratio."""

import math

COMMON = 0.15  # of an arm; above this share of cases, such a ratio overstates the risk ratio


def e_value(ratio: float, *, common: bool) -> float:
    """The least risk ratio that a confounder needs, with both the arm and the outcome, to explain the ratio away."""
    ratio = max(ratio, 1 / ratio)
    if common:
        ratio = (1 - math.pow(0.5, math.sqrt(ratio))) / (1 - math.pow(0.5, math.sqrt(1 / ratio)))
    return ratio + math.sqrt(ratio * (ratio - 1))


def limit_nearer_one(low: float, high: float) -> float:
    """Or 1 itself, if the interval holds it."""
    return min(max(low, 1), high)
