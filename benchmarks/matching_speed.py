"""Matching and fitting, against scikit-learn and lifelines. Run: uv run python -m benchmarks.matching_speed"""

import resource

import numpy as np
import pandas as pd
import pyarrow as pa
from lifelines import CoxPHFitter
from sklearn.linear_model import LogisticRegression
from sqlglot import exp

from benchmarks.timing import medians, verdict
from site_agent.analyses.compare.arms import ArmQueries
from site_agent.analyses.compare.cells import Comparison
from specs.analyses.compare import Compare

PERSONS, COVARIATES = 200_000, 50


def main() -> None:
    draw = np.random.default_rng(0)
    x = np.c_[draw.normal(size=(PERSONS, 10)), draw.random((PERSONS, COVARIATES - 10)) < 0.2]
    risk = x @ draw.normal(0, 0.2, COVARIATES)
    target = draw.random(PERSONS) < 1 / (1 + np.exp(0.5 - risk))
    onset, end = draw.exponential(20_000 / np.exp(risk - 0.3 * target)), draw.uniform(30, 3000, PERSONS)
    day, case = np.ceil(np.minimum(onset, end)), onset < end
    persons = pa.table(
        {"person_id": np.arange(PERSONS), "target": target * 1, "comparator": ~target * 1}
        | {"age": 60 + 10 * x[:, 0], "year": draw.integers(2012, 2026, PERSONS) * 1.0, "followed": np.ones(PERSONS)}
        | {"prior_0": np.zeros(PERSONS), "day_0": day, "ending_0": case * 1.0}
        | {f"x{n}": x[:, n] for n in range(COVARIATES)}
    )
    numbers = [{"name": f"x{n}", "variable": f"x{n}", "limits": [-6, 6]} for n in range(10)]
    analysis = Compare.model_validate(
        {"kind": "compare", "target": {"has": "a"}, "comparator": {"has": "b"}, "outcome": "y", "days": [1, None]}
        | {"match": True, "at": [365, 730, 1826], "covariates": numbers + [f"x{n}" for n in range(10, COVARIATES)]}
    )
    modelled = [*(f"x{n}" for n in range(COVARIATES)), "age", "year"]
    arms = ArmQueries(analysis, ["y"], [], 3000, fewest=11, modelled=modelled, persons=exp.null(), concepts=None)

    def ours() -> object:
        return list(Comparison(arms, persons, None, capped=True).cells())

    def peers() -> object:
        LogisticRegression(max_iter=300).fit(x, target)
        return CoxPHFitter().fit(pd.DataFrame({"day": day, "case": case, "target": target}), "day", "case")

    ours()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    mine, theirs = medians(ours, peers, rounds=5)
    print(f"score, match, Cox profile, Table 1 and curves: {mine:.2f} s; logistic and Cox fits: {theirs:.2f} s")
    verdict("Our time over the peers'", mine / theirs, at_most=1)
    verdict("Peak memory in GB", peak, at_most=2)


if __name__ == "__main__":
    main()
