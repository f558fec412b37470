"""The answer to a comparison, which never comes without the diagnostics that it did not pass."""

from fedcli.analyses.compare.diagnostics import Diagnostic
from fedcli.analyses.compare.risk_blocks import risk_sentence
from fedcli.analyses.compare.rows import ARMS
from fedcli.report import numbers
from fedcli.report.findings import Findings
from fedcli.report.forest import NO_DATA
from specs.analyses.compare import Compare
from specs.language.readback.words import capital, listed

RATIO_NAMES = {"hazard_ratio": "hazard ratio", "rate_ratio": "rate ratio"}


def _main_ratio(found: Findings) -> str:
    """The hazard ratio, unless it would leave out sites that share no models."""
    hazard, rate = map(found.row, RATIO_NAMES)
    if not (hazard and set(hazard.sites_used or ()) >= set((rate and rate.sites_used) or ())):
        return "rate_ratio"
    return "hazard_ratio" if hazard.estimate is not None or _at_equal_times(found) else "rate_ratio"


def shown_ratios(found: Findings) -> list[str]:
    """The ratios to show, the main one first. A hazard ratio of every site stands alone: a rate ratio adds nothing."""
    main = _main_ratio(found)
    if main == "hazard_ratio" and _at_equal_times(found):
        return [main]
    return [main, *(other for other in RATIO_NAMES if other != main and found.row(other))]


def _at_equal_times(found: Findings) -> bool:
    """Whether the arms were compared at equal times since index. In a run of version 0.1.0 they were not."""
    return found.row("plain_rate_ratio") is not None


def ratio_heading(measure: str) -> str:
    return f"{capital(RATIO_NAMES[measure])} (95% CI)"


def effect(found: Findings, analysis: Compare, judged: list[Diagnostic]) -> str:
    arms = analysis.arm_names(found.names)
    parts = [_ratio(found.within(outcome=outcome), outcome, analysis) for outcome in analysis.outcome]
    doubts = [f"The {one.name} diagnostic failed: {one.text}" for one in judged if one.verdict == "failed"]
    if names := _unjudged(found, judged):
        doubts.append(f"{capital(listed(names))} could not be judged.")
    among = f"among {name}, " if (name := found.names.study.cohort.name) else ""  # the arms already tell its entry
    text = f"{among}with {arms['target']} against {arms['comparator']}, {listed(parts)}"
    chosen = analysis.outcome if len(analysis.at) == 1 else ()  # one day in `at` is a day that was asked about
    risks = [risk_sentence(found.within(outcome=outcome), outcome, analysis.at[0]) for outcome in chosen]
    return " ".join([f"{text}.", *filter(None, risks), *doubts]).removesuffix(".")


def _unjudged(found: Findings, judged: list[Diagnostic]) -> list[str]:
    """The diagnostics that could not be judged. Heterogeneity is not among them if only one site answered."""
    names = dict.fromkeys(check.name for check in judged if check.verdict == "unknown")
    return [name for name in names if name != "heterogeneity" or len(found.answered) > 1]


def _ratio(found: Findings, outcome: str, analysis: Compare) -> str:
    row = found.row(measure := _main_ratio(found))
    design = analysis.design if analysis.adjustment else "crude (unadjusted)"
    subject = f"the {design} {RATIO_NAMES[measure]} of {found.names.subject(outcome)}"
    subject += " on treatment" if analysis.on_treatment else ""
    used = (row and row.sites_used) or []
    if row and row.estimate is not None:
        fewer = f" at the {len(used)} with persons in both arms" * (len(used) < len(found.answered))
        return f"{subject} is {numbers.amount(row.estimate, 'ratio')}{numbers.interval_in_words(row)}{fewer}"
    rates = [rate for arm in ARMS if (rate := found.within(arm=arm).common("rate")) and rate.denominator_high]
    if len(rates) < len(ARMS):
        eligible = [found.within(arm=arm).row("remaining", item=str(analysis.followed_step)) for arm in ARMS]
        unmatched = analysis.match and all(step and step.count_low for step in eligible)
        return f"{subject} cannot be estimated, because {'nobody found a match' if unmatched else 'an arm is empty'}"
    sizes = [size for arm in ARMS if (size := found.within(arm=arm).row("at_risk"))]
    if any(map(numbers.is_hidden, sizes)):
        persons = " against ".join(numbers.count_in_words(size) for size in sizes)
        return f"{subject} cannot be estimated from so few persons ({persons})"
    if not used:
        return f"{subject} cannot be estimated, because no site has persons in both arms"
    cases = " against ".join(numbers.count_in_words(rate) for rate in rates)
    limits = f"; its 95% CI is {limits}" if (limits := row and numbers.limits_alone(row, " to ")) else ""
    if not all(rate.count_low for rate in rates):
        return f"{subject} cannot be estimated from so few cases ({cases}{limits})"
    why = "no site shows cases in both arms" + " while both are followed" * _at_equal_times(found)
    if shown := [site for site in used if (own := found.row(measure, site)) and own.estimate is not None]:
        why = f"only {listed(shown)} shows its cases in both arms"
    return f"{subject} has no pooled estimate, because {why} (in all, {cases}{limits})"


def why_absent(measure: str) -> str:
    """What a table says of a site that answered, but has no such ratio."""
    return "shares no models" if measure == "hazard_ratio" else NO_DATA
