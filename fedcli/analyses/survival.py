"""`survival` at the hub: a pooled curve of cumulative incidence."""

from collections.abc import Iterator
from dataclasses import replace

from fedcli.analyses.base import Decision, PooledAnalysis
from fedcli.analyses.common.curves import CURVE, curve_points, curve_rows, incidence_in_words
from fedcli.analyses.common.decisions import follow_up_lengths
from fedcli.analyses.common.outdated import ignored_losses, untraced_survivors
from fedcli.pool.released import Released
from fedcli.report import numbers
from fedcli.report.blocks import Block, CurvePlot, Series, TableBlock, TableLine
from fedcli.report.forest import mark, overall_and_strata, share_by_site
from fedcli.rows import Row
from specs.analyses.survival import Survival
from specs.protocol.cells import Cell
from specs.protocol.quantities import DEATHS, LOST, MEMBERS


class PooledSurvival(PooledAnalysis[Survival]):
    heading, design = "Cumulative incidence", "cohort"
    followed = (CURVE,)
    more_counts = (DEATHS, LOST)

    def pool(self, cells: Released) -> Iterator[Row]:
        for stratum in cells.strata():
            members = cells.bounds(MEMBERS, stratum)
            yield from curve_rows(self.analysis.at, cells, stratum, members, self.analysis.days[0])
            lost = cells.bounds(LOST, stratum | {"day": str(self.analysis.at[-1])})
            yield from cells.share_rows("lost_early", stratum, lost, members)

    def answer(self) -> str:
        found, analysis = self.found, self.analysis
        subject, rows = f"the cumulative incidence of {found.names.subject(analysis.outcome)}", found.items(CURVE)
        last = analysis.at[-1]
        lead = self.among + self._alive(rows.get(str(last)), last)
        text = incidence_in_words(found, f"{lead}{subject} by day {last:,}", rows.get(str(last)))
        known = [day for day in analysis.at if str(day) in rows and rows[str(day)].estimate is not None]
        if known and known[-1] != last:
            text += "; " + incidence_in_words(found, f"by day {known[-1]:,} it", rows[str(known[-1])])
        return text

    def _alive(self, row: Row | None, day: int) -> str:
        """Where the outcome is any death from the start of follow-up, the rest are the survivors."""
        outcome = self.study.events[self.analysis.outcome]
        any_death = outcome.table == ("death",) and not (outcome.concepts or outcome.where or outcome.shift)
        if not (any_death and self.analysis.days[0] <= 1 and row and row.estimate is not None):
            return ""
        low, high = (None if end is None else 1 - end for end in (row.ci_high, row.ci_low))
        alive = replace(row, estimate=1 - row.estimate, ci_low=low, ci_high=high)
        return numbers.estimate_in_words(f"the share alive on day {day:,}", alive) + "; "

    def blocks(self) -> Iterator[Block]:
        found, analysis, last = self.found, self.analysis, self.analysis.at[-1]
        days = {day: row for day in analysis.at if (row := found.common(CURVE, item=str(day)))}
        if points := curve_points(days, analysis.days[0]):
            yield CurvePlot([Series(points)], "Cumulative incidence, common effect", "share", joined=True)
        lines = [
            TableLine(f"{day:,}", [numbers.count(row), numbers.with_interval(row)], mark(row))
            for day, row in days.items()
        ]
        yield TableBlock(["By day", "Cases", "Incidence (95% CI)"], lines, scale="share")
        yield from overall_and_strata(found, CURVE, ["Cases", "At risk", f"By day {last:,}"], item=str(last))
        yield from share_by_site(found, "lost_early", "Lost to follow-up")

    def follows(self, row: Row) -> bool:
        return row.measure == CURVE and row.stratum == {"day": str(self.analysis.at[-1])}

    @property
    def outcomes(self) -> tuple[str, ...]:
        return (self.analysis.outcome,)

    def decisions(self) -> Iterator[Decision]:
        return follow_up_lengths(self.study, self.analysis.days, at=())

    def faults_then(self, cells: list[Cell]) -> Iterator[str]:
        yield from untraced_survivors(self.study, self.outcomes)
        yield from ignored_losses(cells, curve=True)
