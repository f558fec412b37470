"""Turns a study as written into the one that travels: no library names, relative dates or unstated defaults."""

import calendar
import datetime
import re

from specs.defaults import with_defaults
from specs.errors import InvalidInput
from specs.load import parse
from specs.model import DateRange, Node, OnDate, Period, Study
from specs.model.base import rewrite


def resolve(spec: Study, as_of: datetime.date) -> Study:
    """Resolving a resolved study changes nothing."""

    def anchored(node: Node) -> Node:
        if not isinstance(node, DateRange | Period | OnDate):
            return node
        return node.replace(**{key: _date(when, as_of) for key, when in node if isinstance(when, str)})

    # Checked again, since a period may turn out to run backwards once its dates are known.
    dated = parse(rewrite(spec, anchored).as_data(), f"the spec, as of {as_of}")
    return with_defaults(dated)


def _date(relative: str, day: datetime.date) -> datetime.date:
    try:
        for amount, unit in re.findall(r"([+-]\d+)([dmy])", relative):
            if unit == "d":
                day += datetime.timedelta(days=int(amount))
            else:
                year, month = divmod(day.year * 12 + day.month - 1 + int(amount) * (12 if unit == "y" else 1), 12)
                day = datetime.date(year, month + 1, min(day.day, calendar.monthrange(year, month + 1)[1]))
    except (ValueError, OverflowError):
        raise InvalidInput(f"The date '{relative}' lies outside the calendar.", "Choose a nearer one.") from None
    return day
