"""Coverage, bias and width of standardised figures: python -m benchmarks.standardised_coverage [STUDIES [SEED]]"""

import sys
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from benchmarks.coverage import POLICY, Score, cell, judged, scored
from fedcli.answers import SiteAnswer
from fedcli.estimates import estimate
from fedcli.stats.standardisation import weights
from site_agent.privacy.gate import Exact, ExactSum, release
from specs.protocol.cells import from_arrow
from specs.protocol.quantities import CASES, MEMBERS
from tests.fedcli.pool.sites import study

STANDARD, DAYS = weights("who2000"), 365
PYRAMID = np.repeat([9, 10, 12, 13, 13, 15, 14, 9, 5], 2) / 200
CURVES = {  # the share who are cases, or become one in a year, by age band and sex
    "rises with age": np.repeat([0.0005, 0.001, 0.003, 0.008, 0.02, 0.04, 0.07, 0.09, 0.1], 2),
    "none under 50": np.repeat([0, 0, 0, 0, 0, 0.01, 0.03, 0.08, 0.2], 2),
    "in the young": np.repeat([0.03, 0.06, 0.03, 0.01, 0.004, 0.002, 0.001, 0, 0], 2),
    "in women": np.outer([0, 0, 0.001, 0.005, 0.02, 0.04, 0.06, 0.07, 0.07], [1, 0]).ravel(),
    "even": np.full(18, 0.01),
}
ONE, THREE = [20_000], [30_000, 10_000, 3000]  # persons at each site


def site(draw: Generator, name: str, kind: str, size: int, risks: NDArray[np.float64]) -> SiteAnswer:
    """Each site leans young or old, and releases its bands and its total through the gate."""
    ages = PYRAMID * np.exp(draw.normal(0, 0.1) * (np.arange(18) // 2))
    persons = draw.multinomial(size, ages / ages.sum())
    cases = draw.binomial(persons, risks) if kind == "prevalence" else draw.poisson(persons * risks)
    strata = [{}, *({"standard_age": age, "standard_sex": sex} for age, sex in STANDARD)]
    found = []
    for stratum, n, x in zip(strata, [size, *persons.tolist()], [int(cases.sum()), *cases.tolist()], strict=True):
        days = ExactSum(n * DAYS, 1, DAYS, whole=True) if kind == "incidence" else None
        found += [Exact(kind, MEMBERS, stratum, n, days), Exact(kind, CASES, stratum, x)]
    return SiteAnswer(name, "ok", cells=from_arrow(release(found, POLICY).arrow))


def scores(kind: str, curve: str, sizes: Sequence[int], tau: float, studies: int, seed: int = 0) -> dict[str, Score]:
    """Of the last site's row, which is judged by its own truth, and of the pooled rows."""
    spec = study({"kind": kind, "outcome": "bleed", "standardise": "who2000"})
    draw, found = np.random.default_rng([*sizes, seed]), defaultdict(list)
    truth = CURVES[curve] @ list(STANDARD.values()) * (1 if kind == "prevalence" else 1000 * 365.25 / DAYS)
    for _ in range(studies):
        levels = np.minimum(draw.lognormal(0, tau, len(sizes)), 1 / CURVES[curve].max())
        answers = [site(draw, str(n), kind, size, CURVES[curve] * levels[n]) for n, size in enumerate(sizes)]
        *_, last, common, random = (row for row in estimate(spec, answers).rows if "standardised" in row.measure)
        for name, row, true in (
            ("site", last, truth * levels[-1]),
            ("common", common, truth),
            ("random", random, truth),
        ):
            if row.estimate:
                found[name].append(judged(row, true))
    return {name: scored(judgements, studies) for name, judgements in found.items()}


def main(studies: int = 400, seed: int = 0) -> None:
    print("| Measure | Cases | One site | Three: `common`, τ = 0 | Three: `random`, τ = 0.5 |\n" + "|---" * 5 + "|")
    for kind in ("prevalence", "incidence"):
        for curve in CURVES:
            columns = (("site", ONE, 0), ("common", THREE, 0), ("random", THREE, 0.5))
            cells = [cell(scores(kind, curve, sizes, tau, studies, seed).get(row)) for row, sizes, tau in columns]
            print("|", " | ".join([kind, curve, *cells]), "|", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
