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
from fedcli.analyses.compare.calibration import calibrated_words, calibration_rows, shortfall
from fedcli.analyses.compare.diagnostic_blocks import diagnostic_blocks
from fedcli.analyses.compare.diagnostics import Diagnostic, judge
from fedcli.analyses.compare.e_values import e_value_rows
from fedcli.analyses.compare.outdated import comparison_faults
from fedcli.analyses.compare.rows import comparison_rows, models, rates_by_arm
from fedcli.analyses.compare.variations import Version, spread_words, variation_blocks
from fedcli.pool.released import Released
from fedcli.report.blocks import Block
from fedcli.report.findings import Findings
from fedcli.rows import Row
from fedcli.stats.effects import effects, hazard_sites, rate_sites
from specs.analyses.compare import Compare
from specs.analyses.compare.variations import MAIN
from specs.language.readback.words import listed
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
            "effective_persons",
            "Persons were weighted by a propensity score fitted at each site, with a robust variance.",
        ),
        (
            "risk_difference",
            "Risks were standardised to the same mix of sites in both arms. The intervals of their difference and "
            "ratio were recovered from theirs (Zou and Donner).",
        ),
        (
            "hazard_ratio",
            "For hazard ratios, the sites that share models each fitted a Cox model and returned its log likelihood on "
            "a fixed grid. The sum of these profiles is that of a Cox model stratified by site.",
        ),
        (
            "calibrated_p",
            "Ratios were calibrated on a normal distribution of systematic error, fitted to the negative controls' "
            "common effects by maximum likelihood (Schuemie and others). Where the controls left that distribution in "
            "doubt it was integrated over, with a flat prior on its mean and a half-Cauchy prior of scale 0.25 on its "
            "standard deviation.",
        ),
        (
            "e_value",
            "E-values are VanderWeele and Ding's, with their conversion to a risk ratio where over 15% of an arm had "
            "the outcome.",
        ),
    )
    partner_measures = followed = ("rate_ratio", "hazard_ratio")

    def pool(self, cells: Released) -> Iterator[Row]:
        found = Findings(self.study, self.answers, comparison_rows(self.study, self.analysis, cells))
        yield from found.rows
        for outcome in self.outcomes:
            yield from calibration_rows(found, outcome)
            yield from e_value_rows(found.within(outcome=outcome))

    @cached_property
    def diagnostics(self) -> list[Diagnostic]:
        return judge(self.analysis, self.rows, self.found.names, self.concepts, lenient=self.first_release)

    def caveats(self, cells: Released) -> Iterator[str]:
        """Only what bears on the overall ratios: Table 1, curves and scores nearly always have hidden cells."""
        overall = [row for row in self.rows if row.pooling == "common" and row.stratum.keys() <= {"outcome"}]
        by_hazard = {row.stratum.get("outcome"): row for row in overall if row.measure == "hazard_ratio"}
        by_rate = [row for row in overall if row.measure == "rate_ratio"]
        for site in cells.sites:
            if (lacking := [row for row in by_rate if site not in (row.sites_used or ())]) or not by_rate:
                which = self._for_outcomes(lacking) * (len(lacking) < len(by_rate))
                yield f"{site} has no counts, or nobody, in one of the arms{which}, so it adds nothing to the ratio."
        for row in by_rate:
            hazard, used = by_hazard.get(row.stratum.get("outcome")), row.sites_used or []
            if hazard and (others := [site for site in used if site not in (hazard.sites_used or ())]):
                sites = ", ".join(others)
                yield f"the hazard ratio leaves out {sites}, which shared no model. The rate ratio does not."
        if unestimated := [row for row in by_rate if row.estimate is None and row.sites_used]:
            yield (
                f"there is no pooled estimate of the rate ratio{self._for_outcomes(unestimated)}: an arm has no cases "
                "while both are followed, or its numbers are hidden or widely rounded and fewer than two sites show "
                "theirs."
            )
        rates = [row for row in self.rows if row.measure == "rate" and row.stratum.keys() <= {"outcome", "arm"}]
        if hidden := [row.site for row in rates if not row.pooling and row.count_low == 0 and row.count_high]:
            sites = ", ".join(dict.fromkeys(hidden))
            yield f"the cases of an arm are hidden at {sites}. They are pooled as ranges, never as 0."
        yield from filter(None, (shortfall(self.found, self.analysis, outcome) for outcome in self.outcomes))

    def _for_outcomes(self, rows: list[Row]) -> str:
        """Rows name their outcome only if there are several."""
        outcomes = [self.found.names.subject(row.stratum["outcome"]) for row in rows if row.stratum]
        return f" for {listed(outcomes)}" if outcomes else ""

    def failed_checks(self) -> list[str]:
        return [f"the {one.name} check failed. {one.text}" for one in self.diagnostics if one.verdict == "failed"]

    def answer(self) -> str:
        sentences = [effect(self.found, self.analysis, self.diagnostics)]
        sentences += [calibrated_words(self.found, outcome) for outcome in self.outcomes]
        sentences += [spread_words(versions[1:], subject) for subject, versions in self._versions()]
        return ". ".join(filter(None, sentences))

    def blocks(self) -> Iterator[Block]:
        yield from diagnostic_blocks(self, self.diagnostics)
        yield from estimate_blocks(self.found, self.analysis, self.diagnostics)
        for subject, versions in self._versions():
            yield from variation_blocks(versions, subject)

    def _versions(self) -> Iterator[tuple[str, list[Version]]]:
        """If it has variations: each outcome's name, with the main result and theirs."""
        main, names = self.analysis, self.found.names
        for outcome in self.outcomes if self.variants else ():
            versions = [self._version(MAIN, "", outcome)]
            for one, kind in zip(main.variations, self.variants, strict=True):
                assert isinstance(kind, PooledComparison)
                versions.append(kind._version(one.name, one.words(names, main), outcome))
            yield names.subject(outcome), versions

    def _version(self, name: str, changes: str, outcome: str) -> Version:
        judged = [one for one in self.diagnostics if outcome in one.outcomes]
        return Version(name, changes, self.found.within(outcome=outcome), judged)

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
        sites = rate_sites(arms) if measure == "rate_ratio" else hazard_sites(models(cells, keys, arms))
        return RunSites(statistic, effects(statistic, *sites), *sites)

    def faults_then(self, cells: list[Cell]) -> Iterator[str]:
        yield from untraced_survivors(self.study, self.outcomes)
        yield from comparison_faults(self.study, self.analysis, cells)

    def wording_then(self) -> dict[str, str]:
        then = {r"^The arms are compared at equal times .*": ""}
        if match := self.analysis.match:  # on every covariate, also one that defines the arms
            terms = [line.words(self.found.names) for line in self.analysis.covariates]
            matched_on = rf"(?<=\(seed {match.seed}\) from: ).*?(?=; and every condition|\. Negative controls|\.$)"
            then[matched_on] = "; ".join([*terms, "calendar year"])
        return then
