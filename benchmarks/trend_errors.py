"""How often the interval of the average yearly change misses the truth: python -m benchmarks.trend_errors [STUDIES]

Simulated sites, which cover different years, pass through the real gates and are read as a hub reads them.
"""

import datetime
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import cycle
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from benchmarks.noise_coverage import EXACT, NOISY, Tallied, answer
from fedcli.analyses.base import kinds_of
from fedcli.answers import SiteAnswer
from specs.language.labels import MONTHS_IN, calendar_label
from specs.protocol.messages import Disclosure, SiteDescription
from tests.fedcli.pool.sites import study

ROUNDED = ("rounded",)
_SIZES, _LEVELS, _LATE = (1, 2, 0.5), (1, 0.6, 2), (0, 0.25, 0.5)  # by site. A late one misses that share of the time


class Scenario(NamedTuple):
    kind: str
    cases: float  # in a period, at the first site
    years: int = 8
    scatter: float = 0  # of the periods on the log scale: half of its variance is shared, and half each site's own
    stay: float = 0  # the chance that a case is still one in the next period
    change: float = 1
    unit: str = "year"


SCENARIOS = {
    "Rate": Scenario("incidence", 100),
    "Rate, 12 cases a year": Scenario("incidence", 12),
    "Rate, 4 years": Scenario("incidence", 100, years=4),
    "Rate, years scatter by 10%": Scenario("incidence", 100, scatter=0.1),
    "The same, 5,000 cases a year": Scenario("incidence", 5000, scatter=0.1),
    "Rate, rising 10% a year": Scenario("incidence", 50, change=1.1),
    "Rate, by month, with seasons": Scenario("incidence", 60, years=3, scatter=0.1, unit="month"),
    "Count": Scenario("count", 100, scatter=0.05),
    "Prevalence, acute": Scenario("prevalence", 300),
    "Prevalence, 70% stay cases": Scenario("prevalence", 1000, stay=0.7),
    "Prevalence, 92% stay cases": Scenario("prevalence", 1000, stay=0.92),
    "The same, onsets scatter by 10%": Scenario("prevalence", 5000, stay=0.92, scatter=0.1),
}


def _sites(draw: Generator, of: Scenario) -> Iterator[tuple[list[Tallied], tuple[datetime.date, datetime.date]]]:
    """Each ends half way through a last period."""
    months = MONTHS_IN[of.unit]
    days = [datetime.date(2015 + n // 12, n % 12 + 1, 1) for n in range(0, of.years * 12 + 1, months)]
    years, burn_in = np.arange(len(days)) * months / 12, 40
    shared = draw.normal(0, of.scatter / 2**0.5, len(days) + burn_in)
    for size, level, late in zip(_SIZES, _LEVELS, _LATE, strict=True):
        persons, shocks = round(of.cases * size * 20), np.exp(shared + draw.normal(0, of.scatter / 2**0.5, len(shared)))
        risks = level / 20 * of.change**years * np.exp(0.4 * np.cos(2 * np.pi * years) - 0.4)
        if of.kind == "prevalence":
            counts = [draw.binomial(persons, risks[0])]
            for risk, shock in zip([risks[0]] * burn_in + list(risks), shocks, strict=True):
                kept = draw.binomial(counts[-1], of.stay)
                counts.append(kept + draw.binomial(persons - kept, risk * (1 - of.stay) / (1 - risk * of.stay) * shock))
            counts = counts[-len(days) :]
        else:
            counts = list(draw.poisson(persons * risks * shocks[burn_in:]))
        counts[-1] //= 2
        first, cells = int(late * len(days)), []
        strata = [({of.unit: calendar_label(of.unit, day)}, int(n)) for day, n in zip(days, counts, strict=True)][
            first:
        ]
        for stratum, n in [({}, sum(n for _, n in strata)), *strata]:
            time = (
                (persons * 30 * months * (1 if stratum else len(strata)), 31 * months)
                if of.kind == "incidence"
                else (None, 1)
            )
            cells.append(Tallied("members", n if of.kind == "count" else persons, *time, stratum))
            cells += [Tallied("cases", n, stratum=stratum)] * (of.kind != "count")
        yield cells, (days[first], days[-1] + datetime.timedelta(15 * months))


def _described(site: SiteAnswer, covers: tuple[datetime.date, datetime.date]) -> SiteAnswer:
    rules = Disclosure(exact=False, min_cell=11, round_to=5, share_models=False)
    return replace(site, description=SiteDescription.model_construct(disclosure=rules, covers=covers))


def misses(of: Scenario, lanes: Sequence[str], studies: int, seed: int = 0) -> tuple[float, float]:
    """The share of intervals that miss the true change, and the share of studies that have one."""
    spec = study({"kind": of.kind} | ({} if of.kind == "count" else {"outcome": "bleed"}), by=[of.unit])
    draw, missed = np.random.default_rng(seed), []
    for _ in range(studies):
        sites = zip(enumerate(_sites(draw, of)), cycle(lanes))
        noise = int(draw.integers(2**62))
        answers = [_described(answer(spec, str(n), lane, cells, noise), covers) for (n, (cells, covers)), lane in sites]
        (kind,) = kinds_of(spec, answers)
        missed += [not row.ci_low <= of.change <= row.ci_high for row in kind.yearly_rows(kind.released())]
    return float(np.mean(missed or np.nan)), len(missed) / studies


def main(studies: int = 500, seed: int = 0) -> None:
    print("| Scenario | Noise | Rounded | Exact |\n|---|---|---|---|")
    for name, scenario in SCENARIOS.items():
        found = (misses(scenario, lanes, studies, seed + n) for n, lanes in enumerate((NOISY, ROUNDED, EXACT)))
        cells = (f"{missed:.1%}" + f" ({given:.0%})" * (given < 0.995) for missed, given in found)
        print("|", " | ".join([name, *cells]), "|", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
