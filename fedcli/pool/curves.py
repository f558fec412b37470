"""The rows of `risk` and `survival`, and of a comparison's curves."""

from collections.abc import Iterator, Sequence
from functools import partial

from fedcli.pool.influence import with_influence
from fedcli.pool.life_table import Course, cumulative_incidence
from fedcli.pool.ratios import PROPORTION, ratios
from fedcli.pool.released import Released, Stratum
from fedcli.rows import Row
from specs.counts import Bounds
from specs.model import (
    Risk,
    Survival,
)

Rows = Iterator[Row]


def risk_rows(analysis: Risk, cells: Released, stratum: Stratum, members: dict[str, Bounds]) -> Rows:
    sites = cells.shares(cells.bounds("cases", stratum), members)
    yield from with_influence(cells.line("risk", stratum), sites, partial(ratios, scale=PROPORTION))
    if analysis.days[1] is not None:
        lost = cells.bounds("lost", stratum)
        yield from ratios(cells.line("lost_early", stratum), cells.shares(lost, members), PROPORTION)


def survival_rows(analysis: Survival, cells: Released, stratum: Stratum, members: dict[str, Bounds]) -> Rows:
    yield from curve_rows(analysis.at, cells, stratum, members)
    lost = cells.bounds("lost", stratum | {"day": str(analysis.at[-1])})
    yield from ratios(cells.line("lost_early", stratum), cells.shares(lost, members), PROPORTION)


def curve_rows(at: Sequence[int], cells: Released, stratum: Stratum, members: dict[str, Bounds]) -> Rows:
    days = [stratum | {"day": str(day)} for day in at]
    cases, deaths, lost = (cells.runs(quantity, days) for quantity in ("cases", "deaths", "lost"))
    complete = [site for site in members if site in cases and site in deaths and site in lost]
    ended = {site: cases[site][-1] + deaths[site][-1] + lost[site][-1] for site in complete}
    sites = {
        site: Course(members[site], cases[site], deaths[site], lost[site]) for site in cells.shares(ended, members)
    }
    yield from cumulative_incidence([cells.line("cumulative_incidence", day) for day in days], sites)
