"""`distribution`: the moments and the histogram of a variable."""

from collections.abc import Iterator

from site_agent.analyses.base import SiteAnalysis
from site_agent.analyses.common.at_index import centred_moments, first_entries, index_tallies, moments, with_overall
from site_agent.compile.members import members
from site_agent.compile.strata import settled_band
from site_agent.compile.tally import Tally
from site_agent.privacy.caps import row_share
from site_agent.privacy.tables import Table
from site_agent.warehouse.sql import flag, sql
from specs.analyses.distribution import UNBINNED, Distribution
from specs.language.labels import bin_labels
from specs.language.structure import reads_results
from specs.protocol.quantities import BINNED, MEMBERS, OPEN_ENDED

_BINS_FINER = 50  # the noise of every bin adds up in a quartile


class SiteDistribution(SiteAnalysis[Distribution]):
    has_noisy_lane = True

    def obstacles(self) -> Iterator[str | None]:
        yield self.availability.emptiness.missing(self.analysis.variable, self.study.cohort)

    def measure(self) -> list[Tally]:
        return self._tallies(noisy=False)

    def measure_for_noise(self) -> list[Tally]:
        tallies = self._tallies(noisy=True)
        if not self.analysis.event_cap:
            return with_overall(tallies)
        return first_entries(self, with_overall(tallies, cuts=False), tallies[0].counts[0].table)

    def _tallies(self, noisy: bool) -> list[Tally]:
        analysis, cuts, share = self.analysis, self.analysis.cuts, row_share(self.analysis.event_cap)
        assert cuts and analysis.limits
        anchors = members(self.statement, "distinct" if share else "first")
        value = anchors.bounds(analysis.variable)
        own = (centred_moments if noisy else moments)(self, "x", analysis.limits)
        counts, bins = [self.count(MEMBERS, share=share), *own], Table(like=own[0].table, finer=_BINS_FINER)
        for n, label in enumerate(bin_labels(cuts)):
            counts.append(self.count(BINNED, sql("bin = :n", n=n), share, label, table=bins))
        if reads_results(self.study, analysis.variable):
            counts.append(self.count(OPEN_ENDED, sql("x_open = 1"), share, table=own[0].table.secondary()))
            counts.append(self.count(UNBINNED, sql("x IS NOT NULL AND bin > :last", last=len(cuts)), share, table=bins))
        values = {"x": value.typical, "x_open": flag(value.is_open), "bin": settled_band(value, cuts)}
        return index_tallies(anchors, counts, not share, None, ["person_id", "start_date", "end_date"], **values)
