"""The rate ratio of arms that are followed unequally long: python -m benchmarks.follow_up_coverage [STUDIES]

Persons are drawn, and go through a site's own counting and the gate of the default policy.
"""

import datetime
import math
import sys
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.random import Generator

from fedcli.analyses.base import kinds_of
from fedcli.analyses.compare.rows import plain_rates, rates_by_arm
from fedcli.answers import SiteAnswer
from fedcli.stats.effects import rate_ratios
from site_agent.analyses.compare.arms import ArmQueries
from site_agent.analyses.compare.cells import Comparison
from site_agent.analyses.compare.matching import Numbers
from site_agent.compile.members import CASE, CENSORED
from site_agent.config import Policy
from site_agent.privacy.gate import release
from site_agent.warehouse.sql import sql
from specs.analyses.compare import Compare
from specs.language.load import parse
from specs.language.resolution import resolve
from specs.protocol.cells import Cell, from_arrow

LONGEST, POLICY = 1500, Policy()
DAYS = np.arange(1, LONGEST + 1)
SPEC = {
    "version": 1,
    "events": {name: {"table": "condition"} for name in ("a", "b", "y")},
    "cohort": {"entry": "a"},
    "analyses": [
        {
            "kind": "compare",
            "target": {"has": "a"},
            "comparator": {"has": "b"},
            "outcome": "y",
            "days": [1, None],
            "at": [1],
        }
    ],
}
STUDY = resolve(parse(SPEC), datetime.date(2025, 1, 1))
HAZARDS = {  # on each day
    "falling": np.where(DAYS <= 30, 0.05 / 30, 0.01 / 365),
    "falling, rare": np.where(DAYS <= 30, 0.008 / 30, 0.004 / 365),
    "steady": np.full(LONGEST, 0.08 / 365),
    "rising": 0.3 / 365 * DAYS / 365,
}
FOLLOW_UP: dict[str, Callable[[Generator, int, bool], Numbers]] = {  # of so many persons, in the target arm or not
    "equal": lambda draw, n, target: np.full(n, 360.0),
    "360 and 90 days": lambda draw, n, target: np.full(n, 360.0 if target else 90.0),
    "ragged": lambda draw, n, target: draw.exponential(360 if target else 90, n),
    "different years": lambda draw, n, target: draw.uniform(0, 500, n) + (0 if target else 700),
}
NETWORKS = {  # persons in each arm at each site
    "1 site": [(4000, 4000)],
    "1 site, arms 1:5": [(1500, 7500)],
    "3 sites": [(4000, 4000), (1500, 2500), (900, 600)],
    "8 small sites": [(n, n) for n in np.geomspace(150, 1500, 8).astype(int).tolist()],
}


class Score(NamedTuple):
    """Of the common row in the studies that gave an estimate. The bias is that of their geometric mean."""

    covered: float
    bias: float
    given: float


def site_cells(day: Numbers, case: Sequence[bool], target: Sequence[bool], policy: Policy = POLICY) -> list[Cell]:
    """What a site releases for these persons."""
    (analysis,) = STUDY.analyses
    assert isinstance(analysis, Compare)
    fewest = 1 if policy.public_data else policy.min_cell
    plan = ArmQueries(analysis.replace(covariates=()), ["y"], [], LONGEST, fewest, [], sql("NULL"), None)
    ones, arm = np.ones(len(day)), np.asarray(target) * 1
    columns = {"target": arm, "comparator": 1 - arm, "followed": ones, "prior_0": 0 * ones, "day_0": day}
    persons = pa.table(columns | {"ending_0": np.where(case, CASE, CENSORED)})
    return from_arrow(release(Comparison(plan, persons, None, not policy.public_data).cells(), policy).arrow)


def _drawn(draw: Generator, hazard: str, follow_up: str, sizes: tuple[int, int], ratio: float) -> list[Cell]:
    target = np.repeat([True, False], sizes)
    last = np.concatenate([FOLLOW_UP[follow_up](draw, n, arm) for n, arm in zip(sizes, (True, False), strict=True)])
    last = np.clip(np.ceil(last), 1, LONGEST)
    frailty = draw.standard_exponential(len(target)) / np.where(target, ratio, 1)
    onset = np.searchsorted(np.cumsum(HAZARDS[hazard]), frailty) + 1
    return site_cells(np.minimum(onset, last), (onset <= last).tolist(), target.tolist())


def scores(hazard: str, follow_up: str, network: str, ratio: float, studies: int) -> tuple[Score, Score]:
    """Of the rate ratio, and of the plain one."""
    draw = np.random.default_rng(list(f"{hazard} {follow_up} {network} {ratio}".encode()))
    found: tuple[list[tuple[bool, float]], ...] = [], []
    for _ in range(studies):
        sites = [_drawn(draw, hazard, follow_up, sizes, ratio) for sizes in NETWORKS[network]]
        cells = kinds_of(STUDY, [SiteAnswer(str(n), "ok", cells=one) for n, one in enumerate(sites)])[0].released()
        for own, rates in zip(found, (rates_by_arm, plain_rates), strict=True):
            rows = rate_ratios(cells.statistic("", {}), rates(cells, {"outcome": "y"}))
            row = next(row for row in rows if row.pooling == "common")
            if row.estimate:
                own.append(((row.ci_low or 0) <= ratio <= (row.ci_high or math.inf), math.log(row.estimate / ratio)))
    return _score(found[0], studies), _score(found[1], studies)


def _score(found: list[tuple[bool, float]], studies: int) -> Score:
    covered, error = np.mean(found, axis=0) if found else (math.nan, math.nan)
    return Score(float(covered), math.expm1(error), len(found) / studies)


def _cell(score: Score) -> str:
    if not score.given:
        return "none"
    return f"{score.covered:.1%}, {score.bias:+.0%}" + f" ({score.given:.0%})" * (score.given < 0.995)


def main(studies: int) -> None:
    print("| Hazard | Follow-up | Sites | Ratio 1 | Ratio 0.7 | Plain, ratio 1 |\n" + "|---" * 6 + "|")
    for hazard in HAZARDS:
        for follow_up in FOLLOW_UP:
            for network in NETWORKS:
                null, effect = (scores(hazard, follow_up, network, ratio, studies) for ratio in (1, 0.7))
                cells = map(_cell, (null[0], effect[0], null[1]))
                print("|", " | ".join([hazard, follow_up, network, *cells]), "|", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1000)
