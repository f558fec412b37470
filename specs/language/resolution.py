"""Turns a study as written into the one that travels: no library names, dates from today or unstated defaults.

Dates from `data_end` travel as they are, with today beside them in `as_of`, since each site has its own.
"""

import datetime

from specs.language.coherence import with_defaults
from specs.language.dates import counted_from
from specs.language.load import parse
from specs.language.model import Node, Study, fixed, walk
from specs.language.model.base import DATA_END, MayBeRelative, fields_marked, origin_of, rewrite
from specs.language.structure import cohort_analysis


def resolve(spec: Study, as_of: datetime.date) -> Study:
    """A parsed study with its dates counted from `as_of`, and its defaults stated."""
    if _counts_from(spec, "today") or _counts_from(spec, DATA_END):
        as_of = fixed(spec.as_of or as_of)
        moved = own.before_resolving(spec) if (own := cohort_analysis(spec)) else spec
        spec, source = _dated(moved, "today", as_of), f"the spec, as of {as_of}"
        # Checked again, since a period may turn out to run backwards once its dates are known.
        checked = parse(at_data_end(spec, as_of).as_data(), source)
        spec = spec.replace(as_of=as_of) if _counts_from(spec, DATA_END) else checked
    return with_defaults(spec.replace(as_of=spec.as_of if _counts_from(spec, DATA_END) else None))


def is_resolved(study: Study) -> bool:
    """Whether a parsed study has no date from today and no unstated default, and `as_of` just if it needs it."""
    is_dated = not _counts_from(study, "today") and _counts_from(study, DATA_END) == bool(study.as_of)
    return is_dated and with_defaults(study).as_data() == study.as_data()


def at_data_end(study: Study, day: datetime.date) -> Study:
    """The study at a site whose `data_end` is that day. A period of it may then hold no day."""
    return _dated(study, DATA_END, day).replace(as_of=None)


def _counts_from(study: Study, origin: str) -> bool:
    return any(_dates_from(node, origin) for node in walk(study))


def _dates_from(node: Node, origin: str) -> dict[str, str]:
    dates = {key: getattr(node, key) for key, _ in fields_marked(type(node), MayBeRelative)}
    return {key: when for key, when in dates.items() if origin_of(when) == origin}


def _dated(study: Study, origin: str, day: datetime.date) -> Study:
    def dated(node: Node) -> Node:
        return node.replace(**{key: counted_from(day, when) for key, when in _dates_from(node, origin).items()})

    changed: Study = rewrite(study, dated)
    return changed
