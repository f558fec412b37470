"""Copies a warehouse's table into a Parquet file, from which it is imported like any other."""

from itertools import chain
from pathlib import Path

import pyarrow.parquet as pq
from sqlglot import exp

from site_agent.warehouse.drivers import Driver
from site_agent.warehouse.layout import Stored, qualified
from site_agent.warehouse.sql import sql


def pull(driver: Driver, stored: Stored, file: Path) -> None:
    """Of the relationships, only those that are read."""
    own = {name: exp.column(spelt, quoted=True) for name, (spelt, _) in stored.columns.items()}
    query = sql("SELECT :all FROM :table", all=list(own.values()), table=qualified(stored))
    if "relationship_id" in own:
        query.set("where", exp.Where(this=sql(":x IN ('Maps to', 'Maps to value')", x=own["relationship_id"])))
    with driver.guarded():
        batches = driver.batches(driver.dialect.render(query))
        first = next(batches)
        with pq.ParquetWriter(file, first.schema) as writer:
            for batch in chain([first], batches):
                writer.write_table(batch)
