"""The likely cases in age and sex bands whose counts are hidden or rounded, for standardising.

A smooth curve over age for each sex, raised or lowered for each site, is fitted to every band's bounds and to the
sites' totals. It only places a count within its bounds, or stands in where a site shows nobody. A noisy count is not
placed: it is taken as it is, even below 0, but for its share of what the bands lack of the site's total.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from fedcli.stats.likelihood import Floats, IntervalLikelihood
from fedcli.stats.rates import CountModel, CountRatio, widened
from specs.protocol.counts import Bounds

# Standard deviations of weak priors, on the log or logit scale. A step is ten years of age.
_LEVEL, _STEP, _BEND, _SEX, _SEX_STEP, _SITE = 10, 2, 0.6, 2, 0.5, 1.5
_OFF_CURVE = 0.5  # how far one site's band may lie from the curve


class _Counts(NamedTuple):
    """What the curve predicts, by site and band."""

    rates: Floats
    expected: Floats  # within the bounds
    variance: Floats  # within the bounds, which is also how fast `expected` rises with the curve
    score: Floats
    information: Floats


class AgeCurve:
    """`cases`, `sizes` and `rates` by site and band. Bands go by age, with the sexes in turn. A total may be None."""

    def __init__(
        self, sites: Sequence[Sequence[CountRatio]], totals: Sequence[CountRatio | None], scale: CountModel
    ) -> None:
        self._binomial = scale.binomial
        bands = np.array([[_numbers(band, scale) for band in site] for site in sites], dtype=float)
        self._low, self._high, self.sizes, self._noise, self.size_noise = np.moveaxis(bands, -1, 0)
        self.noisy = self._noise.any(axis=1, keepdims=True)
        self._seen = (self.sizes > 0) & ~self.noisy
        low, high, among = (part[self._seen].tolist() for part in (self._low, self._high, self.sizes))
        self._likelihood = IntervalLikelihood(low, high, among, binomial=scale.binomial) if among else None
        self.dispersions = np.array([[band.dispersion for band in site] for site in sites])
        sizes = map(Bounds.noisy, self.sizes.sum(axis=1), np.sqrt(self.size_noise.sum(axis=1)))
        sums = [_sum_of_bands(total, size) for total, size in zip(totals, sizes, strict=True)]
        self._totals, self._total_variances = np.array(sums).T

        counts, self._covariance = self._fit()
        self._rises = counts.variance
        off_curve = np.minimum((_OFF_CURVE * counts.variance) ** 2, (self._high - self._low) ** 2 / 12)
        self._variances = counts.variance + off_curve + self._noise
        self._shares = self._variances / (self._variances.sum(axis=1) + self._total_variances)[:, None]
        left = self._totals - counts.expected.sum(axis=1)
        cases = counts.expected + self._shares * left[:, None]
        self.cases: Floats = np.where(self.noisy, cases, np.clip(cases, self._low, self._high))
        self.rates = counts.rates

    def doubt(self, per_case: Floats, sites: slice) -> tuple[float, float]:
        """The variances that bounds, and that noise, leave in a weighted sum of these sites' cases."""
        weights = np.zeros_like(self.cases)
        weights[sites] = per_case
        of_sizes = (weights**2 * self.rates**2 * self.size_noise).sum()
        by_total = (weights * self._shares).sum(axis=1)  # a case more in one band is one fewer in the others
        weights -= by_total[:, None]
        slopes = _by_parameter(weights * self._rises)
        within = (weights**2 * self._variances).sum(axis=1) + by_total**2 * self._total_variances
        noisy = self.noisy[:, 0]
        return float(within @ ~noisy + slopes @ self._covariance @ slopes), float(within @ noisy + of_sizes)

    def _fit(self) -> tuple[_Counts, Floats]:
        """Gauss–Newton. Gives the counts, and the covariance of each band's height and each site's shift."""
        sites, bands = self.sizes.shape
        prior = np.eye(bands + sites) / _SITE**2
        prior[:bands, :bands] = _smoothness(bands // 2)
        start = np.log((max(self._low.sum(), 0) + 1) / np.abs(self.sizes).sum())
        fitted, pace, last = np.zeros(bands + sites), 1.0, np.zeros(bands + sites)
        for _ in range(60):
            counts = self._at(start + fitted[:bands] + fitted[bands:, None])
            rises = np.hstack([counts.variance, np.diag(counts.variance.sum(axis=1))])
            weighed = rises.T / (counts.variance.sum(axis=1) + self._total_variances)
            score = _by_parameter(counts.score) + weighed @ (self._totals - counts.expected.sum(axis=1))
            information = np.diag(_by_parameter(counts.information))
            information[bands:, :bands], information[:bands, bands:] = counts.information, counts.information.T
            covariance = np.linalg.inv(information + weighed @ rises + prior)
            step = covariance @ (score - prior @ fitted)
            if not (largest := np.abs(step).max()) > 0.01:
                break
            pace = pace / 2 if step @ last < 0 else min(pace * 1.5, 1)  # full steps can swing to and fro
            fitted, last = fitted + pace * step / max(largest / 2, 1), step
        return counts, covariance

    def _at(self, theta: Floats) -> _Counts:
        rates = np.exp(theta - np.logaddexp(0, theta) * self._binomial)
        score, information = np.zeros((2, *theta.shape))
        if self._likelihood:
            _, score[self._seen], information[self._seen] = self._likelihood.at(theta[self._seen])
        mean = self.sizes * rates
        chance = np.maximum(mean * (1 - rates * self._binomial), 0)
        variance = np.clip(chance - information, 0, (self._high - self._low) ** 2)
        expected = np.where(self.noisy, self._low, mean + score)
        # A noisy band enters by least squares, with the variance of chance and noise together.
        weight = self.noisy * chance / (chance * self.dispersions + self._noise + rates**2 * self.size_noise + 1e-300)
        score, information = score / self.dispersions, information / self.dispersions
        return _Counts(rates, expected, variance, score + weight * (expected - mean), information + weight * chance)


def _numbers(band: CountRatio, scale: CountModel) -> tuple[float, ...]:
    """The least and most cases, the denominator, and the variances of the noise in the cases and the denominator."""
    cases, size = band.count, band.denominator
    if band.noisy:
        return cases.middle, cases.middle, size.middle, cases.sd**2, size.sd**2
    return (*widened(band, scale), 0, 0) if band.known else (0,) * 5


def _by_parameter(values: Floats) -> Floats:
    return np.concatenate([values.sum(axis=0), values.sum(axis=1)])


def _sum_of_bands(total: CountRatio | None, size: Bounds) -> tuple[float, float]:
    """What a site's total says of the cases in its bands, whose denominators add up to `size`: a mean and a variance.

    The bands lack persons of unknown age or sex. In a period prevalence they repeat those who age through several,
    who may be cases in one of them or in all.
    """
    if not (total and total.known):
        return 0, 1e30
    cases, whole = total.count.middle, total.denominator
    excess = size.middle / whole.middle - 1
    if total.noisy:
        noise = total.count.sd**2 + (cases / whole.middle) ** 2 * (size.sd**2 + whole.sd**2)
        return cases * (1 + excess), noise + (cases * excess / 2) ** 2
    rounding = (total.count.high - total.count.low + 1) ** 2 / 12
    return cases * (1 + min(excess, excess / 2)), rounding + (cases * excess / 2) ** 2


@cache
def _smoothness(ages: int) -> Floats:
    """The prior's precision for the heights: of the two sexes' mean, and of their difference."""
    level, steps, bends = np.full((1, ages), 1 / ages), *(np.diff(np.eye(ages), n, axis=0) for n in (1, 2))
    mean = np.kron(np.vstack([level / _LEVEL, steps / _STEP, bends / _BEND]), [0.5, 0.5])
    difference = np.kron(np.vstack([level / _SEX, steps / _SEX_STEP]), [1, -1])
    return np.asarray(mean.T @ mean + difference.T @ difference)
