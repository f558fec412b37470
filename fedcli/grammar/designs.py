"""Chooses the design that answers a question, and refuses the parts that do not fit it."""

from fedcli.grammar.comparisons import comparison
from fedcli.grammar.counts import count, records
from fedcli.grammar.distributions import distribution
from fedcli.grammar.draft import Data, Draft
from fedcli.grammar.inspection import terms_in
from fedcli.grammar.logic import two_readings
from fedcli.grammar.question_rules import SHAPES
from fedcli.grammar.risks import incidence, risk
from fedcli.grammar.shares import prevalence, share, split_share
from fedcli.grammar.statements import Assertion, statements, unplaced
from fedcli.grammar.syntax import After, By, Clause, ComparisonDesign, Dates, Question, Remark, names
from fedcli.grammar.top_lists import top
from specs.errors import NotUnderstood
from specs.language.model import CALENDAR


def design_of(draft: Draft, question: Question) -> Data:
    kind, outcome, remarks = (question.kind, question.outcome, question.all_remarks)
    by, strata = _strata([remark for remark in remarks if isinstance(remark, By)])
    after = [remark for remark in remarks if isinstance(remark, After)]
    design = [remark for remark in remarks if isinstance(remark, ComparisonDesign)]
    (front, early), (found, late) = (statements(question.front), statements(question.remarks))
    people, loose = front + found, early + late
    _check_fit(question, after, design, by)
    if kind == "compare":
        spec = comparison(draft, question, people, loose, after, {one.choice for one in design})
    elif kind == "top":
        spec = top(draft, question, people, loose, after)
    elif kind == "distribution":
        spec = distribution(draft, question, people, loose, by)
    elif outcome and kind in ("risk", "incidence"):
        spec = (risk if kind == "risk" else incidence)(draft, outcome, people, loose, after)
    elif kind == "records":
        spec = records(draft, question, people, loose, by)
    elif outcome:
        spec = prevalence(draft, outcome, people, loose, by)
    elif after:
        among, asked = split_share(front, found)
        _check_outcome_timed(question.remarks, asked)
        _check_anchored(among, after)
        spec = risk(draft, asked[0].test, among + asked[1:], loose, after)
    else:
        _check_unordered(people)
        spec = (
            count(draft, people, loose, by) if kind == "count" else share(draft, *split_share(front, found), loose, by)
        )
    return spec | {"by": strata}


def _strata(found: list[By]) -> tuple[list[str], list[str | Data]]:
    """The words of a breakdown, and the spec's strata."""
    if any(name in CALENDAR for one in found if not one.implied for name in one.strata):
        found = [one for one in found if not one.implied]
    by = list(dict.fromkeys(name for one in found for name in one.strata))
    step = next((one.age_step for one in found if one.age_step), None)
    strata = [name for name in by if name != "code"]
    return by, [{"age": list(range(step, 101, step))} if step and name == "age" else name for name in strata]


def _check_fit(question: Question, after: list[After], design: list[ComparisonDesign], by: list[str]) -> None:
    kind = question.kind
    if after and kind in ("prevalence", "records", "distribution"):
        raise NotUnderstood("This kind of question has no follow-up after an event.", SHAPES)
    if design and kind != "compare":
        raise NotUnderstood(f"Could not place '{design[0].said}' outside a comparison.", SHAPES)
    if "code" in by and (kind != "count" or after):
        mend = "Ask 'How many patients …, by code?'"
        raise NotUnderstood("Could not place 'by code' outside a count of people.", mend)
    if kind == "top" and (over_time := {"age", *CALENDAR}.intersection(by)):
        raise NotUnderstood(f"Could not place 'by {min(over_time)}' in a list.", "Ask about one at a time.")
    cases = terms_in(question.outcome) if question.outcome else []
    lasting = [term for term in cases if term.table not in ("visit", "death") and not term.first]
    if kind == "incidence" and question.head and lasting and not after:
        raise two_readings(f"incidence of {names(cases)}", f"prevalence of {names(cases)}", "Write one of these.")
    if any(term.history for term in cases):
        raise NotUnderstood("Could not place a history as an outcome.", "Ask 'What proportion had a history of X?'")


def _check_outcome_timed(remarks: list[Remark], asked: list[Assertion]) -> None:
    """In "how many had Y within 30 days", the window must follow the outcome, and nothing may be added to it."""
    start = next((n for n, remark in enumerate(remarks) if isinstance(remark, After)), len(remarks))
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


def _check_anchored(among: list[Assertion], after: list[After]) -> None:
    """Refuses a window with no event to count from, since "within two years" could mean the past two."""
    events = [term for one in among for term in terms_in(one.test) if term.first or term.including]
    if not (events or any(one.test or one.tables for one in after)):
        raise NotUnderstood(
            "Could not tell when the time window starts.",
            "Write 'within 2 years of starting X', 'within 2 years after X' or 'in the past 2 years'.",
        )


def _check_unordered(found: list[Assertion]) -> None:
    """Refuses "develop X" among people with Y when no time window gives the order that the words imply."""
    clauses = [one for statement in found for one in statement.clauses if one.verb.startswith("develop")]
    verbs = [clause.verb for clause in clauses if not all(term.given for term in terms_in(clause.test))]
    if verbs and sum(bool(terms_in(clause.test)) for statement in found for clause in statement.clauses) > 1:
        raise NotUnderstood(
            f"'{verbs[0]}' puts events in order, which needs a time window.",
            "Add one, such as 'within 1 year', or write 'have' for any order.",
        )
