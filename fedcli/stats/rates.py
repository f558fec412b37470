"""Pools proportions (binomial) and rates (Poisson) by maximum likelihood, from exact, ranged and noisy counts."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from fedcli.rows import POOLED, Row
from fedcli.stats.intervals import Joint, PeakInterval, exact_limits, profile
from fedcli.stats.likelihood import Concatenated, Dispersed, IntervalLikelihood, Likelihood, NoisyLikelihood
from fedcli.stats.random_effects import random_effects
from fedcli.stats.statistic import WIDEST, Statistic, Value, enough_visible, rest, total, with_counts, with_random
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
_IF_NONE = -math.log(0.025)  # the upper limit of the cases to be expected where there are exactly none


@dataclass(frozen=True)
class CountRatio:
    """One site's cases over its persons or its person-years."""

    count: Bounds
    denominator: Bounds
    dispersion: float = 1.0  # a design effect: the variance of the count over its binomial or Poisson variance

    @property
    def noisy(self) -> bool:
        return bool(self.count.sd or self.denominator.sd)

    @property
    def present(self) -> bool:
        """Whether there may be anybody to count. Noise never rules that out."""
        return self.noisy or self.denominator.high > 0

    @property
    def known(self) -> bool:
        """Whether there surely is. If not, the likelihood is flat."""
        return self.denominator.at_least > 0

    @property
    def visible(self) -> bool:
        """Person-time may be rounded so widely that it is as good as hidden."""
        return self.known and self.denominator.most <= WIDEST * self.denominator.least and not self.count.hidden

    @property
    def hidden(self) -> bool:
        return self.present and not self.visible and not self.noisy


def summed(parts: Iterable[CountRatio]) -> CountRatio:
    """The sites as one. Its design effect is the mean of theirs, weighted by their cases."""
    parts = list(parts)
    count = total(part.count for part in parts)
    sizes = [max((part.count if count.at_least > 0 or count.hidden else part.denominator).middle, 0) for part in parts]
    excess = sum((part.dispersion - 1) * size for part, size in zip(parts, sizes, strict=True)) / (sum(sizes) or 1)
    return CountRatio(count, total(part.denominator for part in parts), 1 + excess)


def estimable(parts: Iterable[CountRatio]) -> bool:
    groups = _grouped(list(parts))
    visible = sum(len(group) for group in groups if summed(group).visible)
    return enough_visible(visible, sum(len(group) for group in groups if summed(group).present) - visible)


def _grouped(parts: list[CountRatio]) -> list[list[CountRatio]]:
    """The sites that are added up before they are pooled.

    Noisy ones always are. That keeps each person's weight the same, whatever the noise at their site, and leaves no
    site out for being small. Other visible sites join them, unless the noise would swamp what they show.
    """
    if not (noisy := [part for part in parts if part.noisy]):
        return [[part] for part in parts]
    shown = summed(part for part in parts if part.noisy or part.visible)
    cases, size = shown.count, shown.denominator
    joined = shown.known and math.hypot(cases.sd, size.sd * cases.middle / size.middle) ** 2 < cases.least
    apart = [[part] for part in parts if not (part.noisy or (joined and part.visible))]
    return [[part for part in parts if part.noisy or part.visible] if joined else noisy, *apart]


def ratios(statistic: Statistic, sites: dict[str, CountRatio], scale: CountModel, *, as_one: bool = False) -> list[Row]:
    """Rows for the sites, the common effect and the random effects, each with its 95% interval.

    `as_one` is for a figure that describes all sites' persons together. A common effect would lean towards the sites
    with least noise, so beside noise all sites are then added up, whatever that does to the interval.
    """
    rows, peak = _common(statistic, sites, scale, as_one)
    parts, fit = [part for part in sites.values() if part.known], None
    if parts and math.isfinite(peak):
        fit = random_effects(likelihood_of(parts, scale), peak, [part.visible for part in parts], absolute=True)
    if fit:
        fit, whole = fit.mapped(scale.back), summed(parts)
        if whole.noisy and whole.count.low < _SMALL:
            # The flat prior pulls the upper limit in if one or two exact cases are all that noise leaves to go by.
            high = max(fit.ci[1], rows[-1].ci_high or 0)
            fit = replace(fit, ci=(fit.ci[0], high), pi=(fit.pi[0], max(fit.pi[1], high)))
    return with_random(rows, fit)


def other_shares(statistic: Statistic, sites: dict[str, CountRatio]) -> list[Row]:
    """As `ratios`, for the share of each denominator that is not in its count."""
    if not any(part.noisy for part in sites.values()):
        others = {site: replace(part, count=rest(part.denominator, part.count)) for site, part in sites.items()}
        return ratios(statistic, others, PROPORTION)
    # The others share the denominator's noise, which would count twice. So the rows of the count are turned over.
    parts = sites | {POOLED: summed(sites.values())}
    return [_turned(row, parts[row.site]) for row in ratios(statistic, sites, PROPORTION, as_one=True)]


def _turned(row: Row, part: CountRatio) -> Row:
    shares = row.estimate, row.ci_high, row.ci_low, row.pi_high, row.pi_low
    estimate, ci_low, ci_high, pi_low, pi_high = (None if share is None else 1 - share for share in shares)
    row = replace(row, estimate=estimate, ci_low=ci_low, ci_high=ci_high, pi_low=pi_low, pi_high=pi_high)
    return with_counts(row, rest(part.denominator, part.count), None)


def plain_shares(statistic: Statistic, sites: dict[str, CountRatio]) -> list[Row]:
    """As `ratios` for proportions, without random effects: for shares that only describe the persons studied."""
    return _common(statistic, sites, PROPORTION, as_one=True)[0]


def _common(
    statistic: Statistic, sites: dict[str, CountRatio], scale: CountModel, as_one: bool
) -> tuple[list[Row], float]:
    """The rows of the sites and of the common effect, and the joint likelihood's peak, or NaN if it is not shown."""
    values = {site: Value(part.count, part.denominator) for site, part in sites.items()}
    whole = summed(sites.values())
    pooled, peak = Value(whole.count, whole.denominator), math.nan
    for noisy in (False, True) if statistic.by_site else ():
        if shown := {site: part for site, part in sites.items() if part.visible and part.noisy == noisy}:
            parts = list(shown.values())
            _, lows, highs = _limits(likelihood_of(parts, scale), parts, scale, discrete=not noisy)
            for (site, part), low, high in zip(shown.items(), lows, highs, strict=True):
                values[site] = _value(part, _middle(part, scale), scale.back(low), scale.back(high))
    groups = [[whole]] if as_one and whole.noisy else _grouped(list(sites.values()))
    known = [part for group in groups if (part := summed(group) if group[1:] else group[0]).known]
    if known and estimable(sites.values()):
        # One dispersion for all, so that it widens the interval and leaves each person's weight alone.
        together, discrete = summed(known), not all(part.noisy for part in known)
        likelihood = Joint(likelihood_of([replace(part, dispersion=together.dispersion) for part in known], scale))
        peak, low, high = (float(theta[0]) for theta in _limits(likelihood, [together], scale, discrete=discrete))
        plain = len(known) == 1 or all(part.count.exact for part in known) or (math.isinf(peak) and not together.noisy)
        estimate = _middle(together, scale) if plain else scale.back(peak)
        pooled = _value(whole, estimate, scale.back(low), scale.back(high))
    return statistic.rows(values, pooled, [site for site, part in sites.items() if part.present]), peak


def noisy_figure(part: CountRatio, scale: CountModel) -> Value:
    """The estimate and interval of one noisy count."""
    _, (low,), (high,) = _limits(likelihood_of([part], scale), [part], scale, discrete=False)
    return _value(part, _middle(part, scale), scale.back(low), scale.back(high))


def _limits(likelihood: Likelihood, parts: list[CountRatio], scale: CountModel, *, discrete: bool) -> PeakInterval:
    """Profile limits, but exact ones for small `discrete` counts, where the profile can cover as little as 85%.

    Noise smooths a count, so only a limit that a small count without noise could pull in too far is then exact.
    """
    found = profile(likelihood)
    counts = [(one.count.low, rest(one.denominator, one.count).low if scale.binomial else math.inf) for one in parts]
    cases, others = np.array(counts).T
    small = np.minimum(cases, others) < [_SMALL * part.dispersion for part in parts]
    limits = np.array([found.low, found.high])
    if noisy := any(part.noisy for part in parts):
        small = small & [others < cases, cases <= others] & np.isfinite(limits)
    if discrete and small.any():
        limits = np.where(small, exact_limits(likelihood, found, binomial=scale.binomial), limits)
    if noisy:  # however far below 0 noise takes a count, it shows no more than an exact 0 would
        least = np.array([_IF_NONE * part.dispersion / part.denominator.middle for part in parts])
        edge = np.log(np.expm1(np.minimum(least, 1)) if scale.binomial else least)
        limits = np.array([np.minimum(limits[0], -edge if scale.binomial else np.inf), np.maximum(limits[1], edge)])
    return PeakInterval(found.peak, *limits)


def widened(part: CountRatio, scale: CountModel) -> tuple[int, int, float]:
    """The least and most cases, and the denominator: that is taken at its middle, and its rounding widens the count."""
    size = round(part.denominator.middle) if scale.binomial else part.denominator.middle
    most = size if scale.binomial else 2**53
    low = round(min(max(part.count.low * size / part.denominator.high, part.count.low > 0), most))
    return low, round(min(part.count.high * size / part.denominator.low, most)), size


def likelihood_of(parts: list[CountRatio], scale: CountModel) -> Likelihood:
    """The sites' likelihoods, widened by their design effects. Every denominator must be `known`."""
    found: list[Likelihood] = []
    if plain := [widened(part, scale) for part in parts if not part.noisy]:
        lows, highs, sizes = zip(*plain, strict=True)
        found.append(IntervalLikelihood(lows, highs, sizes, binomial=scale.binomial))
    if noisy := [_undispersed(part) for part in parts if part.noisy]:
        cases, denominators = zip(*noisy, strict=True)
        found.append(NoisyLikelihood(cases, denominators, binomial=scale.binomial))
    counts = Concatenated(found, sorted(range(len(parts)), key=lambda n: parts[n].noisy)) if found[1:] else found[0]
    dispersions = np.array([part.dispersion for part in parts])
    return counts if (dispersions == 1).all() else Dispersed(counts, dispersions)


def _undispersed(part: CountRatio) -> tuple[Bounds, Bounds]:
    """A noisy count and its denominator, with noise so much less that the design effect brings it back to what it is.

    Any rounding of the denominator is taken as more noise, spread evenly over its range.
    """
    count, size, root = part.count, part.denominator, math.sqrt(part.dispersion)
    doubt = math.hypot(size.sd, (size.most - size.least) / math.sqrt(12))
    return replace(count, sd=count.sd / root), Bounds.noisy(size.middle, doubt / root)


def _middle(part: CountRatio, scale: CountModel) -> float:
    figure = max(part.count.middle, 0) / part.denominator.middle
    if not scale.binomial:
        return scale.per * max(part.count.middle, 0) / part.denominator.middle
    if part.noisy:
        return min(figure, 1)
    # Bounds that overlap, as in 16–20 of 16–20, do not mean all.
    least, most = part.count.low / part.denominator.high, part.count.high / part.denominator.low
    return (least + 1) / 2 if most > 1 else figure


def _value(part: CountRatio, estimate: float, low: float, high: float) -> Value:
    return Value(part.count, part.denominator, estimate, (min(low, estimate), max(high, estimate)))
