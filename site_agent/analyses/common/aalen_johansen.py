"""Aalen and Johansen's cumulative incidence over every day, as the cells that `specs.protocol.losses` describes."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from site_agent.compile.members import CASE, CENSORED, DEATH
from site_agent.privacy.caps import Cap
from site_agent.privacy.gate import Exact
from specs.protocol.losses import WHOLE, Unseen, as_mean, most_unseen
from specs.protocol.quantities import UNSEEN, UNSEEN_VARIANCE

Column = NDArray[np.float64]


@dataclass(frozen=True)
class Endings:
    """A table of follow-up: in each row, a number of `entries` with the same `ending` on the same `day`.

    `observed` is the last day followed. It is before `day` only for a death later than the site traces deaths.
    """

    ending: Column
    day: Column
    observed: Column
    entries: Column

    def count(self, ending: int, by: int) -> float:
        """One who is censored on that very day was followed through it. One who dies untraced is lost till then."""
        ended = (self.ending == ending) & (self.day <= by)
        if ending == CENSORED:
            ended = (self.observed < by) & (ended | (self.day > by))
        return float(self.entries[ended].sum())


class _Estimate:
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
    """The cases that losses hide by each of the `days`, under that day's keys. One person has up to `most_entries`."""
    curve = _Estimate(endings)
    for day, keys in days.items():
        cases, lost = endings.count(CASE, day), endings.count(CENSORED, day)
        followed = curve.members - cases - lost - endings.count(DEATH, day)
        persons = math.ceil(min(cases, lost, max(followed, curve.reaches(day))) / most_entries)
        found, most = curve.unseen(day, cases), most_unseen(cases, lost, followed)
        for quantity, part, whole in zip((UNSEEN, UNSEEN_VARIANCE), found, most, strict=True):
            total = persons * as_mean(min(part / whole, 1), persons) if persons else 0
            yield Exact(analysis, quantity, keys, persons, Cap(0, WHOLE).sum(float(total)))
