"""`compare`: fetches a row for each person in either arm, and fits the comparison in the agent."""

from collections.abc import Iterator

import pyarrow as pa

from site_agent.analyses.base import OwnQueries, SiteAnalysis
from site_agent.analyses.common.follow_up import DEATH_UNSEEN
from site_agent.analyses.compare.arms import COMMON_TABLES, arms
from site_agent.privacy.gate import Exact, Ranking
from specs.analyses.compare import Compare


class SiteCompare(SiteAnalysis[Compare]):
    without_deaths = DEATH_UNSEEN
    cohort_note = "This is the cohort before its arms are chosen and matched."

    def tables(self) -> list[tuple[str, str]]:
        return [(table, "`all_common`") for table in COMMON_TABLES if self.analysis.all_common]

    def demographics(self) -> list[str]:
        return ["sex"]

    def listing(self) -> str | None:
        weights = (
            "for each arm, rounded sums of weights over its persons, its cases by each day and each line of Table 1, "
            "and one rounded figure for the largest standardised difference"
        )
        concepts = "for each arm and stage, common conditions and drugs that are not hidden"
        return "; ".join([weights] * bool(self.analysis.weight) + [concepts] * self.analysis.all_common)

    def obstacles(self) -> Iterator[str | None]:
        analysis, emptiness = self.analysis, self.availability.emptiness
        forced = (emptiness.forced(arm, self.study.cohort) for arm in (analysis.target, analysis.comparator))
        yield from (arm.reason for arm in forced if arm and not arm.holds)
        yield from map(emptiness.unavailable, analysis.outcome)
        if treatment := analysis.on_treatment:
            yield from map(emptiness.unavailable, (treatment.target, treatment.comparator))

    def measure(self) -> Iterator[OwnQueries]:
        controls = (name for name in self.analysis.negative_controls if not self.availability.left_out(name))
        plan = arms(self.statement, self.analysis, [*self.analysis.outcome, *controls])

        def read(found: list[pa.Table], capped: bool) -> Iterator[Exact | Ranking]:
            from site_agent.analyses.compare.cells import Comparison  # scikit-learn is slow to import

            return Comparison(plan, found[0], found[1] if plan.concepts else None, capped).cells()

        yield OwnQueries([plan.persons, plan.concepts] if plan.concepts else [plan.persons], plan.cells, read)
