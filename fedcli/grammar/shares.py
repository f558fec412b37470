"""Shares of some people, and prevalence over time."""

import re
from dataclasses import replace

from fedcli.grammar import ties, timing
from fedcli.grammar.cohorts import ANY_ORDER, check_ages_followed, cohort_of
from fedcli.grammar.dates import past
from fedcli.grammar.draft import Data, Draft
from fedcli.grammar.frames import Frame, frame_of
from fedcli.grammar.logic import affirmed, alternatives, each_term, has_trait, is_op, terms_in
from fedcli.grammar.pieces import Unclear, two_readings
from fedcli.grammar.sentences import names, population, predicate, said
from fedcli.grammar.syntax import Logic, Question, Term, Test
from fedcli.grammar.tense import is_present
from specs.language.model import CALENDAR, EVERYONE


def share(draft: Draft, question: Question) -> Data:
    """Of some people, those of whom more is true. Prevalence is one."""
    cases, over_time = question.cases, question.calendar or "age" in question.by
    plain = cases and not any(
        one.tie or one.change or one.latest or one.dates or one.times > 1 or one.when in ("later", "prior")
        for one in cases
    )
    in_period = question.period and (question.kind == "prevalence" or not terms_in(*question.people))
    if plain and (over_time or in_period) and not is_present(question):
        return prevalence(draft, question, cases)
    frame = frame_of(question)
    draft.present = frame.present
    if units := set(question.by) & set(CALENDAR):
        raise two_readings(f"the {min(units)} of one record", "each in turn")
    if not frame.present and affirmed(*frame.people) and not any(term.timed for term in terms_in(*frame.asked)):
        draft.choose(ANY_ORDER)
    name = " and ".join(predicate(test, frame.present) for test in sorted(frame.asked, key=said))[:1000]
    cohort, outcome = _now(draft, question, frame) if frame.present else _in_the_past(draft, question, frame)
    analysis = {"kind": "prevalence", "outcome": draft.declare("qualifying", outcome | {"name": name})}
    return {"cohort": cohort, "analyses": [analysis]}


def _now(draft: Draft, question: Question, frame: Frame) -> tuple[Data, Data]:
    """The denominator and the numerator, among today's patients."""
    once = [term for term in affirmed(*frame.people) if term.table == "procedure" or term.course == "landmark"]
    done = names([term for term in once if not (term.dates or term.when == "prior")])
    acute = any(term.course == "acute" and not term.dates for term in affirmed(*question.asked))
    if done and acute and not question.period:
        raise two_readings(
            f"soon after {done}", "lately", f"{{}} within 30 days after {done}", "{} in the past 90 days"
        )
    cohort = cohort_of(draft, frame, frame.people)
    return cohort, draft.cohort(cohort["entry"], frame.asked)


def _in_the_past(draft: Draft, question: Question, frame: Frame) -> tuple[Data, Data]:
    """The denominator and the numerator, among those with an event or else all who were observed."""
    denied = terms_in(*(test for test in question.people if is_op(test, "not")))
    if never := [term for term in denied if term.when == "prior"]:
        problem = f"Could not tell what 'prior' {names(never)} is before."
        raise Unclear(problem, "Ask for a risk after an event.", [(r"\b(prior|previous|history of) ", "")])
    by_age = "age" in question.by
    if by_age or not all(map(timing.is_state, terms_in(*question.people))) or not terms_in(*frame.asked):
        cohort = cohort_of(draft, replace(frame, asked=[]), frame.people, question.by)
    else:
        check_ages_followed(frame.people)
        draft.period = frame.period
        cohort = draft.cohort(EVERYONE, frame.people) | {"name": population(frame.people, False)}
    if cohort["entry"] != EVERYONE:
        outcome = draft.cohort(cohort["entry"], frame.people + frame.asked)
        return cohort | ({"exit": {"day": 0}} if by_age else {}), outcome
    ages = [test for test in frame.people + frame.asked if has_trait("age", test)]
    if by_age or (ages and not terms_in(*frame.asked)):
        raise Unclear("Could not tell when the age is taken.", "Ask in the present tense.")

    def at_age(term: Term) -> Term:
        return ties.holding(term, ages[0], "")

    def case_at_age(term: Term) -> Term:
        return at_age(term) if ages and term.table != "death" and (not term.dates or term.dates.start) else term

    outcome = draft.cohort(EVERYONE, [each_term(test, case_at_age) for test in frame.asked])
    if ages and not frame.period:  # children with asthma had it as children
        young = [each_term(test, at_age) if affirmed(test) else test for test in frame.people]
        cohort["where"] = draft.cohort(EVERYONE, young)["where"]
    return cohort, outcome


def prevalence(draft: Draft, question: Question, cases: list[Term]) -> Data:
    """A prevalence that follows people through the calendar and their ages."""
    period = question.period
    survived = question.kind == "prevalence"
    carried = {
        (term.course == "lasting" or (survived and term.course == "landmark"))
        and term.when != "recorded"
        and term.counted != "records"
        and not term.is_first
        and not (period and period.back and not survived)
        for term in cases
    }
    if len(carried) > 1:
        problem = f"Could not place a lasting and an acute illness in one outcome: {names(cases)}."
        raise Unclear(problem, "Ask about each.")
    outcome = draft.records(cases)
    analysis: Data = {"kind": "prevalence", "outcome": outcome} | ({"period": period.period()} if period else {})
    if carried.pop():
        draft.choose(f"A record of {names(cases)} counts from then on.")
        if any(term.course == "landmark" for term in cases):
            history = {"of": outcome, "pick": "first", "name": f"a history of {names(cases)}"}
            analysis["outcome"] = draft.declare(f"past_{outcome}", history)
    else:
        draft.choose(f"Only records of {names(cases)} in the period count, and no earlier ones.")
        starts = {"of": outcome, "shift": {"end": 0}, "name": f"a record of {names(cases)}"}
        spans = all(timing.in_period(term, past(1)).reaching for term in cases)
        analysis |= {"outcome": outcome if spans else draft.declare(f"{outcome}_start", starts), "lookback": 0}
    return {"cohort": while_so(draft, question.people), "analyses": [analysis]}


def while_so(draft: Draft, people: list[Test]) -> Data:
    """A cohort that holds people for as long as they fit: from a diagnosis on, during a course, or at some ages."""

    def spans(test: Test) -> str:
        if not (terms := alternatives(test)) or any(term.tie or term.result or term.times > 1 for term in terms):
            raise Unclear(f"Could not follow '{said(test)}' through time.", "Ask about one year at a time.")
        taken = all(timing.is_on(term) and term.table == "drug" for term in terms)
        records = draft.records([replace(term, in_courses=taken) for term in terms])
        if all(term.course == "acute" and term.when != "prior" for term in terms):
            days = f"end+{timing.RECENT_DAYS}" if terms[0].meaning.key == timing.PREGNANCY else timing.CARE_DAYS
            draft.choose(f"People have {names(terms)} until {str(days).replace('end+', '')} days after a record of it.")
            return draft.declare(f"days_of_{records}", {"of": records, "shift": {"end": days}})
        if taken or terms[0].table == "visit":
            return records
        return draft.declare(f"since_{records}", {"entry": records, "pick": "all"})

    check_ages_followed(people)
    traits = [test for test in people if not terms_in(test)]
    tests = sorted((test for test in people if terms_in(test)), key=said)
    held = [test for test in tests if not is_op(test, "not")]
    dated = [each_term(test, lambda one: replace(one, timed=one.dates.said) if one.dates else one) for test in people]
    name = re.sub(r"(who|and) were (?=(not )?on )", "while ", population(dated, False))
    cohort = draft.cohort(EVERYONE, traits) | {"name": name}
    if not tests:
        return cohort
    draft.choose("People count only while they fit: from a diagnosis on, and for as long as a course of a drug lasts.")
    within = list(map(spans, held))
    without = [spans(test.parts[0]) for test in tests if isinstance(test, Logic) and test.op == "not"]
    sets = {"intersect": within, "subtract": without}
    return cohort | {"pick": "all"} | {key: listed for key, listed in sets.items() if listed}
