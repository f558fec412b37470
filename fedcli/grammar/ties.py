"""Where a record lies beside another event: "before X", "after X" or "while on X"."""

from dataclasses import replace

from fedcli.grammar.dates import spoken
from fedcli.grammar.lexicon import GIVEN
from fedcli.grammar.logic import (
    alternatives,
    combine,
    each_term,
    options_in,
    overlap,
    terms_in,
    with_terms,
)
from fedcli.grammar.pieces import Unclear
from fedcli.grammar.sentences import names, predicate, said
from fedcli.grammar.syntax import Term, Test, Tie, Trait
from fedcli.grammar.timing import at_event, in_period, is_episode, is_on, is_state, same_events


def pointed_at(tie: Tie, tests: list[Test]) -> list[Term]:
    """The event that a tie names, or else the one that it points back at: "after diagnosis"."""
    options = [terms for terms in options_in(tests) if not any(one.table == "death" for one in terms)]
    if tie.anchor:
        events = alternatives(tie.anchor)
        if len(events) == 1 and events[0].table == "visit" and not events[0].including:
            return [_stay(events[0], options)]
        options = [_as_named(terms, events[0]) for terms in options if _is_named(terms, events)] or [events]
    else:
        options = [terms for terms in options if all(not tie.tables or term.table in tie.tables for term in terms)]
        best = min((_rank(terms[0]) for terms in options), default=0)
        options = [terms for terms in options if _rank(terms[0]) == best]
    if len(options) != 1 or not options[0]:
        starts = [f"{{}} after {start_of(terms)}" for terms in options if terms]
        raise Unclear("Could not tell which event the time counts from.", "Name it, as in 'after starting X'.", *starts)
    return single_records(options[0], "an order of events")


def _is_named(terms: list[Term], events: list[Term]) -> bool:
    return same_events(terms, events) or bool(len(terms) == 1 and overlap(terms, events) and not events[0].result)


def _as_named(terms: list[Term], event: Term) -> list[Term]:
    return [replace(one, new=one.new or event.new, dates=one.dates or event.dates) for one in terms]


def _rank(term: Term) -> int:
    """The lower, the likelier it is that the time counts from this term."""
    happened = not is_state(term) and term.when != "prior"
    return [term.is_first, happened, is_episode(term), is_on(term), term.course != "lasting", True].index(True)


def start_of(terms: list[Term]) -> str:
    return f"starting {names(terms)}" if terms[0].table == "drug" else names(terms)


def recurrence(what: str) -> Unclear:
    return Unclear(f"Could not tell a new {what} from a repeated record of the first.", "A recurrence needs a spec.")


def _stay(visit: Term, options: list[list[Term]]) -> Term:
    """The time "after discharge" is from the stay that the question names, or from one for its illness."""
    stays = [terms[0] for terms in options if len(terms) == 1 and terms[0].meaning == visit.meaning]
    reasons = [terms for terms in options if all(one.table in ("condition", "procedure") for one in terms)]
    reasons = [terms for terms in reasons if terms[0].course != "lasting"] or reasons
    if stays:
        return replace(stays[0], change=visit.change, dates=stays[0].dates or visit.dates)
    if len(reasons) == 1 and (visit.change or reasons[0][0].course != "lasting"):
        including = combine("any", [Term(one.meaning) for one in reasons[0]])
        return replace(visit, including=including, dates=visit.dates or reasons[0][0].dates)
    return visit


def single_records(terms: list[Term], where: str) -> list[Term]:
    """Repeats and latest results describe a person over a span of time, and so have no day of their own."""
    if spanning := [term for term in terms if term.latest or term.times > 1 or term.lasted]:
        raise Unclear(f"Could not place {names(spanning)} in {where}: it has no day of its own.", "Ask for a count.")
    return terms


def _leads_to_visit(event: Term, visit: Term) -> bool:
    return event.table != "visit" or (event.meaning.key, visit.meaning.key) == ("emergency_visit", "inpatient_visit")


def is_response(cases: list[Term], events: list[Term]) -> bool:
    """Whether it is a treatment or test after a diagnosis or visit, and so often falls on that same day."""
    given = all(
        (term.table in GIVEN and not term.result) or (term.table == "visit" and _leads_to_visit(events[0], term))
        for term in cases
    )
    return given and all(
        term.table in ("condition", "visit") or (term.table, cases[0].table) == ("procedure", "drug") for term in events
    )


def with_tie(term: Term, tests: list[Test]) -> Term:
    """Turns "before X", "after X" or "while on X" into what must hold at the record."""
    if not (tie := term.tie):
        return term
    onset = term.course == "lasting" and (term.when == "later" or tie.how == "after") and term.counted != "records"
    term = replace(term, first=term.first or (onset and not term.new and term.times == 1))
    term = replace(term, tie=None, when="ever" if term.when in ("state", "now", "later", "prior") else term.when)
    if isinstance(tie.anchor, Trait):
        return holding(term, tie.anchor, f"while {said(tie.anchor)}")
    if tie.how == "while" and tie.anchor and not any(one.table == "visit" for one in terms_in(tie.anchor)):
        return while_true(term, each_term(tie.anchor, lambda one: replace(one, when="now", new=False)))
    events = pointed_at(tie, tests)
    events = [in_period(replace(one, when="recorded"), one.dates) if one.dates else one for one in events]
    return _during(term, events) if tie.how in ("while", "at") else _beside(term, tie, events)


def _during(term: Term, events: list[Term]) -> Term:
    if events[0].table == "visit" and not (events[0].change and term.course == "taken"):
        stays = with_terms(combine("any", events), days=(None, 0), ends=(0, None))
        return holding(term, stays, f"during {names(events)}")
    if (term.course in ("taken", "lasting") or term.result) and len(events) == 1:
        event = replace(events[0], when="ever", earliest=events[0].course == "lasting")
        return while_true(event, replace(term, when="now"))
    raise Unclear(f"Could not place {said(term)} at {names(events)}.", "Write 'before' or 'within 30 days of'.")


def _beside(term: Term, tie: Tie, events: list[Term]) -> Term:
    """The days are those of the events, counted from the term's record."""
    told_apart = any(one.result or one.change for one in (term, *events))
    if term.table == "condition" and overlap([term], events) and not told_apart:
        raise recurrence(said(term))
    span, event = tie.days, events[0]
    far = f"at least {spoken(tie.least)} " if tie.least else f"within {spoken(span)} " if span else ""
    if tie.how == "around":
        near = with_terms(combine("any", events), days=(-(span or 0), span or 0), reaching=False)
        return holding(term, near, f"{far or 'on the day '}of {names(events)}")
    same_day = tie.how == "with" or term.table == "death" or is_response([term], events)
    order, after = "before" if tie.how == "before" else "after", tie.least or (0 if same_day else 1)
    days = (tie.least or 1, span) if order == "before" else (span and -span, -after)
    once = not span or (event.course in ("lasting", "taken") and event.counted != "records")
    anchors = [replace(one, days=days, earliest=once and not one.is_first, reaching=False) for one in events]
    starting = "starting " if once and event.course == "taken" and not event.change else ""
    return holding(term, combine("any", anchors), f"{far}{order} {starting}{names(events)}")


def holding(term: Term, test: Test, words: str) -> Term:
    return (
        term if test in term.given else replace(term, given=(*term.given, test), timed=f"{term.timed} {words}".strip())
    )


def while_true(term: Term, test: Test) -> Term:
    held = at_event(test, term)
    words = predicate(held, False)
    earlier = {one.when for one in terms_in(test)} == {"prior"}
    return holding(term, held, f"and before it {words}" if earlier else f"while they {words}".replace("they were ", ""))
