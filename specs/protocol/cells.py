"""What leaves a site: cells, as an Arrow IPC stream.

A cell is a number of persons, in some cases with a sum or a likelihood profile. It belongs to one analysis and one
stratum (none in the overall row), and is of one `Quantity`: see `specs.protocol.quantities` and each kind's module.
The bounds of a sum are the bounds of its persons times bounds on their mean share.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import pyarrow as pa

from specs.protocol.counts import Bounds
from specs.protocol.streams import read_stream, write_stream

FORMAT_VERSION = b"1"
PROFILE_GRID = tuple(math.log(100) * (n - 32) / 32 for n in range(65))  # log hazard ratios, from 0.01 to 100
ATTRITION = "attrition"
DIAGNOSTICS = "diagnostics"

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


@dataclass(frozen=True)
class Cell:
    analysis: str
    quantity: str
    stratum: dict[str, str]
    persons: Bounds
    sum: Bounds | None = None
    profile: tuple[float, ...] | None = None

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
            "profile": cell.profile,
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
            None if row["profile"] is None else tuple(row["profile"]),
        )
        for row in read_stream(SCHEMA, stream, required=SCHEMA.names[:5])
    ]
    if any(point is None or not math.isfinite(point) for cell in cells for point in cell.profile or ()):
        raise ValueError("a likelihood profile is not finite")
    if any(cell.profile is not None and len(cell.profile) != 2 * len(PROFILE_GRID) for cell in cells):
        raise ValueError("a likelihood profile has the wrong length")
    if len({(cell.analysis, cell.quantity, frozenset(cell.stratum.items())) for cell in cells}) < len(cells):
        raise ValueError("a cell comes twice")
    return cells


def _bounds(low: float, high: float | None, least: float) -> Bounds:
    if high is None or not (least <= low <= high and math.isfinite(high - low)):
        raise ValueError("a count is negative, not finite, or has its bounds in the wrong order")
    return Bounds(low, high)
