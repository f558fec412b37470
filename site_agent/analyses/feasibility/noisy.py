"""A trial's counts as noisy tables. With any number of criteria and up to 10 tests, all cost under 0.1 together.

The eligible and the pace get the finest noise. Every other table only qualifies them, and has a fixed price.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from site_agent.analyses.feasibility.tallies import Screening, fails_only, new_by_month, pace_counts
from site_agent.compile.every_study import remaining
from site_agent.compile.tally import Headcount, Tally
from site_agent.privacy.tables import SITE, Table
from site_agent.warehouse.sql import column, flag, named, sql
from specs.analyses.feasibility import cells
from specs.analyses.feasibility.criteria import needs_hindsight
from specs.protocol.cells import ATTRITION
from specs.protocol.quantities import LEAVING

_FOR_ITS_KEYS = 200  # the least noise of a draw that is sent only for what its key says
_BRIEF_FUNNEL = 0.0005  # the price of the funnel with `count_only`
# The most that the cells of each group of quantities cost together.
_PRICES = {
    (LEAVING,): 0.005,
    (cells.KEPT_OUT,): 0.01,
    (cells.ELIGIBLE_AGAIN,): 0.0045,
    (cells.NEWLY_ELIGIBLE,): 0.0015,
    (cells.CANDIDATES, cells.TESTED, cells.USABLE): 0.008,
    (cells.UNTESTED, cells.UNCONFIRMED): 0.004,
    (cells.EARLIER, cells.FOLLOWED): 0.006,
    (cells.RECORDED,): 0.006,
    (cells.OUTCOME,): 0.003,
    (cells.SEEN,): 0.0015,
}
_GROUPS = {quantity: group for group in _PRICES for quantity in group}


def noisy_tallies(screening: Screening) -> Iterator[Tally]:
    eligible = Table()
    yield _funnel(screening, eligible)
    yield Tally(screening.alive, _for_their_keys([screening.dated]))
    if not screening.analysis.count_only:
        yield _pace(screening)
        yield from _checks(screening.readiness(), eligible)


def _for_their_keys(counts: Sequence[Headcount]) -> list[Headcount]:
    table = SITE.secondary(finest=_FOR_ITS_KEYS)
    return [replace(count, table=table) for count in counts]


def _beside(main: Table, counts: Sequence[Headcount], spread: int = 1, price: float | None = None) -> list[Headcount]:
    """As one table, whose noise follows the size of the `main` one. By default its price is that of its whole group."""
    if not counts:
        return []
    price = price or _PRICES[_GROUPS[counts[0].quantity]]
    table = main.secondary(spread, math.sqrt(Table(spread, cells=len(counts)).delta_squared / (2 * price)))
    return [replace(count, table=table) for count in counts]


def _funnel(screening: Screening, eligible: Table) -> Tally:
    """The eligible, and everyone else under the first step that they fail. A person's furthest entry counts."""
    statement, before = screening.statement, screening.steps_before_criteria
    lines = range(len(statement.study.cohort.where))
    last, kept_out = before + len(lines), () if screening.analysis.count_only else lines
    persons = statement.make(
        "furthest",
        """SELECT a.person_id, :each FROM :alive a LEFT JOIN :now e ON e.person_id = a.person_id
           GROUP BY a.person_id""",
        each=named(
            passed=sql("COALESCE(MAX(first_failed) + :n, 1)", n=before),
            **{f"only_{n}": sql("MAX(:x)", x=flag(fails_only(n))) for n in kept_out},
        ),
        alive=screening.alive,
        now=screening.now,
    )
    leaving = [Headcount(ATTRITION, LEAVING, sql("passed = :n", n=n), keys=LEAVING.at(n + 1)) for n in range(1, last)]
    only = [
        screening.count(cells.KEPT_OUT, sql("passed < :n AND :x = 1", n=last, x=column(f"only_{n}")), before + n + 1)
        for n in kept_out
    ]
    # With an entry event, each of a person's entries may fail another criterion.
    spread = len(only) if statement.study.cohort.sources else 1
    counts = [replace(remaining(last, sql("passed = :n", n=last)), table=eligible)]
    counts += _beside(eligible, leaving, price=_BRIEF_FUNNEL if screening.analysis.count_only else None)
    return Tally(persons, counts + _beside(eligible, only, spread))


def _pace(screening: Screening) -> Tally:
    calendar, rows, (new, *again) = screening.calendar, screening.became_eligible(), pace_counts(screening)
    if not calendar.months or needs_hindsight(screening.statement.study):  # the hub will give no pace
        return Tally(rows, _for_their_keys([new, *again]))
    tests = list(new_by_month(calendar.day).items())[: calendar.months]
    months = [screening.count(cells.NEWLY_ELIGIBLE, test, month) for month, test in tests]
    return Tally(rows, [new, *_beside(new.table, again), *_beside(new.table, months)])


def _checks(tallies: list[Tally], eligible: Table) -> Iterator[Tally]:
    """Their noise follows the eligible and not the site's size, which would drown a rare code at a large site.

    A person may be in every cell of a check. The tables of a group share its price so that all get the same noise.
    """
    together: Counter[object] = Counter()
    for tally in tallies:
        together[_GROUPS[tally.counts[0].quantity]] += len(tally.counts)
    for tally in tallies:
        group, spread = _GROUPS[tally.counts[0].quantity], len(tally.counts)
        yield replace(tally, counts=_beside(eligible, tally.counts, spread, _PRICES[group] * spread / together[group]))
