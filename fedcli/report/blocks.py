"""What a report says, as plain data. The terminal draws it, and so can any other format."""

from dataclasses import dataclass, field
from typing import Literal

Scale = Literal["share", "number", "ratio"]  # a ratio has a log axis, with a line at 1


@dataclass(frozen=True)
class Interval:
    """A line of a forest plot. It has no point where only bounds are known."""

    low: float
    high: float
    point: float | None = None


@dataclass(frozen=True)
class Bar:
    """A bar that is surely `low` long, and may be `high` long."""

    low: float
    high: float


@dataclass(frozen=True)
class TableLine:
    """One line of a table, with the mark that a plot draws beside its cells."""

    label: str
    cells: list[str] = field(default_factory=list)
    mark: Interval | Bar | None = None
    role: Literal["plain", "pooled", "headline", "no_data", "fault"] = "plain"
    note: str = ""  # in place of the cells


@dataclass(frozen=True)
class TableBlock:
    columns: list[str]  # the first heads the labels
    lines: list[TableLine]
    caption: str = ""
    scale: Scale = "number"

    @property
    def has_bars(self) -> bool:
        return any(isinstance(line.mark, Bar) for line in self.lines)


@dataclass(frozen=True)
class Point:
    x: float
    label: str
    y: float
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True)
class Series:
    points: list[Point]
    name: str = ""  # needed where a curve has several


@dataclass(frozen=True)
class CurvePlot:
    series: list[Series]
    caption: str
    scale: Scale
    joined: bool = False  # whether the points lie on one continuous curve
    band: Literal["interval", "bounds"] = "interval"  # a point's ends: its 95% interval, or its disclosure bounds


@dataclass(frozen=True)
class Difference:
    """A covariate's standardised mean difference between the arms, where it is known."""

    label: str
    before: float | None
    after: float | None


@dataclass(frozen=True)
class Balance:
    differences: list[Difference]
    caption: str
    limit: float  # the arms are balanced within this distance of 0


@dataclass(frozen=True)
class Flow:
    """Attrition, from the first stage to the last."""

    arms: list[str]  # one or two
    stages: list[TableLine]  # each with the persons left in each arm
    caption: str


@dataclass(frozen=True)
class Dot:
    label: str
    x: float
    ratio: float


@dataclass(frozen=True)
class Scatter:
    """Ratios against another measure. Only HTML draws it, as it does a heat map."""

    dots: list[Dot]
    caption: str
    x_label: str
    ratio_label: str


@dataclass(frozen=True)
class Funnel:
    """Ratios against their standard errors, which are the `x` of each dot. Only HTML draws it."""

    controls: list[Dot]
    outcome: Dot
    null: dict[float, Interval]  # by standard error: the ratios whose calibrated p is over 0.05
    caption: str
    ratio_label: str


@dataclass(frozen=True)
class HeatMap:
    """Two measures for each pair of labels, keyed by their positions in `labels`. None is no value, and never 0."""

    labels: list[str]
    ratios: dict[tuple[int, int], float | None]
    scores: dict[tuple[int, int], float | None]
    caption: str
    ratio_label: str
    score_label: str


@dataclass(frozen=True)
class Paragraph:
    text: str
    role: Literal["plain", "answer", "aside", "bullet", "heading"] = "plain"


@dataclass(frozen=True)
class Glossary:
    entries: dict[str, list[str]]


Block = TableBlock | CurvePlot | Balance | Flow | Scatter | Funnel | HeatMap | Paragraph | Glossary


@dataclass(frozen=True)
class Section:
    title: str
    blocks: list[Block]


def panels(widths: list[int], room: int) -> list[list[int]]:
    """The numbers of a table's columns, in groups that each fit the room. Each group is drawn with the labels again."""
    found: list[list[int]] = [[]]
    for column, width in enumerate(widths):
        if found[-1] and sum(widths[n] for n in found[-1]) + width > room:
            found.append([])
        found[-1].append(column)
    return found


def aside(text: str) -> Paragraph:
    """A remark in small print, under the table or plot that it explains."""
    return Paragraph(text, "aside")
