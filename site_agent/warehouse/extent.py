"""Which days a site's data cover, and so which dates cannot be real. docs/conventions.md states the rules."""

import calendar
from collections import Counter
from datetime import date, timedelta
from itertools import pairwise
from typing import NamedTuple

from pydantic import BaseModel, ConfigDict

from site_agent.warehouse.facts import Fetch, ask, counts
from site_agent.warehouse.sql import sql
from specs.omop import TABLES

OPENS, CLOSES = "observation_period_start_date", "observation_period_end_date"
NO_DATE = date(1900, 1, 1)  # it and every earlier day are what databases write for a missing date
EPOCH = date(1970, 1, 1)  # and so is this, unless the data reach back beyond it
_NEVER = date(2999, 1, 1)  # not even shifted data come so far
_FEW = 11  # fewer persons do not decide where everyone's data begin or end
_MOST_BEYOND = 100
_MONTH, _YEAR = timedelta(days=31), timedelta(days=366)
_RECORDS = [(one.cdm_name, one.start) for one in TABLES.values() if one.cdm_name != "payer_plan_period"]
_RELEASES = ("source_release_date", "cdm_release_date")
_STARTS, _ENDS = ("observation_period", OPENS), ("observation_period", CLOSES)


def day(value: date) -> str:
    return f"CAST('{value}' AS DATE)"


class Edge(BaseModel):
    """The first or last day of the data. A few persons' records go beyond it, and move it for them alone."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    day: date
    beyond: dict[int, date] = {}

    def of(self, person_id: str) -> str:
        own = " ".join(f"WHEN {person_id} = {person:d} THEN {day(last)}" for person, last in self.beyond.items())
        return f"CASE {own} ELSE {day(self.day)} END" if own else day(self.day)


class Extent(BaseModel):
    """Its methods take a column and give SQL."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    first: Edge = Edge(day=NO_DATE + timedelta(days=1))
    last: Edge = Edge(day=_NEVER)
    horizon: date = _NEVER  # up to it, the end of a period or a life is taken as stated
    ceiling: date = _NEVER  # nothing has happened after it: today, unless dates are shifted
    epoch_is_real: bool = False
    open_ends: tuple[date, ...] = ()  # such as 2099-12-31, where shifted data could reach it

    def without_persons(self) -> "Extent":
        """For SQL that is shown."""
        return self.model_copy(update={"first": Edge(day=self.first.day), "last": Edge(day=self.last.day)})

    def is_given(self, column: str) -> str:
        """Neither missing, nor a placeholder for that."""
        return f"({column} > {day(NO_DATE)}{'' if self.epoch_is_real else f' AND {column} <> {day(EPOCH)}'})"

    def is_real(self, column: str) -> str:
        return f"({self.is_given(column)} AND {column} <= {day(self.ceiling)})"

    def is_open(self, column: str, after: date) -> str:
        """Of an end, which stands for "not yet"."""
        return f"({' OR '.join([f'{column} > {day(after)}', *(f'{column} = {day(one)}' for one in self.open_ends)])})"

    def never_ends(self, column: str) -> str:
        """Of a record's end. A prescription or an implant may well run for some years from now."""
        return self.is_open(column, self.ceiling + 10 * _YEAR)


class _Seen(NamedTuple):
    person: int
    day: date


def find_extent(fetch: Fetch, today: date) -> Extent:
    """It reads the tables of records only where the periods and the release date leave the answer open."""
    releases = (f"MAX(CASE WHEN {x} > {day(EPOCH)} AND {x} <= {day(today)} THEN {x} END)" for x in _RELEASES)
    facts = ask(
        fetch,
        {
            "released": (f"COALESCE({', '.join(releases)})", "cdm_source"),
            "persons": _persons("1 = 1"),
            "early": _persons(f"{OPENS} > {day(NO_DATE)} AND {OPENS} < {day(EPOCH)}"),
            "future": _persons(f"{OPENS} > {day(today + _YEAR)} AND {OPENS} < {day(_NEVER)}"),
            "unending": _persons(f"{CLOSES} IS NULL OR {CLOSES} > {day(today + _YEAR)}"),
        },
    )
    persons, early, future, unending = (int(facts[one] or 0) for one in ("persons", "early", "future", "unending"))
    enough = max(min(_FEW, (persons + 1) // 2), persons // 100, 1)
    released = date.fromisoformat(facts["released"]) if facts["released"] else None
    extent = Extent(ceiling=today, epoch_is_real=early >= max(persons // 100, 1))
    many = max(enough, persons // 10)
    if future >= enough or (unending >= many and _runs_on(fetch, today + _YEAR, many)):
        released, extent = None, _shifted(fetch, enough)

    stated_end = released or extent.ceiling
    doubts = counts(
        fetch,
        {
            "starts": f"observation_period WHERE {OPENS} IS NULL OR NOT {extent.is_given(OPENS)}",
            "ends": f"observation_period WHERE {CLOSES} IS NULL OR NOT {extent.is_given(CLOSES)} "
            f"OR {extent.is_open(CLOSES, stated_end)}",
            "deaths": f"death WHERE death_date > {day(stated_end)} AND {extent.is_real('death_date')}",
        },
    )
    earliest = _outermost(fetch, extent, _RECORDS if doubts["starts"] else [_STARTS], enough, latest=False)
    first = _edge(earliest, enough, -1) or extent.first
    if released and released < first.day:  # before all that it is said to release
        released = None
    dated = (_RECORDS if doubts["ends"] or doubts["deaths"] else []) + ([] if released else [_ENDS])
    latest = _outermost(fetch, extent, dated, enough, latest=True) if dated else []
    last = _edge(latest, enough, 1) or Edge(day=today)
    if released and (len(latest) < enough or latest[enough - 1].day <= released):
        last, horizon = Edge(day=released, beyond=_beyond(latest, released, _YEAR, 1)), released
    else:
        last = last.model_copy(update={"day": min(last.day, extent.ceiling)})
        horizon = _month_end(max([last.day, *last.beyond.values()])) if released else extent.ceiling
    extent = extent.model_copy(update={"first": first, "last": last, "horizon": min(horizon, extent.ceiling)})
    return extent if any(doubts.values()) else extent.without_persons()


def _persons(test: str) -> tuple[str, str]:
    return (
        "COUNT(DISTINCT person_id)",
        f"observation_period WHERE ({test}) AND person_id IN (SELECT person_id FROM person)",
    )


def _runs_on(fetch: Fetch, after: date, many: int) -> bool:
    """Whether many persons have records after that day, and on more days than placeholders would give."""
    each = " UNION ALL ".join(
        f"SELECT person_id, {column} AS seen FROM {table} WHERE {column} > {day(after)} AND {column} < {day(_NEVER)}"
        for table, column in _RECORDS
    )
    query = f"SELECT COUNT(DISTINCT person_id) AS persons, COUNT(DISTINCT seen) AS dates FROM ({each}) AS t"
    (found,) = fetch(sql(query)).to_pylist()
    return bool(found["persons"] >= many and found["dates"] >= _FEW)


def _shifted(fetch: Fetch, enough: int) -> Extent:
    """Dates that were moved into the future say nothing of today, or of the release."""
    latest = _outermost(fetch, Extent(), _RECORDS, enough, latest=True)[:enough]
    ceiling = min(latest[-1].day + 50 * _YEAR, _NEVER) if latest else _NEVER
    centuries = [date(year, 12, 31) for year in range(2099, ceiling.year + 1, 100)]
    ending = counts(fetch, {str(one): f"observation_period WHERE {CLOSES} = {day(one)}" for one in centuries})
    return Extent(ceiling=ceiling, open_ends=tuple(one for one in centuries if ending[str(one)] >= enough))


def _outermost(fetch: Fetch, extent: Extent, dated: list[tuple[str, str]], enough: int, latest: bool) -> list[_Seen]:
    """The persons who are seen last, or first, each with that day and from the outside in."""
    extreme, order = ("MAX", "DESC") if latest else ("MIN", "ASC")
    each = " UNION ALL ".join(
        f"SELECT person_id, {extreme}({column}) AS seen FROM {table} "
        f"WHERE {extent.is_real(column)} AND NOT {extent.is_open(column, extent.ceiling)} GROUP BY person_id"
        for table, column in dated
    )
    query = f"""SELECT person_id, seen FROM (
                    SELECT person_id, {extreme}(seen) AS seen FROM ({each}) AS t
                    WHERE person_id IN (SELECT person_id FROM person) GROUP BY person_id
                ) AS persons ORDER BY seen {order}, person_id LIMIT {2 * enough}"""
    return [_Seen(row["person_id"], row["seen"]) for row in fetch(sql(query)).to_pylist()]


def _edge(seen: list[_Seen], enough: int, outward: int) -> Edge | None:
    """Where enough persons are still seen. It leaves the site, so it is a day that many share, or a month's bound."""
    if not seen:
        return None
    reached = seen[:enough][-1].day
    near = Counter(one.day for one in seen if timedelta(0) <= (one.day - reached) * outward <= _MONTH)
    shared = [one for one, persons in near.items() if persons >= min(enough, _FEW)]
    edge = shared[0] if shared else _month_end(reached) if outward > 0 else reached.replace(day=1)
    return Edge(day=edge, beyond=_beyond(seen, edge, max(_YEAR, abs(reached - seen[-1].day)), outward))


def _beyond(seen: list[_Seen], edge: date, widest_gap: timedelta, outward: int) -> dict[int, date]:
    """Those who follow on from the edge. What comes after a wide gap is a stray."""
    outside = [one for one in reversed(seen) if (one.day - edge) * outward > timedelta(0)]
    found = {}
    for before, one in pairwise([_Seen(0, edge), *outside[:_MOST_BEYOND]]):
        if abs(one.day - before.day) > widest_gap:
            break
        found[one.person] = one.day
    return found


def _month_end(within: date) -> date:
    return within.replace(day=calendar.monthrange(within.year, within.month)[1])
