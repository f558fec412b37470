"""A log-linear model of counts over calendar periods, in which each site has its own level.

The counts of one site, or of one period, are not independent. The same persons are counted again, and a bad winter
raises every site's count. A few periods cannot tell by how much, so the interval is averaged over what they allow.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from fedcli.stats.likelihood import Floats, IntervalLikelihood
from fedcli.stats.rates import CountRatio, summed
from fedcli.stats.statistic import Value
from specs.protocol.counts import Bounds

Series = Mapping[int, CountRatio]  # one site's counts, by the number of their period

# Correlations from one year to the next, which are equally likely beforehand.
_OF_PERSONS, _OF_SHOCKS = (0, 0.5, 0.8, 0.9, 0.96), (0, 0.1)
_INFLATIONS = np.exp(np.arange(0, 15, 0.25))  # of the variance, by what moves a period at all sites. Likewise
# No inflation is so many times as likely as any other, by correlation: lasting shocks hide more easily in a trend.
_NO_INFLATION = (13, 3)  # at 0 and at 1. They were set by simulation, with benchmarks/trend_errors.py
_MOST_SCATTER = 0.5  # of the periods about the model, on the log scale. Beyond it the model does not describe them
_STEPS, _SETTLED = 60, 1e-5


@dataclass(frozen=True)
class _Site:
    """A site's counts about a fit, on the log scale, with 0 in the periods that it lacks."""

    residuals: Floats
    weights: Floats  # inverse variances, from chance, noise and rounding
    chance: Floats  # the standard deviations from chance alone

    @property
    def contrasts(self) -> Floats:
        """Turns values into weighted differences from the site's own mean, which takes its level out."""
        return np.asarray(np.diag(self.weights) - np.outer(self.weights, self.weights) / self.weights.sum())


def log_linear(sites: Sequence[Series], years: Floats, terms: Floats, *, binomial: bool, same_persons: bool) -> Value:
    """The ratio for one unit of the first of the `terms`, which have a row for each period, as `years` has.

    It has no estimate if the counts cannot tell the terms apart, or do not follow them.
    """
    wholes = [summed(site.values()) for site in sites]
    levels = np.log([whole.count.middle / whole.denominator.middle for whole in wholes])
    slopes = np.zeros(terms.shape[1])
    for _ in range(_STEPS):
        fits = [_about(site, level + terms @ slopes, binomial) for site, level in zip(sites, levels, strict=True)]
        information = np.sum([fit.contrasts for fit in fits], axis=0)
        scores = np.sum([fit.contrasts @ fit.residuals for fit in fits], axis=0)
        if not np.isfinite(scores).all():
            break
        step = np.linalg.lstsq(terms.T @ information @ terms, terms.T @ scores)[0]
        moves = np.array([np.average(fit.residuals - terms @ step, weights=fit.weights) for fit in fits])
        if (longest := max(np.abs(terms @ step).max(), np.abs(moves).max())) < _SETTLED:
            return _averaged(slopes[0], list(_candidates(fits, information, scores, years, terms, same_persons)))
        slopes, levels = slopes + step / max(longest, 1), levels + moves / max(longest, 1)
    return Value()


def _doubt(number: Bounds) -> float:
    """The variance from noise, and from rounding."""
    return number.sd**2 + (number.most - number.least) ** 2 / 12


def _about(site: Series, logs: Floats, binomial: bool) -> _Site:
    parts = list(site.values())
    counts, count_doubt = np.array([(one.count.middle, _doubt(one.count)) for one in parts]).T
    sizes, size_doubt = np.array([(one.denominator.middle, _doubt(one.denominator)) for one in parts]).T
    dispersion = np.array([one.dispersion for one in parts])
    figures = np.exp(logs[list(site)])
    expected = sizes * figures
    chance = dispersion * expected * (np.maximum(1 - figures, 1 / sizes) if binomial else 1)
    residuals, weights = counts / expected - 1, expected**2 / (chance + count_doubt + figures**2 * size_doubt)
    if hidden := [n for n, one in enumerate(parts) if one.count.hidden]:  # its middle is no guess at it
        tops = [parts[n].count.most for n in hidden]
        curve = IntervalLikelihood([0] * len(tops), tops, [1] * len(tops), binomial=False).at(np.log(expected[hidden]))
        known = np.maximum(curve.information, 1e-6)
        residuals[hidden], weights[hidden] = curve.score / known, known / dispersion[hidden]
    found = np.zeros((3, len(logs)))
    found[:, list(site)] = residuals, weights, np.sqrt(chance) / expected
    return _Site(*found)


def _candidates(
    fits: list[_Site], information: Floats, scores: Floats, years: Floats, terms: Floats, same_persons: bool
) -> Iterator[Floats]:
    """For each covariance, by generalised least squares on the differences between periods.

    The rows are its log probability, its correction to the first slope, that slope's standard error, and its scatter.
    """
    sizes, axes = np.linalg.eigh(information)
    sizes, axes = sizes[kept := sizes > sizes.max() * 1e-9], axes[:, kept]
    if not len(sizes) > np.linalg.matrix_rank(axes.T @ terms, tol=1e-6) == terms.shape[1]:
        return
    for yearly in _OF_PERSONS if same_persons else _OF_SHOCKS:
        correlation = yearly ** np.abs(years[:, None] - years)
        covariance = information.copy()
        for fit in fits if same_persons else ():
            covariance += (spread := fit.contrasts * fit.chance) @ (correlation - np.eye(len(years))) @ spread.T
        # Two turns of the axes make both that and the shocks independent, so that any mix of them is too.
        root = np.linalg.cholesky(axes.T @ covariance @ axes / np.outer(sizes, sizes))
        whitened = np.linalg.solve(root, axes.T)
        shocks, turn = np.linalg.eigh(whitened @ correlation @ whitened.T)
        seen, design = turn.T @ np.linalg.solve(root, axes.T @ scores / sizes), turn.T @ whitened @ terms
        scatters = (_INFLATIONS - 1) / shocks.mean()
        weights = 1 / (1 + np.outer(scatters, shocks))
        weighted = design.T * weights[:, None, :]
        covariances = np.linalg.inv(weighted @ design)
        shifts = covariances @ weighted @ seen
        misfits = (weights * (seen - shifts @ design.T) ** 2).sum(axis=1)
        # The restricted likelihood, which allows for the slopes that were fitted.
        logs = (np.log(weights).sum(axis=1) + np.linalg.slogdet(covariances)[1] - misfits) / 2
        logs -= np.log(np.diag(root)).sum()
        logs[0] += np.log(np.interp(yearly, (0, 1), _NO_INFLATION))
        yield np.array([logs, shifts[:, 0], np.sqrt(covariances[:, 0, 0]), np.sqrt(scatters * (1 - yearly))])


def _averaged(slope: float, candidates: list[Floats]) -> Value:
    """The median and the central 95% of the mixture of the candidates' normal distributions."""
    from scipy.special import ndtr

    if not candidates:
        return Value()
    logs, shifts, errors, scatters = np.hstack(candidates)
    if scatters[logs.argmax()] > _MOST_SCATTER:
        return Value()
    shares = np.exp(logs - logs.max())
    points = shifts[logs.argmax()] + errors.min() * np.sinh(np.linspace(-9, 9, 241))
    below = ndtr((points[:, None] - shifts) / errors) @ shares / shares.sum()
    low, middle, high = np.exp(slope + np.interp([0.025, 0.5, 0.975], below, points)).tolist()
    return Value(estimate=middle, ci=(low, high))
