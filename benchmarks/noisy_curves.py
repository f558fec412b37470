"""Risks and curves from sites that add noise: python -m benchmarks.noisy_curves [STUDIES]

The persons are those of `benchmarks.curves`. Their counts go through a site's own pricing and noise.
"""

import sys

import numpy as np

from benchmarks.curves import LAST, LOSSES, site
from fedcli.analyses.base import kinds_of
from fedcli.analyses.common.curves import curve_rows
from fedcli.answers import SiteAnswer
from fedcli.stats.rates import PROPORTION, ratios
from site_agent.privacy.sampler import SeededSampler
from specs.protocol.quantities import MEMBERS
from tests.fedcli.pool.followed import risks
from tests.fedcli.pool.noisy_followed import Silent, curve_at, noisy_cells, risk_by
from tests.fedcli.pool.sites import pool, row

MIDDLE = LAST // 2
RISK, CURVE = risk_by(LAST), curve_at([MIDDLE, LAST])
NETWORKS = [([1000] * 3, 0.005), ([300, 1000, 3000], 0.04), ([2000], 0.3)]  # the sites' sizes, and the risk
SHAPES = {"acute": 0.02, "falling": 0.25, "even": 1, "rising": 3}  # Weibull's
GRID_LOSSES = {name: loss for name, loss in LOSSES.items() if name != "none"} | {
    "50% on day 1": lambda u: np.where(u < 0.5, 1, LAST),
    "60% on day 130": lambda u: np.where(u < 0.6, 130, LAST),
}


def _released(spec, sites, sampler):
    answers = [SiteAnswer(str(n), "ok", cells=noisy_cells(spec, one, sampler)) for n, one in enumerate(sites)]
    (kind,) = kinds_of(spec, answers)
    return kind, kind.released()


def pooled_rows(sites, sampler):
    """The common and the random row of a risk, and of a curve on its middle and its last day."""
    kind, cells = _released(RISK, sites, sampler)
    rows = ratios(cells.statistic("risk", {}), kind.parts(cells), PROPORTION)
    _, cells = _released(CURVE, sites, sampler)
    rows += curve_rows([MIDDLE, LAST], cells, {}, cells.bounds(MEMBERS, {}))
    return [[one for one in rows if one.pooling and one.stratum.get("day") == day] for day in (None, "500", "1000")]


def coverage(sizes, risk, loss, studies):
    """For each of those three: how often the common interval and the headline cover, and the common row's bias."""
    random, sampler = np.random.default_rng([*sizes, *loss.encode()]), SeededSampler(f"{sizes} {loss}")
    found = [[], [], []]
    for _ in range(studies):
        sites = [site(random, size, risk, 1, LOSSES[loss]) for size in sizes]
        for scores, rows, truth in zip(found, pooled_rows(sites, sampler), (risk, risk / 2, risk), strict=True):
            if known := [one for one in rows if one.estimate is not None]:
                covered = [one.ci_low <= truth <= one.ci_high for one in (known[0], known[-1])]
                scores.append([*covered, known[0].estimate / truth - 1])
    return [(*np.mean(scores, axis=0), len(scores) / studies) for scores in found]


def grid_error(risk, shape, loss, size=100_000):
    """A risk's distance from the exact site's when no noise is drawn: relative, and in its own standard errors."""
    persons = site(np.random.default_rng(1), size, risk, shape, loss)
    found, exact = row(pool(RISK, noisy_cells(RISK, persons, Silent())), "risk"), row(risks(LAST, persons), "risk")
    gap = abs(found.estimate - exact.estimate)
    return gap / exact.estimate, gap / (found.ci_high - found.ci_low) * 3.92


def main(studies):
    print("| Sites | Risk | Lost | `risk` | Curve, day 500 | Curve, day 1,000 |\n" + "|---" * 6 + "|")
    for sizes, risk in NETWORKS:
        for loss in ("none", "30% evenly", "90% evenly"):
            cells = [
                f"{common:.1%}, {headline:.1%}, {bias:+.0%}" + f" ({given:.0%})" * (given < 0.995)
                for common, headline, bias, given in coverage(sizes, risk, loss, studies)
            ]
            print("|", " | ".join([str(sizes), f"{risk:.1%}", loss, *cells]), "|", flush=True)
    for risk in (0.04, 0.6):
        for name, shape in SHAPES.items():
            relative, errors = np.max([grid_error(risk, shape, loss) for loss in GRID_LOSSES.values()], axis=0)
            print(f"Grid, risk {risk:.0%}, {name}: at most {relative:.2%}, and {errors:.2f} standard errors")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 600)
