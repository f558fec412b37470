"""Counts of records, such as visits and prescriptions, of which a person may have many."""

from dataclasses import replace

from fedcli.grammar.counts import cohort_of, count, note_timing
from fedcli.grammar.draft import Data, Draft
from fedcli.grammar.logic import combine
from fedcli.grammar.shares import described, one_outcome
from fedcli.grammar.statements import Assertion
from fedcli.grammar.syntax import (
    Clause,
    Dates,
    Question,
    names,
    said,
)
from specs.errors import NotUnderstood


def records(draft: Draft, question: Question, found: list[Assertion], loose: list[Dates], by: list[str]) -> Data:
    assert question.outcome
    tests, period = described(found, loose)
    terms = [replace(term, dates=period) for term in one_outcome(question.outcome)]
    users = question.head == "trend" and all(one.meaning.tables[0] == "drug" and not one.as_records for one in terms)
    if users or all(term.first or not term.meaning.concepts for term in terms):
        clauses = [Clause(combine("any", terms), finite=True, past=True), *map(Clause, tests)]
        return count(draft, [Assertion([clause]) for clause in clauses], [], by)
    for term in terms:
        if not (term.as_records or term.meaning.tables[0] in ("visit", "procedure")):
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
