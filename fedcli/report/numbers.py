"""Counts and estimates as text. A count is a range, and a hidden one never looks like 0."""

import math

from fedcli.report.blocks import Scale
from fedcli.report.labels import RATES, VALUES
from fedcli.rows import Row

NOTHING = "–"


def scale_of(measure: str) -> Scale:
    return "number" if measure in RATES or measure in VALUES else "share"


def figure(value: float) -> str:
    """Three significant digits, and all of the whole ones."""
    if value == 0 or not 1e-5 < abs(value) < 1e15:
        return f"{value:.3g}"
    return f"{value:,.{max(0, 2 - math.floor(math.log10(abs(value))))}f}"


def percent(share: float) -> str:
    """Without its sign. Only none reads as 0, and only all as 100."""
    if share in (0, 1):
        return f"{share * 100:.0f}"
    nearest = min(abs(share), abs(1 - share)) * 100
    return (
        f"{share * 100:.{min(6, max(1, 1 - math.floor(math.log10(nearest))) if share < 0.5 or nearest < 0.05 else 1)}f}"
    )


def amount(value: float, scale: Scale) -> str:
    return f"{percent(value)}%" if scale == "share" else figure(value)


def span(low: float, high: float, scale: Scale, joint: str = "–") -> str:
    show = percent if scale == "share" else figure
    return f"{show(low)}{joint if low >= 0 else ' to '}{show(high)}"


def bounds(low: float | None, high: float | None) -> str:
    if low is None or high is None:
        return NOTHING
    if low == high:
        return f"{low:,.0f}" if low >= 100 or float(low).is_integer() else figure(low)
    return f"≤{math.ceil(high):,}" if low <= 0 else f"{math.floor(low):,}–{math.ceil(high):,}"


def bounds_in_words(low: float | None, high: float | None) -> str:
    return bounds(low, high).replace("≤", "at most ").replace("–", " to ")


def count(row: Row | None) -> str:
    return bounds(row.count_low, row.count_high) if row else NOTHING


def denominator(row: Row) -> str:
    return bounds(row.denominator_low, row.denominator_high)


def is_hidden(row: Row) -> bool:
    return row.count_low == 0 and bool(row.count_high)


def point(row: Row | None) -> str:
    """The estimate alone, or else what its bounds allow."""
    if row is None:
        return NOTHING
    scale = scale_of(row.measure)
    if row.estimate is not None:
        return amount(row.estimate, scale)
    if row.ci_low is None or row.ci_high is None or (scale == "share" and (row.ci_low, row.ci_high) == (0, 1)):
        return "hidden" if is_hidden(row) else NOTHING
    if row.ci_low == 0:
        return f"≤{amount(row.ci_high, scale)}"
    return span(row.ci_low, row.ci_high, scale) + ("%" if scale == "share" else "")


def with_interval(row: Row | None) -> str:
    if row is None or row.estimate is None or row.ci_low is None or row.ci_high is None:
        return point(row)
    return f"{point(row)} ({span(row.ci_low, row.ci_high, scale_of(row.measure))})"
