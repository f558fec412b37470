"""Lists, numbers and time windows in words."""

import datetime
from collections.abc import Iterable
from typing import NamedTuple

from specs.language.dates import offsets
from specs.language.model import Period, offset
from specs.language.model.base import DATA_END, origin_of

OPTIONAL = " (optional)"
END_OF_DATA = "the end of each site's data"
_UNITS = {"d": "day", "m": "month", "y": "year"}
FIELDS = {
    "value": "value",
    "times_high": "value as a multiple of the top of its normal range",
    "times_low": "value as a multiple of the bottom of its normal range",
    "range_low": "bottom of the normal range",
    "range_high": "top of the normal range",
    "supply": "days' supply",
    "quantity": "quantity",
    "refills": "number of refills",
    "records": "number of records in the era",
    "length": "length in days",
    "gap": "days since the end of the previous one",
    "change": "change in value since the previous one",
    "age": "age",
    "observed_before": "days of earlier observation",
    "observed_after": "days of later observation",
    "days_in_cohort": "time from index to cohort exit",
    "concept": "concept",
    "source_concept": "source concept",
    "value_concept": "coded result",
    "unit_concept": "recorded unit",
    "type": "record type",
    "status": "diagnosis status",
    "route": "route",
    "specialty": "provider's specialty",
    "visit_type": "visit type",
    "discharged_to": "discharge destination",
}


class Anchor(NamedTuple):
    """How to speak of the event that a criterion is about."""

    start: str
    end: str
    at: str
    record: str


ENTRY = Anchor("the index date", "the entry event's end", "at index", "the entry event")
SCREEN = Anchor("the screening date", "the screening date", "at screening", "the screening")
MEMBER = Anchor("the index date", "cohort exit", "at index", "the entry event")
EVENT = Anchor("that event's start", "that event's end", "at the time", "that event")


def listed(items: Iterable[str], word: str = "and") -> str:
    *others, last = items
    return f"{', '.join(others)} {word} {last}" if others else last


def capital(text: str) -> str:
    """With a capital first letter, unless the first word is mixed in case, as eGFR is."""
    return text[:1].upper() + text[1:] if text.partition(" ")[0].islower() else text


def number(value: float) -> str:
    return f"{value:,.0f}" if float(value).is_integer() else repr(float(value))


def days(count: int) -> str:
    return f"{count:,} day{'' if count == 1 else 's'}"


def ordinal(pick: int | str) -> str:
    if isinstance(pick, str):
        return pick
    return f"{pick}{'th' if 10 < pick % 100 < 14 else {1: 'st', 2: 'nd', 3: 'rd'}.get(pick % 10, 'th')}"


def date_text(when: datetime.date | str) -> str:
    if not isinstance(when, str) or origin_of(when) != DATA_END:
        return str(when)
    steps = (f"{_length(n, unit)} {'after' if n > 0 else 'before'} " for n, unit in reversed(offsets(when)) if n)
    return "".join(steps) + END_OF_DATA


def _length(amount: int, unit: str) -> str:
    return f"{abs(amount):,} {_UNITS[unit]}{'s' * (abs(amount) != 1)}"


def on(when: datetime.date | str) -> str:
    return f"at {END_OF_DATA}" if when == DATA_END else f"{'on ' * (origin_of(when) != DATA_END)}{date_text(when)}"


def during(period: Period) -> str:
    first, last = period.from_, period.to
    if first is None or last is None:
        return f"from {date_text(first)} on" if first else f"up to {date_text(last or '')}"
    if first == last:
        return on(last)
    if last == DATA_END and origin_of(first) == DATA_END:
        match offsets(str(first)):
            case [(amount, "d")] if amount < 0:
                return f"in the last {days(1 - amount)} of each site's data"
            case [(amount, unit), (1, "d")] if amount < 0:
                return f"in the last {_length(amount, unit).removeprefix('1 ')} of each site's data"
    return f"from {date_text(first)} to {date_text(last)}"


def day(when: int | str, anchor: Anchor) -> str:
    origin, count = offset(when)
    base = {"start": anchor.start, "end": anchor.end}.get(origin) or f"the {origin.partition('_')[2]} of observation"
    return f"{days(abs(count))} {'after' if count > 0 else 'before'} {base}" if count else base


def window(span: tuple[int | str | None, int | str | None], anchor: Anchor) -> str:
    first, last = span
    match span:
        case None, None:
            return "at any time"
        case None, -1:
            return f"before {anchor.start}"
        case 1, None:
            return f"after {anchor.start}"
        case int(start), int(end) if start < end:
            if start == 1:
                return f"in the {days(end)} after {anchor.start}"
            if end == -1:
                return f"in the {days(-start)} before {anchor.start}"
            if start == 0 or end == 0:
                return f"on {anchor.start} or in the {days(end - start)} {'after' if end else 'before'} it"
            if start > 0:
                return f"{start:,} to {days(end)} after {anchor.start}"
    if first is None or last is None:
        bound = day(last if first is None and last is not None else first or 0, anchor)
        if bound[0].isdigit():
            return f"{bound} or {'earlier' if first is None else 'later'}"
        return f"on or {'before' if first is None else 'after'} {bound}"
    if first == last:
        return f"{'exactly' if offset(first).days else 'on'} {day(first, anchor)}"
    return f"from {day(first, anchor)} to {day(last, anchor)}"
