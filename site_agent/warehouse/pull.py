"""Copies a warehouse's table into a Parquet file, from which it is imported like any other."""

from itertools import chain
from pathlib import Path

import pyarrow.compute as pc
import pyarrow.parquet as pq
from sqlglot import exp

from site_agent.warehouse.drivers import Driver
from site_agent.warehouse.layout import Stored, qualified
from site_agent.warehouse.sql import sql
from site_agent.warehouse.values import PADDING
from specs.language.omop import MAPS_TO, MAPS_TO_VALUE, REPLACED_BY


def pull(driver: Driver, stored: Stored, file: Path) -> None:
    """Copies a table; of relationships, only those that are read. Decimals come as text, as no type holds them all."""
    own = {name: exp.column(spelt, quoted=True) for name, (spelt, _) in stored.columns.items()}
    decimals = {name: n for n, name in enumerate(own) if stored.columns[name][1] in ("decimal", "fraction")}
    chosen = [
        sql("CAST(:x AS TEXT)", x=one).as_(one.name, quoted=True) if name in decimals else one
        for name, one in own.items()
    ]
    query = sql("SELECT :all FROM :table", all=chosen, table=qualified(stored))
    if "relationship_id" in own:
        read = [exp.Literal.string(one) for one in (MAPS_TO, MAPS_TO_VALUE, *REPLACED_BY)]
        query.set("where", exp.Where(this=sql(":x IN (:read)", x=own["relationship_id"], read=read)))
    with driver.guarded():
        batches = driver.batches(driver.dialect.render(query))
        first = next(batches)
        with pq.ParquetWriter(file, first.schema) as writer:
            for batch in chain([first], batches):
                for n in decimals.values():
                    batch = batch.set_column(n, batch.field(n), pc.replace_substring_regex(batch[n], PADDING, r"\1"))
                writer.write_table(batch)
