"""Where a site's data end: its `data_end`, and the day on which it screens for a trial.

The day leaves the site, so it rests only on the date asked for and on whole tables that the requester may read.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from datetime import date, timedelta
from itertools import accumulate, pairwise
from statistics import median

from sqlglot import exp

from site_agent.compile.local import LocalData, Span
from site_agent.compile.profile import Profile
from site_agent.warehouse.sql import Sql, column, sql
from specs.language.dates import QUIET, month_end
from specs.language.omop import TABLES

_FEW = 11  # fewer persons do not decide where everyone's data begin or end
_CARE = ("visit", "condition", "drug", "measurement", "procedure", "observation")
_WEEK, _YEAR = timedelta(days=7), timedelta(days=365)


def data_span(local: LocalData, asked: date, allowed: Collection[str] | None) -> Span:
    """The first day of the site's data, and their last or the day `asked` for, whichever is earlier."""
    tables = tuple(table for table in _CARE if allowed is None or table in allowed)
    first = last = asked
    if capture := Profile(local).capture:
        first, last = local.fact(("recorded", tables, capture), Span, lambda: _recorded_span(local, tables, capture))
    is_real = asked < first or asked <= date.today() + timedelta(days=1)  # the hub may be a time zone ahead
    return first, last if is_real and _shifted_alike(local, last) else min(asked, last)


def _shifted_alike(local: LocalData, last: date) -> bool:
    """Whether the data were moved into the future, where no real date says anything of them, and still have one end.

    Where each person was moved by an amount of their own, hardly anybody is observed in the last year.
    """
    if local.warehouse.timeline.extent.ceiling <= date.today() + _YEAR:
        return False
    template = "SELECT COUNT(DISTINCT person_id) AS persons FROM periods WHERE observation_end > :day"
    query, many = sql(template, day=last - _YEAR), max(local.persons // 5, local.min_persons)
    return local.fact(("shifted alike", last), bool, lambda: bool(local.ask(query)[0] > many))


def _recorded_span(local: LocalData, tables: Sequence[str], capture: Span) -> Span:
    """The first and last day of the site's data. They end with observation, or with the records if those stop first."""
    enough = max(local.min_persons, min(_FEW, (local.persons + 1) // 2))
    span = Profile(local).observed_span(enough) or capture
    first, last = span[0], min(span[1], local.warehouse.timeline.extent.last)
    many = max(enough, local.persons // 10)
    visits = _daily(local, ["visit"] if "visit" in tables else [], last - 2 * _YEAR, last)
    if visits and not _stop(visits, last, many):  # as is usual, which spares a look at the larger tables
        return first, last
    records = _daily(local, tables, first, last)
    if not (stop := _stop(records, last, many)):
        return first, last
    return first, stop if records[stop] >= enough else min(month_end(stop), last)  # it is no one person's date


def _daily(local: LocalData, tables: Sequence[str], first: date, last: date) -> Counter[date]:
    """The persons with a record on each day, in the table that has most."""
    template = """SELECT DISTINCT person_id, :day AS dated FROM :rows
                  WHERE :day BETWEEN :first AND :last AND person_id IN (SELECT person_id FROM person)"""
    found: Counter[date] = Counter()
    for table in (TABLES[name] for name in tables if Profile(local).has_rows(name)):
        days = sql(template, day=column(table.start), rows=exp.to_identifier(table.cdm_name), first=first, last=last)
        query = sql("SELECT dated, COUNT(*) AS persons FROM (:days) AS d GROUP BY dated", days=_usual(local, days))
        found |= {row["dated"]: row["persons"] for row in local.warehouse.fetch(query).to_pylist()}
    return found


def _usual(local: LocalData, days: Sql) -> Sql:
    """Without the few persons who have most days, as one of them could fill the pause that ends everyone's records."""
    if local.min_persons == 1:
        return days
    busiest = "SELECT COUNT(*) AS n FROM (:days) AS d GROUP BY person_id ORDER BY 1 DESC LIMIT 1 OFFSET :skip"
    template = """SELECT dated FROM (SELECT dated, COUNT(*) OVER (PARTITION BY person_id) AS n FROM (:days) AS d) AS own
                  WHERE n <= :most"""
    most = local.ask(sql(busiest, days=days.copy(), skip=local.min_persons - 1))
    return sql(template, days=days, most=most[0] if most else 0)


def _stop(daily: Counter[date], last: date, many: int) -> date | None:
    """The day after which records only trickle in up to `last`, for longer than they paused in the year before."""
    if not (days := sorted(daily, reverse=True)):
        return None
    since = dict(zip(days, accumulate(daily[day] for day in days), strict=True))
    busy = next((day for day in days if since[day] >= many), days[-1])  # a trickle does not reach so many
    year = [day for day in days if busy - _YEAR < day <= busy]
    months: Counter[int] = Counter()
    for day in year:
        months[(busy - day).days // 30] += daily[day]
    # A bulk load on one day would raise the mean, and data with a date each quarter the median.
    usual = min(months.total() / _YEAR.days, median(months.values()) / 30)

    def shortfall(day: date) -> float:
        return (last - day).days * usual / QUIET - (since[day] - daily[day])

    stop = max((day for day in days if day > busy - _YEAR), key=shortfall)
    before = [*(day for day in days if stop - _YEAR < day <= stop), stop - _YEAR]
    pause = max(_WEEK, *(later - earlier for later, earlier in pairwise(before)))
    return stop if shortfall(stop) > 0 and last - stop > pause else None
