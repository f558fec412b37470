"""The likelihood of a hazard ratio, interpolated in the Cox profiles that sites share."""

from collections.abc import Sequence

import numpy as np

from fedcli.stats.likelihood import Floats, LogCurve
from specs.protocol.cells import PROFILE_GRID

_GRID = np.array(PROFILE_GRID)
_STEP = PROFILE_GRID[1] - PROFILE_GRID[0]
_MOST_CASES = 1e10

CoxProfile = Sequence[float]  # the partial log likelihood at each log hazard ratio of the grid, then its slopes


def is_concave(profile: CoxProfile) -> bool:
    """Whether it could be a Cox log likelihood, which is concave: each chord lies between the slopes at its ends."""
    logs, slopes = np.reshape(profile, (2, -1))
    chords, steepest = np.diff(logs) / _STEP, np.abs(slopes).max()
    slack = 1e-6 * (1 + steepest)
    return bool(steepest < _MOST_CASES and ((slopes[1:] - slack <= chords) & (chords <= slopes[:-1] + slack)).all())


def informs(profile: CoxProfile) -> bool:
    """Whether the profile is not flat, which takes a case on a day when both arms had persons at risk."""
    return profile[len(_GRID)] - profile[-1] > 1e-6


class CoxLikelihood:
    """Of the log hazard ratio, by cubic Hermite splines on the grid.

    Beyond the grid, a slope closes in exponentially on a whole number: the cases in one arm. So an arm without cases
    leaves the interval open on its side.
    """

    def __init__(self, profiles: Sequence[CoxProfile]) -> None:
        self._logs, self._slopes = np.reshape(profiles, (len(profiles), 2, -1)).transpose(1, 2, 0)
        self._sites = np.arange(len(profiles))
        ends, inner = self._slopes[[0, -1]] * [[1], [-1]], self._slopes[[1, -2]] * [[1], [-1]]
        cases = np.maximum(np.round(ends + (ends - inner) / np.expm1(_STEP)), np.ceil(np.maximum(ends - 1e-6, 0)))
        self.cases = cases  # of each arm, on days when both had persons at risk
        self._limits = cases * [[1], [-1]]
        self.bounded_below, self.bounded_above = cases > 0
        with_half_cases = self._slopes - np.tanh(_GRID / 2)[:, None] / 2
        self.guess = np.array([np.interp(0, -slopes, _GRID) for slopes in with_half_cases.T])
        self.guess_variance = (1 / (cases + 0.5)).sum(axis=0)

    def at(self, theta: Floats) -> LogCurve:
        inside = np.clip(np.nan_to_num(theta), _GRID[0], _GRID[-1])
        knot = np.minimum(((inside - _GRID[0]) / _STEP).astype(int), len(_GRID) - 2)
        x = inside - _GRID[knot]
        start, first, last = self._logs[knot, self._sites], *(self._slopes[knot + n, self._sites] for n in (0, 1))
        chord = (self._logs[knot + 1, self._sites] - start) / _STEP
        square, cube = (3 * chord - 2 * first - last) / _STEP, (first + last - 2 * chord) / _STEP**2
        log, score = start + x * (first + x * (square + x * cube)), first + x * (2 * square + 3 * x * cube)
        beyond = theta - inside
        limit, fade = np.where(beyond < 0, *self._limits), np.exp(-np.abs(beyond))
        gap = score - limit
        return LogCurve(
            log + limit * beyond + np.sign(beyond) * gap * (1 - fade),
            limit + gap * fade,
            np.maximum(np.where(beyond == 0, -2 * square - 6 * x * cube, np.abs(gap) * fade), 0),
        )
