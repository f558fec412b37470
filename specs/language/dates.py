"""Calendar arithmetic."""

import calendar
import datetime
import re

from specs.errors import InvalidInput

QUIET = 3  # a month with under a third of the usual patients is taken to be not yet in the data


def add_months(day: datetime.date, months: int) -> datetime.date:
    """The same day so many months later, or that month's last day if it is shorter."""
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return datetime.date(year, month + 1, min(day.day, calendar.monthrange(year, month + 1)[1]))


def offsets(relative: str) -> list[tuple[int, str]]:
    """The steps of a date such as `today-1y+1d`, each as an amount and `d`, `m` or `y`."""
    return [(int(amount), unit) for amount, unit in re.findall(r"([+-]\d+)([dmy])", relative)]


def counted_from(day: datetime.date, relative: str) -> datetime.date:
    """A date such as `today-1y+1d`, if its origin is that day."""
    try:
        for amount, unit in offsets(relative):
            if unit == "d":
                day += datetime.timedelta(days=amount)
            else:
                day = add_months(day, amount * (12 if unit == "y" else 1))
    except (ValueError, OverflowError):
        raise InvalidInput(f"The date '{relative}' lies outside the calendar.", "Choose a nearer one.") from None
    return day


def month_end(within: datetime.date) -> datetime.date:
    return within.replace(day=calendar.monthrange(within.year, within.month)[1])
