"""Tables of one measure: a line per site with the pooled lines, and a line per stratum."""

from collections.abc import Callable, Iterator, Sequence

from fedcli.answers import SiteAnswer
from fedcli.report import numbers
from fedcli.report.blocks import Bar, Block, CurvePlot, Interval, Point, Series, TableBlock, TableLine, aside
from fedcli.report.caveats import STATUS_WORDS
from fedcli.report.findings import Findings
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


def bar(row: Row) -> Bar:
    return Bar(row.count_low or 0, row.count_high or 0)


def mark(row: Row) -> Interval | Bar | None:
    if row.measure in numbers.TOTALS:
        return bar(row)
    if row.ci_low is not None and row.ci_high is not None and (row.estimate is not None or numbers.limits_alone(row)):
        return Interval(row.ci_low, row.ci_high, row.estimate)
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
        estimate_only = [""] * (len(columns) - 1) + cells(random)[-1:]
        lines.append(TableLine("Pooled: random", estimate_only, mark(random), "headline"))
    yield TableBlock(["Site", *columns], lines, _unit(measure), numbers.scale_of(measure))
    dashed = any(isinstance(line.mark, Interval) and line.mark.point is None for line in lines)
    if dashed and numbers.scale_of(measure) != "ratio":
        counts = "noisy" if common and numbers.is_noisy(common) else "hidden"
        yield aside(f"A dashed line is the range that {counts} counts allow, not a confidence interval.")
    if random:
        yield aside(_heterogeneity(random))
    elif common and _takes_sites_alike(common):
        yield aside(_ONLY_COMMON)


def _takes_sites_alike(row: Row) -> bool:
    return numbers.pooling(row) == "common effect" and row.ci_low is not None and row.estimate is not None


def _unit(measure: str) -> str:
    return f"Rates are {numbers.RATE_UNIT}" if measure in numbers.RATES else ""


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
    caption, scale = f"By {' and '.join(found.keys)}, pooled. {_unit(measure)}".rstrip(". "), numbers.scale_of(measure)
    yield TableBlock([capital(", ".join(found.keys)), *columns], lines, caption, scale)
    if alike := [", ".join(stratum) for stratum, row in rows.items() if _takes_sites_alike(row)]:
        which = "every stratum" if len(alike) == len(rows) else some(alike, 3, "; ")
        yield aside(f"For {which} the figure is a common effect, which does not allow for sites that differ.")
    if len(found.keys) == 1 and found.keys[0] in MONTHS_IN and measure not in (*numbers.TOTALS, *RATIOS):
        points = [
            Point(_months(label), label, row.estimate, row.ci_low, row.ci_high)
            for (label,), row in sorted(rows.items())
            if row.estimate is not None
        ]
        if len(points) > 2:
            caption = f"Trend in the pooled {measure.replace('_', ' ')}. {_unit(measure)}".rstrip(". ")
            yield CurvePlot([Series(points)], caption, scale)


def _months(label: str) -> int:
    year, _, within = label.partition("-")
    return int(year) * 12 + (int(within[1:]) * 3 if within.startswith("Q") else int(within or 0))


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
        yield aside(f"Leaving out one site at a time gives from {' to '.join(ends)}.")


def share_by_site(found: Findings, measure: str, title: str) -> Iterator[Block]:
    def shown(row: Row) -> str:
        return numbers.count(row) if row.denominator_high is None else numbers.point(row)

    if pooled := found.common(measure):
        sites = [f"{site} {shown(row)}" for site in found.answered if (row := found.row(measure, site))]
        share = f", {numbers.point(pooled)}" if shown(pooled) != numbers.count(pooled) else ""
        each = f" ({'; '.join(sites)})" if len(sites) > 1 else ""
        yield aside(f"{title}: {numbers.count(pooled)}{share}{each}.")
