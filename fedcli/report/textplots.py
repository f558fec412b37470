"""Forest plots, bars and curves in characters. They need no colour."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle, pairwise

from fedcli.report.blocks import Balance, Bar, CurvePlot, Difference, Interval, Scale, TableLine
from fedcli.report.numbers import amount

CURVE_HEIGHT = 9
_PENS = ("●·", "○∘")  # for the points of each series, and for the line between them
_FURTHEST_RATIO, _BEYOND_ESTIMATE = 20, 3  # an axis cuts intervals at the first, or at so many times an estimate


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    width: int
    log: bool = False

    def at(self, value: float) -> int:
        if self.log:
            return Axis(math.log(self.low), math.log(self.high), self.width).at(math.log(max(value, self.low)))
        share = (value - self.low) / (self.high - self.low) if self.high > self.low else 0
        return round(min(max(share, 0), 1) * (self.width - 1))

    def ends(self, scale: Scale) -> str:
        if not self.log:
            return _spread(amount(self.low, scale), amount(self.high, scale), self.width)
        left, right, one = f"{self.low:.2g}", f"{self.high:,.0f}" if self.high >= 10 else f"{self.high:.2g}", self.at(1)
        text = _spread(left, right, self.width)
        return f"{text[:one]}1{text[one + 1 :]}" if len(left) < one < self.width - len(right) - 1 else text


def _spread(left: str, right: str, width: int) -> str:
    return f"{left} {right.rjust(width - len(left) - 1)}"


def axis_for(lines: Sequence[TableLine], width: int, scale: Scale) -> Axis:
    """Intervals without an estimate can be vast, so they set the top of the axis only when there are no others."""
    marks = [line.mark for line in lines if line.mark]
    if isinstance(marks[0], Bar):
        return Axis(0, max(mark.high for mark in marks), width)
    known = [mark for mark in marks if isinstance(mark, Interval) and mark.point is not None] or marks
    if scale == "ratio":
        low, high = min(0.5, *(mark.low for mark in known)), max(2, *(mark.high for mark in known))
        points = [1, *(mark.point for mark in known if isinstance(mark, Interval) and mark.point)]
        least, most = min(points) / _BEYOND_ESTIMATE, max(points) * _BEYOND_ESTIMATE
        return Axis(max(low, min(1 / _FURTHEST_RATIO, least)), min(high, max(_FURTHEST_RATIO, most)), width, log=True)
    return Axis(min(mark.low for mark in marks), max(mark.high for mark in known), width)


def plot_line(line: TableLine, axis: Axis) -> str:
    match mark := line.mark:
        case Bar() if mark.high > 0:
            sure = axis.at(mark.low) + 1 if mark.low > 0 else 0
            return "█" * sure + "░" * (axis.at(mark.high) + 1 - sure)
        case Interval():
            first, last = axis.at(mark.low), axis.at(mark.high)
            drawn = [" "] * first + ["┄" if mark.point is None else "─"] * (last - first + 1)
            if mark.high > axis.high:
                drawn[last] = ">"
            if mark.low < axis.low:
                drawn[first] = "<"
            if axis.log:
                one = axis.at(1)
                drawn += [" "] * (one - last)
                drawn[one] = "┼" if first <= one <= last else "│"
            if mark.point is not None:
                drawn[min(max(axis.at(mark.point), first), last)] = {"pooled": "◇", "headline": "◆"}.get(line.role, "■")
            return "".join(drawn)
    return ""


def plot_balance(balance: Balance, width: int) -> list[str]:
    """The scale, then a line for each covariate: ○ before adjustment and ● after, by absolute size."""
    sizes = [abs(x) for one in balance.differences for x in (one.before, one.after) if x is not None]
    axis = Axis(0, max([2 * balance.limit, *sizes]), width)

    def line(difference: Difference) -> str:
        drawn = [" "] * width
        for size, pen in ((balance.limit, "┊"), (difference.before, "○"), (difference.after, "●")):
            if size is not None:
                drawn[axis.at(abs(size))] = pen
        return "".join(drawn)

    return [_spread("0", f"{axis.high:.2f}", width), *map(line, balance.differences)]


def plot_curve(curve: CurvePlot, width: int) -> list[str]:
    points = sorted((point for series in curve.series for point in series.points), key=lambda point: point.x)
    first, last = points[0], points[-1]
    up = Axis(0, max(point.y for point in points) or 0.01, CURVE_HEIGHT)
    ticks = {row: amount(up.high * row / (CURVE_HEIGHT - 1), curve.scale) for row in range(0, CURVE_HEIGHT, 4)}
    margin = max(map(len, ticks.values()))
    across = Axis(first.x, last.x, max(10, min(width - margin - 2, 64)))
    grid = [[" "] * across.width for _ in range(CURVE_HEIGHT)]
    pens = list(zip(curve.series, cycle(_PENS)))
    for series, pen in pens if curve.joined else ():
        for before, after in pairwise(series.points):
            start, end = across.at(before.x), across.at(after.x)
            for column in range(start + 1, end):
                grid[up.at(before.y + (after.y - before.y) * (column - start) / (end - start))][column] = pen[1]
    for series, pen in pens:
        for point in series.points:
            grid[up.at(point.y)][across.at(point.x)] = pen[0]
    rows = [f"{ticks.get(n, ''):>{margin}} {'┤' if n in ticks else '│'}{''.join(row)}" for n, row in enumerate(grid)]
    indent = " " * (margin + 1)
    labels = _spread(first.label, last.label, across.width)
    legend = [f"{indent} {pen[0]}{pen[1] * 2} {series.name}" for series, pen in pens if series.name]
    return [*reversed(rows), f"{indent}└{'─' * across.width}", f"{indent} {labels}", *legend]
