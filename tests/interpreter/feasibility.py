"""The cells of a feasibility count that one person is in, found by screening them on each date in turn."""

from itertools import pairwise

from dateutil.relativedelta import relativedelta

from specs.screening import coded_sets, labs
from specs.structure import leaves
from tests.interpreter.criteria import Anchor, record_number
from tests.interpreter.world import Event, date_of, day_of


def feasibility_cells(chart):
    (analysis,) = chart.study.analyses
    screens = [day_of(analysis.date - relativedelta(months=n)) for n in range(13)]
    yield from _funnel(chart, analysis, screens[0])
    for quantity, stratum in (*_over_time(chart, analysis, screens), *_recorded(chart, analysis, screens)):
        yield analysis.name, quantity, stratum


def _periods(chart, analysis, day):
    """Those in which a living person was recently observed, if they were seen."""
    since = day - analysis.seen_within
    if chart.person.death > day and any(v.start <= day and v.end > since for v in chart.events(analysis.seen_by)):
        return [(first, last) for first, last in chart.person.periods if first <= day and last > since]
    return []


def _anchors(chart, analysis, day):
    if not (periods := _periods(chart, analysis, day)):
        return []
    if chart.study.cohort.sources:
        source = chart.source(chart.study.cohort)
        anchors = [Anchor(chart, event, source[:n]) for n, event in enumerate(source) if event.start <= day]
        return [anchor for anchor in anchors if anchor.period]
    anchor = Anchor(chart, Event(day, day))
    anchor.period = periods[-1][0], day
    return [anchor]


def _meeting(anchors, lines):
    return [anchor for anchor in anchors if all(map(anchor.holds, lines))]


def _funnel(chart, analysis, day):
    study, anchors = chart.study, _anchors(chart, analysis, day)
    lines, before = study.cohort.where, 1 + bool(study.cohort.sources)
    if _periods(chart, analysis, day):
        yield "attrition", "remaining", {"step": "1"}
    for n in range(len(lines) + 1):
        if _meeting(anchors, lines[:n]) and before + n > 1:
            yield "attrition", "remaining", {"step": str(before + n)}
        if n and _meeting(anchors, lines[: n - 1] + lines[n:]):
            yield analysis.name, "without", {"step": str(before + n)}
    if _meeting(anchors, lines):
        yield analysis.name, "members", {}
    wanted = labs(study)
    candidates = _meeting(anchors, [one for n, one in enumerate(lines) if all(n != w.line for w in wanted.values())])
    if wanted and candidates:
        yield analysis.name, "candidates", {}
    for name, lab in wanted.items():
        results = [
            event
            for leaf in leaves(study, study.events[name])
            for event in chart.source(leaf)
            if event.get("value") is not None and any(anchor.finds(event, lab.window) for anchor in candidates)
        ]
        if results:
            yield analysis.name, "tested", {"events": name}
        if any(record_number(event, lab.field, lab.unit) is not None for event in results):
            yield analysis.name, "usable", {"events": name}


def _over_time(chart, analysis, screens):
    def eligible(day):
        return _meeting(_anchors(chart, analysis, day), chart.study.cohort.where)

    if (first := min(filter(eligible, screens), default=screens[-1])) > screens[-1]:
        yield "newly_eligible", {}
        yield "newly_eligible", {"month": f"{date_of(first):%Y-%m}"}
    if eligible(earlier := screens[0] - analysis.follow_up - analysis.seen_within):
        yield "earlier", {}
        done = earlier + analysis.follow_up
        if chart.person.death <= done or any(last >= done for _, last in _periods(chart, analysis, earlier)):
            yield "followed", {}


def _recorded(chart, analysis, screens):
    def any_between(events, after, last):
        return any(after < event.start <= last for event in events)

    for name in coded_sets(chart.study, chart.study.cohort):
        if any_between(chart.source(chart.study.events[name]), 0, screens[0]):
            yield "recorded", {"events": name}
    if analysis.outcome and any_between(chart.events(analysis.outcome), screens[-1], screens[0]):
        yield "outcome", {}
    for last, after in pairwise(screens):
        if any_between(chart.events(analysis.seen_by), after, last):
            yield "seen", {"month": f"{date_of(last):%Y-%m}"}
