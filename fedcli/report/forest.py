"""Tables of one measure: a line per site with the pooled lines, or a line per stratum."""

from collections.abc import Callable, Iterator, Sequence

from fedcli.answers import SiteAnswer
from fedcli.report import numbers
from fedcli.report.blocks import Bar, Block, CurvePlot, Interval, Paragraph, Point, Series, TableBlock, TableLine
from fedcli.report.caveats import STATUS_WORDS
from fedcli.report.findings import Findings
from fedcli.report.numbers import RATE_UNIT, RATES, TOTALS
from fedcli.rows import POOLED, RATIOS, Row
from specs.language.labels import MONTHS_IN
from specs.language.readback.words import capital
from specs.support.listing import some

Cells = Callable[[Row], list[str]]
NO_DATA = "has no data for this"
_ONLY_COMMON = "The pooled figure is a common effect: its interval does not allow for sites that differ."


def absent(answer: SiteAnswer) -> TableLine:
    note = STATUS_WORDS[answer.status] + (f": {answer.message}" if answer.message else "")
    return TableLine(answer.name, note=note, role="fault" if answer.status in ("failed", "unreachable") else "no_data")


def absent_sites(answers: Sequence[SiteAnswer]) -> list[Block]:
    """The sites that did not answer, to go under a table that has no line per site."""
    lines = [absent(answer) for answer in answers if answer.status != "ok"]
    return [TableBlock([], lines)] if lines else []


def mark(row: Row) -> Interval | Bar | None:
    if row.measure in TOTALS:
        return Bar(row.count_low or 0, row.count_high or 0)
    if row.estimate is not None and row.ci_low is not None and row.ci_high is not None:
        return Interval(row.ci_low, row.ci_high, row.estimate)
    if numbers.limits_alone(row) and row.ci_low is not None and row.ci_high is not None:
        return Interval(row.ci_low, row.ci_high)
    return Interval(*ends) if (ends := numbers.allowed(row)) else None


def cases_and_estimate(row: Row) -> list[str]:
    return [numbers.count(row), numbers.denominator(row), numbers.with_interval(row)]


def site_lines(found: Findings, measure: str, cells: Cells, item: str = "", lack: str = NO_DATA) -> Iterator[TableLine]:
    """`lack` is said of a site that answered, but has no such row."""
    for answer in found.answers:
        if answer.status != "ok":
            yield absent(answer)
        elif row := found.row(measure, answer.name, item=item):
            yield TableLine(answer.name, cells(row), mark(row))
        else:
            yield TableLine(answer.name, note=lack, role="no_data")


def by_site(
    found: Findings, measure: str, columns: list[str], cells: Cells, item: str = "", lack: str = NO_DATA
) -> Iterator[Block]:
    lines = list(site_lines(found, measure, cells, item, lack))
    common, best = found.common(measure, item=item), found.row(measure, item=item)
    random = best if best and best.pooling == "random" else None
    if common:
        label = "Pooled: common" if random else "Pooled"
        lines.append(TableLine(label, cells(common), mark(common), "pooled" if random else "headline"))
    if random:
        lines.append(
            TableLine("Pooled: random", [""] * (len(columns) - 1) + cells(random)[-1:], mark(random), "headline")
        )
    yield TableBlock(["Site", *columns], lines, _unit(measure), numbers.scale_of(measure))
    dashed = any(isinstance(line.mark, Interval) and line.mark.point is None for line in lines)
    if dashed and numbers.scale_of(measure) != "ratio":
        yield Paragraph("A dashed line is the range that hidden counts allow, not a confidence interval.", "aside")
    if random:
        yield Paragraph(_heterogeneity(random), "aside")
    elif common and _takes_sites_alike(common):
        yield Paragraph(_ONLY_COMMON, "aside")


def _takes_sites_alike(row: Row) -> bool:
    return (
        row.pooling == "common"
        and row.ci_low is not None
        and row.estimate is not None
        and len(row.sites_used or ()) > 1
    )


def _unit(measure: str) -> str:
    return f"Rates are {RATE_UNIT}" if measure in RATES else ""


def _heterogeneity(row: Row) -> str:
    text = "A common effect takes all sites to be alike. Random effects, the headline, let them differ"
    spread = [f"I² {row.i2:.0%}"] if row.i2 is not None else []
    spread += [f"τ² {row.tau2:.2g}" if row.tau2 >= 0.001 else "τ² under 0.001"] if row.tau2 is not None else []
    text += f" ({', '.join(spread)})." if spread else "."
    if row.pi_low is not None and row.pi_high is not None:
        low, high = (numbers.amount(end, numbers.scale_of(row.measure)) for end in (row.pi_low, row.pi_high))
        text += f" A further site would likely lie from {low} to {high} (95% prediction interval)."
    return text


def by_stratum(found: Findings, measure: str, columns: list[str], cells: Cells, item: str = "") -> Iterator[Block]:
    rows = {s: row for s in found.strata(measure) if (row := found.row(measure, POOLED, s, item))}
    if not rows:
        return
    lines = [TableLine(", ".join(stratum), cells(row), mark(row)) for stratum, row in rows.items()]
    heading = capital(", ".join(found.keys))
    yield TableBlock(
        [heading, *columns],
        lines,
        f"By {' and '.join(found.keys)}, pooled. {_unit(measure)}".rstrip(". "),
        numbers.scale_of(measure),
    )
    if alike := [", ".join(stratum) for stratum, row in rows.items() if _takes_sites_alike(row)]:
        which = "every stratum" if len(alike) == len(rows) else some(alike, 3, "; ")
        yield Paragraph(
            f"For {which} the figure is a common effect, which does not allow for sites that differ.", "aside"
        )
    if len(found.keys) == 1 and found.keys[0] in MONTHS_IN and measure not in (*TOTALS, *RATIOS):
        points = [
            Point(_months(label), label, row.estimate, row.ci_low, row.ci_high)
            for (label,), row in sorted(rows.items())
            if row.estimate is not None
        ]
        if len(points) > 2:
            yield CurvePlot(
                [Series(points)],
                f"Trend in the pooled {measure.replace('_', ' ')}. {_unit(measure)}".rstrip(". "),
                numbers.scale_of(measure),
            )


def _months(label: str) -> int:
    year, _, within = label.partition("-")
    return int(year) * 12 + (int(within[1:]) * 3 if within.startswith("Q") else int(within or 0))
