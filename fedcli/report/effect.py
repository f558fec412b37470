"""The answer to a comparison, which never comes without the diagnostics that it failed."""

import re
from dataclasses import replace

from fedcli.pool.diagnostics import Check, judge
from fedcli.report import numbers
from fedcli.report.findings import Findings
from specs.model import Compare
from specs.readback.comparison import arm_names
from specs.readback.words import listed

RATIOS = {"hazard_ratio": "hazard ratio", "rate_ratio": "rate ratio"}


def main_ratio(found: Findings, prefix: str = "", item: str = "") -> str:
    """The hazard ratio, unless it would leave out sites that share no models."""
    hazard, rate = (found.row(prefix + measure, item=item) for measure in RATIOS)
    if hazard and hazard.estimate is not None and set(hazard.sites_used or ()) >= set((rate and rate.sites_used) or ()):
        return "hazard_ratio"
    return "rate_ratio"


def effect(found: Findings, analysis: Compare) -> str:
    arms = arm_names(found.names, analysis)
    parts = [_ratio(found.within(outcome=outcome), outcome, analysis) for outcome in analysis.outcome]
    failed = [
        f"The {one.name} diagnostic failed: {one.text}" for one in checks(found, analysis) if one.verdict == "failed"
    ]
    text = f"with {arms['target']} against {arms['comparator']}, {listed(parts)}"
    return " ".join([f"{text}.", *failed]).removesuffix(".")


def _ratio(found: Findings, outcome: str, analysis: Compare) -> str:
    row = found.row(measure := main_ratio(found))
    design = "matched" if analysis.match else "crude (unadjusted)"
    subject = f"the {design} {RATIOS[measure]} of {found.names.subject(outcome)}"
    subject += " on treatment" if analysis.on_treatment else ""
    if row and row.estimate is not None:
        return f"{subject} is {numbers.amount(row.estimate, 'ratio')}{numbers.interval_in_words(row)}"
    rates = [found.within(arm=arm).common("rate") for arm in ("target", "comparator")]
    if any(rate is None or rate.denominator_high == 0 for rate in rates):
        return f"{subject} cannot be estimated, because an arm is empty"
    cases = (numbers.bounds_in_words(rate.count_low, rate.count_high) for rate in rates if rate)
    limits = f"; its 95% CI is {limits}" if (limits := row and numbers.limits_alone(row, " to ")) else ""
    return f"{subject} cannot be estimated from so few cases ({' against '.join(cases)}{limits})"


def checks(found: Findings, analysis: Compare) -> list[Check]:
    """The verdicts, with concepts called by name."""

    def named(concept: re.Match[str]) -> str:
        return found.labels.concepts.get(concept[1], concept[0])

    return [replace(one, text=re.sub(r"concept (\d+)", named, one.text)) for one in judge(analysis, found.rows)]
