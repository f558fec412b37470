"""A trial's pace and a schedule's alerts under noise: python -m benchmarks.trial_noise [STUDIES [SEED]]"""

import sys
from collections.abc import Sequence
from datetime import UTC, datetime

import numpy as np
from numpy.random import Generator

from fedcli.analyses.feasibility.pace import Pace, pooled_pace
from fedcli.rows import POOLED
from fedcli.schedules.alerts import Watched, news
from fedcli.schedules.book import Alerting
from fedcli.schedules.history import PastRun
from fedcli.schedules.measures import Figure, Measure
from fedcli.stats.statistic import NOTHING, total
from site_agent.privacy.noise import noise_for
from specs.protocol.counts import Bounds
from specs.protocol.draws import FINEST

_WHEN = datetime(2025, 1, 1, tzinfo=UTC)


def noisy(draw: Generator, count: int) -> Bounds:
    sd = max(FINEST, noise_for(count))
    return Bounds.noisy(round(draw.normal(count, sd)), sd)


def pace_coverage(draw: Generator, rate: float, months: Sequence[int], studies: int) -> float:
    """How often the pooled interval holds the true pace, where each site has this `rate` and its own `months`."""
    covered = 0
    for _ in range(studies):
        sites = [Pace(NOTHING, noisy(draw, draw.poisson(rate * own)), own, (NOTHING, NOTHING)) for own in months]
        low, high = pooled_pace(NOTHING, sites).rate_interval
        covered += low <= rate * len(months) <= high
    return covered / studies


def alerts(draw: Generator, runs: Sequence[Sequence[int]], target: int | None = None) -> list[list[str]]:
    """The alerts of each run of one schedule, given the true count at each site in each."""
    watched, found = Watched(), []
    for number, counts in enumerate(runs, 1):
        drawn = {str(site): noisy(draw, count) for site, count in enumerate(counts)}
        every = drawn | {POOLED: total(drawn.values())}
        figures = {site: Figure("", one.middle, one.low, one.high, one.sd) for site, one in every.items()}
        run = PastRun(number, "", _WHEN, _WHEN, 0, dict.fromkeys(drawn, "ok"), [Measure("persons", "count", figures)])
        found.append(list(news(watched, [run], Alerting(target=target))))
    return found


def false_alarms(draw: Generator, sites: int, schedules: int, runs: int = 26) -> float:
    """The share of later runs with any alert, where nothing changes and the total is one short of the target."""
    counts = np.geomspace(5, 5000, sites).astype(int).tolist()
    later = (run for _ in range(schedules) for run in alerts(draw, [counts] * runs, sum(counts) + 1)[1:])
    return float(np.mean([bool(run) for run in later]))


def main(studies: int = 4000, seed: int = 1) -> None:
    draw = np.random.default_rng(seed)
    for months in ([12], [12] * 3, [12, 12, 4], [12] * 8):
        covered = (f"{rate}: {pace_coverage(draw, rate, months, studies):.1%}" for rate in (0.2, 1, 3, 10, 100))
        print(f"Pace covered, with months {months}, by new patients a month at each site:", ", ".join(covered))
    for sites in (3, 20, 200):
        schedules = max(studies // (3 * sites), 40)
        share = false_alarms(draw, sites, schedules)
        print(f"Runs with a false alert, of {schedules * 25:,} at {sites} sites: {share:.2%}")
    for before, after in ((30, 60), (30, 75), (500, 570), (500, 600), (5000, 5300)):
        fired = np.mean([bool(alerts(draw, [[before] * 3, [after, before, before]])[1]) for _ in range(studies // 4)])
        print(f"A site's count goes from {before} to {after}, and the next run alerts: {fired:.0%}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
