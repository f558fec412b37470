"""A trial's counts as noisy tables. With any number of criteria and up to 10 tests, all cost under 0.1 together.

The eligible and the pace get the finest noise. Every other table only qualifies them, and has a fixed price.
"""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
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

_KEPT_OUT = 0.01  # the most that the table costs
_FOR_ITS_KEYS = 200  # the least noise of a draw that is sent only for what its key says
# The checks of a site in groups, each with the most that all of its cells cost together.
_PRICES = {
    (cells.CANDIDATES, cells.TESTED, cells.USABLE): 0.01,
    (cells.UNTESTED, cells.UNCONFIRMED): 0.005,
    (cells.EARLIER, cells.FOLLOWED): 0.007,
    (cells.RECORDED,): 0.007,
    (cells.OUTCOME,): 0.003,
    (cells.SEEN,): 0.002,
}
_GROUPS = {quantity: group for group in _PRICES for quantity in group}


def noisy_tallies(screening: Screening) -> Iterator[Tally]:
    eligible = Table()
    yield _funnel(screening, eligible)
    yield Tally(screening.alive, _in(SITE.secondary(finest=_FOR_ITS_KEYS), [screening.dated]))
    if not screening.analysis.count_only:
        yield _pace(screening)
        yield from _checks(screening.readiness(), eligible)


def _in(table: Table, counts: Iterable[Headcount], needed: bool = False) -> list[Headcount]:
    return [replace(count, table=table, needed=needed) for count in counts]


def _noise_at(price: float, spread: int) -> float:
    return math.sqrt(spread / (2 * price))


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
    spread = max(len(only), 1) if statement.study.cohort.sources else 1
    counts = _in(eligible, [remaining(last, sql("passed = :n", n=last))], needed=True) + _in(eligible, leaving)
    return Tally(persons, counts + _in(eligible.secondary(spread, _noise_at(_KEPT_OUT, spread)), only))


def _pace(screening: Screening) -> Tally:
    calendar, rows, (new, *again) = screening.calendar, screening.became_eligible(), pace_counts(screening)
    if not calendar.months or needs_hindsight(screening.statement.study):  # the hub will give no pace
        return Tally(rows, _in(SITE.secondary(finest=_FOR_ITS_KEYS), [new, *again]))
    year, tests = Table(), list(new_by_month(calendar.day).items())[: calendar.months]
    months = [screening.count(cells.NEWLY_ELIGIBLE, test, month) for month, test in tests]
    return Tally(rows, _in(year, [new], needed=True) + _in(year, again) + _in(year.secondary(), months))


def _checks(tallies: list[Tally], eligible: Table) -> Iterator[Tally]:
    """Their noise follows the eligible and not the site's size, which would drown a rare code at a large site."""
    groups = [_GROUPS[tally.counts[0].quantity] for tally in tallies]
    spreads = [1 if cells.UNTESTED in group else len(one.counts) for group, one in zip(groups, tallies, strict=True)]
    together = Counter(group for group, spread in zip(groups, spreads, strict=True) for _ in range(spread))
    for tally, group, spread in zip(tallies, groups, spreads, strict=True):
        table = eligible.secondary(spread, _noise_at(_PRICES[group], together[group]))
        yield replace(tally, counts=_in(table, tally.counts))
