"""Regressions and self-controlled series, and the lists that a comparison is adjusted for or checked against."""

from dataclasses import replace

from fedcli.grammar import ties, timing
from fedcli.grammar.counts import members, one_outcome
from fedcli.grammar.dates import spoken
from fedcli.grammar.distributions import mean
from fedcli.grammar.draft import Data, Draft
from fedcli.grammar.logic import alternatives, overlap, terms_in
from fedcli.grammar.pieces import Unclear
from fedcli.grammar.risks import risk
from fedcli.grammar.sentences import names
from fedcli.grammar.shares import while_so
from fedcli.grammar.syntax import Question, Term, Tie
from fedcli.grammar.thresholds import analyte_of

_RISK_DAYS, _GAP_DAYS, _LAG_DAYS = 28, 14, 30
_EXAMPLE = "Write 'Cox regression of stroke within 5 years after AF on age, sex and diabetes'."


def modelled(draft: Draft, question: Question) -> Data:
    if question.by or question.groups or question.age_step or question.controls:
        raise Unclear("A model takes no breakdown, groups or negative controls.", "Name each as one of its terms.")
    return (_self_controlled if question.model in ("series", "interval") else _regression)(draft, question)


def _regression(draft: Draft, question: Question) -> Data:
    """After an event, the outcome is followed as in a risk. With none, it is what today's patients have."""
    if not question.covariates:
        raise Unclear("A regression needs its terms.", _EXAMPLE)
    cases = one_outcome(question.asked) if question.asked else []
    if overlap(cases, [one for one in question.covariates if isinstance(one, Term)]):
        raise Unclear(f"The outcome, {names(cases)}, is also a term.", "Leave it out of the terms.")
    follows = question.model in ("cox", "poisson") or any(term.tie or term.table == "death" for term in cases)
    if question.kind == "mean":
        spec = mean(draft, question)
        if len(spec["analyses"]) > 1 or spec["cohort"].get("pick") == "all":
            raise Unclear("A linear regression takes one number from each person.", "Name one test.")
        own = {
            "model": "linear",
            "outcome": spec["analyses"][0]["variable"],
            "limits": spec["analyses"][0].get("limits"),
        }
    elif follows or question.window or any(not timing.is_state(term) for term in terms_in(*question.people)):
        spec = risk(draft, question)
        if not (days := spec["analyses"][0].get("days")):
            raise Unclear("Could not tell the model's time window.", _EXAMPLE)
        model = "cox" if question.model == "any" else question.model
        own = {"model": model, "outcome": spec["analyses"][0]["outcome"], "days": days}
    else:
        if (
            question.period
            or not cases
            or any(term.course not in ("lasting", "landmark") or term.is_first for term in cases)
        ):
            raise Unclear("Could not tell when the outcome is to be sought.", _EXAMPLE)
        spec = {"cohort": members(draft, replace(question, asked=[], kind="count", options={"now"}))}
        draft.choose("With no event to follow people from, the outcome and the terms may have come in any order.")
        own = {"model": "logistic", "outcome": draft.records(cases), "days": [None, 0]}
    terms = [_term(draft, one) for one in question.covariates]
    return {"cohort": spec["cohort"], "analyses": [{"kind": "regression", "terms": terms} | own]}


def _term(draft: Draft, covariate: Term | str) -> Data | str:
    if isinstance(covariate, str):
        return {"variable": "age", "per": 10} if covariate == "age" else covariate
    name = covariate.meaning.name
    if covariate.table != "measurement" or covariate.result:
        held = timing.on_a_day(covariate, "event")
        return {"name": names([replace(covariate, timed="")]), "where": draft.criterion(held)}
    if not (analyte := analyte_of(covariate.meaning)):
        raise Unclear(f"No usual unit is known for {name}.", "Give it a threshold.")
    latest = {"take": "last", "of": draft.records([covariate]), "days": [1 - timing.RESULT_DAYS, 0], "anywhere": True}
    return {"name": name, "variable": draft.variable(f"latest {name}", latest | {"unit": analyte.unit})}


def _self_controlled(draft: Draft, question: Question) -> Data:
    cases = one_outcome(question.asked)
    tie = cases[0].tie or Tie("after")
    if not (tie.anchor and alternatives(tie.anchor)) or tie.how == "while" or question.covariates:
        raise Unclear("A self-controlled study needs one exposure.", "Write 'SCCS of X within 28 days after Y'.")
    exposure = ties.single_records(alternatives(tie.anchor), "an exposure")
    days, taken = tie.days or _RISK_DAYS, exposure[0].course == "taken" and exposure[0].table == "drug"
    starts = [replace(term, new=False, in_courses=taken) for term in exposure]
    draft.choose(f"The risk window is the {spoken(days)} after each {'course starts' if taken else 'exposure'}.")
    outcome = draft.records([replace(term, tie=None, first=False, new=False) for term in cases])
    analysis = {"kind": "self_controlled", "exposure": draft.records(starts), "outcome": outcome, "days": [1, days]}
    if question.model == "interval":
        draft.choose(f"The control window is as long, and opens {_GAP_DAYS} days after the risk window closes.")
        analysis["control"] = [days + _GAP_DAYS + 1, 2 * days + _GAP_DAYS]
    draft.period = question.period
    return {"cohort": while_so(draft, question.people), "analyses": [analysis]}


def compared_further(draft: Draft, question: Question, analysis: Data) -> Data:
    """What a comparison gains from "adjusted for", "negative controls" and "with sensitivity analyses"."""
    covariates = [one for one in question.covariates if one not in ("age", "sex")]
    if any(isinstance(one, str) for one in covariates) or (covariates and "crude" in question.options):
        raise Unclear("A comparison is adjusted for age, sex, and the illnesses, drugs and tests that are named.")
    first, last = analysis["days"]
    if "absolute" in question.options and not last:
        raise Unclear("A difference in risk needs a day.", "Say which.", "{} within 1 year", "{} within 5 years")
    more: Data = {"covariates": [_term(draft, one) for one in covariates]}
    more["negative_controls"] = [draft.records([term]) for term in question.controls]
    if "sensitivity" in question.options:
        arms = {arm: analysis[arm]["has"] for arm in ("target", "comparator")}
        drugs = all(term.table == "drug" for term in terms_in(*question.groups))
        tried = {
            "intention to treat": {"on_treatment": None} if analysis["on_treatment"] else None,
            "on treatment": {"on_treatment": arms} if drugs and not analysis["on_treatment"] else None,
            f"{_LAG_DAYS}-day lag": {"days": [first + _LAG_DAYS, last]} if (last or 365) > 3 * _LAG_DAYS else None,
            "2-year washout": {"washout": 730},
            "matched": None if analysis.get("match") else {"match": {"all_common": True}},
        }
        more["variations"] = [{"name": name} | change for name, change in tried.items() if change]
    return analysis | more
