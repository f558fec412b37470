"""Puts a question's records in order, where it has no follow-up to do so: "had a stroke with no prior stroke"."""

from dataclasses import replace

from fedcli.grammar.dates import days_in
from fedcli.grammar.draft import Draft
from fedcli.grammar.inspection import alternatives, overlap, single_records, terms_in
from fedcli.grammar.logic import combine, is_op, with_terms
from fedcli.grammar.statements import Assertion, conjuncts
from fedcli.grammar.syntax import EARLIER, After, Clause, Dates, Order, Question, Remark, Term, Test, Trait, names, said
from specs.errors import NotUnderstood


def place_history(draft: Draft, found: list[Assertion], keep_people: bool) -> None:
    """Dates "a history of X" before the other event named. With `keep_people`, it also still describes the people."""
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
        index = _first_of(events, 1, None)
        for one, test in earlier:
            one.change(terms_in(test), given=(index,), when=f"before {names(events)}")
        draft.choose(f"A history counts only before the first record of {names(events)}; 'have X' allows any order.")
        return
    if any(term.given for term in events):
        raise NotUnderstood("Could not place both a history and an order of events.", "Keep one, or write a spec.")
    given = tuple(with_terms(test, days=EARLIER) for test in history)
    statement.change(events, given=given, when=f"with a history of {' and '.join(map(said, history))}")
    for one, test in earlier:
        if not keep_people or one is statement:
            rest = [other for other in conjuncts([one]) if other != test]
            one.clauses = [replace(one.clauses[0], test=combine("all", rest))]
        elif not alternatives(test):
            raise NotUnderstood(f"Could not tell on which day '{said(test)}' holds.", "Ask for a risk or an incidence.")
    draft.choose(f"A history is taken on the day before a record of {names(events)}; 'have X' allows any order.")


def place_order(draft: Draft, question: Question) -> Question:
    """Gives "before X", "while taking X" and an "after X" with no window to the clause that they follow."""
    question = replace(question, remarks=_with_spans(question.remarks))
    follows_up = any(isinstance(one, After) and one.duration for one in question.all_remarks)
    plain = question.kind in ("count", "share") and not follows_up
    clauses = [one for one in question.all_remarks if isinstance(one, Clause)]
    anchors: list[Remark] = []

    def placed(remarks: list[Remark]) -> list[Remark]:
        kept: list[Remark] = []
        for n, one in enumerate(remarks):
            if not (isinstance(one, Order) or (plain and isinstance(one, After))):
                kept.append(one)
                continue
            order = one if isinstance(one, Order) else Order("after", one)
            at = len(kept) - 1 - any(isinstance(last, Dates) for last in kept[-1:])
            clause = _clause_before(order, kept[: at + 1], remarks[n + 1 :], plain)
            if isinstance(age := order.anchor.test, Trait) and not order.anchor.duration:
                kept[at] = replace(clause, test=with_terms(clause.test, given=(age,), when=f"at {said(age)}"))
                continue
            named = [other.test for other in clauses if other is not clause]
            events = pointed_at(order.anchor, named)
            if not any(same_events(events, alternatives(test)) for test in named):
                anchors.append(Clause(combine("any", events), subject=True))
            given, when = (_relation(draft, order, terms_in(clause.test), events),), f"{order.word} {names(events)}"
            kept[at] = replace(clause, test=with_terms(clause.test, given=given, when=when, history=""))
        return kept

    front, remarks = placed(question.front), placed(question.remarks)
    return replace(question, front=anchors + front, remarks=remarks)


def _with_spans(remarks: list[Remark]) -> list[Remark]:
    """In "within a year before X", the window belongs to the order."""
    joined: list[Remark] = []
    for one in remarks:
        span = joined[-1] if joined else None
        if isinstance(one, Order) and one.word == "before" and isinstance(span, After) and span == After(span.duration):
            joined[-1] = Order(one.word, replace(one.anchor, duration=span.duration))
        else:
            joined.append(one)
    return joined


def _clause_before(order: Order, before: list[Remark], rest: list[Remark], plain: bool) -> Clause:
    clause = before[-1] if before else None
    if (
        not (plain and isinstance(clause, Clause) and terms_in(clause.test))
        or clause.subject
        or any(term.given for term in terms_in(clause.test))
        or (order.word != "while" and any(isinstance(one, Dates) for one in rest[:1]))
        or (clause.link and any(isinstance(one, Clause) and terms_in(one.test) for one in before[-2:-1]))
    ):
        raise NotUnderstood(
            f"Could not tell what '{order.word} …' applies to.",
            f"In a count or a proportion, put it last, after one clause: 'had X {order.word} …'.",
        )
    return clause


def same_events(some: list[Term], others: list[Term]) -> bool:
    def kinds(terms: list[Term]) -> set[tuple[str, str]]:
        return {(term.meaning.key, said(term.including) if term.including else "") for term in terms}

    return kinds(some) == kinds(others)


def pointed_at(anchor: After, named: list[Test]) -> list[Term]:
    """The event that an anchor names, or points back at: "before diagnosis"."""
    options = [terms for terms in map(alternatives, named) if terms]
    if anchor.test:
        events = alternatives(anchor.test)
        options = [terms for terms in options if same_events(terms, events) and any(t.dates for t in terms)] or [events]
    else:
        options = [terms for terms in options if all(term.table in anchor.tables for term in terms)]
    if len(options) != 1 or not options[0]:
        raise NotUnderstood("Could not tell which one event is meant.", "Name it, as in 'before a diagnosis of gout'.")
    return single_records(options[0], "an order of events")


def _relation(draft: Draft, order: Order, terms: list[Term], events: list[Term]) -> Test:
    what, anchor = names(terms), names(events)
    if order.word == "while":
        if any(term.table != "drug" for term in events):
            raise NotUnderstood(f"Could not place 'while' before {anchor}.", "It goes with a drug: 'while taking X'.")
        draft.choose(f"A record of {what} counts on a day that a record of {anchor} covers, with no grace period.")
        return with_terms(combine("any", events), first=False, days=(None, 0), ends=(0, None))
    if overlap(terms, events) and not any(term.result for term in terms + events):
        raise NotUnderstood(f"Could not tell one {what} from a repeated record of it.", "A recurrence needs a spec.")
    span = days_in(order.anchor.duration) if order.anchor.duration else None
    draft.choose(
        f"A record of {what} counts only {f'in the {span} days ' if span else ''}{order.word} the first of {anchor}, "
        "however long the person was observed then."
    )
    if order.word == "after":
        return _first_of(events, None, -1 if all(term.meaning.concepts for term in terms) else 0)
    return _first_of(events, 1, span)


def _first_of(events: list[Term], opens: int | None, closes: int | None) -> Test:
    """A test that the first of some records lies between these days."""
    return combine("any", [replace(term, days=(opens, closes), earliest=not term.first) for term in events])


def _all_states(found: list[Assertion]) -> bool:
    """Whether all clauses are states, as in "patients with diabetes", so there is no event for a history to precede."""
    clauses = [clause for statement in found for clause in statement.clauses]
    return not any(clause.past for clause in clauses) and all(
        "history" in term.history if term.history else _is_state(term)
        for term in terms_in(*(clause.test for clause in clauses))
    )


def _is_state(term: Term) -> bool:
    return term.table == "condition" and not (term.dates or term.first)
