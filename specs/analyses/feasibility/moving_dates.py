"""A trial's relative dates, such as `today-6m`, as windows: each site screens on its own day, and on earlier ones."""

import math

from specs.analyses.feasibility.criteria import criteria_nodes
from specs.language.dates import offsets
from specs.language.model import EventSet, Facts, Has, Node, Study, Summary, Window
from specs.language.model.base import DATA_END, MAX_DAYS, origin_of, rewrite
from specs.language.structure import in_use, names_used

_DAYS = {"d": 1, "m": 365.25 / 12, "y": 365.25}
_Span = tuple[int | None, int | None]


def with_moving_windows(study: Study, screening_date: str) -> Study:
    for name in study.events:
        study = _as_window(study, name, _from_today(screening_date))
    return study


def recent_entry(cohort: EventSet, screening_date: str) -> tuple[EventSet, int] | None:
    """If entry is since a relative date: the cohort without that date, and the days before screening that it means."""
    undated, (first, last) = _without_relative_dates(cohort, _from_today(screening_date))
    return None if first is None or first >= 0 or last else (undated, -first)


def _as_window(study: Study, name: str, screened: int) -> Study:
    """Moves a set's relative dates to the criteria that seek it, if that leaves every use of it its meaning."""
    events, criteria = study.events[name], criteria_nodes(study)
    users = [node for node in in_use(study) if ("events", name) in names_used(node, study)]
    later_steps = events.entry or events.shift or events.episodes or events.intersect or events.subtract
    if later_steps or events.picked != "all" or not users or not all(_has_plain_window(one, criteria) for one in users):
        return study
    undated, span = _without_relative_dates(events, screened)
    if undated == events or any(_is_empty(_both(one.days, span)) for one in users if isinstance(one, Has | Summary)):
        return study

    def narrowed(node: Node) -> Node:
        return node.replace(days=_both(node.days, span)) if isinstance(node, Has | Summary) and node in users else node

    changed: Study = rewrite(study, narrowed)
    return changed.replace(events=changed.events | {name: undated})


def _has_plain_window(node: Node, criteria: list[Node]) -> bool:
    if not isinstance(node, Has | Summary) or getattr(node, "take", None) == "days_covered":
        return False
    return any(node is one for one in criteria) and not any(isinstance(day, str) for day in node.days)


def _without_relative_dates(events: EventSet, screened: int) -> tuple[EventSet, _Span]:
    """And the days from the screening day that they stood for."""
    span: _Span = (None, None)
    lines = []
    for line in events.where:
        if isinstance(line, Facts) and line.date:
            origins = ("today",) if screened else ("today", DATA_END)  # a site that screens today does so at the latter
            relative = {key: when for key, when in line.date if origin_of(when) in origins}
            for key, when in relative.items():
                day = max(-MAX_DAYS, min(_from_today(when) - screened + {"gt": 1, "lt": -1}.get(key, 0), MAX_DAYS))
                span = _both(span, (None if key in ("le", "lt") else day, None if key in ("ge", "gt") else min(day, 0)))
            stated = line.date.replace(**dict.fromkeys(relative))
            line = line.replace(date=stated if stated.limits() else None)
            if not line.given():
                continue
        lines.append(line)
    return events.replace(where=tuple(lines)), span


def _from_today(relative: str) -> int:
    """Months and years have their mean length, so that a window is as long whenever it is asked for."""
    return math.trunc(sum(amount * _DAYS[unit] for amount, unit in offsets(relative)))


def _both(*spans: Window | _Span) -> _Span:
    firsts, lasts = ([day for day in days if isinstance(day, int)] for days in zip(*spans, strict=True))
    return max(firsts, default=None), min(lasts, default=None)


def _is_empty(span: _Span) -> bool:
    return span[0] is not None and span[0] > (span[1] or 0)
