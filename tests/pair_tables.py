"""Two-by-two tables, one for each stratum, through a site's sums, its gate and the pooling."""

from collections import Counter, defaultdict
from functools import cache
from itertools import product

import numpy as np
import pyarrow as pa

from fedcli.answers import SiteAnswer
from fedcli.estimates import estimate
from site_agent.analyses.cooccurrence.pairs import pair_cells
from site_agent.analyses.cooccurrence.patterns import Patterns
from site_agent.config import Policy
from site_agent.privacy.gate import ExactSum, _sum, protect, release
from specs.protocol.cells import from_arrow
from tests.tiny_site import study_of

STUDY = study_of("""
    events: {x: {table: condition}, y: {table: drug}}
    cohort: {entry: everyone}
    analyses: [{kind: cooccurrence, conditions: [x, y]}]
""")
PAIR = {"first": "x", "second": "y"}
ROUNDED = Policy()


def exact_cells(tables, adjusted=True):
    """A table is the persons with both, with x only, with y only, and with neither."""
    persons = np.ravel(tables)
    rows = {"matched": np.repeat(range(len(tables)), 4), "pattern": np.tile([3, 1, 2, 0], len(tables))}
    found = pa.table({name: column[persons > 0] for name, column in (rows | {"persons": persons}).items()})
    return pair_cells(Patterns("cooccurrence", "xy", frozenset([("x", "y")]), adjusted, (), None), found)


def released(tables, policy=ROUNDED):
    return from_arrow(release(exact_cells(tables), policy).arrow)


def pooled(sites, policy=ROUNDED):
    """The sites are named a, b, c and so on."""
    return estimate(STUDY, [SiteAnswer(chr(97 + n), "ok", cells=released(one, policy)) for n, one in enumerate(sites)])


def simulated(rng, persons, ratio, shares=(0.02, 0.04), strata=60):
    """Both conditions are about 20 times as common in the last stratum as in the first."""
    risk = np.geomspace(0.15, 3, strata)
    x, odds = shares[0] * risk, shares[1] * risk
    with_x, without = ratio * odds / (1 + ratio * odds), odds / (1 + odds)
    cells = np.column_stack([x * with_x, x * (1 - with_x), (1 - x) * without, (1 - x) * (1 - without)])
    return rng.multinomial(persons, cells.ravel() / strata).reshape(-1, 4)


def candidates(sizes, most, adjusted):
    """How many hidden cells are left with 1, 2, … possible values, by all that is sent of a single table.

    Every table with cells of these `sizes` is a suspect. Those with none over `most` are judged.
    """
    gated = cache(lambda persons, total: _sum(total, persons, ROUNDED) if total else protect(persons, ROUNDED))
    alike = defaultdict(list)
    for table in product(sizes, repeat=4):
        a, b, c, d = table
        n = a + b + c + d
        sent = [gated(count, None) for count in (n, a + b, a + c, a, min(a, d), min(b, c))]
        for x, y in ((a, d), (b, c)) if adjusted and n else ():
            sent += [gated(min(x, y), ExactSum(x * y / n * times, 0, 1, False)) for times in (1, (b + c) / n)]
        alike[tuple(sent)].append(table)
    left = Counter()
    for tables in alike.values():
        for cell in range(4):
            possible = len({table[cell] for table in tables})
            left[possible] += sum(table[cell] <= 10 and max(table) <= most for table in tables)
    return +left
