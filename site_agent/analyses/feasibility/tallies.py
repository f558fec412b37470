"""Who is eligible for a trial on a site's screening day, how fast more become so, and what the data can show."""

from collections.abc import Iterator
from datetime import date, timedelta
from itertools import pairwise

from site_agent.analyses.feasibility.pace import PEOPLE, became_eligible, on_days, turning_days
from site_agent.analyses.feasibility.screening_day import Calendar, calendar_of
from site_agent.analyses.feasibility.screens import Screened, is_eligible, judged, living
from site_agent.compile.every_study import remaining
from site_agent.compile.nearby import Search
from site_agent.compile.records import records
from site_agent.compile.statement import Relation, Statement
from site_agent.compile.tally import Headcount, Tally
from site_agent.compile.values import record_number
from site_agent.warehouse.sql import Sql, all_of, any_of, column, flag, sql, union
from specs.analyses.feasibility import Feasibility, cells
from specs.analyses.feasibility.criteria import MONTHS, Lab, coded_sets, labs, month_ends, month_labels, results_needed
from specs.language.model import Quantity
from specs.language.structure import attrition_steps, leaves
from specs.protocol.quantities import MEMBERS


def trial_tallies(statement: Statement, analysis: Feasibility) -> list[Tally]:
    calendar = calendar_of(statement, analysis)
    day, opening = calendar.day, month_ends(calendar.day)[calendar.months]
    # Those eligible on this day have had time for the follow-up, and then to be seen again.
    earlier = day - timedelta(days=analysis.follow_up + analysis.seen_within)
    days = [
        on_days(statement, [day, opening, earlier], PEOPLE),
        turning_days(statement, analysis, calendar, opening, day, PEOPLE),
    ]
    alive = living(statement, analysis, statement.add("days", union(days)))
    rows = judged(statement, analysis, alive)
    now = _on(statement, rows, day)
    # The funnel's first step, and the same count under a key that tells the hub the day.
    screened = [remaining(1), _count(analysis, cells.SCREENED, None, day.isoformat())]
    followed = [_count(analysis, cells.EARLIER), _count(analysis, cells.FOLLOWED, sql("followed = 1"))]
    return [
        Tally(_on(statement, alive, day), screened, one_each=True),
        _funnel(statement, analysis, now),
        _newly_eligible(analysis, calendar, became_eligible(statement, analysis, calendar, rows)),
        Tally(_on(statement, rows, earlier, is_eligible(statement)), followed),
        *_labs(statement, analysis, now),
        *_recorded(statement, analysis, day),
    ]


def eligible_now(statement: Statement, analysis: Feasibility) -> Relation:
    """The entries of those whom the study counts as its members."""
    days = statement.add("days", on_days(statement, [calendar_of(statement, analysis).day], PEOPLE))
    return statement.where(judged(statement, analysis, living(statement, analysis, days)), is_eligible(statement))


def _count(analysis: Feasibility, quantity: Quantity, when: Sql | None = None, *labels: object) -> Headcount:
    return Headcount(analysis.label, quantity, when, keys=quantity.at(*labels))


def _on(statement: Statement, rows: Relation, day: date, *tests: Sql) -> Relation:
    return statement.where(rows, all_of([sql("screened = :day", day=day), *tests]))


def _funnel(statement: Statement, analysis: Feasibility, now: Relation) -> Tally:
    lines, eligible = len(statement.study.cohort.where), is_eligible(statement)
    before = len(attrition_steps(statement.study)) - lines
    counts = [_count(analysis, MEMBERS, eligible)]
    counts += [remaining(2)] * (before == 2)
    for n in range(lines):
        step = before + n + 1
        only_this = sql(":eligible OR (first_failed = :n AND last_failed = :n)", eligible=eligible, n=n)
        counts.append(remaining(step, sql("first_failed > :n", n=n)))
        counts.append(_count(analysis, cells.WITHOUT, only_this, step))
    return Tally(now, counts)


def _newly_eligible(analysis: Feasibility, calendar: Calendar, became: Relation) -> Tally:
    """A 0.1.0 hub reads the year up to the date asked for, and its total. A month that is not counted has nobody."""
    asked = month_labels(analysis.date_asked)
    months = {
        month: sql("again = 0 AND since > :after AND since <= :last", after=after, last=last)
        for month, (last, after) in zip(month_labels(calendar.day), pairwise(month_ends(calendar.day)), strict=True)
    }
    in_asked = any_of(months[month] for month in asked if month in months)
    counts = [
        _count(analysis, cells.FIRST_ELIGIBLE, sql("again = 0"), calendar.months),
        _count(analysis, cells.NEWLY_ELIGIBLE_IN_YEAR, in_asked),
    ]
    for month in sorted({*months, *asked}):
        counts.append(_count(analysis, cells.NEWLY_ELIGIBLE, months.get(month, sql("1 = 0")), month))
    midway = month_ends(calendar.day)[MONTHS // 2]
    for half, test in (("1", "again = 1 AND since <= :day"), ("2", "again = 1 AND since > :day")):
        counts.append(_count(analysis, cells.ELIGIBLE_AGAIN, sql(test, day=midway), half))
    return Tally(became, counts, one_each=True)


def _labs(statement: Statement, analysis: Feasibility, now: Relation) -> Iterator[Tally]:
    """Who has test results, among the persons who meet every criterion that needs none."""
    study = statement.study
    if not (needed := results_needed(study)):
        return
    others = sorted(set(range(len(study.cohort.where))) - {lab.line for lab in needed})
    candidates = statement.where(now, all_of(sql(":x = 1", x=column(f"held_{n}")) for n in others))
    anchors = Screened(statement, candidates, study.cohort)
    results = {lab: _results(anchors.search(lab.window), lab) for lab in needed}
    yield Tally(candidates, [_count(analysis, cells.CANDIDATES)])
    for name, lab in labs(study).items():
        tests = {cells.TESTED: None, cells.USABLE: sql("usable IS NOT NULL")}
        yield Tally(results[lab], [_count(analysis, key, test, name) for key, test in tests.items()])
    yield _untested(analysis, anchors, results)


def _results(search: Search, lab: Lab) -> Relation:
    statement, events = search.statement, search.statement.study.events[lab.events]
    usable = record_number(lab.field, "m", lab.unit, statement.analytes(events))
    near = [
        search.matches(records(statement, leaf), repeats=True, result=column("value", "m"), usable=usable)
        for leaf in leaves(statement.study, events)
    ]
    template = "SELECT :all FROM :near WHERE result IS NOT NULL"
    return statement.add("results", union([sql(template, all=one.select(), near=one.table) for one in near]))


def _untested(analysis: Feasibility, anchors: Screened, results: dict[Lab, Relation]) -> Tally:
    """Counts the persons whom only a test at screening can rule in, and the eligible whom one may still rule out."""
    statement = anchors.statement
    lacks: dict[int, list[Sql]] = {}
    for lab, rows in results.items():
        key = anchors.search(lab.window).key
        known = statement.distinct(statement.where(rows, sql("usable IS NOT NULL")), key)
        alias = anchors.join(lab, lambda: (known.name, key))  # noqa: B023 - it is called at once
        lacks.setdefault(lab.line, []).append(sql(":x IS NULL", x=column("person_id", alias)))
    settled = {n: sql(":x = 1", x=column(f"held_{n}", "a")) for n in lacks}
    entries = anchors.select(
        "unsettled",
        all_of(any_of([settled[n], *tests]) for n, tests in lacks.items()),
        ["person_id"],
        eligible=flag(is_eligible(statement)),
        tested=flag(sql("NOT (:lacks)", lacks=any_of(test for tests in lacks.values() for test in tests))),
    )
    persons = statement.make(
        "unsettled",
        """SELECT person_id, MAX(eligible) AS eligible, MAX(eligible * tested) AS confirmed
           FROM :rows GROUP BY person_id""",
        rows=entries,
    )
    tests = {cells.UNTESTED: "eligible = 0", cells.UNCONFIRMED: "eligible = 1 AND confirmed = 0"}
    return Tally(persons, [_count(analysis, name, sql(test)) for name, test in tests.items()], one_each=True)


def _recorded(statement: Statement, analysis: Feasibility, day: date) -> Iterator[Tally]:
    """Among all of the site's persons: who has each set's codes, the outcome, and a visit in each month asked about."""
    assert analysis.seen_by
    study, asked = statement.study, analysis.date_asked

    def since(rows: Relation, after: date) -> Relation:
        return statement.make(
            "recorded",
            """SELECT person_id, start_date FROM :rows
               WHERE start_date > :after AND start_date <= :last AND person_id IN (SELECT person_id FROM people)""",
            rows=rows,
            after=after,
            last=max(asked, day),
        )

    for name in coded_sets(study, study.cohort):
        ever = since(records(statement, study.events[name]), date.min)
        yield Tally(ever, [_count(analysis, cells.RECORDED, None, name)])
    if analysis.outcome:
        lately = since(statement.events(analysis.outcome), month_ends(day)[-1])
        yield Tally(lately, [_count(analysis, cells.OUTCOME)])
    test = "start_date > :after AND start_date <= :last"
    months = [
        _count(analysis, cells.SEEN, sql(test, after=after, last=last), month)
        for month, (last, after) in zip(month_labels(asked), pairwise(month_ends(asked)), strict=True)
    ]
    yield Tally(since(statement.events(analysis.seen_by), month_ends(asked)[-1]), months)
