"""The rows that a case series is fitted on. They never leave the agent. Days count from 1970."""

import datetime

from site_agent.compile.cohort import dates_of
from site_agent.compile.members import followed_to, members
from site_agent.compile.statement import Statement
from site_agent.compile.strata import index_strata
from site_agent.warehouse.sql import Sql, earliest, latest, sql
from specs.analyses.self_controlled import SelfControlled


def _number(date: Sql) -> Sql:
    return sql("days_from(:zero, :date)", zero=datetime.date(1970, 1, 1), date=date)


def case_queries(statement: Statement, analysis: SelfControlled) -> list[Sql]:
    """The cases' spells in the cohort, the days of their outcomes within those, and the days of their exposures."""
    anchors, start = members(statement, "time"), _number(sql("r.start_date"))
    opens, closes = anchors.observation()
    died = sql("COALESCE(:death, :closes)", death=anchors.person("death_date"), closes=closes)
    spells = anchors.select(
        "spells",
        None,
        ["person_id"],
        first_day=_number(latest(sql("a.start_date"), opens, dates_of(statement.study.period)[0])),
        last_day=_number(followed_to(anchors)),
        observed_to=_number(earliest(closes, died)),
        born=_number(anchors.person("birth_date")) if analysis.age else 0,
        **index_strata(anchors),
    )
    seen = statement.where(statement.observed(statement.events(analysis.outcome)), sql("observation_start IS NOT NULL"))
    every = "SELECT r.person_id, :day AS outcome_day FROM :seen r"
    first = "SELECT r.person_id, MIN(:day) AS outcome_day FROM :seen r GROUP BY r.person_id"
    outcomes = statement.make(
        "outcomes",
        """SELECT DISTINCT r.person_id, r.outcome_day FROM :onsets r JOIN :spells s
           ON s.person_id = r.person_id AND r.outcome_day BETWEEN s.first_day AND s.last_day""",
        onsets=statement.make("onsets", every if analysis.recurrent else first, day=start, seen=seen),
        spells=spells,
    )
    cases = statement.distinct(outcomes, ["person_id"]).table
    queries = (
        sql(
            """SELECT :all FROM :spells r JOIN :cases c ON c.person_id = r.person_id
               WHERE r.first_day <= r.last_day ORDER BY r.person_id, r.first_day, r.last_day""",
            all=spells.select("r"),
            spells=spells.table,
            cases=cases,
        ),
        sql("SELECT person_id, outcome_day FROM :rows ORDER BY person_id, outcome_day", rows=outcomes.table),
        sql(
            "SELECT person_id, exposure_day FROM :rows ORDER BY person_id, exposure_day",
            rows=statement.make(
                "exposures",
                """SELECT DISTINCT r.person_id, :day AS exposure_day FROM :rows r
                   JOIN :cases c ON c.person_id = r.person_id""",
                day=start,
                rows=statement.events(analysis.exposure),
                cases=cases,
            ).table,
        ),
    )
    return [statement.finish(query) for query in queries]
