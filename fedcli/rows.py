"""A row of results, the same in the terminal, JSON, CSV and Arrow."""

from dataclasses import dataclass, field
from typing import Literal

from specs.protocol.counts import Bounds, Z

POOLED = "pooled"
RATIOS = ("hazard_ratio", "rate_ratio", "risk_ratio", "odds_ratio", "ratio")  # measures that compare two groups


@dataclass(frozen=True)
class Row:
    """`ci_*` and `pi_*` are 95% intervals.

    `count_low` and `count_high` hold the true count: always if it was released without noise, and otherwise 95 times in
    100. They are never below 0. `count` is the best guess, which noise can put below 0, and `count_sd` is the standard
    deviation of its noise. The same goes for the denominator.
    """

    analysis: str
    measure: str
    site: str
    pooling: Literal["common", "random"] | None = None
    stratum: dict[str, str] = field(default_factory=dict)
    count_low: int | None = None
    count_high: int | None = None
    denominator_low: float | None = None
    denominator_high: float | None = None
    estimate: float | None = None
    ci_low: float | None = None
    ci_high: float | None = None
    sites_used: list[str] | None = None
    tau2: float | None = None
    i2: float | None = None
    pi_low: float | None = None
    pi_high: float | None = None
    count: float | None = None
    count_sd: float | None = None
    denominator: float | None = None
    denominator_sd: float | None = None

    @property
    def counted(self) -> Bounds | None:
        """The count as it was released, to within a person."""
        if self.count_low is None or self.count_high is None:
            return None
        if self.count is None or not self.count_sd:
            return Bounds(self.count_low, self.count_high)
        rounding = int(max(self.count_high - max(self.count, 0) - Z * self.count_sd, 0))
        return Bounds(self.count - rounding, self.count + rounding, self.count_sd)

    @property
    def among(self) -> Bounds:
        """The denominator as it was released, or 0 if there is none."""
        if self.denominator_sd:
            return Bounds.noisy(self.denominator or 0, self.denominator_sd)
        return Bounds(self.denominator_low or 0, self.denominator_high or 0)
