"""A table whose lines have intervals or bars, as a figure with the numbers beside the plot."""

from collections.abc import Iterator
from dataclasses import dataclass

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FixedLocator, LogLocator, MaxNLocator, NullLocator

from fedcli.report.blocks import Bar, Interval, TableBlock, TableLine
from fedcli.report.html import canvas
from fedcli.report.html.canvas import COLOURS, INK, MUTED, RULE, WIDTH
from fedcli.report.textplots import axis_for
from specs.support.terminal import plain

_GAP, _PADDING, _AXIS_ROOM, _EDGE = 0.16, 0.09, 0.32, 0.25
_LEAST_PLOT, _LEAST_LABEL, _WIDEST_HEADING = 1.7, 1.0, 0.9
_BLANK = {"facecolor": "white", "linewidth": 0, "pad": 2}
_RATIO_TICKS = ((0.5, 0.7, 1, 1.5, 2, 3), (0.25, 0.5, 1, 2, 4), (0.03, 0.1, 0.3, 1, 3, 10, 30))


@dataclass(frozen=True)
class _Columns:
    label: float  # its width
    ends: dict[int, float]  # the right edge of each column of cells that there is room for
    headings: list[str]
    plot: float  # its left edge


def forest_plots(table: TableBlock) -> Iterator[Figure]:
    columns = _columns(table)
    labels = [canvas.wrapped(line.label, columns.label, bold=line.role == "headline") for line in table.lines]
    notes = [canvas.wrapped(line.note, WIDTH - columns.label - _GAP - 0.1) for line in table.lines]
    heights = [canvas.height_of(*texts) + _PADDING for texts in zip(labels, notes, strict=True)]
    top = canvas.height_of(*columns.headings) + _PADDING
    for page in canvas.pages(heights):
        body = sum(heights[n] for n in page)
        height = top + body + _AXIS_ROOM
        figure, paper = canvas.sheet(height)
        box = (columns.plot / WIDTH, _AXIS_ROOM / height, (WIDTH - columns.plot - _EDGE) / WIDTH, body / height)
        plot = figure.add_axes(box, ylim=(top + body, top), yticks=[], facecolor="none", zorder=-1)
        _scale(plot, table)
        _write(paper, top / 2, columns, columns.headings[0], columns.headings[1:], MUTED, False)
        paper.axhline(top, color=MUTED, linewidth=0.7)
        y = top
        for n in page:
            line, note, middle = table.lines[n], notes[n], y + heights[n] / 2
            if n and _is_pooled(line) and not _is_pooled(table.lines[n - 1]):
                paper.axhline(y, color=RULE, linewidth=0.7)
            _write(paper, middle, columns, labels[n], line.cells, INK, line.role == "headline")
            if note:
                paper.text(columns.label + _GAP, middle, note, va="center", color=MUTED, style="italic", bbox=_BLANK)
            elif isinstance(line.mark, Bar):
                _bar(plot, middle, line.mark, line)
            elif line.mark:
                _interval(plot, middle, line.mark, line)
            y += heights[n]
        yield figure


def fits(table: TableBlock) -> bool:
    """Whether the figure has room for every column."""
    return len(_columns(table).ends) == len(table.columns) - 1


def _is_pooled(line: TableLine) -> bool:
    return line.role in ("pooled", "headline")


def _columns(table: TableBlock) -> _Columns:
    """Where space is short the last columns are kept, since they hold the estimate."""
    headings = [canvas.wrapped(one, _WIDEST_HEADING + 0.4 * (one == table.columns[-1])) for one in table.columns]
    sizes: dict[int, float] = {}
    for n in reversed(range(len(headings) - 1)):
        cells = (canvas.width_of(plain(line.cells[n]), line.role == "headline") for line in table.lines if line.cells)
        size = max([canvas.width_of(headings[n + 1]), *cells]) + _GAP
        if sum(sizes.values()) + size > WIDTH - _LEAST_PLOT - _LEAST_LABEL - _EDGE:
            break
        sizes[n] = size
    labels = [canvas.width_of(plain(line.label), line.role == "headline") * 1.02 + 0.05 for line in table.lines]
    spare = WIDTH - sum(sizes.values()) - _LEAST_PLOT - _EDGE
    label = min(max(canvas.width_of(headings[0]), *labels), spare)
    ends = {n: label + sum(size for m, size in sizes.items() if m <= n) for n in sizes}
    return _Columns(label, ends, headings, label + sum(sizes.values()) + 1.5 * _GAP)


def _write(paper: Axes, y: float, columns: _Columns, label: str, cells: list[str], colour: str, bold: bool) -> None:
    weight = "bold" if bold else "normal"
    paper.text(0.02, y, label, va="center", color=colour, weight=weight)
    for n, end in columns.ends.items() if cells else ():
        text = "\n".join(map(plain, cells[n].split("\n")))
        paper.text(end, y, text, va="center", ha="right", color=colour, weight=weight)


def _scale(plot: Axes, table: TableBlock) -> None:
    axis, bars = axis_for(table.lines, 0, table.scale), table.has_bars
    plot.spines["left"].set_visible(bars)
    if axis.log:
        plot.set(xscale="log", xlim=(axis.low / 1.1, axis.high * 1.1))
        coarseness = sum(axis.high / axis.low > spread for spread in (7, 30, 150))
        ticks = FixedLocator(_RATIO_TICKS[coarseness]) if coarseness < len(_RATIO_TICKS) else LogLocator(numticks=6)
        plot.xaxis.set_major_locator(ticks)
        plot.xaxis.set_minor_locator(NullLocator())
        plot.axvline(1, color=MUTED, linewidth=0.8, zorder=1)
    else:
        margin = (axis.high - axis.low) * 0.05 or abs(axis.high) * 0.1 or 1
        plot.set_xlim(max(axis.low - margin, 0) if axis.low >= 0 else axis.low - margin, axis.high + margin)
        plot.xaxis.set_major_locator(MaxNLocator(3 if axis.high > 5000 else 5, steps=[1, 2, 5, 10], integer=bars))
        plot.grid(axis="x")
    plot.xaxis.set_major_formatter(canvas.tick_labels("number" if bars else table.scale))


def _bar(plot: Axes, y: float, bar: Bar, line: TableLine) -> None:
    colour = INK if _is_pooled(line) else COLOURS[0]
    plot.barh(y, bar.low, 0.16, color=colour)
    if bar.high > bar.low:
        plot.barh(y, bar.high - bar.low, 0.16, bar.low, facecolor="white", edgecolor=colour, hatch="//////", lw=0.5)


def _interval(plot: Axes, y: float, mark: Interval, line: TableLine) -> None:
    least, most = plot.get_xlim()
    low, high = (min(max(end, least), most) for end in (mark.low, mark.high))
    colour = MUTED if mark.point is None else INK if _is_pooled(line) else COLOURS[0]
    if mark.point is None:
        plot.plot([low, high], [y, y], color=colour, linestyle=(0, (3, 2)), linewidth=1, marker="|", clip_on=False)
    elif _is_pooled(line):
        point = min(max(mark.point, least), most)
        fill = INK if line.role == "headline" else "white"
        plot.fill([low, point, high, point], [y, y - 0.065, y, y + 0.065], facecolor=fill, ec=INK, lw=0.8, zorder=3)
    else:
        plot.plot([low, high], [y, y], color=colour, linewidth=1.2)
        if least <= mark.point <= most:
            plot.plot(mark.point, y, "s", color=colour, markersize=4.5, clip_on=False)
    for end, arrow, beyond in ((low, "<", mark.low < least), (high, ">", mark.high > most)):
        if beyond:
            plot.plot(end, y, arrow, color=colour, markersize=4.5, clip_on=False)
