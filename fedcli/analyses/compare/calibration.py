"""A comparison's ratio, corrected for the systematic error that its negative controls show."""

import math
from collections.abc import Iterator

from fedcli.analyses.compare.answer import RATIO_NAMES, ratio_heading, shown_ratios
from fedcli.analyses.compare.e_values import derived, pooled_ratios
from fedcli.report import numbers
from fedcli.report.blocks import Block, Dot, Funnel, Interval, Paragraph, TableBlock, TableLine, aside
from fedcli.report.findings import Findings
from fedcli.report.forest import mark
from fedcli.rows import Row
from fedcli.stats.calibration import FEWEST_CONTROLS, Calibrated, Estimate, calibrate, systematic_error
from fedcli.stats.intervals import Z
from specs.analyses.compare import Compare

_BAND_STEPS = 24
_NULL = ("null_mean", "null_sd", "expected_systematic_error")


def _controls(found: Findings, measure: str) -> dict[str, Estimate]:
    """The common effects of those that have an estimate and both limits."""
    rows = (row for row in found.rows if (row.measure, row.pooling) == (f"control_{measure}", "common"))
    return {row.stratum["outcome"]: _logged(row) for row in rows if row.estimate and row.ci_low and row.ci_high}


def _logged(row: Row) -> Estimate:
    assert row.estimate and row.ci_low and row.ci_high
    return Estimate(math.log(row.estimate), math.log(row.ci_high / row.ci_low) / (2 * Z))


def _calibrated(row: Row, controls: list[Estimate]) -> Calibrated:
    """An interval may be longer on one side, so each limit is calibrated with the standard error that it implies."""
    assert row.estimate and row.ci_low and row.ci_high
    log = math.log(row.estimate)
    below, above = (
        calibrate(Estimate(log, abs(math.log(end) - log) / Z), controls) for end in (row.ci_low, row.ci_high)
    )
    return (below if below.log > 0 else above)._replace(low=below.low, high=above.high)


def calibration_rows(found: Findings, outcome: str) -> Iterator[Row]:
    for row in pooled_ratios(found.within(outcome=outcome)):
        if len(controls := list(_controls(found, row.measure).values())) < FEWEST_CONTROLS:
            return
        *logs, p = _calibrated(row, controls)
        yield derived(row, f"calibrated_{row.measure}", *map(math.exp, logs))
        yield derived(row, "calibrated_p", p)
        if row.pooling == "common":
            null = systematic_error(controls)
            for measure, value in zip(_NULL, (null.mean, null.sd, null.expected_absolute), strict=True):
                yield derived(row, measure, value)


def calibrated_words(found: Findings, outcome: str) -> str:
    """A sentence without its full stop, or nothing if the outcome's ratio was not calibrated."""
    own = found.within(outcome=outcome)
    measure = shown_ratios(own)[0]
    row, p = own.row(f"calibrated_{measure}"), own.row("calibrated_p")
    if not (row and p and p.estimate is not None):
        return ""
    chance = "p < 0.001" if p.estimate < 0.001 else f"p = {p.estimate:.{3 if p.estimate < 0.1 else 2}f}"
    subject = f"the {RATIO_NAMES[measure]} of {found.names.subject(outcome)}"
    return (
        f"Calibrated on {len(_controls(found, measure))} negative controls, {subject} is "
        f"{numbers.point(row)}{numbers.interval_in_words(row)}, with {chance}"
    )


def shortfall(found: Findings, analysis: Compare, outcome: str) -> str:
    """If its ratio lacks some negative controls for want of an estimate: what follows from that."""
    own, declared = found.within(outcome=outcome), len(analysis.negative_controls)
    usable = len(_controls(found, shown_ratios(own)[0]))
    if declared < FEWEST_CONTROLS or usable == declared or not pooled_ratios(own):
        return ""
    lacking = f"{declared - usable} of the {declared} negative controls had too few cases, or no data, for an estimate"
    if usable < FEWEST_CONTROLS:
        return f"{lacking}, so the ratio is not calibrated: that takes {FEWEST_CONTROLS}. Add commoner ones."
    return f"{lacking}, so calibration rests on the other {usable}."


def calibration_blocks(found: Findings, analysis: Compare, outcome: str) -> Iterator[Block]:
    own, declared = found.within(outcome=outcome), len(analysis.negative_controls)
    measure = shown_ratios(own)[0]
    before, after = own.row(measure), own.row(f"calibrated_{measure}")
    if before and after:
        mean, sd, error = ((row and row.estimate) or 0 for row in map(own.row, _NULL))
        lines = [
            TableLine("As estimated", [numbers.with_interval(before)], mark(before)),
            TableLine("Calibrated", [numbers.with_interval(after)], mark(after), "headline"),
        ]
        yield TableBlock(["Pooled", ratio_heading(measure)], lines, "Calibration on the negative controls", "ratio")
        yield Paragraph(f"{calibrated_words(found, outcome)}.")
        yield aside(
            f"The controls' bias centres on a ratio of {numbers.ratio(math.exp(mean))}. On the log scale, its standard "
            f"deviation is {sd:.2f} and the expected absolute systematic error is {error:.2f}. Calibration removes "
            "only the bias that the controls share with the outcome."
        )
        yield _funnel(found, outcome, before)
    elif declared < FEWEST_CONTROLS and pooled_ratios(own):
        yield aside(f"Calibration takes {FEWEST_CONTROLS} negative controls, and the study has {declared or 'none'}.")
    if why := shortfall(found, analysis, outcome):
        yield aside(why)


def _funnel(found: Findings, outcome: str, ratio: Row) -> Funnel:
    controls, null = _controls(found, ratio.measure), {}
    own, *others = (
        Dot(found.names.subject(name), one.error, math.exp(one.log))
        for name, one in ({outcome: _logged(ratio)} | controls).items()
    )
    widest = 1.2 * max(dot.x for dot in (own, *others))
    for error in (widest * (step + 0.01) / _BAND_STEPS for step in range(_BAND_STEPS + 1)):
        shift = calibrate(Estimate(0, error), list(controls.values()))
        null[error] = Interval(math.exp(-shift.high), math.exp(-shift.low))
    caption = "The negative controls and the outcome, before calibration"
    return Funnel(others, own, null, caption, RATIO_NAMES[ratio.measure].capitalize())
