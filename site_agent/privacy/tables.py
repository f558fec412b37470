"""A noisy table: cells that get the same noise, and the most that one person can move them together.

Sizes and noise are measured in *units*, the most that one person adds to one cell: 1 in a count, and the cap in a sum.
Δ is the most that a table moves, as a Euclidean norm over its cells, if one person is added or removed, or if their
records are changed in any way. The last is what hides whether a person who is known to be there has a diagnosis.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from specs.protocol.draws import FINEST


@dataclass(frozen=True)
class Table:
    """Within a tally, the counts that have the same `Table` are one table, over all of the tally's strata."""

    spread: int = 1  # the cells that one person may fill. The query holds the sum of their squared units to it
    finest: float = FINEST  # the least noise that it is worth paying for
    like: "Table | None" = None  # an earlier table whose size stands for its own, so that none is drawn
    finer: float = 1  # its size is that table's, divided by this
    adds_up: bool = True  # without noise, its strata would add up to the overall number
    negligible: int = 100  # a cell so many times smaller than the largest calls for no finer noise
    # The compiler fills in these two, from the counts that the table has in a tally.
    cells: int | None = None
    form: Literal["counts", "signed", "list"] = "counts"
    name: object = field(default_factory=object)  # tells it from another with the same settings

    @property
    def delta_squared(self) -> int:
        if self.form == "signed":  # a share can swing from one end to the other
            return 4 * self.spread
        if self.form == "list" and self.spread > 1:  # as in `above_base`: a removal, and then an addition
            return 4 * (self.spread - 1) + 1
        # A person can leave all their cells for others, but moves no cell by more than a unit.
        return min(2 * self.spread, self.cells or 2 * self.spread)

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


def size_of(needed: Iterable[int], negligible: int = Table.negligible) -> int:
    """The smallest of the cells that an answer needs, unless that is negligible beside the largest."""
    needed = list(needed) or [0]
    return max(min(needed), max(needed) // negligible)


def above_base(persons: dict[str, int], most: int) -> tuple[dict[str, int], int]:
    """How far each row of a list is above its base, which is the count of the row after the `most` commonest.

    A person may be in any number of rows, yet adding them moves at most `most` of these, each by at most 1. If the base
    stays as it was, rows only rise, and at most `most` end above it. If the base rises, rows only fall, and at most
    `most` were above it before. So nobody's rows need be left out.
    """
    base = [*sorted(persons.values(), reverse=True)[most:], 0][0]
    return {label: n - base for label, n in persons.items() if n > base}, base
