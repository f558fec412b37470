"""What leaves a site in the noisy lane: draws, as an Arrow IPC stream.

A draw is one whole number with Gaussian noise of a known standard deviation, and may be below 0. Draws are named as
cells are. Their noise is independent, but for the rows of one list of concepts. An analysis that has no overall draw of
its members counts the whole cohort, whose size is the last step of the attrition.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import pyarrow as pa

from specs.protocol.streams import read_stream, write_stream

FINEST = 5  # the least standard deviation of any count
COARSE = 20  # the least in a planner's trial run
VALUE_STEPS = 2**20  # a measured value is sent as a whole number, from minus to plus this between its limits

_FIELDS: dict[str, pa.DataType] = {
    "analysis": pa.string(),
    "quantity": pa.string(),
    "stratum": pa.map_(pa.string(), pa.string()),
    "is_sum": pa.bool_(),
    "adds_up": pa.bool_(),
    "value": pa.int64(),
    "sd": pa.float64(),
}
SCHEMA = pa.schema(_FIELDS, metadata={b"fed.draws": b"1"})


@dataclass(frozen=True)
class Draw:
    analysis: str
    quantity: str
    stratum: dict[str, str]
    is_sum: bool  # of days, events or values; otherwise it counts persons
    adds_up: bool  # without noise, its number in all of the study's strata would add up to the overall one
    value: int
    sd: float


def to_arrow(draws: Iterable[Draw]) -> bytes:
    return write_stream(SCHEMA, [vars(draw) | {"stratum": list(draw.stratum.items())} for draw in draws])


def holds_draws(stream: bytes) -> bool:
    """Whether a site's stream is of draws, and not of cells."""
    try:
        return b"fed.draws" in (pa.ipc.open_stream(stream).schema.metadata or {})
    except (pa.ArrowException, OSError):
        return False


def from_arrow(stream: bytes) -> list[Draw]:
    """Raises ValueError for bytes that are not well-formed draws."""
    draws = [Draw(**row) for row in read_stream(SCHEMA, stream, required=SCHEMA.names)]
    if not all(2**-63 < draw.sd < 2**63 for draw in draws):  # so that variances can be added and divided
        raise ValueError("a standard deviation is not a positive number of a usable size")
    names = {(draw.analysis, draw.quantity, draw.is_sum, frozenset(draw.stratum.items())) for draw in draws}
    if len(names) < len(draws):
        raise ValueError("a cell comes twice")
    return draws
