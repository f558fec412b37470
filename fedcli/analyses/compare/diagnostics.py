"""Whether a comparison deserves trust, judged from its rows alone."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from statistics import NormalDist
from typing import Literal

from fedcli.analyses.compare.rows import EQUIPOISE
from fedcli.pool.caveats import STRONG_I2
from fedcli.rows import Row
from fedcli.stats.balance import MOST_SMD
from fedcli.stats.intervals import Z
from specs.analyses.compare import Compare
from specs.language.readback.names import Names
from specs.language.readback.words import listed
from specs.support.listing import some

Judgement = Literal["passed", "failed", "unknown"]
LEAST_EQUIPOISE = 0.5
LEAST_EQUIPOISE_FOR_OVERLAP = 0.2  # overlap weights describe those in equipoise, and need no match for the others
MOST_UNMATCHED = 0.5
MOST_MDRR = 2.0
_FEWEST_SITES = 3  # that can show whether sites differ
_CHANCE = 0.05
_LIKEWISE = {"passed": "It also passes for", "failed": "It also fails for", "unknown": "It is also unknown for"}
_EMPTY = "An arm is empty, so there is nothing to compare."
_OfOutcome = Callable[[list[Row], str], tuple[Judgement, str]]  # from its rows, and the words that name it


@dataclass(frozen=True)
class Diagnostic:
    name: str
    verdict: Judgement
    text: str
    outcomes: tuple[str, ...]  # those whose estimate it bears on


def judge(
    analysis: Compare, rows: Sequence[Row], names: Names, concepts: Mapping[str, str], *, lenient: bool = False
) -> list[Diagnostic]:
    """The diagnostics that apply: two need matching or weighting, and one needs negative controls.

    `lenient` is for a kept run of version 0.1.0, which passed what was partly in doubt and keeps its verdicts.
    """
    rows = [row for row in rows if row.analysis == analysis.label]
    pooled = [row for row in rows if row.pooling]

    def by_outcome(name: str, check: _OfOutcome) -> Iterator[Diagnostic]:
        """Outcomes with the same verdict share one check."""
        texts: dict[Judgement, dict[str, str]] = {}
        for outcome in analysis.outcome:
            own = [row for row in rows if row.stratum.get("outcome", outcome) == outcome]
            verdict, text = check(own, f" for {names.subject(outcome)}" * (len(analysis.outcome) > 1))
            texts.setdefault(verdict, {})[outcome] = text
        for verdict, alike in texts.items():
            first, *others = alike
            more = f" {_LIKEWISE[verdict]} {listed(map(names.subject, others))}." if others else ""
            yield Diagnostic(name, verdict, alike[first] + more, tuple(alike))

    balance = _balance(pooled, concepts, analysis, lenient=lenient)
    found = [Diagnostic("balance", *balance, analysis.outcome)]
    if analysis.adjustment:
        least = LEAST_EQUIPOISE_FOR_OVERLAP if analysis.weight and analysis.weight.to == "overlap" else LEAST_EQUIPOISE
        found.append(Diagnostic("overlap", *_overlap(pooled, least, lenient), analysis.outcome))
    if analysis.weight:
        found += by_outcome("effective size", _effective_size)
    if analysis.match:
        found += by_outcome("unmatched", partial(_unmatched, followed=analysis.followed_step))
    found += by_outcome("power", _power)
    if controls := analysis.negative_controls:
        bias = _controls(pooled, len(controls), names, lenient)
        found.append(Diagnostic("negative controls", *bias, analysis.outcome))
    return [*found, *by_outcome("heterogeneity", partial(_heterogeneity, lenient=lenient))]


def control_ratios(rows: Sequence[Row]) -> list[Row]:
    """The negative controls' common effects, which a bias at any site moves. Hazard ratios if no site lacks one."""
    hazards, rates = (_of(rows, f"control_{measure}") for measure in ("hazard_ratio", "rate_ratio"))
    sites = [{row.stratum["outcome"]: row.sites_used for row in own} for own in (hazards, rates)]
    return hazards if sites[0] == sites[1] else rates


def _of(rows: Sequence[Row], measure: str, *keys: str, pooling: str | None = "common") -> list[Row]:
    wanted = {"outcome", *keys}
    return [row for row in rows if (row.measure, row.pooling) == (measure, pooling) and row.stratum.keys() <= wanted]


def _has_empty_arm(rows: list[Row], stage: str) -> bool:
    return any(row.count_high == 0 and row.stratum["stage"] == stage for row in _of(rows, "persons", "arm", "stage"))


def _balance(
    rows: list[Row], concepts: Mapping[str, str], analysis: Compare, *, lenient: bool
) -> tuple[Judgement, str]:
    """A difference fails if it is over the limit, and further from 0 than chance would put any of so many."""
    stage, when = (
        ("after", f"After {analysis.adjusting}") if analysis.adjustment else ("before", "In this crude comparison")
    )
    lines = [row for row in _of(rows, "smd", "stage", "characteristic", "concept") if row.stratum["stage"] == stage]
    known = [(abs(row.estimate), row) for row in lines if row.estimate is not None]
    if _has_empty_arm(rows, stage):
        return "unknown", _EMPTY if _has_empty_arm(rows, "before") else "Nobody found a match."
    if not lines:
        return "unknown", "There is no covariate by which to tell whether the arms are alike."
    if not known:
        return "unknown", "Too many counts are hidden, rounded or cut to tell whether the arms are alike."
    errors = NormalDist().inv_cdf(1 - _CHANCE / 2 / len(known))
    over = sorted((pair for pair in known if pair[0] > MOST_SMD), key=lambda pair: -pair[0])
    sure = [(size, row) for size, row in over if size > errors * ((row.ci_high or 0) - (row.ci_low or 0)) / 2 / Z]
    if over:
        size, row = (sure or over)[0]
        text = (
            f"{when}, the arms differ by a standardised difference over {MOST_SMD} in {len(over)} of {len(known)} "
            f"characteristics ({_name(row, concepts)}: {size:.2f})"
        )
        if sure:
            return "failed", f"{text}, so the ratio may be confounded."
        return "unknown", f"{text}, but chance or rounding could explain that in so few persons."
    text = f"{when}, the largest standardised difference is {max(size for size, _ in known):.2f}, within {MOST_SMD}"
    sites = {site for row in lines for site in row.sites_used or ()}
    doubtful = [row for row in lines if row.estimate is None or sites - set(row.sites_used or ())]
    # Weighting sites send a bound on all their yes-or-no characteristics together, also those too rare to be shown.
    bound = next(iter(_of(rows, "largest_smd", "stage")), None)
    if doubtful and bound and bound.estimate is not None and bound.estimate <= MOST_SMD:
        text += f", and at most {bound.estimate:.2f} for those too rare to show"
        text += f" (judged without {listed(small)})" if (small := sorted(sites - set(bound.sites_used or ()))) else ""
        numeric = tuple(line.name for line in analysis.covariates if line.variable)
        doubtful = [row for row in doubtful if row.stratum.get("characteristic", "").startswith(numeric)]
    if doubtful:
        which = some([_name(row, concepts) for row in doubtful], 3)
        text += f", but hidden, rounded, censored or cut values leave {len(doubtful)} of {len(lines)} characteristics"
        return "passed" if lenient and 2 * len(known) >= len(lines) else "unknown", f"{text} in doubt ({which})."
    return "passed", f"{text}."


def _name(row: Row, concepts: Mapping[str, str]) -> str:
    concept = row.stratum.get("concept", "")
    return row.stratum.get("characteristic", "").replace("_", " ") or concepts.get(concept, f"concept {concept}")


def _overlap(rows: list[Row], least: float, lenient: bool) -> tuple[Judgement, str]:
    row = next(iter(_of(rows, "equipoise")), None)
    if _has_empty_arm(rows, "before"):
        return "unknown", _EMPTY
    is_low = row and (row.count_high or 0) < least * (row.denominator_low or 0)
    if not row or (row.estimate is None and (lenient or not is_low)):
        return "unknown", "Too many counts are hidden to tell how far the arms' preference scores overlap."
    share = "Too few to show" if row.estimate is None else f"{row.estimate:.0%} of persons"
    text = f"{share} have a preference score from {EQUIPOISE[0]} to {EQUIPOISE[1]}"
    if (row.count_low or 0) >= least * (row.denominator_high or 0):
        return "passed", f"{text}, where either treatment was a likely choice."
    if is_low:
        return "failed", f"{text}, under {least:.0%}, so the two treatments mostly go to different persons."
    return "unknown", f"{text}, and rounding leaves it in doubt whether that reaches {least:.0%}."


def _unmatched(rows: list[Row], named: str, followed: int) -> tuple[Judgement, str]:
    steps = {
        row.stratum["step"]: (row.count_low or 0, row.count_high or 0)
        for row in _of(rows, "remaining", "arm", "step")
        if row.stratum["arm"] == "target"
    }
    before, after = steps.get(str(followed)), steps.get(str(followed + 1))
    if not (before and after and before[0]):
        return "unknown", f"The target arm is too small to tell how much of it found no match{named}."
    least, most = max(1 - after[1] / before[0], 0), max(1 - after[0] / before[1], 0)
    share = " to ".join(dict.fromkeys((f"{least:.0%}", f"{most:.0%}")))
    text = f"{share} of the target arm found no match{named}"
    if least > MOST_UNMATCHED:
        return "failed", f"{text}, so the ratio describes only a minority of it."
    return "passed" if most <= MOST_UNMATCHED else "unknown", f"{text}."


def _effective_size(rows: list[Row], named: str) -> tuple[Judgement, str]:
    """Weighting's counterpart of those who find no match."""
    arms = {row.stratum["arm"]: row for row in _of(rows, "effective_persons", "arm")}
    sizes = [row.estimate for row in arms.values() if row.estimate]
    if not sizes:
        return "unknown", f"The arms are too small to tell what weighting leaves of them{named}."
    share = min(sizes) / min(row.among.middle for row in arms.values())
    text = f"The weighted arms{named} are worth {' and '.join(f'{size:,.0f}' for size in sizes)} persons"
    text += f", the fewer being {share:.0%} of the smaller arm"
    if share < 1 - MOST_UNMATCHED:
        return "failed", f"{text}, so the ratio rests on a minority of it."
    return "passed", f"{text}."


def _power(rows: list[Row], named: str) -> tuple[Judgement, str]:
    row = next(iter(_of(rows, "mdrr")), None)
    if not row:
        return "unknown", f"No site sent the counts from which to work out the study's power{named}."
    if row.estimate is None:
        if not row.count_high:
            return "failed", f"There are no cases{named}, so no difference could be detected."
        if any(arm.count_high == 0 for arm in _of(rows, "at_risk", "arm")):
            return "failed", f"An arm is empty{named}, so no difference could be detected."
        few = f"Too few cases{named} are visible while both arms are followed to tell what could be detected."
        return "unknown", few
    text = f"The cases{named} give 80% power for a ratio of {row.estimate:.3g} (or {1 / row.estimate:#.2g})"
    if row.estimate <= MOST_MDRR:
        return "passed", f"{text}."
    # Information grows with the cases, of which the row's estimate counts the fewest.
    if row.estimate ** math.sqrt((row.count_low or 0) / (row.count_high or 1)) <= MOST_MDRR:
        return "unknown", f"{text}, or a smaller one if hidden and rounded counts are high."
    return "failed", f"{text}, so even a doubling or halving of the rate could be missed."


def _controls(rows: list[Row], declared: int, names: Names, lenient: bool) -> tuple[Judgement, str]:
    limited = [row for row in control_ratios(rows) if row.ci_low is not None or row.ci_high is not None]
    biased = [row for row in limited if not (row.ci_low or 0) <= 1 <= (row.ci_high or math.inf)]
    off = [names.subject(row.stratum["outcome"]) for row in biased]
    if not (n := len(limited)):
        return "unknown", "No negative control has enough visible cases to show a bias."
    text = f"The interval excludes 1 for {len(off)} of {n} negative control{'s' * (n > 1)}"
    text += f" ({', '.join(off[:3])}{' and others' * (len(off) > 3)})" * bool(off)
    text += " with cases" * (n < declared)
    as_many = sum(math.comb(n, k) * _CHANCE**k * (1 - _CHANCE) ** (n - k) for k in range(len(off), n + 1))
    if as_many <= _CHANCE + 1e-9:
        return "failed", f"{text}, more than chance explains, so the ratio is probably biased too."
    text += ", which chance explains" * bool(off)
    wide = [row for row in limited if (row.ci_low or 0) < 1 / MOST_MDRR and (row.ci_high or math.inf) > MOST_MDRR]
    if unjudged := declared - sum(row.estimate is not None and row not in wide for row in limited):
        text += f", but {unjudged} of the {declared} declared could not show a bias, for too few cases"
        return "passed" if lenient else "unknown", f"{text}."
    return "passed", f"{text}."


def _heterogeneity(rows: list[Row], named: str, lenient: bool) -> tuple[Judgement, str]:
    hazards, rates = (_of(rows, measure, pooling="random") for measure in ("hazard_ratio", "rate_ratio"))
    complete = [row.sites_used for row in hazards] == [row.sites_used for row in rates]
    row = next(iter(hazards if complete else rates), None)
    if lenient:
        row = max((one for one in rates + hazards if one.i2 is not None), key=lambda one: one.i2 or 0, default=None)
    few = f"Fewer than three sites inform the ratio{named}, too few to tell whether sites differ."
    if not row or row.i2 is None:
        return "unknown", few
    what = row.measure.replace("_", " ") + named
    if row.i2 >= STRONG_I2:
        return "failed", f"The {what} differs strongly between sites (I² {row.i2:.0%}), so no one figure fits them all."
    shown = {own.site for own in _of(rows, row.measure, pooling=None) if own.estimate is not None}
    if len(shown) < _FEWEST_SITES and not lenient:
        return "unknown", few
    if not lenient and (unseen := [site for site in row.sites_used or () if site not in shown]):
        return "unknown", f"The {what} has an I² of {row.i2:.0%}, but too few cases show it at {listed(unseen)}."
    return "passed", f"The {what} does not differ strongly between sites (I² {row.i2:.0%})."
