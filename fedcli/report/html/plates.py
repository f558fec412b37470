"""Turns the blocks that have a figure into numbered plates, for the HTML page."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from matplotlib.figure import Figure

from fedcli.report import blocks, numbers
from fedcli.report.html import canvas
from fedcli.report.html.forest_plot import fits, forest_plots
from fedcli.report.html.funnel_plot import funnel_plot
from fedcli.report.html.pair_plots import heat_map, scatter_plot
from fedcli.report.html.plots import balance_plots, curve_plot, flow_plots
from specs.language.readback.words import capital

_BARS = "A bar is solid up to the low end of its count's range, and hatched up to the high end."
_ROOM_FOR_CELLS, _WIDEST_CELL, _CELL_PADDING = 80, 24, 3  # characters across a printed page


@dataclass(frozen=True)
class Plate:
    """A numbered figure, in as many parts as it needs pages."""

    number: int
    caption: str
    key: str  # how to read it
    parts: dict[str, Figure]  # by file name
    table: blocks.TableBlock | None  # its numbers, folded away


class Plates:
    """Sections in which each block that has a figure is replaced by its plate."""

    def __init__(self, sections: Sequence[blocks.Section]) -> None:
        self._plates: list[Plate] = []
        with canvas.house_style():
            self.sections = [(one.title, list(self._drawn(one))) for one in sections if one.blocks]

    def figure_files(self, kind: Literal["svg", "png"]) -> list[tuple[str, bytes]]:
        parts = [part for plate in self._plates for part in plate.parts.items()]
        with canvas.house_style():
            return [(f"{name}.{kind}", canvas.saved(figure, kind, name)) for name, figure in parts]

    def _drawn(self, section: blocks.Section) -> Iterator[blocks.Block | Plate]:
        topic = section.title
        for block in section.blocks:
            match block:
                case blocks.TableBlock() if any(line.mark for line in block.lines):
                    by = "by site" if block.columns[0] == "Site" else block.columns[0].lower()
                    if block.scale == "ratio":  # a comparison has one for each ratio
                        by = f"{block.columns[-1]}, {by}"
                    caption, key = block.caption or capital(by), _key(block)
                    yield self._plate(topic, caption, key, list(forest_plots(block)), block if fits(block) else None)
                    if not fits(block):
                        yield block
                case blocks.CurvePlot():
                    yield self._plate(topic, block.caption, _curve_key(block), [curve_plot(block)], None)
                case blocks.Balance() if block.differences:
                    key = "The shaded band counts as balanced."
                    yield self._plate(topic, block.caption, key, list(balance_plots(block)), _balance_table(block))
                case blocks.Flow():
                    table = blocks.TableBlock(["Step", *block.arms], block.stages)
                    yield self._plate(topic, block.caption, "", list(flow_plots(block)), table)
                case blocks.Scatter():
                    key = "The ratio's scale is logarithmic, and the other a square root. The highest ratios are named."
                    yield self._plate(topic, block.caption, key, [scatter_plot(block)], None)
                case blocks.Funnel():
                    key = "Outside the dashed lines p is under 0.05, and outside the band so is the calibrated p."
                    yield self._plate(topic, block.caption, key, [funnel_plot(block)], None)
                case blocks.HeatMap():
                    key = "Hatched cells have no value, which is not 0. The order follows similarity alone."
                    yield self._plate(topic, block.caption, key, [heat_map(block)], None)
                case blocks.Paragraph(role="heading"):
                    topic = block.text
                    yield block
                case _:
                    yield block

    def _plate(
        self, topic: str, caption: str, key: str, figures: list[Figure], table: blocks.TableBlock | None
    ) -> Plate:
        number = len(self._plates) + 1
        caption = caption if caption.lower().startswith(topic.lower()) else f"{topic}. {caption}"
        stem = f"figure-{number:02}-{'-'.join(re.findall('[a-z0-9]+', caption.lower()))[:48].strip('-')}"
        parts = {stem + (f"-part-{n}" if len(figures) > 1 else ""): figure for n, figure in enumerate(figures, 1)}
        self._plates.append(Plate(number, caption.rstrip(". "), key, parts, table and replace(table, caption="")))
        return self._plates[-1]


def _key(table: blocks.TableBlock) -> str:
    if table.has_bars:
        ranged = any(line.mark and line.mark.high > line.mark.low for line in table.lines)
        return _BARS if ranged else ""
    log = " The scale is logarithmic." if table.scale == "ratio" else ""
    diamonds = " and diamonds" if any(line.role in ("pooled", "headline") for line in table.lines) else ""
    dashed = any(isinstance(line.mark, blocks.Interval) and line.mark.point is None for line in table.lines)
    return f"Solid lines{diamonds} span 95% confidence intervals.{' Dashed lines have no estimate.' * dashed}{log}"


def _curve_key(curve: blocks.CurvePlot) -> str:
    if all(point.low == point.high for series in curve.series for point in series.points):
        return ""
    if curve.band == "bounds":
        return "Bands span the ranges that the released counts allow. They are not confidence intervals."
    if curve.joined:
        return "Bands are 95% confidence intervals; straight lines join the points that could be estimated."
    return "Bars are 95% confidence intervals. A period without a point has no estimate, which is not 0."


def _balance_table(balance: blocks.Balance) -> blocks.TableBlock:
    lines = [
        blocks.TableLine(
            one.label, [numbers.NOTHING if size is None else f"{size:.3f}" for size in (one.before, one.after)]
        )
        for one in balance.differences
    ]
    return blocks.TableBlock(["Standardised mean difference", "Before adjustment", "After adjustment"], lines)


def printed_panels(table: blocks.TableBlock) -> list[list[int]]:
    """The table's columns, in groups that each fit across a printed page."""
    texts = [
        [*heading.split(), *(line.cells[n] for line in table.lines if line.cells)]
        for n, heading in enumerate(table.columns[1:])
    ]
    widths = [min(max(map(len, one), default=0), _WIDEST_CELL) + _CELL_PADDING for one in texts]
    return blocks.panels(widths, _ROOM_FOR_CELLS)
