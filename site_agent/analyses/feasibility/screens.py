"""Screens persons on given days, each as if no later record had been made."""

from dataclasses import dataclass

from site_agent.compile.anchors import Anchors
from site_agent.compile.nearby import Search
from site_agent.compile.statement import Relation, Statement
from site_agent.warehouse.sql import Part, Sql, all_of, case, column, flag, sql
from specs.analyses.feasibility import Feasibility
from specs.analyses.feasibility.criteria import reads_past_entry
from specs.language.model import Nearby


@dataclass(frozen=True)
class _SearchSoFar(Search):
    """One entry is an anchor once for each day on which it is `screened`."""

    @property
    def key(self) -> list[str]:
        return [*super().key, "screened"]

    def _tests(self, on_start: bool = True) -> list[Sql]:
        return [*super()._tests(on_start), sql("m.start_date <= a.screened")]


class Screened(Anchors):
    """Anchors that see no record after the day on which they are `screened`."""

    def search(self, where: Nearby) -> Search:
        plain = super().search(where)
        return _SearchSoFar(plain.statement, plain.anchors, where)


def living(statement: Statement, analysis: Feasibility, days: Relation) -> Relation:
    """The `screened` days on which a person is alive and was recently seen, with observation cut off at that day."""
    assert analysis.seen_by
    seen = statement.make(
        "seen",
        """SELECT DISTINCT s.person_id, s.screened FROM :days s JOIN :visits v ON v.person_id = s.person_id
           AND v.start_date <= s.screened AND v.end_date > add_days(s.screened, :back)""",
        days=days,
        visits=statement.events(analysis.seen_by),
        back=-analysis.seen_within,
    )
    return statement.make(
        "living",
        """SELECT s.person_id, s.screened, s.screened AS start_date, s.screened AS end_date, 0 AS record_id,
               MAX(o.observation_start) AS observation_start, s.screened AS observation_end,
               MAX(CASE WHEN o.observation_end >= add_days(s.screened, :days)
                   OR p.death_date <= add_days(s.screened, :days) THEN 1 ELSE 0 END) AS followed
           FROM :seen s JOIN people p ON p.person_id = s.person_id
           JOIN periods o ON o.person_id = s.person_id
             AND o.observation_start <= s.screened AND o.observation_end > add_days(s.screened, :back)
           WHERE p.death_date IS NULL OR p.death_date > s.screened GROUP BY s.person_id, s.screened""",
        seen=seen,
        days=analysis.follow_up,
        back=-analysis.seen_within,
    )


def judged(statement: Statement, analysis: Feasibility, alive: Relation) -> Relation:
    """Each candidate entry on each day, with the criteria that it meets, and the first and the last that it fails."""
    cohort = statement.study.cohort
    if not cohort.sources:
        return _with_criteria(Screened(statement, alive, cohort))
    entries = statement.observed(statement.events(cohort.sources[0]))
    if reads_past_entry(statement.study):
        return _with_criteria(Screened(statement, _by_then(statement, analysis.entered_within, entries, alive), cohort))
    # The criteria have the same answer on every day.
    return _by_then(statement, analysis.entered_within, _with_criteria(Anchors(statement, entries, cohort)), alive)


def is_eligible(statement: Statement) -> Sql:
    return sql("first_failed = :n", n=len(statement.study.cohort.where))


def _by_then(statement: Statement, within: int | None, entries: Relation, alive: Relation) -> Relation:
    """Each entry, on each screening day that is at most so many days after it."""
    cut_off = sql("CASE WHEN e.observation_end > s.screened THEN s.screened ELSE e.observation_end END")
    return statement.make(
        "entered",
        """SELECT :all, s.screened, s.followed
           FROM :entries e JOIN :alive s ON s.person_id = e.person_id AND e.start_date <= s.screened AND :recent""",
        recent=all_of([sql("days_from(e.start_date, s.screened) <= :n", n=within)] if within else []),
        all=entries.select("e", observation_end=cut_off),
        entries=entries,
        alive=alive,
    )


def _with_criteria(anchors: Anchors) -> Relation:
    statement = anchors.statement
    held = {f"held_{n}": flag(anchors.holds(line)) for n, line in enumerate(statement.study.cohort.where)}
    flagged = anchors.select("criteria", sql("a.observation_start IS NOT NULL"), anchors.rows.columns, **held)
    failures: list[tuple[Sql, Part]] = [(sql(":x = 0", x=column(name)), n) for n, name in enumerate(held)]
    passed = len(failures)
    return statement.changed(flagged, first_failed=case(failures, passed), last_failed=case(failures[::-1], passed))
