"""One measure by site and by stratum."""

from collections.abc import Iterator

from fedcli.report import numbers
from fedcli.report.blocks import Block, Paragraph
from fedcli.report.findings import Findings
from fedcli.report.forest import Cells, by_site, by_stratum, cases_and_estimate
from fedcli.rows import Row


def overall_and_strata(
    found: Findings, measure: str, columns: list[str], cells: Cells = cases_and_estimate, item: str = ""
) -> Iterator[Block]:
    yield from by_site(found, measure, columns, cells, item)
    yield from _leave_one_out(found, measure)
    yield from by_stratum(found, measure, columns, cells, item)


def _leave_one_out(found: Findings, measure: str) -> Iterator[Block]:
    rows = found.items(f"leave_one_out_{measure}")
    known = sorted((row.estimate, site) for site, row in rows.items() if row.estimate is not None)
    if len(known) > 1:
        ends = (f"{numbers.amount(x, numbers.scale_of(measure))} (without {site})" for x, site in (known[0], known[-1]))
        yield Paragraph(f"Leaving out one site at a time gives from {' to '.join(ends)}.", "aside")


def share_by_site(found: Findings, measure: str, title: str) -> Iterator[Block]:
    def shown(row: Row) -> str:
        return numbers.count(row) if row.denominator_high is None else numbers.point(row)

    if pooled := found.common(measure):
        sites = [f"{site} {shown(row)}" for site in found.answered if (row := found.row(measure, site))]
        share = f", {numbers.point(pooled)}" if shown(pooled) != numbers.count(pooled) else ""
        each = f" ({'; '.join(sites)})" if len(sites) > 1 else ""
        yield Paragraph(f"{title}: {numbers.count(pooled)}{share}{each}.", "aside")
