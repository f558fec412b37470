"""A noisy table: cells that get the same noise, and the most that one person can move them together.

Sizes and noise are measured in *units*, the most that one person adds to one cell: 1 in a count, and the cap in a sum.
One person with all their records moves a table by at most Δ = √spread units, as a Euclidean norm over its cells.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field

from specs.protocol.draws import FINEST

_NEGLIGIBLE = 100  # a cell so many times smaller than the largest calls for no finer noise


@dataclass(frozen=True, eq=False)
class Table:
    """Within a tally, the counts that have the same `Table` are one table, over all of the tally's strata."""

    spread: int = 1  # Δ²: the cells that one person may fill. The query holds everyone to it
    finest: float = FINEST  # the least noise that it is worth paying for
    like: "Table | None" = None  # an earlier table whose size stands for its own, so that none is drawn
    finer: float = 1  # its size is that table's, divided by this
    adds_up: bool = True  # without noise, its strata would add up to the overall number

    def secondary(self, spread: int = 1, finest: float = 2 * FINEST) -> "Table":
        """For numbers that only qualify this table's, and so never call for the finest noise."""
        return Table(spread, finest, like=self, adds_up=spread == 1)


SITE = Table()  # to be `like` it is to take the site's rounded size, which is part of its profile


@dataclass(frozen=True)
class ExactNumber:
    analysis: str
    quantity: str
    stratum: dict[str, str]
    value: int
    is_sum: bool = False


@dataclass(frozen=True)
class ExactList:
    """One stratum of a list, whose rows the data choose. A row leaves only if its noisy count passes a threshold."""

    analysis: str
    stratum: dict[str, str]
    key: str
    rows: dict[str, int]  # each is above 0
    base: int | None  # what was taken off every row, if a person can be in several
    most: int


@dataclass(frozen=True)
class ExactTable:
    table: Table
    unit: int
    size: int  # what the noise should follow. One person moves it by at most one unit
    numbers: list[ExactNumber] = field(default_factory=list)
    lists: list[ExactList] = field(default_factory=list)


def size_of(needed: Iterable[int]) -> int:
    """The smallest of the cells that an answer needs, unless that is negligible beside the largest."""
    needed = list(needed) or [0]
    return max(min(needed), max(needed) // _NEGLIGIBLE)


def above_base(persons: dict[str, int], most: int) -> tuple[dict[str, int], int]:
    """How far each row of a list is above its base, which is the count of the row after the `most` commonest.

    A person may be in any number of rows, yet moves at most `most` of these, each by at most 1. If adding them leaves
    the base as it was, rows only rise, and at most `most` end above it. If it raises the base, rows only fall, and at
    most `most` were above it before. So with the base itself, Δ² is `most` + 1, and nobody's row is left out.
    """
    base = [*sorted(persons.values(), reverse=True)[most:], 0][0]
    return {label: n - base for label, n in persons.items() if n > base}, base
