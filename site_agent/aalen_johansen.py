"""Aalen and Johansen's cumulative incidence over every day, as the cells that `specs.protocol.losses` describes."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from site_agent.compile.members import CASE, CENSORED, DEATH
from site_agent.privacy.gate import Exact, ExactSum
from specs.protocol.losses import QUANTITIES, WHOLE, Unseen, as_mean, most_unseen

Column = NDArray[np.float64]


@dataclass(frozen=True)
class Endings:
    """So many `entries` ended so on that `day`. They were `observed` to an earlier one if their death is a stray."""

    ending: Column
    day: Column
    observed: Column
    entries: Column

    def count(self, ending: int, by: int) -> float:
        """One who is censored on that day was followed through it, and a stray is lost until they die."""
        ended = (self.ending == ending) & (self.day <= by)
        if ending == CENSORED:
            ended = (self.observed < by) & (ended | (self.day > by))
        return float(self.entries[ended].sum())


class _Curve:
    """A death later than the site traces deaths is left out of it: no survivor is followed then to set against it."""

    def __init__(self, endings: Endings) -> None:
        ending = np.where(endings.observed < endings.day, CENSORED, endings.ending)
        self.days, place = np.unique(endings.observed, return_inverse=True)
        cases, deaths, self.lost = (
            np.bincount(place, endings.entries * (ending == how), len(self.days)) for how in (CASE, DEATH, CENSORED)
        )
        self.members = float(endings.entries.sum())
        staying = self.members - np.cumsum(cases + deaths + self.lost)
        # Those lost on a day were at risk on it, and hand their weight on to those who stay.
        self.weight_after = np.cumprod(1 + self.lost / np.maximum(staying, 1))
        self.weight = np.concatenate([[1], self.weight_after])[:-1]
        self.cases = np.cumsum(cases * self.weight)
        self.free = np.maximum(staying, 1) * self.weight_after

    def unseen(self, day: int, seen: float) -> Unseen:
        cases, before = self.cases[self.days <= day].max(initial=0), self.days < day
        later = (cases - self.cases[before]) / self.free[before]  # the risk of one who was lost then
        variance = (self.lost * self.weight * self.weight_after)[before] @ (later * (1 - later))
        return Unseen(max(cases - seen, 0), variance)

    def reaches(self, day: int) -> bool:
        """Whether someone was at risk on that day, or else the last of all had the outcome or died."""
        return bool(self.members and (self.days[-1] >= day or not self.lost[-1]))


def unseen_cells(
    analysis: str, days: Mapping[int, dict[str, str]], endings: Endings, most_entries: int = 1
) -> Iterator[Exact]:
    """For each of the `days`, with its keys. One person has at most `most_entries`."""
    curve = _Curve(endings)
    for day, keys in days.items():
        cases, lost = endings.count(CASE, day), endings.count(CENSORED, day)
        followed = curve.members - cases - lost - endings.count(DEATH, day)
        persons = math.ceil(min(cases, lost, max(followed, curve.reaches(day))) / most_entries)
        found, most = curve.unseen(day, cases), most_unseen(cases, lost, followed)
        for quantity, part, whole in zip(QUANTITIES, found, most, strict=True):
            total = persons * as_mean(min(part / whole, 1), persons) if persons else 0
            yield Exact(analysis, quantity, keys, persons, ExactSum(float(total), 0, WHOLE, whole=False))
