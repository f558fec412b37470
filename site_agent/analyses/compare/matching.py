"""Propensity scores, and greedy nearest-neighbour matching on them."""

import warnings
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import expit
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from specs.analyses.compare.design import Matching

Mask = NDArray[np.bool_]
Numbers = NDArray[np.float64]


def design(covariates: Iterable[Numbers], age: Numbers, year: Numbers) -> Numbers:
    """Numbers are standardised, and a missing one is the mean with a marker. Age may bend; each year stands alone."""
    columns: list[Numbers | Mask] = [year == one for one in np.unique(year)[1:]]
    for values in (*covariates, age**2):
        missing = np.isnan(values)
        known = values[~missing]
        if known.size and (spread := known.std()) > 0:
            binary = bool(((known == 0) | (known == 1)).all())
            columns.append(np.where(missing, 0, (values - known.mean()) / (1 if binary else spread)))
        if missing.any():
            columns.append(missing)
    return np.array(columns or [np.zeros(len(year))], dtype=np.float64).T


def log_odds(
    declared: Numbers, common: sparse.csr_array | None, target: Mask, fitted_on: Mask, firm: bool = False
) -> Numbers:
    """Each person's log odds of the target arm. A ridge keeps them finite, and a `firm` one suits many covariates."""
    if target[fitted_on].all() or not target[fitted_on].any():
        return np.zeros(len(target))
    matrix = declared if common is None else sparse.hstack([sparse.csr_array(declared), common], format="csr")
    model = LogisticRegression(C=0.1 if firm else 1, max_iter=300, tol=1e-5)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # balance is what is judged
        model.fit(matrix[fitted_on], target[fitted_on])
    return np.asarray(model.decision_function(matrix), dtype=np.float64)


def preference(score: Numbers, target: Mask) -> Numbers:
    """The propensity score as it would be with arms of equal size."""
    return np.asarray(expit(even_log_odds(score, target)))


def even_log_odds(score: Numbers, target: Mask) -> Numbers:
    return np.asarray(score - np.log(max(int(target.sum()), 1) / max(int((~target).sum()), 1)))


def match(score: Numbers, target: Mask, eligible: Mask, how: Matching) -> Mask:
    """Who is in a complete matched set."""
    draw = np.random.default_rng(how.seed)
    seekers, pool = (draw.permutation(np.flatnonzero(eligible & arm)) for arm in (target, ~target))
    matched = np.zeros(len(score), dtype=np.bool_)
    if not (seekers.size and pool.size):
        return matched
    if how.ratio == 1 and seekers.size > pool.size:  # the smaller arm finds nearer partners
        seekers, pool = pool, seekers
    caliper = how.caliper * float(np.sqrt((score[seekers].var() + score[pool].var()) / 2))
    pool = pool[np.argsort(score[pool], kind="stable")]
    free = _FreeList(score[pool])
    places = np.searchsorted(score[pool], score[seekers])
    for seeker, wanted, place in zip(seekers.tolist(), score[seekers].tolist(), places.tolist(), strict=True):
        if partners := free.take(wanted, place, how.ratio, caliper):
            matched[seeker] = True
            for partner in partners:
                matched[pool[partner]] = True
    return matched


class _FreeList:
    """Sorted scores between two sentinels. A taken place points onward, to its left and to its right."""

    def __init__(self, scores: Numbers) -> None:
        self._scores = [-np.inf, *scores.tolist(), np.inf]
        self._left, self._right = (list(range(len(self._scores))) for _ in range(2))

    def take(self, wanted: float, place: int, count: int, caliper: float) -> list[int]:
        left, right = _follow(self._left, place), _follow(self._right, place + 1)
        found = []
        for _ in range(count):
            below, above = wanted - self._scores[left], self._scores[right] - wanted
            if min(below, above) > caliper:
                return []
            if below < above:
                found.append(left)
                left = _follow(self._left, left - 1)
            else:
                found.append(right)
                right = _follow(self._right, right + 1)
        for one in found:
            self._left[one], self._right[one] = one - 1, one + 1
        return [one - 1 for one in found]


def _follow(links: list[int], place: int) -> int:
    while links[place] != place:
        links[place] = links[links[place]]
        place = links[place]
    return place
