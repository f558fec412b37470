"""Risk and incidence. After an exposure, they have the defaults of a new-user cohort study."""

from dataclasses import replace

from fedcli.grammar.counts import check_ages_followed
from fedcli.grammar.dates import days_in, spoken
from fedcli.grammar.draft import Data, Draft
from fedcli.grammar.inspection import affirmed, alternatives, has_age, one_outcome, overlap, single_records, terms_in
from fedcli.grammar.logic import combine, negate, with_terms
from fedcli.grammar.phrases import ANY_TABLE, GIVEN
from fedcli.grammar.statements import Assertion, conjuncts, denominator, unplaced
from fedcli.grammar.syntax import EARLIER, After, Dates, Term, Test, names, said
from specs.errors import NotUnderstood
from specs.language.model import EVERYONE

WASHOUT_DAYS = 365
_EXAMPLE = "Write it as 'risk of stroke within 90 days of starting warfarin'."


def risk(draft: Draft, outcome: Test, found: list[Assertion], loose: list[Dates], after: list[After]) -> Data:
    asked, cases = one_outcome(outcome), one_outcome(with_terms(outcome, first=False))
    exposure, tests = exposure_of(conjuncts(found), after)
    _check_no_recurrence(cases, exposure)
    cohort = followed(draft, exposure, tests, entry_dates(exposure, loose, terms_in(*cases, *tests)))
    same_day = _is_response(cases, exposure)
    if overlap(cases, affirmed(*tests)):
        draft.choose(f"People with earlier {names(cases)} stay in, so a repeated record of it counts as a new event.")
        cleared = []
    else:
        cleared = _without_prior_cases(draft, asked, same_day)
        cohort["where"] += [draft.criterion(negate(combine("any", cleared)), by_index=True)] if cleared else []
    if same_day:
        draft.choose(f"A record of {names(cases)} counts if it starts on the first day itself, but not before it.")
    opens = 0 if same_day else first_day(draft, [term for term in cases if term not in cleared])
    return {"cohort": cohort, "analyses": [_analysis(draft, draft.records(cases), opens, after)]}


def incidence(draft: Draft, outcome: Test, found: list[Assertion], loose: list[Dates], after: list[After]) -> Data:
    """New cases over time at risk, in a population or after an event."""
    cases = one_outcome(with_terms(outcome, first=False))
    analysis: Data = {"kind": "incidence", "outcome": draft.records(cases)} | _recurrence(draft, outcome, cases)
    tests, period = (conjuncts(found), None) if after else denominator(found, loose)
    _check_no_recurrence(cases, affirmed(*tests, *(one.test for one in after if one.test)))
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
    if all(term.table == "visit" and not term.first for term in terms_in(outcome)):
        draft.choose(
            f"Each day on which {names(cases)} starts is a case, and nobody is at risk while one lasts; "
            "write 'first' to count a person once."
        )
        return {"washout": 0}
    if any(term.meaning.concepts for term in cases):
        draft.choose(f"Only a first record of {names(cases)} is a case; a spec's `washout` lets it recur.")
    return {}


def _check_no_recurrence(cases: list[Term], earlier: list[Term]) -> None:
    if overlap(cases, earlier):
        raise NotUnderstood(
            f"Could not tell a new {names(cases)} from a repeated record of the first.", "A recurrence needs a spec."
        )


def _is_response(cases: list[Term], exposure: list[Term]) -> bool:
    """Whether the outcome is a treatment or test after a diagnosis or visit, and so often falls on that same day."""
    given = all(term.table in GIVEN and not term.result for term in cases)
    return given and all(term.table in ("condition", "visit") for term in exposure)


def followed(draft: Draft, exposure: list[Term], tests: list[Test], entered: Dates | None) -> Data:
    """The cohort of `first_records`, with a washout where the exposure must be new."""
    cohort = first_records(draft, exposure, tests, entered)
    if any(term.first or term.table == "drug" for term in exposure):
        cohort["where"].insert(0, {"observed": {"before": WASHOUT_DAYS}})
        draft.choose(
            f"To count as new, it needs {WASHOUT_DAYS} days of observation before it; see `observed` in the spec."
        )
    if any(term.table == "drug" for term in exposure):
        draft.choose("People stay in follow-up when they stop the drug; a spec's `exit` ends it there.")
    return cohort


def first_day(draft: Draft, outcomes: list[Term]) -> int:
    """A death on the index date follows the event. Any other record of that day may have come first."""
    if outcomes and not any(term.meaning.concepts for term in outcomes):
        draft.choose("A death on the first day itself counts.")
        return 0
    draft.choose("Outcomes count from the day after it, since a record of the same day may have come first.")
    return 1


def first_records(draft: Draft, exposure: list[Term], tests: list[Test], entered: Dates | None) -> Data:
    """The cohort that enters on its first record of any of the exposures."""
    repeats = entered and not any(term.first or term.table in ("condition", "drug") for term in exposure)
    like: Data = {"dates": entered, "earliest": True} if repeats else {"dates": None, "first": True}
    cohort = draft.cohort(draft.records([replace(term, **like) for term in exposure]), tests, by_index=True)
    among = f" {entered.said}" if entered and repeats else ""
    draft.choose(f"Follow-up starts at a person's first record of {names(exposure)}{among}; a spec can use others.")
    if entered and not repeats:
        cohort["where"].insert(0, entered.criterion())
        draft.choose(
            f"That first record lies {entered.said}, and follow-up may run past it; a spec's `period` cuts it."
        )
    if terms_in(*tests) or has_age(*tests):
        draft.choose("Age and history are taken on that first day: later records do not select anyone.")
    return cohort


def exposure_of(tests: list[Test], after: list[After]) -> tuple[list[Term], list[Test]]:
    """What follow-up starts from, and what else must hold by then."""
    options = [one.test for one in after if one.test]
    kinds = {table for one in after for table in one.tables} or set(ANY_TABLE)
    named = [test for test in tests if all(term.table in kinds for term in alternatives(test))]
    options = options or [test for test in named if any(term.first for term in alternatives(test))]
    options = options or [test for test in named if (terms := alternatives(test)) and not (after and terms[0].history)]
    if len(options) != 1 or not (terms := alternatives(options[0])) or not all(one.meaning.concepts for one in terms):
        which = f": {' or '.join(repr(said(option)) for option in options)}" if options else ""
        raise NotUnderstood(f"Could not tell which one event follow-up starts from{which}.", _EXAMPLE)
    return single_records(terms, "the start of follow-up"), [test for test in tests if test != options[0]]


def entry_dates(exposure: list[Term], loose: list[Dates], others: list[Term]) -> Dates | None:
    entered = list(dict.fromkeys([*(term.dates for term in exposure), *loose]))
    given = [dates for dates in entered if dates]
    partly = len({term.dates for term in exposure}) > 1
    if stray := [term.dates for term in others if term.dates] or given[0 if partly else 1 :]:
        raise unplaced(stray[0], "Put one range of dates right after the exposure: '… of starting warfarin in 2022'.")
    return next(iter(given), None)


def _without_prior_cases(draft: Draft, cases: list[Term], same_day: bool) -> list[Term]:
    recurring = [term for term in cases if term.table in ("visit", "measurement", "drug") and not term.first]
    if recurring:
        draft.choose(f"People with an earlier {names(recurring)} stay in; a spec can exclude them.")
    lasting = [replace(term, first=False) for term in cases if term.meaning.concepts and term not in recurring]
    if not lasting:
        return []
    when = "before" if same_day else "on or before"
    draft.choose(f"People with {names(lasting)} {when} that day are left out; drop the spec's `not` to keep them.")
    return [replace(term, days=EARLIER) for term in lasting] if same_day else lasting


def window_days(draft: Draft, after: list[After], rule: str) -> int:
    durations = list(dict.fromkeys(one.duration for one in after if one.duration))
    if len(durations) != 1:
        raise NotUnderstood(rule, _EXAMPLE)
    days = days_in(durations[0])
    if durations[0].unit == "m":
        draft.choose(f"'{spoken(durations[0])}' is {days} days; give the window in days for another length.")
    return days


def _analysis(draft: Draft, outcome: str, opens: int, after: list[After]) -> Data:
    days = window_days(draft, after, "A risk needs one time window, such as 'within 90 days' or '1-year'.")
    if days < 365:
        return {"kind": "risk", "outcome": outcome, "days": [opens, days]}
    draft.choose(
        f"Over {days} days many people leave observation, so this is a cumulative incidence that allows for them; "
        "a spec with `kind: risk` also gives the crude share."
    )
    return {"kind": "survival", "outcome": outcome, "days": [opens, days]}
