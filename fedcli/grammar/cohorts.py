"""The cohort of those who pass a frame's tests, and the day on which each enters it."""

from collections.abc import Sequence
from dataclasses import replace

from fedcli.grammar import ties, timing
from fedcli.grammar.draft import Data, Draft
from fedcli.grammar.frames import Frame
from fedcli.grammar.logic import affirmed, alternatives, each_term, has_trait, options_in, overlap, terms_in
from fedcli.grammar.pieces import Unclear
from fedcli.grammar.sentences import names, population, said
from fedcli.grammar.syntax import Term, Test, Trait
from fedcli.grammar.terms import ANY_VISIT
from specs.language.model import CALENDAR, EVERYONE

ANY_ORDER = "The records may be in any order, and years apart; write 'after' or 'while' to tie them."


def cohort_of(draft: Draft, frame: Frame, tests: Sequence[Test], by: Sequence[str] = ()) -> Data:
    """The persons who pass the tests, with a name that says so. Each enters at the record that the tests are about."""
    tests = sorted(tests, key=said)
    name = {"name": population(tests, frame.present)}
    if frame.present:
        days = _days_observed(frame, tests)
        draft.choose(
            f"The present tense is about the living who were observed in the last {days} days of their site's data. "
            "For everyone, use the past tense or give dates."
        )
        return draft.cohort({"date": "data_end", "within": days}, tests) | name
    calendar = next((unit for unit in by if unit in CALENDAR), None)
    aged = has_trait("age", *tests)
    asked_first = [test for test in sorted(frame.asked, key=said) if test in tests] + tests
    entry = _entry(asked_first, bool(calendar) or aged or "age" in by)
    unrecorded = frame.period and not calendar and not any(term.dates and term.dates.start for term in affirmed(*tests))
    if unrecorded and any(term.meaning.key == ANY_VISIT for term in terms_in(*tests)):
        raise Unclear("Could not tell who could have been seen in that time.", "Write 'not seen in the past 2 years'.")
    if not entry or unrecorded:  # then only being observed places a person in the period
        if calendar:
            problem = f"Could not tell which records 'by {calendar}' applies to."
            raise Unclear(problem, "Ask 'How many patients had X, by year?'")
        check_ages_followed(tests)
        draft.period = frame.period
        return draft.cohort(EVERYONE, tests) | name
    if aged or "age" in by:
        draft.choose(f"Age is taken at the record of {names(entry)}.")
    if calendar:
        draft.choose(f"A person counts in each {calendar} in which a record of {names(entry)} starts.")
        entry = [replace(term, reaching=False) for term in ties.single_records(entry, f"'by {calendar}'")]
        tests = [test for test in tests if not timing.same_events(alternatives(test), entry)]
    rest = [test for test in tests if alternatives(test) != entry]
    if calendar or has_trait("age", *tests):  # an illness that began later was not theirs in that year, or at that age
        tied = [term for one in entry for term in terms_in(*one.given)]
        rest = [test if overlap(terms_in(test), tied) else each_term(test, _by_then) for test in rest]
    elif affirmed(*rest) and not any(term.timed for term in terms_in(*tests)):
        draft.choose(ANY_ORDER)
    return draft.cohort(draft.records(entry), rest) | name | ({"pick": "all"} if calendar else {})


def _by_then(term: Term) -> Term:
    return replace(term, days=(None, 0)) if timing.has_it(term) else term


def _days_observed(frame: Frame, tests: list[Test]) -> int:
    """How lately today's patients were observed. Those "not seen in the past year" were observed before it."""
    unseen = [term.back for term in terms_in(*tests, *frame.asked) if term.dates and term.meaning.key == ANY_VISIT]
    if unseen and not any(term.meaning.key == ANY_VISIT for term in affirmed(*tests, *frame.asked)):
        return max(unseen) + timing.ACTIVE_DAYS
    return min([timing.ACTIVE_DAYS, *(term.back for term in terms_in(*frame.people, *frame.asked) if term.back)])


def _began_earlier(term: Term) -> bool:
    return bool(term.timed and term.dates and (term.reaching or not term.dates.start)) and term.course != "done"


def _entry(tests: Sequence[Test], needed: bool) -> list[Term]:
    """A record that began before the period, or a death after observation, is an entry only where one is `needed`."""
    options = [terms for terms in options_in(tests) if not any(one.times > 1 or one.latest for one in terms)]
    if options and any(_began_earlier(term) and not (needed and term.reaching) for term in options[0]):
        return []
    return next((terms for terms in options if needed or terms[0].table != "death"), [])


def check_ages_followed(tests: Sequence[Test]) -> None:
    """Refuses an age test other than a plain range, since a population would be tested on its first day alone."""
    for test in tests:
        if has_trait("age", test) and not isinstance(test, Trait):
            raise Unclear(f"Could not place '{said(test)}' here.", "Ask for one range of ages, or 'by age'.")
