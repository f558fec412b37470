"""Takes the estimate out of rows whose sums do not stand for the values that were asked about."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Protocol

from fedcli.pool.released import Released
from fedcli.rows import Row

MOST_AFFECTED = 0.05  # the largest share of misstated values or events that an estimate may rest on


class Distortion(Protocol):
    """A way in which a sum can mislead. At each site it misstates `affected` of `whole` values or events."""

    why: str
    affected: dict[str, float]
    whole: dict[str, float]


def spoils(distortion: Distortion, row: Row) -> bool:
    """Whether too many are affected: at any one site for a random-effects row, and otherwise over the row's sites."""
    used = distortion.whole.keys() & (row.sites_used or [row.site])
    return any(
        sum(distortion.affected.get(one, 0) for one in sites)
        > MOST_AFFECTED * sum(distortion.whole[one] for one in sites)
        for sites in ([{one} for one in used] if row.pooling == "random" else [used])
    )


def without_spoilt(cells: Released, rows: Iterable[Row], *distortions: Distortion) -> Iterator[Row]:
    for row in rows:
        if reasons := [one.why for one in distortions if spoils(one, row)]:
            cells.notes += reasons
            row = replace(row, estimate=None, ci_low=None, ci_high=None, tau2=None, i2=None, pi_low=None, pi_high=None)
        yield row
