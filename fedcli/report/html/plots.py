"""Curves, balance plots and attrition diagrams."""

import math
from collections.abc import Iterator
from itertools import cycle

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator

from fedcli.report.blocks import Balance, CurvePlot, Flow
from fedcli.report.html import canvas
from fedcli.report.html.canvas import COLOURS, INK, LINE, MUTED, TINT, WIDTH

_MOST_TICKS = 10
_ARROW = 0.18


def curve_plot(curve: CurvePlot) -> Figure:
    figure = Figure((WIDTH, 3.2), layout="constrained")
    plot = figure.add_subplot()
    for series, (colour, marker, dash) in zip(curve.series, cycle(zip(COLOURS, "os", ("-", "--"), strict=True))):
        x, y = [point.x for point in series.points], [point.y for point in series.points]
        low = [math.nan if point.low is None else point.low for point in series.points]
        high = [math.nan if point.high is None else point.high for point in series.points]
        if curve.joined:
            plot.fill_between(x, low, high, color=colour, alpha=0.14, linewidth=0)
        else:
            plot.vlines(x, low, high, color=colour, linewidth=1)
        plot.plot(x, y, color=colour, marker=marker, ms=4, linestyle=dash if curve.joined else "none", clip_on=False)
    if any(series.name for series in curve.series):  # given apart from the lines, or a name such as `_a` is dropped
        names = [canvas.wrapped(series.name, 3, 2) for series in curve.series]
        figure.legend(list(plot.lines), names, loc="outside lower center", ncols=2)
    _curve_axes(plot, curve)
    return figure


def _curve_axes(plot: Axes, curve: CurvePlot) -> None:
    labels = dict(sorted((point.x, point.label) for series in curve.series for point in series.points))
    least_gap = (max(labels) - min(labels)) / _MOST_TICKS
    ticks: list[float] = []
    for x in labels:
        if not ticks or x - ticks[-1] >= least_gap:
            ticks.append(x)
    plot.set_xticks(ticks, [canvas.wrapped(labels[x], 0.7, 2) for x in ticks])
    plot.set_ylim(bottom=min(0, *(point.y for series in curve.series for point in series.points)))
    plot.set_title(canvas.wrapped(curve.caption, WIDTH - 1, 2), loc="left", fontsize="medium", color=MUTED)
    plot.yaxis.set_major_formatter(canvas.tick_labels(curve.scale))
    plot.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    plot.grid(axis="y")


def balance_plots(balance: Balance) -> Iterator[Figure]:
    labels = [canvas.wrapped(one.label, 2.8, 3) for one in balance.differences]
    heights = [canvas.height_of(label) + 0.06 for label in labels]
    sizes = [abs(x) for one in balance.differences for x in (one.before, one.after) if x is not None]
    adjusted = any(one.after is not None for one in balance.differences)
    for page in canvas.pages(heights):
        figure = Figure((WIDTH, sum(heights[n] for n in page) + 0.9), layout="constrained")
        plot = figure.add_subplot(xlim=(0, 1.06 * max([2 * balance.limit, *sizes])))
        rows = [sum(heights[page.start : n]) + heights[n] / 2 for n in page]
        plot.set_yticks(rows, [labels[n] for n in page], color=INK)
        plot.set_ylim(sum(heights[n] for n in page), 0)
        plot.axvspan(0, balance.limit, color=TINT, zorder=0)
        plot.axvline(balance.limit, color=MUTED, linestyle=":", linewidth=0.9)
        stages = [("Before", COLOURS[1], "white", [balance.differences[n].before for n in page])]
        if adjusted:
            stages.append(("After", COLOURS[0], COLOURS[0], [balance.differences[n].after for n in page]))
        for stage, edge, fill, found in stages:
            x = [math.nan if size is None else abs(size) for size in found]
            plot.plot(x, rows, "o", ms=5, color=edge, mfc=fill, clip_on=False, label=f"{stage} adjustment")
        if adjusted:
            figure.legend(loc="outside upper right", ncols=2)
        plot.set_xlabel("Absolute standardised mean difference")
        plot.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
        plot.tick_params(axis="y", length=0)
        plot.grid(axis="y")
        yield figure


def flow_plots(flow: Flow) -> Iterator[Figure]:
    column = WIDTH / len(flow.arms)
    box = min(column - 0.3, 4.6)
    middles = [(n + 0.5) * column for n in range(len(flow.arms))]
    arms = [canvas.wrapped(arm, box, 4, bold=True) for arm in flow.arms]
    labels = [canvas.wrapped(stage.label, box - 0.2, 12) for stage in flow.stages]
    heights = [canvas.height_of(label) + LINE + 0.14 + _ARROW for label in labels]
    for page in canvas.pages(heights):
        y = canvas.height_of(*arms) + 0.1
        figure, paper = canvas.sheet(y + sum(heights[n] for n in page) - _ARROW + 0.03)
        for middle, arm in zip(middles, arms, strict=True):
            paper.text(middle, y / 2, arm, ha="center", va="center", weight="bold")
        for n in page:
            bottom, last = y + heights[n] - _ARROW, n == len(flow.stages) - 1
            for middle, count in zip(middles, flow.stages[n].cells, strict=True):
                fill = TINT if last else "white"
                paper.add_patch(Rectangle((middle - box / 2, y), box, bottom - y, fc=fill, ec=COLOURS[0], lw=0.8))
                paper.text(middle, (y + bottom - LINE) / 2, labels[n], ha="center", va="center")
                paper.text(middle, bottom - 0.13, canvas.wrapped(count, box), ha="center", va="center", weight="bold")
                if n != page[-1]:
                    arrow = {"arrowstyle": "-|>", "color": MUTED, "shrinkA": 0, "shrinkB": 0, "linewidth": 0.8}
                    paper.annotate("", (middle, bottom + _ARROW), (middle, bottom), arrowprops=arrow)
            y += heights[n]
        yield figure
