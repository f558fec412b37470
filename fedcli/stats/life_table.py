"""Aalen and Johansen's estimate from a site's noisy totals and their increments, with the noise that reaches it.

Each step's cases are weighted up for the losses before them. The cases go in as they were drawn, even below 0, so that
sums over steps and sites have no bias. The weights come from levelled counts, so that noise cannot make them absurd.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fedcli.stats.follow_up import NoisyCourse
from fedcli.stats.likelihood import Floats
from specs.protocol.counts import Bounds
from specs.protocol.losses import WHOLE_STEP

_FEW_STRAYS = 0.1  # of the cases. A site traces deaths for long enough to see 95% of them


class Ending(NamedTuple):
    """One way that follow-up ends: its total by the last day, and its increment in each step."""

    total: Bounds
    increments: Sequence[Bounds]


class _ByStep(NamedTuple):
    """Numbers by the end of each step, which is the last axis."""

    cases: Floats
    deaths: Floats
    lost: Floats
    followed: Floats
    weighted: Floats


@dataclass(frozen=True)
class LifeTable:
    first_day: int
    steps: Sequence[int]  # the last day of each
    members: Bounds
    cases: Ending
    deaths: Ending
    lost: Ending
    timing: Sequence[Bounds]  # of the losses in each step
    followed: Bounds
    strays: Bounds

    def courses(self, days: Sequence[int]) -> dict[int, NoisyCourse]:
        """By each of the `days`, which are steps. Noise is carried through by moving each draw by ± its sd."""
        endings = self.cases, self.deaths, self.lost
        draws = [*(one.total for one in endings), self.followed, self._likely_strays(), *self.timing]
        draws += [step for one in endings for step in one.increments]
        values, moves = np.array([one.middle for one in draws]), np.diag([one.sd for one in draws])
        found, variance = self._worked_out(np.vstack([values, values + moves, values - moves]))
        tables = np.array(found)
        up, down = np.split(tables[:, 1:], 2, axis=1)
        middles, noise = tables[:, 0], np.sqrt((((up - down) / 2) ** 2).sum(axis=1))
        courses, goes_on = {}, False
        for day in reversed(days):
            n = self.steps.index(day)
            cases, deaths, lost, followed, weighted = map(Bounds.noisy, middles[:, n].tolist(), noise[:, n].tolist())
            courses[day] = NoisyCourse(
                self.members,
                *(cases, deaths, lost),
                remaining=followed,
                weighted=weighted,
                added_variance=float(variance[n]),
                goes_on=goes_on,
            )
            goes_on = not courses[day].too_short
        return courses

    def _likely_strays(self) -> Bounds:
        """Among few cases there are fewer strays than their noise, so the draw is shrunk towards none."""
        if self.strays.at_least > 0 or not self.strays.sd:
            return self.strays
        usual = _FEW_STRAYS * max(self.cases.total.middle, 0)
        return self.strays.scaled(usual**2 / (usual**2 + self.strays.sd**2))

    def _worked_out(self, draws: Floats) -> tuple[_ByStep, Floats]:
        """For each row of draws. The variance that the losses add is for the first."""
        all_cases, all_deaths, all_lost, followed, strays = draws[:, :5].T[..., None]
        timing, *increments = np.split(draws[:, 5:], 4, axis=1)
        totals = all_cases - strays, all_deaths, all_lost + strays
        cases, deaths, lost = map(_pinned, increments, totals)
        new_cases, new_deaths, new_lost = (_gains(_levelled(one)) for one in (cases, deaths, lost))
        weights, free, tilts = self._weights(new_cases + new_deaths, new_lost, timing, followed)

        # A stray is no case in the estimate, which is never taken lower than the cases seen.
        mean_weight = (_shares(new_cases) * weights).sum(axis=1, keepdims=True)
        so_far = _shares(new_cases * (weights - 1)).cumsum(axis=1)  # their days are taken as those of the unseen
        unseen = (mean_weight - 1) * np.maximum(all_cases, 0)
        below_seen = mean_weight * strays - np.clip(mean_weight * strays, -unseen, unseen)
        gains = weights * _gains(cases)
        weighted = (gains + tilts * self._slopes(gains)).cumsum(axis=1) + below_seen * so_far

        staying = followed + sum(one[:, -1:] - one for one in (cases, deaths, lost))
        found = _ByStep(cases + strays * so_far, deaths, lost - strays * so_far, staying, weighted)
        return found, _added_variance(new_cases[0] * weights[0], weights[0], free[0])

    @property
    def _widths(self) -> Floats:
        return np.diff(np.array(self.steps, dtype=float), prepend=self.first_day - 1)

    def _weights(self, ended: Floats, lost: Floats, timing: Floats, followed: Floats) -> tuple[Floats, Floats, Floats]:
        """For each step: what a case stands for, how many would start it had nobody been lost, and its tilt.

        The weight holds if cases come evenly through the step. Where they rise, the lost miss more: `tilt` times that.
        """
        widths = self._widths
        missed = np.clip((widths + 1) / (2 * widths) - timing / WHOLE_STEP / np.maximum(lost, 1), 1 / widths, 1)
        # Fewer than their own noise would give the last steps any weight at all.
        at_risk = np.maximum(followed, max(self.followed.sd, 1)) + (ended + lost)[:, ::-1].cumsum(axis=1)[:, ::-1]
        exposed = at_risk - missed * lost
        tilts = lost / exposed * missed * (1 - missed) / 3
        exposed -= 2 * tilts * ended  # the hazard rises as cases and deaths leave fewer at risk
        free = at_risk[:, :1] * np.insert((1 - ended / exposed).cumprod(axis=1)[:, :-1], 0, 1, axis=1)
        return np.maximum(free / exposed, 1), free, tilts

    def _slopes(self, cases: Floats) -> Floats:
        """By how many the cases rise from the start of each step to its end, judging by the steps beside it."""
        if len(widths := self._widths) == 1:
            return 0 * cases
        return np.asarray(np.gradient(cases / widths, widths.cumsum() - widths / 2, axis=1) * widths**2)


def _pinned(increments: Floats, total: Floats) -> Floats:
    """Their running sum, with the gap to their total's own draw shared out evenly, since all have the same noise."""
    gap = total - increments.sum(axis=1, keepdims=True)
    return np.asarray((increments + gap / increments.shape[1]).cumsum(axis=1))


def _shares(counts: Floats) -> Floats:
    """Equal, if all are 0."""
    return np.asarray((counts + 1e-9) / (counts + 1e-9).sum(axis=1, keepdims=True))


def _gains(running: Floats) -> Floats:
    return np.diff(running, axis=1, prepend=0)


def _levelled(running: Floats) -> Floats:
    """Never falling, and from 0 to its last: halfway between the highest so far and the lowest still to come."""
    highest, lowest = np.maximum.accumulate(running, axis=1), np.minimum.accumulate(running[:, ::-1], axis=1)[:, ::-1]
    return np.asarray(np.clip((highest + lowest) / 2, 0, np.maximum(running[:, -1:], 0)))


def _added_variance(cases: Floats, weights: Floats, free: Floats) -> Floats:
    """By each step, as a site works it out by the day: each rise of the weights, times the variance of later cases."""
    later = np.maximum(cases.cumsum()[:, None] - (cases.cumsum() - cases), 0)
    return np.asarray(
        np.tril(later * np.maximum(1 - later / free, 0)) @ np.diff(np.maximum.accumulate(weights), prepend=1)
    )
