"""Parquet and DuckDB keep a time with a zone as an instant, in UTC. A study needs the day on the hospital's clock."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo, available_timezones

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from site_agent.warehouse.values import identifier, quoted

_DAY, _MOST_DAYS = 86_400, 100_000
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_OFFSET = re.compile(r"([-+])(\d\d):?(\d\d)")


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
    column = identifier(name)
    utc = f"CAST({column} AS TIMESTAMP)"
    if offset := _OFFSET.fullmatch(zone):
        return f"{utc} {offset[1]} INTERVAL {60 * int(offset[2]) + int(offset[3])} MINUTE"
    if zone == "UTC" and not name.lower().endswith("date"):  # of a date, UTC is what a program in between has put
        return utc
    recorded = zone not in ("", "UTC")
    seconds = f"SELECT DISTINCT epoch({utc}) FROM {relation} WHERE year({utc}) BETWEEN 2 AND 9998 LIMIT {_MOST_DAYS}"
    instants = [one for (one,) in store.execute(seconds).fetchall()]
    if len(instants) < _MOST_DAYS and (ahead := _midnights_ahead(instants, zone if recorded else None)) is not None:
        # To the nearest day, since libraries differ by minutes on the clocks of a century ago.
        return f"date_trunc('day', {utc} + INTERVAL ({ahead + _DAY // 2}) SECOND)"
    return f"timezone({quoted(zone)}, {column})" if recorded else utc


def _midnights_ahead(instants: list[float], zone: str | None) -> int | None:
    """By how many seconds the zone is ahead of UTC in which all are midnights, so that they stand for days."""
    if all(one % _DAY == 0 for one in instants):
        return 0
    known = available_timezones()
    moments = [_EPOCH + timedelta(seconds=one) for one in instants]
    # Kiribati's midnight is Hawaii's too: the zone nearest to Greenwich is taken.
    zones: Iterable[ZoneInfo] = map(ZoneInfo, sorted(known & {zone} if zone else known))
    for offset, one in sorted(((moments[0].astimezone(one).utcoffset(), one) for one in zones), key=_distance):
        if all(moment.astimezone(one).time() == datetime.min.time() for moment in moments):
            return int(offset.total_seconds()) if offset else 0
    return None


def _distance(found: tuple[timedelta | None, ZoneInfo]) -> tuple[timedelta, timedelta]:
    offset = found[0] or timedelta()
    return abs(offset), -offset
