"""Counts of persons in a report: the size of a cohort, and lists of what is commonest in it."""

import math
from collections.abc import Iterator

from fedcli.analyses.base import PooledAnalysis
from fedcli.pool.released import Counts, Released, Stratum
from fedcli.report import numbers
from fedcli.report.blocks import Block, TableBlock, TableLine
from fedcli.report.findings import Findings
from fedcli.report.forest import absent_sites, bar
from fedcli.rows import POOLED, Row
from specs.language.model import Analysis
from specs.protocol.counts import Bounds
from specs.protocol.quantities import LISTED, UNLISTED


def size_answer(row: Row | None, members: str | None, noun: str = "persons") -> str:
    """`members` says who they are. Without it they are so many of `noun`."""
    if row is None:
        return "there is no count"
    if row.count_low == row.count_high == 1:
        one = "entry" if noun == "entries" else "person"
        return f"the number of {members} is 1" if members else f"1 {one} meets the definition"
    many = numbers.count_in_words(row)
    text = f"there are {many} {members}" if members else f"{many} {noun} meet the definition"
    if row.count_sd and not row.count_low:
        return f"{text}: too few to tell from none, given the noise"
    return text + (": every site's count is too small to be shown" if numbers.is_hidden(row) else "")


def share_line(label: str, row: Row) -> TableLine:
    return TableLine(label, [numbers.count(row), numbers.point(row)], bar(row))


def listed_counts(cells: Released, stratum: Stratum, row: Stratum) -> Counts:
    """The persons in one row of a list. A site that did not list the row gives the bounds of any row left out."""
    listed = {site: cell.persons for site, cell in cells.cells(LISTED, stratum | row).items()}
    return {site: Bounds(0, max(limit.high, 0)) for site, limit in cells.bounds(UNLISTED, stratum).items()} | listed


def _place(row: Row) -> tuple[float, float]:
    """By the first number that is shown: a noisy count's best guess, or the least that rounding allows."""
    return -((row.count if row.count_sd else row.count_low) or 0), -(row.count_high or 0)


def _ranked(rows: dict[str, Row]) -> dict[str, Row]:
    return dict(sorted(rows.items(), key=lambda pair: _place(pair[1])))


def ranking_answer(kind: PooledAnalysis[Analysis]) -> str:
    return kind.among + _leader(kind)


def _leader(kind: PooledAnalysis[Analysis]) -> str:
    if not (rows := _ranked(kind.found.items("share"))):
        return "nothing is common enough to be listed"
    item, row = next(iter(rows.items()))
    if not row.counted or row.counted.at_least <= 0:
        return "nothing is common enough to be ranked" if row.count_high else "nobody has any of those listed"
    share = f" ({numbers.point(row)})" if row.estimate is not None else ""
    return f"the list is led by {kind.item_label(item, row)}, with {numbers.count_in_words(row)} persons{share}"


def ranking_blocks(kind: PooledAnalysis[Analysis], limit: int) -> Iterator[Block]:
    found = kind.found
    for stratum in [(), *found.strata("share")]:
        rows = list(_ranked(found.items("share", POOLED, stratum)).items())[:limit]
        lines = [share_line(f"{n}. {kind.item_label(item, row)}", row) for n, (item, row) in enumerate(rows, 1)]
        if lines:
            yield TableBlock(["", "Persons", "Share"], lines, ", ".join(stratum) or "All sites")
    rows = list(_ranked(found.items("share")).items())[:limit]
    if len(found.answered) > 1 and rows:
        lines = [
            TableLine(f"{n}. {kind.item_label(item, row)}", [_listed(found, site, item) for site in found.answered])
            for n, (item, row) in enumerate(rows, 1)
        ]
        yield TableBlock(["", *found.answered], lines, "Share at each site")
    yield from absent_sites(found.answers)


def _listed(found: Findings, site: str, item: str) -> str:
    row = found.row("share", site, item=item)
    return numbers.point(row) if row else "not listed"


def eligible_needed(target: int, enrolling: float) -> int:
    return math.ceil(round(target / enrolling, 6))
