"""The attrition table: how many persons remain after each step of the cohort's definition."""

from collections.abc import Iterable

from site_agent.compile.cohort import entries, measured_by
from site_agent.compile.members import members
from site_agent.compile.statement import Statement
from site_agent.compile.tally import Headcount, Tally
from site_agent.warehouse.sql import Sql, sql
from specs.language.structure import attrition_steps
from specs.protocol.cells import ATTRITION
from specs.protocol.quantities import MEMBERS, REMAINING, UNMEASURED


def remaining(step: int, when: Sql | None = None) -> Headcount:
    return Headcount(ATTRITION, REMAINING, when, keys=REMAINING.at(step))


def attrition(statement: Statement, sized: Iterable[str]) -> list[Tally]:
    """The last step is also sent as the members of each analysis that is named in `sized`."""
    furthest = statement.make(
        "furthest",
        """SELECT person_id, MAX(score) AS score FROM :progress
           WHERE person_id IN (SELECT person_id FROM people) GROUP BY person_id""",
        progress=entries(statement, statement.study.cohort).progress,
    )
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
