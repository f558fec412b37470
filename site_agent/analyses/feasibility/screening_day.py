"""The day on which a site screens for a trial, and the months before it in which it can tell the pace."""

from dataclasses import dataclass
from datetime import date, timedelta

from site_agent.compile.data_end import data_span
from site_agent.compile.statement import Statement
from specs.analyses.feasibility import Feasibility
from specs.analyses.feasibility.criteria import month_ends


@dataclass(frozen=True)
class Calendar:
    first: date  # of the data
    day: date  # of the screening
    months: int  # before it, in which a patient who is new to the data can be told from one who is newly eligible


def calendar_of(statement: Statement, analysis: Feasibility) -> Calendar:
    first, day = data_span(statement.local, analysis.date_asked, statement.allowed)
    # Long-standing patients go on turning up for the first time until all have had time to be seen.
    settled = first + timedelta(days=min(analysis.seen_within, 365))
    return Calendar(first, day, sum(end + timedelta(days=1) >= settled for end in month_ends(day)[1:]))
