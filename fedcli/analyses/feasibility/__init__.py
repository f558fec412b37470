"""`feasibility` at the hub: the eligible, the pace of recruitment, and whether each site could take part."""

from collections.abc import Iterable, Iterator
from functools import cached_property

from fedcli.analyses.base import PooledAnalysis, Readiness
from fedcli.analyses.common.counts import eligible_needed
from fedcli.analyses.feasibility.blocks import feasibility_answer, feasibility_blocks
from fedcli.analyses.feasibility.readiness import FRESH_MONTHS, judge_sites, rules_out, screening_days
from fedcli.analyses.feasibility.rows import counted_only, feasibility_rows
from fedcli.pool.released import Released
from fedcli.report.blocks import Block
from fedcli.rows import Row
from specs.analyses.feasibility import Feasibility, NotAssessed, screening
from specs.analyses.feasibility.cells import SCREENED
from specs.language.dates import add_months
from specs.language.model import Study
from specs.protocol.cells import Cell


def not_assessed(study: Study) -> tuple[NotAssessed, ...]:
    """The lines of a trial's criteria that a study leaves out, wholly or in part."""
    return trial.not_assessed if (trial := screening(study)) else ()


class PooledFeasibility(PooledAnalysis[Feasibility]):
    methods = (
        (
            "newly_eligible_per_month",
            "The pace of newly eligible patients is their count in the past year over the months that the data cover, "
            "with Garwood's Poisson limits, widened by any noise. Months to a target assume that this pace holds.",
        ),
    )
    followed = ("persons",)

    def pool(self, cells: Released) -> Iterable[Row]:
        return feasibility_rows(self.study, self.analysis, cells) if cells.strata() else ()

    @cached_property
    def readiness(self) -> dict[str, Readiness]:
        return judge_sites(self, self.abridged_sites())

    def answer(self) -> str:
        return feasibility_answer(self.found, self.analysis, self.readiness)

    def answer_if_none_can(self) -> str | None:
        declined = all(one.status == "cannot_answer" for one in self.answers)
        ruled_out = declined and all(map(rules_out, self.readiness.values()))
        return "Not feasible: no site has the data that the criteria need." if ruled_out else None

    def blocks(self) -> Iterator[Block]:
        return feasibility_blocks(self, self.readiness)

    def failed_checks(self) -> Iterator[str]:
        if assessed := self.analysis.assessed(self.study):
            yield (
                f"the figures rest on {assessed}. The counts, and what the pace adds to them, are upper bounds; "
                "the months to a target are the fewest possible; and no site passes."
            )

    def label(self, row: Row) -> str | None:
        return self.steps[int(row.stratum["step"]) - 1] if "step" in row.stratum else None

    def trend_name(self, measure: str) -> str:
        assessed = self.analysis.assessed(self.study)
        return f"patients who meet {assessed}" if assessed else "eligible patients"

    @property
    def is_upper_bound(self) -> bool:
        return bool(self.analysis.not_assessed)

    @property
    def target(self) -> int | None:
        return self.analysis.target and eligible_needed(self.analysis.target, self.analysis.enrolling)

    def abridged(self) -> Study | None:
        if self.analysis.count_only:
            return None
        return self.study.replace(analyses=(self.analysis.replace(count_only=True),))

    def abridged_sites(self) -> list[str]:
        return counted_only(self.released())

    def stale_sites(self) -> dict[str, str]:
        fresh = add_months(self.analysis.date_asked, -FRESH_MONTHS)
        return {site: str(day) for site, day in screening_days(self.found).items() if day < fresh}

    @property
    def outcomes(self) -> tuple[str, ...]:
        return (self.analysis.outcome,) if self.analysis.outcome else ()

    def faults_then(self, cells: list[Cell]) -> Iterator[str]:
        """Its cells show neither whether its data reach the screening date, nor who had been eligible before."""
        if not any(cell.quantity == SCREENED.name for cell in cells):
            yield (
                "screens on the date asked for even after its data end, and counts returning patients as newly eligible"
            )

    def wording_then(self) -> dict[str, str]:
        then = {
            r", or the end of a site's data if they end earlier": "",
            r"^Newly eligible means .*": (
                "Newly eligible means eligible on that month's screening day, and on none before it in the past year."
            ),
        }
        if self.study.cohort.sources:
            then[r"^No criterion's window reaches past the screening date\.$"] = ""
        return then
