"""Criteria and variables, about one anchor event of one person."""

import datetime
import functools
import itertools
import math
import operator
from fractions import Fraction

from specs.language.model import All, AnyOf, Arithmetic, Compared, Has, Not, Own, Sequence, SoMany, offset
from tests.interpreter.results import bounds, converted, normal_limit
from tests.interpreter.world import FAR, day_of, days, exact, remembered

_DISTINCT = {"concepts": "concept", "visits": "visit"}


def within(number, limits, read=exact):
    return number is not None and all(holds(number, limit) for holds, limit in _tests(limits, read))


@remembered
def _tests(limits, read):
    return [(getattr(operator, name), read(limit)) for name, limit in limits.limits()]


def settles(ends, limits):
    """Whether the limits hold wherever the number lies."""
    return ends is not None and all(within(end, limits) for end in ends)


def leaves_open(ends, limits):
    if ends is None:
        return True
    low, high = ends
    on_each = {"ge": high, "gt": high, "le": low, "lt": low}
    possible = (
        low <= exact(limit) <= high if name == "eq" else getattr(operator, name)(on_each[name], exact(limit))
        for name, limit in limits.limits()
    )
    return all(possible) and not settles(ends, limits)


def record_number(event, field, unit=None):
    if field == "value":
        return converted(event, unit)[0]
    if field == "length":
        return event.own_end - event.start + 1
    if field in ("times_high", "times_low"):
        value, edge = converted(event)[0], normal_limit(event, field.replace("times", "range"))
        return value / edge if value is not None and (edge or 0) > 0 else None
    if field in ("range_low", "range_high"):
        return normal_limit(event, field)
    number = event.get(field)
    return None if field == "supply" and (number or 0) < 1 else number


def record_bounds(event, field, unit=None):
    signed = field in ("value", "times_high", "times_low")
    return bounds(exact(record_number(event, field, unit)), event if signed else None)


def _known(low, high):
    """An end that is too far out is open, and a number without either end is missing."""
    low, high = (end if abs(end) <= 10**100 else far for end, far in ((low, -math.inf), (high, math.inf)))
    return None if (low, high) == (-math.inf, math.inf) else (low, high)


def _combined(operation, x, y):
    if x is None or y is None:
        return None
    if operation == "add":
        return _known(x[0] + y[0], x[1] + y[1])
    if operation == "subtract":
        return _known(x[0] - y[1], x[1] - y[0])
    if operation == "divide":
        if y == (0, 0) or (y[0] < 0 and y[0] != y[1]):
            return None
        y = (0 if y[1] == math.inf else 1 / Fraction(y[1]), 1 / Fraction(y[0]) if y[0] else math.inf)
    if x[0] == x[1] or y[0] == y[1]:
        (by, _), ends = (x, y) if x[0] == x[1] else (y, x)
        ends = [end * by if by or math.isfinite(end) else end for end in ends]  # 0 times an open end is open
        return _known(*(ends if by >= 0 else ends[::-1]))
    return _known(x[0] * y[0], math.inf if math.inf in (x[1], y[1]) else x[1] * y[1]) if min(x[0], y[0]) >= 0 else None


def _over(take, numbers):
    """Each of these rises with every number, so its ends come from theirs."""
    function = {"min": min, "max": max, "sum": sum, "mean": lambda some: sum(some) / Fraction(len(some))}[take]
    return tuple(function(ends) for ends in zip(*numbers, strict=True))


class Anchor:
    """`chart` holds the person's event sets, and `earlier` the events before this one in its source."""

    def __init__(self, chart, event, earlier=(), death=False):
        self.chart, self.person, self.event, self.earlier = chart, chart.person, event, earlier
        self.period, self.observed = self.person.period_at(event.start, death), self.person.period_at(event.start)

    def day(self, written):
        """None if it counts from an observation period that the anchor does not have."""
        if isinstance(written, datetime.date):
            return day_of(written)
        origin, after = offset(written)
        first, last = self.period or (None, None)
        origins = {
            "start": self.event.start,
            "end": self.event.own_end,
            "observation_start": first,
            "observation_end": last,
        }
        return None if origins[origin] is None else origins[origin] + after

    def window(self, window):
        first, last = (far if day is None else self.day(day) for day, far in zip(window, (-FAR, FAR), strict=True))
        return range(0) if first is None or last is None else range(first, last + 1)

    def sees(self, day):
        return self.period is not None and self.period[0] <= day <= self.period[1]

    def goes_with(self, event, near):
        if near.same_visit and (event.get("visit") is None or event.get("visit") != self.event.get("visit")):
            return False
        return event.own_end in self.window(near.ends)

    def finds(self, event, near):
        seen = near.anywhere or self.sees(event.start)
        return event.start in self.window(near.days) and seen and self.goes_with(event, near)

    def nearby(self, name, near):
        return [event for event in self.chart.events(name) if self.finds(event, near)]

    def holds(self, criterion):
        match criterion:
            case All():
                return all(map(self.holds, criterion.all))
            case AnyOf():
                return any(map(self.holds, criterion.any))
            case Not():
                return not self.holds(criterion.not_)
            case SoMany():
                most = FAR if criterion.at_most is None else criterion.at_most
                return (criterion.at_least or 0) <= sum(map(self.holds, criterion.of)) <= most
            case Compared():
                return settles(self.bounds(criterion.variable), criterion)
            case Has() if criterion.apart:
                starts = {event.start for event in self.nearby(criterion.has, criterion)}
                chains = itertools.combinations(sorted(starts), int(criterion.count.ge))
                return any(all(within(b - a, criterion.apart) for a, b in itertools.pairwise(c)) for c in chains)
            case Has():
                return within(_count(self.nearby(criterion.has, criterion), criterion.distinct), criterion.count)
        return all(self.fact(key, wanted) for key, wanted in criterion.given())

    def fact(self, key, wanted):
        event = self.event
        match key:
            case "age":
                return within(self.person.age(event.start, wanted.by_year), wanted)
            case "sex" | "race" | "ethnicity":
                return any(one in wanted for one in self.person.groups[key])
            case "date" | "end_date":
                return within(event.start if key == "date" else event.own_end, wanted, day_of)
            case "observed":
                return (
                    bool(self.observed)
                    and self.sees(event.start - wanted.before)
                    and self.sees(event.start + wanted.after)
                )
            case "gap":
                return bool(self.earlier) and within(event.start - self.earlier[-1].own_end, wanted)
            case "change":
                now = record_bounds(event, "value", wanted)
                before = [ends for other in self.earlier if (ends := record_bounds(other, "value", wanted))]
                return bool(before) and settles(_combined("subtract", now, before[-1]), wanted)
        if isinstance(wanted, tuple):
            return any(self.chart.field_is(event, key, one) for one in wanted)
        return settles(record_bounds(event, key, wanted if key == "value" else None), wanted)

    def variable(self, name):
        """A sequence's steps, or the one number that a mean takes."""
        variable = self.chart.study.variables[name]
        if isinstance(variable, Sequence):
            starts = {name: found[0].start for name in variable.sequence if (found := self.nearby(name, variable))}
            steps = [[name for name in starts if starts[name] == day] for day in sorted(set(starts.values()))]
            return " → ".join(" + ".join(step) for step in steps[: variable.first]) or None
        ends = [end for end in self.bounds(name) or () if math.isfinite(end)]
        return sum(ends) / Fraction(len(ends)) if ends else None

    def bounds(self, name):
        variable = self.chart.study.variables[name]
        match variable:
            case Own(field="age"):
                return bounds(self.person.age(self.event.start))
            case Own(field="observed_before"):
                return bounds(self.observed and self.event.start - self.observed[0])
            case Own(field="observed_after"):
                return bounds(self.observed and self.observed[1] - self.event.start)
            case Own(field="days_in_cohort"):
                return bounds(len(self.event.days))
            case Own():
                return record_bounds(self.event, variable.field, variable)
            case Arithmetic(operation=(operation, operands)):
                numbers = [self.bounds(one) if isinstance(one, str) else bounds(exact(one)) for one in operands]
                return functools.reduce(functools.partial(_combined, operation), numbers)
        return self._of_values(variable) if variable.reads_field else bounds(self._summary(variable))

    def _summary(self, summary):
        if summary.take == "days_covered":
            events = [event for event in self.chart.events(summary.of) if self.goes_with(event, summary)]
            covered = set().union(*(days(event.start, event.end) for event in events))
            return sum(day in self.window(summary.days) and (summary.anywhere or self.sees(day)) for day in covered)
        events = self.nearby(summary.of, summary)
        if summary.take == "count":
            return _count(events, summary.distinct)
        return events[0].start - self.event.start if events else None

    def _of_values(self, summary):
        by_day = {}
        for event in self.nearby(summary.of, summary):
            if ends := record_bounds(event, summary.field, summary):
                by_day.setdefault(event.start, []).append(ends)
        if not by_day:
            return None
        each, daily = [one for some in by_day.values() for one in some], [_over("mean", s) for s in by_day.values()]
        if summary.take in ("first", "last"):
            return _known(*daily[0 if summary.take == "first" else -1])
        return _known(*_over(summary.take, daily if summary.field == "value" and summary.take != "sum" else each))


def _count(events, distinct):
    if distinct is None:
        return len(events)
    return len({event.start if distinct == "days" else event.get(_DISTINCT[distinct]) for event in events} - {None})
