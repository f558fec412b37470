"""`self_controlled` at the hub: each window's rate ratio, after the diagnostics that say whether to trust it."""

from collections.abc import Iterator
from functools import cached_property

from fedcli.analyses.base import PooledAnalysis, Topics
from fedcli.analyses.self_controlled.diagnostics import Check, judge
from fedcli.analyses.self_controlled.rows import series_rows, window_cases
from fedcli.pool import caveats
from fedcli.pool.released import Released
from fedcli.report import numbers
from fedcli.report.blocks import Block, Glossary, Paragraph, TableBlock, TableLine, aside
from fedcli.report.forest import by_site, by_stratum, mark
from fedcli.rows import Row
from specs.analyses.self_controlled import IN_WINDOW, SelfControlled
from specs.language.readback.words import capital, listed

_COLUMNS = ["In the window", "In control time", "Rate ratio (95% CI)"]


class PooledSelfControlled(PooledAnalysis[SelfControlled]):
    heading, design = "Self-controlled", "self-controlled"
    methods = (
        (
            "rate_ratio",
            "Each site fitted a Poisson model conditional on each case's number of outcomes. A site with too few cases "
            "in a window, and any subgroup at a site that rounds, was pooled by the binomial likelihood of its bounded "
            "counts, given the odds that the window's length and any terms for age and season account for.",
        ),
    )

    def pool(self, cells: Released) -> Iterator[Row]:
        return series_rows(self.analysis, cells)

    @cached_property
    def diagnostics(self) -> list[Check]:
        return judge(self.analysis, self.found)

    def caveats(self, cells: Released) -> Iterator[str]:
        """Only what bears on the risk windows: the others nearly always have hidden counts."""
        yield from caveats.absent_strata(cells)
        told: dict[tuple[str, str], list[str]] = {}
        for span in self.analysis.risk_windows:
            for site, one in window_cases(cells, IN_WINDOW.at(span.label)).items():
                if one.odds:
                    why = "too few cases for a ratio of its own. Its counts are pooled, a hidden one as a range"
                elif not (one.inside.low or one.outside.low):
                    why = "too few cases with both time in the window and control time, and adds nothing"
                elif not one.ratio:
                    why = "a model that cannot tell the window from its other terms, and is left out. Try fewer terms"
                else:
                    continue
                told.setdefault((site, why), []).append(span.label)
        yield from (f"for {listed(spans)}, {site} has {why}." for (site, why), spans in told.items())
        sites = window_cases(cells, IN_WINDOW.at(self.analysis.risk_windows[0].label)).values()
        hides = [one.inside.hidden or one.outside.hidden for one in sites if one.ratio or one.odds]
        if sum(hides) > len(hides) / 2 and (row := self.found.row("rate_ratio")) and row.estimate is not None:
            yield "most sites hide a count, so the estimate leans towards the few that show theirs. Trust its interval."
        ratios = [row for row in self.rows if row.measure == "rate_ratio" and "window" not in row.stratum]
        yield from caveats.heterogeneous(ratios, ["rate_ratio"])
        if self.study.by and any(row.pooling == "common" and row.stratum and row.estimate is None for row in ratios):
            yield "some subgroups have too few cases in the window for a pooled estimate."

    def failed_checks(self) -> list[str]:
        return [f"the {one.name} check failed. {one.text}" for one in self.diagnostics if one.verdict == "failed"]

    def answer(self) -> str:
        analysis, found = self.analysis, self.found
        subject = (
            f"{self.among}the self-controlled rate ratio of {found.names.subject(analysis.outcome)} on "
            f"{analysis.risk_windows[0].label} after {found.names.subject(analysis.exposure)}"
        )
        row = found.row("rate_ratio")
        if row and row.estimate is not None:
            used = len(row.sites_used or ())
            fewer = f" at the {used} with enough cases to use" * (used < len(found.answered))
            text = f"{subject} is {numbers.amount(row.estimate, 'ratio')}{numbers.interval_in_words(row)}{fewer}."
        elif limits := row and numbers.limits_alone(row, " to "):
            text = f"{subject} has no estimate, because too few sites show their cases; its 95% CI is {limits}."
        else:
            text = f"{subject} cannot be estimated: no site has enough cases to tell the window from control time."
            return text.removesuffix(".")
        doubts = [
            f"The {one.name} diagnostic failed: {one.text}" for one in self.diagnostics if one.verdict == "failed"
        ]
        if unknown := [one.name for one in self.diagnostics if one.verdict == "unknown"]:
            doubts.append(f"The {listed(unknown)} diagnostic{'s' * (len(unknown) > 1)} could not be judged.")
        return " ".join([text, *doubts]).removesuffix(".")

    def blocks(self) -> Iterator[Block]:
        analysis, found = self.analysis, self.found
        yield Paragraph("Diagnostics", "heading")
        verdicts: dict[str, list[str]] = {"Failed": [], "Unknown": [], "Passed": []}
        for check in self.diagnostics:
            verdicts[capital(check.verdict)].append(f"{capital(check.name)}: {check.text}")
        yield Glossary({word: lines for word, lines in verdicts.items() if lines})
        adjusted = f"adjusted for {listed(analysis.adjusted_for)}" if analysis.adjusted_for else "not adjusted"
        yield Paragraph(f"Estimate for {analysis.risk_windows[0].label}, {adjusted}", "heading")
        if failed := [check.name for check in self.diagnostics if check.verdict == "failed"]:
            yield Paragraph(f"Do not take it at face value. Diagnostics that failed: {listed(failed)}.", "answer")
        yield from by_site(found, "rate_ratio", _COLUMNS, self._cells)
        yield from by_stratum(found, "rate_ratio", _COLUMNS, self._cells)
        if len(analysis.windows) > 1:
            rows = {one: found.row("rate_ratio", item=one.label * bool(n)) for n, one in enumerate(analysis.windows)}
            lines = [TableLine(one.label, self._cells(row), mark(row)) for one in sorted(rows) if (row := rows[one])]
            yield TableBlock(["From exposure", *_COLUMNS], lines, "Each window against control time, pooled", "ratio")
        yield aside(
            "Counts are of persons with an outcome, among the cases who have both time in the window and control time. "
            "Where they are hidden, a ratio may have only its interval."
        )

    def _cells(self, row: Row) -> list[str]:
        stratum = tuple(row.stratum[key] for key in self.found.keys if key in row.stratum)
        control = self.found.row("control_cases", row.site, stratum, row.stratum.get("window", ""))
        return [numbers.count(row), numbers.count(control), numbers.with_interval(row)]

    @property
    def followed(self) -> tuple[str, ...]:
        return ("rate_ratio",)

    @property
    def outcomes(self) -> tuple[str, ...]:
        return (self.analysis.outcome,)

    def topics(self) -> Topics:
        return Topics(self.outcomes, together=(self.analysis.exposure,))
