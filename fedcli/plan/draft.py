"""A spec as it is being written: its concept sets, its event sets, and the choices made on the way."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from fedcli.plan.parts import EARLIER, Days, Fact, Logic, Term, Test, alternatives, said
from specs.errors import NotUnderstood

Data = dict[str, Any]
_LOWER, _UPPER = ("ge", "gt", "eq"), ("le", "lt", "eq")


class Draft:
    def __init__(self) -> None:
        self.concepts: Data = {}
        self.events: Data = {}
        self.choices: list[str] = []

    def choose(self, sentence: str) -> None:
        if sentence not in self.choices:
            self.choices.append(sentence)

    def declare(self, name: str, events: Data) -> str:
        name = re.sub(r"\W+", "_", name)[:150]
        while self.events.setdefault(name, events) != events:
            name += "_2"
        return name

    def records(self, terms: Sequence[Term]) -> str:
        """The event set of any of some terms. Where all are first records, it is the first of any of them."""
        like = terms[0]
        if any(replace(term, meaning=like.meaning, history=like.history) != like for term in terms):
            return self._union([self.records([term]) for term in terms])
        name = self._union([self._table(term) for term in terms])
        if like.first:
            name = self.first(name)
        if like.dates:
            name = self.declare(f"{name} {like.dates.said}", {"of": name, "where": [like.dates.criterion()]})
        if like.given:
            name = self.declare(f"qualifying_{name}", {"of": name, "where": list(map(self.criterion, like.given))})
        return self.first(name) if like.earliest else name

    def first(self, name: str) -> str:
        return self.declare(f"first_{name}", {"of": name, "pick": "first"})

    def latest_day(self) -> str:
        """One event for each person, on their last observed day."""
        ends = self.declare("observation_ends", {"table": "observation_period", "shift": {"start": "end"}})
        return self.declare("last_observed_day", {"of": ends, "pick": "last"})

    def _union(self, sets: list[str]) -> str:
        sets = list(dict.fromkeys(sets))
        return sets[0] if len(sets) == 1 else self.declare("_or_".join(sets), {"of": sets})

    def _table(self, term: Term) -> str:
        meaning = term.meaning
        if meaning.concepts is None:
            return self.declare(meaning.key, {"table": list(meaning.tables)})
        self.concepts[meaning.key] = meaning.concepts.model_dump(mode="json", exclude_defaults=True)
        if meaning.from_vocabulary:
            self.choose(
                f"'{meaning.name}' is the sites' {meaning.tables[0]} concept {meaning.concepts.include[0].id} with "
                "its descendants; to use other codes, list them in a spec."
            )
        if meaning.tables[0] == "measurement":
            self.choose(f"Any {meaning.name} test counts, whatever its result; a threshold needs a spec.")
        return self.declare(meaning.key, {"table": list(meaning.tables), "concepts": meaning.key})

    def criterion(self, test: Test, by_index: bool = False) -> Data:
        if isinstance(test, Fact):
            if test.key == "age" and test.word:
                self.choose(f"'{test.word}' means {said(Fact('age', test.value))}; give the ages for another range.")
            return {test.key: test.value}
        terms = alternatives(test)
        if len(windows := {_window(term, by_index) for term in terms}) == 1:
            days = windows.pop()
            return {"has": self.records(terms), "anywhere": True} | ({"days": list(days)} if days else {})
        assert isinstance(test, Logic)
        parts = [self.criterion(part, by_index) for part in test.parts]
        if test.op == "not" and len(alternatives(test.parts[0])) > 1:
            self.choose(f"'{said(test)}' means none of them; write 'not both … and …' to allow one.")
        return {test.op: parts[0] if test.op == "not" else parts}

    def cohort(self, entry: str, tests: Sequence[Test], by_index: bool = False) -> Data:
        return {"entry": entry, "where": [self.criterion(test, by_index) for test in _one_age(tests)]}


def _window(term: Term, by_index: bool) -> Days | None:
    return term.days or ((EARLIER if term.history else (None, 0)) if by_index else None)


def _one_age(tests: Sequence[Test]) -> list[Test]:
    """Ages that are written out replace what a word implies: "children under 21"."""
    ages = [test for test in tests if isinstance(test, Fact) and test.key == "age"]
    written = [op for age in ages if not age.word for op in age.value]
    overruled = [op for side in (_LOWER, _UPPER) if set(side) & set(written) for op in side]
    kept: list[Test] = []
    for test in tests:
        if not (isinstance(test, Fact) and test.key == "age" and test.word):
            kept.append(test)
        elif limits := {op: years for op, years in test.value.items() if op not in overruled}:
            kept.append(Fact("age", limits, test.word))
    _check_possible([test for test in kept if isinstance(test, Fact)])
    return kept


def _check_possible(facts: list[Fact]) -> None:
    limits = [limit for fact in facts if fact.key == "age" for limit in fact.value.items()]
    youngest = max((years + (op == "gt") for op, years in limits if op in _LOWER), default=0)
    oldest = min((years - (op == "lt") for op, years in limits if op in _UPPER), default=youngest)
    others = {(fact.key, fact.value) for fact in facts if fact.key != "age"}
    if youngest > oldest or len(others) > len(dict(others)):
        raise NotUnderstood(
            f"Nobody is {' and '.join(map(said, facts))}.", "Join alternatives with 'or', or ask 'by age' or 'by sex'."
        )
