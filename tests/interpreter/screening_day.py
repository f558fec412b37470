"""Where a site's data begin and end, for a trial and for `data_end`, read from its persons' rows."""

import calendar
import json
import re
from itertools import pairwise
from statistics import median

from specs.language.load import parse
from tests.interpreter.timeline import RELEASED
from tests.interpreter.world import date_of, day_of

_CARE = ("visit", "condition", "drug", "measurement", "procedure", "observation")
_ENOUGH = 11


def at_site(study, persons):
    """The study with the site's own days in place of those from `data_end`, which the generator counts in days."""
    if not study.as_of:
        return study
    end, text = min(day_of(study.as_of), recorded_span(persons)[1]), json.dumps(study.replace(as_of=None).as_data())
    return parse(json.loads(re.sub(r"data_end(?:([+-]\d+)d)?", lambda x: str(date_of(end + int(x[1] or 0))), text)))


def recorded_span(persons):
    starts, ends = zip(*((one.periods[0][0], one.periods[-1][1]) for one in persons if one.periods), strict=True)
    enough = min(_ENOUGH, (len(persons) + 1) // 2)
    first, last = sorted((sorted(starts)[enough - 1], sorted(ends)[-enough]))
    first -= 0 if starts.count(first) >= enough else date_of(first).day - 1
    last = min(last if ends.count(last) >= enough else _month_end(last), RELEASED)
    many = max(enough, len(persons) // 10)
    visits, records = _daily(persons, ["visit"], last - 730, last), _daily(persons, _CARE, first, last)
    if (visits and not _stop(visits, last, many)) or not (stop := _stop(records, last, many)):
        return first, last
    return first, stop if records[stop] >= enough else min(_month_end(stop), last)


def _month_end(day):
    date = date_of(day)
    return day - date.day + calendar.monthrange(date.year, date.month)[1]


def _daily(persons, tables, first, last):
    each = [[day for one in persons for day in {row["start"] for row in one.tables[table]}] for table in tables]
    return {day: max(one.count(day) for one in each) for day in set().union(*each) if first <= day <= last}


def _stop(daily, last, many):
    def between(after, until):
        return sum(persons for day, persons in daily.items() if after < day <= until)

    if not daily:
        return None
    busy = max((day for day in daily if between(day - 1, last) >= many), default=min(daily))
    months = [between(max(busy - 30 * (n + 1), busy - 365), busy - 30 * n) for n in range(13)]
    usual = min(sum(months) / 365, median(filter(None, months)) / 30)
    lacking, stop = max(((last - day) * usual / 3 - between(day, last), day) for day in daily if day > busy - 365)
    year = [stop - 365, *sorted(day for day in daily if stop - 365 < day <= stop)]
    return stop if lacking > 0 and last - stop > max(7, *(b - a for a, b in pairwise(year))) else None
