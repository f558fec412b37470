"""The tables and plots of each kind of analysis."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from fedcli.report import numbers
from fedcli.report.blocks import Bar, Block, Line, Paragraph, Table
from fedcli.report.breakdowns import overall_and_strata, share_by_site
from fedcli.report.comparison import comparison_blocks
from fedcli.report.cooccurrence import cooccurrence_blocks
from fedcli.report.curves import risk_blocks, survival_blocks
from fedcli.report.feasibility import feasibility_blocks
from fedcli.report.findings import Findings, Stratum, ranked
from fedcli.report.forest import absent_sites
from fedcli.rows import POOLED, UNBINNED, Row
from specs.analyses.baseline import Baseline
from specs.analyses.common.over_time import STANDARDS
from specs.analyses.compare import Compare
from specs.analyses.cooccurrence import Cooccurrence
from specs.analyses.count import Count
from specs.analyses.distribution import Distribution
from specs.analyses.feasibility import Feasibility
from specs.analyses.incidence import Incidence
from specs.analyses.prevalence import Prevalence
from specs.analyses.risk import Risk
from specs.analyses.survival import Survival
from specs.analyses.top import Top
from specs.language.labels import bin_labels
from specs.language.model import Analysis, Facts


def analysis_blocks(found: Findings, analysis: Analysis) -> Iterator[Block]:
    match analysis:
        case Count():
            yield from overall_and_strata(found, analysis.per, [analysis.per.title()], lambda r: [numbers.count(r)])
        case Risk():
            yield from risk_blocks(found, analysis)
        case Prevalence():
            yield from overall_and_strata(found, "prevalence", ["Cases", "Persons", "Share (95% CI)"])
            yield from _standardised(found, "standardised_prevalence", analysis)
        case Incidence():
            yield from overall_and_strata(found, "rate", ["Cases", "Person-years", "Rate (95% CI)"])
            yield from share_by_site(found, "at_risk", "Persons at risk")
            yield from _standardised(found, "standardised_rate", analysis)
        case Survival():
            yield from survival_blocks(found, analysis)
        case Distribution():
            yield from _distribution(found, analysis)
        case Compare():
            yield from comparison_blocks(found, analysis)
        case Top():
            yield from _top(found, analysis.limit)
        case Baseline(top=int(limit)):
            yield from _top(found, limit)
        case Baseline():
            yield from _baseline(found, analysis)
        case Cooccurrence():
            yield from cooccurrence_blocks(found, analysis)
        case Feasibility():
            yield from feasibility_blocks(found, analysis)


def _standardised(found: Findings, measure: str, analysis: Prevalence | Incidence) -> Iterator[Block]:
    if analysis.standardise:
        yield Paragraph(f"Standardised by age and sex to the {STANDARDS[analysis.standardise]}:")
        yield from overall_and_strata(found, measure, ["Standardised (95% CI)"], lambda r: [numbers.with_interval(r)])


def _share_line(label: str, row: Row) -> Line:
    return Line(label, [numbers.count(row), numbers.point(row)], Bar(row.count_low or 0, row.count_high or 0))


def _distribution(found: Findings, analysis: Distribution) -> Iterator[Block]:
    def summary(label: str, site: str, stratum: Stratum = ()) -> Line:
        rows = [found.row(measure, site, stratum) for measure in ("sd", "q1", "median", "q3", "missing")]
        return Line(label, list(map(numbers.point, rows)))

    mean, variable = found.row("mean"), found.names.variable(analysis.variable)
    unit = f", in {unit}" if (unit := mean and found.labels.unit(mean)) and unit not in variable.split() else ""
    caption = f"Histogram of {variable}{unit}, at all sites"
    bins = list(_bins(found, analysis.cuts or ()))
    if unbinned := found.row("share", item=UNBINNED):
        bins.append(_share_line(UNBINNED, unbinned))
    yield Table(["Value", analysis.per.title(), "Share"], bins, caption)
    lines = [*(summary(site, site) for site in found.answered), replace(summary("Pooled", POOLED), role="headline")]
    lines += [summary(f"  {', '.join(stratum)}", POOLED, stratum) for stratum in found.strata("mean")]
    yield Table(["Site", "SD", "Q1", "Median", "Q3", "Missing"], lines)
    yield Paragraph("Quartiles are read from the histogram, so they are no finer than its bins.", "aside")
    columns = ["With a value", "Mean (95% CI)"]
    yield from overall_and_strata(found, "mean", columns, lambda r: [numbers.denominator(r), numbers.with_interval(r)])


def _bins(found: Findings, cuts: Sequence[float]) -> Iterator[Line]:
    """A run of hidden bins is one line, or their bounds would drown the shape."""
    rows = [(n, row) for n, label in enumerate(bin_labels(cuts)) if (row := found.row("share", item=label))]
    for hidden, group in groupby(rows, lambda pair: numbers.is_hidden(pair[1]) and numbers.count(pair[1])):
        run = list(group)
        if hidden and len(run) > 2:
            first, last = run[0][0], run[-1][0]
            edges = [cuts[n] for n in (first - 1, last) if 0 <= n < len(cuts)]
            label = bin_labels(edges)[first > 0] if edges else "any value"
            yield Line(label, note=f"{len(run)} bins with hidden counts, {hidden} in each")
        else:
            yield from (_share_line(row.stratum["bin"], row) for _, row in run)


def _top(found: Findings, limit: int) -> Iterator[Block]:
    for stratum in [(), *found.strata("share")]:
        rows = list(ranked(found.items("share", POOLED, stratum)).items())[:limit]
        lines = [_share_line(f"{n}. {found.labels.of_item(item, row)}", row) for n, (item, row) in enumerate(rows, 1)]
        if lines:
            yield Table(["", "Persons", "Share"], lines, ", ".join(stratum) or "All sites")
    rows = list(ranked(found.items("share")).items())[:limit]
    if len(found.answered) > 1 and rows:
        lines = [
            Line(f"{n}. {found.labels.of_item(item, row)}", [_listed(found, site, item) for site in found.answered])
            for n, (item, row) in enumerate(rows, 1)
        ]
        yield Table(["", *found.answered], lines, "Share at each site")
    yield from absent_sites(found.answers)


def _listed(found: Findings, site: str, item: str) -> str:
    row = found.row("share", site, item=item)
    return numbers.point(row) if row else "not listed"


def _baseline(found: Findings, analysis: Baseline) -> Iterator[Block]:
    def table(columns: dict[str, tuple[str, Stratum]], caption: str) -> Table:
        places = columns.values()
        lines = [Line("Persons", [numbers.count(found.row("persons", *place)) for place in places])]
        for line in analysis.characteristics:
            if line.where == Facts(sex=("female",)) and "sex" in found.keys and any(stratum for _, stratum in places):
                continue
            if line.where:
                lines.append(Line(line.name, [numbers.point(found.row("share", *p, line.name)) for p in places]))
                continue
            label = found.labels.of_mean(line.name, found.row("mean", item=line.name))
            lines.append(Line(label, [_mean_sd(found, *p, line.name) for p in places]))
            if line.variable != "age":
                lines.append(Line("  missing", [numbers.point(found.row("missing", *p, line.name)) for p in places]))
        return Table(["", *columns], lines, caption)

    yield table({"All sites": (POOLED, ())} | {site: (site, ()) for site in found.answered}, "")
    if strata := found.strata("persons"):
        yield table({", ".join(s): (POOLED, s) for s in strata}, f"By {' and '.join(found.keys)}, pooled")
    yield from absent_sites(found.answers)


def _mean_sd(found: Findings, site: str, stratum: Stratum, name: str) -> str:
    return numbers.mean_and_sd(*(found.row(measure, site, stratum, name) for measure in ("mean", "sd")))
