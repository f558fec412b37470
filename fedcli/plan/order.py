"""Puts a question's records in order, where it has no follow-up to do so: "had a stroke with no prior stroke"."""

from dataclasses import replace

from fedcli.plan.draft import Draft
from fedcli.plan.logic import Statement, combine, conjuncts, is_op
from fedcli.plan.parts import EARLIER, Clause, Logic, Term, Test, alternatives, names, said, terms_in, with_terms
from specs.errors import NotUnderstood


def place_history(draft: Draft, found: list[Statement], keep_people: bool) -> None:
    """A history comes before the one other event named. With `keep_people`, it also stays to describe a denominator."""
    tests = [(statement, test) for statement in found for test in conjuncts([statement])]
    earlier = [(statement, test) for statement, test in tests if any(term.history for term in terms_in(test))]
    others = [pair for pair in tests if pair not in earlier and terms_in(pair[1]) and not is_op(pair[1], "not")]
    if not earlier or not others or _all_states(found):
        return
    others = [pair for pair in others if pair[0].main] or others
    others = [pair for pair in others if any(term.dates or term.first for term in terms_in(pair[1]))] or others
    (statement, event), history = others[0], [test for _, test in earlier]
    if len(others) > 1 or not (events := alternatives(event)) or not all(term.history for term in terms_in(*history)):
        raise NotUnderstood(
            f"Could not tell which event {said(history[0])} comes before.",
            "Name one event, as in 'had a stroke with no prior stroke', or leave out 'history of' and 'prior'.",
        )
    if not statement.main and any(one.main for one, _ in earlier):
        index = first_of(events, (1, None))
        for one, test in earlier:
            one.change(terms_in(test), given=(index,))
        draft.choose(f"A history counts only before the first record of {names(events)}; 'have X' allows any order.")
        return
    statement.change(events, given=tuple(with_terms(test, days=EARLIER) for test in history))
    for one, test in earlier:
        if not keep_people or one is statement:
            _drop(one, test)
        elif not alternatives(test):
            raise NotUnderstood(f"Could not tell on which day '{said(test)}' holds.", "Ask for a risk or an incidence.")
    draft.choose(f"A history is taken on the day before a record of {names(events)}; 'have X' allows any order.")


def first_of(events: list[Term], days: tuple[int | None, int | None]) -> Test:
    """The first of some records lies within so many days."""
    terms = tuple(replace(term, days=days, earliest=not term.first) for term in events)
    return terms[0] if len(terms) == 1 else Logic("any", terms)


def _all_states(found: list[Statement]) -> bool:
    """In "patients with diabetes have a history of stroke", nothing happens for the history to precede."""
    clauses = [clause for statement in found for clause in statement.clauses]
    return not any(clause.past for clause in clauses) and all(
        "history" in term.history if term.history else _is_state(term)
        for term in terms_in(*(clause.test for clause in clauses))
    )


def _is_state(term: Term) -> bool:
    return term.meaning.tables[0] == "condition" and not (term.dates or term.first)


def _drop(statement: Statement, test: Test) -> None:
    rest = [one for one in conjuncts([statement]) if one != test]
    opening: Clause = statement.clauses[0]
    statement.clauses = [replace(opening, test=combine("all", rest))]
