"""Cumulative incidence with death competing: an Aalen–Johansen life table from cumulative counts."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fedcli.pool.likelihood import Floats
from fedcli.pool.lines import Line, Value, rest, total
from fedcli.pool.profile import Z
from fedcli.pool.ratios import Ratio, estimable
from fedcli.rows import Row
from specs.counts import Bounds


@dataclass(frozen=True)
class Course:
    """What became of a site's members: each list counts from the start to each day."""

    members: Bounds
    cases: list[Bounds]
    deaths: list[Bounds]
    lost: list[Bounds]

    def followed(self, day: int) -> bool:
        """Whether someone is known to be followed to this day, or else the last of them to an outcome."""
        if self._left(day).low > 0:
            return True
        before, lost = (self._left(day - 1), self.lost[day - 1]) if day else (self.members, Bounds(0, 0))
        return before.low > 0 and self.lost[day].high <= lost.low

    def _left(self, day: int) -> Bounds:
        return rest(self.members, self.cases[day] + self.deaths[day] + self.lost[day])


def cumulative_incidence(lines: Sequence[Line], sites: dict[str, Course]) -> list[Row]:
    """`lines` has one line for each day."""
    if not sites:
        return []
    curves = {site: _curve([course]) for site, course in sites.items()}
    pooled = _curve(list(sites.values()))
    used = [site for site, course in sites.items() if course.members.high]
    return [
        row
        for day, line in enumerate(lines)
        for row in line.rows({site: curve[day] for site, curve in curves.items()}, pooled[day], used)
    ]


def wilson(share: float, n: float) -> tuple[float, float]:
    """The 95% score interval of a proportion among `n`, which may be an effective number."""
    centre, reach = n * share + Z * Z / 2, Z * math.sqrt(max(n * share * (1 - share), 0) + Z * Z / 4)
    return min(max((centre - reach) / (n + Z * Z), 0), share), max(min((centre + reach) / (n + Z * Z), 1), share)


def _curve(courses: list[Course]) -> list[Value]:
    members = total(course.members for course in courses)
    counts = [(course.cases, course.deaths, course.lost) for course in courses]
    lows = np.array([[[count.low for count in run] for run in site] for site in counts], dtype=float)
    highs = np.array([[[count.high for count in run] for run in site] for site in counts], dtype=float)
    likely, _ = _table(members.middle, _filled(lows, highs, np.array([course.members.middle for course in courses])))
    # More cases, more lost, fewer deaths and fewer members all raise the curve.
    low, high = lows.sum(axis=0), highs.sum(axis=0)
    least = _table(members.high, np.array([low[0], high[1], low[2]]))
    most = _table(members.low, np.array([high[0], low[1], high[2]]))
    values = []
    for day, estimate in enumerate(likely):
        parts = [Ratio(course.cases[day], course.members) for course in courses]
        cases = total(part.count for part in parts)
        if estimable(parts) and any(course.followed(day) for course in courses):
            ci = wilson(least[0][day], least[1][day])[0], wilson(most[0][day], most[1][day])[1]
            values.append(Value(cases, members, estimate, (min(ci[0], estimate), max(ci[1], estimate))))
        else:
            values.append(Value(cases, members))
    return values


def _filled(lows: Floats, highs: Floats, members: Floats) -> Floats:
    """Summed over sites. A hidden count follows the sites that show theirs; if none does, it is at its middle."""
    middles, sizes = (lows + highs) / 2, members[:, None, None]
    shown = (lows > 0) | (highs == 0)
    among = (sizes * shown).sum(axis=0)
    expected = np.clip(sizes * (middles * shown).sum(axis=0) / np.maximum(among, 1), lows, highs)
    filled: Floats = np.where(shown | (among == 0), middles, expected).sum(axis=0)
    return filled


def _table(members: float, cumulative: Floats) -> tuple[Floats, Floats]:
    """The curve, and the number of persons whose plain proportion would be as precise, by the delta method."""
    steps = np.diff(np.maximum.accumulate(cumulative, axis=1), axis=1, prepend=0)
    cases, deaths, lost = steps
    leaving, ended = steps.sum(axis=0), cases + deaths
    at_risk = np.maximum(members - (leaving.cumsum() - leaving) - lost / 2, np.maximum(ended, 0.5))
    free = np.concatenate([[1], np.cumprod(1 - ended / at_risk)[:-1]])
    curve = np.minimum(np.cumsum(free * cases / at_risk), 1)
    later = curve[:, None] - curve
    terms = (
        later**2 * ended / (at_risk * np.maximum(at_risk - ended, 1e-9))
        + free**2 * cases * (at_risk - cases) / at_risk**3
        - 2 * later * free * cases / at_risk**2
    )
    variance, binomial = np.tril(terms).sum(axis=1), curve * (1 - curve)
    return curve, np.where((variance > 0) & (binomial > 1e-12), binomial / np.maximum(variance, 1e-300), at_risk)
