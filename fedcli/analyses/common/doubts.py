"""Takes the estimate out of rows whose sums do not stand for the values that were asked about."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Protocol

from fedcli.pool.released import Released
from fedcli.rows import Row

MOST_AFFECTED = 0.05  # the largest share of misstated values or events that an estimate may rest on


class Doubt(Protocol):
    """A reason to distrust a sum. At each site, `affected` of the `whole` number of values or events are misstated."""

    why: str
    affected: dict[str, float]
    whole: dict[str, float]


def spoils(doubt: Doubt, row: Row) -> bool:
    """Whether too many are affected: at any one site for a random-effects row, and otherwise over the row's sites."""
    used = doubt.whole.keys() & (row.sites_used or [row.site])
    return any(
        sum(doubt.affected.get(one, 0) for one in sites) > MOST_AFFECTED * sum(doubt.whole[one] for one in sites)
        for sites in ([{one} for one in used] if row.pooling == "random" else [used])
    )


def without_spoilt(cells: Released, rows: Iterable[Row], *doubts: Doubt) -> Iterator[Row]:
    for row in rows:
        if reasons := [doubt.why for doubt in doubts if spoils(doubt, row)]:
            cells.notes += reasons
            row = replace(row, estimate=None, ci_low=None, ci_high=None, tau2=None, i2=None, pi_low=None, pi_high=None)
        yield row
