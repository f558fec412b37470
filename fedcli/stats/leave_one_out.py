"""Sensitivity to single sites: the pooled estimate without each site in turn."""

from collections.abc import Callable
from typing import TypeVar

from fedcli.rows import Row
from fedcli.stats.reml import LEAST_SITES
from fedcli.stats.statistic import Statistic

Part = TypeVar("Part")
Pooling = Callable[[Statistic, dict[str, Part]], list[Row]]


def leave_one_out(statistic: Statistic, sites: dict[str, Part], pool: Pooling[Part]) -> list[Row]:
    rows: list[Row] = []
    for left_out in sites if len(sites) >= LEAST_SITES else ():
        stratum = statistic.stratum | {"without": left_out}
        without = Statistic(statistic.analysis, f"leave_one_out_{statistic.measure}", stratum, by_site=False)
        others = {site: part for site, part in sites.items() if site != left_out}
        rows += [row for row in pool(without, others) if row.pooling]
    return rows


def with_influence(statistic: Statistic, sites: dict[str, Part], pool: Pooling[Part]) -> list[Row]:
    """The rows that `pool` gives and, unless they are for a subgroup, those that leave one site out."""
    overall = statistic.stratum.keys() <= {"outcome"}
    return pool(statistic, sites) + (leave_one_out(statistic, sites, pool) if overall else [])
