"""A run as a model reads it: the report's own tables, and its rows a page at a time."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from fedcli.assistant.replies import bounded, status
from fedcli.documents.document import findings_sections
from fedcli.documents.export import row_data
from fedcli.report import numbers
from fedcli.report.allowance import bill
from fedcli.report.blocks import Balance, Block, Flow, Glossary, Paragraph, TableBlock
from fedcli.reported import ReportedResult
from fedcli.rows import POOLED, Row
from specs.protocol.cells import DIAGNOSTICS

MAX_LINES = 400  # of one table
FIRST_ROWS = 20  # that come with the tables, which say the same in fewer tokens


def run_reply(run: ReportedResult) -> dict[str, Any]:
    report = run.report
    tables = {one.title: [part for block in one.blocks for part in _parts(block)] for one in findings_sections(report)}
    reply = {
        "run_id": run.run_id,
        "answer": report.headlines,
        "sites": [status(answer) for answer in run.answers],
        "feasibility": {site: asdict(verdict) for site, verdict in report.readiness.items()} or None,
        "tables": {title: parts for title, parts in tables.items() if parts} or None,
        "warnings": run.warnings,
        "cost": bill(run.answers),
        "attrition_steps": run.reading.steps,
        "rows": rows_of(run)[:FIRST_ROWS],
    }
    return dict(bounded(reply))


def rows_of(run: ReportedResult) -> list[dict[str, Any]]:
    """Pooled rows before the sites', and within each, the analyses before the attrition and the data checks."""
    rows = map(_as_read, run.estimates, row_data(run.report))
    asked = run.report.analyses
    return sorted(
        rows, key=lambda row: (row["analysis"] == DIAGNOSTICS, row["site"] != POOLED, row["analysis"] not in asked)
    )


def _as_read(row: Row, data: dict[str, Any]) -> dict[str, Any]:
    """A noisy number goes in words, since its raw value may be below 0 and would pass for exact."""
    count = numbers.count_in_words(row) if row.count_sd else None
    denominator = numbers.denominator(row, in_words=True) if row.denominator_sd else None
    return data | {"count": count, "count_sd": None, "denominator": denominator, "denominator_sd": None}


def _parts(block: Block) -> Iterator[object]:
    """Curves and other plots are left out: their numbers are in a table, or in the rows."""
    match block:
        case Paragraph():
            yield block.text
        case Glossary():
            yield block.entries
        case Flow():
            yield from _parts(TableBlock(["", *block.arms], block.stages, block.caption))
        case Balance():
            lines = [
                [one.label, *(smd and round(smd, 2) for smd in (one.before, one.after))] for one in block.differences
            ]
            yield from _table(block.caption, ["Covariate", "Before", "After"], lines)
        case TableBlock():
            lines = [[line.label, *([line.note] if line.note else line.cells)] for line in block.lines]
            yield from _table(block.caption, block.columns, lines)


def _table(caption: str, columns: list[str], lines: list[list[Any]]) -> Iterator[object]:
    yield {"caption": caption or None, "columns": columns or None, "lines": lines[:MAX_LINES]}
    if len(lines) > MAX_LINES:
        yield f"{len(lines) - MAX_LINES:,} more lines are left out."
