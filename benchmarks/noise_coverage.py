"""Coverage and width of pooled estimates from noisy counts: python -m benchmarks.noise_coverage [STUDIES [SEED]]

Simulated sites pass through the noisy gate or the rounding one, and are read and pooled as a hub does it.
"""

import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import cycle
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from benchmarks.standardised_coverage import CURVES, PYRAMID, STANDARD, THREE
from fedcli.analyses.base import kinds_of
from fedcli.answers import SiteAnswer
from fedcli.pool.fitting import cells_in
from fedcli.rows import Row
from fedcli.stats.rates import ratios
from site_agent.analyses.common.over_time import NEGLIGIBLE_BAND
from site_agent.config import Policy
from site_agent.noisy_lane import ONE_STUDY
from site_agent.privacy.gate import Exact, ExactSum, release
from site_agent.privacy.noise import Pricing
from site_agent.privacy.sampler import SeededSampler
from site_agent.privacy.tables import ExactNumber, ExactTable, Table, size_of
from specs.language.model import Study
from specs.protocol import draws
from specs.protocol.quantities import CASES, MEMBERS
from tests.fedcli.pool.sites import study

DAYS, CAP = 730, 50  # the most days and events that one person adds
NOISY, MIXED, EXACT = ("noisy",), ("noisy", "rounded", "exact"), ("exact",)  # the sites take these in turn
POLICIES = {"rounded": Policy(), "exact": Policy(public_data=True)}
SHARE, RATE = ({"kind": kind, "outcome": "bleed"} for kind in ("prevalence", "incidence"))
MEASURES = {"2% share": (SHARE, 0.02), "40% share": (SHARE, 0.4), "rate": (RATE, 0.02)}  # a rate is per year


@dataclass(frozen=True)
class Tallied:
    """One cell before the gate: its persons, and any sum of days or events, to which one person adds at most `unit`."""

    quantity: str
    persons: int
    total: int | None = None
    unit: int = 1
    stratum: dict[str, str] = field(default_factory=dict)


Site = Callable[[Generator, int, float], list[Tallied]]  # from its size, and its level over that of a typical site


class Score(NamedTuple):
    """An interval counts whether or not it comes with an estimate of 0. A study without one counts only in `given`."""

    common: float
    headline: float
    width: float  # the mean width of the common-effect interval, over the truth
    bias: float  # of the mean common-effect estimate
    given: float


def answer(spec: Study, name: str, lane: str, cells: list[Tallied], seed: int) -> SiteAnswer:
    label = spec.analyses[0].label
    if lane == "noisy":
        tables = list(_tables(label, cells))
        pricing = Pricing([one.table for one in tables], draws.FINEST, cells[0].persons)
        arrow = draws.to_arrow(pricing.draw(tables, min(pricing.worst, ONE_STUDY), SeededSampler(f"{seed} {name}"))[0])
    else:
        quantities = {one.name: one for one in (MEMBERS, CASES)}
        sums = [None if one.total is None else ExactSum(one.total, 1, one.unit, whole=True) for one in cells]
        exact = [
            Exact(label, quantities[c.quantity], c.stratum, c.persons, s) for c, s in zip(cells, sums, strict=True)
        ]
        arrow = release(exact, POLICIES[lane]).arrow
    return SiteAnswer(name, "ok", cells=cells_in(arrow, spec, None))


def _tables(label: str, cells: list[Tallied]) -> Iterator[ExactTable]:
    """As a site makes them: a table for each quantity, overall and in bands, and one for an overall sum's persons."""
    for quantity, banded in dict.fromkeys((one.quantity, bool(one.stratum)) for one in cells):
        own = [one for one in cells if (one.quantity, bool(one.stratum)) == (quantity, banded)]
        table, is_sum = Table(cells=len(own)), own[0].total is not None
        numbers = [ExactNumber(label, quantity, c.stratum, c.total if is_sum else c.persons, is_sum) for c in own]
        yield ExactTable(table, own[0].unit, size_of((one.value for one in numbers), NEGLIGIBLE_BAND), numbers)
        if is_sum and not banded:
            secondary = table.secondary(finest=draws.COARSE) if quantity == MEMBERS.name else table.secondary()
            yield ExactTable(replace(secondary, cells=1), 1, 0, [ExactNumber(label, quantity, {}, own[0].persons)])


def crude(analysis: dict[str, str], figure: float) -> Site:
    def site(draw: Generator, size: int, level: float) -> list[Tallied]:
        if analysis is SHARE:
            odds = figure / (1 - figure) * level
            return [Tallied("members", size), Tallied("cases", int(draw.binomial(size, odds / (1 + odds))))]
        days = int(draw.integers(1, DAYS + 1, size).sum())
        return [
            Tallied("members", size, days, DAYS),
            Tallied("cases", int(draw.poisson(figure * level * days / 365.25))),
        ]

    return site


def recurrent(rate: float, frailty: float) -> Site:
    """`frailty` is the variance of a person's own rate, over its mean squared."""

    def site(draw: Generator, size: int, level: float) -> list[Tallied]:
        days, own = draw.integers(1, DAYS + 1, size), draw.gamma(1 / frailty, frailty, size)
        events = np.minimum(draw.poisson(rate * level * own * days / 365.25), CAP)
        cases = Tallied("cases", int((events > 0).sum()), int(events.sum()), CAP)
        return [Tallied("members", size, int(days.sum()), DAYS), cases]

    return site


def banded(analysis: dict[str, str], curve: str) -> Site:
    def site(draw: Generator, size: int, level: float) -> list[Tallied]:
        ages = PYRAMID * np.exp(draw.normal(0, 0.1) * (np.arange(18) // 2))
        persons, risks = draw.multinomial(size, ages / ages.sum()), np.minimum(CURVES[curve] * level, 1)
        cases = draw.binomial(persons, risks) if analysis is SHARE else draw.poisson(persons * risks * 365 / 365.25)
        strata = [{}, *({"standard_age": age, "standard_sex": sex} for age, sex in STANDARD)]
        found = []
        for stratum, n, x in zip(strata, [size, *persons.tolist()], [int(cases.sum()), *cases.tolist()], strict=True):
            days = (None, 1) if analysis is SHARE else (365 * n, DAYS)
            found += [Tallied("members", n, *days, stratum), Tallied("cases", x, stratum=stratum)]
        return found

    return site


def pooled(spec: Study, answers: list[SiteAnswer]) -> list[Row]:
    """The common-effect row and the random-effects row."""
    (kind,) = kinds_of(spec, answers)
    cells = kind.released()
    if spec.analyses[0].standardise:
        return list(kind.standardised_rows(cells))[-2:]
    if spec.analyses[0].event_cap:
        return [row for row in kind.crude_rows(cells, {}) if row.measure == "rate"][-2:]
    return ratios(cells.statistic(kind.frequency, {}), kind.occurrence(cells, {}), kind.scale)[-2:]


def score(
    analysis: dict[str, object],
    site: Site,
    truth: float,
    sizes: Sequence[int],
    lanes: Sequence[str],
    studies: int,
    tau: float = 0,
    seed: int = 0,
) -> Score:
    """`truth` is per person, or per person-year. The sites' true counts are the same whatever their `lanes`."""
    spec, draw, found = study(analysis), np.random.default_rng([*sizes, round(truth * 1e6), seed]), []
    truth *= 1000 if analysis["kind"] == "incidence" else 1
    for _ in range(studies):
        sites, noise = [site(draw, size, draw.lognormal(0, tau)) for size in sizes], int(draw.integers(2**62))
        answers = [answer(spec, str(n), lane, one, noise) for (n, one), lane in zip(enumerate(sites), cycle(lanes))]
        common, random = pooled(spec, answers)
        if common.estimate is not None:
            covers = [
                row.ci_low <= truth <= row.ci_high for row in (common, common if random.estimate is None else random)
            ]
            found.append([*covers, (common.ci_high - common.ci_low) / truth, common.estimate / truth - 1])
    return Score(*np.mean(found or [[np.nan] * 4], axis=0).tolist(), len(found) / studies)


def scenario(measure: str, cases: float, sites: int) -> tuple[dict[str, str], Site, float, list[int]]:
    """The first arguments of `score`, for sites of one size with so many `cases` to be expected at each.

    Where they are under 5, the sites have 2,000 persons and the outcome is rarer.
    """
    analysis, figure = MEASURES[measure]
    figure = figure if cases >= 5 else cases / 2000
    return analysis, crude(analysis, figure), figure, [round(cases / figure)] * sites


def _line(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def _common(found: Score) -> str:
    return f"{found.common:.1%}" + f" ({found.given:.0%})" * (found.given < 0.995)


def _crude(studies: int, seed: int) -> None:
    _line(
        "Measure",
        "Cases a site",
        "Sites",
        "`common`",
        "Width",
        "Headline",
        "Headline, τ = 0.5",
        "Mixed: `common`",
        "Mixed: headline",
    )
    for measure in MEASURES:
        for cases in (5, 30, 100) if measure == "40% share" else (0.5, 2, 5, 30, 100):
            for sites in (3, 8):
                runs = ((NOISY, studies, 0), (EXACT, studies // 4, 0), (NOISY, studies // 2, 0.5), (MIXED, studies, 0))
                noisy, exact, apart, mixed = (score(*scenario(measure, cases, sites), *run, seed) for run in runs)
                width = f"×{noisy.width / exact.width:.2f}"
                headlines = (f"{one.headline:.1%}" for one in (noisy, apart))
                _line(measure, cases, sites, _common(noisy), width, *headlines, _common(mixed), f"{mixed.headline:.1%}")


def _standardised(studies: int, seed: int) -> None:
    _line("Standardised", "Cases", "`common`", "Bias", "Width", "Headline, τ = 0.5", "Mixed: `common`")
    for analysis in (SHARE, RATE):
        for curve in CURVES:
            given = (
                analysis | {"standardise": "who2000"},
                banded(analysis, curve),
                CURVES[curve] @ list(STANDARD.values()),
                THREE,
            )
            runs = (
                (NOISY, studies, 0),
                (EXACT, studies // 10, 0),
                (NOISY, studies // 2, 0.5),
                (MIXED, studies // 2, 0),
            )
            noisy, exact, apart, mixed = (score(*given, *run, seed) for run in runs)
            width = f"×{noisy.width / exact.width:.2f}"
            _line(
                analysis["kind"],
                curve,
                _common(noisy),
                f"{noisy.bias:+.1%}",
                width,
                f"{apart.headline:.1%}",
                _common(mixed),
            )


def _recurrent(studies: int, seed: int) -> None:
    _line("Recurrent cases a year", "Frailty", "Persons a site", "`common`", "Width over the rate")
    for rate, frailty, size in ((0.03, 0.01, 2000), (0.2, 8, 2000), (2, 1, 2000), (0.2, 8, 200_000), (1, 4, 50_000)):
        found = score(RATE | {"washout": 0}, recurrent(rate, frailty), rate, [size] * 3, NOISY, studies, 0, seed)
        _line(rate, frailty, f"{size:,}", _common(found), f"{found.width:.1%}")


def main(studies: int = 400, seed: int = 0) -> None:
    _crude(studies, seed)
    _standardised(studies // 2, seed)
    _recurrent(studies // 2, seed)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
