"""Copies a warehouse's table into a Parquet file, from which it is imported like any other."""

from itertools import chain
from pathlib import Path

import pyarrow.parquet as pq

from site_agent.warehouse.binding import qualified
from site_agent.warehouse.drivers import Driver
from site_agent.warehouse.layout import Stored
from site_agent.warehouse.sql import sql


def pull(driver: Driver, stored: Stored, file: Path) -> None:
    query = sql("SELECT * FROM :table", table=qualified(stored))
    with driver.guarded():
        batches = driver.batches(driver.dialect.render(query))
        first = next(batches)
        with pq.ParquetWriter(file, first.schema) as writer:
            for batch in chain([first], batches):
                writer.write_table(batch)
