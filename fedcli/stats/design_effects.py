"""Design effects: how much more a ratio varies because its events cluster in persons.

With y and x a person's shares of the numerator and the denominator, and r the ratio, the variance by person is the sum
of (y - rx)². Rounding leaves that sum within bounds, and the design effect is taken towards the upper one.
With noise no such sum is sent, and it is the largest that the events, their persons and the cap allow.
"""

import math
from dataclasses import dataclass

from specs.protocol.cells import Cell
from specs.protocol.counts import Bounds

_UNKNOWN = Bounds(0, math.inf)
_FEW = 4  # a variance from n persons is itself uncertain, and is raised by _FEW / n, much as Student's t would


@dataclass(frozen=True)
class Clusters:
    """One site's cells in one stratum, with its sums over persons of y², xy and x². An older site sends no sums."""

    numerator: Cell
    denominator: Cell
    cap: int
    yy: Bounds = _UNKNOWN
    xy: Bounds = _UNKNOWN
    xx: Bounds = _UNKNOWN
    recurring: float = 0  # the persons who are sure to have more than one case

    @property
    def is_measured(self) -> bool:
        return self.yy != _UNKNOWN

    def of_rate(self) -> float | None:
        """The design effect of a rate, or None without cases to tell it from."""
        cases, days = self.numerator.size, self.denominator.size
        if cases.sd:
            return self._at_worst(self.numerator)
        if not (cases.low > 0 and days.low > 0):
            return None
        yy = self._squares(self.numerator, self.yy, self.recurring)
        scatter = self._scatter(cases.middle / days.middle, yy).high if self.is_measured else yy
        return _allowing_for_few(scatter / cases.middle, cases.middle * cases.middle / max(yy, 1))

    def of_share(self) -> float:
        cases, entries = self.numerator.size, self.denominator.size
        if not (self.is_measured and 0 < cases.low <= cases.high < entries.low):
            return self.if_alike()
        share, yy = cases.middle / entries.middle, self._squares(self.numerator, self.yy, self.recurring)
        effect = self._between(self._scatter(share, yy), cases.middle * (1 - share))
        return _allowing_for_few(effect, cases.middle * cases.middle / max(yy, 1))

    def of_mean(self, squares: float) -> float:
        """The design effect of a mean. `squares` is the sum of squares of the values about it."""
        entries = self.denominator.size
        if not (self.is_measured and squares > 0 and entries.low > 0):
            return self.if_alike()
        effect = self._between(self._scatter(self.numerator.size.middle / entries.middle, self.yy.high), squares)
        return _allowing_for_few(effect, entries.middle / self.if_alike())

    def if_alike(self) -> float:
        """Kish's design effect, which holds if all the entries of a person come out the same."""
        entries = self.denominator.size
        if entries.sd:
            return self._at_worst(self.denominator)
        return max(self._squares(self.denominator, self.xx) / entries.middle, 1) if entries.low > 0 else 1

    def _at_worst(self, events: Cell) -> float:
        """For noisy events: as if all the repeats that noise leaves likely were in persons who reach the cap."""
        most = max(events.size.high, 1)
        return min(1 + self.cap * max(most - events.persons.middle, 0) / most, self.cap) if events.sum else 1

    def _between(self, scatter: Bounds, if_independent: float) -> float:
        return max(min(self.if_alike(), scatter.high / if_independent), scatter.low / if_independent)

    def _scatter(self, ratio: float, most_yy: float) -> Bounds:
        cross, rest = sorted((2 * ratio * self.xy.low, 2 * ratio * self.xy.high)), self.xx.scaled(ratio * ratio)
        return Bounds(self.yy.low - cross[1] + rest.low, most_yy - cross[0] + rest.high)

    def _squares(self, events: Cell, sent: Bounds, recurring: float = 0) -> float:
        """The sum of each person's events squared, with the repeats in as few persons as the cap and bounds allow.

        Repeats that rounding leaves in doubt are not counted: the count's own bounds span those already.
        """
        persons = events.persons.middle
        repeats = max(events.size.low - persons, 0)
        seconds = min(recurring, repeats)
        heaped, onto = repeats - seconds, 2 if seconds else 1
        most = persons + 3 * seconds + heaped * (min(heaped, self.cap - 1) + 2 * onto)
        return min(max(most, events.size.middle, sent.low), sent.high)


def _allowing_for_few(effect: float, persons: float) -> float:
    """Raises an effect that rests on few persons. It is never under 1: regular events do not narrow an interval."""
    excess = (effect - 1) * (1 + _FEW / max(persons, 1))
    return 1 + excess if 0 < excess < math.inf else 1
