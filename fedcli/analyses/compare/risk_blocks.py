"""The risk difference, the risk ratio and the number needed to treat, as tables and in words."""

import math
from collections.abc import Iterator

from fedcli.analyses.compare.risks import RISK
from fedcli.report import numbers
from fedcli.report.blocks import Block, TableBlock, TableLine, aside
from fedcli.report.findings import Findings
from fedcli.rows import Row
from specs.analyses.compare import Compare
from specs.language.readback.words import listed

Difference = tuple[float, float, float]  # the estimate and its limits


def _difference(row: Row | None) -> Difference | None:
    if row is None or row.estimate is None or row.ci_low is None or row.ci_high is None:
        return None
    return row.estimate, row.ci_low, row.ci_high


def risk_blocks(found: Findings, analysis: Compare) -> Iterator[Block]:
    """`found` is for one outcome."""
    arms = analysis.arm_names(found.names)
    days = {day: gap for day in analysis.at if (gap := _difference(found.common("risk_difference", item=str(day))))}
    if not days:
        if found.items("risk_difference"):
            yield aside("Too few cases can be shown for a risk difference or a number needed to treat.")
        return
    risks, differences, without = [], [], dict[str, int]()
    for day, gap in days.items():
        ratio, label = found.common("risk_ratio", item=str(day)), f"day {day:,}"
        each = [numbers.point(found.within(arm=arm).common(RISK, item=str(day))) for arm in arms]
        risks.append(TableLine(label, [*each, numbers.with_interval(ratio)]))
        differences.append(TableLine(label, ["{}% ({}% to {}%)".format(*map(_signed, gap)), needed_to_treat(gap)]))
        without = {site: day for site in found.answered if ratio and site not in (ratio.sites_used or ())} | without
    yield TableBlock(["By", "Target", "Comparator", "Risk ratio (95% CI)"], risks, f"Risks, {analysis.design}")
    columns = ["By", "Risk difference (95% CI)", "Number needed to treat (95% CI)"]
    yield TableBlock(columns, differences, f"Risk with {arms['target']} less that with {arms['comparator']}")
    text = "NNTB is the number to treat with the target for one case fewer, and NNTH for one case more."
    text += " An interval through ∞ holds no effect." * any(low <= 0 <= high for _, low, high in days.values())
    text += " These are common effects, with the same mix of sites in both arms." * (len(found.answered) > 1)
    if without:
        sites = listed(f"{site} from day {day:,}" for site, day in without.items())
        text += f" They leave out {sites}, where too few in an arm are followed."
    if absent := [f"{day:,}" for day in analysis.at if day not in days]:
        text += f" Too few cases are shown, or too few persons followed, by day {listed(absent)}."
    yield aside(text)


def _signed(share: float) -> str:
    """In percentage points, with as many digits as a rare outcome needs."""
    size = numbers.percent(abs(share))
    return size if size == "0" else f"{'-' if share < 0 else '+'}{size}"


def _needed(difference: float) -> str:
    """Rounded up, as is the custom."""
    return f"{math.ceil(round(1 / abs(difference), 6)):,}" if difference else "∞"


def needed_to_treat(gap: Difference) -> str:
    """In Altman's form (BMJ 1998): an interval that spans no effect runs from benefit, through infinity, to harm."""
    estimate, low, high = gap
    point = f"{'NNTB' if estimate < 0 else 'NNTH'} {_needed(estimate)}" if estimate else "∞"
    if low <= 0 <= high:
        return f"{point} (NNTB {_needed(low)} to ∞ to NNTH {_needed(high)})"
    return f"{point} ({'–'.join(map(_needed, (low, high) if high < 0 else (high, low)))})"


def risk_sentence(found: Findings, outcome: str, day: int) -> str:
    row = found.common("risk_difference", item=str(day))
    if not (row and (gap := _difference(row))):
        return ""
    estimate, low, high = map(_signed, gap)
    how = f", {how}" if (how := numbers.pooling(row)) else ""
    text = f"By day {day:,} the risk of {found.names.subject(outcome)} differs by {estimate} percentage points"
    text += f" (95% CI {low} to {high}{how})"
    if gap[1] <= 0 <= gap[2]:
        return f"{text}, which may be no difference."
    return f"{text}: one case {'fewer' if gap[0] < 0 else 'more'} for every {_needed(gap[0])} treated."
