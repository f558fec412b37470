"""The tables and plots of a comparison's estimate for each outcome."""

import math
from collections.abc import Iterator

from fedcli.analyses.common.curves import curve_points
from fedcli.analyses.compare.answer import RATIO_NAMES, ratio_heading, shown_ratios, why_absent
from fedcli.analyses.compare.calibration import calibration_blocks
from fedcli.analyses.compare.diagnostics import Diagnostic
from fedcli.analyses.compare.e_values import e_value_blocks
from fedcli.analyses.compare.risk_blocks import risk_blocks
from fedcli.report import numbers
from fedcli.report.blocks import Block, CurvePlot, Paragraph, Series, TableBlock, TableLine, aside
from fedcli.report.findings import Findings
from fedcli.report.forest import by_site, by_stratum, mark
from fedcli.rows import Row
from specs.analyses.compare import Compare
from specs.language.readback.words import listed

_NOTICEABLE = 0.05  # on the log scale


def estimate_blocks(found: Findings, analysis: Compare, diagnostics: list[Diagnostic]) -> Iterator[Block]:
    arms = analysis.arm_names(found.names)
    failures = [check for check in diagnostics if check.verdict == "failed"]
    for outcome in analysis.outcome:
        own = found.within(outcome=outcome)
        yield Paragraph(f"Estimate for {found.names.subject(outcome)}, {analysis.design}", "heading")
        yield Paragraph(f"Under 1 means a lower rate with {arms['target']} than with {arms['comparator']}.")
        if failed := [check.name for check in failures if outcome in check.outcomes]:
            yield Paragraph(f"Do not take it at face value. Diagnostics that failed: {listed(failed)}.", "answer")
        measure, *others = shown_ratios(own)
        for one in (measure, *others):
            yield from by_site(own, one, [ratio_heading(one)], _ratio, lack=why_absent(one))
        yield from _plain(own, measure)
        yield from e_value_blocks(own)
        yield from calibration_blocks(found, analysis, outcome)
        yield from _curves(own, analysis, arms)
        yield from risk_blocks(own, analysis)
        yield from by_stratum(own, measure, [ratio_heading(measure)], _ratio)
        rows = own.items(f"leave_one_out_{measure}")
        lines = [TableLine(f"without {site}", _ratio(row), mark(row)) for site, row in rows.items()]
        if any(line.mark for line in lines):
            yield TableBlock(["Pooled", ratio_heading(measure)], lines, "Leaving out one site at a time", "ratio")
    if any(row.estimate is None and numbers.limits_alone(row) for row in found.rows):
        yield aside("Where cases are hidden, or an arm has none, a ratio may have only its interval.")


def _ratio(row: Row) -> list[str]:
    return [numbers.with_interval(row)]


def _plain(found: Findings, measure: str) -> Iterator[Block]:
    """A note for when dividing the arms' rates would give a reader another figure than the answer."""
    plain, answer = found.common("plain_rate_ratio"), found.common(measure)
    if not (plain and plain.estimate and answer):
        return
    if not answer.estimate or abs(math.log(plain.estimate / answer.estimate)) > _NOTICEABLE:
        yield aside(
            f"The {RATIO_NAMES[measure]} compares the arms at equal times since index. The plain ratio of their rates, "
            f"{numbers.amount(plain.estimate, 'ratio')}, does not, and misleads if one arm is followed longer."
        )


def _curves(found: Findings, analysis: Compare, arms: dict[str, str]) -> Iterator[Block]:
    series = []
    for arm, name in arms.items():
        own = found.within(arm=arm)
        days = {day: row for day in analysis.at if (row := own.common("cumulative_incidence", item=str(day)))}
        series.append(Series(curve_points(days, analysis.days[0]), name))
    if all(one.points for one in series):
        caption = f"{'Weighted cumulative' if analysis.weight else 'Cumulative'} incidence in each arm, at all sites"
        yield CurvePlot(series, caption, "share", joined=True)
        if len(found.answered) > 1 and not analysis.adjustment:
            text = "Each arm's curve and rate add up the sites. The ratio compares within sites, so it can disagree."
            yield aside(text)
    elif len(analysis.at) > 1:
        yield aside("Too few cases can be shown for a curve of cumulative incidence in each arm.")
