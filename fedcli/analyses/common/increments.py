"""Reads the cells that a site with noise sends for a curve: its totals, and their increments on a grid of days."""

import re
from collections.abc import Collection

from fedcli.pool.released import Counts, Released, Stratum
from fedcli.stats.life_table import Ending, LifeTable
from fedcli.stats.statistic import NOTHING
from specs.language.model import Quantity
from specs.protocol.quantities import CASES, FOLLOWED, INCREMENTS, LOSS_TIMING, STRAYS

_MOST_STEPS = 100  # the work grows as their square


def life_tables(
    cells: Released, stratum: Stratum, days: dict[int, Stratum], members: Counts, first_day: int
) -> dict[str, LifeTable]:
    """Of the sites in `members`. One whose cells are incomplete, or contradict each other, is recorded and left out."""

    def read(quantity: Quantity, keys: Stratum) -> Counts:
        return cells.bounds(quantity, stratum | keys, but_for=cells.sites)

    totals = {quantity: read(quantity, days[max(days)]) for quantity in (*INCREMENTS, FOLLOWED)}
    strays, labels = read(STRAYS, days[max(days)]), cells.labels(LOSS_TIMING, stratum, "day")
    by_step = {label: [read(one, {"day": label}) for one in (*INCREMENTS.values(), LOSS_TIMING)] for label in labels}
    sound, tables = cells.shares(totals[CASES], members), {}
    for site in members:
        steps = _steps([label for label in labels if all(site in one for one in by_step[label])], first_day, days)
        if not steps or any(site not in one for one in totals.values()):
            cells.lacking[site].add("curve")
        elif site in sound:
            *increments, timing = zip(*([one[site] for one in by_step[str(day)]] for day in steps), strict=True)
            cases, deaths, lost = map(Ending, (totals[one][site] for one in INCREMENTS), increments)
            rest = timing, totals[FOLLOWED][site], strays.get(site, NOTHING)
            tables[site] = LifeTable(first_day, steps, members[site], cases, deaths, lost, *rest)
    return tables


def _steps(labels: list[str], first_day: int, days: Collection[int]) -> list[int]:
    """A site's grid, or nothing unless it runs from the first day to the last, through all of the `days`."""
    if not (0 < len(labels) <= _MOST_STEPS and all(re.fullmatch(r"0|-?[1-9][0-9]{0,8}", one) for one in labels)):
        return []
    steps = sorted(map(int, labels))
    return steps if steps[0] >= first_day and steps[-1] == max(days) and set(days) <= set(steps) else []
