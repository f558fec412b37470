"""Turns a study as written into the one that travels: no library names, relative dates or unstated defaults."""

import datetime
import re

from specs.analyses.feasibility.moving_dates import with_moving_windows
from specs.errors import InvalidInput
from specs.language.dates import add_months
from specs.language.defaults import with_defaults
from specs.language.load import parse
from specs.language.model import DateRange, Feasibility, Node, OnDate, Period, Study
from specs.language.model.base import rewrite


def resolve(spec: Study, as_of: datetime.date) -> Study:
    """Resolving a resolved study changes nothing."""

    def anchored(node: Node) -> Node:
        if isinstance(node, Feasibility) and isinstance(node.date, str):
            return node.replace(date=_date(node.date, as_of))
        if not isinstance(node, DateRange | Period | OnDate):
            return node
        return node.replace(**{key: _date(when, as_of) for key, when in node if isinstance(when, str)})

    # Checked again, since a period may turn out to run backwards once its dates are known.
    dated = parse(rewrite(with_moving_windows(spec), anchored).as_data(), f"the spec, as of {as_of}")
    return with_defaults(dated)


def _date(relative: str, day: datetime.date) -> datetime.date:
    try:
        for amount, unit in re.findall(r"([+-]\d+)([dmy])", relative):
            if unit == "d":
                day += datetime.timedelta(days=int(amount))
            else:
                day = add_months(day, int(amount) * (12 if unit == "y" else 1))
    except (ValueError, OverflowError):
        raise InvalidInput(f"The date '{relative}' lies outside the calendar.", "Choose a nearer one.") from None
    return day
