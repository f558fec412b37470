"""The data as the interpreter sees it. A day is its ordinal, and a number is an exact fraction."""

import datetime
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache

FAR = 10**7  # a day beyond any date, for an open end


def remembered(function):
    """For a function of a study's parts that is asked about each person. Hashing the parts would take as long."""
    known = {}

    def ask(*parts):
        if (key := tuple(map(id, parts))) not in known:
            known[key] = function(*parts), parts  # they are kept, so that no other object gets their ids
        return known[key][0]

    return ask


def day_of(date):
    return datetime.date.fromisoformat(str(date)).toordinal()


def date_of(day):
    return datetime.date.fromordinal(day)


@lru_cache(maxsize=10_000, typed=True)
def exact(number):
    return None if number is None else Fraction(str(number))


def days(first, last):
    return set(range(first, last + 1))


def runs(some_days):
    """The (first, last) of each unbroken stretch."""
    firsts = sorted(day for day in some_days if day - 1 not in some_days)
    lasts = sorted(day for day in some_days if day + 1 not in some_days)
    return list(zip(firsts, lasts, strict=True))


def span_of(period):
    first, last = (period.from_, period.to) if period else (None, None)
    return day_of(first) if first else -FAR, day_of(last) if last else FAR


@dataclass
class Listing:
    """A row of `person`."""

    born: tuple  # year, month and day, each of which may be missing
    groups: dict  # sex, race and ethnicity: (concept, label)
    moment: tuple | None = None  # the year, month and day of `birth_datetime`


@dataclass
class Person:
    """As recorded. `timeline.settle` adds what a study sees."""

    id: int
    listings: list
    tables: dict  # under the spec's names of tables and fields

    def period_at(self, day, death=False):
        """A death after observation has the last period before it, drawn out to its day."""
        begun = [(first, max(last, day)) for first, last in self.periods if first <= day and (day <= last or death)]
        return begun[-1] if begun else None

    def age(self, day, by_year=False):
        (year, month, day_of_month), date = self.born, date_of(day)
        if year is None:
            return None
        before_birthday = not by_year and (date.month, date.day) < (month, day_of_month)
        age = date.year - year - before_birthday
        return age if age >= 0 or by_year else None


@dataclass(frozen=True)
class Event:
    start: int
    end: int
    id: int = 0
    fields: tuple = ()  # (name, value) pairs
    entry_end: int | None = None  # in a cohort without an `exit`, where `end` is when the member leaves

    @property
    def own_end(self):
        """What a spec means by `end`."""
        return self.end if self.entry_end is None else self.entry_end

    @cached_property
    def by_name(self):
        return dict(self.fields)

    def get(self, name):
        return self.by_name[name]

    @property
    def days(self):
        return days(self.start, self.end)


def in_order(events):
    def place(event):
        of_a_death = [event.by_name.get(name) or 0 for name in ("concept", "source_concept", "type")]
        return event.start, event.id, event.end, event.own_end, of_a_death

    return sorted(set(events), key=place)
