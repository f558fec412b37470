"""`baseline`: each line of Table 1, at the members' first entries."""

from site_agent.analyses.base import SiteAnalysis
from site_agent.analyses.common.at_index import centred_moments, index_tallies, moments, with_overall
from site_agent.compile.gaps.gap import Gap, tolerating_unknown
from site_agent.compile.members import members
from site_agent.compile.tally import Tally
from site_agent.warehouse.sql import column, flag, sql
from specs.analyses.baseline import Baseline
from specs.language.model import Node
from specs.language.structure import reads_results
from specs.protocol.quantities import CASES, MEMBERS, OPEN_ENDED


class SiteBaseline(SiteAnalysis[Baseline]):
    has_noisy_lane = True

    def demographics(self) -> list[str]:
        return ["sex"]

    def revise(self, node: Node, gaps: list[Gap]) -> list[Gap]:
        return tolerating_unknown(gaps) if node is self.analysis and self.analysis.top else gaps

    def measure(self) -> list[Tally]:
        return self._tallies(noisy=False)

    def measure_for_noise(self) -> list[Tally]:
        return with_overall(self._tallies(noisy=True))

    def _tallies(self, noisy: bool) -> list[Tally]:
        anchors, counts, values = members(self.statement, "first"), [self.count(MEMBERS)], {}
        for n, line in enumerate(self.analysis.characteristics):
            name = f"x{n}"
            if line.where:
                values[name] = flag(anchors.holds(line.where))
                counts.append(self.count(CASES, sql(":x = 1", x=column(name)), characteristic=line.name))
            elif line.variable and line.limits:
                values[name] = anchors.variable(line.variable)
                own = (centred_moments if noisy else moments)(self, name, line.limits, characteristic=line.name)
                counts += own
                if reads_results(self.study, line.variable):
                    values[f"{name}_open"] = flag(anchors.bounds(line.variable).is_open)
                    is_open, table = sql(f"{name}_open = 1"), own[0].table.secondary()
                    counts.append(self.count(OPEN_ENDED, is_open, table=table, characteristic=line.name))
        return index_tallies(anchors, counts, True, None, ["person_id"], **values)
