from specs.analyses.toy import KNOWN

from site_agent.analyses.base import SiteAnalysis
from site_agent.analyses.common.at_index import index_tallies
from site_agent.compile.members import members
from site_agent.warehouse.sql import flag, sql
from specs.language.model import Has, Quantity
from specs.protocol.quantities import MEMBERS


class SiteToy(SiteAnalysis):
    def measure(self):
        anchors = members(self.statement, "first")
        known = anchors.holds(Has(has=self.analysis.history, days=(None, 0)))
        if self.analysis.slip == "table":
            known = sql("a.person_id IN (SELECT person_id FROM drug_exposure)")
        quantity = Quantity("undeclared") if self.analysis.slip == "cell" else KNOWN
        counts = [self.count(MEMBERS), self.count(quantity, sql("known = 1"))]
        return index_tallies(anchors, counts, True, known=flag(known))
