"""The plot of empirical calibration: each ratio against its standard error."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from fedcli.report.blocks import Funnel
from fedcli.report.html import canvas
from fedcli.report.html.canvas import COLOURS, MUTED, RULE, TINT, WIDTH
from fedcli.report.html.pair_plots import ratio_ticks
from specs.protocol.counts import Z


def funnel_plot(funnel: Funnel) -> Figure:
    figure = Figure((WIDTH, 3.6), layout="constrained")
    plot = figure.add_subplot(xlabel=funnel.ratio_label, ylabel="Standard error of the log ratio", xscale="log")
    errors, own = np.array(list(funnel.null)), funnel.outcome
    lows, highs = zip(*((one.low, one.high) for one in funnel.null.values()), strict=True)
    plot.fill_betweenx(errors, lows, highs, facecolor=TINT, edgecolor=RULE)
    plot.axvline(1, color=MUTED, linewidth=0.8)
    for side in (-Z, Z):
        plot.plot(np.exp(side * errors), errors, "--", color=MUTED, linewidth=0.8)
    ratios = [dot.ratio for dot in funnel.controls]
    plot.plot(ratios, [dot.x for dot in funnel.controls], "o", ms=4.5, color=COLOURS[0], label="negative controls")
    plot.plot(own.ratio, own.x, "D", ms=6, color=COLOURS[1], label=canvas.wrapped(own.label, 3, 1))
    reach = 1.1 * max(2, *(max(ratio, 1 / ratio) for ratio in (own.ratio, *ratios, *lows, *highs)))
    plot.set(xlim=(1 / reach, reach), ylim=(0, errors.max()))
    plot.xaxis.set_major_locator(ratio_ticks(1 / reach, reach))
    plot.xaxis.set_minor_locator(NullLocator())
    plot.xaxis.set_major_formatter(canvas.tick_labels("number"))
    figure.legend(loc="outside upper right", ncols=2)
    return figure
