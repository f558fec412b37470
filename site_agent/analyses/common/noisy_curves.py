"""A curve in the noisy lane: how follow-up has ended by its last day, and in which step of a grid.

An entry ends in one way and on one day, so each of these tables has a spread of 1 however many steps there are.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from site_agent.analyses.base import SiteAnalysis
from site_agent.analyses.common.at_index import first_entries
from site_agent.analyses.common.curves import ending_tallies, ends
from site_agent.analyses.common.follow_up import ENDINGS
from site_agent.compile.members import CASE, CENSORED, goes_past_observation
from site_agent.compile.statement import Relation
from site_agent.compile.strata import band
from site_agent.compile.tally import Dimension, Headcount, Tally
from site_agent.privacy.caps import Cap, Share, row_share
from site_agent.privacy.tables import Table
from site_agent.warehouse.sql import Sql, any_of, case, column, sql
from specs.language.model import Analysis
from specs.protocol.draws import COARSE, FINEST
from specs.protocol.losses import WHOLE_STEP
from specs.protocol.quantities import CASES, FOLLOWED, INCREMENTS, LOSS_TIMING, MEMBERS, STRAYS

# Every step adds noise, and within each the hub has to take the hazard as even.
_FEWEST_STEPS = 6  # no step is longer than the window over this
_GROWTH = 3  # nor does it end more than so many times as late as the one before, since outcomes crowd at the start
_FINER_WEIGHTS = 3  # than the total of the cases


def noisy_curve_tallies(
    kind: SiteAnalysis[Analysis],
    outcome: str,
    window: tuple[int, int | None],
    days: Sequence[int],
    is_curve: bool,
    keys: dict[str, str],
) -> list[Tally]:
    """The members, the totals by the last of the `days` (under `keys`), and their increments.

    Unless a curve is drawn from them, the increments only weigh the cases for losses, and need not be as fine.
    """
    label, cap = kind.analysis.label, kind.analysis.event_cap
    share, totals = row_share(cap), Table()
    tests = {CASES: sql("ending = :case", case=CASE)}
    if days:
        tests = {quantity: ends(ending, days[-1]) for quantity, ending in ENDINGS.items()}
        tests[FOLLOWED] = sql("NOT (:ended)", ended=any_of(tests.values()))
    counts = [kind.count(MEMBERS, share=share)]
    counts += [Headcount(label, one, test, share, keys, totals, needed=one == CASES) for one, test in tests.items()]
    if days and goes_past_observation(kind.study, outcome):
        is_stray = sql(":is_case AND observed < last_day", is_case=tests[CASES])
        counts.append(Headcount(label, STRAYS, is_stray, share, keys, totals.secondary()))
    tallies = ending_tallies(kind, outcome, window, counts)
    cuts: list[Tally] = []
    if cap:
        *tallies, cut = first_entries(kind, tallies, counts[0].table)
        # The persons behind the members and the cases tell how far entries cluster.
        persons = [replace(one, share=None, table=one.table.secondary()) for one in counts[:2]]
        tallies[0], cuts = replace(tallies[0], counts=counts + persons), [cut]
    if not days:
        return tallies + cuts
    increments = _increments(kind, tallies[0].rows, window[0], grid(window[0], days), totals, is_curve)
    # Each follows the totals whose size it takes.
    pairs = ((one, replace(increments, dimensions=[*one.dimensions, *increments.dimensions])) for one in tallies)
    return [tally for pair in pairs for tally in pair] + cuts


def _increments(
    kind: SiteAnalysis[Analysis], rows: Relation, first: int, steps: Sequence[int], totals: Table, is_curve: bool
) -> Tally:
    statement, label, cap = kind.statement, kind.analysis.label, kind.analysis.event_cap
    # One who is censored on a day was followed through it, and is lost by the next. So is a stray, on the last traced.
    is_lost = sql("ending = :censored OR observed < last_day", censored=CENSORED)
    how = case([(is_lost, CENSORED)], column("ending"))
    ended = case([(is_lost, sql("LEAST(last_day, observed) + 1"))], column("last_day"))
    rows = statement.where(statement.changed(rows, how=how, ended=ended), sql("ended <= :last", last=steps[-1]))
    rows = statement.changed(rows, step=band(column("ended"), [day + 1 for day in steps[:-1]]))
    table, most = (
        Table(finest=FINEST if is_curve else 2 * FINEST, like=totals, finer=len(steps) if is_curve else _FINER_WEIGHTS),
        WHOLE_STEP // 2 * (cap or 1),
    )
    counts = [
        Headcount(label, INCREMENTS[total], sql("how = :ending", ending=ending), row_share(cap), table=table)
        for total, ending in ENDINGS.items()
    ]
    timing, lost = Share(_timing(first, steps), Cap(-most, most)), sql("how = :censored", censored=CENSORED)
    counts.append(Headcount(label, LOSS_TIMING, lost, timing, table=totals.secondary(finest=COARSE)))
    return Tally(rows, counts, [Dimension("day", "step", list(map(str, steps)))])


def _timing(first: int, steps: Sequence[int]) -> Sql:
    template = "(2 * ended - :twice_middle) * :scale"
    return case(
        (sql("step = :n", n=n), sql(template, twice_middle=before + 1 + day, scale=WHOLE_STEP / 2 / (day - before)))
        for n, (before, day) in enumerate(pairwise([first - 1, *steps]))
    )


def grid(first: int, days: Sequence[int]) -> list[int]:
    """The last day of each step: the `days`, and more between those that are far apart."""
    elapsed = [day - first + 1 for day in days]

    def steps(before: int, day: int) -> Iterator[int]:
        if day - before > max(elapsed[-1] / _FEWEST_STEPS, 1):
            between = (before + day) // 2
        elif day > max(_GROWTH * before, 1):
            between = math.ceil(day / _GROWTH)
        else:
            yield day
            return
        yield from (*steps(before, between), *steps(between, day))

    return [first - 1 + day for gap in pairwise([0, *elapsed]) for day in steps(*gap)]
