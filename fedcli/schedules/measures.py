"""The numbers that a schedule follows from run to run, and how two of them are compared."""

import math
from dataclasses import dataclass
from statistics import NormalDist
from typing import Literal

FALSE_ALARMS = 0.01  # the share of runs in which noise alone may raise any alert
_LEAST_REACH = 4  # standard deviations


@dataclass(frozen=True)
class Figure:
    text: str
    value: float | None  # noise can put a count below 0
    low: float | None  # a count's disclosure bounds or 95% range, or an estimate's 95% interval
    high: float | None
    sd: float = 0  # of a count's noise; for an estimate from noisy counts, its standard error
    rounding: float = 0  # how far a total with noise may also be off, since some of its sites round

    @property
    def ends(self) -> tuple[float, float] | None:
        """The least and the most that it can be, but for its noise."""
        if self.sd and self.value is not None:
            return self.value - self.rounding, self.value + self.rounding
        return None if self.low is None or self.high is None else (self.low, self.high)

    @property
    def exact(self) -> bool:
        return self.low == self.high and not self.sd


@dataclass(frozen=True)
class Measure:
    name: str
    scale: Literal["count", "share", "number", "ratio"]
    figures: dict[str, Figure]  # by site, and pooled
    target: int | None = None
    is_upper_bound: bool = False


def noise_reach(figures: int) -> float:
    """In standard deviations: how far noise is allowed for, where so many figures are judged at once.

    They share `FALSE_ALARMS`. Half of it is kept spare, since a site whose first figure was far out is compared with
    that figure in run after run.
    """
    return max(_LEAST_REACH, -NormalDist().inv_cdf(FALSE_ALARMS / 4 / max(figures, 1)))


def least_change(before: Figure, after: Figure, reach: float = _LEAST_REACH) -> float:
    """The change that is certain, whatever was rounded or hidden, and with noise of up to `reach`. It may be 0."""
    if not (then := before.ends) or not (now := after.ends):
        return 0
    noise = reach * math.hypot(before.sd, after.sd)
    return math.trunc(max(now[0] - then[1] - noise, 0) or min(now[1] - then[0] + noise, 0))


def has_changed(before: Figure, after: Figure, reach: float = _LEAST_REACH) -> bool:
    """Whether a count truly changed. One patient can tip it into the next rounded range, so that is no change."""
    return abs(least_change(before, after, reach)) > (0 if before.exact and after.exact else 1)
