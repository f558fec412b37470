"""How strong a confounder that was not measured would have to be, to explain a comparison's ratio away."""

from collections.abc import Iterator

from fedcli.analyses.compare.answer import shown_ratios
from fedcli.analyses.compare.rows import ARMS
from fedcli.report import numbers
from fedcli.report.blocks import Block, aside
from fedcli.report.findings import Findings
from fedcli.rows import Row
from fedcli.stats.e_value import COMMON, e_value, limit_nearer_one

_MEASURES = ("e_value", "e_value_of_limit")


def pooled_ratios(found: Findings) -> list[Row]:
    """One outcome's answer, with a common effect and with random effects, where it has an estimate and limits."""
    measure = shown_ratios(found)[0]
    overall = (row for row in found.rows if row.measure == measure and row.stratum.keys() <= {"outcome"})
    return [row for row in overall if row.pooling and row.estimate and row.ci_low and row.ci_high]


def derived(row: Row, measure: str, estimate: float, low: float | None = None, high: float | None = None) -> Row:
    """A figure that is worked out from a pooled ratio, and so rests on the same sites."""
    about = (row.analysis, measure, row.site, row.pooling, row.stratum)
    return Row(*about, estimate=estimate, ci_low=low, ci_high=high, sites_used=row.sites_used)


def e_value_rows(found: Findings) -> Iterator[Row]:
    for row in pooled_ratios(found):
        assert row.estimate and row.ci_low and row.ci_high
        for measure, ratio in zip(_MEASURES, (row.estimate, limit_nearer_one(row.ci_low, row.ci_high)), strict=True):
            yield derived(row, measure, e_value(ratio, common=_is_common(found)))


def _is_common(found: Findings) -> bool:
    arms = [(own.common("rate"), own.common("at_risk")) for own in (found.within(arm=arm) for arm in ARMS)]
    return any(cases and persons and (cases.count or 0) > COMMON * (persons.count or 0) for cases, persons in arms)


def e_values(found: Findings) -> list[float]:
    """Of one outcome's estimate, and of its limit nearer 1. There are none without an estimate."""
    return [row.estimate for measure in _MEASURES if (row := found.row(measure)) and row.estimate]


def e_value_blocks(found: Findings) -> Iterator[Block]:
    if values := e_values(found):
        whole, limit = map(numbers.ratio, values)
        reach = f"{limit} would bring its interval to 1" if values[1] > 1 else "Its interval already holds 1"
        yield aside(
            f"E-value: to explain the ratio away, a confounder that is not adjusted for needs a risk ratio of {whole} "
            f"with both the arm and the outcome. {reach}."
            + " The outcome is common, so the ratio was first converted to a risk ratio."
            * _is_common(found)
        )
