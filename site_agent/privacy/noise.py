"""The noisy gate: how much noise each table gets, what that costs, and the draws that leave.

Costs are in zero-concentrated differential privacy: a table that one person moves by Δ costs Δ²/2σ² at noise σ.
Exact numbers are used only as input to the sampler. Every choice here rests on the spec, the budget and earlier draws.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from site_agent.privacy.sampler import Sampler, threshold
from site_agent.privacy.tables import SITE, ExactTable, Table
from specs.protocol.draws import Draw
from specs.protocol.quantities import LISTED, UNLISTED

PROBES = (1280, 320, 80, 20)  # the noise of the draws that find a table's size
_CLEAR = 5  # a probe that exceeds so many times its noise has found the size
_PROBING_SHARE = 1 / 8  # of a budget


def cost(delta_squared: int, sd: float) -> float:
    return delta_squared / (2 * sd * sd)


def noise_for(size: float) -> float:
    """It adds a quarter to the variance that chance gives to a count of this size."""
    return math.sqrt(max(size, 0) / 4)


@dataclass(frozen=True)
class Pricing:
    """What a study's tables may cost. None gets less noise than `finest`."""

    tables: Sequence[Table]
    finest: float
    site_size: int

    @property
    def worst(self) -> float:
        """The cost if every table is small."""
        least = zip(self.tables, self._least_noise(), strict=True)
        return self._probing(PROBES) + sum(cost(table.delta_squared, sd) for table, sd in least)

    def noise_if_small(self, budget: float) -> list[float]:
        """Each table's noise if all are small, and the budget is shared between them."""
        return _afforded(self.tables, self._least_noise(), budget - self._probing(self._probes(budget)))

    def draw(self, exact: Sequence[ExactTable], budget: float, sampler: Sampler) -> tuple[list[Draw], float]:
        """The draws that may leave, and their cost, which is within the budget."""
        assert [one.table for one in exact] == list(self.tables)
        sizes: dict[object, float] = {SITE.name: self.site_size}
        spent, wanted, probes = 0.0, [], self._probes(budget)
        for one, least in zip(exact, self._least_noise(), strict=True):
            table = one.table
            sizes[table.name] = sizes[table.like.name] / table.finer if table.like else 0
            for probe in self._useful(table, probes):
                [found] = sampler.noisy([one.size], probe * one.unit)
                spent += cost(1, probe)
                if found > _CLEAR * probe * one.unit:
                    sizes[table.name] = found / one.unit
                    break
            wanted.append(max(least, noise_for(sizes[table.name])))
        draws: list[Draw] = []
        for one, sd in zip(exact, _afforded(self.tables, wanted, budget - spent), strict=True):
            draws += _listed(one, sd, sampler) if one.lists else _drawn(one, sd, sampler)
            spent += cost(one.table.delta_squared, sd)
        assert spent <= budget * (1 + 1e-9)
        return draws, spent

    def _least_noise(self) -> list[float]:
        sizes = [self.site_size / table.finer if table.like is SITE else 0 for table in self.tables]
        return [max(self.finest, table.finest, noise_for(n)) for table, n in zip(self.tables, sizes, strict=True)]

    def _useful(self, table: Table, probes: Sequence[int]) -> list[int]:
        """A probe is made only if a size that the one before it missed could call for more than the least noise."""
        least = max(self.finest, table.finest)
        return [] if table.like else [sd for sd in probes if noise_for(_CLEAR * 4 * sd) > least]

    def _probing(self, probes: Sequence[int]) -> float:
        return sum(cost(1, sd) for table in self.tables for sd in self._useful(table, probes))

    def _probes(self, budget: float) -> Sequence[int]:
        """The dearest are left out if they would take too much of the budget."""
        choices = (PROBES[:n] for n in range(len(PROBES), -1, -1))
        return next(probes for probes in choices if self._probing(probes) <= _PROBING_SHARE * budget)


def _afforded(tables: Sequence[Table], wanted: Sequence[float], budget: float) -> list[float]:
    """The noise of each table. Where the budget is short, the dearest tables get more noise and share it equally."""
    most = math.inf
    costs = sorted(cost(table.delta_squared, sd) for table, sd in zip(tables, wanted, strict=True))
    for paid, one in enumerate(costs):
        if one * (len(costs) - paid) > budget * (1 + 1e-12):
            most = budget / (len(costs) - paid)
            break
        budget -= one
    needed = (max(sd, math.sqrt(table.delta_squared / (2 * most))) for table, sd in zip(tables, wanted, strict=True))
    return [math.ceil(sd * 8) / 8 for sd in needed]


def _drawn(exact: ExactTable, sd: float, sampler: Sampler) -> Iterator[Draw]:
    values = sampler.noisy([one.value for one in exact.numbers], sd * exact.unit)
    for one, value in zip(exact.numbers, values, strict=True):
        yield Draw(one.analysis, one.quantity, one.stratum, one.is_sum, exact.table.adds_up, value, sd * exact.unit)


def _listed(exact: ExactTable, sd: float, sampler: Sampler) -> Iterator[Draw]:
    """Each stratum's rows, in the order of their noisy counts, and then the upper limit of any row that is left out."""
    for one in exact.lists:
        has_base = one.base is not None
        [base] = sampler.noisy([one.base], sd) if one.base is not None else [0]
        labels, rows, error = sorted(one.rows), exact.table.spread - has_base, sd * math.sqrt(1 + has_base)
        least = threshold(sd, 2 * rows, 1 + has_base)
        passed = sampler.passing([one.rows[label] for label in labels], sd, least)
        ranked = sorted(((value, labels[place]) for place, value in passed.items()), reverse=True)
        for value, label in ranked[: one.most]:
            yield Draw(one.analysis, LISTED.name, one.stratum | {one.key: label}, False, False, base + value, error)
        limit = ranked[one.most][0] if len(ranked) > one.most else least
        yield Draw(one.analysis, UNLISTED.name, one.stratum, False, False, base + limit, error)
