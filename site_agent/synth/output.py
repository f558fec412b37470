"""Writes tables in parts, as Parquet with every column of CDM 5.4, and numbers their records."""

from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from site_agent.warehouse.cdm import TABLES

Columns = dict[str, Any]  # the first is a sequence; a later number or text stands for every row

_TYPES: dict[str, Any] = {
    "BIGINT": pa.int64(),
    "INTEGER": pa.int32(),
    "DOUBLE": pa.float64(),
    "VARCHAR": pa.string(),
    "DATE": pa.date32(),
    "TIMESTAMP": pa.timestamp("us"),
}


class Output:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.rows: Counter[str] = Counter()
        self._parts: Counter[str] = Counter()

    def write(self, table: str, columns: Columns) -> None:
        count = len(next(iter(columns.values())))
        if f"{table}_id" in TABLES[table].types:
            columns = {f"{table}_id": self.rows[table] + 1 + np.arange(count), **columns}
        types = TABLES[table].types
        arrays = {name: pa.nulls(count, _TYPES[types[name]]) for name in TABLES[table].layouts[0]}
        arrays |= {name: _array(values, count, types[name]) for name, values in columns.items()}
        path = self.folder / table / f"part-{self._parts[table]:05}.parquet"
        path.parent.mkdir(exist_ok=True)
        with path.open("wb") as file:
            pq.write_table(pa.table(arrays), file, compression="zstd")
        self.rows[table] += count
        self._parts[table] += 1


def _array(values: Any, count: int, kind: str) -> Any:
    array = pa.repeat(pa.scalar(values), count) if isinstance(values, int | str) else pa.array(values)
    return (array.cast(pa.int32()) if kind == "DATE" else array).cast(_TYPES[kind])
