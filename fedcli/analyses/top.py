"""`top` at the hub: the sites' lists, merged and ranked."""

import re
from collections.abc import Iterator

from fedcli.analyses.base import PooledAnalysis
from fedcli.analyses.common.counts import listed_counts, ranking_answer, ranking_blocks
from fedcli.pool.released import Released, Stratum
from fedcli.report.blocks import Block
from fedcli.rows import Row
from specs.analyses.top import Top
from specs.protocol.quantities import LISTED, MEMBERS

_UNLISTED = "a row that a site did not list is pooled as a range up to that site's limit, never as 0."


class PooledTop(PooledAnalysis[Top]):
    heading = "Commonest"

    def pool(self, cells: Released) -> Iterator[Row]:
        for stratum in cells.strata():
            yield from self._rows(cells, stratum)

    def _rows(self, cells: Released, stratum: Stratum) -> Iterator[Row]:
        key = "sequence" if self.analysis.of in self.study.variables else "concept"
        members = cells.bounds(MEMBERS, stratum)
        listed = {label: listed_counts(cells, stratum, {key: label}) for label in cells.labels(LISTED, stratum, key)}

        def rank(label: str) -> tuple[float, int, str]:
            id_ = int(label) if re.fullmatch(r"-?[0-9]{1,19}", label) else 0
            return -sum(count.least for count in listed[label].values()), id_, label

        for label in sorted(listed, key=rank)[: self.analysis.limit]:
            counts = {site: listed[label][site] for site in members if site in listed[label]}
            if any(count.hidden for count in counts.values()):
                cells.notes.append(_UNLISTED)
            yield from cells.share_rows("share", stratum | {key: label}, counts, members)

    def answer(self) -> str:
        return ranking_answer(self)

    def blocks(self) -> Iterator[Block]:
        return ranking_blocks(self, self.analysis.limit)
