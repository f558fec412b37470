"""The day on which each patient became eligible for a trial, and whether they had been before.

Nobody becomes eligible but on a day on which something changes, so each person is screened on their own such days.
"""

from datetime import date, timedelta
from itertools import count, takewhile

from sqlglot import exp

from site_agent.analyses.feasibility.screening_day import Calendar
from site_agent.analyses.feasibility.screens import is_eligible, judged, living
from site_agent.compile.anchors import birthday
from site_agent.compile.statement import Relation, Statement
from site_agent.warehouse.sql import Part, Sql, add_days, column, inline_rows, sql, union
from specs.analyses.feasibility import Feasibility
from specs.analyses.feasibility.criteria import month_ends
from specs.analyses.feasibility.turns import turns
from specs.language.dates import add_months

PEOPLE = exp.to_identifier("people")


def became_eligible(statement: Statement, analysis: Feasibility, calendar: Calendar, recent: Relation) -> Relation:
    """Who became eligible in the calendar's months, `since` when, and whether `again`. `recent` has those months."""
    opening = month_ends(calendar.day)[calendar.months]
    unproven = statement.make(
        "unproven",
        """SELECT person_id, MIN(screened) AS since FROM :recent WHERE screened >= :opening AND :eligible
           GROUP BY person_id HAVING MIN(screened) > :opening""",
        recent=recent,
        eligible=is_eligible(statement),
        opening=opening,
    )
    # Only these few are screened through their whole history.
    days = turning_days(statement, analysis, calendar, date.min, opening, unproven.table)
    earlier = judged(statement, analysis, living(statement, analysis, statement.add("days", days)))
    return statement.make(
        "became_eligible",
        """SELECT u.person_id, u.since, CASE WHEN e.person_id IS NULL THEN 0 ELSE 1 END AS again
           FROM :unproven u LEFT JOIN :earlier e ON e.person_id = u.person_id""",
        unproven=unproven,
        earlier=statement.distinct(statement.where(earlier, is_eligible(statement)), ["person_id"]),
    )


def turning_days(
    statement: Statement, analysis: Feasibility, calendar: Calendar, after: date, last: date, persons: Sql
) -> Sql:
    """The `screened` days in a span on which each of the persons may have become eligible."""

    def within(rows: Sql, day: Part) -> Sql:
        template = """SELECT person_id, :day AS screened FROM :rows
                      WHERE :day > :after AND :day <= :last AND person_id IN (SELECT person_id FROM :persons)"""
        return sql(template, day=day, rows=rows, after=after, last=last, persons=persons)

    found = turns(statement.study)
    sources = [within(_returns(statement, analysis, after, persons).table, column("start_date"))]
    for name, edge, days in found.records:
        rows = statement.events(name)
        sources.append(within(rows.table, add_days(column(rows.end if edge == "end_date" else edge), days)))
    for days in found.observed:
        sources.append(within(exp.to_identifier("periods"), add_days(column("observation_start"), days)))
    for age, by_year in found.ages:
        new_year = sql("month_start(YEAR(birth_date) + :age, 1)", age=age)
        sources.append(within(PEOPLE, new_year if by_year else birthday(column("birth_date"), age)))
    monthly = takewhile(lambda day: day > max(after, calendar.first), (add_months(calendar.day, -n) for n in count()))
    if found.gradual and (days_left := [day for day in monthly if day <= last]):
        sources.append(on_days(statement, days_left, persons))
    return union(sources)


def on_days(statement: Statement, days: list[date], persons: Sql) -> Sql:
    listed = statement.add("screens", inline_rows(["screened"], [(day,) for day in days]))
    return sql("SELECT p.person_id, s.screened FROM :persons p CROSS JOIN :days s", persons=persons, days=listed.table)


def _returns(statement: Statement, analysis: Feasibility, after: date, persons: Sql) -> Relation:
    """The visits of those who may not have been seen recently until then."""
    assert analysis.seen_by
    within = timedelta(days=analysis.seen_within)
    visits = statement.make(
        "visits",
        """SELECT person_id, start_date, LAG(start_date) OVER (PARTITION BY person_id ORDER BY start_date) AS previous
           FROM :visits WHERE start_date > :first AND person_id IN (SELECT person_id FROM :persons)""",
        visits=statement.events(analysis.seen_by),
        first=max(after, date.min + within) - within,
        persons=persons,
    )
    return statement.where(visits, sql("previous IS NULL OR days_from(previous, start_date) >= :n", n=within.days))
