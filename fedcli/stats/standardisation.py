"""Direct standardisation of rates and proportions, by ten-year age band and sex."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fedcli.rows import Row
from fedcli.stats.age_curve import AgeCurve
from fedcli.stats.intervals import Joint, profile
from fedcli.stats.likelihood import Concatenated, Floats, IntervalLikelihood
from fedcli.stats.random_effects import random_effects
from fedcli.stats.rates import CountModel, CountRatio, estimable, likelihood_of, noisy_figure, summed
from fedcli.stats.reml import RandomEffects
from fedcli.stats.statistic import Statistic, Value, with_random
from specs.language.labels import STANDARD_AGES, age_labels
from specs.protocol.counts import SURE, Bounds

Band = tuple[str, str]  # age and sex
Bands = dict[Band, CountRatio]
Weights = dict[Band, float]

# Ages 0-9, 10-19, … 80+, summed from the published five-year bands.
_POPULATIONS = {
    "who2000": (17_550, 17_070, 16_150, 14_760, 12_630, 9_920, 6_680, 3_730, 1_545),
    "europe2013": (10_500, 11_000, 12_000, 13_500, 14_000, 13_500, 11_500, 9_000, 5_000),
    "us2000": (141_668, 145_201, 131_007, 151_806, 153_969, 111_170, 73_057, 58_772, 33_350),
}
_MOST_DOUBT = 0.1  # the standard error that hidden numbers and missing bands may add, as a share of an estimate


def weights(standard: str) -> Weights:
    """Each band's share of a standard population, with the sexes in equal parts."""
    sizes = _POPULATIONS[standard]
    return {
        (age, sex): size / sum(sizes) / 2
        for age, size in zip(age_labels(STANDARD_AGES), sizes, strict=True)
        for sex in ("female", "male")
    }


def covered(*sites: Bands) -> list[Band]:
    """The bands in which these sites surely have somebody, taken together."""
    parts = {band: [site[band] for site in sites] for band in sites[0]} if sites else {}
    return [band for band, own in parts.items() if summed(own).known]


class _Figure(NamedTuple):
    """A standardised estimate and its variances, per unit of the denominator."""

    estimate: float
    sampling: float  # a variance
    doubt: float  # the variance from hidden and rounded numbers, and from bands with nobody visible
    borrowed: float  # the part of the estimate that is for such bands
    heaviest: float  # what one more case adds at most
    even_size: float  # the denominator of a crude figure that is as precise, if all bands have the same
    noise: float  # a variance
    curve_size: float = 0  # the `size` if the cases were the curve's. Noisy cases are no guide to their own variance

    @property
    def variance(self) -> float:
        return self.sampling + self.doubt

    def size(self, variance: float, scale: CountModel) -> float:
        """The denominator of a crude figure with this estimate and variance."""
        spread = self.estimate * (1 - self.estimate * scale.binomial)
        return spread / variance if min(spread, variance) > 0 else self.even_size

    @property
    def as_noisy_count(self) -> CountRatio:
        """The crude count with this estimate, and as much chance and noise."""
        figure, size = Bounds.noisy(self.estimate, math.sqrt(self.noise + self.doubt)), self.curve_size
        return CountRatio(figure.scaled(size), Bounds(size, size))


def standardised(
    statistic: Statistic, sites: dict[str, Bands], crude: dict[str, CountRatio], standard: Weights, scale: CountModel
) -> list[Row]:
    """Rows standardised to the weights in `standard`. `crude` has the sites' totals, which bound the hidden bands."""
    totals = {site: summed(bands.values()) for site, bands in sites.items()}
    values = {site: Value(part.count, part.denominator) for site, part in totals.items()}
    whole = summed(totals.values())
    pooled = Value(whole.count, whole.denominator)
    own = {site for site, bands in sites.items() if any(standard[band] for band in covered(bands))}
    used = [site for site in sites if site in own or totals[site].noisy]
    shown = any(part.visible for part in totals.values()) or estimable(totals.values())
    if not (shown and any(standard[band] for band in covered(*sites.values()))):
        return with_random(statistic.rows(values, pooled, sites), None)
    curve = AgeCurve([[sites[site][band] for band in standard] for site in used], list(map(crude.get, used)), scale)
    shares = np.array(list(standard.values())) / sum(standard.values())
    figures = {site: _figure(curve, slice(n, n + 1), shares, scale) for n, site in enumerate(used) if site in own}
    best = totals | {site: part for site, part in crude.items() if site in totals}
    values |= {
        site: _value(values[site], one, best[site], scale) for site, one in figures.items() if totals[site].visible
    }
    if estimable(best.values()):
        pooled = _value(pooled, _figure(curve, slice(None), shares, scale), summed(best.values()), scale)
    if pooled.estimate is None:
        return with_random(statistic.rows(values, pooled, sites), None)
    cases = dict(zip(used, curve.cases.sum(axis=1), strict=True))
    parts = [(figure, best[site].count, cases[site]) for site, figure in figures.items()]
    return with_random(statistic.rows(values, pooled, used), _random(parts, scale))


def _figure(curve: AgeCurve, sites: slice, shares: Floats, scale: CountModel) -> _Figure:
    """The weighted sum of these sites' bands. An empty band is read off the curve, and all it adds is doubt."""
    sizes, cases = curve.sizes[sites].sum(axis=0), curve.cases[sites].sum(axis=0)
    known = sizes > SURE * np.sqrt(curve.size_noise[sites].sum(axis=0))
    per_case = np.divide(shares, sizes, out=np.zeros_like(shares), where=known)
    borrowed = float(shares * ~known @ curve.rates[sites].mean(axis=0))
    likely = np.where(curve.noisy, curve.rates * np.maximum(curve.sizes, 0), curve.cases)[sites]
    others = np.maximum(1 - likely.sum(axis=0) / np.maximum(sizes, 1), 0) if scale.binomial else 1
    sampling = float(per_case**2 @ ((likely * curve.dispersions[sites]).sum(axis=0) * others))
    estimate, (doubt, noise) = float(per_case @ cases) + borrowed, curve.doubt(per_case, sites)
    figure = _Figure(
        min(estimate, 1) if scale.binomial and not noise else estimate,
        sampling,
        doubt + borrowed**2,
        borrowed,
        float((per_case * curve.dispersions[sites]).max()),
        1 / float(per_case**2 @ sizes),
        noise,
    )
    by_curve = figure._replace(estimate=float(per_case @ likely.sum(axis=0)) + borrowed)
    return figure._replace(curve_size=by_curve.size(sampling, scale))


def _value(bounds: Value, figure: _Figure, crude: CountRatio, scale: CountModel) -> Value:
    if figure.noise:
        # Noise is judged against the crude figure. Against its own, only those that noise had lifted would pass.
        clear = SURE * math.sqrt(figure.noise) * crude.denominator.middle < crude.count.middle and figure.estimate > 0
        if not (clear and figure.doubt <= max(figure.noise / 4, (_MOST_DOUBT * figure.estimate) ** 2)):
            return bounds
        return replace(noisy_figure(figure.as_noisy_count, scale), count=bounds.count, denominator=bounds.denominator)
    if not math.sqrt(figure.doubt) <= _MOST_DOUBT * figure.estimate:
        return bounds
    low, high = _interval(figure, scale)
    return Value(bounds.count, bounds.denominator, scale.per * figure.estimate, (scale.per * low, scale.per * high))


def _interval(figure: _Figure, scale: CountModel) -> tuple[float, float]:
    """Clopper and Pearson's on the effective number of persons, or Fay and Feuer's gamma interval for a rate."""
    from scipy.special import betaincinv, gammaincinv

    mean, variance, heaviest = figure.estimate, figure.variance, figure.heaviest
    if scale.binomial:
        cases, others = (share * figure.size(variance, scale) for share in (mean, 1 - mean))
        low = float(betaincinv(cases, others + 1, 0.025)) if cases else 0
        return low, float(betaincinv(cases + 1, others, 0.975)) if others else 1

    def gamma(mean: float, variance: float, share: float) -> float:
        return float(gammaincinv(mean * mean / variance, share)) * variance / mean if variance else 0

    return gamma(mean, variance, 0.025), gamma(mean + heaviest, variance + heaviest * heaviest, 0.975)


def _random(sites: list[tuple[_Figure, Bounds, float]], scale: CountModel) -> RandomEffects | None:
    """Random effects, with each site as the crude count that is as precise. A site too doubtful to show is kept,
    since such sites tend to have the fewest cases. Two must owe most of their figure to their own bands.
    Each comes with its crude count, and the cases that the curve placed in its bands.
    """
    own = [figure.borrowed <= max(figure.estimate, math.sqrt(figure.noise)) / 2 for figure, _, _ in sites]
    if sum(own) < 2:
        return None
    bounds, plain = [], [site for site in sites if not site[0].noise]
    noisy = [figure.as_noisy_count for figure, _, _ in sites if figure.noise]
    for figure, count, cases in plain:
        size = figure.size(figure.sampling + figure.borrowed**2 if count.hidden else figure.variance, scale)
        same = figure.estimate * size
        most = min(round(count.high * same / max(cases, 1e-9)), size if scale.binomial else count.high)
        bounds.append((0, math.floor(most), size) if count.hidden else (same, same, size))
    parts = [likelihood_of(noisy, scale)] if noisy else []
    if bounds:
        lows, highs, sizes = zip(*bounds, strict=True)
        parts.append(IntervalLikelihood(lows, highs, sizes, binomial=scale.binomial))
    likelihood = Concatenated(parts)
    peak = float(profile(Joint(likelihood)).peak[0])
    if not math.isfinite(peak):
        return None
    fit = random_effects(
        likelihood, peak, [True] * len(noisy) + [not count.hidden for _, count, _ in plain], absolute=True
    )
    return fit and fit.mapped(scale.back)
