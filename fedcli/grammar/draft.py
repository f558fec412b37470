"""A spec as it is being written: its concept sets, its event sets, and the choices made on the way."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from fedcli.grammar.inspection import alternatives
from fedcli.grammar.logic import with_terms
from fedcli.grammar.syntax import EARLIER, Days, Logic, Term, Test, Threshold, Trait, names, said
from specs.errors import NotUnderstood

Data = dict[str, Any]
_LOWER, _UPPER = ("ge", "gt", "eq"), ("le", "lt", "eq")


class Draft:
    def __init__(self) -> None:
        self.concepts: Data = {}
        self.events: Data = {}
        self.variables: Data = {}
        self.choices: list[str] = []

    def definitions(self) -> Data:
        return {"concepts": self.concepts, "events": self.events, "variables": self.variables}

    def choose(self, sentence: str) -> None:
        if sentence not in self.choices:
            self.choices.append(sentence)

    def declare(self, name: str, events: Data) -> str:
        return declare_in(self.events, name, events)

    def variable(self, name: str, variable: Data) -> str:
        return declare_in(self.variables, name, variable)

    def records(self, terms: Sequence[Term]) -> str:
        """The event set of any of some terms. Where all are first records, it is the first of any of them."""
        like = terms[0]
        differ = any(replace(term, meaning=like.meaning, history=like.history) != like for term in terms)
        if differ or (len(terms) > 1 and (like.result or like.times > 1)):
            return self._union([self.records([term]) for term in terms])
        name = self._union([self._table(term) for term in terms])
        if like.including:
            self.choose("A visit includes what was recorded from its first day to its last, whatever its main reason.")
            during = self.criterion(with_terms(like.including, days=(0, "end")))
            name = self._filtered(name, f"with {said(like.including)}", during)
        if like.result and not like.latest:
            limits = dict(like.result.limits) | ({"unit": like.result.unit} if like.result.unit else {})
            label = f"{like.meaning.name} {like.result}"
            name = self._filtered(name, _label(like.result), {like.result.field: limits}, name=label)
        if like.first:
            name = self.first(name)
        if like.dates:
            name = self._filtered(name, like.dates.said, like.dates.criterion())
        if like.given:
            name = self._filtered(name, like.when, *map(self.criterion, like.given), name=names(list(terms)))
        if like.result and like.latest:
            name = self._filtered(name, f"latest {_label(like.result)}", self._latest(name, like.result, None))
        if like.times > 1:
            name = self._filtered(name, f"{like.times} times", self._repeated(name, like, (None, 0)))
        return self.first(name) if like.earliest else name

    def _filtered(self, source: str, how: str, *where: Data, **more: str) -> str:
        return self.declare(f"{source} {how}", {"of": source, "where": list(where), **more})

    def _latest(self, name: str, result: Threshold, days: Days | None) -> Data:
        variable = {"take": "last", "of": name, "field": result.field, "unit": result.unit} | _nearby(days)
        return {"variable": self.variable(f"latest_{name}", variable), **dict(result.limits)}

    def _repeated(self, name: str, term: Term, days: Days | None) -> Data:
        self.choose(
            f"At least {term.times} of {said(term)} means records on {term.times} different days, "
            "which may belong to one episode; a spec's `apart` spaces them."
        )
        return {"has": name, "count": {"ge": term.times}, "distinct": "days"} | _nearby(days)

    def first(self, name: str) -> str:
        return self.declare(f"first_{name}", {"of": name, "pick": "first"})

    def latest_day(self) -> str:
        """One event for each person, on the last day on which they were alive and observed."""
        ends = self.declare("observation_ends", {"table": "observation_period", "shift": {"start": "end"}})
        last = self.declare("final_observation_end", {"of": ends, "pick": "last"})
        death = self.declare("death", {"table": ["death"]})
        return self.declare("last_observed_day", {"of": [last, death], "pick": "first"})

    def _union(self, sets: list[str]) -> str:
        sets = list(dict.fromkeys(sets))
        return sets[0] if len(sets) == 1 else self.declare("_or_".join(sets), {"of": sets})

    def _table(self, term: Term) -> str:
        meaning = term.meaning
        if meaning.concepts is None:
            return self.declare(meaning.key, {"table": list(meaning.tables)})
        if meaning.origin:
            self.choose(meaning.origin)
        if meaning.parts:
            return self._saved_cohort(meaning.key, meaning.parts)
        self.concepts[meaning.key] = meaning.concepts.as_data()
        if meaning.concepts.codes:
            self.choose(f"Only the listed codes count for {meaning.name}; an ICD code includes the longer ones in it.")
        if term.result and term.result.assumed:
            self.choose(f"The threshold on {meaning.name} is taken in {term.result.unit}; write a unit for another.")
        if term.result and not term.latest:
            self.choose(f"One result of {said(term)} counts; write 'latest' to compare only the last.")
        if term.result:
            self.choose(f"A person with no usable {meaning.name} result does not meet its threshold.")
        return self.declare(meaning.key, {"table": list(meaning.tables), "concepts": meaning.key})

    def _saved_cohort(self, key: str, parts: dict[str, Data]) -> str:
        written = {section: {name: node.as_data() for name, node in nodes.items()} for section, nodes in parts.items()}
        cohort = written["events"].pop(key)
        for section, nodes in written.items():
            self.definitions()[section].update(nodes)
        return self.declare(key, cohort)

    def criterion(self, test: Test, by_index: bool = False) -> Data:
        if isinstance(test, Trait):
            if test.key == "age" and test.word:
                self.choose(f"'{test.word}' means {said(Trait('age', test.value))}; give the ages for another range.")
            return self._active() if test.key == "active" else {test.key: test.value}
        terms = alternatives(test)
        if isinstance(test, Term) and (days := _window(test, by_index)):
            if test.result and test.latest:
                self._table(test)
                return self._latest(self.records([replace(test, result=None)]), test.result, days)
            if test.times > 1:
                return self._repeated(self.records([replace(test, times=1)]), test, days)
        windows = {(_window(term, by_index), term.ends) for term in terms}
        if len(windows) == 1 and not any(_window(term, by_index) and (term.latest or term.times > 1) for term in terms):
            return {"has": self.records(terms)} | _nearby(*windows.pop())
        assert isinstance(test, Logic)
        parts = [self.criterion(part, by_index) for part in test.parts]
        if test.op == "not" and len(alternatives(test.parts[0])) > 1:
            self.choose(f"'{said(test)}' means none of them; write 'not both … and …' to allow one.")
        if test.op == "at_least":
            return {"at_least": test.least, "of": parts}
        return {test.op: parts[0] if test.op == "not" else parts}

    def _active(self) -> Data:
        self.choose("'Active' means observed on some day of the past year.")
        recent = [{"date": {"le": "today"}, "end_date": {"gt": "today-1y"}}]
        return {"has": self.declare("recent_observation", {"table": "observation_period", "where": recent})} | _nearby()

    def cohort(self, entry: str, tests: Sequence[Test], by_index: bool = False) -> Data:
        return {"entry": entry, "where": [self.criterion(test, by_index) for test in _one_age(tests)]}


def declare_in(section: Data, name: str, definition: Data) -> str:
    name = re.sub(r"\W+", "_", name)[:150]
    while section.setdefault(name, definition) != definition:
        name += "_2"
    return name


def _label(result: Threshold) -> str:
    words = {"gt": "over", "ge": "from", "lt": "under", "le": "up to"}
    return " ".join(f"{words[op]} {number:g}" for op, number in result.limits)


def _nearby(days: Days | None = None, ends: Days | None = None) -> Data:
    return {"anywhere": True} | {key: list(window) for key, window in (("days", days), ("ends", ends)) if window}


def _window(term: Term, by_index: bool) -> Days | None:
    return term.days or ((EARLIER if term.history else (None, 0)) if by_index else None)


def _one_age(tests: Sequence[Test]) -> list[Test]:
    """Ages that are written out replace what a word implies: "children under 21"."""
    ages = [test for test in tests if isinstance(test, Trait) and test.key == "age"]
    written = [op for age in ages if not age.word for op in age.value]
    overruled = [op for side in (_LOWER, _UPPER) if set(side) & set(written) for op in side]
    kept: list[Test] = []
    for test in tests:
        if not (isinstance(test, Trait) and test.key == "age" and test.word):
            kept.append(test)
        elif limits := {op: years for op, years in test.value.items() if op not in overruled}:
            kept.append(Trait("age", limits, test.word))
    _check_possible([test for test in kept if isinstance(test, Trait)])
    return kept


def _check_possible(facts: list[Trait]) -> None:
    limits = [limit for fact in facts if fact.key == "age" for limit in fact.value.items()]
    youngest = max((years + (op == "gt") for op, years in limits if op in _LOWER), default=0)
    oldest = min((years - (op == "lt") for op, years in limits if op in _UPPER), default=youngest)
    others = {(fact.key, fact.value) for fact in facts if fact.key != "age"}
    if youngest > oldest or len(others) > len(dict(others)):
        raise NotUnderstood(
            f"Nobody is {' and '.join(map(said, facts))}.", "Join alternatives with 'or', or ask 'by age' or 'by sex'."
        )
