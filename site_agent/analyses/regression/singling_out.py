"""Finds terms that together point at a few persons, as two do that differ only in them, or one extreme value."""

import math
from collections.abc import Sequence

import numpy as np

from site_agent.analyses.regression.fits import Flags, Floats

_COLLINEAR = 1e-9  # an eigenvalue of the terms' correlations
_MOST_LEVERAGE = 0.5
_SEARCHED = 2000  # persons, of the highest leverage
_TURNS = 5


def whitening(design: Floats) -> tuple[Floats, Floats]:
    """Centres the columns in place. Gives the combinations of them that are uncorrelated with a variance of 1, and
    those that are the same for everyone.
    """
    constant = np.ptp(design, axis=0) == 0
    design -= design.mean(axis=0)
    design[:, constant] = 0
    covariance = design.T @ design / len(design)
    spread = np.where(constant, 1, np.sqrt(np.diag(covariance)))
    sizes, vectors = np.linalg.eigh(covariance / np.outer(spread, spread))
    vectors, kept = vectors / spread[:, None], sizes > _COLLINEAR
    return vectors[:, kept] / np.sqrt(sizes[kept]), vectors[:, ~kept] / np.linalg.norm(vectors[:, ~kept], axis=0)


def singles_out(whitened: Floats, outcome: Floats | None, min_cell: int) -> bool:
    """Whether some combination of the columns, and of a linear model's outcome, rests on under `min_cell` persons.

    It does if one person holds over half of its sum of squares, or if so few hold nearly all: more than they would
    in a level of `min_cell`. Such persons have a high leverage, and the search starts from each who has.
    """
    size, few = len(whitened), min_cell - 1
    if outcome is not None:
        residuals = outcome - outcome.mean() - whitened @ (outcome @ whitened) / size
        if residuals.var() <= _COLLINEAR * outcome.var():
            return True
        whitened = np.column_stack([whitened, residuals / residuals.std()])
    if not few:
        return False
    leverage = (1 + np.einsum("ij,ij->i", whitened, whitened)) / size
    if leverage.max() > _MOST_LEVERAGE:
        return True
    highest, nearly_all = np.argsort(-leverage)[:_SEARCHED], 1 - 0.5 / min_cell
    rows = np.column_stack([np.ones(len(highest)), whitened[highest]]) / np.sqrt(size)
    for combination in rows[leverage[highest] > nearly_all / min_cell]:
        for _ in range(_TURNS):
            group = np.argsort(-np.abs(rows @ combination))[:few]
            _, sizes, combinations = np.linalg.svd(rows[group], full_matrices=False)
            if sizes[0] ** 2 > nearly_all:
                return True
            combination = combinations[0]
    return False


def smallest_pair(levels: Sequence[Flags]) -> int:
    """The fewest persons who share two levels, if any do. A linear model's covariance holds those counts."""
    flags = np.array(levels, dtype=np.float32)
    shared = flags @ flags.T
    return int(shared[shared > 0].min(initial=flags.shape[1]))


def searchable_table(terms: Sequence[Floats], rank: int) -> list[int]:
    """The persons with each combination of the terms' values, if a fit holds as many numbers as that table has cells.

    One can then try tables until one gives the same fit. With one term, each level's count is checked as it is.
    """
    numbers, sizes = rank + rank * (rank + 1) // 2, []  # the coefficients, and their covariance
    for values in terms:
        sizes.append(len(np.unique(values)))
        if math.prod(sizes) > numbers:
            return []
    if sum(size > 1 for size in sizes) < 2:
        return []
    return [int(count) for count in np.unique(np.column_stack(terms), axis=0, return_counts=True)[1]]
