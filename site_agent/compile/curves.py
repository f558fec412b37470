"""How follow-up ends, and when: `risk` and `survival`."""

from site_agent.compile.at_index import event_counter, index_tallies
from site_agent.compile.members import CASE, CENSORED, DEATH, follow_up, members
from site_agent.compile.statement import Statement
from site_agent.compile.tally import Quantity, Tally
from site_agent.warehouse.sql import Sql, sql
from specs.model import Risk, Survival


def _ends(ending: int, by: int | None = None) -> Sql:
    """Ends so by that day. One who is censored on it was followed through it."""
    if by is None:
        return sql("ending = :ending", ending=ending)
    return sql("ending = :ending AND last_day <= :day", ending=ending, day=by - 1 if ending == CENSORED else by)


def risk(statement: Statement, analysis: Risk) -> list[Tally]:
    anchors = members(statement, "distinct" if analysis.per == "events" else "first")
    followed, last = follow_up(anchors, analysis.outcome, analysis.days), analysis.days[1]
    tests = {"members": None, "cases": _ends(CASE)} | ({} if last is None else {"lost": _ends(CENSORED, last)})
    quantities = [Quantity(analysis.label, name, test, event_counter(analysis)) for name, test in tests.items()]
    return index_tallies(
        anchors, quantities, analysis.per == "persons", followed.at_risk, ending=followed.ending, last_day=followed.day
    )


def survival(statement: Statement, analysis: Survival) -> list[Tally]:
    anchors = members(statement, "first")
    followed = follow_up(anchors, analysis.outcome, analysis.days)
    quantities = [Quantity(analysis.label, "members")] + [
        Quantity(analysis.label, name, _ends(ending, day), keys={"day": str(day)})
        for name, ending in (("cases", CASE), ("deaths", DEATH), ("lost", CENSORED))
        for day in analysis.at
    ]
    return index_tallies(anchors, quantities, True, followed.at_risk, ending=followed.ending, last_day=followed.day)
