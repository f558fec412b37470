"""A released number is exact, a range, or a value with noise. One type holds all three, and any sum of them."""

import math
from dataclasses import dataclass

Z = 1.959963984540054  # a 95% range reaches so many standard deviations to each side
SURE = 4  # standard deviations. Noise alone goes so far in 1 cell of 30,000


@dataclass(frozen=True)
class Bounds:
    """The true number lies from `least` to `most`, both included, but for Gaussian noise with this `sd`.

    A noisy count may be below 0. It is kept so, since cutting it off would bias every sum that it goes into.
    """

    least: float
    most: float
    sd: float = 0

    @classmethod
    def noisy(cls, value: float, sd: float) -> "Bounds":
        return cls(value, value, sd)

    def __add__(self, other: "Bounds") -> "Bounds":
        """For numbers whose noise is independent."""
        return Bounds(self.least + other.least, self.most + other.most, math.hypot(self.sd, other.sd))

    def scaled(self, factor: float) -> "Bounds":
        return Bounds(self.least * factor, self.most * factor, self.sd * factor)

    @property
    def low(self) -> float:
        """With `high`, a range that holds the true number: always without noise, and with it 95 times in 100."""
        return self.least - Z * self.sd if self.sd else self.least

    @property
    def high(self) -> float:
        return self.most + Z * self.sd if self.sd else self.most

    @property
    def at_least(self) -> float:
        """What the number is sure to reach. A warning or a contradiction rests on this, so that noise raises none."""
        return self.least - SURE * self.sd if self.sd else self.least

    @property
    def at_most(self) -> float:
        return self.most + SURE * self.sd if self.sd else self.most

    @property
    def if_sure(self) -> float:
        """The least of a count that is surely above 0, and otherwise 0."""
        return self.least if self.at_least > 0 else 0

    @property
    def exact(self) -> bool:
        return self.low == self.high

    @property
    def hidden(self) -> bool:
        """Whether a site has withheld a number that may be nothing at all. Noise withholds none."""
        return not self.sd and self.least <= 0 < self.most

    @property
    def middle(self) -> float:
        return (self.least + self.most) / 2
