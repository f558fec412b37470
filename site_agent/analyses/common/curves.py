"""Tallies of how each member's follow-up ends, and when."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from site_agent.analyses.base import SiteAnalysis
from site_agent.analyses.common.at_index import index_tallies, with_persons
from site_agent.analyses.common.follow_up import ENDINGS
from site_agent.compile.members import CASE, CENSORED, follow_up, members, traced_until
from site_agent.compile.tally import Headcount, Listing, Tally
from site_agent.privacy.caps import is_surplus_entry, row_share
from site_agent.privacy.gate import Exact, Ranking
from site_agent.privacy.tables import Table
from site_agent.warehouse.sql import Sql, all_of, sql
from specs.language.model import Analysis
from specs.protocol.quantities import CASES, INCREMENTS, MEMBERS

_SHARES_OF_WINDOW = (1 / 80, 1 / 20, *(n / 10 for n in range(1, 10)))  # closest at the start, where outcomes crowd


def ends(ending: int, by: int) -> Sql:
    """Whether follow-up ends in this way by that day. It matches `Endings.count`, which says what counts as lost."""
    if ending == CENSORED:
        lost = "LEAST(last_day, observed) < :day AND (ending = :ending OR last_day > :day)"
        return sql(lost, ending=ending, day=by)
    return sql("ending = :ending AND last_day <= :day", ending=ending, day=by)


def _ending_tallies(
    kind: SiteAnalysis[Analysis], outcome: str, window: tuple[int, int | None], counts: list[Headcount]
) -> list[Tally]:
    cap = kind.analysis.event_cap
    anchors = members(kind.statement, "distinct" if cap else "first")
    followed = follow_up(anchors, outcome, window, strays=True)
    return index_tallies(
        anchors,
        counts,
        not cap,
        followed.at_risk,
        ("person_id", "start_date", "end_date"),
        ending=followed.ending,
        last_day=followed.day,
        observed=sql("days_from(a.start_date, :last)", last=traced_until(anchors, outcome, None)),
    )


def noisy_curve_tallies(
    kind: SiteAnalysis[Analysis],
    outcome: str,
    window: tuple[int, int | None],
    days: Sequence[int],
    finest: float,
    keys: dict[str, str],
) -> list[Tally]:
    """The members, how follow-up has ended by the last of the `days` (under `keys`), and the increments of that.

    An entry ends in one way and on one day, so the totals are one table with Δ = 1, and the increments another.
    """
    share, label, totals = row_share(kind.analysis.event_cap), kind.analysis.label, Table()
    tests = {quantity: ends(ending, days[-1]) for quantity, ending in ENDINGS.items()} if days else {}
    counts = [kind.count(MEMBERS, share=share)]
    for quantity, test in (tests or {CASES: sql("ending = :case", case=CASE)}).items():
        counts.append(Headcount(label, quantity, test, share, keys, totals, needed=quantity == CASES))
    steps = _steps(window[0], days) if days else []
    increments = Table(finest=finest, like=totals, finer=max(len(steps), 1))
    for quantity, ending in ENDINGS.items():
        # One who is censored on a day was followed through it, and is lost by the next.
        ended = sql("LEAST(last_day, observed) + 1" if ending == CENSORED else "last_day")
        for before, day in pairwise([None, *steps]):
            later = [] if before is None else [sql(":x > :before", x=ended, before=before)]
            test = all_of([sql("ending = :how AND :x <= :day", how=ending, x=ended, day=day), *later])
            counts.append(kind.count(INCREMENTS[quantity], test, share, day, table=increments))
    overall, *strata = _ending_tallies(kind, outcome, window, counts)
    more = [extra for one in counts[:2] for extra in with_persons(one)[1:]] if share else []
    return [replace(overall, counts=counts + more), *strata]


def _steps(first: int, days: Sequence[int]) -> list[int]:
    """The days, with more between them if they are far apart, since losses are known only to the step."""
    length = days[-1] - first + 1
    steps = set(days)
    for share in _SHARES_OF_WINDOW:
        day = first - 1 + math.ceil(share * length)
        if all(abs(day - other) > min(share / 2, 1 / 20) * length for other in days):
            steps.add(day)
    return sorted(steps)


def curve_tallies(
    kind: SiteAnalysis[Analysis],
    outcome: str,
    window: tuple[int, int | None],
    counts: list[Headcount],
    days: dict[int, dict[str, str]],
) -> list[Tally]:
    """The `counts`, and the cases that losses to follow-up hide by each of the `days`, under that day's keys."""
    statement, cap, tallies = kind.statement, kind.analysis.event_cap, _ending_tallies(kind, outcome, window, counts)
    if not days:
        return tallies
    # The entries that end alike are counted together, and the curve is worked out from those counts.
    how = sql(
        """CONCAT(CAST(ending AS TEXT), ' ', CAST(last_day AS TEXT), ' ', CAST(LEAST(last_day, observed) AS TEXT), ' ',
                  CAST(:surplus AS TEXT))""",
        surplus=is_surplus_entry(cap),
    )

    def summary(found: Ranking, capped: bool) -> Iterator[Exact]:
        import numpy as np  # a count needs no NumPy

        from site_agent.analyses.common.aalen_johansen import Endings, unseen_cells

        rows = np.array([[*text.split(), n] for text, n in found.persons.items()], dtype=float).reshape(-1, 5)
        ending, day, observed, _, entries = (rows[rows[:, 3] == 0] if capped else rows).T
        keys = {day: found.stratum | own for day, own in days.items()}
        return unseen_cells(found.analysis, keys, Endings(ending, day, observed, entries), cap or 1)

    rows = statement.changed(tallies[0].rows, how=how)
    listing = Listing("ending", "how", str, 2 * len(days) - 1, summary)
    entries = [kind.count(MEMBERS)]
    return tallies + [replace(one, rows=rows, counts=entries, one_each=True, listing=listing) for one in tallies]
