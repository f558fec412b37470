"""A site's regression of 200,000 persons on 50 terms, from fetched rows to cells, against statsmodels' fit.

Run: uv run python -m benchmarks.regression_speed
"""

import argparse
import resource
from functools import partial

import numpy as np

from benchmarks.timing import medians, verdict
from site_agent.analyses.regression.cells import cells
from tests.regression_rows import MODELS, number, outcomes, reference, spec_of, table_of, yes_no

PERSONS, YES_NO, NUMBERS = 200_000, 40, 10


def speed(rounds: int, models: list[str]) -> None:
    random, pairs = np.random.default_rng(1), {}
    design = np.column_stack([random.random((PERSONS, YES_NO)) < 0.2, random.normal(size=(PERSONS, NUMBERS))])
    terms = [(yes_no if n < YES_NO else number)(f"x{n}") for n in range(YES_NO + NUMBERS)]

    def ours(analysis, table) -> None:
        assert list(cells(analysis, table, True, 11))[-1].fit

    for model in models:
        outcome, days = outcomes(random, model, design @ random.normal(0, 0.1, len(terms)), -2.5)
        analysis = spec_of(model, terms).analyses[0]
        ours(analysis, table_of(model, design.T, outcome, days))
        pairs[model] = analysis, outcome, days
    verdict("Peak GB, before statsmodels runs", resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20, at_most=2)
    for model, (analysis, outcome, days) in pairs.items():
        own = partial(ours, analysis, table_of(model, design.T, outcome, days))
        fed, peer = medians(own, partial(reference, model, design, outcome, days), rounds=rounds)
        verdict(f"{model}: {fed:.2f} s over statsmodels' {peer:.2f} s", fed / peer, at_most=1)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--models", nargs="+", choices=MODELS, default=MODELS)
    speed(**vars(parser.parse_args()))
