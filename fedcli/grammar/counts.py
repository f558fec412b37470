"""Counts of people, or of their records. What the question names counts at any time, unless it gives dates."""

from collections.abc import Sequence
from dataclasses import replace

from fedcli.grammar.draft import Data, Draft
from fedcli.grammar.inspection import affirmed, alternatives, has_age, one_outcome, required, single_records, terms_in
from fedcli.grammar.logic import combine, is_op
from fedcli.grammar.order import place_history
from fedcli.grammar.statements import Assertion, ages_are_latest, conjuncts, described, foremost, place_dates
from fedcli.grammar.syntax import Clause, Dates, Question, Term, Test, Trait, names, said
from specs.errors import NotUnderstood
from specs.language.model import CALENDAR, EVERYONE


def count(draft: Draft, found: list[Assertion], loose: list[Dates], by: list[str]) -> Data:
    period = place_dates(found, loose)
    place_history(draft, found, keep_people=False)
    tests = conjuncts(found)
    calendar = next((unit for unit in by if unit in CALENDAR), None)
    main = conjuncts([statement for statement in found if statement.main])
    entry = _entry_by_calendar(found, calendar) if calendar else entry_terms(tests, "age" in by, main)
    if not period and ages_are_latest(found, by):
        cohort = latest_cohort(draft, tests)
    else:
        cohort = cohort_of(draft, tests, entry, "age" in by and not calendar)
    note_timing(draft, tests)
    if calendar:
        cohort["pick"] = "all"
        draft.choose(
            f"A person counts in each {calendar} with a record of {names(entry)}, at their age then; "
            "for new cases alone, write 'newly diagnosed with' or 'started'."
        )
    dated = {term.dates for term in terms_in(*tests) if term.dates}
    if len(dated) == 1 and not any(map(required, tests)):
        period = dated.pop()
    if period:
        draft.choose(f"Only people who were observed on some day {period.said} are counted.")
    analyses = [{"kind": "count"}, *([_by_code(draft, tests, cohort, calendar)] if "code" in by else [])]
    return {"cohort": cohort, "analyses": analyses} | ({"period": period.period()} if period else {})


def records(draft: Draft, question: Question, found: list[Assertion], loose: list[Dates], by: list[str]) -> Data:
    """A count of records, such as visits and prescriptions, of which a person may have many."""
    assert question.outcome
    tests, period = described(found, loose)
    terms = [replace(term, dates=period) for term in one_outcome(question.outcome)]
    users = question.head == "trend" and all(one.table == "drug" and not one.as_records for one in terms)
    if users or all(term.first or not term.meaning.concepts for term in terms):
        clauses = [Clause(combine("any", terms), finite=True, past=True), *map(Clause, tests)]
        return count(draft, [Assertion([clause]) for clause in clauses], [], by)
    for term in terms:
        if not (term.as_records or term.table in ("visit", "procedure")):
            raise NotUnderstood(
                f"Could not tell whether people, new cases or records of {said(term)} are meant.",
                f"Ask for 'patients with {said(term)}', 'new cases of', 'records of', 'incidence of' or 'mean'.",
            )
    draft.choose(
        f"Records of {names(terms)} are counted, and a person may have many; ask 'How many patients' for them."
    )
    cohort = cohort_of(draft, tests, terms) | {"pick": "all"}
    note_timing(draft, tests)
    return {"cohort": cohort, "analyses": [{"kind": "count", "per": "events"}]}


def _by_code(draft: Draft, tests: Sequence[Test], cohort: Data, calendar: str | None) -> Data:
    options = [terms for terms in map(alternatives, tests) if terms]
    if len(options) != 1 or calendar or not all(term.meaning.concepts for term in options[0]):
        raise NotUnderstood(
            "Could not tell which records 'by code' applies to.",
            "Name one diagnosis, drug or procedure, and ask about one period at a time.",
        )
    records = draft.records(options[0])
    if cohort["entry"] == records and cohort["where"]:
        records = draft.declare(f"counted_{records}", cohort | {"pick": "all"})
    draft.choose("The codes are standard concepts, and a person counts under each that they have.")
    return {"kind": "top", "name": "codes", "of": records, "anywhere": True, "limit": 200}


def latest_cohort(draft: Draft, tests: Sequence[Test]) -> Data:
    """The cohort for ages in the present tense: each person is taken on their last observed day."""
    draft.choose(
        "Age is taken on a person's last observed day, even if they have since left or died; "
        "write 'had … in 2024' for the age at a record."
    )
    entry = entry_terms(tests)
    cohort = draft.cohort(draft.latest_day(), [test for test in tests if not entry or alternatives(test) != entry])
    if entry:
        records = draft.records(entry)
        cohort["where"].insert(0, {"has": draft.declare(f"observed_{records}", {"entry": records}), "anywhere": True})
    return cohort


def entry_terms(tests: Sequence[Test], by_age: bool = False, main: Sequence[Test] = ()) -> list[Term]:
    """The records that qualify a person, dated ones first. Deaths often fall after observation, so they come last."""
    if by_age or has_age(*tests):
        tests = [*main, *tests]
    options = sorted(filter(None, map(required, tests)), key=lambda terms: not terms[0].dates)
    living = [terms for terms in options if all(term.meaning.concepts for term in terms)]
    return next(iter(options if by_age or has_age(*tests) else living), [])


def _entry_by_calendar(found: Sequence[Assertion], unit: str) -> list[Term]:
    options = [test for test in conjuncts(foremost(found)) if required(test)]
    options = options or [test for test in conjuncts(found) if required(test)]
    if len(options) != 1 or not alternatives(options[0]):
        raise NotUnderstood(
            f"Could not tell which records 'by {unit}' applies to.",
            f"Give one thing the main verb: 'How many patients with X had Y, by {unit}?'",
        )
    return single_records(required(options[0]), f"'by {unit}'")


def cohort_of(draft: Draft, tests: Sequence[Test], entry: list[Term], by_age: bool = False) -> Data:
    if not entry:
        check_ages_followed(tests)
        if has_age(*tests):
            draft.choose("A person counts if they were of that age on any observed day; add 'in 2024' for one year.")
        if by_age:
            draft.choose("Age groups use the age on the first observed day that qualifies; add 'in 2024' for one year.")
        return draft.cohort(EVERYONE, tests)
    if has_age(*tests):
        draft.choose(f"Age is taken at any record of {names(entry)}, not today; add dates to narrow those records.")
    if by_age:
        draft.choose(f"Age groups use the age at the first qualifying record of {names(entry)}.")
    return draft.cohort(draft.records(entry), [test for test in tests if alternatives(test) != entry])


def check_ages_followed(tests: Sequence[Test]) -> None:
    """Refuses an age test other than a plain range, since a population would be tested on its first day alone."""
    for test in tests:
        if has_age(test) and not isinstance(test, Trait):
            raise NotUnderstood(f"Could not place '{said(test)}' here.", "Ask for one range of ages, or 'by age'.")


def note_timing(draft: Draft, tests: Sequence[Test]) -> None:
    terms = terms_in(*tests)
    plain = [term for term in terms if not (term.dates or term.latest or term.times > 1)]
    if undated := list(dict.fromkeys(map(said, plain))):
        unordered = len(terms) > 1 and not any(term.given for term in terms)
        order = ", in any order and not necessarily together" if unordered else ""
        draft.choose(
            f"One record counts for {', '.join(undated)}, however old{order}; "
            "add dates, such as 'in the past year', for recent records."
        )
    for term in terms:
        if term.first:
            draft.choose(
                f"New {said(term)} means a person's first record, however short their history before it; "
                "a washout needs a spec."
            )
        elif term.dates and term.table in ("condition", "drug"):
            draft.choose(
                f"Only records of {said(term)} that start {term.dates.said} count; "
                "ask for 'prevalence' to include earlier ones."
            )
    for term in terms:
        if term.table == "measurement" and not term.result:
            draft.choose(f"Any {said(term)} test counts, whatever its result; add a threshold, such as 'over 7%'.")
    if any(term.meaning.concepts for term in affirmed(*tests)):
        draft.choose("A record that brings a person into the answer must lie in a period when the site observed them.")
    if any(is_op(test, "not") and terms_in(test) for test in tests):
        draft.choose("'Not' means that the site holds no such record, which does not prove absence.")
