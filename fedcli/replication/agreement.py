"""How far two ratios agree, by RCT-DUPLICATE's three measures, and the power to detect one, by Schoenfeld's formula."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import NormalDist

from fedcli.replication.protocol import Published
from specs.protocol.counts import Bounds

ENOUGH_POWER = 0.8
_MOST_LOPSIDED, _ROUNDING = 3, 0.05  # the second on the log scale
_NORMAL = NormalDist()
_Z = _NORMAL.inv_cdf(0.975)


@dataclass(frozen=True)
class Ratio:
    """A ratio with its 95% interval."""

    estimate: float
    ci_low: float
    ci_high: float

    @property
    def error(self) -> float:
        """The standard error of its logarithm."""
        return math.log(self.ci_high / self.ci_low) / (2 * _Z)

    @property
    def finding(self) -> int:
        """1 if the whole interval is over 1, -1 if it is under, and else 0."""
        return (self.ci_low > 1) - (self.ci_high < 1)

    @property
    def inverse(self) -> "Ratio":
        """The same ratio with the arms the other way round."""
        return Ratio(1 / self.estimate, 1 / self.ci_high, 1 / self.ci_low)

    @property
    def effect_to_detect(self) -> float:
        """The estimate or, if it shows no difference, the largest effect that its interval allows."""
        if self.finding:
            return self.estimate
        return max(self.ci_low, self.ci_high, key=lambda limit: abs(math.log(limit)))

    @property
    def lopsided(self) -> bool:
        """One side of the log interval is far longer than the other, and rounding cannot explain it."""
        shorter, longer = sorted((math.log(self.estimate / self.ci_low), math.log(self.ci_high / self.estimate)))
        return longer > _MOST_LOPSIDED * (shorter + _ROUNDING)


@dataclass(frozen=True)
class Agreement:
    direction: bool  # the estimates are not on opposite sides of 1
    significance: bool  # both intervals are over 1, or under it, or both hold it
    estimate: bool  # the replicated estimate lies in the published interval
    standardised_difference: float  # of the log ratios, replicated less published
    within_chance: bool
    ratio_of_ratios: Ratio


@dataclass(frozen=True)
class Power:
    """The power to detect a ratio at two-sided 5%. Hidden and rounded counts make it a range."""

    ratio: float
    low: float
    high: float


def at_95(published: Published) -> Ratio:
    point, limits = published.estimate, (published.ci_low, published.ci_high)
    if published.confidence == 95:
        return Ratio(point, *limits)
    stretch = _Z / _NORMAL.inv_cdf(0.5 + published.confidence / 200)
    return Ratio(point, *(point * (limit / point) ** stretch for limit in limits))


def agreement(published: Ratio, replicated: Ratio) -> Agreement:
    difference = math.log(replicated.estimate / published.estimate)
    error = math.hypot(published.error, replicated.error)
    return Agreement(
        direction=(published.estimate - 1) * (replicated.estimate - 1) >= 0,
        significance=published.finding == replicated.finding,
        estimate=published.ci_low <= replicated.estimate <= published.ci_high,
        standardised_difference=difference / error,
        within_chance=abs(difference) < _Z * error,
        ratio_of_ratios=Ratio(*(math.exp(difference + side * _Z * error) for side in (0, -1, 1))),
    )


def power(ratio: float, sites: Iterable[tuple[Bounds, Bounds, Bounds]]) -> Power:
    """Each site gives its events and both arms' persons, and adds events × p × (1 − p) to the information."""
    least = most = 0.0
    for events, first, second in sites:
        if first.high and second.high:
            shares = first.low / (first.low + second.high), first.high / (first.high + second.low)
            evenness = [share * (1 - share) for share in shares]
            least += events.low * min(evenness)
            most += events.high * (0.25 if shares[0] <= 0.5 <= shares[1] else max(evenness))
    shifts = (abs(math.log(ratio)) * math.sqrt(information) for information in (least, most))
    return Power(ratio, *(_NORMAL.cdf(shift - _Z) for shift in shifts))
