"""Every cell of a study, as the persons in it and each one's share of its sum."""

import math
from collections import defaultdict
from functools import partial
from itertools import pairwise

from specs.analyses.feasibility import screening
from specs.language import labels
from specs.language.ends import ends_at_discharge
from specs.language.model import CALENDAR, AgeBands, Compared, Groups, VariableBands, walk
from specs.language.structure import attrition_steps, is_death, is_population, results_read
from tests.interpreter.cooccurrence import described, pair_cells
from tests.interpreter.criteria import leaves_open
from tests.interpreter.curves import risk_cells, survival_cells
from tests.interpreter.events import Chart
from tests.interpreter.feasibility import feasibility_cells
from tests.interpreter.results import bounds, converted, is_censored
from tests.interpreter.screening_day import at_site
from tests.interpreter.timeline import tracing
from tests.interpreter.world import FAR, date_of, days, exact, runs, span_of


def key(analysis, quantity, stratum):
    return analysis, quantity, tuple(sorted(stratum.items()))


class Interpretation:
    """`cells` has, for each cell that is not empty, {person: what they add to it}. `rows` is the cohort."""

    def __init__(self, study, persons, fewest=1):
        self.study = study = at_site(study, persons)
        self._traced_days, self._traced_until = tracing(persons, fewest)
        self.cells = defaultdict(lambda: defaultdict(list))
        self._units = results_read(study)
        self._described = defaultdict(dict)
        charts = [Chart(study, person) for person in persons]
        self.rows = sorted((chart.person.id, event.start, event.end) for chart in charts for event in chart.entries)
        for self.chart in charts:
            self.person = self.chart.person
            self.entries = [self.chart.anchor(event, study.cohort) for event in self.chart.entries]
            self._diagnostics()
            if screening(study):
                for analysis, quantity, stratum in feasibility_cells(self.chart):
                    self._add(analysis, quantity, stratum)
                continue
            self._attrition()
            for analysis in study.analyses:
                if analysis.kind in ("prevalence", "incidence"):
                    self._over_time(analysis)
                    continue
                if analysis.kind == "cooccurrence":
                    self._describe(analysis)
                    continue
                every = analysis.kind == "count" or getattr(analysis, "per", None) == "events"
                for entry in self.entries if every else self.entries[:1]:
                    for quantity, keys, amount in getattr(self, f"_{analysis.kind}")(analysis, entry):
                        for stratum in self._strata(entry, entry.event.start):
                            self._add(analysis.name, quantity, stratum | keys, amount)
        for (analysis, stratum), found in self._described.items():
            for quantity, keys, shares in pair_cells(analysis, found):
                for person, share in shares.items():
                    self.cells[key(analysis.name, quantity, dict(stratum) | keys)][person].append(share)

    def _describe(self, analysis):
        for entry in self.entries[:1]:
            if found := described(analysis, entry, self._last_followed(entry)):
                for stratum in self._strata(entry, entry.event.start):
                    self._described[analysis, tuple(stratum.items())][self.person.id] = found

    def _add(self, analysis, quantity, stratum, amount=1):
        self.cells[key(analysis, quantity, stratum)][self.person.id].append(amount)

    def _attrition(self):
        remaining = [*self.chart.steps, self.entries]
        for n, step in enumerate(attrition_steps(self.study)):
            if remaining[n]:
                self._add("attrition", "remaining", {"step": str(n + 1)})
            elif n and remaining[n - 1] and not isinstance(step, str):
                compared = [node for node in walk(step) if isinstance(node, Compared)]
                if all(any(leaves_open(a.bounds(c.variable), c) for c in compared) for a in remaining[n - 1]):
                    self._add("attrition", "unmeasured", {"step": str(n + 1)})

    def _diagnostics(self):
        """Of the whole table, in the first unit in which the study reads it."""
        for quantity in ("persons", *self.person.faults):
            self._add("diagnostics", quantity, {})
        for name, unit in self._units.items():
            for event in self.chart.source(self.study.events[name]):
                if event.get("value") is not None:
                    number, fault = converted(event, unit)
                    fault = fault or (is_censored(event) and "censored")
                    open_ended = fault == "censored" and any(map(math.isinf, bounds(number, event)))
                    for quantity in filter(None, ("measured", fault, open_ended and "open_ended")):
                        self._add("diagnostics", quantity, {"events": name})

    def _strata(self, entry, day):
        crossed = {labels.stratum_key(one): self._label(one, entry, day) for one in self.study.by}
        return [{}, crossed] if crossed else [{}]

    def _label(self, stratum, entry, day):
        match stratum:
            case AgeBands():
                return _age_band(self.person.age(day), stratum.age)
            case VariableBands():
                return _bin(entry.bounds(stratum.variable), stratum.cuts)
            case Groups():
                return next((name for name, rule in stratum.groups.items() if entry.holds(rule)), "other")
        return labels.calendar_label(stratum, date_of(day)) if stratum in CALENDAR else self.person.groups[stratum][1]

    def _last_followed(self, entry):
        observed = entry.period[1] if entry.period else -FAR
        return min(entry.event.end, observed, self.person.death, span_of(self.study.period)[1])

    def _last_sought(self, analysis, entry, closes):
        """A death counts as the outcome when only the end of observation came before it. In a comparison, if traced."""
        sought = is_death(self.study, analysis.outcome) and not self.study.cohort.exit
        if not (sought and entry.period and entry.event.end >= entry.period[1]):
            return self._last_followed(entry)
        last = min(closes, span_of(self.study.period)[1], FAR - 1)
        observed = (self.person.periods[-1] if analysis.kind in _OVER_TIME else entry.period)[1]
        traced = max(observed, min(observed + self._traced_days, self._traced_until))
        counts = self.person.death <= (min(traced, last) if analysis.kind == "compare" else last)
        until = self.person.death if counts else min(traced, last)
        if (outgrown := self.chart.outgrown(self.study.cohort, entry.event.end + 1, until)) is not None:
            until = min(outgrown - 1, traced)
        return until if until == self.person.death else max(until, self._last_followed(entry))

    def _fate(self, analysis, entry, last_day):
        """What happened first from the opening of the window to its last day. None if never at risk."""
        index, followed = entry.event.start, self._last_followed(entry)
        opens, closes = index + analysis.days[0], FAR if last_day is None else index + last_day
        if followed < opens:
            return None
        starts = [event.start for event in self.chart.events(analysis.outcome)]
        sought = self._last_sought(analysis, entry, closes)
        if any(opens <= start <= min(sought, closes) for start in starts):
            return "cases"
        if min(self.person.death, entry.event.end if ends_at_discharge(self.study) else FAR) <= min(sought, closes):
            return "deaths"
        return "lost" if sought < closes < FAR else "followed"

    def _count(self, analysis, entry):
        yield "members", {}, 1

    def _risk(self, analysis, entry):
        return risk_cells(analysis, partial(self._fate, analysis, entry))

    def _survival(self, analysis, entry):
        return survival_cells(analysis, partial(self._fate, analysis, entry))

    def _distribution(self, analysis, entry):
        yield "members", {}, 1
        if (value := entry.variable(analysis.variable)) is not None:
            yield from _moments(value, entry.bounds(analysis.variable), {})
            label = _bin(entry.bounds(analysis.variable), analysis.cuts)
            yield ("unbinned", {}, 1) if label == "unknown" else ("binned", {"bin": label}, 1)

    def _baseline(self, analysis, entry):
        yield "members", {}, 1
        for line in analysis.characteristics:
            if line.where and entry.holds(line.where):
                yield "cases", {"characteristic": line.name}, 1
            if line.variable and (value := entry.variable(line.variable)) is not None:
                yield from _moments(value, entry.bounds(line.variable), {"characteristic": line.name})

    def _top(self, analysis, entry):
        yield "members", {}, 1
        if analysis.of in self.study.variables:
            if pathway := entry.variable(analysis.of):
                yield "listed", {"sequence": pathway}, 1
        else:
            for concept in {event.get(analysis.field) for event in entry.nearby(analysis.of, analysis)} - {None, 0}:
                yield "listed", {"concept": str(concept)}, 1

    def _over_time(self, analysis):
        death = is_death(self.study, analysis.outcome)
        history = [one for one in self.chart.events(analysis.outcome) if death or self.person.period_at(one.start)]
        history = [(one.start, one.own_end) for one in history]
        if analysis.kind == "incidence" and not death:
            history = [(start, min(end, self.person.period_at(start)[1])) for start, end in history]
        followed = defaultdict(set)
        for entry in (self.chart.anchor(event, self.study.cohort) for event in self.chart.followed):
            for day in self._days_followed(analysis, entry):
                strata = self._strata(entry, day)
                for stratum in strata + (self._standard(strata, day) if analysis.standardise else []):
                    if not getattr(analysis, "point", False) or self._opens(analysis, stratum, day):
                        followed[tuple(stratum.items())].add(day)
        for stratum, some_days in followed.items():
            for quantity, amount in _OVER_TIME[analysis.kind](analysis, some_days, history):
                self._add(analysis.name, quantity, dict(stratum), amount)
                others = {name: label for name, label in stratum if not name.startswith("standard_")}
                if quantity == "cases" and len(others) < len(stratum) and not getattr(analysis, "point", True):
                    self._add(analysis.name, "banded_cases", others, 1)

    def _standard(self, strata, day):
        age, sex = _age_band(self.person.age(day), labels.STANDARD_AGES), self.person.groups["sex"][1]
        others = [{name: label for name, label in one.items() if name not in ("age", "sex")} for one in strata]
        return [] if "unknown" in (age, sex) else [one | {"standard_age": age, "standard_sex": sex} for one in others]

    def _interval(self, analysis):
        (first, last), (opens, closes) = span_of(analysis.period), span_of(self.study.period)
        return max(first, opens), min(last, closes)

    def _days_followed(self, analysis, entry):
        index, (opens, closes) = entry.event.start, self._interval(analysis)
        opens = max(opens, index)
        if analysis.kind == "incidence" and entry.period:
            opens = max(opens, index + analysis.days[0], entry.period[0] + analysis.prior_observation)
            closes = min(closes, FAR if analysis.days[1] is None else index + analysis.days[1])
        last = self._last_followed(entry)
        if last >= opens and (entry.period == self.person.periods[-1] or not is_population(self.study.cohort)):
            last = self._last_sought(analysis, entry, closes)
        found = days(opens, min(last, closes))
        for (_, left), (back, _) in pairwise(self.person.periods) if analysis.kind == "incidence" else ():
            if back <= self.person.death:
                found -= days(left + self._traced_days + 1, back - 1)
        return found

    def _opens(self, analysis, stratum, day):
        """Whether it is the first day of the stratum's interval."""
        if day == self._interval(analysis)[0]:
            return True
        return any(
            labels.calendar_label(unit, date_of(day - 1)) != stratum[unit] for unit in CALENDAR if unit in stratum
        )


def _prevalence(analysis, followed, history):
    yield "members", 1
    lookback = FAR if analysis.lookback is None else analysis.lookback
    if any(start <= last and end >= first - lookback for start, end in history for first, last in runs(followed)):
        yield "cases", 1


def _incidence(analysis, followed, history):
    onsets, washout = {start for start, _ in history}, FAR if analysis.washout is None else analysis.washout
    at_risk = {day for day in followed if not any(start < day <= max(start, end) + washout for start, end in history)}
    if at_risk:
        yield "members", len(at_risk)
    if at_risk & onsets:
        yield "cases", len(at_risk & onsets)


_OVER_TIME = {"prevalence": _prevalence, "incidence": _incidence}


def _moments(value, ends, keys):
    """A share of `squares` is the value itself: it is squared once it has been capped."""
    open_ended = [("open_ended", keys, 1)] * any(map(math.isinf, ends))
    return [("measured", keys, 1), ("values", keys, value), ("squares", keys, value), *open_ended]


def _age_band(age, cuts):
    return "unknown" if age is None else labels.age_labels(cuts)[sum(0 < cut <= age for cut in cuts)]


def _bin(ends, cuts):
    found = {labels.bin_labels(cuts)[sum(exact(cut) <= end for cut in cuts)] for end in ends or ()}
    return found.pop() if len(found) == 1 else "unknown"
