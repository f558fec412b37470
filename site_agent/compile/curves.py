"""How follow-up ends, and when: `risk` and `survival`."""

from collections.abc import Iterator
from dataclasses import replace

from site_agent.compile.at_index import event_counter, index_tallies
from site_agent.compile.members import CASE, CENSORED, DEATH, follow_up, members, traced_until
from site_agent.compile.statement import Statement
from site_agent.compile.tally import Listing, Quantity, Tally
from site_agent.privacy.gate import Exact, Ranking
from site_agent.warehouse.sql import Sql, flag, sql
from specs.analyses.risk import Risk
from specs.analyses.survival import Survival
from specs.protocol.losses import QUANTITIES

_ENDINGS = {"cases": CASE, "deaths": DEATH, "lost": CENSORED}
_Days = dict[int, dict[str, str]]  # with the keys of each one's cells


def _ends(ending: int, by: int | None = None) -> Sql:
    """Ends so by that day. One who is censored on it was followed through it, and a stray is lost until they die."""
    if by is None:
        return sql("ending = :ending", ending=ending)
    if ending == CENSORED:
        lost = "LEAST(last_day, observed) < :day AND (ending = :ending OR last_day > :day)"
        return sql(lost, ending=ending, day=by)
    return sql("ending = :ending AND last_day <= :day", ending=ending, day=by)


def risk(statement: Statement, analysis: Risk) -> list[Tally]:
    last = analysis.days[1]
    tests: dict[str, Sql | None] = {"members": None, "cases": _ends(CASE)}
    if last is not None:
        tests |= {name: _ends(ending, last) for name, ending in _ENDINGS.items()}
    quantities = [Quantity(analysis.label, name, test, event_counter(analysis)) for name, test in tests.items()]
    cap = analysis.cap if analysis.per == "events" else None
    return _tallies(statement, analysis, quantities, {} if last is None else {last: {}}, cap)


def survival(statement: Statement, analysis: Survival) -> list[Tally]:
    days = {day: {"day": str(day)} for day in analysis.at}
    quantities = [Quantity(analysis.label, "members")] + [
        Quantity(analysis.label, name, _ends(ending, day), keys=keys)
        for name, ending in _ENDINGS.items()
        for day, keys in days.items()
    ]
    return _tallies(statement, analysis, quantities, days, None)


def _tallies(
    statement: Statement, analysis: Risk | Survival, quantities: list[Quantity], days: _Days, cap: int | None
) -> list[Tally]:
    """The counts, and what the losses hide by each of the `days`. With a `cap`, of every entry."""
    anchors = members(statement, "distinct" if cap else "first")
    followed = follow_up(anchors, analysis.outcome, analysis.days, strays=True)
    tallies = index_tallies(
        anchors,
        quantities,
        not cap,
        followed.at_risk,
        ("person_id", "start_date", "end_date"),
        ending=followed.ending,
        last_day=followed.day,
        observed=sql("days_from(a.start_date, :last)", last=traced_until(anchors, analysis.outcome, None)),
    )
    if not days:
        return tallies
    nth = sql("ROW_NUMBER() OVER (PARTITION BY person_id ORDER BY start_date, end_date)")
    how = sql(
        """CONCAT(CAST(ending AS TEXT), ' ', CAST(last_day AS TEXT), ' ', CAST(LEAST(last_day, observed) AS TEXT), ' ',
                  CAST(:beyond_cap AS TEXT))""",
        beyond_cap=flag(sql(":nth > :cap", nth=nth, cap=cap)) if cap else 0,
    )

    def summary(found: Ranking, capped: bool) -> Iterator[Exact]:
        import numpy as np  # a count needs no NumPy

        from site_agent.aalen_johansen import Endings, unseen_cells

        rows = np.array([[*text.split(), n] for text, n in found.persons.items()], dtype=float).reshape(-1, 5)
        ending, day, observed, _, entries = (rows[rows[:, 3] == 0] if capped else rows).T
        keys = {day: found.stratum | own for day, own in days.items()}
        return unseen_cells(analysis.label, keys, Endings(ending, day, observed, entries), cap or 1)

    rows = statement.changed(tallies[0].rows, how=how)
    listing = Listing("ending", "how", str, len(QUANTITIES) * len(days) - 1, summary)
    entries = [Quantity(analysis.label, "entries")]
    return tallies + [replace(one, rows=rows, quantities=entries, one_each=True, listing=listing) for one in tallies]
