"""`baseline` at the hub: Table 1, or with `top` a ranking of its lines."""

from collections.abc import Iterator

from fedcli.analyses.base import PooledAnalysis, Topics
from fedcli.analyses.common.averages import average_rows, characteristic_unit, mean_label
from fedcli.analyses.common.counts import ranking_answer, ranking_blocks, size_answer
from fedcli.pool.released import Released
from fedcli.report import numbers
from fedcli.report.blocks import Block, TableBlock, TableLine
from fedcli.report.findings import Labels
from fedcli.report.forest import absent_sites
from fedcli.rows import POOLED, Row
from specs.analyses.baseline import Baseline
from specs.language.model import Facts
from specs.protocol.quantities import CASES, MEASURED, MEMBERS


class PooledBaseline(PooledAnalysis[Baseline]):
    heading = "Table 1"
    followed = ("persons",)

    def pool(self, cells: Released) -> Iterator[Row]:
        for stratum in cells.strata():
            members = cells.bounds(MEMBERS, stratum)
            yield from cells.total_rows("persons", stratum, MEMBERS)
            for line in self.analysis.characteristics:
                keys = stratum | {"characteristic": line.name}
                if line.variable:
                    yield from average_rows(self.study, line, cells, keys)
                    yield from cells.rest_rows("missing", keys, cells.bounds(MEASURED, keys), members)
                else:
                    yield from cells.share_rows("share", keys, cells.bounds(CASES, keys), members)

    def answer(self) -> str:
        if self.analysis.top:
            return ranking_answer(self)
        text = size_answer(self.found.row("persons"), self.found.names.members())
        age = self.found.row("mean", item="age")
        if age and age.estimate is not None:
            text += f", with a mean age of {numbers.figure(age.estimate)}"
        return text

    def blocks(self) -> Iterator[Block]:
        found = self.found
        if self.analysis.top:
            yield from ranking_blocks(self, self.analysis.top)
            return
        yield self._table({"All sites": (POOLED, ())} | {site: (site, ()) for site in found.answered}, "")
        if strata := found.strata("persons"):
            yield self._table({", ".join(s): (POOLED, s) for s in strata}, f"By {' and '.join(found.keys)}, pooled")
        yield from absent_sites(found.answers)

    def _table(self, columns: dict[str, tuple[str, Labels]], caption: str) -> TableBlock:
        """Each column is of one site, or of all, in one stratum."""
        found, places = self.found, columns.values()

        def across(measure: str, item: str = "") -> list[Row | None]:
            return [found.row(measure, *place, item) for place in places]

        lines = [TableLine("Persons", list(map(numbers.count, across("persons"))))]
        for line in self.analysis.characteristics:
            if line.where == Facts(sex=("female",)) and "sex" in found.keys and any(stratum for _, stratum in places):
                continue
            if line.where:
                lines.append(TableLine(line.name, list(map(numbers.point, across("share", line.name)))))
                continue
            mean = found.row("mean", item=line.name)
            cells = map(numbers.mean_and_sd, across("mean", line.name), across("sd", line.name))
            lines.append(TableLine(mean_label(line.name, self.unit(mean) if mean else None), list(cells)))
            if line.variable != "age":
                lines.append(TableLine("  missing", list(map(numbers.point, across("missing", line.name)))))
        return TableBlock(["", *columns], lines, caption)

    @property
    def title(self) -> str:
        name = self.analysis.label
        return "Commonest" + f": {name}" * (name not in ("top", "baseline")) if self.analysis.top else super().title

    def unit(self, row: Row) -> str | None:
        return characteristic_unit(self.study, self.analysis.characteristics, row)

    def topics(self) -> Topics:
        """A ranking is about its lines, and Table 1 is not."""
        return super().topics() if self.analysis.top else Topics()
