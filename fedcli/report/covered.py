"""The part of a study's period that the sites' data cover, in words."""

import datetime
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from fedcli.answers import SiteAnswer, described
from specs.language.dates import month_end
from specs.language.model import Period, fixed
from specs.language.readback.words import during
from specs.protocol.messages import SiteDescription
from specs.support.listing import some


class _Day(NamedTuple):
    date: datetime.date
    words: str


class Covered(NamedTuple):
    words: str  # such as "from 2020-01-01 to 2022-10-10"
    is_whole: bool  # some site's data reach each end that was asked for
    sites: str  # a clause on those that cover less than the others, if any


def covered(period: Period, answers: Iterable[SiteAnswer]) -> Covered:
    opens, closes = (day and _Day(fixed(day), str(day)) for day in (period.from_, period.to))
    known = {name: span for name, site in described(answers).items() if (span := _span(site))}
    if not known:
        return Covered(during(period), True, "")
    # The end of the data is named even if none was asked for, since an open end would be read as "until now".
    starts = {site: first if first.date > opens.date else opens for site, (first, _) in known.items() if opens}
    ends = {site: closes if closes and closes.date <= last.date else last for site, (_, last) in known.items()}
    first, last = min(starts.values(), default=None), max(ends.values())
    if first is None:
        words = f"up to {last.words}"
    else:
        words = f"on {last.words}" if first == last else f"from {first.words} to {last.words}"
    less = [*_others("begin", starts, first), *_others("end", ends, last)]
    sites = f"; the data {some(less, 3, ', and ', ', and ')}" if less else ""
    return Covered(words, (first, last) == (opens, closes), sites)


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
