"""A site that rounds cuts a covariate's values to its `limits`. Where many are cut, unlike arms would look alike."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace

from fedcli.pool.means import Moments
from fedcli.pool.released import Released, Stratum
from fedcli.rows import Row
from specs.model import Characteristic

_MOST_CUT = 0.05
_TAIL = 1.645  # standard deviations, beyond which that share of normal values lie


class CutValues:
    """How many of one arm's values were surely cut, at each site that has values to show."""

    def __init__(self, line: Characteristic, cells: Released, keys: Stratum, sites: dict[str, Moments]) -> None:
        self.name, sent = line.name, cells.cells("capped", keys | {"of": "values"})
        shown = {site: part for site, part in sites.items() if part.n.low > 1}
        self._values = {site: part.n.low for site, part in shown.items()}
        self._cut = {
            site: sent[site].persons.low if site in sent else part.n.low * _crowds(part, line.limits)
            for site, part in shown.items()
        }

    def spoils(self, row: Row) -> bool:
        sites = self._values.keys() & (row.sites_used or [row.site])
        return sum(self._cut[site] for site in sites) > _MOST_CUT * sum(self._values[site] for site in sites)


def _crowds(part: Moments, limits: tuple[float, float] | None) -> bool:
    """Without a count of those cut: whether rounded values crowd a limit. One of 0 is taken as a natural end."""
    reach = _TAIL * math.sqrt(part.variance().low)
    ends = [part.values.low / part.n.high - reach, part.values.high / part.n.low + reach]
    return not part.values.exact and any(limit and ends[0] <= limit <= ends[1] for limit in limits or ())


def without_cut(cells: Released, rows: Iterable[Row], *arms: CutValues) -> Iterator[Row]:
    for row in rows:
        if any(arm.spoils(row) for arm in arms):
            cells.notes.append(
                f"over {_MOST_CUT:.0%} of an arm's values of '{arms[0].name}' lie beyond its `limits`, so it has no "
                "mean or standardised difference there. Give it wider `limits`."
            )
            row = replace(row, estimate=None, ci_low=None, ci_high=None)
        yield row
