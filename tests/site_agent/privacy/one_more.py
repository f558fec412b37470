"""Two sites that differ by one person with extreme records, and how far that moves what the sampler is given."""

import itertools
import math
import random
from collections import Counter
from fractions import Fraction

from specs.language.omop import TABLES
from tests.interpreter import data
from tests.interpreter.world import Listing, Person

_VALUES = [Fraction(one) for one in (-(10**12), -1, 0, 5, 100, 10**12)]


def extreme_person(seed, released):
    """Observed in many periods, with hundreds of records of every concept on every day, and absurd values."""
    rng, ids, days = random.Random(seed), itertools.count(200_000), sorted(set(data.DAYS))
    cuts = sorted(rng.sample(days[1:-1], rng.choice((0, 3, 12))))
    spans = zip([days[0] - rng.choice((0, 9000)), *(day + 2 for day in cuts)], [*cuts, days[-1]], strict=True)
    tables = {
        "observation_period": [
            data.row_of(rng, "observation_period", ids, []) | {"start": first, "end": last}
            for first, last in spans
            if first <= last
        ],
        "death": [data.row_of(rng, "death", ids, []) | {"id": 777, "start": days[-1]}] * (seed % 2),
    }
    for table in ("visit", *(table for table in TABLES if table not in (*tables, "visit"))):
        tables[table] = [data.row_of(rng, table, ids, tables.get("visit", [])) for _ in range(rng.choice((40, 120)))]
        for row in tables[table]:
            if "value" in row and rng.random() < 0.3:
                row["value"] = rng.choice(_VALUES)
    groups = {key: rng.choice(groups) for key, groups in data.GROUPS.items()}
    person = Person(777, [Listing((rng.choice((1940, 1955, 1980)), *rng.choice(((1, 15), (2, 28)))), groups)], tables)
    person.released = released
    return person


def sampler_input(exact):
    """Every number of a table that gets noise, by name. A row that is not in a list is 0."""
    found = Counter({(one.quantity, one.is_sum, *one.stratum.items()): one.value for one in exact.numbers})
    assert len(found) == len(exact.numbers)
    for one in exact.lists:
        found.update({(label, *one.stratum.items()): n for label, n in (one.rows | {None: one.base or 0}).items()})
    return found


def check_within_delta(first, second, added=True):
    """The second has one person `added`, or else changed. Returns how many tables moved as far as they may."""
    assert len(first) == len(second)
    reached = 0
    for before, after in zip(first, second, strict=True):
        table, unit = before.table, before.unit
        assert (unit, table.spread, table.delta_squared) == (after.unit, after.table.spread, after.table.delta_squared)
        assert [(n.quantity, n.stratum) for n in before.numbers] == [(n.quantity, n.stratum) for n in after.numbers]
        old, new = sampler_input(before), sampler_input(after)
        moves = {name: move for name in old.keys() | new.keys() if (move := new[name] - old[name])}
        squared = sum(move * move for move in moves.values())
        most = min(table.delta_squared, table.spread if added else math.inf) * unit**2
        assert squared <= most and abs(after.size - before.size) <= unit, (moves, table)
        reached += squared == most
    return reached
