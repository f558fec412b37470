"""Parquet and DuckDB keep a time with a zone as an instant, in UTC. A study needs the day on the hospital's clock."""

import re
from contextlib import suppress
from datetime import UTC, datetime, time, timedelta
from functools import cache
from pathlib import Path
from zoneinfo import ZoneInfo, available_timezones

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from site_agent.warehouse.values import identifier, quoted

_DAY = 86_400
_UTC = ("UTC", "Etc/UTC", "GMT", "+00:00")
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_OFFSET = re.compile(r"([-+])(\d\d):?(\d\d)")
_zone_names = cache(available_timezones)


def zones_in(file: Path) -> dict[str, str]:
    """The columns of instants in a Parquet file, each with the zone that its writer recorded, or else ''."""
    with suppress(OSError, pa.ArrowException), pq.ParquetFile(file) as opened:  # reading it says what is wrong
        stored = map(opened.schema.column, range(len(opened.schema.names)))
        zones = {one.name: "" for one in stored if one.physical_type == "INT96"}  # as Spark writes an instant
        if b"ARROW:schema" in (opened.metadata.metadata or {}):  # without it, Arrow says UTC of any instant
            zones = {one.name: one.type.tz for one in opened.schema_arrow if getattr(one.type, "tz", None)}
        return zones
    return {}


def on_local_clock(store: duckdb.DuckDBPyConnection, relation: str, zones: dict[str, str]) -> str:
    """The relation, with these columns as times without a zone."""
    clocks = (f"{_clock(store, relation, name, zone)} AS {identifier(name)}" for name, zone in zones.items())
    return f"(SELECT * REPLACE ({', '.join(clocks)}) FROM {relation})" if zones else relation


def _clock(store: duckdb.DuckDBPyConnection, relation: str, name: str, zone: str) -> str:
    column, clock = identifier(name), clock_of(store, relation, name, zone)
    utc = f"CAST({column} AS TIMESTAMP)"
    if isinstance(clock, int):
        return f"date_trunc('day', {utc} + INTERVAL ({clock}) SECOND)"
    if offset := _OFFSET.fullmatch(clock):
        return f"{utc} {offset[1]} INTERVAL {60 * int(offset[2]) + int(offset[3])} MINUTE"
    return f"timezone({quoted(clock)}, {column})" if clock else utc


def clock_of(store: duckdb.DuckDBPyConnection, relation: str, name: str, zone: str) -> str | int:
    """The zone in which to read a column, with '' for UTC. For one of midnights, the seconds that take each to noon."""
    if zone in _UTC:
        if not name.lower().endswith("date"):
            return ""
        zone = ""  # on a date, it may be what a program in between has put
    if _OFFSET.fullmatch(zone):
        return zone
    utc = f"CAST({identifier(name)} AS TIMESTAMP)"
    seconds = f"SELECT epoch({utc}) FROM {relation} WHERE year({utc}) BETWEEN 2 AND 9998"
    for rows in (f"{seconds} LIMIT 1000", seconds):  # times of day show in the first rows, and are too many to list
        instants = [one for (one,) in store.execute(f"SELECT DISTINCT * FROM ({rows})").fetchall()]
        if (ahead := _midnights_ahead(instants, zone)) is None:
            return zone
    return (ahead or 0) + _DAY // 2  # since libraries differ by minutes on the clocks of a century ago


def _midnights_ahead(instants: list[float], zone: str) -> int | None:
    """By how many seconds a zone is ahead of UTC in which all are midnights, and so stand for days."""
    if not zone and all(one % _DAY == 0 for one in instants):
        return 0
    moments, names = [_EPOCH + timedelta(seconds=one) for one in instants], _zone_names()
    offsets = [
        int((moment.astimezone(one).utcoffset() or timedelta()).total_seconds())
        for one in map(ZoneInfo, names & {zone} if zone else names)
        if all(moment.astimezone(one).time() == time() for moment in moments)
        for moment in moments[:1]
    ]
    # Kiribati's midnight is Hawaii's too. The zone nearest to Greenwich is taken, and noon in UTC stays on its day.
    return min(offsets, key=lambda offset: (abs(offset), offset), default=None)
