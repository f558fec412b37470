"""The rows that a comparison is fitted on: one for each person in either arm. They never leave the agent."""

from dataclasses import dataclass

from site_agent.compile.anchors import Anchors
from site_agent.compile.intervals import episodes
from site_agent.compile.members import follow_up, longest_follow_up, members
from site_agent.compile.records import records
from site_agent.compile.statement import Relation, Statement
from site_agent.compile.strata import dimensions, index_strata
from site_agent.compile.tally import Dimension, count_strata
from site_agent.compile.values import SqlBounds
from site_agent.warehouse.sql import Sql, among, case, flag, sql
from specs.analyses.compare import Compare
from specs.analyses.compare.design import OnTreatment
from specs.language.model import Episodes, EventSet, Has, Summary
from specs.language.structure import is_death, reachable, reads_results

COMMON_TABLES = ("condition", "drug")
OVER, UNDER, BETWEEN = 1, 2, 3  # what is known of a value that is a range


@dataclass(frozen=True)
class ArmQueries:
    analysis: Compare
    outcomes: list[str]  # with the negative controls that the site can see
    dimensions: list[Dimension]
    most_days: int  # at risk, of one person
    fewest: int  # the fewest persons on whom a released number may rest
    modelled: list[str]  # the columns of `persons` that the propensity model takes
    persons: Sql
    concepts: Sql | None  # person and concept, for a score from all common conditions and drugs

    @property
    def cells(self) -> int:
        per_outcome = 9 * count_strata(self.dimensions) + 10 * len(self.analysis.at) + 19
        per_outcome += (4 * count_strata(self.dimensions) + 4 * len(self.analysis.at)) * bool(self.analysis.weight)
        return len(self.outcomes) * per_outcome + 20 * len(self.analysis.covariates)


def arms(statement: Statement, analysis: Compare, outcomes: list[str]) -> ArmQueries:
    study, anchors = statement.study, members(statement, "first")
    target, comparator = (flag(anchors.holds(arm)) for arm in (analysis.target, analysis.comparator))
    either = anchors.select(
        "arms", sql(":x + :y > 0", x=target, y=comparator), anchors.rows.columns, target=target, comparator=comparator
    )
    anchors = Anchors(statement, either, study.cohort)
    values = {"age": anchors.number("age"), "year": sql("YEAR(a.start_date)")}
    for n, outcome in enumerate(outcomes):
        followed = follow_up(anchors, outcome, analysis.days)
        earlier = Has(has=outcome, days=(None, analysis.days[0] - 1), anywhere=is_death(study, outcome))
        values |= {f"prior_{n}": flag(anchors.holds(earlier)), f"day_{n}": followed.day, f"ending_{n}": followed.ending}
        values["followed"] = flag(followed.at_risk)
    if analysis.washout:
        values["observed_before"] = anchors.number("observed_before")
    if analysis.on_treatment:
        values["treated_to"] = _treated_to(anchors, analysis.on_treatment)
    for n, line in enumerate(analysis.covariates):
        values[f"x{n}"] = flag(anchors.holds(line.where)) if line.where else anchors.variable(line.variable or "")
        if line.variable and reads_results(study, line.variable):
            values[f"x{n}_ends"] = _ends(anchors.bounds(line.variable))
    values |= index_strata(anchors)
    numbers = {name: sql("CAST(:x AS DOUBLE)", x=value) for name, value in values.items()}
    rows = anchors.select("persons", None, ["person_id", "target", "comparator"], **numbers)
    modelled = [f"x{analysis.covariates.index(line)}" for line in analysis.confounders(study)]
    modelled += [name for name, defines in (("age", analysis.by_age), ("year", analysis.by_date)) if not defines(study)]
    by, most_days = dimensions(statement, study.period), longest_follow_up(statement, analysis.days)
    persons = statement.finish(sql("SELECT * FROM :rows ORDER BY person_id", rows=rows.table))
    concepts = statement.finish(_concepts(statement, analysis, either)) if analysis.all_common else None
    return ArmQueries(analysis, outcomes, by, most_days, statement.local.min_persons, modelled, persons, concepts)


def _ends(value: SqlBounds) -> Sql:
    """0 for a value that is exact or missing."""
    tests = {
        OVER: ":low IS NOT NULL AND :high IS NULL",
        UNDER: ":low IS NULL AND :high IS NOT NULL",
        BETWEEN: ":low < :high",
    }
    return case([(sql(test, low=value.low, high=value.high), ends) for ends, test in tests.items()], 0)


def _treated_to(anchors: Anchors, treatment: OnTreatment) -> Sql:
    statement = anchors.statement

    def last_day(own: str, other: str) -> Sql:
        courses = episodes(statement, statement.events(own), Episodes(gap=treatment.gap))
        covered = sql("COALESCE(days_from(a.start_date, :end), 0)", end=anchors.end_of(courses))
        ends = sql(":covered + :grace", covered=covered, grace=treatment.grace)
        switch = anchors.evaluate(Summary(take="days_to_first", of=other, days=(1, None)))
        return sql("LEAST(:ends, COALESCE(:switch - 1, :ends))", ends=ends, switch=switch)

    in_target = last_day(treatment.target, treatment.comparator)
    return case([(sql("a.target = 1"), in_target)], last_day(treatment.comparator, treatment.target))


def _concepts(statement: Statement, analysis: Compare, persons: Relation) -> Sql:
    """The concepts that define the arms are left out: they would predict the arm perfectly."""
    nodes = reachable(statement.study, analysis.target, analysis.comparator)
    sets = [node for node in nodes if isinstance(node, EventSet)]
    defining = set().union(*(statement.concepts[name].with_codes for events in sets for name in events.concepts))
    return sql(
        """SELECT DISTINCT a.person_id, m.concept FROM :persons a JOIN :records m ON m.person_id = a.person_id
           AND m.start_date >= a.observation_start AND m.start_date < a.start_date
           WHERE m.concept <> 0 AND NOT (:defining)""",
        persons=statement.observed(persons).table,
        records=records(statement, EventSet(table=COMMON_TABLES)).table,
        defining=among(sql("m.concept"), defining),
    )
