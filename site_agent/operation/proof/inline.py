"""A warehouse whose tables are a few rows inside each statement, so that nothing is read there, or created."""

from collections.abc import Sequence
from datetime import date
from functools import cache
from pathlib import Path

import duckdb
import pyarrow as pa
import yaml
from sqlglot import exp

from site_agent.warehouse.binding import bind
from site_agent.warehouse.catalog import Catalog
from site_agent.warehouse.cdm import TABLES, VOCABULARY_TABLES
from site_agent.warehouse.dialects.duck import DUCKDB
from site_agent.warehouse.extent import Extent
from site_agent.warehouse.observed import DERIVED, Timeline, with_timeline
from site_agent.warehouse.remote import Warehouse
from site_agent.warehouse.sql import Sql, column, copied, inline_rows, named, sql
from site_agent.warehouse.store import Store

_TEXT = yaml.safe_load(Path(__file__).with_name("rows.yaml").read_text(encoding="utf-8"))
ROWS = {name: [line.split() for line in text.splitlines()] for name, text in _TEXT.items()}


# Person 1 is seen for a year beyond the data's last day.
_EXTENT = Extent(first=date(2020, 1, 1), last=date(2020, 12, 31), horizon=date(2022, 1, 1), ceiling=date(2022, 1, 1))


class Inline:
    timeline = Timeline(extent=_EXTENT, persons={"dead": 1, "odd_death": 0})

    def __init__(self, warehouse: Warehouse) -> None:
        self.warehouse = warehouse
        self.interrupt, self.close = warehouse.interrupt, warehouse.close

    def fetch(self, query: Sql) -> pa.Table:
        return self.warehouse.fetch(_on_rows(query))

    def render(self, query: Sql, pretty: bool = False) -> str:
        return self.warehouse.render(_on_rows(query), pretty)


def _on_rows(query: Sql) -> Sql:
    """No name is left that the warehouse would point at a patient table."""
    query = bind(with_timeline(copied(query), _EXTENT), lambda name, wanted: copied(_relation(name, tuple(wanted))))
    for node in list(query.find_all(exp.Table, exp.CTE)):
        if isinstance(node, exp.CTE) and node.alias in DERIVED:
            node.args["alias"].set("this", exp.to_identifier(f"inline_{node.alias}"))
        elif isinstance(node, exp.Table) and node.name in DERIVED:
            node.set("alias", exp.TableAlias(this=exp.to_identifier(node.alias_or_name)))
            node.set("this", exp.to_identifier(f"inline_{node.name}"))
    return query


@cache
def _relation(name: str, wanted: Sequence[str]) -> Sql:
    header, *rows = ROWS.get(name, [[]])
    given, types = [one for one in wanted if one in header], TABLES[name].types
    typed = {one: exp.cast(column(one) if one in given else exp.null(), types[one]) for one in wanted}
    if not given:
        return sql("SELECT :values WHERE 1 = 0", values=named(**typed))
    texts = ([row[header.index(one)] for one in given] for row in rows)
    listed = inline_rows(given, ([None if text == "-" else exp.Literal.string(text) for text in row] for row in texts))
    listed.set("expressions", named(**typed))
    return listed


def vocabulary() -> Store:
    """The proof's vocabulary, as a store in memory. A warehouse site's vocabulary is in its own store too."""
    connection = duckdb.connect()
    for name in VOCABULARY_TABLES:
        connection.execute(f"CREATE TABLE {name} AS {DUCKDB.render(_relation(name, tuple(TABLES[name].types)))}")
    catalog = Catalog(
        rows={name: len(ROWS.get(name, [[]])) - 1 for name in TABLES},
        has_hierarchy=True,
        has_units={"measurement": True, "observation": False},
        cdm_version=None,
        vocabulary_version=None,
        release="proof",
    )
    return Store(connection, catalog)
