"""What the pooled answer would be without each site in turn."""

from collections.abc import Callable
from typing import TypeVar

from fedcli.rows import Row
from fedcli.stats.reml import LEAST_SITES
from fedcli.stats.statistic import Statistic

Part = TypeVar("Part")
Pooling = Callable[[Statistic, dict[str, Part]], list[Row]]


def leave_one_out(line: Statistic, sites: dict[str, Part], pool: Pooling[Part]) -> list[Row]:
    rows: list[Row] = []
    for left_out in sites if len(sites) >= LEAST_SITES else ():
        without = Statistic(
            line.analysis, f"leave_one_out_{line.measure}", line.stratum | {"without": left_out}, by_site=False
        )
        others = {site: part for site, part in sites.items() if site != left_out}
        rows += [row for row in pool(without, others) if row.pooling]
    return rows


def with_influence(line: Statistic, sites: dict[str, Part], pool: Pooling[Part]) -> list[Row]:
    """The line's rows and, unless it is for a subgroup, those that leave one site out."""
    overall = line.stratum.keys() <= {"outcome"}
    return pool(line, sites) + (leave_one_out(line, sites, pool) if overall else [])
