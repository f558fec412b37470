"""Whether a comparison deserves trust, judged from its rows alone."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import Literal

from fedcli.pool.balance import MOST_SMD
from fedcli.pool.comparison import EQUIPOISE, FOLLOWED, MATCHED
from fedcli.pool.profile import Z
from fedcli.rows import Row
from specs.model import Compare

__all__ = ["MOST_SMD", "STRONG_I2", "Check", "judge"]
Verdict = Literal["passed", "failed", "unknown"]
LEAST_EQUIPOISE = 0.5
MOST_UNMATCHED = 0.5
MOST_MDRR = 2.0
STRONG_I2 = 0.75
_CHANCE = 0.05


@dataclass(frozen=True)
class Check:
    name: str
    verdict: Verdict
    text: str


def judge(analysis: Compare, rows: Sequence[Row]) -> list[Check]:
    """Checks that do not apply are left out: two need matching, and one needs negative controls."""
    pooled = [row for row in rows if row.analysis == analysis.label and row.pooling]
    found = {"balance": _balance(pooled, matched=bool(analysis.match))}
    if analysis.match:
        found |= {"overlap": _overlap(pooled), "unmatched": _unmatched(pooled, analysis.outcome[0])}
    found["power"] = _power(pooled)
    if analysis.negative_controls:
        found["negative controls"] = _controls(pooled, len(analysis.negative_controls))
    found["heterogeneity"] = _heterogeneity(pooled)
    return [Check(name, *judged) for name, judged in found.items()]


def _of(rows: list[Row], measure: str, *keys: str, pooling: str = "common") -> list[Row]:
    wanted = {"outcome", *keys}
    return [row for row in rows if (row.measure, row.pooling) == (measure, pooling) and row.stratum.keys() <= wanted]


def _for(row: Row) -> str:
    return f" for {row.stratum['outcome']}" if "outcome" in row.stratum else ""


def _balance(rows: list[Row], *, matched: bool) -> tuple[Verdict, str]:
    """A difference fails if it is over the limit, and further from 0 than chance would put any of so many."""
    stage, when = ("after", "After matching") if matched else ("before", "In this crude comparison")
    lines = [row for row in _of(rows, "smd", "stage", "characteristic", "concept") if row.stratum["stage"] == stage]
    known = [(abs(row.estimate), row) for row in lines if row.estimate is not None]
    if not known:
        return "unknown", "Too many counts are hidden or rounded to tell whether the arms are alike."
    errors = NormalDist().inv_cdf(1 - _CHANCE / 2 / len(known))
    over = sorted((pair for pair in known if pair[0] > MOST_SMD), key=lambda pair: -pair[0])
    sure = [(size, row) for size, row in over if size > errors * ((row.ci_high or 0) - (row.ci_low or 0)) / 2 / Z]
    if over:
        size, row = (sure or over)[0]
        name = row.stratum.get("characteristic") or f"concept {row.stratum['concept']}"
        text = (
            f"{when}, the arms differ by a standardised difference over {MOST_SMD} in {len(over)} of {len(known)} "
            f"characteristics ({name}: {size:.2f})"
        )
        if sure:
            return "failed", f"{text}, so the ratio may be confounded."
        return "unknown", f"{text}, but chance or rounding could explain that in so few persons."
    text = f"{when}, the largest standardised difference is {max(size for size, _ in known):.2f}, within {MOST_SMD}"
    if doubtful := len(lines) - len(known):
        text += f", but rounding leaves {doubtful} of {len(lines)} characteristics in doubt"
    return "unknown" if doubtful > len(known) else "passed", f"{text}."


def _overlap(rows: list[Row]) -> tuple[Verdict, str]:
    row = next(iter(_of(rows, "equipoise")), None)
    if not row or row.estimate is None:
        return "unknown", "Too many counts are hidden to tell how far the arms' preference scores overlap."
    text = f"{row.estimate:.0%} of persons have a preference score from {EQUIPOISE[0]} to {EQUIPOISE[1]}"
    if (row.count_low or 0) >= LEAST_EQUIPOISE * (row.denominator_high or 0):
        return "passed", f"{text}, where either treatment was a likely choice."
    if (row.count_high or 0) < LEAST_EQUIPOISE * (row.denominator_low or 0):
        return "failed", f"{text}, under {LEAST_EQUIPOISE:.0%}, so the two treatments mostly go to different persons."
    return "unknown", f"{text}, and rounding leaves it in doubt whether that reaches {LEAST_EQUIPOISE:.0%}."


def _unmatched(rows: list[Row], outcome: str) -> tuple[Verdict, str]:
    steps = {
        row.stratum["step"]: (row.count_low or 0, row.count_high or 0)
        for row in _of(rows, "remaining", "arm", "step")
        if row.stratum["arm"] == "target" and row.stratum.get("outcome", outcome) == outcome
    }
    before, after = steps.get(FOLLOWED), steps.get(MATCHED)
    if not (before and after and before[0]):
        return "unknown", "The target arm is too small to tell how much of it found no match."
    least, most = max(1 - after[1] / before[0], 0), max(1 - after[0] / before[1], 0)
    share = " to ".join(dict.fromkeys((f"{least:.0%}", f"{most:.0%}")))
    if least > MOST_UNMATCHED:
        return "failed", f"{share} of the target arm found no match, so the ratio describes only a minority of it."
    return "passed" if most <= MOST_UNMATCHED else "unknown", f"{share} of the target arm found no match."


def _power(rows: list[Row]) -> tuple[Verdict, str]:
    row = max(_of(rows, "mdrr"), key=lambda row: row.estimate or math.inf, default=None)
    if not row:
        return "unknown", "No site sent the counts from which to work out the study's power."
    if row.estimate is None:
        if not row.count_high:
            return "failed", f"There are no cases{_for(row)}, so no difference could be detected."
        return "unknown", f"Too few cases or persons are visible{_for(row)} to tell what could be detected."
    text = f"The cases{_for(row)} give 80% power for a ratio of {row.estimate:.3g} (or {1 / row.estimate:.2g})"
    if row.estimate <= MOST_MDRR:
        return "passed", f"{text}."
    # Information grows with the cases, of which the row's estimate counts the fewest.
    if row.estimate ** math.sqrt((row.count_low or 0) / (row.count_high or 1)) <= MOST_MDRR:
        return "unknown", f"{text}, or a smaller one if hidden and rounded counts are high."
    return "failed", f"{text}, so even a doubling or halving of the rate could be missed."


def _controls(rows: list[Row], declared: int) -> tuple[Verdict, str]:
    """By the rate ratio, which has every site, and its common interval, which a bias at any of them moves."""
    limited = [row for row in _of(rows, "control_rate_ratio") if row.ci_low is not None or row.ci_high is not None]
    off = [row.stratum["outcome"] for row in limited if not (row.ci_low or 0) <= 1 <= (row.ci_high or math.inf)]
    if not (n := len(limited)):
        return "unknown", "No negative control has enough visible cases to show a bias."
    text = f"The interval excludes 1 for {len(off)} of {n} negative control{'s' * (n > 1)}"
    text += f" ({', '.join(off[:3])}{' and others' * (len(off) > 3)})" * bool(off)
    text += f" with enough cases, of {declared} declared" * (n < declared)
    as_many = sum(math.comb(n, k) * _CHANCE**k * (1 - _CHANCE) ** (n - k) for k in range(len(off), n + 1))
    if as_many <= _CHANCE + 1e-9:
        return "failed", f"{text}, more than chance explains, so the ratio is probably biased too."
    return "passed", f"{text}{', which chance explains' * bool(off)}."


def _heterogeneity(rows: list[Row]) -> tuple[Verdict, str]:
    fits = [row for measure in ("rate_ratio", "hazard_ratio") for row in _of(rows, measure, pooling="random")]
    row = max((row for row in fits if row.i2 is not None), key=lambda row: row.i2 or 0, default=None)
    if not row or row.i2 is None:
        return "unknown", "Fewer than three sites inform the ratio, too few to tell whether sites differ."
    what = row.measure.replace("_", " ") + _for(row)
    if row.i2 >= STRONG_I2:
        return "failed", f"The {what} differs strongly between sites (I² {row.i2:.0%}), so no one figure fits them all."
    return "passed", f"The {what} does not differ strongly between sites (I² {row.i2:.0%})."
