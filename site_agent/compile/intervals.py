"""Algebra on days: merge events into episodes, and keep or remove the days that another set covers."""

import datetime
from collections.abc import Sequence

from site_agent.compile.statement import EVENT_ORDER, Relation, Statement
from site_agent.warehouse.sql import column, columns, sql
from specs.language.model import Episodes

_FAR_PAST, _FAR_FUTURE = datetime.date(1, 1, 1), datetime.date(9999, 12, 31)


def merge(statement: Statement, rows: Relation, gap: int = 0, by: Sequence[str] = ("person_id",)) -> Relation:
    """Joins rows with at most `gap` uncovered days between them."""
    keys = columns(by)
    reach = statement.make(
        "reach",
        """SELECT :keys, start_date, end_date, record_id, MAX(end_date) OVER (
               PARTITION BY :keys ORDER BY start_date, end_date ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
           ) AS reached FROM :rows""",
        keys=keys,
        rows=rows,
    )
    numbered = statement.make(
        "runs",
        """SELECT :keys, start_date, end_date, record_id,
               SUM(CASE WHEN days_from(reached, start_date) <= :step THEN 0 ELSE 1 END)
               OVER (PARTITION BY :keys ORDER BY start_date) AS run FROM :reach""",
        keys=keys,
        step=gap + 1,
        reach=reach,
    )
    return statement.make(
        "merged",
        """SELECT :keys, MIN(start_date) AS start_date, MAX(end_date) AS end_date, MIN(record_id) AS record_id
           FROM :numbered GROUP BY :keys, run""",
        keys=keys,
        numbered=numbered,
    )


def episodes(statement: Statement, rows: Relation, how: Episodes) -> Relation:
    by: tuple[str, ...] = ("person_id",)
    if how.stockpile:
        supply = column("days_taken") if "days_taken" in rows.columns else None
        days = sql("COALESCE(:supply, days_from(start_date, end_date) + 1)", supply=supply)
        last = sql("add_days(start_date, GREATEST(:days, 1) - 1)", days=days)
        rows = statement.changed(statement.distinct(rows), end_date=last)
    if not how.anywhere:
        by += ("observation_start", "observation_end")
        rows = statement.make(
            "seen",
            """SELECT r.person_id, r.record_id, o.observation_start, o.observation_end,
                   GREATEST(r.start_date, o.observation_start) AS start_date,
                   LEAST(r.end_date, o.observation_end) AS end_date
               FROM :rows r JOIN periods o ON o.person_id = r.person_id
                   AND r.start_date <= o.observation_end AND r.end_date >= o.observation_start""",
            rows=rows,
        )
    if how.stockpile:
        rows = _stockpiled(statement, rows, by)
    return merge(statement, rows, how.gap, by)


def _stockpiled(statement: Statement, rows: Relation, by: Sequence[str]) -> Relation:
    """A supply runs out when all that was dispensed since some earlier fill has been used."""
    keys, order = columns(by), columns(EVENT_ORDER)
    totals = statement.make(
        "dispensed",
        """SELECT :all, SUM(days_from(start_date, end_date) + 1)
               OVER (PARTITION BY :keys ORDER BY :order ROWS UNBOUNDED PRECEDING) AS dispensed FROM :rows""",
        all=rows.select(),
        keys=keys,
        order=order,
        rows=rows,
    )
    runs_out = sql(
        """add_days(:zero, LEAST(:limit, dispensed + MAX(days_from(:zero, end_date) - dispensed)
               OVER (PARTITION BY :keys ORDER BY dispensed ROWS UNBOUNDED PRECEDING)))""",
        zero=_FAR_PAST,
        limit=sql("days_from(:zero, :day)", zero=_FAR_PAST, day=column(by[-1]) if len(by) > 1 else _FAR_FUTURE),
        keys=keys,
    )
    # The days before a postponed start are covered by the earlier supply, so the start can stay.
    return statement.changed(totals, end_date=runs_out)


def intersect(statement: Statement, rows: Relation, other: Relation) -> Relation:
    return _overlaps(statement, rows, _covered(statement, other))


def _covered(statement: Statement, rows: Relation) -> Relation:
    """The days that the events cover. With `atlas_ends` one can end before it starts, and then covers none."""
    return merge(statement, statement.where(rows, sql("start_date <= end_date")))


def subtract(statement: Statement, rows: Relation, other: Relation) -> Relation:
    covered = _covered(statement, other)
    free = statement.make(
        "free",
        """SELECT person_id, add_days(end_date, 1) AS start_date, COALESCE(
                   add_days(LEAD(start_date) OVER (PARTITION BY person_id ORDER BY start_date), -1), :future
               ) AS end_date FROM :covered
           UNION ALL SELECT p.person_id, :past, COALESCE(add_days(MIN(c.start_date), -1), :future)
               FROM :persons p LEFT JOIN :covered c ON c.person_id = p.person_id GROUP BY p.person_id""",
        covered=covered,
        persons=statement.distinct(rows, ["person_id"]),
        past=_FAR_PAST,
        future=_FAR_FUTURE,
    )
    return _overlaps(statement, rows, free)


def _overlaps(statement: Statement, rows: Relation, spans: Relation) -> Relation:
    opens, closes = sql("GREATEST(r.start_date, s.start_date)"), sql("LEAST(r.end_date, s.end_date)")
    return statement.make(
        "overlap",
        """SELECT :all FROM :rows r JOIN :spans s
           ON s.person_id = r.person_id AND s.start_date <= r.end_date AND s.end_date >= r.start_date
           WHERE r.start_date <= r.end_date""",
        all=rows.unobserved.select("r", start_date=opens, end_date=closes),
        rows=rows,
        spans=spans,
    )
