"""Partners' pooled estimates as a forest plot, JSON and CSV."""

from dataclasses import replace
from typing import Any

from fedcli.documents.export import FORMAT_VERSION, rows_csv, site_data
from fedcli.estimates import Estimates
from fedcli.partners.measures import LINKS
from fedcli.report import numbers
from fedcli.report.blocks import Block, Interval, Paragraph, Scale, Section, TableBlock, TableLine, aside
from fedcli.result import Result
from fedcli.rows import RATIOS, Row
from specs.language.readback.words import capital


def sections(pooled: Estimates) -> list[Section]:
    measure = pooled.rows[0].measure
    scale: Scale = "ratio" if measure in RATIOS else "share" if LINKS[measure] == "logit" else "number"
    words = measure.replace("_", " ") + f" {numbers.RATE_UNIT}" * (measure in numbers.RATES)
    *sites, common, random = (row for row in pooled.rows if row.measure == measure)
    best = common if random.estimate is None else random
    lines = [_line(row.site, row, scale) for row in sites]
    for row in (common, random) if best is random else (common,):
        line = _line(f"Pooled: {row.pooling}", row, scale)
        lines.append(replace(line, role="headline" if row is best else "pooled"))
    how = "random effects" if best is random else "common effect"
    answer = f"Pooled {words}: {_text(best, scale)}; 95% CI, {how}, {len(best.sites_used or ())} pooled."
    columns = [f"{capital(words)} (95% CI)"]
    blocks: list[Block] = [Paragraph(answer, "answer"), TableBlock(["Site", *columns], lines, scale=scale)]
    if random.pi_low is not None and random.pi_high is not None:
        further = f"95% prediction interval {numbers.span(random.pi_low, random.pi_high, scale)}"
        blocks.append(aside(f"I² {random.i2:.0%}, τ² {random.tau2:.3g}, {further}{'%' * (scale == 'share')}."))
    found = [Section("", blocks)]
    if without := _without(pooled.rows, scale):
        found.append(Section("Leaving one out", [TableBlock(["Without", *columns], without, scale=scale)]))
    if pooled.warnings:
        found.append(Section("Caveats", [Paragraph(warning, "bullet") for warning in pooled.warnings]))
    return found


def _without(rows: list[Row], scale: Scale) -> list[TableLine]:
    """The leave-one-out lines. They have random effects only if all do, so that they can be compared."""
    left = [row for row in rows if "without" in row.stratum]
    pooling = "random" if all(row.estimate is not None for row in left if row.pooling == "random") else "common"
    return [_line(f"{row.stratum['without']} ({pooling})", row, scale) for row in left if row.pooling == pooling]


def _line(label: str, row: Row, scale: Scale) -> TableLine:
    mark = None if row.ci_low is None or row.ci_high is None else Interval(row.ci_low, row.ci_high, row.estimate)
    return TableLine(label, [_text(row, scale)], mark if row.estimate is not None else None)


def _text(row: Row, scale: Scale) -> str:
    if row.estimate is None or row.ci_low is None or row.ci_high is None:
        return "no estimate"
    return f"{numbers.amount(row.estimate, scale)} ({numbers.span(row.ci_low, row.ci_high, scale)})"


def _row_data(pooled: Estimates) -> list[dict[str, Any]]:
    return [
        vars(row) | {"unit": numbers.RATE_UNIT if row.measure in numbers.RATES else None, "label": None}
        for row in pooled.rows
    ]


def as_data(pooled: Estimates, run: Result | None) -> dict[str, Any]:
    sites = {answer.name: site_data(answer) for answer in run.answers} if run else {}
    names = [row.site for row in pooled.rows if not row.pooling and row.site not in sites]
    return {
        "format_version": FORMAT_VERSION,
        "run_id": run and run.run_id,
        "spec": run and run.study.as_data(),
        "warnings": pooled.warnings,
        "sites": [*sites.values(), *({"name": name, "status": "ok", "message": None} for name in names)],
        "rows": _row_data(pooled),
    }


def to_csv(pooled: Estimates) -> str:
    return rows_csv(_row_data(pooled))
