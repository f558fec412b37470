"""The few numbers of a run that a trend follows: each analysis's headline, at each site and pooled."""

import math
from collections.abc import Iterator

from fedcli.report import numbers
from fedcli.report.curves import as_curve
from fedcli.report.effect import shown_ratios
from fedcli.report.findings import Findings
from fedcli.report.labels import Labels
from fedcli.result import Result
from fedcli.rows import Row
from fedcli.schedules.history import Figure, Measure
from specs.analyses.compare import Compare
from specs.analyses.cooccurrence import Cooccurrence
from specs.analyses.count import Count
from specs.analyses.feasibility import Feasibility
from specs.analyses.survival import Survival
from specs.language.model import Analysis

_HEADLINES = {
    "feasibility": ("persons",),
    "baseline": ("persons",),
    "prevalence": ("prevalence",),
    "risk": ("risk",),
    "incidence": ("rate",),
    "survival": ("cumulative_incidence",),
    "distribution": ("median", "mean"),
    "compare": ("hazard_ratio", "rate_ratio"),
    "cooccurrence": ("odds_ratio",),
}


def counted(analysis: Analysis) -> bool:
    return _headlines(analysis) in (("persons",), ("events",))


def measures(result: Result) -> Iterator[Measure]:
    labels = Labels(result)
    for analysis in result.study.analyses:
        found: dict[tuple[str, ...], list[Row]] = {}
        for row in result.estimates:
            if row.analysis == analysis.label and row.measure in _headlines(analysis) and _overall(analysis, row):
                found.setdefault((row.measure, *(f"{k} {v}" for k, v in row.stratum.items())), []).append(row)
        lost = any(
            (row.analysis, row.measure, row.stratum) == (analysis.label, "crude_risk", {}) for row in result.estimates
        )
        for (measure, *stratum), rows in found.items():
            if isinstance(analysis, Compare) and measure not in shown_ratios(
                Findings(result, analysis.label).within(**rows[0].stratum)
            ):
                continue
            words = "eligible patients" if isinstance(analysis, Feasibility) else measure.replace("_", " ")
            name = ", ".join(filter(None, [words, labels.unit(rows[0]), *stratum]))
            rows.sort(key=lambda row: row.pooling == "random")  # which is the headline, where it was fitted
            yield Measure(
                f"{name} [{analysis.label}]" if len(result.study.analyses) > 1 else name,
                "count" if counted(analysis) else numbers.scale_of(measure),
                {
                    r.site: _allowing_for_loss(r) if lost else _figure(r, counted(analysis))
                    for r in rows
                    if r.pooling != "random" or r.estimate is not None
                },
                own_target(analysis),
            )


def eligible_needed(target: int, enrolling: float) -> int:
    return math.ceil(round(target / enrolling, 6))


def own_target(analysis: Analysis) -> int | None:
    if isinstance(analysis, Feasibility) and analysis.target:
        return eligible_needed(analysis.target, analysis.enrolling)
    return None


def _headlines(analysis: Analysis) -> tuple[str, ...]:
    return (analysis.per,) if isinstance(analysis, Count) else _HEADLINES.get(analysis.kind, ())


def _overall(analysis: Analysis, row: Row) -> bool:
    if isinstance(analysis, Survival):
        return list(row.stratum.values()) == [str(analysis.at[-1])]
    if isinstance(analysis, Cooccurrence):
        return set(row.stratum) == {"first", "second"}
    return not row.stratum or (isinstance(analysis, Compare) and set(row.stratum) <= {"outcome", "stage"})


def _figure(row: Row, count: bool) -> Figure:
    if count and row.count_low is not None and row.count_high is not None:
        return Figure(numbers.count(row), (row.count_low + row.count_high) / 2, row.count_low, row.count_high)
    return Figure(numbers.point(row), row.estimate, row.ci_low, row.ci_high)


def _allowing_for_loss(row: Row) -> Figure:
    text = numbers.point(as_curve(row)) + " allowing for loss" * (row.estimate is not None)
    return Figure(text, row.estimate, row.ci_low, row.ci_high)
