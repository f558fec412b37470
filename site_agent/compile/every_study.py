"""The tallies of every study, whatever its analyses: the attrition table, and checks of laboratory values."""

from collections.abc import Iterable, Iterator

from site_agent.compile.cohort import entries, measured_by
from site_agent.compile.members import members
from site_agent.compile.records import records
from site_agent.compile.results import converted_value, usable_value
from site_agent.compile.statement import Relation, Statement
from site_agent.compile.tally import Headcount, Tally
from site_agent.compile.values import CENSORING
from site_agent.privacy.tables import SITE
from site_agent.warehouse.sql import Sql, column, sql
from specs.language.structure import attrition_steps, results_read
from specs.protocol.cells import ATTRITION, DIAGNOSTICS
from specs.protocol.quantities import (
    CENSORED_RESULT,
    IMPLAUSIBLE,
    LEAVING,
    MEMBERS,
    OPEN_ENDED_RESULT,
    REMAINING,
    UNKNOWN_UNIT,
    UNMEASURED,
    WITH_RESULT,
)

# The least noise of these two tables. With it, neither costs a twentieth of what a small count does.
_STEP_NOISE, _CHECK_NOISE = 34, 60
_CHECKS = {
    UNKNOWN_UNIT: "converted IS NULL",
    IMPLAUSIBLE: "converted IS NOT NULL AND usable IS NULL",
    CENSORED_RESULT: "usable IS NOT NULL AND censoring <> 0",
    OPEN_ENDED_RESULT: "usable IS NOT NULL AND (censoring > 0 OR (censoring < 0 AND usable <= 0))",
}


def remaining(step: int, when: Sql | None = None) -> Headcount:
    return Headcount(ATTRITION, REMAINING, when, keys=REMAINING.at(step))


def attrition(statement: Statement, sized: Iterable[str]) -> list[Tally]:
    """The persons left after each step of the cohort. The last is also the members of each analysis in `sized`."""
    furthest = _furthest(statement, entries(statement, statement.study.cohort).progress)
    counts: list[Headcount] = []
    tallies = [Tally(furthest, counts, one_each=True)]
    for n, step in enumerate(attrition_steps(statement.study), start=1):
        if step == "kept":
            counts = []
            tallies.append(Tally(members(statement, "all").rows, counts))
        elif not isinstance(step, str) and measured_by(statement, step):
            counts.append(Headcount(ATTRITION, UNMEASURED, sql("score = :n", n=2 * n - 2), keys=UNMEASURED.at(n)))
        counts.append(remaining(n, None if step == "kept" else sql("score >= :n", n=2 * n)))
    counts += [Headcount(label, MEMBERS, counts[-1].when) for label in sized]
    return tallies


def noisy_attrition(statement: Statement) -> Tally:
    """The cohort's size, and in one cheap table each other person under the first step that they fail."""
    steps, scores = attrition_steps(statement.study), entries(statement, statement.study.cohort).progress
    last = len(steps)
    if steps[-1] == "kept":
        template = "SELECT person_id, score FROM :scores UNION ALL SELECT person_id, :n FROM :kept"
        scores = statement.make("kept", template, n=2 * last, scores=scores, kept=members(statement, "all").rows)
    counts = [remaining(last, sql("score >= :n", n=2 * last))]
    table = counts[0].table.secondary(finest=_STEP_NOISE)
    for n, step in enumerate(steps[1:], start=2):
        tests = {LEAVING: "score IN (:n - 2, :n - 1)"}
        if not isinstance(step, str) and measured_by(statement, step):
            tests = {UNMEASURED: "score = :n - 2", LEAVING: "score = :n - 1"}
        for quantity, test in tests.items():
            counts.append(Headcount(ATTRITION, quantity, sql(test, n=2 * n), None, quantity.at(n), table))
    return Tally(_furthest(statement, scores), counts)


def _furthest(statement: Statement, scores: Relation) -> Relation:
    """Each person's best score: twice the steps passed, and 1 more unless the next was failed for want of a value."""
    template = """SELECT person_id, MAX(score) AS score FROM :scores
                  WHERE person_id IN (SELECT person_id FROM people) GROUP BY person_id"""
    return statement.make("furthest", template, scores=scores)


def value_checks(statement: Statement) -> Iterator[Tally]:
    """For each set whose values are read: the persons with values, and with some that are unusable or only limits."""
    for name, unit in results_read(statement.study).items():
        events = statement.study.events[name]
        analytes, read = statement.analytes(events), records(statement, events)
        rows = statement.make(
            "measured",
            """SELECT r.person_id, :converted AS converted, :usable AS usable, :sign AS censoring FROM :records r
               WHERE r.value IS NOT NULL AND r.person_id IN (SELECT person_id FROM people)""",
            converted=converted_value("r", unit, analytes) if unit else column("value", "r"),
            usable=usable_value("r", unit, analytes),
            sign=column(CENSORING, "r") if CENSORING in read.columns else 0,
            records=read,
        )
        tests = {WITH_RESULT: None} | {key: sql(test) for key, test in _CHECKS.items()}
        table = SITE.secondary(len(tests), _CHECK_NOISE)
        yield Tally(rows, [Headcount(DIAGNOSTICS, key, test, None, key.at(name), table) for key, test in tests.items()])
