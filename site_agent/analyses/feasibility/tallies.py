"""Who is eligible for a trial on a site's screening day, how fast more become so, and what the data can show."""

from collections.abc import Iterator
from dataclasses import dataclass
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


@dataclass(frozen=True)
class Screening:
    """A site's patients, screened on every day that the study needs. Both lanes count in these rows."""

    statement: Statement
    analysis: Feasibility
    calendar: Calendar
    earlier: date  # those eligible on this day have had time for the follow-up, and then to be seen again
    alive: Relation  # on the screening day, as is `now`
    now: Relation
    rows: Relation

    def count(self, quantity: Quantity, when: Sql | None = None, *labels: object) -> Headcount:
        return _count(self.analysis, quantity, when, *labels)

    @property
    def dated(self) -> Headcount:
        """The funnel's first step, under a key that tells the hub the day."""
        return self.count(cells.SCREENED, None, self.calendar.day.isoformat())

    @property
    def steps_before_criteria(self) -> int:
        return len(attrition_steps(self.statement.study)) - len(self.statement.study.cohort.where)

    def became_eligible(self) -> Relation:
        return became_eligible(self.statement, self.analysis, self.calendar, self.rows)

    def readiness(self) -> list[Tally]:
        """The counts that say whether the site could run the trial."""
        statement, analysis = self.statement, self.analysis
        followed = [self.count(cells.EARLIER), self.count(cells.FOLLOWED, sql("followed = 1"))]
        return [
            Tally(_on(statement, self.rows, self.earlier, is_eligible(statement)), followed),
            *_labs(statement, analysis, self.now),
            *_recorded(statement, analysis, self.calendar.day),
        ]


def screen(statement: Statement, analysis: Feasibility) -> Screening:
    calendar = calendar_of(statement, analysis)
    day, opening = calendar.day, month_ends(calendar.day)[calendar.months]
    earlier = day - timedelta(days=analysis.follow_up + analysis.seen_within)
    days = [on_days(statement, [day] if analysis.count_only else [day, opening, earlier], PEOPLE)]
    if not analysis.count_only:
        days.append(turning_days(statement, analysis, calendar, opening, day, PEOPLE))
    alive = living(statement, analysis, statement.add("days", union(days)))
    rows = judged(statement, analysis, alive)
    return Screening(
        statement, analysis, calendar, earlier, _on(statement, alive, day), _on(statement, rows, day), rows
    )


def trial_tallies(screening: Screening) -> list[Tally]:
    tallies = [Tally(screening.alive, [remaining(1), screening.dated], one_each=True), _funnel(screening)]
    return tallies if screening.analysis.count_only else [*tallies, _newly_eligible(screening), *screening.readiness()]


def judged_now(statement: Statement, analysis: Feasibility) -> Relation:
    """Each candidate entry on the screening day."""
    days = statement.add("days", on_days(statement, [calendar_of(statement, analysis).day], PEOPLE))
    return judged(statement, analysis, living(statement, analysis, days))


def _count(analysis: Feasibility, quantity: Quantity, when: Sql | None = None, *labels: object) -> Headcount:
    return Headcount(analysis.label, quantity, when, keys=quantity.at(*labels))


def _on(statement: Statement, rows: Relation, day: date, *tests: Sql) -> Relation:
    return statement.where(rows, all_of([sql("screened = :day", day=day), *tests]))


def _funnel(screening: Screening) -> Tally:
    statement, before = screening.statement, screening.steps_before_criteria
    eligible = is_eligible(statement)
    counts = [screening.count(MEMBERS, eligible)]
    counts += [remaining(2)] * (before == 2)
    for n in range(len(statement.study.cohort.where)):
        step = before + n + 1
        counts.append(remaining(step, sql("first_failed > :n", n=n)))
        if not screening.analysis.count_only:
            counts.append(screening.count(cells.WITHOUT, any_of([eligible, fails_only(n)]), step))
    return Tally(screening.now, counts)


def fails_only(line: int) -> Sql:
    return sql("first_failed = :n AND last_failed = :n", n=line)


def new_by_month(day: date) -> dict[str, Sql]:
    """The test that a patient who `became_eligible` was new in each month of the year up to that day, latest first."""
    return {
        month: sql("again = 0 AND since > :after AND since <= :last", after=after, last=last)
        for month, (last, after) in zip(month_labels(day), pairwise(month_ends(day)), strict=True)
    }


def pace_counts(screening: Screening) -> list[Headcount]:
    """The newly eligible, and those who were eligible again in each half of the year. Nobody is in two of them."""
    midway = month_ends(screening.calendar.day)[MONTHS // 2]
    return [
        screening.count(cells.FIRST_ELIGIBLE, sql("again = 0"), screening.calendar.months),
        screening.count(cells.ELIGIBLE_AGAIN, sql("again = 1 AND since <= :day", day=midway), 1),
        screening.count(cells.ELIGIBLE_AGAIN, sql("again = 1 AND since > :day", day=midway), 2),
    ]


def _newly_eligible(screening: Screening) -> Tally:
    """A 0.1.0 hub reads the year up to the date asked for, and its total. A month that is not counted has nobody."""
    asked, months = month_labels(screening.analysis.date_asked), new_by_month(screening.calendar.day)
    in_asked = any_of(months[month] for month in asked if month in months)
    counts = [*pace_counts(screening), screening.count(cells.NEWLY_ELIGIBLE_IN_YEAR, in_asked)]
    for month in sorted({*months, *asked}):
        counts.append(screening.count(cells.NEWLY_ELIGIBLE, months.get(month, sql("1 = 0")), month))
    return Tally(screening.became_eligible(), counts, one_each=True)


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
