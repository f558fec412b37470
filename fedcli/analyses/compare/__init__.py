"""`compare` at the hub: the ratio of two arms, with the diagnostics that say whether to trust it."""

from collections.abc import Iterator
from functools import cached_property

from fedcli.analyses.base import Decision, Topics
from fedcli.analyses.common.averages import characteristic_unit
from fedcli.analyses.common.decisions import follow_up_lengths
from fedcli.analyses.common.joinable import Joinable, RunSites
from fedcli.analyses.common.outdated import untraced_survivors
from fedcli.analyses.compare.answer import effect, shown_ratios
from fedcli.analyses.compare.blocks import estimate_blocks
from fedcli.analyses.compare.caveats import comparison_caveats
from fedcli.analyses.compare.diagnostic_blocks import diagnostic_blocks
from fedcli.analyses.compare.diagnostics import Diagnostic, judge
from fedcli.analyses.compare.outdated import comparison_faults
from fedcli.analyses.compare.rows import comparison_rows, models, rates_by_arm
from fedcli.pool.released import Released
from fedcli.report.blocks import Block
from fedcli.rows import Row
from fedcli.stats.cox import CoxLikelihood
from fedcli.stats.effects import hazard_evidence, hazard_ratios, rate_evidence, rate_ratios
from fedcli.stats.rate_ratio import RateRatioLikelihood
from specs.analyses.common.characteristics import characteristic_text
from specs.analyses.compare import Compare
from specs.protocol.cells import Cell


class PooledComparison(Joinable[Compare]):
    member_groups = ("outcome", "arm", "stage")
    heading, design, shared_model = "Comparison", "comparative cohort", "Cox model"
    methods = (
        (
            "rate_ratio",
            "Rate ratios were stratified by site. Cases were weighted so that both arms had the same number at risk on "
            "each day since index, except beside a hazard ratio by intention to treat on public data.",
        ),
        (
            "hazard_ratio",
            "For hazard ratios, the sites that share models each fitted a Cox model and returned its log likelihood on "
            "a fixed grid. The sum of these profiles is that of a Cox model stratified by site.",
        ),
    )
    partner_measures = followed = ("rate_ratio", "hazard_ratio")

    def pool(self, cells: Released) -> Iterator[Row]:
        return comparison_rows(self.study, self.analysis, cells)

    @cached_property
    def diagnostics(self) -> list[Diagnostic]:
        return judge(self.analysis, self.rows, self.found.names, self.concepts, lenient=self.first_release)

    def caveats(self, cells: Released) -> Iterator[str]:
        return comparison_caveats(cells, self.rows, self.found.names)

    def failed_checks(self) -> list[str]:
        return [f"the {one.name} check failed. {one.text}" for one in self.diagnostics if one.verdict == "failed"]

    def answer(self) -> str:
        return effect(self.found, self.analysis, self.diagnostics)

    def blocks(self) -> Iterator[Block]:
        yield from diagnostic_blocks(self, self.diagnostics)
        yield from estimate_blocks(self.found, self.analysis, self.diagnostics)

    def unit(self, row: Row) -> str | None:
        return super().unit(row) or characteristic_unit(self.study, self.analysis.covariates, row)

    def label(self, row: Row) -> str | None:
        """Its concept, its step of an arm's attrition, or else its arm."""
        keys, analysis, names = row.stratum, self.analysis, self.found.names
        if "step" in keys:
            return analysis.arm_steps(names, keys.get("outcome", analysis.outcome[0]))[int(keys["step"]) - 1]
        return analysis.arm_names(names)[keys["arm"]] if "arm" in keys and "concept" not in keys else super().label(row)

    def follows(self, row: Row) -> bool:
        overall = row.measure in self.followed and row.stratum.keys() <= {"outcome"}
        return overall and row.measure in shown_ratios(self.found.within(**row.stratum))

    @property
    def outcomes(self) -> tuple[str, ...]:
        return self.analysis.outcome

    def topics(self) -> Topics:
        return Topics(self.outcomes, exposures=(self.analysis.target, self.analysis.comparator))

    def decisions(self) -> Iterator[Decision]:
        return follow_up_lengths(self.study, self.analysis.days, at=())

    def run_sites(self, cells: Released, measure: str, outcome: str) -> RunSites:
        keys = {"outcome": outcome}
        statistic, arms = cells.statistic(measure, keys if len(self.outcomes) > 1 else {}), rates_by_arm(cells, keys)
        if measure == "rate_ratio":
            rows, evidence = rate_ratios(statistic, arms), {site: rate_evidence(part) for site, part in arms.items()}
            return RunSites(statistic, rows, evidence, lambda on: RateRatioLikelihood([arms[site] for site in on]))
        fits = models(cells, keys, arms)
        rows, evidence = hazard_ratios(statistic, fits), {site: hazard_evidence(fit) for site, fit in fits.items()}
        return RunSites(statistic, rows, evidence, lambda on: CoxLikelihood([fits[site].profile for site in on]))

    def faults_then(self, cells: list[Cell]) -> Iterator[str]:
        yield from untraced_survivors(self.study, self.outcomes)
        yield from comparison_faults(self.study, self.analysis, cells)

    def wording_then(self) -> dict[str, str]:
        then = {r"^The arms are compared at equal times .*": ""}
        if match := self.analysis.match:  # on every covariate, also one that defines the arms
            terms = [characteristic_text(self.found.names, line) for line in self.analysis.covariates]
            matched_on = rf"(?<=\(seed {match.seed}\) from: ).*?(?=; and every condition|\. Negative controls|\.$)"
            then[matched_on] = "; ".join([*terms, "calendar year"])
        return then
