"""Event sets and cohorts, for one person at a time."""

import itertools
from dataclasses import replace

from specs.analyses.feasibility import screening
from specs.language import structure
from specs.language.model import EVERYONE, All, Facts, OnDate
from specs.language.omop import TABLES
from specs.language.structure import anchor_fields, in_use, match_fields
from tests.interpreter import vocabulary
from tests.interpreter.criteria import Anchor, within
from tests.interpreter.data import SPECIALTIES
from tests.interpreter.results import as_reported
from tests.interpreter.timeline import NEVER
from tests.interpreter.world import FAR, Event, day_of, in_order, remembered, runs, span_of

_VOCABULARIES_USED = {"condition": ("ICD10CM",), "drug": ("NDC",)}
_NO_VALUES = {name: dict.fromkeys(table.fields) for name, table in TABLES.items()}
are_deaths, has_deaths, source_fields = map(
    remembered, (structure.are_deaths, structure.has_deaths, structure.source_fields)
)


@remembered
def _fields_read(study):
    return {field for node in in_use(study) for field in anchor_fields(node) | match_fields(node)}


class Chart:
    """One person, read through one study."""

    def __init__(self, study, person):
        self.study, self.person, self._known = study, person, {}
        self._read = _fields_read(study)
        self.steps = []  # the entries that remain after each line of the attrition table
        self.entries = self._build(study.cohort, study.period, self.steps)
        self.followed = self.entries  # by prevalence and incidence
        if study.cohort.entry == EVERYONE and study.cohort.picked == "first":
            self.followed = self._build(study.cohort.replace(pick="all"), study.period, [])

    def events(self, name):
        if name not in self._known:
            self._known[name] = self._build(self.study.events[name], None, [])
        return self._known[name]

    def anchor(self, event, events, earlier=()):
        at_death = has_deaths(self.study, events) and event.start == self.person.death
        return Anchor(self, event, earlier, at_death or are_deaths(self.study, events))

    def field_is(self, event, field, wanted):
        if isinstance(wanted, int):
            return event.get(field) == wanted
        concepts = self.study.concepts[wanted]
        return event.get(field) in vocabulary.included(concepts) | vocabulary.coded(concepts)

    def source(self, events, period=None):
        if events.entry == EVERYONE:
            return self._everyone(events, period)
        if isinstance(events.entry, OnDate):
            day = day_of(events.entry.date)
            observed = (one for one in range(day, day - events.entry.within, -1) if self.person.period_at(one))
            last = next(observed, None) if day <= min(self.person.death, span_of(period)[1]) else None
            return [Event(last, last)] if last else []
        tables = {*events.table, *vocabulary.homes(events.table, [self.study.concepts[one] for one in events.concepts])}
        found = self._once_each([event for table in tables for event in self._records(table, events)], events)
        if "death" in events.table:  # its rows are one event, unless the study reads what they differ in
            found = [replace(e, fields=tuple((k, v if k in self._read else None) for k, v in e.fields)) for e in found]
        found += [event for name in events.sources for event in self.events(name)]
        shared = sorted(source_fields(self.study, events))
        shared += ["days_taken"] * ("supply" in shared)
        return in_order(replace(event, fields=tuple((name, event.get(name)) for name in shared)) for event in found)

    def _build(self, events, period, steps):
        source = self.source(events, period)
        anchors = [self.anchor(event, events, _before(event, source[:n])) for n, event in enumerate(source)]
        steps.append(anchors)
        if events.entry and events.sources:
            steps.append(anchors := [anchor for anchor in anchors if anchor.period])
            if period:
                first, last = span_of(period)
                steps.append(anchors := [anchor for anchor in anchors if first <= anchor.event.start <= last])
        for line in events.where:
            steps.append(anchors := [anchor for anchor in anchors if anchor.holds(line)])
        found = _picked([anchor.event for anchor in anchors], events.picked)
        if events.entry:
            own = bool(events.sources and not events.exit)
            found = in_order(
                replace(event, end=self._exit(event, events), entry_end=event.own_end if own else None)
                for event in found
            )
        if events.shift:
            found = in_order(moved for event in found if (moved := self._shifted(event, events)))
        if events.episodes:
            found = self._episodes(found, events.episodes)
        for name in events.intersect:
            found = in_order(_cut(found, self._covered(name), set.intersection))
        for name in events.subtract:
            found = in_order(_cut(found, self._covered(name), set.difference))
        return found

    def _covered(self, name):
        return set().union(*(event.days for event in self.events(name)))

    def _records(self, table, events):
        visit_types = {row["id"]: row["concept"] for row in self.person.tables["visit"]}
        last = day_of(trial.date) if (trial := screening(self.study)) else FAR
        for row in (row for row in self.person.records[table] if row["start"] <= last):
            if not events.concepts or any(self._matches(row, table, name) for name in events.concepts):
                linked = {
                    "specialty": SPECIALTIES.get(row.get("provider")),
                    "visit_type": visit_types.get(row.get("visit")),
                }
                fields = tuple((_NO_VALUES[events.table[0]] | row | linked | as_reported(row)).items())
                fields += (("days_taken", _days_taken(row)),)
                yield Event(row["start"], _end(row, table, events.atlas_ends), row["id"], fields)

    def _once_each(self, found, events):
        """A code that is written as a record of each of its targets is one event, unless the study reads concepts."""
        codes = set().union(*(vocabulary.coded(self.study.concepts[name]) for name in events.concepts))
        split = {code: vocabulary.CODES[code][3] for code in codes if len(vocabulary.CODES[code][3]) > 1}
        if not split or "concept" in self._read or any("source_concept" not in _NO_VALUES[t] for t in events.table):
            return found
        parts = {(e.start, e.get("source_concept"), e.get("concept")) for e in found}
        parts = {(day, code, concept) for day, code, concept in parts if concept in split.get(code, ())}
        later = {one for one in parts if any(other[:2] == one[:2] and other[2] < one[2] for other in parts)}
        return [e for e in found if (e.start, e.get("source_concept"), e.get("concept")) not in later]

    def _matches(self, row, table, name):
        concepts = self.study.concepts[name]
        standard = vocabulary.included(concepts) | vocabulary.stand_ins(concepts, _VOCABULARIES_USED.get(table, ()))
        codes = vocabulary.coded(concepts)
        by_source = row.get("source_concept") in codes and row["concept"] not in vocabulary.excluded(concepts)
        return row["concept"] in standard | codes or by_source

    def _everyone(self, cohort, period):
        ages = _least_ages(cohort)
        before = max((observed.before for observed in _top_level(cohort.where, "observed")), default=0)
        opens, closes = span_of(period)
        entries = []
        for first, last in self.person.periods:
            if possible := range(max(first, opens), min(last, closes, self.person.death) + 1):
                ready = (day for day in possible if day - first >= before and self._old_enough(day, ages))
                entries.append(Event(day := next(ready, possible[-1]), day))
        return entries

    def _old_enough(self, day, ages):
        return self.person.born[0] is None or self._of_age(day, ages)

    def _of_age(self, day, ages):
        return all(within(self.person.age(day, age.by_year), age) for age in ages)

    def outgrown(self, cohort, first, last):
        """The first of these days on which a member of `everyone` is too old."""
        ages = _top_level(cohort.where, "age") if cohort.entry == EVERYONE else ()
        return next((day for day in range(first, last + 1) if not self._of_age(day, ages)), None) if ages else None

    def _exit(self, event, cohort):
        anchor, rule = self.anchor(event, cohort), cohort.exit
        ends = [anchor.period[1]]
        if cohort.entry == EVERYONE and (ages := _top_level(cohort.where, "age")):
            ends += [day - 1 for day in range(event.start, ends[0] + 1) if not self._of_age(day, ages)][:1]
        if rule and rule.day is not None:
            ends.append(anchor.day(rule.day))
        if rule and rule.end_of:
            spanning = [other.end for other in self.events(rule.end_of) if other.start <= event.start <= other.end]
            ends += [max(spanning)] if spanning else []
        for name in rule.censor if rule else ():
            ends += [other.start for other in self.events(name) if other.start >= event.start]
        return max(event.start, min(ends))

    def _shifted(self, event, events):
        start, end = (self.anchor(event, events).day(day) for _, day in events.shift)
        if start is None or end is None:
            return None
        if events.shift.end == "end" and event.entry_end:
            return replace(event, start=start, end=max(start, event.end), entry_end=max(start, end))
        return replace(event, start=start, end=max(start, end), entry_end=None)

    def _episodes(self, events, rule):
        if rule.stockpile:
            supplies = [dict(event.fields).get("days_taken") or len(event.days) or 1 for event in events]
            events = [replace(e, end=e.start + supply - 1) for e, supply in zip(events, supplies, strict=True)]
        if rule.anywhere:
            return _joined(events, rule, FAR)
        episodes = []
        for first, last in self.person.periods:
            seen = [event for event in events if event.start <= last and event.end >= first]
            episodes += _joined([replace(e, start=max(e.start, first), end=min(e.end, last)) for e in seen], rule, last)
        return episodes


@remembered
def _least_ages(cohort):
    ages = _top_level(cohort.where, "age")
    return [age.replace(ge=max(age.ge or 0, age.eq or 0), eq=None, le=None, lt=None) for age in ages]


def _before(event, earlier):
    """Rows of one record, such as a death with two causes, do not follow each other."""
    return [one for one in earlier if (one.start, one.id, one.end) != (event.start, event.id, event.end)]


def _joined(events, rule, last):
    episodes = []
    for previous, event in itertools.pairwise([None, *sorted(events, key=lambda one: (one.start, one.end))]):
        if episodes and (event.start == previous.start or event.start - episodes[-1].end - 1 <= rule.gap):
            open_ = episodes.pop()
            early = rule.stockpile and event.start <= open_.end
            end = open_.end + len(event.days) if early else max(open_.end, event.end)
            episodes.append(Event(open_.start, min(end, last), min(open_.id, event.id)))
        else:
            episodes.append(Event(event.start, event.end, event.id))
    return episodes


def _top_level(lines, key):
    nested = [found for line in lines if isinstance(line, All) for found in _top_level(line.all, key)]
    return nested + [getattr(line, key) for line in lines if isinstance(line, Facts) and getattr(line, key)]


def _picked(events, pick):
    if pick == "all":
        return events
    nth = {"first": 1, "last": len(events)}.get(pick, pick)
    return events[nth - 1 : nth]


def _cut(events, covered, keep):
    return [
        replace(event, start=a, end=b, entry_end=event.entry_end and min(max(event.entry_end, a), b))
        for event in events
        for a, b in runs(keep(event.days, covered))
    ]


def _end(row, table, atlas_ends):
    start, end, supply = row["start"], row["end"], row.get("supply")
    if atlas_ends:
        if table == "procedure":
            return start + 1
        return end or start + (1 if supply is None else supply)
    return max(start, min(filter(None, (end, _stopped(row))), default=start + (supply or 0) - 1))


def _stopped(row):
    return row["stopped"] if row["start"] <= row.get("stopped", 0) < NEVER else None


def _days_taken(row):
    return min(max(row.get("supply") or 0, 0), (_stopped(row) or FAR) - row["start"] + 1)
