"""Matching against weighting, on confounded arms: python -m benchmarks.weighting [STUDIES [DESIGN ...]]

Persons are drawn, and go through a site's own propensity model, its counting and the gate of the default policy.
The old and the ill more often get the target, and have more cases. Those who enter late get it more often too, and are
followed for less long.
"""

import datetime
import math
import sys
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np
import pyarrow as pa
from numpy.random import Generator
from scipy.special import expit

from benchmarks.follow_up_coverage import LONGEST, POLICY, SPEC
from fedcli.analyses.base import kinds_of
from fedcli.analyses.compare.risks import risk_rows
from fedcli.analyses.compare.rows import rates_by_arm
from fedcli.answers import SiteAnswer
from fedcli.rows import Row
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
from specs.language.model import Study
from specs.language.resolution import resolve
from specs.protocol.cells import Cell

RATIO, DAY = 0.7, 730
DESIGNS = {"matching": {"match": True}, "overlap": {"weight": "overlap"}, "target": {"weight": "target"}, "crude": {}}
OVERLAP = {"good": 0.5, "poor": 1.5}  # the log odds of the target arm, for each standard deviation of age
NETWORKS = {"3 sites": (6000, 3000, 600), "6 small sites": (400, 600, 900, 1300, 1900, 2800)}  # persons
MEASURES = ("rate_ratio", "risk_ratio", "risk_difference")
Persons = dict[str, Numbers]


@cache
def study_of(design: str) -> Study:
    ill = {"covariates": [{"name": "ill", "where": {"has": "y", "days": [None, -1]}}], "at": [DAY]}
    analysis = SPEC["analyses"][0] | ill | DESIGNS[design]
    return resolve(parse(SPEC | {"analyses": [analysis]}), datetime.date(2025, 1, 1))


def _people(draw: Generator, n: int, overlap: str) -> Persons:
    age, ill, year = draw.standard_normal(n), (draw.random(n) < 0.3) * 1.0, draw.integers(0, 4, n) * 1.0
    chance = expit(OVERLAP[overlap] * (age + ill - 0.3) + 0.3 * (year - 1.5))
    hazard = 0.02 / 365 * np.exp(0.4 * age + 0.5 * ill)
    return {"age": np.round(60 + 12 * age), "ill": ill, "year": year, "chance": chance, "hazard": hazard}


def drawn(draw: Generator, n: int, overlap: str) -> Persons:
    """The columns that a site's query would give."""
    people = _people(draw, n, overlap)
    target = draw.random(n) < people["chance"]
    onset = np.ceil(draw.standard_exponential(n) / (people["hazard"] * np.where(target, RATIO, 1)))
    last = np.ceil(np.minimum(LONGEST - 365 * (people["year"] + draw.random(n)), draw.exponential(2500, n)))
    columns = {"target": target * 1.0, "comparator": ~target * 1.0, "followed": np.ones(n), "prior_0": np.zeros(n)}
    columns |= {"day_0": np.minimum(onset, last), "ending_0": np.where(onset <= last, CASE, CENSORED)}
    return columns | {name: people[name] for name in ("age", "ill", "year")} | {"female": np.arange(n) % 2.0}


def site_cells(study: Study, persons: Persons, policy: Policy = POLICY) -> list[Cell]:
    (analysis,) = study.analyses
    assert isinstance(analysis, Compare)
    lines = {f"x{n}": persons[line.name] for n, line in enumerate(analysis.covariates)}
    fewest = 1 if policy.public_data else policy.min_cell
    plan = ArmQueries(analysis, ["y"], [], LONGEST, fewest, [*lines, "age", "year"], sql("NULL"), None)
    return release(Comparison(plan, pa.table(persons | lines), None, not policy.public_data).cells(), policy).cells


def common_rows(study: Study, sites: Sequence[list[Cell]]) -> dict[str, Row]:
    kind = kinds_of(study, [SiteAnswer(str(n), "ok", cells=one) for n, one in enumerate(sites)])[0]
    cells, keys = kind.released(), {"outcome": "y"}
    assert isinstance(kind.analysis, Compare)
    rows = rate_ratios(cells.statistic("rate_ratio", {}), rates_by_arm(cells, keys))
    return {row.measure: row for row in (*rows, *risk_rows(kind.analysis, cells, keys)) if row.pooling == "common"}


def truth(design: str, overlap: str) -> dict[str, float]:
    """In the population that the design describes."""
    people = _people(np.random.default_rng(0), 10**6, overlap)
    chance = people["chance"]
    tilt = {"matching": np.minimum(chance, 1 - chance), "overlap": chance * (1 - chance)}.get(design, chance)
    first, second = (np.average(-np.expm1(-DAY * ratio * people["hazard"]), weights=tilt) for ratio in (RATIO, 1))
    return dict(zip(MEASURES, (RATIO, first / second, first - second), strict=True))


def scores(design: str, overlap: str, network: str, studies: int) -> Iterator[str]:
    """Every design gets the same persons."""
    draw, study = np.random.default_rng(list(f"{overlap} {network}".encode())), study_of(design)
    found = [
        common_rows(study, [site_cells(study, drawn(draw, n, overlap)) for n in NETWORKS[network]])
        for _ in range(studies)
    ]
    for measure, true in truth(design, overlap).items():
        rows = [row for one in found if (row := one.get(measure)) and row.estimate is not None]
        covered = np.mean([(row.ci_low or -math.inf) <= true <= (row.ci_high or math.inf) for row in rows])
        text = f"{covered:.1%}" + f" ({len(rows) / studies:.0%})" * (len(rows) < 0.995 * studies)
        if measure == "rate_ratio":
            errors = np.log([row.estimate or 0 for row in rows]) - math.log(true)
            text += f" | {math.expm1(errors.mean()):+.0%} | {math.sqrt((errors**2).mean()):.3f}"
        yield text


def main(studies: int, designs: Sequence[str]) -> None:
    print(
        "| Design | Overlap | Sites | Rate ratio | Bias | Error | Risk ratio | Risk difference |\n" + "|---" * 8 + "|"
    )
    for design in designs:
        for overlap in OVERLAP:
            for network in NETWORKS:
                cells = [design, overlap, network, *scores(design, overlap, network, studies)]
                print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 300, sys.argv[2:] or ["matching", "overlap", "target"])
