"""Bias and coverage of a cumulative incidence by day 1,000, at exact sites and at sites that round.

python -m benchmarks.curves [STUDIES]
"""

import sys

import numpy as np

from tests.fedcli.pool.followed import EXACT, ROUNDED, curves, first_of
from tests.fedcli.pool.sites import row

LAST = 1000
# The days of loss, for a uniform draw.
LOSSES = {
    "none": lambda u: np.full_like(u, LAST),
    "30% evenly": lambda u: u * LAST / 0.3,
    "60% on day 30": lambda u: np.where(u < 0.6, 30, LAST),
    "90% evenly": lambda u: u * LAST / 0.9,
    "97%, most early": lambda u: LAST * np.log(u) / np.log(0.03),
}
# Weibull's shape: under 1 the hazard falls.
HAZARDS = {"even": 1, "falling": 0.25}
# The sites' sizes, and the risk.
NETWORKS = [([300], 0.15), ([3000], 0.05), ([2000], 0.6), ([300, 1000, 3000], 0.04)]


def site(random, size, risk, shape, loss):
    """A tenth die by the last day, and are none of those who would have had the outcome."""
    u = random.random(size)
    case = np.where(u < risk, LAST * (u / risk) ** (1 / shape), np.inf)
    return first_of(loss(random.random(size)), case, np.where(u > 0.9, random.uniform(0, LAST, size), np.inf))


def main(studies):
    print("sites, risk, hazard, loss | exact, then rounded: with an estimate, bias, coverage, width")
    for sizes, risk in NETWORKS:
        for hazard, shape in HAZARDS.items():
            for name, loss in LOSSES.items():
                random, found = np.random.default_rng(1), {EXACT: [], ROUNDED: []}
                for _ in range(studies):
                    sites = [site(random, size, risk, shape, loss) for size in sizes]
                    for policy, rows in found.items():
                        one = row(curves([LAST], *sites, policy=policy), "cumulative_incidence", day=LAST)
                        rows += [(one.estimate, one.ci_low, one.ci_high)] * (one.estimate is not None)
                lanes = " | ".join(_summary(rows, risk, studies) for rows in found.values())
                print(f"{sizes!s:18} {risk:4.0%} {hazard:8} {name:16} | {lanes}", flush=True)


def _summary(rows, risk, studies):
    if not rows:
        return f"{0:4.0%}{'':20}"
    estimate, low, high = np.array(rows).T / risk
    covered = np.mean((low <= 1) & (high >= 1))
    return f"{len(rows) / studies:4.0%} {estimate.mean() - 1:+6.1%} {covered:6.1%} {np.median(high - low):5.2f}"


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 400)
