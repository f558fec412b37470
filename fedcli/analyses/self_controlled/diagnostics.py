"""Whether the two assumptions of a case series hold: the outcome neither ends observation nor sways exposure."""

import math
from typing import Literal, NamedTuple

from fedcli.report import numbers
from fedcli.report.findings import Findings
from fedcli.stats.intervals import Z
from specs.analyses.self_controlled import LAST_DAYS, SelfControlled

MOST_ENDING = 0.1  # the share of cases, beyond chance, whose observation may end with the outcome
MOST_SWAY = 1.25  # the ratio before exposure fails if it is surely above this, or below its inverse
_WIDEST = 10  # an interval whose ends differ by a greater factor passes nothing


class Check(NamedTuple):
    name: str
    verdict: Literal["passed", "failed", "unknown"]
    text: str


def judge(analysis: SelfControlled, found: Findings) -> list[Check]:
    return [_end_of_observation(found), _before_exposure(analysis, found)]


def _end_of_observation(found: Findings) -> Check:
    name, rows = "end of observation", [found.common(one) for one in ("cases", "ending", "ending_by_chance")]
    counts = [row.counted for row in rows if row and row.counted]
    if len(counts) < len(rows) or not counts[0].low:
        return Check(name, "unknown", "There are too few cases to tell.")
    cases, ending, chance = counts
    of, seen, due = (numbers.released(one, in_words=True) for one in counts)
    text = f"Of {of} cases, {seen} died or left within {LAST_DAYS} days of the outcome; chance would give {due}."
    if ending.high - chance.low <= MOST_ENDING * cases.low:
        return Check(name, "passed", text)
    if ending.low - chance.high > max(MOST_ENDING * cases.high, Z * math.sqrt(chance.high)):
        return Check(name, "failed", f"{text} That can bias the ratio either way, so use `compare`.")
    return Check(name, "unknown", f"{text} The excess may be over the limit of {MOST_ENDING:.0%} of cases.")


def _before_exposure(analysis: SelfControlled, found: Findings) -> Check:
    name, span = "pre-exposure", analysis.window_before
    if not span:
        return Check(name, "unknown", "There is no window `before` exposure to show whether the outcome sways it.")
    row = found.row("rate_ratio", item=span.label)
    if not row or (row.ci_low, row.ci_high) == (None, None):
        return Check(name, "unknown", f"Too few cases are observed on {span.label} to tell.")
    low, high = row.ci_low or 0, row.ci_high or math.inf
    if row.estimate is None:
        text = f"The rate ratio on {span.label} has a 95% CI of {numbers.limits_alone(row, ' to ')}."
    else:
        text = f"The rate ratio on {span.label} is {numbers.with_interval(row)}."
    if high < 1 / MOST_SWAY:
        why = "The outcome seems to delay or prevent exposure. If for longer than `before`, the ratio is too high."
        return Check(name, "failed", f"{text} {why}")
    if low > MOST_SWAY:
        why = "The outcome, or what causes it, seems to prompt exposure, and may explain the ratio after it too."
        return Check(name, "failed", f"{text} {why}")
    if high > _WIDEST * low:
        return Check(name, "unknown", f"{text} That is too wide to tell whether the outcome sways exposure.")
    return Check(name, "passed", f"{text} The outcome is not shown to sway exposure.")
