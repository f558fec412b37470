"""The distribution of an age, a test's result, or adherence to a drug."""

from dataclasses import replace

from fedcli.grammar.counts import count, note_timing
from fedcli.grammar.draft import Data, Draft
from fedcli.grammar.inspection import alternatives, terms_in
from fedcli.grammar.order import pointed_at, same_events
from fedcli.grammar.risks import followed
from fedcli.grammar.statements import Assertion, described
from fedcli.grammar.syntax import Dates, Question, Term, Test, names, said
from fedcli.grammar.thresholds import analyte_of
from specs.errors import NotUnderstood
from specs.language.model import CALENDAR

_ADHERENCE_DAYS = 365


def distribution(draft: Draft, question: Question, found: list[Assertion], loose: list[Dates], by: list[str]) -> Data:
    if question.head == "age":
        return _ages(draft, question, found, loose, by) | {"analyses": [{"kind": "distribution", "variable": "age"}]}
    assert isinstance(question.outcome, Term)
    tests, period = described(found, loose)
    if question.head == "adherence":
        return _adherence(draft, question.outcome, tests, period)
    if not (analyte := analyte_of(question.outcome.meaning)):
        raise NotUnderstood(f"No usual unit is known for {said(question.outcome)}.", "Name its `unit` in a spec.")
    results = draft.records([replace(question.outcome, dates=period)])
    last = {"take": "last", "of": results, "days": [0, 0], "unit": analyte.unit}
    value = draft.variable(f"{question.outcome.meaning.key} result", last)
    cohort = draft.cohort(results, tests, by_index=True)
    if terms_in(*tests):
        draft.choose("What describes the people must be on record by the day of the result.")
    cohort["where"].insert(0, {"variable": value, "ge": analyte.plausible[0]})
    analysis = {"kind": "distribution", "variable": value}
    if any(unit in CALENDAR for unit in by):
        draft.choose(f"Every result counts, in {analyte.unit}, so those who are tested often weigh more.")
        return {"cohort": cohort | {"pick": "all"}, "analyses": [analysis | {"per": "events"}]}
    draft.choose(f"Each person gives their latest result, in {analyte.unit}, at their age then.")
    return {"cohort": cohort | {"pick": "last"}, "analyses": [analysis]}


def _ages(draft: Draft, question: Question, found: list[Assertion], loose: list[Dates], by: list[str]) -> Data:
    if question.at:
        tests, period = described(found, loose)
        events = pointed_at(question.at, tests)
        rest = [test for test in tests if not same_events(alternatives(test), events)]
        entry = [replace(term, first=True, dates=period) for term in events]
        draft.choose(f"Age is taken at a person's first record of {names(events)}.")
        note_timing(draft, rest)
        return {"cohort": draft.cohort(draft.records(entry), rest)}
    if any(unit in CALENDAR for unit in by):
        raise NotUnderstood("Could not tell when the age is taken.", "Write 'mean age at diagnosis of X, by year'.")
    return count(draft, found, loose, [*by, "age"])


def _adherence(draft: Draft, drug: Term, tests: list[Test], period: Dates | None) -> Data:
    cohort = followed(draft, [drug], tests, period)
    cohort["where"].insert(1, {"observed": {"after": _ADHERENCE_DAYS - 1}})
    supply = draft.declare("supply", {"of": draft.records([drug]), "episodes": {"stockpile": True}})
    days = draft.variable("days_covered", {"take": "days_covered", "of": supply, "days": [0, _ADHERENCE_DAYS - 1]})
    covered = draft.variable("proportion_covered", {"divide": [days, _ADHERENCE_DAYS]})
    draft.choose(
        f"Adherence is the proportion of the first {_ADHERENCE_DAYS} days that a supply covers, in those observed "
        "throughout; 0.8 or more is the usual meaning of adherent. It misleads for a drug given in short courses."
    )
    analysis = {"kind": "distribution", "variable": covered, "cuts": [0.2, 0.4, 0.6, 0.8], "limits": [0, 1]}
    return {"cohort": cohort, "analyses": [analysis]}
