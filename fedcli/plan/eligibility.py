"""One line of a trial's eligibility criteria, as criteria about an anchor date such as the day of screening."""

import copy
import datetime
import re
from dataclasses import replace

from fedcli.plan.draft import Data, Draft
from fedcli.plan.logic import conjuncts, statements, unplaced
from fedcli.plan.parts import Clause, Dates, Logic, Remark, Term, Test, said, terms_in
from fedcli.plan.question import checked
from fedcli.plan.reading import SHAPES, read
from fedcli.plan.terms import Meaning, Search, Vocabulary
from specs.errors import InvalidInput, NotUnderstood
from specs.load import parse

CURRENT_USE_DAYS = 90
_EXAMPLES = "A line reads like 'Age 18 to 75', 'HbA1c ≥ 7% in the past year' or 'No stroke in the past 6 months'."
_COUNT = [{"kind": "count"}]
_ANCHOR = r"(?:screening|enrol+ment|randomi[sz]ation|baseline|study entry|index(?: date)?)"
_RULES = {
    r"^(?:[-•*] |\d+[.)] )": "",
    r"^(?:must |should )(not )?(?=have|be)": r"do \1",
    rf"\b(?:with)?in (?:the )?(?:past |last )?(\w+ \w+) (?:of|before|prior to) {_ANCHOR}": r"in the past \1",
    r"\bwithin (?!the |past |last )(\w+ \w+)$": r"in the past \1",
    rf" at {_ANCHOR}": "",
    r"\b(?:currently|current)\b ": "",
    r"^age:": "age",
    r"[,(] ?inclusive\)?": "",
}


def eligibility(line: str, draft: Draft, search: Search, as_of: datetime.date | None = None) -> list[Data]:
    """The criteria that all hold for one who meets the line. None looks past the anchor.

    The sets and variables that they name are added to `draft.definitions()`, and the defaults to `draft.choices`.
    A line that is refused adds nothing.
    """
    text = checked(line).lower().rstrip(".;")
    for pattern, wording in _RULES.items():
        text = re.sub(pattern, wording, text)
    try:
        remarks: list[Remark] = read(text, Vocabulary(search), as_of or datetime.date.today(), "line")
    except NotUnderstood as error:
        raise NotUnderstood(error.message, error.suggestion.replace(SHAPES, _EXAMPLES)) from None
    if not all(isinstance(one, Clause | Dates) for one in remarks):
        raise NotUnderstood("A criterion has no breakdown, and no order of events.", _EXAMPLES)
    past = [term.meaning for one in remarks if isinstance(one, Clause) and _is_past(one) for term in terms_in(one.test)]
    found, loose = statements(remarks)
    if loose:
        raise unplaced(loose[0], "Put it right after a diagnosis, a drug or a test.")
    tests = conjuncts(found)
    if not tests:
        raise NotUnderstood("The line names no criterion.", _EXAMPLES)
    trial = copy.deepcopy(draft)
    where: list[Data] = trial.cohort("", [_anchored(trial, test, past, line) for test in tests], by_index=True)["where"]
    try:
        parse(
            {"version": 1, **trial.definitions(), "cohort": {"entry": "everyone", "where": where}, "analyses": _COUNT}
        )
    except InvalidInput as error:
        raise NotUnderstood(f"The line gives no valid criterion: {error.message}", error.suggestion) from None
    vars(draft).update(vars(trial))
    return where


def _is_past(clause: Clause) -> bool:
    return clause.past or (clause.verb.split(" ")[0].endswith(("ed", "en")) and clause.helped)


def _anchored(draft: Draft, test: Test, past: list[Meaning], line: str) -> Test:
    if isinstance(test, Logic):
        return replace(test, parts=tuple(_anchored(draft, part, past, line) for part in test.parts))
    if not isinstance(test, Term):
        return test
    if test.dates and test.dates.back:
        since = 1 - test.dates.back
        if test.meaning.tables[0] == "drug" and not test.first and test.times == 1:
            return replace(test, dates=None, days=(None, 0), ends=(since, None))
        return replace(test, dates=None, days=(since, 0))
    if test.dates or test.history or test.times > 1 or test.meaning in past or re.search(r"\b(n?ever)\b", line.lower()):
        return replace(test, days=(None, 0))
    if test.first:
        raise NotUnderstood(f"Could not tell how new {said(test)} must be.", "Add a time, such as 'in the past year'.")
    if test.result:
        draft.choose(f"'{said(test)}' is about the latest result, however old; add 'in the past year' for any in it.")
        return replace(test, latest=True)
    if test.meaning.tables[0] == "drug":
        draft.choose(f"Being on {said(test)} means a record that reaches into the past {CURRENT_USE_DAYS} days.")
        return replace(test, days=(None, 0), ends=(1 - CURRENT_USE_DAYS, None))
    if re.search(r"\bcurrent", line.lower()):
        raise NotUnderstood(f"Could not tell when {said(test)} is current.", "Add a time, such as 'in the past year'.")
    return test
