"""Risk, survival, readmission and incidence. After an exposure, they have the defaults of a new-user cohort study."""

from dataclasses import replace

from fedcli.grammar import ties, timing
from fedcli.grammar.counts import one_outcome
from fedcli.grammar.dates import spoken
from fedcli.grammar.draft import WASHOUT_DAYS, Data, Draft
from fedcli.grammar.lexicon import GIVEN
from fedcli.grammar.logic import affirmed, alternatives, anchor_of, combine, negate, overlap, terms_in, with_terms
from fedcli.grammar.pieces import Unclear
from fedcli.grammar.sentences import names, population, predicate
from fedcli.grammar.shares import while_so
from fedcli.grammar.stays import after_first, hospital_death, readmission
from fedcli.grammar.syntax import Dates, Question, Term, Test, Tie, Trait
from fedcli.grammar.terms import DEATH, defined

_CURVE_DAYS = 1826


def risk(draft: Draft, question: Question) -> Data:
    cases = one_outcome(outcomes_of(question))
    tie = cases[0].tie or question.window or Tie("after")
    if cases[0].change == "readmission":
        return readmission(draft, question, cases[0], tie)
    if cases[0].change == "in_hospital":
        return hospital_death(draft, question, cases[0], tie)
    cases = [replace(term, tie=None) for term in cases]
    started = cases[0].replaces or (combine("any", [Term(term.meaning) for term in cases]) if cases[0].change else None)
    exposure, tests = exposure_of(question, replace(tie, anchor=tie.anchor or started))
    if cases[0].change == "stop" and not overlap(cases, exposure):  # only those who are on it can stop
        tests = [*(test for test in tests if not overlap(terms_in(test), cases)), Term(cases[0].meaning, when="now")]
    cases = [
        replace(term, replaces=term.replaces or combine("any", exposure)) if term.change == "switch" else term
        for term in cases
    ]
    if overlap(cases, exposure) and not (cases[0].change or cases[0].result or cases[0].table == "visit"):
        raise ties.recurrence(names(cases))
    days = tie.days or _horizon(draft, exposure, cases)
    on_treatment = not cases[0].change and (tie.how == "while" or not tie.anchor)
    cohort = followed(draft, exposure, tests, question.period or cases[0].dates, on_treatment)
    if exposure[0].course == "taken" and "exit" not in cohort and not cases[0].change:
        draft.choose("People stay in follow-up when they stop the drug; write 'while taking' to end it there.")
    same_day = ties.is_response(cases, exposure)
    cleared = _prior_cases(draft, cases, tests, same_day)
    cohort["where"] += [draft.criterion(negate(combine("any", cleared)))] if cleared else []
    opens = 0 if same_day or cases[0].change == "stop" else first_day(draft, cases)
    outcome = draft.records([replace(term, first=False, new=False, dates=None) for term in cases])
    analysis: Data = {"kind": "risk" if days < 365 else "survival", "outcome": outcome, "days": [opens, days]}
    if "follow_up" in question.by:
        analysis |= {"kind": "survival", "at": sorted({*range(365, days - 30, 365), days})}
    return {"cohort": cohort, "analyses": [analysis]}


def outcomes_of(question: Question) -> list[Test]:
    """A question about survival need not name death."""
    return [Term(defined(DEATH))] if "survival" in question.options and not question.asked else question.asked


def _horizon(draft: Draft, exposure: list[Term], cases: list[Term]) -> int:
    """After a lasting illness or a drug, a curve shows every horizon. After an acute one, years would mislead."""
    acute = any(term.course == "acute" or term.table == "visit" for term in exposure)
    lasts = exposure[0].course == "lasting" or exposure[0].meaning.ongoing
    if acute or (cases[0].table == "death" and not lasts):
        ways = ("{} within 30 days", "{} within 1 year", "{} within 5 years")
        raise Unclear("A risk needs a time window.", "Say how long.", *ways)
    days = 365 if exposure[0].course in ("taken", "done") and not lasts else _CURVE_DAYS
    draft.choose(
        f"The question gives no window, so the curve runs for {spoken(days)}; add 'within 90 days' for another."
    )
    return days


def incidence(draft: Draft, question: Question) -> Data:
    """New cases over time at risk, in a population or after an event."""
    asked = one_outcome(question.asked)
    tie, period = asked[0].tie, question.period
    cases = [replace(term, first=False, new=False, tie=None) for term in asked]
    analysis: Data = {"kind": "incidence", "outcome": draft.records(cases)}
    if all(term.table == "visit" and not term.first for term in asked):
        draft.choose(f"Each {names(cases)} is a case; write 'first' to count a person once.")
        analysis["washout"] = 0
    elif cases[0].table != "death":
        draft.choose(f"Only a first record of {names(cases)} is a case; a spec's `washout` lets it recur.")
    people = question.people + [with_terms(one, when="now") for one in anchor_of(tie) if tie and tie.how == "while"]
    if overlap(cases, affirmed(*people, *anchor_of(tie))) and "washout" not in analysis:
        raise ties.recurrence(names(cases))
    started = any(term.new or (term.when == "ever" and term.course != "lasting") for term in affirmed(*people))
    if (tie and tie.how != "while") or started:
        exposure, tests = exposure_of(question, tie or Tie("after"))
        cohort = followed(draft, exposure, tests, None)
        analysis |= {"period": period.period()} if period else {}
        return {"cohort": cohort, "analyses": [analysis | {"days": [first_day(draft, cases), tie and tie.days]}]}
    if affirmed(*people):
        analysis |= {"days": [first_day(draft, cases), None], "prior_observation": 0}
    else:
        draft.choose(f"People are at risk after {WASHOUT_DAYS} days of observation.")
    if cases[0].course == "taken":
        start = {"of": analysis["outcome"], "name": f"starting {names(cases)}"}
        analysis["outcome"] = draft.declare(f"start_of_{analysis['outcome']}", start)
    return {"cohort": while_so(draft, people), "analyses": [analysis | ({"period": period.period()} if period else {})]}


def exposure_of(question: Question, tie: Tie) -> tuple[list[Term], list[Test]]:
    """What follow-up starts from, and what else must hold by then."""
    exposure = ties.pointed_at(tie, question.people)
    used = [*exposure, *(term for one in exposure if one.including for term in terms_in(one.including))]
    meanings = {term.meaning for term in used}

    def is_used(terms: list[Term]) -> bool:
        return bool(terms) and all(term.meaning in meanings for term in terms)

    return exposure, [test for test in question.people if not is_used(alternatives(test))]


def followed(
    draft: Draft, exposure: list[Term], tests: list[Test], dates: Dates | None, on_treatment: bool = False
) -> Data:
    """The cohort that enters on its first record of any of the exposures. A drug must be new."""
    given = ({term.dates for term in exposure} | {dates}) - {None}
    exposure = [ties.with_tie(term, tests) for term in exposure]
    if len(given) > 1:
        raise Unclear("Could not tell when follow-up may start.", "Give one range of dates, and one event.")
    dates = next(iter(given), None)
    new = any(term.new or term.course == "taken" for term in exposure)
    once = new or any(term.first or (term.table == "condition" and term.course != "acute") for term in exposure)
    plain = [replace(term, when="ever", new=False, first=False, dates=None) for term in exposure]
    starts = [replace(term, dates=dates, new=new, first=once and not new, earliest=not once) for term in plain]
    entry = draft.records(starts)
    care = [one for one in terms_in(*tests) if one.table in (*GIVEN, "visit") and one.when == "ever" and not one.dates]
    if care and exposure[0].table == "condition":
        instead = f"Write 'with prior {names(care)}', or count the time from it."
        raise Unclear(f"Could not place {names(care)}, which may come after follow-up starts.", instead)
    people = [timing.at_event(test, exposure[0]) for test in tests]
    cohort = draft.cohort(entry, people)
    if exposure[0].change and exposure[0].table == "visit":  # those who died in hospital were not discharged
        cohort["where"].append(draft.criterion(Trait("alive", "")) | {"optional": True})
    if terms_in(*tests):
        draft.choose("What describes the people is taken on the day that follow-up starts.")
    when = f" {dates.said}" if dates else ""
    if new:
        started = predicate(combine("any", [replace(term, new=True) for term in plain]), False)
        cohort["name"] = f"{population(people, False)} {'and' if terms_in(*people) else 'who'} {started}{when}"
    elif plain[0].course == "lasting":
        cohort["name"] = after_first(people, f"record of {names(plain)}{when}")
        draft.choose("A first record may come long after the diagnosis; write 'newly diagnosed' for new cases alone.")
    else:
        cohort["name"] = after_first(people, f"{names(plain)}{when}")
    if on_treatment and all(timing.is_on(term) and term.table == "drug" for term in exposure):
        draft.choose("Follow-up ends with the first course; write 'after starting' to go on past it.")
        cohort |= {"exit": {"end_of": draft.courses(draft.records(plain))}, "name": f"{cohort['name']}, while on it"}
    return cohort


def first_day(draft: Draft, outcomes: list[Term]) -> int:
    """A death on the index date follows the event. Any other record of that day may have come first."""
    if all(term.table == "death" for term in outcomes):
        return 0
    draft.choose("Outcomes count from the day after follow-up starts, since a record of that day may have come first.")
    return 1


def _prior_cases(draft: Draft, cases: list[Term], tests: list[Test], same_day: bool) -> list[Term]:
    """Those who already had the outcome are left out, unless it can recur or the question asks for that history."""
    if overlap(cases, affirmed(*tests)):
        draft.choose(f"People with earlier {names(cases)} stay in, so a repeated record of it counts as a new event.")
        return []
    once = [term for term in cases if term.table in ("condition", "observation", "procedure") or term.is_first]
    if once := [Term(term.meaning, result=term.result, days=(None, -same_day)) for term in once if not term.change]:
        draft.choose(f"People who had {names(once)} before follow-up are left out.")
    return once
