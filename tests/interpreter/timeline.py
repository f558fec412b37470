"""The rules that make a sound timeline of a person's rows, for data that were released on a known day."""

import calendar
import datetime
from collections import Counter

from tests.interpreter.world import FAR, date_of, day_of, days, runs

RELEASED = day_of("2021-06-30")
NO_DATE, EPOCH, NEVER = day_of("1900-01-01"), day_of("1970-01-01"), day_of("9999-12-31")
STRAY = day_of("2090-05-05")  # and nothing falls between the release and it


def _given(day):
    return day is not None and day > NO_DATE and day != EPOCH


def _real(day):
    return _given(day) and day < STRAY


def settle(persons, released=RELEASED):
    """Gives each person their `born`, `groups`, `death`, `periods`, `records`, `faults` and `site` (all persons)."""
    first = _first_day(persons)
    for person in persons:
        person.faults, person.site, person.released = set(), persons, released
        _settle_groups(person)
        stated = [_within_data(person, row, first) for row in person.tables["observation_period"]]
        seen = [day for row in stated if row["start"] <= row["end"] for day in (row["start"], row["end"])]
        _settle_life(person, min(seen, default=FAR), max(seen, default=None))
        birth = datetime.date(*person.born).toordinal() if person.born[0] else -FAR
        lived = [row for row in (_within_life(person, row, birth) for row in stated) if row["start"] <= row["end"]]
        person.periods = runs(set().union(*(days(row["start"], row["end"]) for row in lived)))
        person.records = {
            "observation_period": lived,
            "death": [row | {"start": person.death} for row in person.tables["death"] if person.death < FAR],
        }
        for table in person.tables.keys() - person.records.keys():
            person.records[table] = list(_records(person, table, birth, first))


def tracing(persons, fewest):
    """For how many days after observation the site learns of deaths, and until which day."""
    dead = [one for one in persons if one.death < FAR]
    few = max(fewest, len(dead) / 20)
    lags = [one.death - one.periods[-1][1] for one in dead if one.periods]
    steps = (0, 30, 60, 90, 180, 365, 730)
    return next((step for step in steps if sum(lag > step for lag in lags) < few), FAR), persons[0].released


def _first_day(persons):
    """The day by which eleven persons are seen, or its month's first."""
    enough = min(11, (sum(bool(one.tables["observation_period"]) for one in persons) + 1) // 2)
    unknown = enough <= sum(
        any(not _given(row["start"]) for row in one.tables["observation_period"]) for one in persons
    )
    tables = persons[0].tables.keys() - {"payer_plan_period"} if unknown else ["observation_period"]
    own = [
        min((row["start"] for table in tables for row in one.tables[table] if _real(row["start"])), default=FAR)
        for one in persons
    ]
    earliest = sorted(own)
    reached = earliest[enough - 1]
    shared = [day for day, n in Counter(earliest).items() if n >= enough and reached - 31 <= day <= reached]
    return min(shared, default=reached - date_of(reached).day + 1)


def _settle_groups(person):
    person.groups = {}
    for key in person.listings[0].groups:
        known = {one.groups[key] for one in person.listings if one.groups[key][0]}
        if len(known) > 1:
            person.faults.add("contradicting_rows")
        unknown = 0 if any(one.groups[key][0] is not None for one in person.listings) else None
        person.groups[key] = known.pop() if len(known) == 1 else (unknown, "unknown")


def _birth_in(person, listing):
    (year, month, day), moment = listing.born, listing.moment
    if year in (0, 1800, 1900, 2099):
        person.faults.add("impossible_birth")
        year = None
    if not year:
        return moment or (None, None, None)
    if moment and moment[0] == year and month in (None, moment[1]):
        return year, moment[1], day or moment[2]
    return year, month, day


def _settle_life(person, first_observed, last_observed):
    parts = []
    for stated in zip(*(_birth_in(person, listing) for listing in person.listings), strict=True):
        if len(known := set(stated) - {None}) > 1:
            person.faults.add("contradicting_rows")
            break
        parts.append(min(known, default=None))
    year, month, day = (*parts, None, None, None)[:3]
    born = None
    if year:
        born = datetime.date(year, month or 1, min(day or 1, calendar.monthrange(year, month or 1)[1]))
        if born.day != (day or 1):
            person.faults.add("impossible_birth")
        if last_observed and born.toordinal() > last_observed:
            person.faults.add("impossible_birth")
            born = None
    visits = {row["start"] for row in person.tables["visit"] if _real(row["start"])}
    stated = {row["start"] for row in person.tables["death"]}
    possible = {day for day in stated if _real(day) and (not born or day >= born.toordinal())}
    believed = [day for day in possible if sum(visit > day + 60 for visit in visits) < 2]
    person.death = min([day for day in believed if day >= first_observed] or believed, default=FAR)
    if stated - {person.death}:
        person.faults.add("impossible_death")
    if born and (last := person.death if person.death < FAR else last_observed) and date_of(last).year - year > 120:
        person.faults.add("impossible_birth")
        born = None
    person.born = (born.year, born.month, born.day) if born else (None, None, None)


def _within_data(person, row, first):
    return _moved(
        person,
        row,
        row["start"] if _given(row["start"]) else first,
        row["end"] if _real(row["end"]) else person.released,
    )


def _within_life(person, row, birth):
    return _moved(
        person, row, max(row["start"], birth), row["end"] if row["end"] <= person.death + 60 else person.death
    )


def _moved(person, row, start, end):
    if (start, end) != (row["start"], row["end"]) or start > end:
        person.faults.add("impossible_observation")
    return row | {"start": start, "end": end}


def _records(person, table, birth, first):
    for row in person.tables[table]:
        start, end = row["start"], row["end"]
        if end == NEVER:
            person.faults.add("impossible_record")
            end = None if (row.get("supply") or 0) > 0 else person.released
        row = row | {"end": end if _given(end) else None}
        if table == "payer_plan_period":
            yield row | {"start": start if _given(start) else first}
        elif _real(start) and start >= birth:
            yield row
        else:
            person.faults.add("impossible_record")
