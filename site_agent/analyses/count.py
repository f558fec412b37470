"""`count`: the members of the cohort, or their entries."""

from site_agent.analyses.base import SiteAnalysis
from site_agent.analyses.common.at_index import index_tallies
from site_agent.compile.members import is_recurrent, members
from site_agent.compile.tally import Tally
from site_agent.privacy.caps import row_share
from specs.analyses.count import Count
from specs.protocol.quantities import MEMBERS


class SiteCount(SiteAnalysis[Count]):
    cohort_note = None

    def is_cohort_size(self) -> bool:
        return self.analysis.per == "persons" and not self.study.by

    def measure(self) -> list[Tally]:
        most = self.analysis.event_cap
        anchors = members(self.statement, "distinct" if most else "all")
        return index_tallies(anchors, [self.count(MEMBERS, share=row_share(most))], not is_recurrent(self.statement))
