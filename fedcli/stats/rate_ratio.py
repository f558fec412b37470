"""The likelihood of a rate ratio, from two arms whose cases are known only as intervals."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from fedcli.stats.likelihood import Floats, LogCurve, log_factorial, terms
from fedcli.stats.rates import RATE, CountRatio, widened
from specs.protocol.counts import Bounds

_MOST_TERMS = 32  # for each arm; the sum over the other arm smooths what lies between


@dataclass(frozen=True)
class Effective(CountRatio):
    """An arm with weighted `cases`. `count` is their effective number; only the arms' ratio of denominators counts."""

    cases: Bounds = field(kw_only=True)


class ArmRates(NamedTuple):
    """Each arm's cases over its person-years, or their `Effective` counterparts."""

    target: CountRatio
    comparator: CountRatio

    @property
    def cases(self) -> Bounds:
        first, second = (arm.cases if isinstance(arm, Effective) else arm.count for arm in self)
        return first + second

    @property
    def informs(self) -> bool:
        """Whether the likelihood is not flat. If neither arm is sure to have a case, any ratio fits a rate near 0."""
        return all(arm.denominator.low > 0 for arm in self) and any(arm.count.low > 0 for arm in self)


class RateRatioLikelihood:
    """Of the log rate ratio, with each site's log baseline rate integrated out. Every site must inform it.

    That leaves the conditional binomial of each pair of counts that the bounds allow, over the pair's total.
    """

    def __init__(self, sites: Sequence[ArmRates]) -> None:
        lows, highs, years = np.array([[widened(arm, RATE) for arm in site] for site in sites], dtype=float).T
        self._shift = np.log(years[0] / years[1])
        pairs = [_pairs(low, high) for low, high in zip(lows.T, highs.T, strict=True)]
        self._cases, self._totals = np.zeros((2, max(len(pair[0]) for pair in pairs), len(pairs)))
        self._constants = np.full_like(self._cases, -np.inf)
        for site, pair in enumerate(pairs):
            for whole, part in zip((self._cases, self._totals, self._constants), pair, strict=True):
                whole[: len(part), site] = part
        middles = (lows + highs) / 2 + 0.5
        self.guess, self.guess_variance = np.log(middles[0] / middles[1]) - self._shift, (1 / middles).sum(axis=0)
        self.bounded_below, self.bounded_above = lows > 0

    def at(self, theta: Floats) -> LogCurve:
        odds = (theta + self._shift)[..., None, :]
        soft = np.logaddexp(0, odds)
        share = np.exp(odds - soft)
        logs = self._constants + self._cases * odds - self._totals * soft
        largest = logs.max(axis=-2, keepdims=True)
        weights = np.exp(logs - largest)
        total = weights.sum(axis=-2, keepdims=True)
        weights /= total
        scores = self._cases - self._totals * share
        score = (weights * scores).sum(axis=-2)
        information = (weights * (self._totals * (share * np.exp(-soft)) - scores * scores)).sum(axis=-2) + score**2
        return LogCurve((largest + np.log(total))[..., 0, :], score, np.maximum(information, 0))


def _pairs(lows: Floats, highs: Floats) -> tuple[Floats, Floats, Floats]:
    """For each pair of counts: the target's, the total, and the log of its weight."""
    (first, first_widths), (second, second_widths) = (terms(math.ceil(width), _MOST_TERMS) for width in highs - lows)
    target, comparator = lows[0] + first[:, None], lows[1] + second
    totals = target + comparator
    logs = log_factorial(totals - 1) - log_factorial(target) - log_factorial(comparator)
    return np.repeat(target, len(second)), totals.ravel(), (logs + first_widths[:, None] + second_widths).ravel()
