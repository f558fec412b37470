"""Two treatments compared, with the defaults of an active-comparator new-user study."""

from dataclasses import replace

from fedcli.grammar.counts import one_outcome
from fedcli.grammar.draft import GAP_DAYS, Data, Draft
from fedcli.grammar.logic import affirmed, alternatives, overlap, terms_in
from fedcli.grammar.pieces import Unclear
from fedcli.grammar.risks import first_day, followed, outcomes_of
from fedcli.grammar.sentences import names
from fedcli.grammar.syntax import Question, Term, Tie

_ADJUSTMENTS = {
    "overlap": "weighted to their overlap by",
    "target": "weighted to the target arm by",
    "matched": "matched 1:1 on",
}
_EXAMPLE = "Write it as 'Compare warfarin with apixaban for stroke in patients with atrial fibrillation within 1 year'."


def comparison(draft: Draft, question: Question) -> Data:
    target, comparator = ([Term(term.meaning) for term in alternatives(arm)] for arm in question.groups)
    asked = outcomes_of(question)
    if not (asked and target and comparator):
        ways = ("{} for death", "How many patients are on " + " vs ".join(map(names, (target, comparator))))
        raise Unclear("A comparison needs two treatments and an outcome.", _EXAMPLE, *ways)
    tie = terms_in(*asked)[0].tie or question.window or Tie("after")
    # A list with "and" names separate outcomes, and one with "or" names a composite.
    outcomes = [[replace(term, tie=None, new=False, first=False) for term in one_outcome([part])] for part in asked]
    cases = [term for terms in outcomes for term in terms]
    _check(target, comparator, cases, question, tie)
    starts = [replace(term, new=True) for term in target + comparator]
    cohort = followed(draft, starts, question.people, question.period)
    draft.choose(
        f"{'The outcome is' if len(outcomes) == 1 else 'The separate outcomes are'} {'; '.join(map(names, outcomes))}, "
        "in people with no earlier record of it. To name the illness being treated, write 'in patients with …'."
    )
    if not tie.days:
        draft.choose("Follow-up has no last day; add a window, such as 'within 1 year', to end it sooner.")
    arms = {"target": draft.records(target), "comparator": draft.records(comparator)}
    analysis = {
        "kind": "compare",
        **{arm: {"has": events, "days": [0, 0]} for arm, events in arms.items()},
        "outcome": [draft.records(terms) for terms in outcomes],
        "days": [first_day(draft, cases), tie.days],
        "on_treatment": _on_treatment(draft, arms, target + comparator, question.options),
        **_adjustment(draft, question),
    }
    return {"cohort": cohort, "analyses": [analysis]}


def _check(target: list[Term], comparator: list[Term], cases: list[Term], question: Question, tie: Tie) -> None:
    if shared := overlap(target, comparator):
        raise Unclear(f"The arms overlap: {shared}.", "Name treatments that share nothing, or write a spec.")
    if shared := overlap(target + comparator, cases + terms_in(*question.people)):
        raise Unclear(f"An arm overlaps the outcome or the people described: {shared}.", _EXAMPLE)
    if shared := overlap(cases, affirmed(*question.people)):
        raise Unclear(
            f"A comparison leaves out people who already had its outcome, so nobody would remain: {shared}.",
            "Ask for the risk after each treatment in turn, or write a spec whose outcome is a recurrence.",
        )
    if tests := [term for term in cases if term.table == "measurement" and not term.result]:
        raise Unclear(f"Could not place {names(tests)} as an outcome.", "Give it a threshold, or ask for its mean.")
    if tie.anchor or tie.how not in ("after", "within") or any(term.change or term.dates for term in cases):
        raise Unclear("A comparison's follow-up starts from either treatment, and from nothing else.", _EXAMPLE)


def _on_treatment(draft: Draft, arms: Data, treatments: list[Term], design: set[str]) -> Data | None:
    if "on_treatment" not in design:
        draft.choose("People stay in their arm if they stop or switch; add 'on treatment' to end follow-up there.")
        return None
    if "intention_to_treat" in design:
        raise Unclear("A comparison is either on treatment or by intention to treat.", "Ask each in turn.")
    if once := [term for term in treatments if term.table != "drug"]:
        raise Unclear(f"Could not place 'on treatment': {names(once)} is done, and not taken.", "Leave it out.")
    draft.choose(
        "Follow-up ends when the supply runs out with no refill within 30 days, or on a switch to the other arm; "
        "see `on_treatment` in the spec."
    )
    return arms | {"gap": GAP_DAYS}


def _adjustment(draft: Draft, question: Question) -> Data:
    """Overlap weights unless asked otherwise, as benchmarks/weighting.py favours."""
    design, *others = sorted(question.options & {"crude", *_ADJUSTMENTS}) or ["overlap"]
    if others:
        raise Unclear("A comparison is adjusted in one way.", "Name one, and add 'with sensitivity analyses'.")
    if design == "crude":
        return {}
    draft.choose(
        f"The arms are {_ADJUSTMENTS[design]} a propensity score from age, sex, year and all common earlier conditions "
        "and drugs; add 'unadjusted' for the crude ratio. What the records lack can still confound it."
    )
    if not question.controls:
        draft.choose("There are no negative controls; add 'with negative controls X and Y' to detect remaining bias.")
    return {"match": {"all_common": True}} if design == "matched" else {"weight": {"to": design, "all_common": True}}
