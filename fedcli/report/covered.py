"""The part of a study's period that the sites' data cover, and where those end, in words."""

import datetime
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from fedcli.answers import SiteAnswer, described
from specs.language.dates import counted_from, month_end
from specs.language.model import Period, Study, fixed
from specs.language.readback.words import date_text, during, listed
from specs.protocol.messages import SiteDescription
from specs.support.listing import some

_ABOUT_A_MONTH = datetime.timedelta(days=35)


class _Day(NamedTuple):
    date: datetime.date
    words: str


class Covered(NamedTuple):
    words: str  # such as "from 2020-01-01 to 2022-10-10"
    is_whole: bool  # some site's data reach each end that was asked for
    sites: str  # a clause on those that cover less than the others, if any


def days_at(site: SiteDescription, period: Period | None) -> tuple[datetime.date | None, datetime.date | None]:
    """The first and last day of a period at one site. An end that counts from an unknown `data_end` is open."""
    first, last = (
        (site.data_end and counted_from(site.data_end, when)) if isinstance(when, str) else when
        for when in ((period.from_, period.to) if period else (None, None))
    )
    return first, last


def data_ends(study: Study, answers: Iterable[SiteAnswer]) -> list[str]:
    """The caveat that says which day `data_end` was at each site, if any is far from today."""
    sites = defaultdict(list)
    for name, site in described(answers).items():
        if site.data_end:
            sites[site.data_end].append(name)
    if not study.as_of or all(abs(fixed(study.as_of) - day) <= _ABOUT_A_MONTH for day in sites):
        return []
    days = [f"{day} at {listed(names)}" for day, names in sorted(sites.items())]
    return [f"This is as of the end of each site's data, and not of today: {'; '.join(days)}."]


def covered(period: Period, answers: Iterable[SiteAnswer]) -> Covered:
    sites = described(answers)
    known = {name: span for name, site in sites.items() if (span := _span(site))}
    if not known:
        return Covered(during(period), True, "")
    # An end that counts from `data_end` keeps those words, and lies beyond any day at which a site's data cut it short.
    opens, closes = (
        when and _Day(far if isinstance(when, str) else when, date_text(when))
        for when, far in ((period.from_, datetime.date.min), (period.to, datetime.date.max))
    )
    starts, ends = {}, {}
    for site, (begin, end) in known.items():
        since, until = days_at(sites[site], period)
        if opens:
            starts[site] = begin if since and begin.date > since else opens
        # The end of the data is named even if none was asked for, since an open end would be read as "until now".
        ends[site] = closes if closes and until and until <= max(end.date, sites[site].data_end or end.date) else end
    first, last = min(starts.values(), default=None), max(ends.values())
    if is_whole := (first, last) == (opens, closes):
        words = during(period)
    elif first is None:
        words = f"up to {last.words}"
    else:
        words = f"on {last.words}" if first == last else f"from {first.words} to {last.words}"
    less = [*_others("begin", starts, first), *_others("end", ends, last)]
    clause = f"; the data {some(less, 3, ', and ', ', and ')}" if less else ""
    return Covered(words, is_whole, clause)


def _others(verb: str, days: dict[str, _Day], widest: _Day | None) -> list[str]:
    sites = defaultdict(list)
    for site, day in days.items():
        if widest and day.date != widest.date:
            sites[day].append(site)
    return [
        f"{verb} {'on' if day.words == str(day.date) else 'in'} {day.words} at {some(names, 3)}"
        for day, names in sorted(sites.items())
    ]


def _span(site: SiteDescription) -> tuple[_Day, _Day] | None:
    """The first and last day of a site's data. A site that rounds may give only months, and an older one only years."""
    if site.covers:
        first, last = site.covers
        return (
            _Day(first, f"{first:%B %Y}" if first.day == 1 and not site.disclosure.exact else str(first)),
            _Day(last, f"{last:%B %Y}" if last == month_end(last) and not site.disclosure.exact else str(last)),
        )
    if site.years and all(datetime.MINYEAR <= year <= datetime.MAXYEAR for year in site.years):
        begun, ended = site.years
        return _Day(datetime.date(begun, 1, 1), str(begun)), _Day(datetime.date(ended, 12, 31), str(ended))
    return None
