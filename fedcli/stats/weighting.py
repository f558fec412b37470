"""Turns the rounded sums of propensity weights into the effective counts that the likelihoods of counts take.

A weighted count has the robust variance Σw². That is the variance of (Σw)²/Σw² effective cases, by Kish's formula.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from fedcli.stats.equal_follow_up import fewer
from fedcli.stats.rate_ratio import Effective
from fedcli.stats.rates import CountRatio
from specs.protocol.cells import Cell
from specs.protocol.counts import Bounds

Sums = tuple[Cell, Cell]  # of the weights of some persons, and of their squares
_ALIKE = 1.05  # a design effect that rounding can make of weights that are all the same


class Weights(NamedTuple):
    """Of some persons. The design effect is their number over their effective number."""

    mean: float
    design_effect: float


def weights_of(sums: Sums, full: float) -> Weights | None:
    """None if they are hidden. In the sums, `full` stands for 1."""
    mean, square = (cell.mean_share for cell in sums)
    if not (mean and square and mean.high):
        return None
    least = mean.middle**2 / full
    squares = (max(square.low, least) + max(square.high, least)) / 2
    return Weights(mean.middle / full, squares / least)


def of_cases(cases: Mapping[str, Sums], members: Mapping[str, Weights], full: float) -> dict[str, Weights]:
    """One arm's cases at each site, with their mean weight as a multiple of that of its members.

    Cases weigh more or less than others, which is the confounding. Hidden ones are taken to do so as at the sites that
    show theirs. If none does they get the most that anyone can weigh, which keeps an upper limit true.
    """
    shown = {}
    for site, sums in cases.items():
        if (own := weights_of(sums, full)) and (mean := sums[0].mean_share):
            usual = members[site]
            if usual.design_effect < _ALIKE and mean.low <= full * usual.mean <= mean.high:
                shown[site] = Weights(1, usual.design_effect)
            else:
                rounding = sums[0].persons.middle * ((mean.high - mean.low) / mean.middle) ** 2 / 12
                shown[site] = Weights(own.mean / usual.mean, own.design_effect + rounding)
    if shown:
        typical = np.average(list(shown.values()), axis=0, weights=[cases[site][0].persons.middle for site in shown])
        return {site: shown.get(site, Weights(*typical.tolist())) for site in cases}
    most = {site: cell.size.high / full / (cell.persons.high or 1) for site, (cell, _) in cases.items()}
    return {site: members[site]._replace(mean=max(most[site] / members[site].mean, 1)) for site in cases}


def effective(persons: Bounds, cases: Bounds, weights: Weights) -> Effective:
    """An arm of a rate ratio."""
    count = fewer(cases, 1 / weights.design_effect)
    size = persons.middle / weights.mean * (count.middle / cases.middle if cases.high else 1 / weights.design_effect)
    return Effective(count, Bounds(size, size), cases=cases)


def reweighted(risk: CountRatio, weights: Weights) -> CountRatio:
    """An arm's risk with its cases weighted."""
    count = Bounds(*(min(end * weights.mean, risk.denominator.high) for end in (risk.count.low, risk.count.high)))
    return CountRatio(count, risk.denominator, risk.dispersion * weights.design_effect * weights.mean)


def weighted_mean(part: Cell, whole: Cell) -> tuple[float, float] | None:
    """The ratio of two sums, and the variance that rounding adds to it. Counts with equal bounds are taken as one."""
    top, bottom = part.mean_share, whole.mean_share
    if not (top and bottom and bottom.middle):
        return None
    counts = [] if part.persons == whole.persons else [part.persons, whole.persons]
    scale = part.persons.middle / whole.persons.middle / bottom.middle
    relative = sum(((one.high - one.low) / one.middle) ** 2 for one in (bottom, *counts))
    return scale * top.middle, scale**2 * ((top.high - top.low) ** 2 + top.middle**2 * relative) / 12
