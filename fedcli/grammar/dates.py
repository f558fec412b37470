"""Calendar phrases as ranges of days, with both ends included."""

import calendar
import datetime
from contextlib import suppress
from dataclasses import replace

from fedcli.grammar.phrases import MONTHS
from fedcli.grammar.syntax import Dates, Duration
from specs.errors import NotUnderstood

_DAYS = {"d": 1, "w": 7, "m": 365.25 / 12, "y": 365.25}
_WORDS = {"d": "day", "w": "week", "m": "month", "y": "year"}
MAX_YEARS = 100


def days_in(duration: Duration) -> int:
    days = int(duration.number * _DAYS[duration.unit] + 0.49)
    if not 1 <= days <= MAX_YEARS * _DAYS["y"]:
        raise NotUnderstood(f"Could not place '{spoken(duration)}'.", f"Give a time from 1 day to {MAX_YEARS} years.")
    return days


def spoken(duration: Duration) -> str:
    return f"{duration.number} {_WORDS[duration.unit]}{'s' * (duration.number != 1)}"


def named_days(words: list[str]) -> Dates:
    """A year, a month of a year, or one day."""
    text = " ".join(words)
    if len(words) == 2:
        year, month = int(words[1]), MONTHS[words[0]]
        return Dates(text, f"{year}-{month:02}-01", f"{year}-{month:02}-{calendar.monthrange(year, month)[1]}")
    if len(text) == 4:
        return Dates(text, f"{text}-01-01", f"{text}-12-31")
    with suppress(ValueError):
        if 1900 <= datetime.date.fromisoformat(text).year < 2200:
            return Dates(text, text, text)
    raise NotUnderstood(f"'{text}' is no date from 1900 to 2199.", "Write the year first: 2024-03-31.")


def either(days: list[Dates]) -> Dates:
    return replace(days[0], said="in " + " or ".join(one.said for one in days), others=tuple(days[1:]))


def past(duration: Duration) -> Dates:
    days = days_in(duration)
    back = f"{duration.number}{duration.unit}" if duration.unit in "my" else f"{days}d"
    return Dates(f"in the past {spoken(duration)}", f"today-{back}+1d", "today", back=days)


def moved(day: str | None, days: int) -> str:
    return str(datetime.date.fromisoformat(str(day)) + datetime.timedelta(days))
