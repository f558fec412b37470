"""Proportions and rates, pooled by the likelihood of each site's interval."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from fedcli.pool import marginal
from fedcli.pool.likelihood import IntervalLikelihood
from fedcli.pool.lines import WIDEST, Line, Value, enough_visible, total, with_random
from fedcli.pool.normal import LEAST_SITES, RandomEffects
from fedcli.pool.profile import Common, profile
from fedcli.rows import Row
from specs.counts import Bounds

_SURE_TO_HIDE = math.log(0.9)


@dataclass(frozen=True)
class Scale:
    """Binomial on the logit scale, or Poisson on the log scale, reported `per` so many of the denominator."""

    binomial: bool
    per: int = 1

    def back(self, theta: float) -> float:
        return float(self.per * np.exp(-np.logaddexp(0, -theta) if self.binomial else theta))


PROPORTION = Scale(binomial=True)
RATE = Scale(binomial=False, per=1000)


@dataclass(frozen=True)
class Ratio:
    count: Bounds
    denominator: Bounds

    @property
    def visible(self) -> bool:
        """Person-time may be rounded so widely that it is as good as hidden."""
        return 0 < self.denominator.high <= WIDEST * self.denominator.low and not self.count.hidden

    @property
    def hidden(self) -> bool:
        return self.denominator.high > 0 and not self.visible


def summed(parts: Iterable[Ratio]) -> Ratio:
    parts = list(parts)
    return Ratio(total(part.count for part in parts), total(part.denominator for part in parts))


def estimable(parts: Iterable[Ratio]) -> bool:
    parts = list(parts)
    return enough_visible(sum(part.visible for part in parts), sum(part.hidden for part in parts))


def ratios(line: Line, sites: dict[str, Ratio], scale: Scale) -> list[Row]:
    values = {site: Value(part.count, part.denominator) for site, part in sites.items()}
    whole = summed(sites.values())
    pooled, random = Value(whole.count, whole.denominator), None
    # Where even the denominator is hidden, the likelihood is flat.
    known = {site: part for site, part in sites.items() if part.denominator.low > 0}
    if any(part.visible for part in known.values()):
        likelihood = _likelihood(list(known.values()), scale)
        _, lows, highs = profile(likelihood)
        for (site, part), low, high in zip(known.items(), lows, highs, strict=True):
            if part.visible:
                values[site] = _value(part, _middle(part, scale), scale.back(low), scale.back(high))
        if estimable(sites.values()):
            pooled, random = _pooled(likelihood, list(known.values()), whole, scale)
    used = [site for site, part in sites.items() if part.denominator.high > 0]
    return with_random(line.rows(values, pooled, used), random)


def _pooled(
    likelihood: IntervalLikelihood, parts: list[Ratio], whole: Ratio, scale: Scale
) -> tuple[Value, RandomEffects | None]:
    peak, low, high = (float(theta[0]) for theta in profile(Common(likelihood)))
    plain = len(parts) == 1 or math.isinf(peak) or all(part.count.exact for part in parts)
    estimate = _middle(summed(parts), scale) if plain else scale.back(peak)
    common = _value(whole, estimate, scale.back(low), scale.back(high))
    if math.isinf(peak):
        return common, None
    # A site so small that its count was all but sure to be hidden says nothing of how sites differ.
    chances = likelihood.at(np.full(len(parts), peak)).log
    informing = sum(part.visible or bool(log < _SURE_TO_HIDE) for part, log in zip(parts, chances, strict=True))
    return common, marginal.random_effects(likelihood, informing).mapped(
        scale.back
    ) if informing >= LEAST_SITES else None


def _likelihood(parts: list[Ratio], scale: Scale) -> IntervalLikelihood:
    """A rounded denominator is taken at its middle, and its doubt is moved into the bounds of the count."""
    sizes = [round(part.denominator.middle) if scale.binomial else part.denominator.middle for part in parts]
    lows, highs = [], []
    for part, size in zip(parts, sizes, strict=True):
        most = size if scale.binomial else 2**53
        lows.append(round(min(max(part.count.low * size / part.denominator.high, part.count.low > 0), most)))
        highs.append(round(min(part.count.high * size / part.denominator.low, most)))
    return IntervalLikelihood(lows, highs, sizes, binomial=scale.binomial)


def _middle(part: Ratio, scale: Scale) -> float:
    if not scale.binomial:
        return scale.per * part.count.middle / part.denominator.middle
    # Bounds that overlap, as in 16–20 of 16–20, do not mean all.
    least, most = part.count.low / part.denominator.high, part.count.high / part.denominator.low
    return (least + 1) / 2 if most > 1 else part.count.middle / part.denominator.middle


def _value(part: Ratio, estimate: float, low: float, high: float) -> Value:
    return Value(part.count, part.denominator, estimate, (min(low, estimate), max(high, estimate)))
