"""Valid specs that reach the whole language."""

import json
import re
from contextlib import suppress

from hypothesis import strategies as st

from specs.errors import InvalidInput
from specs.language.load import parse
from tests.interpreter.data import DAYS
from tests.interpreter.parts import AGES, SPANS, PartWriter
from tests.interpreter.world import date_of, day_of

_KINDS = ("count", "prevalence", "risk", "incidence", "survival", "distribution", "top", "baseline", "cooccurrence")


def specs():
    return st.randoms(use_true_random=False).map(lambda rng: Writer(rng).study())


def trials():
    return st.randoms(use_true_random=False).map(lambda rng: Writer(rng).trial())


def comparisons():
    return st.randoms(use_true_random=False).map(lambda rng: Writer(rng).comparison())


class Writer(PartWriter):
    def comparison(self):
        """Without matching. Its cohort is often plain, so that both arms have persons."""
        cohort, fields = self.event_set(1, entry=True)
        if not self.one_in(3):
            entry = self.named_set(0)
            cohort, fields = {"entry": entry}, self.fields[entry]
        target = self.criterion(fields, 1) if self.one_in(2) else {"age": {"ge": self.choice(AGES[2:-2])}}
        others = ({"not": target}, {"not": target}, {"not": {"all": [target, {"sex": "male"}]}})
        names = list(dict.fromkeys([self.named_set(0), self.named_set(0), "death"]))[:: self.choice((1, 1, -1))]
        split = self.choice((1, 2))
        analysis = {"kind": "compare", "target": target, "comparator": self.choice(others), "outcome": names[:split]}
        analysis |= self._survival(fields) | self.maybe(2, negative_controls=[names[split:]])
        analysis |= self.maybe(2, covariates=lambda: self._covariates(fields), on_treatment=self._on_treatment)
        by = [self.stratum(fields)[1]] if self.one_in(2) else []
        analysis |= self.maybe(3, washout=lambda: self.choice((1, 30, 365)))
        return self._declared() | {"cohort": cohort, "by": by, "analyses": [analysis]}

    def _covariates(self, fields):
        """They may not look past the index date."""
        summary = {"take": "count", "of": self.named_set(0), "days": [None, 0]}
        if self.one_in(2):
            summary |= {"take": "last", "of": self.named_set(0, ("value", "unit_concept", "concept"))} | self.unit()
        counted = {"name": "a number", "variable": self.declare_variable(summary)}
        return [self.named_set(0), counted | {"limits": self.choice(((0, 200), (1, 10)))}]

    def _on_treatment(self):
        treatments = {"target": self.named_set(0), "comparator": self.named_set(0)}
        return treatments | self.maybe(2, gap=SPANS) | {"grace": self.choice((*SPANS, 400, 400))}

    def trial(self):
        """A feasibility count, which stands alone."""
        entry, fields = "everyone", frozenset()
        if self.one_in(3):
            entry = self.named_set(0)
            fields = self.fields[entry]
        where = self.several(lambda: self._screened_on(entry, fields), 3)
        date = date_of(self.choice(DAYS) + self.choice((0, 0, 30, 200))).isoformat()
        analysis = {"kind": "feasibility", "date": date, "follow_up": self.choice((1, 10, 365))}
        analysis |= self.maybe(2, seen_within=(10, 30), target=[50], enrolling=[0.5])
        analysis |= {"entered_within": 20} if entry != "everyone" and len(where) % 2 else {}
        analysis |= {"count_only": True} if len(where) == 2 and analysis["follow_up"] == 10 else {}
        if any(line.get("name") for line in where):
            analysis["not_assessed"] = [{"line": "A line and consent", "reason": "Not recorded.", "kept": "A line"}]
        analysis |= self.maybe(2, seen_by=lambda: self.named_set(0), outcome=lambda: self.named_set(0))
        return self._declared() | {"cohort": {"entry": entry, "where": where}, "analyses": [analysis]}

    def _screened_on(self, entry, fields):
        """A criterion that does not look past the screening date."""
        for _ in range(20):
            line = self.criterion(fields, 1)
            cohort = {"entry": entry, "where": [line]}
            with suppress(InvalidInput):
                parse(self._declared() | {"cohort": cohort, "analyses": [{"kind": "feasibility"}]})
                return line
        return {"age": {"ge": 18}}

    def _declared(self):
        return {"version": 1, "concepts": self.concepts, "events": self.events, "variables": self.variables}

    def study(self):
        cohort, fields = self.event_set(2, entry=True)
        study = {"version": 1, "cohort": cohort} | self.maybe(4, period=self.period) | self.maybe(9, title=["A title"])
        if isinstance(cohort["entry"], dict) and "period" in study:
            study["period"] = {"to": max(self.date(), cohort["entry"]["date"])}
        by = dict(self.stratum(fields) for _ in range(self.choice((0, 0, 1, 1, 2))))
        analyses = [one | {"name": f"a{n}"} for n, one in enumerate(self.several(lambda: self.analysis(fields), 3))]
        for events in (cohort, *self.events.values()):
            if isinstance(events.get("entry"), dict):
                events["entry"] |= self.maybe(2, within=(2, 10, 30, 365))
        study |= self._declared() | {"by": list(by.values()), "analyses": analyses}
        return self._from_data_end(study) if self.one_in(3) else study

    def _from_data_end(self, study):
        """Its dates counted from `data_end`, which is a stated today within the data, or else their own end."""
        today = self.maybe(2, as_of=self.date)
        end = day_of(today["as_of"]) if today else max(DAYS)
        text = re.sub(r"\d{4}-\d\d-\d\d", lambda date: f"data_end{day_of(date[0]) - end:+d}d", json.dumps(study))
        return json.loads(text.replace("data_end+0d", "data_end")) | today

    def stratum(self, fields):
        """A key that no second stratum may share, and the stratum."""
        match kind := self.choice(
            ("sex", "race", "ethnicity", "calendar", "calendar", "age", "age", "variable", "groups")
        ):
            case "calendar":
                return kind, self.choice(("year", "quarter", "month"))
            case "age":
                return kind, {"age": self.rising(AGES)}
            case "variable":
                name, numbers = self.variable(fields, 0)
                return kind, {"variable": name, "cuts": self.rising(numbers)}
            case "groups":
                rules = self.several(lambda: self.criterion(fields, 1))
                return kind, {"name": "group", "groups": {f"g{n}": rule for n, rule in enumerate(rules)}}
        return kind, kind

    def analysis(self, fields):
        part = {"kind": (kind := self.choice(_KINDS))}
        if kind in ("count", "risk", "distribution"):
            part |= self.maybe(2, per=["events"], cap=(1, 2))
        if kind in ("risk", "survival", "prevalence", "incidence"):
            part["outcome"] = "death" if self.one_in(6) else self.named_set(self.choice((0, 0, 1)))
        if kind in ("prevalence", "incidence"):
            part |= self.maybe(3, period=self.period, standardise=("who2000", "europe2013", "us2000"))
        return part | getattr(self, f"_{kind}")(fields)

    def follow_up(self):
        first = self.choice((0, 1, 1, 5))
        return [first, self.choice((None, first, 5, 10, 30, 400))]

    def measure(self, fields):
        name, numbers = ("days_in_cohort", SPANS) if self.one_in(8) else self.variable(fields, 0)
        return {"variable": name, "limits": self.choice(((0, 200), (-5, 5), (1, 10)))}, numbers

    def _count(self, fields):
        return {}

    def _risk(self, fields):
        return {"days": self.follow_up()}

    def _survival(self, fields):
        first, last = self.follow_up()
        at = self.rising([day for day in (*SPANS, 400) if first <= day <= (400 if last is None else last)])
        return {"days": [first, last]} | ({} if last is not None and self.one_in(4) else {"at": at})

    def _prevalence(self, fields):
        point = {"point": True, "period": self.period()}
        point["period"]["from"] = min(self.date(), point["period"].get("to", "9"))
        return (point if self.one_in(3) else {}) | self.maybe(2, lookback=SPANS)

    def _incidence(self, fields):
        return self.maybe(2, days=self.follow_up, washout=SPANS, cap=(1, 2)) | (
            {} if self.one_in(4) else {"prior_observation": self.choice(SPANS)}
        )

    def _distribution(self, fields):
        part, numbers = self.measure(fields)
        return part | {"cuts": self.rising(numbers)}

    def _baseline(self, fields):
        def line():
            return self.measure(fields)[0] if self.one_in(2) else {"where": self.criterion(fields, 1)}

        return {"characteristics": [one | {"name": f"line {n}"} for n, one in enumerate(self.several(line))]}

    def _cooccurrence(self, fields):
        conditions = list(dict.fromkeys([*(self.named_set(self.choice((0, 0, 1))) for _ in range(3)), "death"]))
        while len(conditions) < 2:
            conditions += {self.named_set(0)} - {"death"}
        adjust = ([], ["sex"], ["visit_days"], ["follow_up", "age"])
        days = ([None, None], [None, -1], [-10, 30], [1, 400], [5, None])
        return {"conditions": conditions} | self.maybe(2, adjust=adjust, days=days)

    def _top(self, fields):
        part, needs = self.nearby(fields)
        limit = self.maybe(2, limit=(1, 2))
        if self.one_in(3):
            names = {self.named_set(0, needs): None for _ in range(3)}
            if len(names) > 1:
                sequence = part | {"sequence": list(names)} | self.maybe(2, first=(1, 2))
                return {"of": self.declare_variable(sequence)} | limit
        field = self.choice(("concept", "source_concept", "value_concept", "route", "type", "specialty"))
        return part | limit | {"field": field, "of": self.named_set(0, (*needs, field))}
