"""From a question in plain English to a study, offline. It accounts for every word, or refuses."""

import datetime
import re
from dataclasses import dataclass

from fedcli.plan.comparisons import comparison
from fedcli.plan.counts import count
from fedcli.plan.draft import Data, Draft
from fedcli.plan.logic import Statement, statements, unplaced
from fedcli.plan.parts import After, By, Clause, Dates, Design, Question, Remark, terms_in
from fedcli.plan.reading import SHAPES, read
from fedcli.plan.risks import risk
from fedcli.plan.shares import prevalence, share, split_share
from fedcli.plan.terms import Search, Vocabulary
from specs.errors import InvalidInput, NotUnderstood
from specs.load import parse
from specs.model import Study

MAX_LENGTH = 500
MAX_PARENTHESES = 6
_INDIVIDUALS = re.compile(
    r"^(please )?(who\b|(list|name|identify|export|which|show( me)?|find|give me) (all |the |of )*"
    r"(patient|people|person|individual|women|men\b|children|adult|everyone))"
    r"|\b(names? of|list of|their names|mrns?|(patient|person)[ _](ids?|\d+$)|addresses|phone|dates? of birth)\b"
)


@dataclass(frozen=True)
class Plan:
    study: Study
    choices: list[str]


def plan(question: str, search: Search, as_of: datetime.date | None = None) -> Plan:
    text = _checked(question)
    draft = Draft()
    spec = _design(draft, read(text, Vocabulary(search), as_of or datetime.date.today()))
    try:
        study = parse({"version": 1, "title": text, "concepts": draft.concepts, "events": draft.events} | spec)
    except InvalidInput as error:
        raise NotUnderstood(f"The question gives no valid study: {error.message}", error.suggestion) from None
    return Plan(study, draft.choices)


def _checked(question: str) -> str:
    if len(question) > MAX_LENGTH or question.count("(") > MAX_PARENTHESES:
        limits = f"{MAX_LENGTH} characters and {MAX_PARENTHESES} pairs of parentheses"
        raise NotUnderstood(f"A question has at most {limits}.", "Shorten it, or write a spec and use `fed run`.")
    text = " ".join(question.split())
    if not text.isprintable():
        raise NotUnderstood("The question holds a control character.", "Type it again as plain text.")
    if _INDIVIDUALS.search(text.lower()):
        raise NotUnderstood(
            "This asks about individual patients, and sites return only aggregates.", "Ask 'How many patients …?'"
        )
    return text


def _design(draft: Draft, question: Question) -> Data:
    remarks = question.front + question.remarks
    by = list(dict.fromkeys(stratum for remark in remarks if isinstance(remark, By) for stratum in remark.strata))
    after = [remark for remark in remarks if isinstance(remark, After)]
    (front, early), (found, late) = statements(question.front), statements(question.remarks)
    loose = early + late
    if question.kind == "prevalence" and after:
        raise NotUnderstood("A prevalence has no follow-up after an event.", SHAPES)
    design = [remark for remark in remarks if isinstance(remark, Design)]
    if design and question.kind != "compare":
        raise NotUnderstood(f"Could not place '{design[0].said}' outside a comparison.", SHAPES)
    if question.kind == "compare":
        spec = comparison(draft, question, front + found, loose, after, {one.choice for one in design})
    elif question.outcome and question.kind == "risk":
        spec = risk(draft, question.outcome, front + found, loose, after)
    elif question.outcome:
        spec = prevalence(draft, question.outcome, front + found, loose, by)
    elif after:
        among, asked = split_share(front, found)
        _check_outcome_timed(question.remarks, asked)
        _check_anchored(among, after)
        spec = risk(draft, asked[0].test, among + asked[1:], loose, after)
    else:
        _check_unordered(front + found)
        if question.kind == "count":
            spec = count(draft, front + found, loose, by)
        else:
            spec = share(draft, *split_share(front, found), loose, by)
    return spec | {"by": by}


def _check_outcome_timed(remarks: list[Remark], asked: list[Statement]) -> None:
    """In "how many had Y within 30 days", the window must follow the outcome, and nothing may be added to it."""
    start = next((n for n, remark in enumerate(remarks) if isinstance(remark, After)), 0)
    clauses = [remark for remark in remarks[:start] if isinstance(remark, Clause)]
    if (
        len(asked) > 1
        or not clauses
        or clauses[-1].test != asked[0].clauses[-1].test
        or any(term.history for term in terms_in(clauses[-1].test))
    ):
        raise NotUnderstood(
            "Could not tell which event the time window applies to.",
            "Write 'Among new users of X, how many had Y within 90 days?'",
        )
    dates = [remark for remark in remarks[start:] if isinstance(remark, Dates)]
    if dates and not any(isinstance(remark, After) and remark.test for remark in remarks):
        raise unplaced(dates[0], "Put it right after the exposure: 'new users of warfarin in 2022'.")


def _check_anchored(among: list[Statement], after: list[After]) -> None:
    """With nothing to count from, "within two years" may as well mean the past two."""
    if not (any(one.test for one in after) or any(term.first for one in among for term in terms_in(one.test))):
        raise NotUnderstood(
            "Could not tell when the time window starts.",
            "Write 'within 2 years of starting X', 'within 2 years after X' or 'in the past 2 years'.",
        )


def _check_unordered(found: list[Statement]) -> None:
    """To develop one thing, among people who have another, implies an order."""
    verbs = [clause.verb for statement in found for clause in statement.clauses if clause.verb.startswith("develop")]
    if verbs and sum(bool(terms_in(clause.test)) for statement in found for clause in statement.clauses) > 1:
        raise NotUnderstood(
            f"'{verbs[0]}' puts events in order, which needs a time window.",
            "Add one, such as 'within 1 year', or write 'have' for any order.",
        )
