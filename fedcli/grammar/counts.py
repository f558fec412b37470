"""Counts of people, or of their records."""

from dataclasses import replace

from fedcli.grammar import ties, timing
from fedcli.grammar.cohorts import cohort_of
from fedcli.grammar.draft import Data, Draft
from fedcli.grammar.frames import frame_of
from fedcli.grammar.logic import alternatives, combine, each_term, options_in, terms_in, with_terms
from fedcli.grammar.pieces import Unclear
from fedcli.grammar.sentences import names, population, said
from fedcli.grammar.shares import prevalence
from fedcli.grammar.syntax import Question, Term, Test

_EPISODE_GAP = 90
_ONE_OUTCOME = "Name one, or join several with 'or'."


def members(draft: Draft, question: Question) -> Data:
    """The cohort of all who pass the question's tests."""
    if question.calendar and question.period:  # a year counts its own records, and no earlier ones
        recorded = [each_term(test, _as_recorded) for test in question.about]
        question = replace(question, asked=recorded) if question.asked else replace(question, people=recorded)
    frame = frame_of(question)
    tests = [test for test in frame.people if test not in frame.implied] + frame.asked
    draft.present = frame.present
    return cohort_of(draft, frame, tests, question.by)


def _as_recorded(term: Term) -> Term:
    return replace(term, counted="records") if timing.is_state(term) else term


def count(draft: Draft, question: Question) -> Data:
    about = [test for test in question.about if terms_in(test)]
    had = [term for term in terms_in(*about) if timing.may_be_earlier(term) and not (term.tie or term.dates)]
    if question.calendar and len(about) == 1 and had and had == alternatives(about[0]):  # earlier cases count too
        return prevalence(draft, replace(question, people=[one for one in question.tests if one not in about]), had)
    cohort = members(draft, question)
    analyses: list[Data] = [{"kind": "count"}]
    if "code" in question.by:
        frame = frame_of(question)
        options = [terms for terms in options_in(frame.asked or frame.people) if terms[0].meaning.concepts]
        if len(options) != 1 or question.calendar:
            raise Unclear("Could not tell which records 'by code' applies to.", "Name one thing, and one period.")
        records = draft.records(options[0])
        if cohort["entry"] == records and cohort["where"]:
            records = draft.declare(f"counted_{records}", cohort | {"pick": "all"})
        draft.choose("The codes are standard concepts. Persons are counted, once under each code that they have.")
        analyses.append({"kind": "top", "name": "codes", "of": records, "anywhere": True, "limit": 200})
    return {"cohort": cohort, "analyses": analyses}


def records(draft: Draft, question: Question) -> Data:
    """Visits, prescriptions or episodes of an illness, of which a person may have many."""
    terms = one_outcome(question.asked)
    if "code" in question.by or all(term.is_first or term.table == "death" for term in terms):
        return count(draft, replace(question, asked=[with_terms(question.asked[0], when="ever")], tense="past"))
    if question.tense != "past" and any(term.course == "taken" and not term.counted for term in terms):
        return count(draft, replace(question, people=question.people + question.asked, asked=[]))
    ill = all(term.table == "condition" and term.counted != "records" for term in terms)
    terms = [replace(term, dates=term.dates or question.period, when="ever") for term in terms]
    terms = [ties.with_tie(term, question.people) for term in terms]
    plain = [replace(term, timed=f"{term.timed} {term.dates.said if term.dates else ''}".strip()) for term in terms]
    entry, where = draft.records([replace(term, dates=None) for term in terms] if ill else terms), []
    if ill:
        draft.choose(f"Records within {_EPISODE_GAP} days of each other are one episode.")
        entry = draft.declare(f"episode_of_{entry}", {"of": entry, "episodes": {"gap": _EPISODE_GAP}})
        where = [terms[0].dates.criterion()] if terms[0].dates else []
    people = [timing.on_a_day(test, "event") for test in question.people]
    cohort = draft.cohort(entry, people)
    among = f" in {population(people, False)}" if people else ""
    name = f"{'episodes' if ill else 'records'} of {names(plain)}{among}"
    cohort |= {"where": where + cohort["where"], "pick": "all", "name": name}
    return {"cohort": cohort, "analyses": [{"kind": "count", "per": "events"}]}


def one_outcome(tests: list[Test]) -> list[Term]:
    if not tests:
        raise Unclear("The question names no outcome.", _ONE_OUTCOME)
    if len(tests) > 1 or not (terms := alternatives(tests[0])):
        both = said(combine("all", tests))
        as_share = f"What proportion of patients have {both}?"
        raise Unclear(f"Could not place '{both}' as one outcome.", _ONE_OUTCOME, as_share)
    return ties.single_records(terms, "an outcome")
