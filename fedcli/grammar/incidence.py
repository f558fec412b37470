"""New cases over time at risk, in a population or after an event."""

from fedcli.grammar.counts import check_ages_followed
from fedcli.grammar.draft import Data, Draft
from fedcli.grammar.risks import (
    WASHOUT_DAYS,
    check_no_recurrence,
    entry_dates,
    exposure_of,
    first_day,
    followed,
    window_days,
)
from fedcli.grammar.shares import denominator, one_outcome
from fedcli.grammar.statements import Assertion, conjuncts
from fedcli.grammar.syntax import After, Dates, Term, Test, affirmed, has_age, names, terms_in, with_terms
from specs.language.model import EVERYONE


def incidence(draft: Draft, outcome: Test, found: list[Assertion], loose: list[Dates], after: list[After]) -> Data:
    cases = one_outcome(with_terms(outcome, first=False))
    analysis: Data = {"kind": "incidence", "outcome": draft.records(cases)} | _recurrence(draft, outcome, cases)
    tests, period = (conjuncts(found), None) if after else denominator(found, loose)
    check_no_recurrence(cases, affirmed(*tests, *(one.test for one in after if one.test)))
    if after or terms_in(*tests):
        exposure, tests = exposure_of(tests, after)
        ages = [] if after else [test for test in tests if has_age(test)]
        tests = [test for test in tests if test not in ages]
        cohort = followed(draft, exposure, tests, entry_dates(exposure, loose if after else [], terms_in(*tests)))
        if ages:
            check_ages_followed(ages)
            cohort["intersect"] = draft.declare("time_at_those_ages", draft.cohort(EVERYONE, ages) | {"pick": "all"})
            draft.choose("Only time at those ages counts, at whatever age follow-up started.")
        windowed = any(one.duration for one in after)
        last = window_days(draft, after, "An incidence has at most one time window.") if windowed else None
        analysis["days"] = [first_day(draft, cases), last]
    else:
        check_ages_followed(tests)
        cohort = draft.cohort(EVERYONE, tests)
        draft.choose(
            f"People are at risk after {WASHOUT_DAYS} days of observation; see the spec's `prior_observation`."
        )
    if period:
        analysis["period"] = period.period()
        draft.choose(f"Only cases and time at risk {period.said} count.")
    return {"cohort": cohort, "analyses": [analysis]}


def _recurrence(draft: Draft, outcome: Test, cases: list[Term]) -> Data:
    if all(term.meaning.tables[0] == "visit" and not term.first for term in terms_in(outcome)):
        draft.choose(
            f"Each day on which {names(cases)} starts is a case, and nobody is at risk while one lasts; "
            "write 'first' to count a person once."
        )
        return {"washout": 0}
    if any(term.meaning.concepts for term in cases):
        draft.choose(f"Only a first record of {names(cases)} is a case; a spec's `washout` lets it recur.")
    return {}
