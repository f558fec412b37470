"""Tallies of how each member's follow-up ends, and when."""

from collections.abc import Iterator
from dataclasses import replace

from site_agent.analyses.base import SiteAnalysis
from site_agent.analyses.common.at_index import index_tallies
from site_agent.compile.members import CENSORED, follow_up, members, traced_until
from site_agent.compile.tally import Headcount, Listing, Tally
from site_agent.privacy.caps import is_surplus_entry
from site_agent.privacy.gate import Exact, Ranking
from site_agent.warehouse.sql import Sql, sql
from specs.language.model import Analysis
from specs.protocol.quantities import MEMBERS


def ends(ending: int, by: int) -> Sql:
    """Whether follow-up ends in this way by that day. It matches `Endings.count`, which says what counts as lost."""
    if ending == CENSORED:
        lost = "LEAST(last_day, observed) < :day AND (ending = :ending OR last_day > :day)"
        return sql(lost, ending=ending, day=by)
    return sql("ending = :ending AND last_day <= :day", ending=ending, day=by)


def ending_tallies(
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


def curve_tallies(
    kind: SiteAnalysis[Analysis],
    outcome: str,
    window: tuple[int, int | None],
    counts: list[Headcount],
    days: dict[int, dict[str, str]],
) -> list[Tally]:
    """The `counts`, and the cases that losses to follow-up hide by each of the `days`, under that day's keys."""
    statement, cap, tallies = kind.statement, kind.analysis.event_cap, ending_tallies(kind, outcome, window, counts)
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
