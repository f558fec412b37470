"""What is measured, and how it is split, in words."""

from specs.language.labels import age_labels, bin_labels
from specs.language.model import (
    CALENDAR,
    AgeBands,
    Analysis,
    Baseline,
    Compare,
    Cooccurrence,
    Count,
    Distribution,
    Feasibility,
    Groups,
    Incidence,
    Prevalence,
    Risk,
    Stratum,
    Survival,
    Top,
    VariableBands,
)
from specs.language.readback.comparison import comparison_text
from specs.language.readback.criteria import characteristic_text, criterion_text, nearby
from specs.language.readback.names import Names
from specs.language.readback.words import FIELDS, MEMBER, capital, days, during, listed, number, window

STANDARDS = {
    "who2000": "WHO 2000–2025 world standard population",
    "europe2013": "2013 European standard population",
    "us2000": "2000 US standard population",
}
CONFOUNDERS = {"age": "age", "sex": "sex", "follow_up": "length of follow-up", "visit_days": "days with a visit"}


def analysis_text(names: Names, analysis: Analysis) -> str:
    unit = "cohort entries (a person may have several)" if getattr(analysis, "per", "") == "events" else "persons"
    match analysis:
        case Count():
            return f"The number of {unit}."
        case Risk():
            return (
                f"Risk: the share of {unit} with {names.one(analysis.outcome)} {window(analysis.days, MEMBER)}, "
                f"among those still followed on day {analysis.days[0]:,}."
            )
        case Prevalence():
            return _prevalence(names, analysis) + _standardised(analysis)
        case Incidence():
            return _incidence(names, analysis) + _standardised(analysis)
        case Survival():
            return (
                f"Cumulative incidence of {names.event(analysis.outcome)} {window(analysis.days, MEMBER)}, "
                f"by day {listed(map(str, analysis.at))}."
            )
        case Distribution():
            return (
                f"The distribution of {names.variable(analysis.variable)} over {unit}: mean, standard deviation, "
                f"quartiles, and bins that start at {listed(map(number, analysis.cuts or ()))}."
            )
        case Compare():
            return comparison_text(names, analysis)
        case Top():
            return _top(names, analysis)
        case Baseline():
            lines = (("" if c.where else "mean ") + characteristic_text(names, c) for c in analysis.characteristics)
            if analysis.top:
                return f"Up to {analysis.top} of these, the commonest first, by persons: {'; '.join(lines)}."
            return f"Table 1, at index: {'; '.join(lines)}."
        case Feasibility():
            return _feasibility(names, analysis)
        case Cooccurrence():
            return _cooccurrence(names, analysis)


def adjustment(analysis: Cooccurrence) -> str:
    confounders = [CONFOUNDERS[name] for name in analysis.adjust]
    return f"adjusted for {listed(confounders)}" if confounders else "unadjusted"


def _cooccurrence(names: Names, analysis: Cooccurrence) -> str:
    pairs = f"each of the {len(analysis.pairs):,} pairs among" if len(analysis.pairs) > 1 else "having both of"
    return (
        f"Co-occurrence: the odds ratio for {pairs} {names.events(analysis.conditions, 'and')}, "
        f"{adjustment(analysis)}. A record counts {window(analysis.days, MEMBER)}, until follow-up ends. "
        "Which came first plays no part."
    )


def _feasibility(names: Names, analysis: Feasibility) -> str:
    parts = ["the eligible patients, also with each criterion left out", "those newly eligible in each of 12 months"]
    if analysis.target:
        parts.append(f"the months needed to recruit {analysis.target:,}, if {number(analysis.enrolling * 100)}% enrol")
    outcome = [f"records {names.subject(analysis.outcome)}"] if analysis.outcome else []
    checks = [
        "uses the codes and tests",
        *outcome,
        f"follows patients for {days(analysis.follow_up)}",
        "has fresh data",
    ]
    return f"Feasibility: {'; '.join(parts)}; and whether each site {listed(checks)}."


def _prevalence(names: Names, analysis: Prevalence) -> str:
    outcome, period = names.one(analysis.outcome), analysis.period or names.study.period
    when = f" {during(period)}" if period else ""
    if analysis.point:
        which = (
            "first day of each interval"
            if any(one in CALENDAR for one in names.study.by)
            else "first day of the period"
        )
        who = when.strip() if period and period.from_ == period.to else f"on the {which}{when}"
        kind, until, since = "Point", "that day", "it"
    else:
        kind, who, until, since = "Period", f"on any day{when}", "their last such day", "their first"
    history = (
        "however long ago"
        if analysis.lookback is None
        else f"ending no more than {days(analysis.lookback)} before {since}"
    )
    return f"{kind} prevalence: of the persons followed {who}, the share with {outcome} by {until}, {history}."


def _incidence(names: Names, analysis: Incidence) -> str:
    text = f"Incidence of {names.event(analysis.outcome)} per 1,000 person-years, at risk "
    text += window(analysis.days or (0, None), MEMBER)
    if analysis.period:
        text += f", counting only time {during(analysis.period)}"
    if analysis.prior_observation:
        text += f", once observed for {days(analysis.prior_observation)}"
    if analysis.washout is None:
        return f"{text}. Only a first-ever record counts: earlier cases are not at risk."
    return f"{text}. It can recur: a person is not at risk for {days(analysis.washout)} after each record ends."


def _standardised(analysis: Prevalence | Incidence) -> str:
    return (
        f" Also standardised by age and sex to the {STANDARDS[analysis.standardise]}." if analysis.standardise else ""
    )


def _top(names: Names, top: Top) -> str:
    if top.of in names.study.variables:
        return f"The {top.limit} commonest pathways of {names.variable(top.of)}, by persons."
    counted = f"counting the persons with {names.one(top.of)} {nearby(top, names.member)}"
    return f"The {top.limit} commonest by {FIELDS[top.field]}, {counted}."


def stratum_text(names: Names, stratum: Stratum) -> str:
    match stratum:
        case AgeBands():
            return f"Age: {', '.join(age_labels(stratum.age))}"
        case VariableBands():
            return capital(f"{names.variable(stratum.variable)}: {', '.join(bin_labels(stratum.cuts))}")
        case Groups():
            groups = (
                f"{label} ({criterion_text(names, rule, names.member)})" for label, rule in stratum.groups.items()
            )
            return capital(f"{stratum.name}, the first that holds of: {'; '.join(groups)}; or else other")
        case "year" | "quarter" | "month":
            return f"Calendar {stratum}"
    return capital(stratum)
