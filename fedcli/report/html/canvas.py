"""What all figures share: their size and style, measured text, number axes and saving."""

import io
import re
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import Literal

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path
from matplotlib.ticker import FuncFormatter

from fedcli.report.blocks import Scale
from specs.support.terminal import plain

WIDTH = 7.0  # inches, as are all lengths here: the text of an A4 or a Letter page
TALLEST = 7.2  # leaves room on a Letter page for a heading and a caption
LINE = 0.15
INK, MUTED, RULE, TINT = "#1c2530", "#5b6672", "#c9d0d7", "#eef3f8"
COLOURS = ("#17599c", "#c75b12")  # told apart with any colour vision; series also differ in shape
_FONT_SIZE = 8
_STYLE = {
    "font.size": _FONT_SIZE,
    "text.parse_math": False,  # or a label with two `$` would be read as a formula
    "svg.fonttype": "none",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e6eaee",
    "legend.frameon": False,
    "hatch.linewidth": 0.6,
    **dict.fromkeys(("text.color", "axes.labelcolor"), INK),
    **dict.fromkeys(("axes.edgecolor", "xtick.color", "ytick.color"), MUTED),
}


@contextmanager
def house_style() -> Iterator[None]:
    """The style of fed's figures, which overrides the user's matplotlibrc."""
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")  # browsers do
        yield


def sheet(height: float) -> tuple[Figure, Axes]:
    """A figure, and unseen axes that measure inches from its top left corner."""
    figure = Figure((WIDTH, height))
    paper = figure.add_axes((0, 0, 1, 1), xlim=(0, WIDTH), ylim=(height, 0))
    paper.set_axis_off()
    return figure, paper


@lru_cache(maxsize=4096)
def width_of(text: str, bold: bool = False) -> float:
    font = FontProperties(size=_FONT_SIZE, weight="bold" if bold else "normal")
    points = max(text_to_path.get_text_width_height_descent(line, font, False)[0] for line in text.split("\n"))
    return float(points) / 72


def wrapped(text: str, width: float, most_lines: int = 6, bold: bool = False) -> str:
    text = plain(text)
    letters = int(width / 0.05)
    while True:
        lines = "\n".join(textwrap.wrap(text, max(letters, 4), max_lines=most_lines, placeholder=" …"))
        if letters <= 4 or width_of(lines, bold) <= width:
            return lines
        letters = int(letters * 0.92)


def height_of(*texts: str) -> float:
    return LINE * (1 + max(text.count("\n") for text in texts))


def pages(heights: Sequence[float]) -> Iterator[range]:
    """The rows of each part of a figure that is too tall for one page, shared out evenly."""
    aim = sum(heights) / (sum(heights) // TALLEST + 1)
    first, used = 0, 0.0
    for number, height in enumerate(heights):
        if used >= aim:
            yield range(first, number)
            first, used = number, 0
        used += height
    yield range(first, len(heights))


def tick_labels(scale: Scale) -> FuncFormatter:
    factor, sign = (100, "%") if scale == "share" else (1, "")
    return FuncFormatter(lambda value, _: f"{round(value * factor, 9) + 0:,.10g}{sign}")


def saved(figure: Figure, kind: Literal["svg", "png"], name: str) -> bytes:
    """The same bytes every time. `name` keeps the ids within one figure apart from those of the next."""
    file = io.BytesIO()
    blank = dict.fromkeys(("Creator", "Date", "Format", "Type") if kind == "svg" else ("Software",))
    with matplotlib.rc_context({"svg.hashsalt": name}):
        figure.savefig(file, format=kind, dpi=300, metadata=blank)
    return file.getvalue()


def inline(svg: bytes) -> str:
    """An SVG for use within a page: without its XML prologue, and the group ids that every figure repeats."""
    text = svg.decode()
    return re.sub(r'<g id="\w+(\.\w+)*"', "<g", text[text.index("<svg") :])
