"""From the members' rows to a regression's cells: who is in the model, and its fit or the reason for none."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from site_agent.analyses.regression.fits import Flags, Floats
from site_agent.analyses.regression.model import Persons, fitted
from site_agent.privacy.caps import Cap
from site_agent.privacy.gate import Exact
from specs.analyses.regression import AT_LIMIT, MISSING, UNFITTED, Regression, Why
from specs.language.model import Quantity
from specs.protocol.quantities import CASES, FIT, LOST, MEMBERS


def cells(analysis: Regression, table: pa.Table, capped: bool, min_cell: int) -> Iterator[Exact]:
    rows = {name: np.asarray(table[name].to_numpy(), dtype=np.float64) for name in table.column_names[1:]}
    terms = {f"x{n}": term for n, term in enumerate(analysis.plain_terms)}

    def count(quantity: Quantity, who: Flags, term: str | None = None) -> Exact:
        return Exact(analysis.label, quantity, {"term": term} if term else {}, int(who.sum()))

    followed = rows.get("followed", np.ones(len(table))) == 1
    if "followed" in rows:
        yield count(LOST, ~followed)
    kept = followed & np.isfinite(rows["y"])
    for name, term in terms.items():
        known = rows[name] < len(term.levels) if term.levels else np.isfinite(rows[name])
        kept &= known
        if not term.where:
            yield count(MISSING, followed & ~known, term.label)
    yield count(MISSING, followed & ~kept)
    rows = {name: column[kept] for name, column in rows.items()}

    numbers = [("y", analysis.limits, None), *((name, term.limits, term.label) for name, term in terms.items())]
    for name, limits, label in numbers:
        if limits:
            cut: Floats = Cap(*limits).cut(rows[name], capped)
            yield count(AT_LIMIT, (cut != rows[name]) | (rows.get(f"{name}_open", 0) == 1), label)
            rows[name] = cut

    groups = {term.level_label(n): rows[x] == n for x, term in terms.items() for n in range(len(term.levels))}
    for label, who in [(None, np.ones(len(rows["y"]), dtype=np.bool_)), *groups.items()]:
        yield count(MEMBERS, who, label)
        if analysis.model != "linear":
            yield count(CASES, who & (rows["y"] == 1), label)

    persons = Persons({term.label: rows[name] for name, term in terms.items()}, rows["y"], rows.get("days"))
    found, size = fitted(analysis, persons, min_cell), len(persons.outcome)
    if isinstance(found, Why):
        yield Exact(analysis.label, UNFITTED, UNFITTED.at(found), size)
    else:
        yield Exact(analysis.label, FIT, {}, size, fit=found)
