"""The further cells of a weighted comparison. Each is a sum that the gate rounds by more than one person's weight."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from site_agent.analyses.compare.matching import Mask, Numbers
from site_agent.analyses.compare.weighting import at_equal_times, largest_difference, loss_weights
from site_agent.compile.members import CASE, CENSORED
from site_agent.privacy.caps import Cap
from site_agent.privacy.gate import Exact
from specs.analyses.compare import cells as c
from specs.analyses.compare.design import Weighting
from specs.language.model import Quantity

Keys = dict[str, str]
_OF_CASES, _OF_PERSONS = (c.WEIGHTS, c.SQUARED_WEIGHTS), (c.PERSON_WEIGHTS, c.SQUARED_PERSON_WEIGHTS)
_LIGHTEST = 1e-12  # no risk set may weigh nothing


@dataclass(frozen=True)
class WeightedCells:
    label: str
    how: Weighting
    arms: dict[str, Mask]
    uncut: Numbers
    fitted_on: Mask
    fewest: int
    capped: bool

    @cached_property
    def _weights(self) -> Numbers:
        return Cap(0, self.how.most("comparator")).cut(np.maximum(self.uncut, _LIGHTEST), self.capped)

    def _shows(self, who: Mask) -> bool:
        """Weights make one arm resemble the other, so beside a few persons they would describe those few."""
        return all((one & arm).sum() >= self.fewest for one in (who, self.fitted_on) for arm in self.arms.values())

    def _sum(self, quantity: Quantity, keys: Keys, shares: Numbers, cap: Cap) -> Exact:
        total = c.FULL_WEIGHT * float(cap.cut(shares, self.capped).sum())
        return Exact(self.label, quantity, keys, len(shares), cap.times(Cap(c.FULL_WEIGHT, c.FULL_WEIGHT)).sum(total))

    def _cap(self, keys: Keys) -> Cap:
        return Cap(0, self.how.most(keys["arm"]))

    def _with_squares(self, quantities: tuple[Quantity, Quantity], keys: Keys, weights: Numbers) -> Iterator[Exact]:
        yield self._sum(quantities[0], keys, weights, self._cap(keys))
        yield self._sum(quantities[1], keys, weights**2, self._cap(keys).squared)

    def effect(self, keys: Keys, who: Mask, day: Numbers, ending: Numbers) -> Iterator[Exact]:
        if not self._shows(who):  # with no sum, these still say that the plain counts are not the answer
            for name, arm in self.arms.items():
                yield Exact(self.label, c.PERSON_WEIGHTS, keys | {"arm": name}, int((who & arm).sum()))
            return
        weights, as_case = self._weights, np.zeros(len(who))
        as_case[who] = at_equal_times(day[who], self.arms["target"][who], weights[who])
        for name, arm in self.arms.items():
            yield from self._with_squares(_OF_PERSONS, keys | {"arm": name}, weights[who & arm])
            yield from self._with_squares(_OF_CASES, keys | {"arm": name}, as_case[who & arm & (ending == CASE)])

    def curves(self, keys: Keys, who: Mask, day: Numbers, ending: Numbers, at: tuple[int, ...]) -> Iterator[Exact]:
        """Each case's step in the weighted curve, over its step in the plain one. Their mean turns one into the other.

        That is exact if the mean goes by the plain steps. But a late case's step can be large, and the gate's rounding
        would not cover it, so a site that rounds takes all cases alike.
        """
        for name, arm in self.arms.items() if self._shows(who) else ():
            last, ended, weights = day[who & arm], ending[who & arm], self._weights[who & arm]
            plain, weighted = (loss_weights(last, ended == CENSORED, w) for w in (np.ones(len(last)), weights))
            for by in at:
                cases = (ended == CASE) & (last <= by)
                divisor = plain[cases] if self.capped or not cases.any() else plain[cases].mean()
                own = keys | {"arm": name, "day": str(by)}
                yield from self._with_squares(_OF_CASES, own, (weights * weighted)[cases] / divisor)

    def shares(self, keys: Keys, who: Mask) -> Iterator[Exact]:
        if self._shows(who):
            for name, arm in self.arms.items():
                own = keys | {"arm": name}
                yield self._sum(c.PERSON_WEIGHTS, own, self._weights[who & arm], self._cap(own))

    def means(self, keys: Keys, who: Mask, values: Numbers, limits: Cap) -> Iterator[Exact]:
        measured = who & ~np.isnan(values)
        yield from self.shares(keys, measured)
        if self._shows(adding := measured & (values != 0)):
            products = self._weights * limits.cut(values, self.capped)
            for name, arm in self.arms.items():
                own = keys | {"arm": name}
                yield self._sum(c.WEIGHTED_VALUES, own, products[adding & arm], self._cap(own).times(limits))

    def largest_difference(self, keys: Keys, who: Mask, marks: sparse.csr_array) -> Iterator[Exact]:
        if self._shows(who):
            arms = {name: who & arm for name, arm in self.arms.items()}
            size = min(self._weights[arm].sum() / self.how.most(name) for name, arm in arms.items())
            largest = largest_difference(marks, list(arms.values()), self._weights)
            shares = np.full(max(int(size * c.LEAST_SPREAD), 1), largest)
            yield self._sum(c.LARGEST_SMD, keys, shares, Cap(0, 1))
