"""Two treatments compared, with the defaults of an active-comparator new-user study."""

from fedcli.grammar.draft import Data, Draft
from fedcli.grammar.inspection import affirmed, alternatives, one_outcome, overlap, terms_in
from fedcli.grammar.logic import operands
from fedcli.grammar.phrases import TREATMENT
from fedcli.grammar.risks import WASHOUT_DAYS, entry_dates, first_day, first_records, window_days
from fedcli.grammar.statements import Assertion, conjuncts
from fedcli.grammar.syntax import After, Dates, Question, Term, names
from specs.errors import NotUnderstood

_EXAMPLE = "Write it as 'Compare warfarin with apixaban for stroke in patients with atrial fibrillation within 1 year'."


def comparison(
    draft: Draft, question: Question, found: list[Assertion], loose: list[Dates], after: list[After], design: set[str]
) -> Data:
    assert question.outcome
    target, comparator = map(alternatives, question.arms)
    # A list with "and" names separate outcomes, and one with "or" names a composite.
    outcomes, tests = [one_outcome(part) for part in operands(question.outcome, "all")], conjuncts(found)
    _check_arms(target, comparator, terms_in(question.outcome, *tests))
    if shared := overlap(terms_in(question.outcome), affirmed(*tests)):
        raise NotUnderstood(
            f"A comparison leaves out people who already had its outcome, so nobody would remain: {shared}.",
            "Ask for the risk after each treatment in turn, or write a spec whose outcome is a recurrence.",
        )
    if any(one.test for one in after):
        raise NotUnderstood("A comparison's follow-up starts from either treatment, and from nothing else.", _EXAMPLE)
    cohort = first_records(draft, target + comparator, tests, entry_dates(target, loose, terms_in(*tests)))
    cohort["where"].insert(0, {"observed": {"before": WASHOUT_DAYS}})
    draft.choose(
        f"Only new users count: they need {WASHOUT_DAYS} days of observation before that record (`observed` in the "
        "spec), and those who start both on one day are left out."
    )
    each = "; ".join(map(names, outcomes))
    draft.choose(
        f"{'The outcome is' if len(outcomes) == 1 else 'The separate outcomes are'} {each}, in people with no earlier "
        "record of it. To name the illness being treated, write 'in patients with …'."
    )
    arms = {"target": draft.records(target), "comparator": draft.records(comparator)}
    analysis = {
        "kind": "compare",
        **{arm: {"has": events, "days": [0, 0]} for arm, events in arms.items()},
        "outcome": [draft.records(cases) for cases in outcomes],
        "days": [first_day(draft, terms_in(question.outcome)), _last_day(draft, after)],
        "on_treatment": _on_treatment(draft, arms, target + comparator, design),
        "match": _matching(draft, design),
    }
    return {"cohort": cohort, "analyses": [analysis]}


def _check_arms(target: list[Term], comparator: list[Term], others: list[Term]) -> None:
    for term in target + comparator:
        if (kind := term.table) not in TREATMENT:
            raise NotUnderstood(
                f"Could not compare {term.meaning.name}: it is recorded as a {kind}, and not as a drug or a procedure.",
                "Groups of other kinds need a spec with `kind: compare`.",
            )
    if shared := overlap(target, comparator):
        raise NotUnderstood(f"The arms overlap: {shared}.", "Name treatments that share nothing, or write a spec.")
    if shared := overlap(target + comparator, others):
        raise NotUnderstood(f"An arm overlaps the outcome or the people described: {shared}.", _EXAMPLE)


def _last_day(draft: Draft, after: list[After]) -> int | None:
    if after:
        return window_days(draft, after, "A comparison has at most one time window, such as 'within 1 year'.")
    draft.choose("Follow-up has no last day; add a window, such as 'within 1 year', to end it sooner.")
    return None


def _on_treatment(draft: Draft, arms: Data, treatments: list[Term], design: set[str]) -> Data | None:
    if "on_treatment" not in design:
        draft.choose("People stay in their arm if they stop or switch; add 'on treatment' to end follow-up there.")
        return None
    if "intention_to_treat" in design:
        raise NotUnderstood("A comparison is either on treatment or by intention to treat.", "Ask each in turn.")
    if once := [term for term in treatments if term.table != "drug"]:
        raise NotUnderstood(f"Could not place 'on treatment': {names(once)} is done, and not taken.", "Leave it out.")
    draft.choose(
        "Follow-up ends when the supply runs out with no refill within 30 days, or on a switch to the other arm; "
        "see `on_treatment` in the spec."
    )
    return arms | {"gap": 30}


def _matching(draft: Draft, design: set[str]) -> Data | None:
    if "crude" in design:
        return None
    draft.choose(
        "The arms are matched 1:1 on a propensity score from age, sex, year and all common earlier conditions and "
        "drugs; add 'unadjusted' for the crude ratio. What the records lack can still confound it."
    )
    draft.choose("There are no negative controls; a spec's `negative_controls` would help to detect remaining bias.")
    return {"all_common": True}
