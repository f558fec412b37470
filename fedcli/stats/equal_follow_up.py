"""Compares a site's two arms at equal times since index, and gives the counts that `RateRatioLikelihood` takes.

A case has a weight from 0 to 1, which gives both arms the same number at risk on its day. The ratio of the arms' sums
of weights is then the rate ratio, whatever the hazard does over time. Unequal weights make a sum vary more than its
number of cases would say, so each arm has Kish's effective number of cases.
"""

import math
from typing import NamedTuple

from fedcli.stats import cox
from fedcli.stats.rate_ratio import ArmRates, Effective
from specs.protocol.cells import Cell
from specs.protocol.counts import Bounds


class Weighted(NamedTuple):
    """One arm's persons, and the cells that sum its cases' weights and squared weights."""

    persons: Bounds
    weights: Cell
    squares: Cell


def from_weights(target: Weighted, comparator: Weighted, *, full_weight: float) -> ArmRates:
    """Effective counts from the sums of weights, in which `full_weight` stands for 1. Neither arm may be empty."""
    smaller = min(target.persons.middle, comparator.persons.middle)
    first, second = (_weighted(arm, smaller / arm.persons.middle, full_weight) for arm in (target, comparator))
    return ArmRates(_beside(first, second), _beside(second, first))


def _weighted(arm: Weighted, at_first: float, full_weight: float) -> Effective:
    """`at_first` is the weight on the first day. It stands for the mean weight wherever the bounds allow it."""
    cases, mean, square = arm.weights.persons, arm.weights.mean_share, arm.squares.mean_share
    if not (mean and square):
        return _effective(cases, cases, 1 / at_first)
    mean, square = mean.scaled(1 / full_weight), square.scaled(1 / full_weight)
    if mean.low <= at_first <= mean.high and square.low <= at_first**2 <= square.high:
        return _effective(cases, cases, 1 / at_first)
    if not mean.low:  # nearly all of them came when the other arm had left
        return _effective(cases, Bounds(0, math.ceil(cases.high * mean.high / at_first)), 1 / at_first)
    rounding = cases.middle * (mean.high - mean.low) ** 2 / 12
    count = fewer(cases, mean.middle**2 / (min(square.middle, mean.middle) + rounding))
    return _effective(cases, count, count.middle / (cases.middle * mean.middle))


def _beside(arm: Effective, other: Effective) -> Effective:
    """Beside an arm whose cases are hidden, hides as few effective ones. Else only the longer-followed could lead."""
    if other.cases.hidden and 0 < arm.count.high <= other.cases.high:
        return _effective(arm.cases, other.cases, arm.denominator.middle)
    return arm


def from_profile(profile: cox.CoxProfile, cases: tuple[Bounds, Bounds]) -> ArmRates:
    """Effective counts whose likelihood has the peak and the curvature of the site's Cox model."""
    if not cox.informs(profile):
        return ArmRates(*(_effective(own, Bounds(0, 0), 1) for own in cases))
    model = cox.CoxLikelihood([profile])
    counts, curve = model.cases[:, 0].tolist(), model.at(model.guess)
    expected = max(counts[0] - curve.score[0], 1e-9), max(counts[1] + curve.score[0], 1e-9)
    share = curve.information[0] * (1 / expected[0] + 1 / expected[1]) if all(counts) else 1
    arms = []
    for own, count, size in zip(cases, counts, (expected[0] / math.exp(model.guess[0]), expected[1]), strict=True):
        kept = fewer(Bounds(count, count), share)
        arms.append(_effective(own, kept, size * (kept.middle / count if count else 1)))
    return ArmRates(*arms)


def fewer(count: Bounds, share: float) -> Bounds:
    """A share of a count, in whole numbers, and not 0 unless the count is."""
    return Bounds(*(max(round(end * min(share, 1)), min(end, 1)) for end in (count.low, count.high)))


def _effective(cases: Bounds, count: Bounds, size: float) -> Effective:
    return Effective(count, Bounds(size, size), cases=cases)
