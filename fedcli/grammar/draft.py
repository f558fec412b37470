"""A spec as it is being written: its concept sets, its event sets, and the choices made on the way."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from fedcli.grammar.logic import alternatives, is_op, with_terms
from fedcli.grammar.pieces import Unclear
from fedcli.grammar.sentences import names, said, threshold
from fedcli.grammar.syntax import Dates, Days, Logic, Term, Test, Threshold, Trait

WASHOUT_DAYS = 365  # observed before a first record, for it to be new
GAP_DAYS = 30  # without a supply, within one course
SWITCH_DAYS = 90

Data = dict[str, Any]
_LOWER, _UPPER = ("ge", "gt", "eq"), ("le", "lt", "eq")


class Draft:
    def __init__(self) -> None:
        self.concepts: Data = {}
        self.events: Data = {}
        self.variables: Data = {}
        self.choices: list[str] = []
        self.used: list[Term] = []
        self.present = False  # the cohort is of today's patients
        self.period: Dates | None = None  # of the study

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
        terms = sorted(terms, key=said)
        like = terms[0]
        differ = any(replace(term, meaning=like.meaning, when=like.when) != like for term in terms)
        illnesses = like.first and like.course == "lasting"  # each has its own first diagnosis
        if differ or (len(terms) > 1 and (like.result or like.times > 1 or illnesses)):
            return self._union([self.records([term]) for term in terms])
        name = self._union([self._table(term) for term in terms])
        if like.including:
            self.choose(
                "A visit is for whatever was recorded from its first day to its last, whatever its main reason."
            )
            during = self.criterion(with_terms(like.including, days=(0, "end")))
            name = self._filtered(name, f"with {said(like.including)}", during)
        if like.result and not like.latest:
            limits = dict(like.result.limits) | ({"unit": like.result.unit} if like.result.unit else {})
            label = f"{like.meaning.name} {threshold(like.result)}"
            name = self._filtered(name, _label(like.result), {like.result.field: limits}, name=label)
        name = self._changed(name, like) if like.change else self.courses(name) if like.in_courses else name
        if like.lasted:  # a stay of 7 days covers 8
            days = like.lasted + 1 if like.table == "visit" else like.lasted
            name = self._filtered(name, f"of {like.lasted} days", {"length": {"ge": days}})
        if like.is_first:
            name = self.new(name) if like.new else self.first(name)
        if like.dates:
            label = self.events[name].get("name") or " or ".join(one.meaning.name for one in terms)
            plain = not (like.is_first or like.including or like.change or like.in_courses)
            named = {"name": f"{label} {like.dates.said}"[:1000]} if plain else {}
            name = self._filtered(name, like.dates.said, like.dates.criterion(like.reaching), **named)
        if like.earliest and like.course == "lasting":
            name = self.first(name)
        if like.given:
            name = self._filtered(name, like.timed, *map(self.criterion, like.given), name=names(terms)[:1000])
        if like.result and like.latest:
            name = self._filtered(name, f"latest {_label(like.result)}", self._latest(name, like, like.result, None))
        if like.times > 1:
            name = self._filtered(name, f"{like.times} times", self._repeated(name, like, (None, 0)))
        return self.first(name) if like.earliest and like.course != "lasting" else name

    def first(self, name: str) -> str:
        return self.declare(f"first_{name}", {"of": name, "pick": "first"})

    def new(self, name: str) -> str:
        self.choose(f"New means a person's first record, after at least {WASHOUT_DAYS} days of observation.")
        return self.declare(f"new_{name}", {"of": self.first(name), "where": [{"observed": {"before": WASHOUT_DAYS}}]})

    def courses(self, name: str) -> str:
        self.choose(f"A course lasts as long as its supply, and goes on through gaps of up to {GAP_DAYS} days.")
        return self.declare(f"course_of_{name}", {"of": name, "episodes": {"gap": GAP_DAYS}})

    def _changed(self, name: str, term: Term) -> str:
        """The end of a stay or a first course, or a switch. The end of observation is never taken for either."""
        if term.table == "visit":
            return self.declare(f"end_of_{name}", {"of": name, "shift": {"start": "end"}})
        if term.change == "stop":
            self.choose(f"Stopping is the end of a first course, in those then observed and alive for {GAP_DAYS} days.")
            ends = self.declare(
                f"last_day_of_{name}", {"of": self.first(self.courses(name)), "shift": {"start": "end"}}
            )
            observed, alive = {"observed": {"after": GAP_DAYS}}, self._alive(GAP_DAYS) | {"optional": True}
            return self._filtered(ends, "stopped", observed, alive, name=f"stopping {term.meaning.name}")
        if not (term.replaces and alternatives(term.replaces)):
            raise Unclear("Could not tell which drug is switched from.", "Write 'switched from X to Y'.")
        old = self.records([Term(one.meaning) for one in alternatives(term.replaces)])
        self.choose(
            f"A switch is a first record of the new drug, with a supply of the old one in the {SWITCH_DAYS} days "
            f"before and no new record of it in the {SWITCH_DAYS} days after."
        )
        before = {"has": old} | _nearby((None, -1), (-SWITCH_DAYS, None))
        after = {"not": {"has": old} | _nearby((1, SWITCH_DAYS))}
        return self._filtered(self.first(name), f"from {old}", before, after, name=f"a switch to {term.meaning.name}")

    def _alive(self, day: int) -> Data:
        return {"not": {"has": self.declare("death", {"table": ["death"]})} | _nearby((None, day))}

    def _filtered(self, source: str, how: str, *where: Data, **more: str) -> str:
        return self.declare(f"{source} {how}", {"of": source, "where": list(where), **more})

    def _latest(self, name: str, term: Term, result: Threshold, days: Days | None) -> Data:
        variable = {"take": "last", "of": name, "field": result.field, "unit": result.unit}
        variable |= {"name": f"latest {term.meaning.name}"} | _nearby(days)
        return {"variable": self.variable(f"latest_{name}", variable), **dict(result.limits)}

    def _repeated(self, name: str, term: Term, days: Days | None) -> Data:
        self.choose(
            f"At least {term.times} of {said(term)} means records on {term.times} different days, "
            "which may belong to one episode; a spec's `apart` spaces them."
        )
        return {"has": name, "count": {"ge": term.times}, "distinct": "days"} | _nearby(days)

    def _union(self, sets: list[str]) -> str:
        sets = list(dict.fromkeys(sets))
        return sets[0] if len(sets) == 1 else self.declare("_or_".join(sets), {"of": sets})

    def _table(self, term: Term) -> str:
        meaning = term.meaning
        self.used.append(term)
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
        if term.result:
            which = "The latest result of the past 2 years" if term.latest and term.days else "Any result"
            which = "The latest result" if term.latest and term.dates else which
            self.choose(f"{which} of {meaning.name} counts. A person with none does not meet its threshold.")
        return self.declare(meaning.key, {"table": list(meaning.tables), "concepts": meaning.key})

    def _saved_cohort(self, key: str, parts: dict[str, Data]) -> str:
        written = {section: {name: node.as_data() for name, node in nodes.items()} for section, nodes in parts.items()}
        cohort = written["events"].pop(key)
        for section, nodes in written.items():
            self.definitions()[section].update(nodes)
        return self.declare(key, cohort)

    def criterion(self, test: Test) -> Data:
        if isinstance(test, Trait):
            if test.key == "age" and test.word:
                self.choose(f"'{test.word}' means {said(test)}; give the ages for another range.")
            if test.key == "alive":
                return self._alive(0)
            return {test.key: test.value}
        terms = alternatives(test)
        if isinstance(test, Term) and test.days:
            if test.result and test.latest:
                self._table(test)
                return self._latest(self.records([replace(test, result=None)]), test, test.result, test.days)
            if test.times > 1:
                return self._repeated(self.records([replace(test, times=1)]), test, test.days)
        windows = {(term.days, term.ends) for term in terms}
        spanning = any(term.days and ((term.latest and term.result) or term.times > 1) for term in terms)
        if len(windows) == 1 and not spanning:
            return {"has": self.records(terms)} | _nearby(*windows.pop())
        assert isinstance(test, Logic)
        parts = [self.criterion(part) for part in sorted(test.parts, key=said)]
        if test.op == "not":
            self.choose("'Not' means that the site holds no such record, which does not prove absence.")
        if test.op == "at_least":
            return {"at_least": test.least, "of": parts}
        return {test.op: parts[0] if test.op == "not" else parts}

    def cohort(self, entry: str | Data, tests: Sequence[Test]) -> Data:
        """Traits come first in the attrition. The living need no test for being alive."""
        tests = [test for test in tests if isinstance(entry, str) or test != Trait("alive", "")]
        ordered = sorted(tests, key=lambda test: (not isinstance(test, Trait), is_op(test, "not"), said(test)))
        return {"entry": entry, "where": [self.criterion(test) for test in ordered]}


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


def one_age(tests: Sequence[Test]) -> list[Test]:
    """One test for all ages. Those that are written out replace what a word implies: "children under 21"."""
    ages = [test for test in tests if isinstance(test, Trait) and test.key == "age"]
    ages.sort(key=lambda age: not age.word)
    limits: dict[str, int] = {}
    words = [age.word for age in ages if age.word]
    for age in ages:
        for op, years in age.value.items():
            side = _LOWER if op in _LOWER else _UPPER
            held = {other: n for other, n in limits.items() if other in side or op == "eq"}
            tighter = all((years > n) == (op in _LOWER) for n in held.values())
            if tighter or (words and not age.word):
                limits = {other: n for other, n in limits.items() if other not in held} | {op: years}
    inclusive = {"gt": ("ge", 1), "lt": ("le", -1)}
    whole = {}
    for op, years in sorted(limits.items()):
        bound, step = inclusive.get(op, (op, 0))
        whole[bound] = years + step
    kept = [test for test in tests if test not in ages]
    if ages:
        kept.append(Trait("age", whole, words[0] if len(ages) == len(words) == 1 else ""))
    _check_possible([test for test in kept if isinstance(test, Trait)])
    return kept


def _check_possible(facts: list[Trait]) -> None:
    limits = [limit for fact in facts if fact.key == "age" for limit in fact.value.items()]
    youngest = max((years + (op == "gt") for op, years in limits if op in _LOWER), default=0)
    oldest = min((years - (op == "lt") for op, years in limits if op in _UPPER), default=youngest)
    others = {(fact.key, fact.value) for fact in facts if fact.key != "age"}
    if youngest > oldest or len(others) > len(dict(others)):
        instead = "Join alternatives with 'or', or ask 'by age' or 'by sex'."
        raise Unclear("Nobody has all the ages and traits that are named.", instead)
