"""What is said about one result, from which every format is made."""

from dataclasses import replace
from functools import cached_property

from fedcli.analyses.base import PooledAnalysis, Readiness, kind_named
from fedcli.answers import site_warnings, with_noise
from fedcli.lints import lint
from fedcli.lints.variants import said_once
from fedcli.outdated import kept_figures
from fedcli.outdated.reading import reading_then
from fedcli.report.caveats import caveats
from fedcli.report.covered import covered, data_ends
from fedcli.report.findings import Findings
from fedcli.result import Result
from fedcli.rows import Row
from specs.language.model import Analysis, Groups, Study
from specs.language.readback import Reading, read_back
from specs.language.readback.words import capital, listed
from specs.language.structure import attrition_steps, cohort_analysis

_MOST_NAMED = 3  # sites in a headline, where the question chose them


class Report:
    """Make one for each result that is shown, and pass it on: it judges and words everything only once."""

    def __init__(self, result: Result) -> None:
        self.result = result
        self.reading = reading_then(result.study) if result.first_release else read_back(result.study)
        self.steps = _step_titles(result.study, self.reading)
        self.with_variants = {
            one.label: kind_named(one.kind)(
                result.study, one, result.answers, self._rows(one.label), self.steps, result.first_release
            )
            for one in result.study.analyses
        }
        self.analyses = {
            main.label: replace(
                self.with_variants[main.label], variants=[self.with_variants[one.label] for one in main.variants()]
            )
            for main in result.study.main_analyses
        }

    def _rows(self, analysis: str) -> list[Row]:
        return [row for row in self.result.estimates if row.analysis == analysis]

    @property
    def _is_coarse(self) -> bool:
        return self.result.origin.precision == "coarse" and bool(with_noise(self.result.answers))

    def findings(self, part: str) -> Findings:
        """Of the attrition or the data checks. An analysis has its own."""
        return Findings(self.result.study, self.result.answers, self._rows(part))

    @cached_property
    def headlines(self) -> list[str]:
        """The answer to each analysis, in one sentence."""
        asked, kinds = len(self.result.answers), self.analyses
        if not (answered := [answer.name for answer in self.result.answers if answer.status == "ok"]):
            findings = [text for kind in kinds.values() if (text := kind.answer_if_none_can())]
            if not findings and (held := self.result.held):
                return [f"There is no result yet: the study waits for approval at {listed(held)}."]
            return findings or ["No site answered, so there is no result."]
        by_name = len(answered) <= (_MOST_NAMED if self.result.origin.sites else 1)
        where = f"at {listed(answered)}" if by_name else f"across {len(answered)} sites"
        if 1 < len(answered) < asked:
            where = f"across only {len(answered)} of {asked} sites"
        elif len(answered) < asked:
            where += f" alone (1 of {asked} sites)"
        if self._is_coarse:
            where = f"in a coarse trial run {where}"
        said = {name: capital(f"{where}, {_dated(kind)}.{_by_group(kind)}") for name, kind in kinds.items()}
        return [f"[{name}] " * (len(kinds) > 1) + text for name, text in said.items()]

    @cached_property
    def warnings(self) -> list[str]:
        """Those about this run come first, then those about its plan, and last the caveats that every run has."""
        run = self.result
        of_the_run = [*kept_figures(run.study, run.answers), *run.origin.changes, *filter(None, [run.not_kept])]
        of_the_run += data_ends(run.study, run.answers)
        if run.origin.sites:
            of_the_run.insert(0, run.origin.sites.words)
        if self._is_coarse:
            of_the_run.insert(0, f"This trial run has extra noise. For the answer, run: fed rerun {run.run_id}")
        of_the_plan = [*lint(run.study), *run.choices, *([run.trace.summary()] if run.trace else [])]
        kinds = {} if run.first_release else self.analyses  # that version stored its failed checks with the run
        failed = [f"In '{name}', {check}" for name, kind in kinds.items() for check in kind.failed_checks()]
        of_the_pooling = said_once(run.study, run.pooling_warnings)
        standing = caveats(run.answers, run.demo)
        return [*of_the_run, *site_warnings(run.answers), *failed, *of_the_pooling, *of_the_plan, *standing]

    @property
    def readiness(self) -> dict[str, Readiness]:
        return {site: one for kind in self.analyses.values() for site, one in kind.readiness.items()}

    def stale_sites(self) -> dict[str, str]:
        return {site: day for kind in self.analyses.values() for site, day in kind.stale_sites().items()}

    def unit_and_label(self, row: Row) -> dict[str, str | None]:
        if kind := self.with_variants.get(row.analysis):
            return {"unit": kind.unit(row), "label": kind.label(row)}
        return {"unit": None, "label": self.steps[int(row.stratum["step"]) - 1] if "step" in row.stratum else None}


def _by_group(kind: PooledAnalysis[Analysis]) -> str:
    """Where a study sets a few groups side by side, their figures are its answer."""
    by = kind.study.by
    if not (len(by) == len(kind.followed) == 1 and isinstance(by[0], Groups) and len(by[0].groups) <= _MOST_NAMED):
        return ""
    key, found = by[0].name, {}
    for row in sorted(kind.rows, key=lambda row: row.pooling == "random"):  # as in the headline
        whole = replace(row, stratum={name: label for name, label in row.stratum.items() if name != key})
        if row.pooling and kind.follows(whole) and (row.pooling == "common" or row.estimate is not None):
            found[row.stratum.get(key)] = kind.trend_text(row)
    figures = "; ".join(f"{label}, {found[label]}" for label in by[0].groups if label in found)
    return f" By {key}: {figures}." if figures else ""


def _dated(kind: PooledAnalysis[Analysis]) -> str:
    """The answer, claiming no more of its period than the data cover. An analysis of calendar time names its own."""
    if not (period := kind.period):
        return kind.answer()
    span = covered(period, kind.answers)
    lead = "" if span.is_whole or kind.names_period else f"with data {span.words}, "
    return lead + kind.answer() + span.sites


def _step_titles(study: Study, reading: Reading) -> list[str]:
    """A trial's criteria go by the team's own words. The reading gives their meanings, under the same numbers."""
    if not cohort_analysis(study):
        return reading.steps
    steps = zip(attrition_steps(study), reading.steps, strict=True)
    return [meaning if isinstance(step, str) else step.name or meaning for step, meaning in steps]
