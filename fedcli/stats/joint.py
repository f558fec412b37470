"""Pools the coefficients of one model, fitted at each site, as a vector (Becker and Wu, Statistical Science 2007).

A site's fit may be singular. A coefficient that it knows nothing of has an estimate, a variance and covariances of 0.
If it knows only some contrasts, as when it lacks a reference level, its covariance is the Moore–Penrose inverse of its
information, and those contrasts are pooled.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from fedcli.rows import Row
from fedcli.stats.effects import Back
from fedcli.stats.likelihood import Floats, LogCurve
from fedcli.stats.random_effects import random_effects
from fedcli.stats.statistic import Statistic, Value, total, with_random
from specs.protocol.cells import Fit
from specs.protocol.counts import Z

_SINGULAR = 1e-11  # an eigenvalue of a correlation matrix, or a share of a coefficient, that is only rounding error
_LARGEST = 1e100


class _NormalLikelihood:
    """Of estimates with normal errors."""

    def __init__(self, estimates: Floats, errors: Floats) -> None:
        self.guess, self.guess_variance = estimates, errors**2
        self.bounded_below = self.bounded_above = np.ones(len(estimates), dtype=np.bool_)

    def at(self, theta: Floats) -> LogCurve:
        score = (self.guess - theta) / self.guess_variance
        return LogCurve(-score * (self.guess - theta) / 2, score, np.ones_like(score) / self.guess_variance)


def is_sound(fit: Fit, size: int) -> bool:
    """Whether it has so many coefficients, and a matrix that can be their covariance. Only such fits can be pooled."""
    if len(fit.estimates) != size or not np.abs(fit.flat()).max() < _LARGEST:
        return False
    variances = np.diag(fit.covariance)
    if (variances < 0).any() or not variances.any() or (variances[variances > 0] < 1 / _LARGEST).any():
        return False
    matrix = _correlation(fit)[1]
    return bool(np.allclose(matrix, matrix.T, atol=1e-6) and np.linalg.eigvalsh(matrix)[0] > -1e-6)


def common_effect(fits: Sequence[Fit]) -> tuple[Floats, Floats]:
    """Estimates and standard errors by generalised least squares. They are NaN where the fits leave one undecided."""
    roots = [_root_of_information(fit) for fit in fits]
    design, seen = np.vstack(roots), np.concatenate([x @ fit.estimates for x, fit in zip(roots, fits, strict=True)])
    norms = np.linalg.norm(design, axis=0)
    norms[norms == 0] = 1
    left, sizes, right = np.linalg.svd(design / norms, full_matrices=False)
    kept = sizes**2 > _SINGULAR
    solving = right[kept].T / sizes[kept] / norms[:, None]
    decided = np.where(1 - (right[kept] ** 2).sum(axis=0) < _SINGULAR, 1, np.nan)
    return solving @ (left[:, kept].T @ seen) * decided, np.linalg.norm(solving, axis=1) * decided


def coefficient_rows(
    statistics: Sequence[Statistic | None],
    fits: Mapping[str, Fit],
    counts: Sequence[Mapping[str, Value]],
    back: Back,
    scales: Sequence[float] | None = None,
) -> list[Row]:
    """For each coefficient that has a statistic: a row for each site, the common effect and random effects.

    `counts` has, for each coefficient, the counts of every site that gets a row, with or without a fit. `back` takes a
    coefficient to the rows' scale. Random effects take one coefficient at a time, from the sites that have their own
    estimate of it. Their prior suits a log ratio of two groups: for another coefficient, `scales` has the size that
    is as notable as a log ratio of 1.
    """
    own = {site: common_effect([fit]) for site, fit in fits.items()}
    pooled = common_effect(list(fits.values())) if fits else None

    def value(counted: Value, found: tuple[Floats, Floats] | None, n: int) -> Value:
        if found is None or np.isnan(found[0][n]):
            return counted
        estimate, reach = found[0][n], Z * found[1][n]
        return replace(counted, estimate=back(estimate), ci=(back(estimate - reach), back(estimate + reach)))

    def rows(statistic: Statistic, n: int, scale: float) -> list[Row]:
        sites = {site: value(counted, own.get(site), n) for site, counted in counts[n].items()}
        used = [site for site in sites if site in fits and fits[site].covariance[n][n]]
        parts = [sites[site] for site in used or sites]
        cases, among = ([one for part in parts if (one := getattr(part, key))] for key in ("count", "denominator"))
        counted = Value(total(cases) if cases else None, total(among) if among else None)
        found = statistic.rows(sites, value(counted, pooled, n), used)
        known = {site: (x[n] / scale, error[n] / scale) for site, (x, error) in own.items() if not np.isnan(x[n])}
        # With fewer sites than the common effect has, random effects would pass for the same pool.
        if len(known) < max(len(used), 2):
            return with_random(found, None)
        estimates, errors = np.array(list(known.values())).T
        peak = float(np.average(estimates, weights=errors**-2))
        random = random_effects(_NormalLikelihood(estimates, errors), peak, [True] * len(known))
        random = random and replace(random.mapped(lambda x: back(x * scale)), tau2=random.tau2 * scale**2)
        return with_random(found, random)

    with np.errstate(over="ignore"):  # an end that overflows is no limit
        return [row for n, one in enumerate(statistics) if one for row in rows(one, n, scales[n] if scales else 1)]


def _correlation(fit: Fit) -> tuple[Floats, Floats]:
    """The standard errors, and the correlations of the coefficients that have one."""
    errors = np.sqrt(np.diag(fit.covariance))
    known = errors > 0
    return errors, np.array(fit.covariance)[np.ix_(known, known)] / np.outer(errors[known], errors[known])


def _root_of_information(fit: Fit) -> Floats:
    """A row for each independent contrast that the fit estimates, scaled to a standard error of 1."""
    errors, correlation = _correlation(fit)
    sizes, vectors = np.linalg.eigh(correlation)
    kept, known = sizes > _SINGULAR, errors > 0
    root = np.zeros((kept.sum(), len(errors)))
    root[:, known] = np.linalg.pinv(errors[known, None] * vectors[:, kept] * np.sqrt(sizes[kept]), rcond=0)
    return root
