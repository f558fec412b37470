"""Criteria and variables, about one anchor event of one person."""

import datetime
import functools
import itertools
import operator
from statistics import mean

from specs.model import All, AnyOf, Arithmetic, Compared, Has, Not, Own, Sequence, SoMany, offset
from tests.interpreter.results import converted
from tests.interpreter.world import FAR, day_of, days, exact

_ARITHMETIC = {"add": operator.add, "subtract": operator.sub, "multiply": operator.mul, "divide": operator.truediv}
_DISTINCT = {"concepts": "concept", "visits": "visit"}


def within(number, limits, read=exact):
    return number is not None and all(getattr(operator, name)(number, read(limit)) for name, limit in limits.limits())


def record_number(event, field, unit=None):
    if field == "value":
        return converted(event, unit)[0]
    if field == "length":
        return event.end - event.start + 1
    if field in ("times_high", "times_low"):
        value, edge = event.get("value"), event.get(field.replace("times", "range"))
        return value / edge if value is not None and edge else None
    number = event.get(field)
    return None if field == "supply" and (number or 0) < 1 else number


class Anchor:
    """`chart` holds the person's event sets, and `earlier` the events before this one in its source."""

    def __init__(self, chart, event, earlier=()):
        self.chart, self.person, self.event, self.earlier = chart, chart.person, event, earlier
        self.period = self.person.period_at(event.start)

    def day(self, written):
        """None if it counts from an observation period that the anchor does not have."""
        if isinstance(written, datetime.date):
            return day_of(written)
        origin, after = offset(written)
        first, last = self.period or (None, None)
        origins = {
            "start": self.event.start,
            "end": self.event.end,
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
        return event.end in self.window(near.ends)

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
                return within(self.variable(criterion.variable), criterion)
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
                return within(event.start if key == "date" else event.end, wanted, day_of)
            case "observed":
                return self.sees(event.start - wanted.before) and self.sees(event.start + wanted.after)
            case "gap":
                return bool(self.earlier) and within(event.start - self.earlier[-1].end, wanted)
            case "change":
                now = converted(event, wanted)[0]
                before = [value for other in self.earlier if (value := converted(other, wanted)[0]) is not None]
                return now is not None and bool(before) and within(now - before[-1], wanted)
        if isinstance(wanted, tuple):
            return any(self.chart.field_is(event, key, one) for one in wanted)
        return within(record_number(event, key, wanted), wanted)

    def variable(self, name):
        variable = self.chart.study.variables[name]
        match variable:
            case Own(field="age"):
                return self.person.age(self.event.start)
            case Own(field="observed_before"):
                return self.period and self.event.start - self.period[0]
            case Own(field="observed_after"):
                return self.period and self.period[1] - self.event.start
            case Own():
                return record_number(self.event, variable.field, variable)
            case Arithmetic():
                return self._arithmetic(*variable.operation)
            case Sequence():
                starts = {name: found[0].start for name in variable.sequence if (found := self.nearby(name, variable))}
                steps = [[name for name in starts if starts[name] == day] for day in sorted(set(starts.values()))]
                return " → ".join(" + ".join(step) for step in steps[: variable.first]) or None
        return self._summary(variable)

    def _arithmetic(self, operation, operands):
        numbers = [exact(self.variable(one) if isinstance(one, str) else one) for one in operands]
        if None in numbers or (operation == "divide" and 0 in numbers[1:]):
            return None
        result = functools.reduce(_ARITHMETIC[operation], numbers)
        return result if abs(result) <= 10**100 else None

    def _summary(self, summary):
        if summary.take == "days_covered":
            events = [event for event in self.chart.events(summary.of) if self.goes_with(event, summary)]
            covered = set().union(*(days(event.start, event.end) for event in events))
            return sum(day in self.window(summary.days) and (summary.anywhere or self.sees(day)) for day in covered)
        events = self.nearby(summary.of, summary)
        if summary.take == "count":
            return _count(events, summary.distinct)
        if summary.take == "days_to_first":
            return events[0].start - self.event.start if events else None
        by_day = {}
        for event in events:
            if (number := record_number(event, summary.field, summary)) is not None:
                by_day.setdefault(event.start, []).append(exact(number))
        each, daily = [number for some in by_day.values() for number in some], [*map(mean, by_day.values())]
        if not each:
            return None
        if summary.take in ("first", "last"):
            return daily[0 if summary.take == "first" else -1]
        if summary.take == "sum":
            return sum(each)
        return {"min": min, "max": max, "mean": mean}[summary.take](daily if summary.field == "value" else each)


def _count(events, distinct):
    if distinct is None:
        return len(events)
    return len({event.start if distinct == "days" else event.get(_DISTINCT[distinct]) for event in events} - {None})
