"""The grammar's rules for who is meant: traits, ages, and the clauses that say what people have."""

from typing import Any

from lark import Token, Tree

from fedcli.grammar import phrases
from fedcli.grammar.inspection import terms_in
from fedcli.grammar.logic import combine, negate, two_readings, with_terms
from fedcli.grammar.phrases import Verb
from fedcli.grammar.statements import statements
from fedcli.grammar.syntax import After, By, Clause, ComparisonDesign, Order, Remark, Trait, said
from fedcli.grammar.term_rules import Repeats, TermRules, comparison, negated, number, of, remarks_in, word
from specs.errors import NotUnderstood

_EXCLUDE = "Write 'excluding patients with X'. To leave codes out of a term, write a spec."


class PeopleRules(TermRules):
    def exclusion(self, children: list[Any]) -> list[Remark]:
        remarks, before = remarks_in(children), self._last
        if of(children, Tree):
            test = self._things(children)
            if before and any(term.meaning.tables == before.meaning.tables for term in terms_in(test)):
                raise two_readings(f"other kinds of {said(before)}", f"people with no {said(test)}", _EXCLUDE)
        else:
            found, loose = statements(remarks)
            if loose or not found or of(remarks, After | Order | ComparisonDesign) or any(one.main for one in found):
                raise NotUnderstood("Could not tell whom 'excluding' leaves out.", _EXCLUDE)
            test = combine("all", [one.test for one in found])
        return [Clause(negate(test), subject=True, left_out=bool(of(children, Tree))), *of(remarks, By)]

    def named(self, children: list[Any]) -> Clause:
        test = self._test(children[-1], Verb())
        return Clause(negate(test) if of(children, "NON") else test, subject=True)

    def users(self, children: list[Any]) -> Clause:
        test = self._test(children[-1], Verb(phrases.DRUG, first=bool(of(children, "NEW"))))
        return Clause(test, subject=isinstance(children[-1], Token))

    def traits(self, children: list[Any]) -> Clause:
        each = [[Trait(*fact, str(name)) for fact in phrases.TRAITS[name].items()] for name in of(children, "TRAIT")]
        return Clause(combine("any", [combine("all", facts) for facts in each]), subject=True)

    def groups(self, children: list[Any]) -> list[Remark]:
        """Reads "men and women" as either group, with the answer split between them."""
        each = {str(name): phrases.TRAITS[name] for name in of(children, "TRAIT")}
        said_first, first = next(iter(each.items()))
        differ = {key for one in each.values() for key in one | first if one.get(key) != first.get(key)}
        if len(differ) != 1 or (key := differ.pop()) == "age" or not all(key in one for one in each.values()):
            raise NotUnderstood(f"Could not place '{' '.join(children)}'.", "Join them with 'or', or ask 'by age'.")
        shared = [Trait(*fact, said_first) for fact in first.items() if fact[0] != key]
        either = combine("any", [Trait(key, one[key], name) for name, one in each.items()])
        return [By((key,)), Clause(combine("all", [*shared, either]), subject=True)]

    def helpers(self, children: list[Any]) -> list[Token]:
        return children

    def clause(self, children: list[Any]) -> list[Remark]:
        children = [one for child in children for one in (child if isinstance(child, list) else [child])]
        verb, event = word(children, "VERB"), word(children, "EVENT")
        helped = any(of(children, helper) for helper in ("HAVE", "BE", "DO"))
        if event:
            test = with_terms(self._test(phrases.EVENTS[event], Verb()), including=self._including(children))
        elif of(children, Tree):
            test = self._things(children, shared=bool(of(children, "LINK")) and not (verb or helped))
        else:
            test = self.named(children).test if isinstance(children[-1], Token) else children[-1].test
        for repeats in of(children, Repeats):
            test = repeats.of(test)
        if of(children, "PREVIOUSLY"):
            test = with_terms(test, history="previously")
        if negations := len(of(children, "NOT")) + (verb == "without"):
            test = negated(test, negations, next(iter(of(children, Tree)), None))
        tense = next((one for one in children if isinstance(one, Token) and one.type in ("HAVE", "BE", "DO")), "")
        finite = helped or event in ("die", "died") or phrases.VERBS.get(verb, Verb()).finite
        tense = (tense or (verb or event) * finite).partition(" ")[0]
        clause = Clause(
            test,
            link=word(children, "LINK"),
            verb=verb,
            noun=word(children, "NOUN"),
            relative=bool(of(children, "WHO")),
            finite=finite,
            past=tense in phrases.PAST_TENSE or tense.endswith("ed"),
            helped=helped,
            age_marked=any(age.age_marked for age in of(children, Clause)),
        )
        return [*of(children, By), clause]

    def years(self, children: list[Any]) -> int:
        if phrases.UNITS.get(word(children, "UNIT"), "y") != "y" or number(children) > 120:
            raise NotUnderstood(f"Could not place '{' '.join(children)}' as an age.", "Give ages in years, up to 120.")
        return number(children)

    def age(self, children: list[Any]) -> Clause:
        if phrase := word(children, "AGE_WORDS"):
            youngest, oldest = phrases.AGE_WORDS[phrase]
            return Clause(Trait("age", {"ge": youngest, "le": oldest}, phrase), age_marked=True)
        op = comparison(children)
        years = of(children, int)
        limits = dict(zip(("ge", "le") if len(years) == 2 else (op or "eq",), years, strict=True))
        marks = ("age", "old", "yo", "y /", "young")
        return Clause(Trait("age", limits), age_marked=any(mark in str(one) for one in children for mark in marks))
