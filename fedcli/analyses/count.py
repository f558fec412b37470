"""`count` at the hub: the sites' totals, added up."""

from collections.abc import Iterator

from fedcli.analyses.base import PooledAnalysis
from fedcli.analyses.common.counts import size_answer
from fedcli.pool.released import Released
from fedcli.report import numbers
from fedcli.report.blocks import Block
from fedcli.report.forest import overall_and_strata
from fedcli.rows import Row
from specs.analyses.count import Count
from specs.protocol.quantities import MEMBERS


class PooledCount(PooledAnalysis[Count]):
    def pool(self, cells: Released) -> Iterator[Row]:
        for stratum in cells.strata():
            yield from cells.total_rows(self.analysis.per, stratum, MEMBERS)

    def answer(self) -> str:
        if (row := self.found.row(self.analysis.per)) and self.is_capped(MEMBERS):
            cut = f"sites count no more than {self.analysis.cap:,} of one person, and a higher `cap` counts the rest"
            return f"at least {row.count_low:,} entries meet the definition: {cut}"
        return size_answer(row, "entries" if self.analysis.per == "events" else "persons")

    def blocks(self) -> Iterator[Block]:
        per = self.analysis.per
        return overall_and_strata(self.found, per, [per.title()], lambda row: [numbers.count(row)])

    @property
    def followed(self) -> tuple[str, ...]:
        return (self.analysis.per,)
