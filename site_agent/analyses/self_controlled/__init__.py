"""`self_controlled`: fetches each case's time, outcomes and exposures, and fits the case series in the agent."""

from collections.abc import Iterator

import pyarrow as pa

from site_agent.analyses.base import UNROUNDED, OwnQueries, SiteAnalysis
from site_agent.analyses.self_controlled.queries import case_queries
from site_agent.compile.gaps.gap import Gap
from site_agent.compile.strata import dimensions
from site_agent.compile.tally import count_strata
from site_agent.privacy.gate import Exact
from site_agent.warehouse.mapping_report import INFERRED
from specs.analyses.self_controlled import SelfControlled


class SiteSelfControlled(SiteAnalysis[SelfControlled]):
    without_deaths = "a case's observation does not end at death"
    with_inferred_periods = Gap(f"{INFERRED}, so outcomes decide which days are seen", "Its staff can map enrolment.")
    cohort_note = "This is the whole cohort. Only its cases are analysed."

    def demographics(self) -> list[str]:
        return ["age"] if self.analysis.age else []

    def gaps(self) -> list[Gap]:
        return super().gaps() + self.availability.of_persons(self.demographics())

    def listing(self) -> str:
        return f"for each window, its rounded odds or its unrounded rate ratio, each with its variance. {UNROUNDED}"

    def measure(self) -> Iterator[OwnQueries]:
        by, fewest = dimensions(self.statement, self.study.period), self.statement.local.min_persons

        def read(found: list[pa.Table], capped: bool) -> Iterator[Exact]:
            from site_agent.analyses.self_controlled.cells import series_cells  # SciPy is slow to import
            from site_agent.analyses.self_controlled.series import cases_of

            return series_cells(self.analysis, cases_of(*found), by, fewest)

        cells = 2 + self.analysis.least_cells * (1 + count_strata(by) * bool(by))
        yield OwnQueries(case_queries(self.statement, self.analysis), cells, read)
