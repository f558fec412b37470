"""The Mantel–Haenszel sums of each pair of conditions, as ordinary sums for the gate.

A stratum of n persons has a with both, b and c with one only, and d with neither. The sum of ad/n is at most the
smaller of all a and all d, so it is a sum of shares from 0 to 1 over those persons, and is hidden if they are few.
So is that of bc/n. One person moves a sum by under 1.25, others' shares included, and the gate rounds to steps of 2.
"""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

from site_agent.analyses.common.subgroups import subgroups
from site_agent.analyses.cooccurrence.patterns import Patterns
from site_agent.privacy.caps import Cap
from site_agent.privacy.gate import Exact
from specs.analyses.cooccurrence import BOTH, CONCORDANT, CONCORDANT_SPLIT, DISCORDANT, DISCORDANT_SPLIT
from specs.protocol.quantities import CASES, MEMBERS

Whole = NDArray[np.int64]
_AT_ONCE = 8192  # patterns
_THREADS = ThreadpoolController()


def pair_cells(plan: Patterns, found: pa.Table) -> list[Exact]:
    with _THREADS.limit(limits=1):  # the products are small: on a busy machine, threads only wait for each other
        return list(_by_stratum(plan, found))


def _by_stratum(plan: Patterns, found: pa.Table) -> Iterator[Exact]:
    column = {name: found[name].cast(pa.int64()).fill_null(pa.scalar(-1)).to_numpy() for name in found.column_names}
    rows = column["matched"], column["pattern"], column["persons"]
    yield from _cells(plan, {}, *rows)
    for stratum, own in subgroups(plan.dimensions, column):
        yield from _cells(plan, stratum, *(part[own] for part in rows))


def _cells(plan: Patterns, stratum: dict[str, str], matched: Whole, pattern: Whole, persons: Whole) -> Iterator[Exact]:
    size = len(plan.conditions)
    both, sums = np.zeros((size, size)), np.zeros((4, size, size))
    order = np.argsort(matched)
    for rows in np.split(order, np.flatnonzero(np.diff(matched[order])) + 1) if len(order) else ():
        n, a = persons[rows].sum(), _with_both(pattern[rows], persons[rows], size)
        b = a.diagonal()[:, None] - a
        split = b + b.T
        terms = np.array([a * (n - a - split), b * b.T]) / n
        both += a
        sums += [*terms, *(terms * split / n)]
    members, counts = int(persons.sum()), both.astype(int).tolist()
    yield Exact(plan.analysis, MEMBERS, stratum, members)
    for i, name in enumerate(plan.conditions):
        yield Exact(plan.analysis, CASES, stratum | {"condition": name}, counts[i][i])
    for (i, first), (j, second) in combinations(enumerate(plan.conditions), 2):
        if (first, second) not in plan.pairs:
            continue
        keys, together = stratum | BOTH.at(first, second), counts[i][j]
        yield Exact(plan.analysis, BOTH, keys, together)
        alike = min(together, members - counts[i][i] - counts[j][j] + together)
        unlike = min(counts[i][i], counts[j][j]) - together
        fewer = {CONCORDANT: alike, DISCORDANT: unlike}
        if not plan.adjusted:  # the sums then follow from the counts, and rounded apart they could narrow a hidden one
            yield from (Exact(plan.analysis, quantity, keys, count) for quantity, count in fewer.items())
            continue
        fewer |= {CONCORDANT_SPLIT: alike, DISCORDANT_SPLIT: unlike}
        for (quantity, count), total in zip(fewer.items(), sums[:, i, j].tolist(), strict=True):
            yield Exact(plan.analysis, quantity, keys, count, Cap(0, 1).sum(total))


def _with_both(pattern: Whole, persons: Whole, size: int) -> NDArray[np.float64]:
    """Persons by pair of conditions. The diagonal has each condition's own."""
    found = np.zeros((size, size))
    for start in range(0, len(pattern), _AT_ONCE):
        part = slice(start, start + _AT_ONCE)
        octets = pattern[part].astype("<i8").view(np.uint8).reshape(-1, 8)
        has = np.unpackbits(octets, axis=1, count=size, bitorder="little").astype(float)
        found += (has.T * persons[part]) @ has
    return found
