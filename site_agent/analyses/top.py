"""`top`: the persons with each concept near the index date, or with each sequence."""

from dataclasses import replace

from site_agent.analyses.base import SiteAnalysis
from site_agent.analyses.common.at_index import index_tallies, with_overall
from site_agent.compile.gaps.fields import of_field
from site_agent.compile.members import members
from site_agent.compile.nearby import same_key, sequence_label
from site_agent.compile.tally import Listing, Tally
from site_agent.privacy.tables import Table
from site_agent.warehouse.sql import column
from specs.analyses.top import Top
from specs.language import model
from specs.protocol.quantities import LISTED, MEMBERS

_LISTED = 1000  # overall: more than a `top` shows, since sites rank differently
_SPARE_ROWS = 5  # the fewest beyond the `limit` that may be listed with noise


class SiteTop(SiteAnalysis[Top]):
    has_noisy_lane = True

    def listing(self) -> str:
        return f"in each stratum up to {self.analysis.limit} concepts or sequences that are not hidden"

    def obstacles(self) -> list[str | None]:
        emptiness, name = self.availability.emptiness, self.analysis.of
        if name in self.study.variables:
            return [emptiness.missing(name, self.study.cohort)]
        return [emptiness.unavailable(name), of_field(self.statement, self.analysis.field, self.study.events[name])]

    def measure_for_noise(self) -> list[Tally]:
        """A person has one sequence, but any number of concepts. Each row of those that may be listed adds to Δ²."""
        limit, tallies = self.analysis.limit, self.measure()
        spread = 1 if self.analysis.of in self.study.variables else limit + max(limit // 2, _SPARE_ROWS) + 1
        lists = [replace(one, counts=[self.count(LISTED, table=Table(spread))]) for one in tallies if one.listing]
        return with_overall([one for one in tallies if not one.listing]) + lists

    def measure(self) -> list[Tally]:
        statement, analysis, anchors = self.statement, self.analysis, members(self.statement, "first")
        sequence, most = self.study.variables.get(analysis.of), analysis.limit * 2  # in a stratum
        if isinstance(sequence, model.Sequence):
            tallies = index_tallies(anchors, [self.count(MEMBERS)], True, x=anchors.evaluate(sequence))
            rows, listing = tallies[0].rows, Listing("sequence", "x", lambda text: sequence_label(sequence, text), most)
        else:
            search = anchors.search(analysis)
            tallies = index_tallies(anchors, [self.count(MEMBERS)], True, keep=search.key)
            rows = statement.make(
                "listed",
                "SELECT :all, m.x FROM :members a JOIN :near m ON :same WHERE m.x <> 0",
                all=tallies[0].rows.select("a"),
                members=tallies[0].rows,
                near=search.matches(statement.events(analysis.of), x=column(analysis.field, "m")),
                same=same_key(search.key, "m"),
            )
            listing = Listing("concept", "x", str, most)
        listings = zip(tallies, (replace(listing, most=_LISTED), listing), strict=False)
        return tallies + [replace(tally, rows=rows, one_each=False, listing=one) for tally, one in listings]
