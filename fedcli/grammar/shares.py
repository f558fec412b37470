"""Prevalence, and the share of some people who have something."""

from fedcli.grammar.counts import check_ages_followed, cohort_of, entry_terms, latest_cohort, note_timing
from fedcli.grammar.draft import Data, Draft
from fedcli.grammar.inspection import alternatives, has_age, one_outcome, single_records, terms_in
from fedcli.grammar.logic import two_readings, with_terms
from fedcli.grammar.order import place_history
from fedcli.grammar.statements import Assertion, ages_are_latest, conjuncts, denominator, place_dates, unplaced
from fedcli.grammar.syntax import Dates, Test, names, said
from specs.errors import NotUnderstood
from specs.language.model import CALENDAR, EVERYONE

_OVER_TIME = {"age", *CALENDAR}


def prevalence(draft: Draft, outcome: Test, found: list[Assertion], loose: list[Dates], by: list[str]) -> Data:
    cases = one_outcome(outcome)
    tests, period = denominator(found, loose)
    analysis: Data = {"kind": "prevalence", "outcome": draft.records(cases)}
    calendar = any(unit in CALENDAR for unit in by)
    if (period or calendar) and any(term.table != "condition" for term in cases):
        analysis["lookback"] = 0
        draft.choose(f"Only records of {names(cases)} that reach into the period count; a spec can set a `lookback`.")
    else:
        draft.choose(
            f"A case has a record of {names(cases)} at any time up to the end of the period, even if it has resolved; "
            "ask 'What proportion of patients had … in 2024?' for that year's records alone."
        )
    if not period and ages_are_latest(found, by):
        return {"cohort": latest_cohort(draft, tests), "analyses": [analysis]}
    when = f"on some day {period.said}" if period else "at any time"
    draft.choose(f"The denominator is those observed {when}; add or change dates, as 'in 2024', for another period.")
    about = [test for test in tests if terms_in(test)]
    if len(about) == 1 and (entry := alternatives(about[0])) and not has_age(*tests):
        draft.choose(f"People join the denominator at a record of {names(entry)}, and stay while they are observed.")
        cohort = draft.cohort(draft.records(entry), [test for test in tests if test not in about]) | {"pick": "all"}
        analysis |= {"period": period.period()} if period else {}
        return {"cohort": cohort, "analyses": [analysis]}
    if about and calendar:
        raise NotUnderstood(
            "Could not follow this denominator through the calendar.",
            "Name one diagnosis or drug and no ages for the denominator, or ask about one year at a time.",
        )
    if about and period and period.end:
        tests = [with_terms(test, dates=Dates("by the end of the period", None, period.end)) for test in tests]
    if about:
        draft.choose("The denominator's diagnoses and drugs count at any age, up to the end of the period.")
    check_ages_followed(tests)
    cohort = draft.cohort(EVERYONE, tests)
    return {"cohort": cohort, "analyses": [analysis]} | ({"period": period.period()} if period else {})


def split_share(front: list[Assertion], found: list[Assertion]) -> tuple[list[Assertion], list[Assertion]]:
    """The people asked about, and what is asked of them."""
    cuts = [n for n, statement in enumerate(found) if statement.main]
    cuts = cuts or [n for n, statement in enumerate(found) if statement.clauses[0].relative]
    cuts = cuts or [n for n, one in enumerate(found) if terms_in(one.test) and not one.clauses[0].subject]
    if len(cuts) != 1:
        raise NotUnderstood(
            "Could not tell the people asked about from what is asked of them.",
            "Write 'Among patients with X, what proportion have Y?'",
        )
    return front + found[: cuts[0]], found[cuts[0] :]


def share(draft: Draft, among: list[Assertion], asked: list[Assertion], loose: list[Dates], by: list[str]) -> Data:
    if place_dates(asked, loose):
        raise unplaced(loose[0], "Put it right after a diagnosis or a drug.")
    place_history(draft, among + asked, keep_people=True)
    people, wanted = conjuncts(among), conjuncts(asked)
    whole = " and ".join(map(said, people)) or "everyone"
    draft.choose(f"The denominator is: {whole}; write 'Among …, what proportion …' for another.")
    periods = {term.dates for term in terms_in(*wanted)}
    period = next(iter(periods)) if len(periods) == 1 else None
    cases = alternatives(wanted[0]) if len(wanted) == 1 and len(periods) == 1 else []
    over_time = _OVER_TIME.intersection(by)
    timed_people = any(term.dates or term.first for term in terms_in(*people)) and (has_age(*people) or "age" in by)
    if ages_are_latest(among + asked, by):
        cohort = latest_cohort(draft, people)
        analysis = _qualifying(draft, latest_cohort(draft, people + wanted), wanted)
    elif cases and not timed_people and (over_time or all(term.meaning.concepts for term in cases)):
        cohort, analysis = (cohort_of(draft, people, []), {"outcome": draft.records(cases)})
        if period or over_time or has_age(*people):
            single_records(cases if over_time else [], "a breakdown over time")
            starts = draft.declare(f"{analysis['outcome']}_start", {"of": analysis["outcome"], "shift": {"end": 0}})
            analysis = {"outcome": starts, "lookback": 0}
            draft.choose(
                f"A record of {names(cases)} counts only in the period, and at the age, in which it starts; "
                "ask for 'prevalence' to carry it forward."
            )
    elif over_time:
        unit = min(over_time)
        raise two_readings(f"the {unit} at one record", f"each {unit} in turn", f"Ask 'prevalence of X by {unit}'.")
    else:
        entry = entry_terms(people)
        cohort = cohort_of(draft, people, entry) | {"pick": "all"}
        analysis = _qualifying(draft, cohort_of(draft, people + wanted, entry or entry_terms(people + wanted)), wanted)
    if period:
        analysis["period"] = period.period()
        draft.choose(f"The denominator keeps those who were observed on some day {period.said}.")
    note_timing(draft, people + wanted)
    return {"cohort": cohort, "analyses": [{"kind": "prevalence"} | analysis]}


def _qualifying(draft: Draft, cohort: Data, wanted: list[Test]) -> Data:
    return {"outcome": draft.declare("qualifying", cohort | {"name": " and ".join(map(said, wanted))})}
