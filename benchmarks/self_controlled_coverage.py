"""How often a case series' interval holds the truth: python -m benchmarks.self_controlled_coverage [SCENARIO ...]

Simulated cases pass through a site's model and its gate. Studies are drawn from a stock of such sites, and pooled as a
hub pools them. Beside that stands the pool of only the sites that have enough cases for a ratio of their own.
"""

import sys
from dataclasses import dataclass, field

import numpy as np

from fedcli.analyses.self_controlled.rows import ratio_rows, window_cases
from fedcli.answers import SiteAnswer
from fedcli.pool.released import Released
from fedcli.stats.joint import common_effect
from fedcli.stats.statistic import Statistic
from site_agent.analyses.self_controlled.cells import series_cells
from site_agent.analyses.self_controlled.series import Case
from site_agent.config import Policy
from site_agent.privacy.gate import release
from specs.analyses.self_controlled import IN_WINDOW, SelfControlled
from specs.protocol.cells import from_arrow

STOCK, STUDIES = 600, 600


@dataclass(frozen=True)
class Scenario:
    ratio: float
    sites: int
    cases: tuple[int, int]  # the fewest and the most at a site
    infants: bool = False
    recurrences: float = 0  # further outcomes of a case, on average, each a few days after the first
    fatal: float = 0  # the share of cases whose observation ends with the outcome
    keys: dict = field(default_factory=dict)


SCENARIOS = {
    "no effect, nearly all hidden": Scenario(1, 8, (20, 120)),
    "about half hidden": Scenario(3, 8, (15, 80)),
    "three larger sites": Scenario(2, 3, (80, 160)),
    "infants": Scenario(3, 5, (20, 100), infants=True),
    "risk interval": Scenario(2, 8, (30, 90), keys={"control": (43, 98)}),
    "clustered recurrences": Scenario(3, 5, (30, 120), recurrences=1, keys={"recurrent": True}),
    "a tenth fatal": Scenario(3, 5, (30, 120), fatal=0.1),
}


def a_case(scenario, rng):
    """Adults have a dose in most autumns, when the outcome peaks. Infants have one at about the age when it does."""
    first = int(rng.integers(15_000, 18_000))
    days = np.arange(first, first + rng.integers(200, 1100))
    if scenario.infants:
        born = first - int(rng.integers(0, 300))
        doses = born + 365 + rng.exponential(50, 1).astype(int)
        rate = 0.2 + np.exp(-(((days - born - 480) / 200) ** 2))
    else:
        born = first - int(rng.integers(20 * 365, 80 * 365))
        autumns = np.arange(first // 365.25 - 1, first // 365.25 + 4) * 365.25 + 260
        doses = (autumns + rng.integers(0, 75, 5))[rng.random(5) < 0.7].astype(int)
        rate = 2 ** ((days - first) / 3652) * 1.6 ** np.cos(2 * np.pi * (days - 310) / 365.25)
    since = np.subtract.outer(days, doses)
    rate = np.cumsum(rate * scenario.ratio ** ((since >= 1) & (since <= 28)).any(axis=1))
    day = days[np.searchsorted(rate, rng.random() * rate[-1])]
    # Around the first, so that the ratio of days with a record is the planted one.
    again = day + rng.integers(-1, 2, rng.poisson(scenario.recurrences))
    last = day if rng.random() < scenario.fatal else days[-1]
    outcomes = np.unique(np.clip([day, *again], first, last))
    return Case(np.array([[first, last, last]]), outcomes, doses[doses <= last], born)


def a_site(scenario, rng):
    keys = {"exposure": "dose", "outcome": "ill", "days": (1, 28), "before": 28, **scenario.keys}
    analysis, policy = SelfControlled(kind="self_controlled", **keys), Policy()
    cases = [a_case(scenario, rng) for _ in range(rng.integers(*scenario.cases))]
    cells = from_arrow(release(series_cells(analysis, cases, [], policy.fewest), policy).arrow)
    released = Released(analysis.label, [SiteAnswer("site", "ok", cells=cells)])
    return window_cases(released, IN_WINDOW.at("days 1 to 28"))["site"]


def simulate(scenario, stock=STOCK, studies=STUDIES):
    rng, truth = np.random.default_rng(1), scenario.ratio
    sites = [a_site(scenario, rng) for _ in range(stock)]
    common, shown, estimates, only_fits = [], [], [], []
    for _ in range(studies):
        drawn = {str(n): sites[n] for n in rng.choice(stock, scenario.sites, replace=False)}
        pooled = [row for row in ratio_rows(Statistic("a", "rate_ratio", {}), drawn) if row.pooling]
        if pooled[0].ci_low or pooled[0].ci_high:
            headline = pooled[1] if pooled[1].estimate else pooled[0]
            for found, row in ((common, pooled[0]), (shown, headline)):
                found.append((row.ci_low or 0) <= truth <= (row.ci_high or np.inf))
        estimates += filter(None, [pooled[0].estimate])
        if fits := [one.ratio for one in drawn.values() if one.ratio]:
            (log,), (error,) = common_effect(fits)
            only_fits.append(abs(log - np.log(truth)) <= 1.96 * error)
    return {
        "sites without a ratio": np.mean([not one.ratio for one in sites]),
        "with an interval": len(common) / studies,
        "with an estimate": len(estimates) / studies,
        "median": np.median(estimates),
        "common covers": np.mean(common),
        "headline covers": np.mean(shown),
        "fits alone cover": np.mean(only_fits),
    }


if __name__ == "__main__":
    for name in sys.argv[1:] or SCENARIOS:
        print(name, *(f"{key} {value:.3f}" for key, value in simulate(SCENARIOS[name]).items()), sep="; ", flush=True)
