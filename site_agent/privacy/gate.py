"""The disclosure gate. Everything about patients that leaves a site is a `Release`: of draws from `noise`, or of cells.

Cells are for a study that the steward approved, and for a trusted requester. Each count is hidden or rounded alone, by
the policy and nothing else, so asking twice gives the same answer.
"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from site_agent.config import Policy
from site_agent.privacy.allowance import Paid
from specs.language.model import Quantity
from specs.protocol import draws
from specs.protocol.cells import Cell, Fit, to_arrow
from specs.protocol.counts import Bounds
from specs.protocol.quantities import LISTED, UNLISTED


@dataclass(frozen=True)
class ExactSum:
    """At a site that rounds, `caps` has cut each person's share of `total` to lie from `low` to `high`."""

    total: float
    low: float
    high: float
    whole: bool


@dataclass(frozen=True)
class ExactFit:
    """`fewest` is the smallest group of persons that any of its coefficients rests on."""

    fit: Fit
    fewest: int


@dataclass(frozen=True)
class Exact:
    analysis: str
    quantity: Quantity
    stratum: dict[str, str]
    persons: int
    sum: ExactSum | None = None
    profile: tuple[float, ...] | None = None
    fit: ExactFit | None = None


@dataclass(frozen=True)
class Ranking:
    """Persons per concept or sequence: the one shape whose rows the spec does not fix."""

    analysis: str
    stratum: dict[str, str]
    key: str
    persons: dict[str, int]
    most: int


@dataclass(frozen=True)
class Release:
    """The only thing about patients that the server can send. Only `release` and `release_paid` make one."""

    cells: list[Cell] | list[draws.Draw]
    arrow: bytes


def release_paid(paid: Paid) -> Release:
    """Draws leave only as the allowance has kept them, so never before they are charged."""
    return Release(draws.from_arrow(paid.arrow), paid.arrow)


def release(found: Iterable[Exact | Ranking], policy: Policy) -> Release:
    cells: list[Cell] = []
    for one in found:
        if isinstance(one, Ranking):
            cells += _ranked(one, policy)
        # A profile gives exact event counts away, so the policy decides on it, whatever the counts are.
        elif one.profile is None or policy.share_models or policy.public_data:
            persons = protect(one.persons, policy)
            total = _sum(one.sum, one.persons, policy) if one.sum else None
            fit = _fit(one.fit, policy) if one.fit else None
            cells.append(Cell(one.analysis, one.quantity.name, one.stratum, persons, total, one.profile, fit))
    return Release(cells, to_arrow(cells))


def protect(persons: int, policy: Policy) -> Bounds:
    """By default 0 to 10 leave as [0, 10], and others as [11, 15], [16, 20] and so on."""
    if policy.public_data:
        return Bounds(persons, persons)
    if persons < policy.min_cell:
        return Bounds(0, policy.min_cell - 1)
    low = persons - (persons - policy.min_cell) % policy.round_to
    return Bounds(low, low + policy.round_to - 1)


def roughly(persons: int, policy: Policy) -> tuple[int, int]:
    """A count of the profile or the catalogue: gated, and to two figures, so that one more person seldom shows."""
    if policy.public_data:
        return persons, persons
    low, high = two_figures(int(protect(persons, policy).low))
    return low, int(protect(high, policy).high)


def two_figures(count: int) -> tuple[int, int]:
    """The lowest and the highest count with the same first two figures."""
    step = 10 ** max(len(str(count)) - 2, 0)
    return count // step * step, count // step * step + step - 1


def _sum(exact: ExactSum, count: int, policy: Policy) -> Bounds:
    """The released count times a rounded mean, so that dividing by a share that all have in common gives no more.

    The mean moves in steps that are larger than one person can move it.
    """
    if policy.public_data:
        return Bounds(exact.total, exact.total)
    persons, low, high = protect(count, policy), exact.low, exact.high
    if not persons.hidden:
        widest_share = math.floor(max(high, 0) - min(low, 0)) + 1
        step = (max(widest_share, policy.min_cell) if exact.whole else widest_share) / persons.low
        steps = math.floor(round(exact.total / count / step, 9))
        low, high = (min(max(n * step, exact.low), exact.high) for n in (steps, steps + 1))
    least, most = min(persons.low * low, persons.high * low), max(persons.low * high, persons.high * high)
    return Bounds(math.floor(least), math.ceil(most)) if exact.whole else Bounds(least, most)


def _fit(exact: ExactFit, policy: Policy) -> Fit | None:
    return exact.fit if policy.public_data or exact.fewest >= policy.min_cell else None


def _ranked(ranking: Ranking, policy: Policy) -> Iterator[Cell]:
    """The rows of a list that are not hidden, ordered by their released counts, so that the order tells no more."""
    gated = ((protect(persons, policy), label) for label, persons in ranking.persons.items())
    rows = sorted((row for row in gated if row[0].low > 0), key=lambda row: (-row[0].low, len(row[1]), row[1]))
    for persons, label in rows[: ranking.most]:
        yield Cell(ranking.analysis, LISTED.name, ranking.stratum | {ranking.key: label}, persons)
    largest_left_out = rows[ranking.most][0] if len(rows) > ranking.most else protect(0, policy)
    yield Cell(ranking.analysis, UNLISTED.name, ranking.stratum, Bounds(0, largest_left_out.high))
