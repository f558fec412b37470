"""Direct standardisation by ten-year age band and sex."""

import math
from dataclasses import dataclass, replace

import numpy as np

from fedcli.pool.life_table import wilson
from fedcli.pool.likelihood import Floats
from fedcli.pool.lines import Line, Value, with_random
from fedcli.pool.normal import LEAST_SITES, RandomEffects, random_effects
from fedcli.pool.ratios import Ratio, Scale, estimable, summed
from fedcli.rows import Row
from specs.counts import Bounds
from specs.labels import STANDARD_AGES, age_labels

Band = tuple[str, str]  # age and sex
Bands = dict[Band, Ratio]

# Ages 0-9, 10-19, … 80+, summed from the published five-year bands.
_POPULATIONS = {
    "who2000": (17_550, 17_070, 16_150, 14_760, 12_630, 9_920, 6_680, 3_730, 1_545),
    "europe2013": (10_500, 11_000, 12_000, 13_500, 14_000, 13_500, 11_500, 9_000, 5_000),
    "us2000": (141_668, 145_201, 131_007, 151_806, 153_969, 111_170, 73_057, 58_772, 33_350),
}
_MOST_DOUBT = 0.15  # how far hidden and rounded numbers may be able to move an estimate, as a share of it


def weights(standard: str) -> dict[Band, float]:
    sizes = _POPULATIONS[standard]
    return {
        (age, sex): size / sum(sizes) / 2
        for age, size in zip(age_labels(STANDARD_AGES), sizes, strict=True)
        for sex in ("female", "male")
    }


def covered(bands: Bands) -> list[Band]:
    return [band for band, part in bands.items() if part.denominator.low > 0]


@dataclass(frozen=True)
class _Fit:
    value: Value
    variance: float = 0  # of the estimate, per unit of the denominator


def standardised(
    line: Line, sites: dict[str, Bands], crude: dict[str, Ratio], standard: dict[Band, float], scale: Scale
) -> list[Row]:
    """Bands in which nobody is visible are left out, and the other weights are scaled up.

    `crude` has the totals of the sites whose bands add up to one.
    """
    narrowed = {site: _narrowed(bands, crude[site].count) if site in crude else bands for site, bands in sites.items()}
    totals = {site: summed(bands.values()) for site, bands in sites.items()}
    fits = {site: _fit([narrowed[site]], [totals[site]], standard, scale) for site in sites}
    pooled = _fit(list(narrowed.values()), list(totals.values()), standard, scale).value
    used = [site for site, bands in sites.items() if covered(bands) or pooled.estimate is None]
    rows = line.rows({site: fit.value for site, fit in fits.items()}, pooled, used)
    comparable = len({frozenset(covered(sites[site])) for site in used}) == 1
    return with_random(rows, _random([fits[site] for site in used], scale) if comparable else None)


def _narrowed(bands: Bands, cases: Bounds) -> Bands:
    """Hidden counts range up to twice their share of what the visible ones leave of the total, or of its error."""
    shown = [part.count for part in bands.values() if not part.count.hidden]
    room = sum(part.count.high for part in bands.values() if part.count.hidden)
    error = math.hypot(*(count.high - count.low for count in (cases, *shown))) / math.sqrt(12)
    left = max(cases.middle - sum(count.middle for count in shown), error)
    return {
        band: replace(part, count=part.count.scaled(min(2 * left / room, 1))) if part.count.hidden else part
        for band, part in bands.items()
    }


def _fit(sites: list[Bands], totals: list[Ratio], standard: dict[Band, float], scale: Scale) -> _Fit:
    whole = summed(totals)
    known = {band: [site[band] for site in sites if site[band].denominator.low > 0] for band in standard}
    known = {band: parts for band, parts in known.items() if parts}
    if not known or not estimable(totals):
        return _Fit(Value(whole.count, whole.denominator))
    sizes = np.array([summed(parts).denominator.middle for parts in known.values()])
    counts = np.array([summed(parts).count.middle for parts in known.values()])
    doubt = np.array([_doubt(parts) for parts in known.values()])
    per_case = np.array([standard[band] for band in known]) / sum(standard[band] for band in known) / sizes
    most = sizes if scale.binomial else np.inf
    counts, fewest, highest = (np.clip(counts + side * doubt, 0, most) for side in (0, -1, 1))
    estimate = float(per_case @ counts)
    if per_case @ doubt > _MOST_DOUBT * estimate:
        return _Fit(Value(whole.count, whole.denominator))
    dispersions = np.array([summed(parts).dispersion for parts in known.values()])
    per_case = per_case * dispersions
    counts, fewest, highest, sizes, doubt = (one / dispersions for one in (counts, fewest, highest, sizes, doubt))
    low, high = _interval(per_case, fewest, sizes, scale)[0], _interval(per_case, highest, sizes, scale)[1]
    estimate = min(estimate, 1) if scale.binomial else estimate
    ci = scale.per * min(low, estimate), scale.per * max(high, estimate)
    variance = _variance(per_case, counts, sizes, scale) + float(per_case @ doubt) ** 2 / 3
    return _Fit(Value(whole.count, whole.denominator, scale.per * estimate, ci), variance)


def _doubt(parts: list[Ratio]) -> float:
    """In cases: half the range of the hidden counts, and what the rounding of the denominators is worth."""
    whole = summed(parts)
    rounding = math.hypot(*(part.denominator.high - part.denominator.low for part in parts)) / math.sqrt(12)
    hidden = sum(part.count.middle for part in parts if part.count.hidden)
    return hidden + whole.count.middle * rounding / whole.denominator.middle


def _variance(per_case: Floats, counts: Floats, sizes: Floats, scale: Scale) -> float:
    return float(per_case**2 @ (counts * (1 - counts / sizes) if scale.binomial else counts))


def _interval(per_case: Floats, counts: Floats, sizes: Floats, scale: Scale) -> tuple[float, float]:
    """Wilson's on the effective number of persons, or Fay and Feuer's gamma interval for a rate."""
    from scipy.special import gammaincinv

    mean, variance = float(per_case @ counts), _variance(per_case, counts, sizes, scale)
    if scale.binomial:
        return wilson(min(mean, 1), mean * (1 - mean) / variance if variance else 1 / float(per_case**2 @ sizes))

    def gamma(mean: float, variance: float, share: float) -> float:
        return float(gammaincinv(mean * mean / variance, share)) * variance / mean if variance else 0

    heaviest = float(per_case.max())
    return gamma(mean, variance, 0.025), gamma(mean + heaviest, variance + heaviest * heaviest, 0.975)


def _random(fits: list[_Fit], scale: Scale) -> RandomEffects | None:
    """Only from all the sites: those without an estimate tend to have the lowest counts."""
    estimates = np.array([(fit.value.estimate or 0) / scale.per for fit in fits])
    variances = np.array([fit.variance for fit in fits])
    if len(fits) < LEAST_SITES or not all(0 < variance < math.inf for variance in variances):
        return None
    others = 1 - estimates if scale.binomial else 1
    return random_effects(np.log(estimates / others), variances / (estimates * others) ** 2).mapped(scale.back)
