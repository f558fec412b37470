"""What comes of a person's first stay in hospital: a readmission, or a death there."""

from dataclasses import replace

from fedcli.grammar import ties, timing
from fedcli.grammar.draft import Data, Draft
from fedcli.grammar.logic import affirmed, alternatives, anchor_of, overlap, terms_in, with_terms
from fedcli.grammar.pieces import Unclear
from fedcli.grammar.sentences import names, population
from fedcli.grammar.syntax import Question, Term, Test, Tie, Trait
from fedcli.grammar.terms import defined

_READMISSION_DAYS = 30


def readmission(draft: Draft, question: Question, again: Term, tie: Tie) -> Data:
    stay = Term(again.meaning, change="stop")
    named = affirmed(*question.people, *anchor_of(tie))
    has_reason = any(term.including or (timing.is_episode(term) and term.table != "visit") for term in named)
    if again.when != "ever" and not has_reason:
        stay, again = replace(stay, including=again.including), replace(again, including=None)  # "readmission for X"
    first, people, what = _first_stay(draft, question, replace(stay, dates=again.dates), tie)
    draft.choose("Time counts from the stay's end, in those who left it alive. Planned stays count too.")
    left = draft.declare("discharge", first | {"shift": {"start": "end"}})
    cohort = draft.cohort(left, people)
    cohort["where"].append(draft.criterion(Trait("alive", "")) | {"optional": True})
    outcome = _stays(draft, again) | {"name": names([replace(again, tie=None, dates=None)])}
    days = tie.days or _READMISSION_DAYS
    kind = "risk" if days < 365 else "survival"
    analysis = {"kind": kind, "outcome": draft.declare("readmission", outcome), "days": [1, days]}
    return {"cohort": cohort | {"name": after_first(people, what)}, "analyses": [analysis]}


def after_first(people: list[Test], event: str) -> str:
    """The name of a cohort that is followed from an event."""
    return f"{population(people, False)}{', followed from' if terms_in(*people) else ' after'} a first {event}"


def hospital_death(draft: Draft, question: Question, death: Term, tie: Tie) -> Data:
    if tie.days:
        raise Unclear("Could not place a time window on a death in hospital.", "Ask for '30-day mortality'.")
    first, people, what = _first_stay(draft, question, Term(defined("inpatient_visit"), dates=death.dates), tie)
    cohort = draft.cohort(draft.declare("first_stay", first), people)
    died = draft.cohort(cohort["entry"], [Term(death.meaning, days=(0, "end"))]) | {"name": "died during it"}
    analysis = {"kind": "prevalence", "outcome": draft.declare("died_in_hospital", died)}
    name = f"{population(people, False)} with a first {what}"
    return {"cohort": cohort | {"name": name, "exit": {"day": 0}}, "analyses": [analysis]}


def _stays(draft: Draft, stay: Term) -> Data:
    joined = {"of": draft.records([Term(stay.meaning)]), "episodes": {"gap": 0}, "name": stay.meaning.name}
    where = [draft.criterion(with_terms(stay.including, days=(0, "end")))] if stay.including else []
    return {"of": draft.declare("stay", joined), "where": where}


def _first_stay(draft: Draft, question: Question, stay: Term, tie: Tie) -> tuple[Data, list[Test], str]:
    """The stay is for the event that the question counts from, or else for the illness that it names."""
    change, tests = stay.change, [*question.people, *anchor_of(tie)]
    tests += [term.tie.anchor for term in affirmed(*tests) if term.table == "visit" and term.tie and term.tie.anchor]
    visits = [term for term in affirmed(*tests) if term.meaning == stay.meaning]
    dates = next((term.dates for term in (stay, *visits) if term.dates), question.period)
    stay = next((term for term in (*visits, stay) if term.including), stay)
    reasons = [test for test in tests if not any(term in visits for term in terms_in(test))]
    if not stay.including:
        named = anchor_of(tie) if tie.anchor in reasons else reasons
        [stay] = ties.pointed_at(Tie("after", anchor=replace(stay, change="stop", dates=dates)), named)
    used = terms_in(stay.including) if stay.including else []
    rest = [test for test in reasons if not overlap(alternatives(test), used)]
    people = [timing.at_event(test, replace(stay, change=change)) for test in rest]
    first, dates = _stays(draft, stay), stay.dates or dates
    first["where"] += [dates.criterion()] if dates else []
    draft.choose(
        "Each person counts once, at their first such stay. A stay is for whatever was recorded during it, and one "
        "that starts by the day after another ends is a transfer."
    )
    what = names([Term(stay.meaning, including=stay.including, timed=dates.said if dates else "")])
    return first | {"pick": "first"}, people, what
