"""Figures of pairs: a scatter plot, and a heat map with a measure on each side of its diagonal."""

import math

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import LogNorm, PowerNorm
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import FixedLocator, NullLocator
from numpy.typing import NDArray

from fedcli.report.blocks import HeatMap, Scatter
from fedcli.report.html import canvas
from fedcli.report.html.canvas import COLOURS, INK, MUTED, WIDTH

_NAMED = 5


def ratio_ticks(low: float, high: float) -> FixedLocator:
    first, last = math.floor(math.log2(low)), math.ceil(math.log2(high))
    step = (last - first) // 8 + 1
    return FixedLocator([2.0**power for power in range(first, last + 1) if power % step == 0])


def scatter_plot(scatter: Scatter) -> Figure:
    """The highest ratios are numbered and named below, where no label can hide another."""
    figure = Figure((WIDTH, 4.4), layout="constrained")
    plot = figure.add_subplot(xlabel=scatter.x_label, ylabel=scatter.ratio_label, yscale="log")
    x, y = [dot.x for dot in scatter.dots], [dot.ratio for dot in scatter.dots]
    plot.axhline(1, color=MUTED, linewidth=0.8)
    plot.plot(x, y, "o", ms=4, color=COLOURS[0], alpha=0.5, mew=0, clip_on=False)
    named = sorted(scatter.dots, key=lambda dot: -dot.ratio)[:_NAMED]
    for number, dot in enumerate(named, 1):
        plot.plot(dot.x, dot.ratio, "o", ms=4.5, color=COLOURS[1], clip_on=False)
        plot.annotate(str(number), (dot.x, dot.ratio), (4, 1), textcoords="offset points")
    key = "\n".join(f"{number}  {canvas.wrapped(dot.label, WIDTH - 1, 1)}" for number, dot in enumerate(named, 1))
    figure.supxlabel(key, x=0.08, ha="left", fontsize="medium", color=MUTED)
    low, high = min(*y, 0.5) / 1.1, max(*y, 2) * 1.1
    plot.set_ylim(low, high)
    plot.set_xscale("function", functions=(lambda v: np.sign(v) * np.sqrt(np.abs(v)), lambda v: v * np.abs(v)))
    plot.set_xlim(-0.0004 * (max(x) or 1), 1.05 * (max(x) or 1))
    plot.xaxis.set_major_locator(FixedLocator(_root_ticks(max(x) or 1)))
    plot.yaxis.set_major_locator(ratio_ticks(low, high))
    plot.yaxis.set_minor_locator(NullLocator())
    for axis in (plot.xaxis, plot.yaxis):
        axis.set_major_formatter(canvas.tick_labels("number"))
    plot.grid(axis="y")
    return figure


def _root_ticks(top: float) -> list[float]:
    """Round numbers that stay apart on a square-root scale."""
    power = math.floor(math.log10(top))
    return [0, *(x for n in range(power - 2, power + 1) for m in (1, 2, 5) if top / 60 < (x := m * 10.0**n) <= top)]


def heat_map(heat: HeatMap) -> Figure:
    from scipy.cluster.hierarchy import leaves_list, linkage

    size = len(heat.labels)
    ratios, scores = _square(heat.ratios, size), _square(heat.scores, size)
    above = np.triu(np.ones((size, size), bool), 1)
    order = leaves_list(linkage(1 / (1 + np.nan_to_num(scores[above])), "average", optimal_ordering=True))
    ratios, scores = ratios[np.ix_(order, order)], scores[np.ix_(order, order)]
    reach = float(np.exp(np.nanmax(np.abs(np.log(ratios)), initial=math.log(2))))
    top = float(np.nanmax(scores, initial=1))

    figure = Figure((WIDTH, min(canvas.TALLEST, 3.6 + 0.16 * size)), layout="compressed")
    plot = figure.add_subplot(aspect=1, xlim=(0, size), ylim=(size, 0))
    halves = (
        (ratios, above.T, LogNorm(1 / reach, reach), "RdBu_r", heat.ratio_label, ratio_ticks(1 / reach, reach)),
        (scores, above, PowerNorm(0.5, 0, top), "Greens", heat.score_label, FixedLocator(_root_ticks(top))),
    )
    for (values, half, norm, colours, label, ticks), foot in zip(halves, (0, 0.55), strict=True):
        cells = np.ma.masked_invalid(np.where(half, values, np.nan))
        mesh = plot.pcolormesh(cells, norm=norm, cmap=colormaps[colours], edgecolors="white", linewidth=0.3)
        for row, column in np.argwhere(half & np.isnan(values)):
            plot.add_patch(Rectangle((column, row), 1, 1, fc="white", ec=MUTED, hatch="//////", lw=0))
        bar = figure.colorbar(mesh, cax=plot.inset_axes((1.03, foot, 0.03, 0.45)), label=label, ticks=ticks)
        bar.ax.yaxis.set_major_formatter(canvas.tick_labels("number"))
        bar.ax.yaxis.set_minor_locator(NullLocator())
        if bar.solids:
            bar.solids.set(rasterized=False, edgecolor="face")  # the page allows no embedded image
    plot.plot([0, size], [0, size], color=MUTED, linewidth=0.6)
    names, middles = [canvas.wrapped(heat.labels[n], 2.4, 1) for n in order], np.arange(size) + 0.5
    font = min(8, 230 / size)
    plot.set_yticks(middles, names, color=INK, fontsize=font)
    plot.set_xticks(middles, names, color=INK, fontsize=font, rotation=90)
    plot.tick_params(length=0)
    plot.spines[:].set_visible(False)
    return figure


def _square(values: dict[tuple[int, int], float | None], size: int) -> NDArray[np.float64]:
    square = np.full((size, size), np.nan)
    for (row, column), value in values.items():
        square[row, column] = square[column, row] = np.nan if value is None else value
    return square
