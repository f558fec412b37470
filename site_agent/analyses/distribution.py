"""`distribution`: the moments and the histogram of a variable."""

from collections.abc import Iterator

from site_agent.analyses.base import SiteAnalysis
from site_agent.analyses.common.at_index import index_tallies, moments
from site_agent.compile.members import members
from site_agent.compile.strata import settled_band
from site_agent.compile.tally import Tally
from site_agent.privacy.caps import row_share
from site_agent.warehouse.sql import flag, sql
from specs.analyses.distribution import UNBINNED, Distribution
from specs.language.labels import bin_labels
from specs.language.structure import reads_results
from specs.protocol.quantities import BINNED, MEMBERS, OPEN_ENDED


class SiteDistribution(SiteAnalysis[Distribution]):
    def obstacles(self) -> Iterator[str | None]:
        yield self.availability.emptiness.missing(self.analysis.variable, self.study.cohort)

    def measure(self) -> list[Tally]:
        analysis, cuts, share = self.analysis, self.analysis.cuts, row_share(self.analysis.event_cap)
        assert cuts and analysis.limits
        anchors = members(self.statement, "distinct" if share else "first")
        value = anchors.bounds(analysis.variable)
        counts = [self.count(MEMBERS, share=share), *moments(self, "x", analysis.limits)]
        counts += [self.count(BINNED, sql("bin = :n", n=n), share, label) for n, label in enumerate(bin_labels(cuts))]
        if reads_results(self.study, analysis.variable):
            counts.append(self.count(OPEN_ENDED, sql("x_open = 1"), share))
            counts.append(self.count(UNBINNED, sql("x IS NOT NULL AND bin > :last", last=len(cuts)), share))
        values = {"x": value.typical, "x_open": flag(value.is_open), "bin": settled_band(value, cuts)}
        return index_tallies(anchors, counts, not share, None, ["person_id"], **values)
