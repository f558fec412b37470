"""Calibrated intervals, through a site's gate: python -m benchmarks.calibration_coverage [STUDIES]

The outcome and each negative control have a bias of their own, drawn from one normal distribution.
"""

import math
import sys
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from benchmarks.follow_up_coverage import STUDY, site_cells
from fedcli.analyses.base import kinds_of
from fedcli.analyses.compare.calibration import calibration_rows
from fedcli.analyses.compare.rows import rates_by_arm
from fedcli.answers import SiteAnswer
from fedcli.report.findings import Findings
from fedcli.rows import Row
from fedcli.stats.calibration import Estimate, systematic_error
from fedcli.stats.effects import rate_ratios
from fedcli.stats.intervals import Z

TRUTH, MEAN_BIAS, PERSONS, DAYS = 0.7, 0.2, 2000, 360
SPREADS, CONTROLS = (0, 0.1, 0.25, 0.5), (5, 10, 20, 50)
DRAWN = 1000  # controls that pass the gate for each spread; each study takes its own from these


def _pooled(draw: Generator, ratio: float, risk: float, spread: float) -> Row:
    target = np.repeat([True, False], PERSONS)
    hazard = risk / DAYS * np.where(target, ratio * math.exp(draw.normal(MEAN_BIAS, spread)), 1)
    onset = np.ceil(draw.exponential(1 / hazard))
    sent = site_cells(np.minimum(onset, DAYS), (onset <= DAYS).tolist(), target.tolist())
    cells = kinds_of(STUDY, [SiteAnswer("site", "ok", cells=sent)])[0].released()
    rows = rate_ratios(cells.statistic("rate_ratio", {}), rates_by_arm(cells, {"outcome": "y"}))
    return next(row for row in rows if row.pooling == "common")


def _covered(outcome: Row, controls: list[Row]) -> tuple[bool, bool, bool] | None:
    """Uncalibrated, with the null taken as exact, and as the hub calibrates. None if it does not."""
    named = [replace(row, measure="control_rate_ratio", stratum={"outcome": str(n)}) for n, row in enumerate(controls)]
    if not (hub := next(calibration_rows(Findings(STUDY, [], [outcome, *named]), "y"), None)):
        return None
    own, *others = (
        Estimate(math.log(row.estimate), math.log(row.ci_high / row.ci_low) / (2 * Z))
        for row in (outcome, *controls)
        if row.estimate and row.ci_low and row.ci_high
    )
    exact = systematic_error(others).calibrated(own)
    plain, calibrated = ((row.ci_low or 0) <= TRUTH <= (row.ci_high or 0) for row in (outcome, hub))
    return plain, exact.low <= math.log(TRUTH) <= exact.high, calibrated


def line(spread: float, studies: int) -> str:
    draw = np.random.default_rng(round(100 * spread))
    outcomes = [_pooled(draw, TRUTH, 0.1, spread) for _ in range(studies)]
    pool = [_pooled(draw, 1, 0.01 * 10 ** draw.random(), spread) for _ in range(DRAWN)]
    shares = []
    for size in CONTROLS:
        found = (_covered(one, [pool[n] for n in draw.choice(DRAWN, size, replace=False)]) for one in outcomes)
        shares.append(np.mean(list(filter(None, found)), axis=0))
    cells = [f"{hub:.1%} ({exact:.1%})" for _, exact, hub in shares]
    return f"| {spread} | {shares[-1][0]:.1%} | {' | '.join(cells)} |"


if __name__ == "__main__":
    print("| Spread of bias | Uncalibrated |", " | ".join(f"{n} controls" for n in CONTROLS), "|")
    print("|---" * (2 + len(CONTROLS)) + "|")
    for one in SPREADS:
        print(line(one, int(sys.argv[1]) if len(sys.argv) > 1 else 750), flush=True)
