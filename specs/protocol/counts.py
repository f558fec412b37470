"""A released number is an interval: hidden and rounded counts are kept as what they are."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Bounds:
    """The true number lies from `low` to `high`, both included."""

    low: float
    high: float

    def __add__(self, other: "Bounds") -> "Bounds":
        return Bounds(self.low + other.low, self.high + other.high)

    def scaled(self, factor: float) -> "Bounds":
        return Bounds(self.low * factor, self.high * factor)

    @property
    def exact(self) -> bool:
        return self.low == self.high

    @property
    def hidden(self) -> bool:
        """Whether the number may be nothing at all, without being known to be."""
        return self.low <= 0 < self.high

    @property
    def middle(self) -> float:
        return (self.low + self.high) / 2
