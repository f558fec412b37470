"""`count`: the members of the cohort, or their entries."""

from site_agent.analyses.base import SiteAnalysis
from site_agent.analyses.common.at_index import index_tallies, with_overall
from site_agent.compile.members import is_recurrent, members
from site_agent.compile.strata import captured_days, chosen_by_entry, dimensions, passed_through
from site_agent.compile.tally import Tally
from site_agent.privacy.caps import row_share
from site_agent.privacy.tables import Table
from specs.analyses.count import Count
from specs.protocol.quantities import MEMBERS


class SiteCount(SiteAnalysis[Count]):
    cohort_note, has_noisy_lane = None, True

    def is_cohort_size(self) -> bool:
        return self.analysis.per == "persons" and not self.study.by

    def measure(self) -> list[Tally]:
        return self._tallies(Table())

    def measure_for_noise(self) -> list[Tally]:
        statement, spread = self.statement, 1
        if is_recurrent(statement) and not self.analysis.event_cap:  # a person counts in each stratum that they enter
            strata = list(zip(self.study.by, dimensions(statement, self.study.period), strict=True))
            spread = chosen_by_entry(strata) * passed_through(strata, captured_days(statement, None))
        return with_overall(self._tallies(Table(spread, adds_up=spread == 1)))

    def _tallies(self, table: Table) -> list[Tally]:
        most = self.analysis.event_cap
        anchors, count = (
            members(self.statement, "distinct" if most else "all"),
            self.count(MEMBERS, None, row_share(most), table=table),
        )
        return index_tallies(anchors, [count], not is_recurrent(self.statement))
