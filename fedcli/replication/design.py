"""A protocol as an ordinary `compare` study, with each departure from the original noted on the worksheet."""

from fedcli.grammar.draft import WASHOUT_DAYS, Data
from fedcli.grammar.lexicon import TREATMENT
from fedcli.grammar.logic import overlap
from fedcli.grammar.sentences import names
from fedcli.grammar.syntax import Term
from fedcli.replication.adjustment import covariates, matching, negative_controls
from fedcli.replication.eligibility import eligibility_steps, note_earlier_cases
from fedcli.replication.protocol import Censoring, CompetingRisks
from fedcli.replication.worksheet import Worksheet, is_death
from specs.errors import InvalidInput
from specs.language.readback.words import days

_GAP_DAYS = 30


def design(sheet: Worksheet) -> Data:
    """Treatments, outcomes and events must all be mapped. A criterion or covariate that is not is a departure."""
    protocol = sheet.protocol
    arms = {arm: sheet.terms(texts, f"The {arm}", TREATMENT) for arm, texts in protocol.treatments}
    treatments = [*arms["target"], *arms["comparator"]]
    outcomes = [sheet.terms(one.outcome, "An outcome") for one in protocol.outcomes]
    cases = [term for terms in outcomes for term in terms]
    _check_apart(arms["target"], arms["comparator"], "The arms overlap")
    _check_apart(treatments, cases, "A treatment is also an outcome")
    cohort = _time_zero(sheet, treatments)
    cohort["where"] += eligibility_steps(sheet, treatments)
    within = protocol.time_zero.assigned_within_days or 0
    window = [0, None if within == "ever" else within]
    criteria: Data = {arm: {"has": sheet.draft.records(terms), "days": window} for arm, terms in arms.items()}
    if within:
        criteria = {arm: criteria[arm] | {"name": names(terms)} for arm, terms in arms.items()}
    analysis: Data = {
        "kind": "compare",
        **criteria,
        "outcome": [sheet.draft.records(terms) for terms in outcomes],
        "days": _follow_up(sheet),
        "on_treatment": _on_treatment(sheet, arms),
        "covariates": list(covariates(sheet)),
        "match": matching(sheet),
        "negative_controls": list(negative_controls(sheet)),
    }
    measured = [*analysis["outcome"], *analysis["negative_controls"]]
    if twice := [key.replace("_", " ") for key in measured if measured.count(key) > 1]:
        problem = f"'{twice[0]}' comes twice among the outcomes and negative controls."
        raise InvalidInput(problem, "Write a protocol for each analysis of one outcome.")
    if leaves := _exit(sheet, cases):
        cohort["exit"] = leaves
    note_earlier_cases(sheet, outcomes, cohort["where"])
    _stand_ins(sheet, outcomes)
    spec = {"version": 1, "title": f"Replication: {protocol.title}", **sheet.draft.definitions()}
    if protocol.period:
        spec["period"] = protocol.period.model_dump(mode="json", exclude_none=True)
    return spec | {"cohort": cohort, "analyses": [analysis]}


def _time_zero(sheet: Worksheet, treatments: list[Term]) -> Data:
    zero, either = sheet.protocol.time_zero, sheet.draft.records(treatments)
    if (washout := zero.washout_days) is None:
        washout = WASHOUT_DAYS
        sheet.assume("time zero", "a washout", f"{days(washout)} of earlier observation are required")
    where: list[Data] = [{"observed": {"before": washout}}] if washout else []
    sheet.depart("time zero", "Any earlier record of either treatment excludes, even one from before the washout.")
    if not zero.at:
        return {"entry": sheet.draft.first(either), "where": where}
    where.append({"not": {"has": either, "days": [None, -1], "anywhere": True}})
    return {"entry": sheet.draft.first(sheet.draft.records(sheet.terms(zero.at, "Time zero"))), "where": where}


def _follow_up(sheet: Worksheet) -> list[int | None]:
    stated = sheet.protocol.follow_up
    if stated.from_day is None and stated.to_day is None:
        sheet.assume("follow-up", "the follow-up", "it runs from the day after time zero, with no last day")
    elif stated.from_day is None:
        sheet.assume("follow-up", "when follow-up starts", "it runs from the day after time zero")
    return [stated.first_day, stated.to_day]


def _on_treatment(sheet: Worksheet, arms: dict[str, list[Term]]) -> Data | None:
    effect, censoring = sheet.protocol.estimand.effect, sheet.protocol.censoring or Censoring()
    if not effect:
        sheet.assume("estimand", "the effect", "the analysis is by intention to treat")
    if effect != "on_treatment":
        return None
    if once := [term for terms in arms.values() for term in terms if term.meaning.tables[0] != "drug"]:
        raise InvalidInput(f"{names(once)} is done, and not taken.", "Write `effect: intention_to_treat`.")
    if (gap := censoring.gap_days) is None:
        gap = _GAP_DAYS
        sheet.assume("censoring", "the gap that ends a course", f"it is {days(gap)}")
    if censoring.grace_days is None:
        sheet.assume("censoring", "a grace period", "follow-up ends with the course")
    sheet.draft.choose("On treatment, a switch to the other arm's drug also ends follow-up.")
    courses = {arm: sheet.draft.records(terms) for arm, terms in arms.items()}
    return courses | {"gap": gap, "grace": censoring.grace_days or 0}


def _exit(sheet: Worksheet, cases: list[Term]) -> Data:
    """Death ends follow-up in every study, so it is never listed."""
    censoring, risks = sheet.protocol.censoring, sheet.protocol.competing_risks
    if not censoring:
        sheet.assume("censoring", "censoring events", "there are none but the end of observation")
    if not risks:
        sheet.assume("competing risks", "competing risks", "death alone is one, and it censors")
    risks = risks or CompetingRisks()
    competing = sheet.terms(risks.events, "A competing risk")
    ending = [*sheet.terms(censoring.events if censoring else (), "A censoring event"), *competing]
    ending = [term for term in ending if not is_death(term)]
    _check_apart(ending, cases, "An event that ends follow-up is also an outcome")
    if risks.handling == "subdistribution":
        sheet.depart(
            "competing risks",
            f"The original kept those with {names(competing)} in the risk set (Fine–Gray). Here that censors, so "
            "the ratio is cause-specific. The two differ where the treatments affect the competing event.",
        )
    leaves: Data = {}
    if ending:
        leaves["censor"] = list(dict.fromkeys(sheet.draft.records([term]) for term in ending))
    if any(map(is_death, cases)):
        leaves["day"] = "observation_end"
        sheet.draft.choose("A death counts only within observation, as survivors' time does.")
    return leaves


def _stand_ins(sheet: Worksheet, outcomes: list[list[Term]]) -> None:
    for stated, terms in zip(sheet.protocol.outcomes, outcomes, strict=True):
        if stated.name and stated.name.lower() != names(terms).lower():
            sheet.depart("concepts", f"The outcome '{stated.name}' is taken as one record of {names(terms)}.")
    if by_name := sheet.mapped_by_name():
        sheet.depart("concepts", f"Mapped by name, and not from the original's codes: {'; '.join(by_name)}.")


def _check_apart(some: list[Term], others: list[Term], problem: str) -> None:
    if shared := overlap(some, others):
        raise InvalidInput(f"{problem}: {shared}.", "Name things that share no concept.")
