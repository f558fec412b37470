"""The cells of a feasibility count that one person is in, found by screening them on every day in turn."""

import datetime
from itertools import pairwise

from dateutil.relativedelta import relativedelta

from specs.analyses.feasibility.criteria import coded_sets, labs, results_needed
from specs.analyses.feasibility.turns import turns
from specs.language.structure import leaves
from tests.interpreter.criteria import Anchor, record_number
from tests.interpreter.screening_day import recorded_span
from tests.interpreter.world import FAR, Event, date_of, day_of


class _Screened(Anchor):
    """It knows of no record, and no observation, after the day."""

    def __init__(self, chart, event, earlier, day, period):
        super().__init__(chart, event, earlier)
        self.today, self.period, self.observed = day, period, period

    def goes_with(self, event, near):
        return event.start <= self.today and super().goes_with(event, near)


def feasibility_cells(chart):
    (analysis,) = chart.study.analyses
    leader = chart.person.site[0]
    if getattr(leader, "span_of", None) is not chart.person.site:  # it is worked out once for a site
        leader.span_of, leader.span = chart.person.site, recorded_span(chart.person.site)
    first, last = leader.span
    day = min(day_of(analysis.date), last)
    if analysis.count_only:
        yield from (cell for cell in _funnel(chart, analysis, day) if cell[1] in ("remaining", "screened", "members"))
        return
    yield from _funnel(chart, analysis, day)
    for quantity, stratum in (*_over_time(chart, analysis, first, day), *_recorded(chart, analysis, day)):
        yield analysis.name, quantity, stratum


def _month_ends(day, months=12):
    return [day_of(date_of(day) - relativedelta(months=n)) for n in range(months + 1)]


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
        observed = ((n, event, chart.person.period_at(event.start)) for n, event in enumerate(source))
        return [
            _Screened(chart, event, source[:n], day, (period[0], min(period[1], day)))
            for n, event, period in observed
            if period and 0 <= day - event.start <= (analysis.entered_within or FAR)
        ]
    return [_Screened(chart, Event(day, day), (), day, (periods[-1][0], day))]


def _meeting(anchors, lines):
    return [anchor for anchor in anchors if all(map(anchor.holds, lines))]


def _funnel(chart, analysis, day):
    study, anchors = chart.study, _anchors(chart, analysis, day)
    lines, before = study.cohort.where, 1 + bool(study.cohort.sources)
    if _periods(chart, analysis, day):
        yield "attrition", "remaining", {"step": "1"}
        yield analysis.name, "screened", {"date": str(date_of(day))}
    for n in range(len(lines) + 1):
        if _meeting(anchors, lines[:n]) and before + n > 1:
            yield "attrition", "remaining", {"step": str(before + n)}
        if n and _meeting(anchors, lines[: n - 1] + lines[n:]):
            yield analysis.name, "without", {"step": str(before + n)}
    if _meeting(anchors, lines):
        yield analysis.name, "members", {}
    yield from ((analysis.name, quantity, stratum) for quantity, stratum in _labs(chart, anchors))


def _labs(chart, anchors):
    study, lines, needed = chart.study, chart.study.cohort.where, results_needed(chart.study)

    def results(anchor, lab):
        events = (event for leaf in leaves(study, study.events[lab.events]) for event in chart.source(leaf))
        return [event for event in events if event.get("value") is not None and anchor.finds(event, lab.window)]

    def is_known(anchor, lab):
        return any(record_number(event, lab.field, lab.unit) is not None for event in results(anchor, lab))

    def may_hold(anchor, n):
        return anchor.holds(lines[n]) or any(lab.line == n and not is_known(anchor, lab) for lab in needed)

    candidates = _meeting(anchors, [one for n, one in enumerate(lines) if all(n != lab.line for lab in needed)])
    if not (needed and candidates):
        return
    yield "candidates", {}
    for name, lab in labs(study).items():
        if any(results(anchor, lab) for anchor in candidates):
            yield "tested", {"events": name}
        if any(is_known(anchor, lab) for anchor in candidates):
            yield "usable", {"events": name}
    if eligible := _meeting(anchors, lines):
        if not any(all(is_known(anchor, lab) for lab in needed) for anchor in eligible):
            yield "unconfirmed", {}
    elif any(all(may_hold(anchor, n) for n in range(len(lines))) for anchor in candidates):
        yield "untested", {}


def _screening_days(chart, analysis, first, screens, opening):
    """Every day, unless the criteria change gradually. Then the site misses some, and these are the ones it tries."""
    person, found, day = chart.person, turns(chart.study), screens[0]
    if not found.gradual:
        return range(person.periods[0][0] if person.periods else day, day + 1)
    days = {day, opening, day - analysis.follow_up - analysis.seen_within}
    days |= {one for one in _month_ends(day, 60) if one > first}
    visits = sorted(visit.start for visit in chart.events(analysis.seen_by))
    days |= {*visits[:1], *(later for one, later in pairwise(visits) if later - one >= analysis.seen_within)}
    for name, edge, after in found.records:
        days |= {(event.start if edge == "start_date" else event.own_end) + after for event in chart.events(name)}
    days |= {start + after for start, _ in person.periods for after in found.observed}
    for age, by_year in found.ages if person.born[0] else ():
        year, month, of_month = (person.born[0], 1, 1) if by_year else person.born
        days.add(day_of(datetime.date(year + age, month, 1)) + of_month - 1)
    return sorted(one for one in days if one <= day)


def _over_time(chart, analysis, first, day):
    def eligible(day):
        return _meeting(_anchors(chart, analysis, day), chart.study.cohort.where)

    screens = _month_ends(day)
    months = sum(end + 1 - first >= min(analysis.seen_within, 365) for end in screens[1:])
    opening = screens[months]
    days = _screening_days(chart, analysis, first, screens, opening)
    since = next((one for one in days if one >= opening and eligible(one)), opening)
    if since > opening and any(eligible(one) for one in days if one < opening):
        yield "eligible_again", {"half": "1" if since <= screens[6] else "2"}
    elif since > opening:
        month = f"{date_of(min(end for end in screens if end >= since)):%Y-%m}"
        yield "first_eligible", {"months": str(months)}
        yield "newly_eligible", {"month": month}
        if month in [f"{date_of(end):%Y-%m}" for end in _month_ends(day_of(analysis.date), 11)]:
            yield "newly_eligible", {}
    if eligible(earlier := screens[0] - analysis.follow_up - analysis.seen_within):
        yield "earlier", {}
        done = earlier + analysis.follow_up
        if chart.person.death <= done or any(last >= done for _, last in _periods(chart, analysis, earlier)):
            yield "followed", {}


def _recorded(chart, analysis, day):
    asked = day_of(analysis.date)

    def any_between(events, after, last):
        return any(after < event.start <= last for event in events)

    for name in coded_sets(chart.study, chart.study.cohort):
        if any_between(chart.source(chart.study.events[name]), 0, asked):
            yield "recorded", {"events": name}
    if analysis.outcome and any_between(chart.events(analysis.outcome), _month_ends(day)[-1], asked):
        yield "outcome", {}
    for last, after in pairwise(_month_ends(asked)):
        if any_between(chart.events(analysis.seen_by), after, last):
            yield "seen", {"month": f"{date_of(last):%Y-%m}"}
