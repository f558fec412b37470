"""The numbers that a schedule follows from run to run, and how two of them are compared."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Figure:
    text: str
    value: float | None
    low: float | None  # a count's disclosure bounds, or an estimate's 95% interval
    high: float | None


@dataclass(frozen=True)
class Measure:
    name: str
    scale: Literal["count", "share", "number", "ratio"]
    figures: dict[str, Figure]  # by site, and pooled
    target: int | None = None


def least_change(before: Figure, after: Figure) -> float:
    """The change that is certain, whatever was rounded or hidden: 0 if the two ranges meet."""
    if before.low is None or before.high is None or after.low is None or after.high is None:
        return 0
    return max(after.low - before.high, 0) or min(after.high - before.low, 0)


def beyond_rounding(before: Figure, after: Figure) -> bool:
    """Whether a count truly changed. One patient can tip it into the next rounded range, so that is no change."""
    exact = before.low == before.high and after.low == after.high
    return abs(least_change(before, after)) > (0 if exact else 1)
