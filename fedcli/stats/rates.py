"""Pools proportions (binomial) and rates (Poisson) by maximum likelihood, from counts that are known within bounds."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from fedcli.rows import Row
from fedcli.stats.intervals import Joint, PeakInterval, exact_limits, profile
from fedcli.stats.likelihood import Dispersed, IntervalLikelihood, Likelihood
from fedcli.stats.random_effects import random_effects
from fedcli.stats.statistic import WIDEST, Statistic, Value, enough_visible, rest, total, with_random
from specs.protocol.counts import Bounds


@dataclass(frozen=True)
class CountModel:
    """Binomial on the logit scale, or Poisson on the log scale, reported `per` so many of the denominator."""

    binomial: bool
    per: int = 1

    def back(self, theta: float) -> float:
        return float(self.per * np.exp(-np.logaddexp(0, -theta) if self.binomial else theta))


PROPORTION = CountModel(binomial=True)
RATE = CountModel(binomial=False, per=1000)
_SMALL = 100  # cases, or persons who are not cases


@dataclass(frozen=True)
class CountRatio:
    """One site's cases over its persons or its person-years."""

    count: Bounds
    denominator: Bounds
    dispersion: float = 1.0  # a design effect: the variance of the count over its binomial or Poisson variance

    @property
    def visible(self) -> bool:
        """Person-time may be rounded so widely that it is as good as hidden."""
        return 0 < self.denominator.high <= WIDEST * self.denominator.low and not self.count.hidden

    @property
    def hidden(self) -> bool:
        return self.denominator.high > 0 and not self.visible


def summed(parts: Iterable[CountRatio]) -> CountRatio:
    """The sites as one. Its design effect is the mean of theirs, weighted by their cases."""
    parts = list(parts)
    count = total(part.count for part in parts)
    sizes = [(part.count if count.high else part.denominator).middle for part in parts]
    excess = sum((part.dispersion - 1) * size for part, size in zip(parts, sizes, strict=True)) / (sum(sizes) or 1)
    return CountRatio(count, total(part.denominator for part in parts), 1 + excess)


def estimable(parts: Iterable[CountRatio]) -> bool:
    parts = list(parts)
    return enough_visible(sum(part.visible for part in parts), sum(part.hidden for part in parts))


def ratios(statistic: Statistic, sites: dict[str, CountRatio], scale: CountModel) -> list[Row]:
    """Rows for the sites, the common effect and the random effects, each with its 95% interval."""
    rows, peak = _common(statistic, sites, scale)
    parts, fit = list(_known(sites).values()), None
    if math.isfinite(peak):
        fit = random_effects(likelihood_of(parts, scale), peak, [part.visible for part in parts], absolute=True)
    return with_random(rows, fit and fit.mapped(scale.back))


def plain_shares(statistic: Statistic, sites: dict[str, CountRatio]) -> list[Row]:
    """As `ratios` for proportions, without random effects: for shares that only describe the persons studied."""
    return _common(statistic, sites, PROPORTION)[0]


def _known(sites: dict[str, CountRatio]) -> dict[str, CountRatio]:
    """The sites whose denominator is shown. The likelihood of any other is flat."""
    return {site: part for site, part in sites.items() if part.denominator.low > 0}


def _common(statistic: Statistic, sites: dict[str, CountRatio], scale: CountModel) -> tuple[list[Row], float]:
    """The rows of the sites and of the common effect, and the joint likelihood's peak, or NaN if it is not shown."""
    values = {site: Value(part.count, part.denominator) for site, part in sites.items()}
    whole = summed(sites.values())
    pooled, peak, known = Value(whole.count, whole.denominator), math.nan, _known(sites)
    if statistic.by_site and (shown := {site: part for site, part in known.items() if part.visible}):
        _, lows, highs = _limits(likelihood_of(list(shown.values()), scale), list(shown.values()), scale)
        for (site, part), low, high in zip(shown.items(), lows, highs, strict=True):
            values[site] = _value(part, _middle(part, scale), scale.back(low), scale.back(high))
    if estimable(sites.values()):
        # One dispersion for all, so that it widens the interval and leaves each person's weight alone.
        together = summed(known.values())
        likelihood = likelihood_of([replace(part, dispersion=together.dispersion) for part in known.values()], scale)
        peak, low, high = (float(theta[0]) for theta in _limits(Joint(likelihood), [together], scale))
        plain = len(known) == 1 or math.isinf(peak) or all(part.count.exact for part in known.values())
        estimate = _middle(together, scale) if plain else scale.back(peak)
        pooled = _value(whole, estimate, scale.back(low), scale.back(high))
    used = [site for site, part in sites.items() if part.denominator.high > 0]
    return statistic.rows(values, pooled, used), peak


def _limits(likelihood: Likelihood, parts: list[CountRatio], scale: CountModel) -> PeakInterval:
    """Profile limits, but exact ones for small counts, where the profile interval can cover as little as 85%."""
    found = profile(likelihood)
    fewer = [min(one.count.low, rest(one.denominator, one.count).low if scale.binomial else math.inf) for one in parts]
    small = np.array(fewer) < [_SMALL * part.dispersion for part in parts]
    if not small.any():
        return found
    limits = np.where(small, exact_limits(likelihood, found, binomial=scale.binomial), (found.low, found.high))
    return PeakInterval(found.peak, *limits)


def widened(part: CountRatio, scale: CountModel) -> tuple[int, int, float]:
    """The least and most cases, and the denominator: that is taken at its middle, and its rounding widens the count."""
    size = round(part.denominator.middle) if scale.binomial else part.denominator.middle
    most = size if scale.binomial else 2**53
    low = round(min(max(part.count.low * size / part.denominator.high, part.count.low > 0), most))
    return low, round(min(part.count.high * size / part.denominator.low, most)), size


def likelihood_of(parts: list[CountRatio], scale: CountModel) -> Likelihood:
    """The sites' likelihoods, widened by their design effects. Every denominator must be shown."""
    lows, highs, sizes = zip(*(widened(part, scale) for part in parts), strict=True)
    counts = IntervalLikelihood(lows, highs, sizes, binomial=scale.binomial)
    dispersions = np.array([part.dispersion for part in parts])
    return counts if (dispersions == 1).all() else Dispersed(counts, dispersions)


def _middle(part: CountRatio, scale: CountModel) -> float:
    if not scale.binomial:
        return scale.per * part.count.middle / part.denominator.middle
    # Bounds that overlap, as in 16–20 of 16–20, do not mean all.
    least, most = part.count.low / part.denominator.high, part.count.high / part.denominator.low
    return (least + 1) / 2 if most > 1 else part.count.middle / part.denominator.middle


def _value(part: CountRatio, estimate: float, low: float, high: float) -> Value:
    return Value(part.count, part.denominator, estimate, (min(low, estimate), max(high, estimate)))
