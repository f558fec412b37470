"""The site's tables as studies see them, with the CDM's names and types, and SQL on them."""

import difflib
import json
from collections.abc import Sequence
from contextlib import closing
from typing import Any

from sqlglot import exp

from site_agent.console.calls import DescribeTable, ListTables, Query
from site_agent.console.guard import admitted
from site_agent.console.replies import Row, json_column, json_value
from site_agent.study import Site
from site_agent.warehouse.binding import relations_in
from site_agent.warehouse.cdm import TABLES
from site_agent.warehouse.dialects.duck import DUCKDB
from site_agent.warehouse.remote import Remote
from site_agent.warehouse.sql import Sql, columns, sql
from specs.errors import Rejected

LONGEST_VALUE, LONGEST_REPLY = 10_000, 1_000_000  # characters
_SAMPLED_ROWS, _SAMPLES, _LONGEST_SAMPLE = 500, 3, 100


def list_tables(site: Site, call: ListTables) -> Row:
    rows = site.store.catalog.rows
    tables = [{"name": name, "row_count": rows[name]} for name in present(site)]
    return {"tables": tables, "dialect": _dialect(site), "release": site.store.catalog.release}


def present(site: Site) -> list[str]:
    """The CDM tables that the site's source has."""
    catalog = site.store.catalog
    held = catalog.stamps if catalog.layout is None else catalog.layout
    return [name for name in TABLES if name in held]


def describe_table(site: Site, call: DescribeTable) -> Row:
    name = _known(site, call.table_name)
    types, table = TABLES[name].types, exp.to_identifier(name)
    every = columns(types, "t")  # qualified, since one is called offset
    first = site.warehouse.fetch(sql("SELECT :all FROM :table t LIMIT :n", all=every, table=table, n=_SAMPLED_ROWS))
    described = []
    for column, kind in types.items():
        values = [one for one in dict.fromkeys(first[column].to_pylist()) if one is not None][:_SAMPLES]
        samples = [_cut(one, _LONGEST_SAMPLE) for one in json_column(values)]
        described.append({"name": column, "type": kind, "sample_values": samples})
    count = site.warehouse.fetch(sql("SELECT COUNT(*) AS n FROM :table", table=table))[0][0].as_py()
    return {"table": name, "row_count": count, "columns": described}


def query(site: Site, call: Query) -> Row:
    most = min(call.max_rows or site.config.limits.console_rows, site.config.limits.console_rows)
    statement = admitted(call.sql_query, _dialect(site), lambda table: _source(site, table), most + 1)
    kept: list[Sequence[Any]] = []
    size, said = 0, []
    with closing(site.warehouse.rows(statement)) as rows:
        names = list(next(rows))
        for row in rows:
            short = [_cut(one, LONGEST_VALUE) for one in row]
            size += len(json.dumps(json_value(short), ensure_ascii=False))
            if len(kept) == most or size > LONGEST_REPLY:
                said.append(f"The result was cut after {len(kept):,} rows. Filter or aggregate, or page with OFFSET.")
                break
            if any(one is not whole for one, whole in zip(short, row, strict=True)):
                said.append(f"Values were cut at {LONGEST_VALUE:,} characters. get_notes gives a note whole.")
            kept.append(short)
    values = [list(row) for row in zip(*map(json_column, zip(*kept, strict=True)), strict=True)]
    reply = {"columns": names, "rows": values, "row_count": len(values), "truncated": bool(said)}
    message = " ".join(dict.fromkeys(said)) or (not kept and "No row matches. describe_table shows sample values.")
    return reply | ({"message": message} if message else {})


def _cut(value: Any, most: int) -> Any:
    return f"{value[:most]}…" if isinstance(value, str) and len(value) > most else value


def _dialect(site: Site) -> str:
    return (site.warehouse.driver.dialect if isinstance(site.warehouse, Remote) else DUCKDB).name


def _known(site: Site, written: str) -> str:
    if (name := written.lower()) in (names := present(site)):
        return name
    near = difflib.get_close_matches(name, names) or [one for one in names if one.startswith(name.removesuffix("s"))]
    raise Rejected(
        "unknown_table",
        f"The site has no table '{written[:80]}'.",
        f"Did you mean {' or '.join(near)}?" if near else f"It has {', '.join(names)}.",
    )


def _source(site: Site, table: exp.Table) -> Sql:
    name, remote = _known(site, table.name), site.warehouse if isinstance(site.warehouse, Remote) else None
    place = [part.name.lower() for part in table.parts]
    path = [part.lower() for part in remote.layout[name].path] if remote else ["main", name]
    if place != path[-len(place) :]:
        raise Rejected("unknown_table", f"The site has no table '{'.'.join(place)[:80]}'.", f"Write just {name}.")
    if not remote:
        return exp.to_identifier(name)
    if table.args.get("sample") and _dialect(site) in ("postgres", "tsql"):  # neither can sample a subquery
        raise Rejected("not_allowed", "TABLESAMPLE cannot be used here.", "Order at random, and take the first rows.")
    relation = relations_in(remote.layout)(name, list(TABLES[name].types))
    return exp.var(f"({remote.driver.dialect.render(relation)})")
