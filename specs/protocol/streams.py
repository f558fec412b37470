"""Writes and reads the Arrow IPC streams in which cells and draws travel."""

from collections.abc import Iterable
from typing import Any

import pyarrow as pa

from specs.support.limits import MAX_CELLS


def write_stream(schema: pa.Schema, rows: list[dict[str, Any]]) -> bytes:
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, schema) as writer:
        writer.write_table(pa.Table.from_pylist(rows, schema))
    return sink.getvalue().to_pybytes()


def read_stream(schema: pa.Schema, stream: bytes, required: Iterable[str]) -> list[dict[str, Any]]:
    """Raises ValueError unless the bytes hold rows of the schema. Columns added by a later version are ignored."""
    try:
        table = pa.ipc.open_stream(stream).read_all().select(schema.names)
        table.validate(full=True)
    except (pa.ArrowException, KeyError, OSError) as error:
        raise ValueError("it is not an Arrow stream of cells") from error
    if (
        table.schema.types != schema.types
        or not (schema.metadata or {}).items() <= (table.schema.metadata or {}).items()
    ):
        raise ValueError("its cells are in a format that this version does not read")
    if table.num_rows > MAX_CELLS:
        raise ValueError(f"it has more than {MAX_CELLS:,} cells")
    if any(table[name].null_count for name in required):
        raise ValueError("a cell lacks its name or its count")
    rows = [row | {"stratum": dict(row["stratum"])} for row in table.to_pylist()]
    if any(None in row["stratum"].values() for row in rows):
        raise ValueError("a stratum lacks its label")
    return rows
