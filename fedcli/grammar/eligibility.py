"""One line of a trial's eligibility criteria, as criteria about an anchor date such as the day of screening."""

import copy
import datetime
import re
from dataclasses import replace

from fedcli.grammar.draft import Data, Draft
from fedcli.grammar.inspection import terms_in
from fedcli.grammar.question import checked
from fedcli.grammar.question_rules import SHAPES
from fedcli.grammar.reading import read
from fedcli.grammar.statements import Assertion, conjuncts, statements, unplaced
from fedcli.grammar.syntax import Clause, Dates, Logic, Remark, Term, Test, said
from fedcli.grammar.terms import Search, Vocabulary
from specs.errors import InvalidInput, NotUnderstood
from specs.language.load import parse

CURRENT_USE_DAYS = 90
_EXAMPLES = "A line reads like 'Age 18 to 75', 'HbA1c ≥ 7% in the past year' or 'No stroke in the past 6 months'."
_ONE_EACH = "Give each part a line of its own."
_EVER = r"\bn?ever\b"
_ANCHOR = (
    r"(?:the )?(?:(?:screening|baseline)(?: visit)?|enrol+ment|randomi[sz]ation|study entry|inclusion|index(?: date)?"
    r"|(?:signing (?:the )?)?(?:informed )?consent)"
)
_AT_ANCHOR = rf" at (?:the time of )?{_ANCHOR}"
_HISTORY = r"(?:(?:prior |past )?history of|prior|previous)"
_RULES = {
    r"\\(?=[^\w\s])": "",  # ClinicalTrials.gov writes Markdown: "\>= 18"
    r"^(?:[-•*] |\d+[.)] )": "",
    r"^(?:the )?(?:subject|participant|patient)s? (?=has|have|is|are|must|should)": "",
    r"^(?:must |should )(not )?(?=have|be)": r"do \1",
    rf"\b(?:with)?in (?:the )?(?:past |last )?(\w+ \w+) (?:of|before|prior to) {_ANCHOR}": r"in the past \1",
    r"\bwithin (?!the |past |last )(\w+ \w+)$": r"in the past \1",
    _AT_ANCHOR: "",
    r"\b(?:(?:any|known|documented|confirmed|established|clinical) )+(?=diagnosis of|history of|prior |previous )": "",
    r"\b(?:current|present) or (?=prior |previous |past |history of)": "",
    r"\bhistory or presence of\b": "history of",
    # With a window, "history of" says nothing more.
    rf"^((?:no |has |have |with )?(?:a )?){_HISTORY} (?=.* the (?:past|last|previous) )": r"\1",
    r"\b(or|and) (?=(?:a )?history of|prior use of)": r"\1 have ",
    r"\b(?:currently|current)\b ": "",
    r"\b(is|are|be|being) (not )?(?:being )?(?:treated with|prescribed)\b": r"\1 \2on",
    r"^age:": "age",
    r"^(?:both )?(males?|men|females?|women) and (males?|men|females?|women)\b": r"\1 or \2",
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
    found, loose = statements(remarks)
    if loose:
        raise unplaced(loose[0], "Put it right after a diagnosis, a drug or a test.")
    trial = copy.deepcopy(draft)
    _check_reach(found, text)
    for one in found:
        one.clauses = [replace(part, test=_anchored(trial, part.test, part, line.lower())) for part in one.clauses]
    if not (tests := conjuncts(found)):
        raise NotUnderstood("The line names no criterion.", _EXAMPLES)
    where: list[Data] = trial.cohort("", tests, by_index=True)["where"]
    cohort = {"entry": "everyone", "where": where}
    try:
        parse({"version": 1, **trial.definitions(), "cohort": cohort, "analyses": [{"kind": "count"}]})
    except InvalidInput as error:
        raise NotUnderstood(f"The line gives no valid criterion: {error.message}", error.suggestion) from None
    vars(draft).update(vars(trial))
    return where


def _check_reach(found: list[Assertion], text: str) -> None:
    clauses = [clause for statement in found for clause in statement.clauses if terms_in(clause.test)]
    if len(clauses) > 1 and re.search(_EVER, text):
        raise NotUnderstood("Could not tell how much of the line 'ever' or 'never' covers.", _ONE_EACH)
    for clause in clauses:
        past = [term for term in terms_in(clause.test) if term.history and not term.dates]
        if len(past) > 1 and not past[0].result and any(term.result for term in past):
            raise NotUnderstood("Could not tell whether the result is the latest, or any in the past.", _ONE_EACH)
        dated = [term for term in terms_in(clause.test) if term.dates]
        set_apart = len(dated) == 2 and re.search(r", (or|and) ", text)
        if dated and dated[0].dates and (set_apart or len({term.table == "drug" for term in dated}) > 1):
            raise unplaced(dated[0].dates, _ONE_EACH)


def _is_past(clause: Clause, line: str) -> bool:
    participle = clause.verb.split(" ")[0].endswith(("ed", "en", "gone")) and clause.helped
    return clause.past or participle or bool(re.search(_EVER, line))


def _anchored(draft: Draft, test: Test, clause: Clause, line: str) -> Test:
    if isinstance(test, Logic):
        return replace(test, parts=tuple(_anchored(draft, part, clause, line) for part in test.parts))
    if not isinstance(test, Term):
        return test
    if test.dates and test.dates.back:
        since = 1 - test.dates.back
        if test.table == "drug" and not test.first and test.times == 1:
            return replace(test, dates=None, days=(None, 0), ends=(since, None))
        if "diagnos" in line and test.table == "condition" and not test.first:
            draft.choose(f"Any record of {said(test)} in that time counts; write 'newly diagnosed' for the first.")
        return replace(test, dates=None, days=(since, 0))
    if test.dates or test.history or test.times > 1 or _is_past(clause, line):
        if not (test.dates or test.history or test.times > 1) and re.search(_AT_ANCHOR, line):
            raise NotUnderstood(f"Could not tell whether {said(test)} is past or current.", "Use the present tense.")
        return replace(test, days=(None, 0))
    if test.first:
        raise NotUnderstood(f"Could not tell how new {said(test)} must be.", "Add a time, such as 'in the past year'.")
    if test.result:
        draft.choose(f"'{said(test)}' is about the latest result, however old; add 'in the past year' for any in it.")
        return replace(test, latest=True)
    kind = test.table
    if kind == "drug" or (kind == "procedure" and clause.verb in ("on", "receiving", "treated with")):
        draft.choose(f"Being on {said(test)} means a record that reaches into the past {CURRENT_USE_DAYS} days.")
        return replace(test, days=(None, 0), ends=(1 - CURRENT_USE_DAYS, None))
    under_way = clause.verb == "undergoing" or kind == "visit" or test.meaning.key == "pregnancy"
    if under_way or re.search(rf"\bcurrent|{_AT_ANCHOR}", line):
        raise NotUnderstood(f"Could not tell when {said(test)} is current.", "Add a time, such as 'in the past year'.")
    draft.choose(f"One record of {said(test)} counts, however old; add 'in the past year' for recent ones.")
    return test
