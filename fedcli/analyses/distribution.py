"""`distribution` at the hub: the mean, the quartiles and the histogram of a variable."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from fedcli.analyses.base import PooledAnalysis
from fedcli.analyses.common.averages import average_rows, unit_of
from fedcli.analyses.common.counts import share_line
from fedcli.pool.released import Counts, Released, Stratum
from fedcli.report import numbers
from fedcli.report.blocks import Block, TableBlock, TableLine, aside
from fedcli.report.findings import Findings, Labels
from fedcli.report.forest import cases_and_estimate, overall_and_strata
from fedcli.rows import POOLED, Row
from fedcli.stats.quantiles import BinEdges, Histogram, quantiles
from specs.analyses.common.characteristics import Characteristic
from specs.analyses.distribution import UNBINNED, Distribution
from specs.language.labels import bin_labels
from specs.language.model import Arithmetic, Own, Study, Summary
from specs.protocol.counts import Bounds
from specs.protocol.quantities import BINNED, MEASURED, MEMBERS

_QUARTILES = {"q1": 0.25, "median": 0.5, "q3": 0.75}
ACROSS_BINS = "a limit that spans bins"  # the `bin` of values such as ">60"
# The fields that take only whole numbers, with the least that each can be.
_LEAST = dict.fromkeys(("age", "observed_before", "observed_after", "refills"), 0)
_LEAST |= dict.fromkeys(("length", "days_in_cohort", "supply", "records"), 1)


class PooledDistribution(PooledAnalysis[Distribution]):
    why_no_estimate = dict.fromkeys(
        _QUARTILES, "it lies in an open-ended bin, or hidden, noisy or censored values leave its bin in doubt"
    )
    methods = (("median", "Quartiles were interpolated within the bins of the histogram."),)
    followed = ("median", "mean")

    def pool(self, cells: Released) -> Iterator[Row]:
        variable = self.analysis.variable
        line = Characteristic.model_construct(name=variable, variable=variable, limits=self.analysis.limits)
        for stratum in cells.strata():
            yield from average_rows(self.study, line, cells, stratum)
            measured = cells.bounds(MEASURED, stratum)
            yield from _histogram_rows(_edges(self.study, variable, self.analysis.cuts or ()), cells, stratum, measured)
            yield from cells.rest_rows("missing", stratum, measured, cells.bounds(MEMBERS, stratum))

    def answer(self) -> str:
        found, among = self.found, self.among
        variable, mean, median = found.names.measured(self.analysis.variable), found.row("mean"), found.row("median")
        if variable == "age" and (members := found.names.members()):
            variable, among = f"age of {members}", ""
        middle = self._value(median)
        if mean and (average := self._value(mean)):
            also = f", and the median is about {middle}" if middle else ""
            return f"{among}the mean {variable} is {average}{numbers.interval_in_words(mean)}{also}"
        if middle:
            return f"{among}the median {variable} is about {middle}"
        noisy = (row := found.common("mean")) and numbers.is_noisy(row)
        why = "too few have an exact value" + " for it to stand out from the noise" * bool(noisy)
        return f"{among}the {variable} cannot be summarised: {why}"

    def _value(self, row: Row | None) -> str:
        if not row or row.estimate is None:
            return ""
        return f"{numbers.figure(row.estimate)} {self.unit(row) or ''}".replace(" %", "%").strip()

    def blocks(self) -> Iterator[Block]:
        found, analysis = self.found, self.analysis

        def summary(label: str, site: str, stratum: Labels = ()) -> TableLine:
            rows = [found.row(measure, site, stratum) for measure in ("sd", "q1", "median", "q3", "missing")]
            return TableLine(label, list(map(numbers.point, rows)))

        mean, variable = found.row("mean"), found.names.variable(analysis.variable)
        unit = f", in {unit}" if (unit := mean and self.unit(mean)) and unit not in variable.split() else ""
        caption = f"Histogram of {variable}{unit}, at all sites"
        bins = list(_bins(found, analysis.cuts or ()))
        if unbinned := found.row("share", item=ACROSS_BINS):
            bins.append(share_line(ACROSS_BINS, unbinned))
        yield TableBlock(["Value", analysis.per.title(), "Share"], bins, caption)
        lines = [*(summary(site, site) for site in found.answered), replace(summary("Pooled", POOLED), role="headline")]
        lines += [summary(f"  {', '.join(stratum)}", POOLED, stratum) for stratum in found.strata("mean")]
        yield TableBlock(["Site", "SD", "Q1", "Median", "Q3", "Missing"], lines)
        yield aside("Quartiles are read from the histogram, so they are no finer than its bins.")
        columns = ["With a value", "Mean (95% CI)"]
        yield from overall_and_strata(found, "mean", columns, lambda row: cases_and_estimate(row)[1:])

    def unit(self, row: Row) -> str | None:
        return unit_of(self.study, self.analysis.variable) if row.measure in numbers.SUMMARIES else None


def _histogram_rows(edges: BinEdges, cells: Released, stratum: Stratum, measured: Counts) -> Iterator[Row]:
    bins = [stratum | BINNED.at(label) for label in bin_labels(edges.cuts)]
    unbinned = {site: cell.size for site, cell in cells.cells(UNBINNED, stratum).items()}
    sure = {site: count for site, count in unbinned.items() if count.at_least > 0}  # most variables have no such values
    sites = {
        site: Histogram(measured[site], run, sure.get(site, Bounds(0, 0)))
        for site, run in cells.runs(BINNED, bins).items()
        if site in measured
    }
    for measure, share in _QUARTILES.items():
        yield from quantiles(cells.statistic(measure, stratum), sites, edges, share)
    for bin_ in bins:
        yield from cells.share_rows("share", bin_, cells.bounds(BINNED, bin_), measured)
    if sure:
        yield from cells.share_rows("share", stratum | BINNED.at(ACROSS_BINS), unbinned, measured)


def _edges(study: Study, name: str, cuts: Sequence[float]) -> BinEdges:
    """The edges of the bins. It matters whether the variable takes only whole numbers, so that is worked out."""
    variable = study.variables[name]
    match variable:
        case Summary(take="count" | "days_covered"):
            return BinEdges(cuts, whole=True, least=0)
        case Summary(take="days_to_first"):
            return BinEdges(cuts, whole=True, least=variable.days[0] if isinstance(variable.days[0], int) else None)
        case Summary(take="mean"):
            return BinEdges(cuts)
        case Summary() | Own():
            return BinEdges(cuts, whole=variable.field in _LEAST, least=_LEAST.get(variable.field))
        case Arithmetic(divide=None):
            whole = (_edges(study, p, cuts).whole if isinstance(p, str) else p % 1 == 0 for p in variable.operation[1])
            return BinEdges(cuts, all(whole))
    return BinEdges(cuts)


def _bins(found: Findings, cuts: Sequence[float]) -> Iterator[TableLine]:
    """A run of hidden bins is one line, or their bounds would drown the shape."""
    rows = [(n, row) for n, label in enumerate(bin_labels(cuts)) if (row := found.row("share", item=label))]
    for hidden, group in groupby(rows, lambda pair: numbers.is_hidden(pair[1]) and numbers.count(pair[1])):
        run = list(group)
        if hidden and len(run) > 2:
            first, last = run[0][0], run[-1][0]
            edges = [cuts[n] for n in (first - 1, last) if 0 <= n < len(cuts)]
            label = bin_labels(edges)[first > 0] if edges else "any value"
            yield TableLine(label, note=f"{len(run)} bins with hidden counts, {hidden} in each")
        else:
            yield from (share_line(row.stratum["bin"], row) for _, row in run)
