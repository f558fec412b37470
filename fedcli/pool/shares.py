"""The rows of a proportion: one for each site, and the pooled ones."""

from dataclasses import replace

from fedcli.pool.released import Counts, Released, Stratum
from fedcli.rows import Row
from fedcli.stats.rates import PROPORTION, ratios
from fedcli.stats.statistic import rest


def share_rows(cells: Released, measure: str, stratum: Stratum, parts: Counts, wholes: Counts) -> list[Row]:
    return ratios(cells.statistic(measure, stratum), cells.shares(parts, wholes), PROPORTION)


def rest_rows(cells: Released, measure: str, stratum: Stratum, parts: Counts, wholes: Counts) -> list[Row]:
    """The share of each whole that is not in its part."""
    pairs = cells.shares(parts, wholes)
    others = {site: replace(pair, count=rest(pair.denominator, pair.count)) for site, pair in pairs.items()}
    return ratios(cells.statistic(measure, stratum), others, PROPORTION)
