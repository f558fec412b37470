"""What leaves a site: cells, as an Arrow IPC stream.

A cell is a number of persons, in some cases with a sum, a likelihood profile or a fitted model. It belongs to
one analysis and one stratum (none in the overall row), and is of one `Quantity`: see `specs.protocol.quantities` and
each kind's module. The bounds of a sum are the bounds of its persons times bounds on their mean share.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import pyarrow as pa

from specs.protocol.counts import Bounds
from specs.protocol.streams import read_stream, write_stream

FORMAT_VERSION = b"1"
PROFILE_GRID = tuple(math.log(100) * (n - 32) / 32 for n in range(65))  # log hazard ratios, from 0.01 to 100
ATTRITION = "attrition"
DIAGNOSTICS = "diagnostics"
FIT_CELL = "fit"  # the quantity whose list of numbers, in the column `profile`, is a `Fit`

_FIELDS: dict[str, pa.DataType] = {
    "analysis": pa.string(),
    "quantity": pa.string(),
    "stratum": pa.map_(pa.string(), pa.string()),
    "persons_low": pa.int64(),
    "persons_high": pa.int64(),
    "sum_low": pa.float64(),
    "sum_high": pa.float64(),
    "profile": pa.list_(pa.float64()),
}
SCHEMA = pa.schema(_FIELDS, metadata={b"fed.cells": FORMAT_VERSION})


class Fit(NamedTuple):
    """A model's coefficients, in an order that follows from the spec, and their covariance."""

    estimates: tuple[float, ...]
    covariance: tuple[tuple[float, ...], ...]

    def flat(self) -> tuple[float, ...]:
        return (*self.estimates, *(one for row in self.covariance for one in row))

    @classmethod
    def of(cls, flat: Sequence[float]) -> Self:
        size = math.isqrt(len(flat))
        if not size or size * (size + 1) != len(flat):
            raise ValueError("a fitted model has the wrong length")
        estimates, *rows = (tuple(flat[start : start + size]) for start in range(0, len(flat), size))
        return cls(estimates, tuple(rows))


@dataclass(frozen=True)
class Cell:
    analysis: str
    quantity: str
    stratum: dict[str, str]
    persons: Bounds
    sum: Bounds | None = None
    profile: tuple[float, ...] | None = None
    fit: Fit | None = None

    @property
    def size(self) -> Bounds:
        """Its sum if it has one, or else its persons."""
        return self.sum or self.persons

    @property
    def mean_share(self) -> Bounds | None:
        """Narrower than the sum's bounds over the persons', since it does not count their rounding twice."""
        if not (self.sum and self.persons.low):
            return None
        (low, high), few, many = (self.sum.low, self.sum.high), self.persons.low, self.persons.high
        ends = low / (few if low > 0 else many), high / (many if high > 0 else few)
        return Bounds(min(ends), max(ends))


def to_arrow(cells: Iterable[Cell]) -> bytes:
    rows = [
        {
            "analysis": cell.analysis,
            "quantity": cell.quantity,
            "stratum": list(cell.stratum.items()),
            "persons_low": int(cell.persons.low),
            "persons_high": int(cell.persons.high),
            "sum_low": cell.sum and float(cell.sum.low),
            "sum_high": cell.sum and float(cell.sum.high),
            "profile": cell.fit.flat() if cell.fit else cell.profile,
        }
        for cell in cells
    ]
    return write_stream(SCHEMA, rows)


def from_arrow(stream: bytes) -> list[Cell]:
    """Raises ValueError for bytes that are not well-formed cells."""
    cells = [
        Cell(
            row["analysis"],
            row["quantity"],
            row["stratum"],
            _bounds(row["persons_low"], row["persons_high"], least=0),
            None if row["sum_low"] is None else _bounds(row["sum_low"], row["sum_high"], least=-math.inf),
            *_model(row["quantity"], row["profile"]),
        )
        for row in read_stream(SCHEMA, stream, required=SCHEMA.names[:5])
    ]
    if len({(cell.analysis, cell.quantity, frozenset(cell.stratum.items())) for cell in cells}) < len(cells):
        raise ValueError("a cell comes twice")
    return cells


def _model(quantity: str, numbers: list[float] | None) -> tuple[tuple[float, ...] | None, Fit | None]:
    if numbers is None:
        return None, None
    if any(one is None or not math.isfinite(one) for one in numbers):
        raise ValueError("a likelihood profile or a fitted model is not finite")
    if quantity == FIT_CELL:
        return None, Fit.of(numbers)
    if len(numbers) != 2 * len(PROFILE_GRID):
        raise ValueError("a likelihood profile has the wrong length")
    return tuple(numbers), None


def _bounds(low: float, high: float | None, least: float) -> Bounds:
    if high is None or not (least <= low <= high and math.isfinite(high - low)):
        raise ValueError("a count is negative, not finite, or has its bounds in the wrong order")
    return Bounds(low, high)
