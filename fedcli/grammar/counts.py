"""Counts of people or of their records, shares, and prevalence."""

import re
from dataclasses import replace

from fedcli.grammar import timing
from fedcli.grammar.draft import Data, Draft
from fedcli.grammar.frames import Frame, check_ages_followed, cohort_of, frame_of
from fedcli.grammar.logic import affirmed, alternatives, combine, each_term, has_trait, is_op, terms_in, with_terms
from fedcli.grammar.pieces import Unclear, two_readings
from fedcli.grammar.sentences import names, population, predicate, said
from fedcli.grammar.syntax import Dates, Logic, Question, Term, Test
from specs.language.model import CALENDAR, EVERYONE

_EPISODE_GAP = 90


def members(draft: Draft, question: Question) -> Data:
    """The cohort of all who pass the question's tests."""
    if set(question.by) & set(CALENDAR) and question.period:  # a year counts its own records, and no earlier ones
        question = replace(
            question,
            **{
                slot: [each_term(test, _as_recorded) for test in getattr(question, slot)]
                for slot in (["asked"] if question.asked else ["people"])
            },
        )
    frame = frame_of(question)
    tests = [test for test in frame.people if test not in frame.implied] + frame.asked
    draft.present = frame.present
    return cohort_of(draft, frame, tests, question.by)


def _as_recorded(term: Term) -> Term:
    return replace(term, counted="records") if timing.is_state(term) else term


def count(draft: Draft, question: Question) -> Data:
    about = [test for test in question.about if terms_in(test)]
    had = [
        term
        for term in terms_in(*about)
        if timing.carries_over(term, Dates("", "0", "9")) and not (term.tie or term.dates)
    ]
    if (
        question.calendar and len(about) == 1 and had and had == alternatives(about[0])
    ):  # each year has the earlier cases
        return _over_time(draft, replace(question, people=[one for one in question.tests if one not in about]), had)
    cohort, analyses = members(draft, question), [{"kind": "count"}]
    if "code" in question.by:
        frame = frame_of(question)
        options = [
            terms for terms in map(alternatives, frame.asked or frame.people) if terms and terms[0].meaning.concepts
        ]
        if len(options) != 1 or set(question.by) & set(CALENDAR):
            raise Unclear("Could not tell which records 'by code' applies to.", "Name one thing, and one period.")
        records = draft.records(options[0])
        if cohort["entry"] == records and cohort["where"]:
            records = draft.declare(f"counted_{records}", cohort | {"pick": "all"})
        draft.choose("The codes are standard concepts. Persons are counted, once under each code that they have.")
        analyses.append({"kind": "top", "name": "codes", "of": records, "anywhere": True, "limit": 200})  # type: ignore[dict-item]
    return {"cohort": cohort, "analyses": analyses}


def records(draft: Draft, question: Question) -> Data:
    """Visits, prescriptions or episodes of an illness, of which a person may have many."""
    terms = one_outcome(question.asked)
    if "code" in question.by or all(term.first or term.new or term.table == "death" for term in terms):
        return count(draft, replace(question, asked=[with_terms(question.asked[0], when="ever")], tense="past"))
    if question.tense != "past" and any(term.course == "taken" and not term.counted for term in terms):
        return count(draft, replace(question, people=question.people + question.asked, asked=[]))
    ill = all(term.table == "condition" and term.counted != "records" for term in terms)
    terms = [
        timing.with_tie(replace(term, dates=term.dates or question.period, when="ever"), question.people)
        for term in terms
    ]
    plain = [replace(term, timed=f"{term.timed} {term.dates.said if term.dates else ''}".strip()) for term in terms]
    entry, where = draft.records([replace(term, dates=None) for term in terms] if ill else terms), []
    if ill:
        draft.choose(f"Records within {_EPISODE_GAP} days of each other are one episode.")
        entry = draft.declare(f"episode_of_{entry}", {"of": entry, "episodes": {"gap": _EPISODE_GAP}})
        where = [terms[0].dates.criterion()] if terms[0].dates else []
    people = [timing.on_a_day(test, "event") for test in question.people]
    cohort = draft.cohort(entry, people)
    name = f"{'episodes' if ill else 'records'} of {names(plain)}" + f" in {population(people, False)}" * bool(people)
    cohort |= {"where": where + cohort["where"], "pick": "all", "name": name}
    return {"cohort": cohort, "analyses": [{"kind": "count", "per": "events"}]}


def one_outcome(tests: list[Test]) -> list[Term]:
    if len(tests) != 1 or not (terms := alternatives(tests[0])):
        both = said(combine("all", tests)) if tests else ""
        ways = [f"What proportion of patients have {both}?"] * bool(tests)
        raise Unclear(
            f"Could not place '{both}' as one outcome." if tests else "The question names no outcome.",
            "Name one, or join several with 'or'.",
            *ways,
        )
    return timing.single_records(terms, "an outcome")


def share(draft: Draft, question: Question) -> Data:
    """Of some people, those of whom more is true. Prevalence is one."""
    cases = alternatives(question.asked[0]) if len(question.asked) == 1 else []
    over_time = set(question.by) & {"age", *CALENDAR}
    plain = cases and not any(
        one.tie or one.change or one.latest or one.times > 1 or one.when in ("later", "prior") for one in cases
    )
    if plain and not timing.is_present(question) and not any(term.dates for term in cases):
        if over_time or (question.period and (question.kind == "prevalence" or not terms_in(*question.people))):
            return _over_time(draft, question, alternatives(question.asked[0]))
    frame = frame_of(question)
    draft.present = frame.present
    if over_time - {"age"}:
        raise two_readings(f"the {min(over_time - {'age'})} of one record", "each in turn")
    asked = {"name": " and ".join(predicate(test, frame.present) for test in sorted(frame.asked, key=said))[:1000]}
    if frame.present:
        done = [term for term in affirmed(*frame.people) if term.table == "procedure" and not term.dates]
        if (
            done
            and any(term.course == "acute" and not term.dates for term in affirmed(*question.asked))
            and not question.period
        ):
            raise two_readings(
                f"soon after {names(done)}",
                "lately",
                f"{{}} within 30 days after {names(done)}",
                "{} in the past 90 days",
            )
        cohort = cohort_of(draft, frame, frame.people)
        outcome = draft.cohort(cohort["entry"], frame.asked)
    else:
        if never := [
            term for test in question.people if is_op(test, "not") for term in terms_in(test) if term.when == "prior"
        ]:
            raise Unclear(
                f"Could not tell what 'prior' {names(never)} is before.",
                "Ask for a risk after an event.",
                [(r"\b(prior|previous|history of) ", "")],
            )
        happened = any(not timing.is_state(term) for term in terms_in(*question.people)) or not terms_in(*frame.asked)
        entered = replace(frame, asked=[]) if happened or "age" in over_time else None
        cohort = (
            cohort_of(draft, entered, frame.people, question.by) if entered else _observed(draft, frame.people, frame)
        )
        if cohort["entry"] == EVERYONE:
            ages = [test for test in frame.people + frame.asked if has_trait("age", test)]
            if "age" in over_time or (ages and not terms_in(*frame.asked)):
                raise Unclear("Could not tell when the age is taken.", "Ask in the present tense.")
            at_ages = [
                each_term(
                    test,
                    lambda term: (
                        timing.holding(term, ages[0], "")
                        if ages and term.table != "death" and ((term.dates and term.dates.start) or not term.dates)
                        else term
                    ),
                )
                for test in frame.asked
            ]
            outcome = draft.cohort(EVERYONE, at_ages)
            if ages and not frame.period:  # children with asthma had it as children
                young = [
                    each_term(test, lambda term: timing.holding(term, ages[0], "")) if affirmed(test) else test
                    for test in frame.people
                ]
                cohort["where"] = draft.cohort(EVERYONE, young)["where"]
        else:
            outcome = draft.cohort(cohort["entry"], frame.people + frame.asked)
            cohort |= {"exit": {"day": 0}} if over_time else {}
    return {
        "cohort": cohort,
        "analyses": [{"kind": "prevalence", "outcome": draft.declare("qualifying", outcome | asked)}],
    }


def _observed(draft: Draft, people: list[Test], frame: Frame) -> Data:
    check_ages_followed(people)
    draft.period = frame.period
    return draft.cohort(EVERYONE, people) | {"name": population(people, False)}


def _over_time(draft: Draft, question: Question, cases: list[Term]) -> Data:
    """A prevalence that follows people through the calendar and their ages."""
    period = question.period
    survived = question.kind == "prevalence"
    carried = {
        (term.course == "lasting" or (survived and term.course == "landmark"))
        and term.when != "recorded"
        and term.counted != "records"
        and not (term.new or term.first)
        and not (period and period.back and not survived)
        for term in cases
    }
    if len(carried) > 1:
        raise Unclear(
            f"Could not place a lasting and an acute illness in one outcome: {names(cases)}.", "Ask about each."
        )
    outcome = draft.records(cases)
    analysis: Data = {"kind": "prevalence", "outcome": outcome} | ({"period": period.period()} if period else {})
    if carried.pop():
        draft.choose(f"A record of {names(cases)} counts from then on.")
        if any(term.course == "landmark" for term in cases):
            analysis["outcome"] = draft.declare(
                f"past_{outcome}", {"of": outcome, "pick": "first", "name": f"a history of {names(cases)}"}
            )
    else:
        draft.choose(f"Only records of {names(cases)} in the period count, and no earlier ones.")
        starts = {"of": outcome, "shift": {"end": 0}, "name": f"a record of {names(cases)}"}
        spans = all(timing.in_period(term, timing.past(1)).reaching for term in cases)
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
        return (
            records
            if taken or terms[0].table == "visit"
            else draft.declare(f"since_{records}", {"entry": records, "pick": "all"})
        )

    check_ages_followed(people)
    traits = [test for test in people if not terms_in(test)]
    tests = sorted((test for test in people if terms_in(test)), key=said)
    held = [test for test in tests if not is_op(test, "not")]
    dated = [
        each_term(test, lambda term: replace(term, timed=term.dates.said) if term.dates else term) for test in people
    ]
    cohort = draft.cohort(EVERYONE, traits) | {
        "name": re.sub(r"(who|and) were (?=(not )?on )", "while ", population(dated, False))
    }
    if not tests:
        return cohort
    draft.choose("People count only while they fit: from a diagnosis on, and for as long as a course of a drug lasts.")
    within = list(map(spans, held))
    without = [spans(test.parts[0]) for test in tests if isinstance(test, Logic) and test.op == "not"]
    return (
        cohort | {"pick": "all"} | {key: sets for key, sets in (("intersect", within), ("subtract", without)) if sets}
    )
