"""How often intervals for recurrent events hold the truth: python -m benchmarks.recurrent_coverage [STUDIES]

Simulated persons pass through the site's capping and its gate, and are pooled as a hub pools them.
"""

import datetime
import sys
from dataclasses import dataclass
from itertools import combinations_with_replacement

import numpy as np

from fedcli.analyses.base import kinds_of
from fedcli.analyses.common.averages import moments
from fedcli.answers import SiteAnswer
from fedcli.stats.means import means
from fedcli.stats.rates import PROPORTION, RATE, ratios
from site_agent.config import Policy
from site_agent.privacy.caps import Cap
from site_agent.privacy.gate import Exact, ExactSum, release
from specs import resolve
from specs.language.load import parse
from specs.language.model import Quantity
from specs.protocol.cells import from_arrow
from specs.protocol.quantities import PRODUCTS, RECURRING

CAP, DAYS, LIMITS = 50, 1096, (0, 100)
ANALYSES = {
    "rate": {"kind": "incidence", "outcome": "visit", "washout": 0},
    "risk": {"kind": "risk", "outcome": "visit", "days": [1, 30], "per": "events"},
    "mean": {"kind": "distribution", "variable": "age", "limits": LIMITS, "per": "events"},
}


@dataclass(frozen=True)
class Scenario:
    measure: str
    persons: tuple[int, ...]  # at each site
    events: float  # a person's cases a year, or repeated entries, on average
    frailty: float  # the variance of a person's own rate, over its mean squared

    @property
    def truth(self):
        return {"rate": 1000 * self.events, "risk": 0.2, "mean": 50}[self.measure]


SCENARIOS = [
    Scenario("rate", (2000, 2000, 2000), 0.03, 0.01),
    Scenario("rate", (2000, 1000, 500), 0.2, 1),
    Scenario("rate", (2000, 1000, 500), 0.2, 8),
    Scenario("rate", (500,), 0.2, 8),
    Scenario("rate", (1000, 500, 60), 2, 1),
    Scenario("risk", (1000, 500, 200), 2, 2),
    Scenario("risk", (300,), 2, 2),
    Scenario("mean", (1000, 500, 200), 2, 2),
    Scenario("mean", (300,), 2, 2),
]


def shares(scenario, size, rng):
    """For each quantity, each person's share and its limits. The numerator comes first, then the denominator."""
    frailty = rng.gamma(1 / scenario.frailty, scenario.frailty, size)
    if scenario.measure == "rate":
        days = rng.integers(30, DAYS + 1, size)
        cases = np.minimum(rng.poisson(scenario.events * frailty * days / 365.25), CAP)
        return {"cases": (cases, 1, CAP), "members": (days, 1, DAYS)}
    entries = np.minimum(1 + rng.poisson(scenario.events * frailty), CAP)
    if scenario.measure == "risk":
        return {"cases": (rng.binomial(entries, rng.beta(0.5, 2, size)), 1, CAP), "members": (entries, 1, CAP)}
    person = np.repeat(np.arange(size), entries)
    values = np.clip(rng.normal(50, 10, size)[person] + rng.normal(0, 6, len(person)), *LIMITS)
    return {
        "values": (np.bincount(person, values), 0, LIMITS[1] * CAP),
        "measured": (entries, 1, CAP),
        "members": (entries, 1, CAP),
        "squares": (np.bincount(person, values**2), 0, LIMITS[1] ** 2 * CAP),
    }


def answer(name, analysis, found, policy):
    for product, (one, other) in zip(PRODUCTS, combinations_with_replacement(list(found)[:2], 2), strict=True):
        (y, *ys), (x, *xs) = found[one], found[other]
        cap = Cap(*ys).squared if one == other else Cap(*ys).times(Cap(*xs))
        found[product.name] = (y * x, cap.low, cap.high)
    cells = [
        Exact(
            analysis, Quantity(name), {}, int((x != 0).sum()), ExactSum(float(x.sum()), low, high, x.dtype.kind == "i")
        )
        for name, (x, low, high) in found.items()
    ]
    if "cases" in found:
        cells.append(Exact(analysis, RECURRING, {}, int((found["cases"][0] > 1).sum())))
    return SiteAnswer(name, "ok", cells=from_arrow(release(cells, policy).arrow))


def coverage(scenario, policy, studies, seed=0):
    """Of the common-effect intervals: the share that hold the truth, and their median width over it."""
    spec = {"version": 1, "events": {"visit": {"table": "visit"}}, "cohort": {"entry": "visit", "pick": "all"}}
    study = resolve(parse(spec | {"analyses": [ANALYSES[scenario.measure]]}), datetime.date(2025, 1, 1))
    (analysis,), rng, intervals = study.analyses, np.random.default_rng(seed), []
    for _ in range(studies):
        sites = enumerate(shares(scenario, size, rng) for size in scenario.persons)
        (kind,) = kinds_of(study, [answer(str(n), analysis.label, found, policy) for n, found in sites])
        cells = kind.released()
        line = cells.statistic(scenario.measure, {})
        if scenario.measure == "mean":
            rows = means(line, moments(cells, {}), LIMITS)
        elif scenario.measure == "risk":
            rows = ratios(line, kind.parts(cells), PROPORTION)
        else:
            rows = ratios(line, kind.occurrence(cells, {}), RATE)
        intervals += [(row.ci_low, row.ci_high) for row in rows if row.pooling == "common" and row.ci_high]
    low, high = np.array(intervals).T / scenario.truth
    return float(np.mean((low <= 1) & (high >= 1))), float(np.median(high - low))


if __name__ == "__main__":
    for scenario in SCENARIOS:
        policies = (Policy(public_data=True), Policy())
        found = [coverage(scenario, policy, int(sys.argv[1]) if sys.argv[1:] else 400) for policy in policies]
        print(scenario, "exact {:.1%}, width {:.1%}; rounded {:.1%}, width {:.1%}".format(*found[0], *found[1]))
