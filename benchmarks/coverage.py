"""Coverage, bias and width of pooled estimates: python -m benchmarks.coverage [STUDIES [SEED]]"""

import math
import sys
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from fedcli.rows import Row
from fedcli.stats.effects import CoxModel, hazard_ratios, rate_ratios
from fedcli.stats.rate_ratio import ArmRates
from fedcli.stats.rates import PROPORTION, CountRatio, ratios
from fedcli.stats.statistic import Statistic
from site_agent.analyses.compare.cox import likelihood_profile
from site_agent.config import Policy
from site_agent.privacy.gate import Exact, ExactSum, protect, release
from specs.protocol.cells import from_arrow
from specs.protocol.quantities import MEMBERS

POLICY, LINE, DAYS, RATIO = Policy(), Statistic("", "", {}), 365, 1.5
NETWORKS = {  # persons at each site, or in each of its arms
    "2 equal": [4000] * 2,
    "2 unequal": [10_000, 2500],
    "3 equal": [4000] * 3,
    "3 unequal": [10_000, 4000, 1500],
    "3, one large": [20_000, 1200, 400],
    "8": np.geomspace(500, 8000, 8).astype(int).tolist(),
    "20": np.geomspace(500, 8000, 20).astype(int).tolist(),
}
RISKS = {"common": 0.05, "rare": 0.004}
TAUS = (0, 0.15, 0.5)
Simulation = Callable[[Generator, Sequence[int], float, float], tuple[float, list[Row]]]


class Score(NamedTuple):
    """Of the studies that gave an estimate. The bias is that of their geometric mean."""

    covered: float
    bias: float
    width: float  # the median of the upper limit over the lower
    given: float


def risks(draw: Generator, sizes: Sequence[int], risk: float, tau: float) -> tuple[float, list[Row]]:
    odds = risk / (1 - risk) * draw.lognormal(0, tau, len(sizes))
    pairs = zip(draw.binomial(sizes, odds / (1 + odds)).tolist(), sizes, strict=True)
    sites = {str(site): CountRatio(protect(x, POLICY), protect(n, POLICY)) for site, (x, n) in enumerate(pairs)}
    return risk, ratios(LINE, sites, PROPORTION)


def rate_ratio(draw: Generator, sizes: Sequence[int], risk: float, tau: float) -> tuple[float, list[Row]]:
    arms = [arm for size in sizes for arm in _days_to_case(draw, size, risk, tau)]
    members = [Exact("", MEMBERS, {"n": str(n)}, len(arm), _person_days(arm)) for n, arm in enumerate(arms)]
    days = [cell.size for cell in from_arrow(release(members, POLICY).arrow)]
    rates = [CountRatio(protect(int((arm <= DAYS).sum()), POLICY), time) for arm, time in zip(arms, days, strict=True)]
    return RATIO, rate_ratios(LINE, {str(n): ArmRates(*rates[n : n + 2]) for n in range(0, len(rates), 2)})


def hazard_ratio(draw: Generator, sizes: Sequence[int], risk: float, tau: float) -> tuple[float, list[Row]]:
    sites = {}
    for site, size in enumerate(sizes):
        day = _days_to_case(draw, size, risk, tau).ravel()
        profile = likelihood_profile(np.minimum(day, DAYS), day <= DAYS, np.arange(2 * size) < size)
        sites[str(site)] = CoxModel(protect(int((day <= DAYS).sum()), POLICY), profile)
    return RATIO, hazard_ratios(LINE, sites)


def _days_to_case(draw: Generator, size: int, risk: float, tau: float) -> NDArray[np.float64]:
    """In the target arm and the comparator. Sites' baseline rates differ whether or not their ratios do."""
    rates = risk / DAYS * draw.lognormal(0, 0.3) * np.array([[RATIO * draw.lognormal(0, tau)], [1]])
    return np.asarray(np.ceil(draw.standard_exponential((2, size)) / rates))


def _person_days(arm: NDArray[np.float64]) -> ExactSum:
    return ExactSum(float(np.minimum(arm, DAYS).sum()), 1, DAYS, whole=True)


def scores(
    simulate: Simulation, sizes: Sequence[int], risk: float, tau: float, studies: int, seed: int = 0
) -> dict[str, Score]:
    """Of the common row, and of the headline: the random row where there is one."""
    draw = np.random.default_rng([*sizes, round(risk * 1e4), round(tau * 100), *[seed] * bool(seed)])
    found: dict[str, list[tuple[bool, float, float]]] = {"common": [], "headline": []}
    for _ in range(studies):
        truth, (*_, common, random) = simulate(draw, sizes, risk, tau)
        for name, row in (("common", common), ("headline", common if random.estimate is None else random)):
            if row.estimate:
                found[name].append(judged(row, truth))
    return {name: scored(judgements, studies) for name, judgements in found.items() if judgements}


def judged(row: Row, truth: float) -> tuple[bool, float, float]:
    assert row.estimate
    low, high = row.ci_low or 0, row.ci_high or math.inf
    return low <= truth <= high, math.log(row.estimate / truth), high / low if low else math.inf


def scored(judgements: list[tuple[bool, float, float]], studies: int) -> Score:
    covered, errors, widths = np.array(judgements).T
    return Score(covered.mean(), math.expm1(errors.mean()), float(np.median(widths)), len(judgements) / studies)


def cell(score: Score | None) -> str:
    if not score:
        return "none"
    return f"{score.covered:.1%}, {score.bias:+.0%}, ×{score.width:.2f}" + f" ({score.given:.0%})" * (
        score.given < 0.995
    )


def main(studies: int = 400, seed: int = 0) -> None:
    print("| Measure | Outcome | Sites | `common`, τ = 0 |", " | ".join(f"Headline, τ = {tau}" for tau in TAUS), "|")
    print("|---" * (4 + len(TAUS)) + "|")
    for measure, simulate in (("risk", risks), ("rate ratio", rate_ratio), ("hazard ratio", hazard_ratio)):
        for outcome, risk in RISKS.items():
            for network, sizes in NETWORKS.items():
                found = [scores(simulate, sizes, risk, tau, studies, seed) for tau in TAUS]
                cells = map(cell, [found[0].get("common"), *(one.get("headline") for one in found)])
                print("|", " | ".join([measure, outcome, network, *cells]), "|", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
