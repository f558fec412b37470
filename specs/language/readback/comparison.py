"""A comparison in words: its arms, its follow-up, and who is left at each step."""

from collections.abc import Iterator

from specs.analyses.compare.arms import by_date, confounders
from specs.language.model import Compare, Has, OnTreatment
from specs.language.readback.criteria import characteristic_text, criterion_text
from specs.language.readback.names import Names
from specs.language.readback.words import MEMBER, days, listed, number, window


def comparison_text(names: Names, analysis: Compare) -> str:
    target, comparator = (criterion_text(names, arm, names.member) for arm in (analysis.target, analysis.comparator))
    sentences = [
        f"The rate of {names.events(analysis.outcome, 'and, separately, of')} {window(analysis.days, MEMBER)}, "
        f"in the target arm ({target}) against the comparator arm ({comparator}).",
        _follow_up(names, analysis.on_treatment),
        _adjustment(names, analysis),
    ]
    if analysis.negative_controls:
        sentences.append(f"Negative controls: {names.events(analysis.negative_controls, 'and')}.")
    return " ".join([*sentences, f"Cumulative incidence by day {listed(map(str, analysis.at))}."])


def _follow_up(names: Names, treatment: OnTreatment | None) -> str:
    if not treatment:
        return "Intention to treat: persons stay in their arm whatever they take later."
    after = f"{days(treatment.grace)} after" if treatment.grace else "with"
    return (
        f"On treatment: follow-up ends {after} the first course of {names.event(treatment.target)} (target) or "
        f"{names.event(treatment.comparator)} (comparator), with gaps of at most {days(treatment.gap)}, "
        "or on the day before the other treatment starts."
    )


def _adjustment(names: Names, analysis: Compare) -> str:
    matching = analysis.match
    lines = confounders(names.study, analysis) if matching else analysis.covariates
    terms = [characteristic_text(names, line) for line in lines]
    if not matching:
        return f"Crude: nothing is adjusted for. The arms are described by: {'; '.join(terms)}."
    covariates = "; ".join(terms + ["calendar year"] * (not by_date(names.study, analysis))) or "nothing"
    common = "; and every condition and drug that 1% or more had before the index date" * matching.all_common
    return (
        f"Matched {matching.ratio}:1 at each site, within {number(matching.caliper)} standard deviations of the "
        f"logit of a propensity score (seed {matching.seed}) from: {covariates}{common}."
    )


def comparison_rules(analysis: Compare) -> Iterator[str]:
    yield "Persons in both arms are left out, and for each outcome so are those who had it before follow-up opens."
    yield "Person-time counts the first and last day and stops at the outcome; a year is 365.25 days."
    yield "The arms are compared at equal times since index, and so only for as long as both are followed."
    yield "Cumulative incidence is Aalen and Johansen's at each site, with death competing."
    if analysis.match:
        yield "Matching is done anew for each outcome and subgroup; those who find no match are left out."


def arm_names(names: Names, analysis: Compare) -> dict[str, str]:
    """Short enough for a headline. An arm with no plain name goes by its role."""
    found = {}
    for role, arm in {"target": analysis.target, "comparator": analysis.comparator}.items():
        plain = isinstance(arm, Has) and arm == Has(has=arm.has, days=(0, 0), anywhere=arm.anywhere)
        found[role] = arm.name or (names.subject(arm.has) if plain and isinstance(arm, Has) else f"the {role} arm")
    return found if len(set(found.values())) > 1 else {role: f"the {role} arm" for role in found}


def arm_steps(names: Names, analysis: Compare, outcome: str) -> list[str]:
    """The lines of a comparison's attrition. A cell's `step` counts them from 1."""
    opens = analysis.days[0]
    return [
        "In the cohort, and in this arm",
        "Not in the other arm too",
        f"No {names.event(outcome)} {window((None, opens - 1), MEMBER)}",
        f"Still followed{' and treated' if analysis.on_treatment else ''} on day {opens:,}",
        *(["Matched"] if analysis.match else []),
    ]
