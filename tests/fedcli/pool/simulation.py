"""How often pooled intervals hold the true risk under the default policy. Run as a module, it prints a table."""

import numpy as np
from scipy import special

from fedcli.pool.lines import Line
from fedcli.pool.ratios import PROPORTION, Ratio, ratios
from tests.fedcli.pool.sites import rounded

EIGHT_SITES = [300, 500, 800, 1200, 2000, 2500, 3500, 5000]
NETWORKS = [(0.1, [3000] * 3), (0.1, [20_000, 5000, 600]), (0.01, [20_000, 5000, 600]), (0.004, EIGHT_SITES)]


def coverage(risk, sizes, tau, runs):
    """For each way of pooling: the coverage, the share of runs with an estimate, and the relative bias."""
    random, found = np.random.default_rng(1), {"common": [], "random": []}
    for _ in range(runs):
        cases = random.binomial(sizes, special.expit(random.normal(special.logit(risk), tau, len(sizes))))
        sites = {str(site): Ratio(rounded(cases[site]), rounded(n)) for site, n in enumerate(sizes)}
        for row in ratios(Line("risk", "risk", {}), sites, PROPORTION):
            if row.pooling and row.estimate is not None:
                found[row.pooling].append((row.ci_low < risk < row.ci_high, row.estimate / risk - 1))
    return {
        pooling: (np.mean(rows, axis=0)[0], len(rows) / runs, np.mean(rows, axis=0)[1])
        for pooling, rows in found.items()
        if rows
    }


if __name__ == "__main__":
    for risk, sizes in NETWORKS:
        for tau in (0, 0.15, 0.5):
            for pooling, (covered, given, bias) in coverage(risk, sizes, tau, runs=1000).items():
                print(f"{risk} {sizes} τ={tau} {pooling}: covers {covered:.1%}, given in {given:.0%}, bias {bias:+.1%}")
