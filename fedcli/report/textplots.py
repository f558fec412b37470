"""Forest plots, bars and curves in characters. They need no colour."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from fedcli.report.blocks import Bar, Curve, Interval, Line, Scale
from fedcli.report.numbers import amount

CURVE_HEIGHT = 9


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    width: int

    def at(self, value: float) -> int:
        share = (value - self.low) / (self.high - self.low) if self.high > self.low else 0
        return round(min(max(share, 0), 1) * (self.width - 1))

    def ends(self, scale: Scale) -> str:
        return _spread(amount(self.low, scale), amount(self.high, scale), self.width)


def _spread(left: str, right: str, width: int) -> str:
    return f"{left} {right.rjust(width - len(left) - 1)}"


def axis_for(lines: Sequence[Line], width: int) -> Axis:
    """Intervals without a point can be vast, so they set its top only when there are no others."""
    marks = [line.mark for line in lines if line.mark]
    if isinstance(marks[0], Bar):
        return Axis(0, max(mark.high for mark in marks), width)
    known = [mark for mark in marks if isinstance(mark, Interval) and mark.point is not None] or marks
    return Axis(min(mark.low for mark in marks), max(mark.high for mark in known), width)


def plot_line(line: Line, axis: Axis) -> str:
    match mark := line.mark:
        case Bar() if mark.high > 0:
            sure = axis.at(mark.low) + 1 if mark.low > 0 else 0
            return "█" * sure + "░" * (axis.at(mark.high) + 1 - sure)
        case Interval():
            first, last = axis.at(mark.low), axis.at(mark.high)
            drawn = [" "] * first + ["┄" if mark.point is None else "─"] * (last - first + 1)
            if mark.high > axis.high:
                drawn[last] = ">"
            if mark.point is not None:
                drawn[min(max(axis.at(mark.point), first), last)] = {"pooled": "◇", "headline": "◆"}.get(line.role, "■")
            return "".join(drawn)
    return ""


def plot_curve(curve: Curve, width: int) -> list[str]:
    first, last = curve.points[0], curve.points[-1]
    up = Axis(0, max(point.y for point in curve.points), CURVE_HEIGHT)
    ticks = {row: amount(up.high * row / (CURVE_HEIGHT - 1), curve.scale) for row in range(0, CURVE_HEIGHT, 4)}
    margin = max(map(len, ticks.values()))
    across = Axis(first.x, last.x, max(10, min(width - margin - 2, 64)))
    grid = [[" "] * across.width for _ in range(CURVE_HEIGHT)]
    for before, after in pairwise(curve.points if curve.joined else ()):
        start, end = across.at(before.x), across.at(after.x)
        for column in range(start + 1, end):
            grid[up.at(before.y + (after.y - before.y) * (column - start) / (end - start))][column] = "·"
    for point in curve.points:
        grid[up.at(point.y)][across.at(point.x)] = "●"
    rows = [f"{ticks.get(n, ''):>{margin}} {'┤' if n in ticks else '│'}{''.join(row)}" for n, row in enumerate(grid)]
    indent = " " * (margin + 1)
    labels = _spread(first.label, last.label, across.width)
    return [*reversed(rows), f"{indent}└{'─' * across.width}", f"{indent} {labels}"]
