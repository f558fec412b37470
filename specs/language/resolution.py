"""Turns a study as written into the one that travels: no library names, relative dates or unstated defaults."""

import datetime
import re

from specs.errors import InvalidInput
from specs.language.coherence import with_defaults
from specs.language.dates import add_months
from specs.language.load import parse
from specs.language.model import Node, Study, walk
from specs.language.model.base import MayBeRelative, fields_marked, rewrite
from specs.language.structure import cohort_analysis


def resolve(spec: Study, as_of: datetime.date) -> Study:
    """A parsed study with its relative dates counted from `as_of`, and its defaults stated."""

    def anchored(node: Node) -> Node:
        return node.replace(**{key: _date(when, as_of) for key, when in _relative_dates(node).items()})

    if any(map(_relative_dates, walk(spec))):
        moved = own.before_resolving(spec) if (own := cohort_analysis(spec)) else spec
        # Checked again, since a period may turn out to run backwards once its dates are known.
        spec = parse(rewrite(moved, anchored).as_data(), f"the spec, as of {as_of}")
    return with_defaults(spec)


def is_resolved(study: Study) -> bool:
    """Whether a parsed study has no relative date and no unstated default."""
    return not any(map(_relative_dates, walk(study))) and with_defaults(study).as_data() == study.as_data()


def _relative_dates(node: Node) -> dict[str, str]:
    dates = {key: getattr(node, key) for key, _ in fields_marked(type(node), MayBeRelative)}
    return {key: when for key, when in dates.items() if isinstance(when, str)}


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
