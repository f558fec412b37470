"""The few numbers of a run that a trend follows: each analysis's headline, at each site and pooled."""

from collections.abc import Iterator

from fedcli.analyses.base import kinds_of
from fedcli.documents.report import Report
from fedcli.report import numbers
from fedcli.report.numbers import TOTALS
from fedcli.rows import Row
from fedcli.schedules.measures import Figure, Measure
from specs.language.model import Study
from specs.protocol.counts import Z


def has_total(study: Study) -> bool:
    """Whether a trend of the study follows a count, which can be set against a target."""
    return any(measure in TOTALS for kind in kinds_of(study) for measure in kind.followed)


def measures(report: Report) -> Iterator[Measure]:
    for label, kind in report.analyses.items():
        found: dict[tuple[str, ...], list[Row]] = {}
        for row in filter(kind.follows, kind.rows):
            found.setdefault((row.measure, *(f"{k} {v}" for k, v in row.stratum.items())), []).append(row)
        for (measure, *stratum), rows in found.items():
            name = ", ".join(filter(None, [kind.trend_name(measure), kind.unit(rows[0]), *stratum]))
            rows.sort(key=lambda row: row.pooling == "random")  # which is the headline, where it was fitted
            shown = [row for row in rows if row.pooling != "random" or row.estimate is not None]
            yield Measure(
                f"{name} [{label}]" if len(report.analyses) > 1 else name,
                "count" if measure in TOTALS else numbers.scale_of(measure),
                {row.site: _figure(row, kind.trend_text(row)) for row in shown},
                kind.target,
                kind.is_upper_bound,
            )


def _figure(row: Row, text: str) -> Figure:
    if row.measure in TOTALS and (count := row.counted):
        rounding = count.most - count.middle if count.sd else 0
        return Figure(text, count.middle, row.count_low, row.count_high, count.sd, rounding)
    if numbers.is_noisy(row) and row.estimate is not None and row.ci_low is not None and row.ci_high is not None:
        text += f" ({numbers.span(row.ci_low, row.ci_high, numbers.scale_of(row.measure))})"
        return Figure(text, row.estimate, row.ci_low, row.ci_high, (row.ci_high - row.ci_low) / (2 * Z))
    return Figure(text, row.estimate, row.ci_low, row.ci_high)
