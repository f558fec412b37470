"""Who enters a cohort and when, how far each candidate gets through its criteria, and when members leave."""

import datetime
import math
from collections.abc import Iterator
from dataclasses import dataclass

from site_agent.compile.anchors import Anchors, birthday
from site_agent.compile.nearby import day_of
from site_agent.compile.statement import OWN_END, Relation, Statement
from site_agent.compile.values import is_count
from site_agent.warehouse.sql import Part, Sql, add_days, any_of, case, column, earliest, flag, latest, sql
from specs.language import model
from specs.language.model import EVERYONE, AgeRange, Compared, Criterion, EventSet, Facts, Period, fixed, walk
from specs.language.structure import required


@dataclass(frozen=True)
class Entries:
    eligible: Relation
    # Per candidate: twice the attrition steps passed, plus 1 unless it failed the next for want of a value.
    progress: Relation


def dates_of(period: Period | None) -> tuple[datetime.date | None, datetime.date | None]:
    first, last = (period.from_, period.to) if period else (None, None)
    return None if first is None else fixed(first), None if last is None else fixed(last)


def entries(statement: Statement, cohort: EventSet) -> Entries:
    return statement.once(("entries", id(cohort)), lambda: _entries(statement, cohort))


def _entries(statement: Statement, cohort: EventSet) -> Entries:
    first, last = dates_of(statement.study.period if cohort is statement.study.cohort else None)
    steps: list[Sql] = []
    if cohort.sources:
        rows = statement.observed(statement.events(cohort.sources[0]), cohort)
        steps.append(sql("a.observation_start IS NOT NULL"))
        if first or last:
            in_period = "a.start_date BETWEEN :first AND :last"
            steps.append(sql(in_period, first=first or datetime.date.min, last=last or datetime.date.max))
    elif isinstance(cohort.entry, model.OnDate):
        rows = _alive(statement, cohort.entry)
    else:
        rows = _population(statement, cohort.where, first, last)
    anchors = Anchors(statement, rows, cohort)
    scores: list[tuple[Sql, Part]] = [(sql(":held = 0", held=flag(test)), 2 * n + 3) for n, test in enumerate(steps)]
    for line in cohort.where:
        unmeasured = [anchors.bounds(one.variable).leaves_open(one) for one in measured_by(statement, line)]
        failed = 2 * len(scores) + 3
        score = case([(any_of(unmeasured), failed - 1)], failed) if unmeasured else failed
        scores.append((sql(":held = 0", held=flag(anchors.holds(line))), score))
    passed = 2 * len(scores) + 3
    progress = anchors.select("progress", keep=rows.columns, score=case(scores, passed))
    return Entries(statement.where(progress, sql("score = :passed", passed=passed), rows.columns), progress)


def measured_by(statement: Statement, line: Criterion) -> list[Compared]:
    """The comparisons in a criterion whose variable may have no value."""
    compared, variables = (node for node in walk(line) if isinstance(node, Compared)), statement.study.variables
    return [one for one in compared if not is_count(variables[one.variable])]


def _top_level(lines: tuple[Criterion, ...]) -> list[Facts]:
    return [line for line in required(lines) if isinstance(line, Facts)]


def _reaches(birth: Sql, age: AgeRange, years: float) -> Sql:
    years = min(max(years, 0), 500)
    if age.by_year:
        return sql("month_start(YEAR(:birth) + :years, 1)", birth=birth, years=years)
    return birthday(birth, years)


def _population(
    statement: Statement, lines: tuple[Criterion, ...], first: datetime.date | None, last: datetime.date | None
) -> Relation:
    """One candidate per observation period. One who never qualifies is tried on their last day, and fails there."""
    opens = latest(sql("o.observation_start"), first)
    closes = earliest(sql("o.observation_end"), sql("COALESCE(p.death_date, o.observation_end)"), last)
    waits = []
    for facts in _top_level(lines):
        if facts.observed:
            waits.append(add_days(sql("o.observation_start"), facts.observed.before))
        for name, limit in facts.age.limits() if facts.age else ():
            years = math.floor(limit) + 1 if name == "gt" else math.ceil(limit) if name in ("ge", "eq") else 0
            assert facts.age
            old_enough = _reaches(sql("p.birth_date"), facts.age, years)
            waits.append(sql("COALESCE(:day, o.observation_start)", day=old_enough))
    return statement.make(
        "population",
        """SELECT o.person_id, :day AS start_date, :day AS end_date, 0 AS record_id,
               o.observation_start, o.observation_end
           FROM periods o JOIN people p ON p.person_id = o.person_id WHERE :opens <= :closes""",
        day=earliest(latest(opens, *waits), closes) if waits else opens,
        opens=opens,
        closes=closes,
    )


def _alive(statement: Statement, entry: model.OnDate) -> Relation:
    """One candidate per person, in the last of their observation periods that reach into the days `within`."""
    return statement.make(
        "population",
        """SELECT o.person_id, :day AS start_date, :day AS end_date, 0 AS record_id,
               MAX(o.observation_start) AS observation_start, MAX(o.observation_end) AS observation_end
           FROM periods o JOIN people p ON p.person_id = o.person_id
           WHERE o.observation_start <= :last AND o.observation_end >= :first
             AND (p.death_date IS NULL OR p.death_date >= :last) GROUP BY o.person_id""",
        day=earliest(sql("MAX(o.observation_end)"), fixed(entry.date)),
        first=entry.first_day,
        last=fixed(entry.date),
    )


def outgrowing(anchors: Anchors, cohort: EventSet) -> Iterator[Sql]:
    """The last day at each age to which `everyone` is limited."""
    for age in (facts.age for facts in _top_level(cohort.where) if facts.age and cohort.entry == EVERYONE):
        for name, limit in age.limits():
            if name in ("lt", "le", "eq"):
                too_old = math.ceil(limit) if name == "lt" else math.floor(limit) + 1
                yield add_days(_reaches(anchors.person("birth_date"), age, too_old), -1)


def with_exit(statement: Statement, rows: Relation, cohort: EventSet) -> Relation:
    anchors = Anchors(statement, rows, cohort)
    start, last = sql("a.start_date"), sql("a.observation_end")
    ends = list(outgrowing(anchors, cohort))
    if exit := cohort.exit:
        if exit.day is not None:
            ends.append(day_of(exit.day, rows, "a"))
        if exit.end_of:
            ends.append(anchors.end_of(statement.events(exit.end_of)))
        for name in exit.censor:
            days = anchors.evaluate(model.Summary(take="days_to_first", of=name, days=(0, None)))
            ends.append(sql("add_days(:start, :days)", start=start, days=days))
    known = [sql("COALESCE(:end, :last)", end=end, last=last) for end in ends]
    dates = {"end_date": latest(start, earliest(last, *known)) if ends else last}
    if statement.reads_own_end and cohort.sources and not cohort.exit:
        dates[OWN_END] = column(rows.end, "a")
    return anchors.select("exit", None, rows.without(OWN_END).columns, **dates)
