"""What a report says, as plain data. The terminal draws it, and so can any other format."""

from dataclasses import dataclass, field
from typing import Literal

Scale = Literal["share", "number"]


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
class Line:
    label: str
    cells: list[str] = field(default_factory=list)
    mark: Interval | Bar | None = None
    role: Literal["plain", "pooled", "headline", "no_data", "fault"] = "plain"
    note: str = ""  # in place of the cells


@dataclass(frozen=True)
class Table:
    columns: list[str]  # the first heads the labels
    lines: list[Line]
    caption: str = ""
    scale: Scale = "number"


@dataclass(frozen=True)
class Point:
    x: float
    label: str
    y: float


@dataclass(frozen=True)
class Curve:
    points: list[Point]
    caption: str
    scale: Scale
    joined: bool = False  # whether the points lie on one continuous curve


@dataclass(frozen=True)
class Paragraph:
    text: str
    role: Literal["plain", "answer", "aside", "bullet"] = "plain"


@dataclass(frozen=True)
class Glossary:
    entries: dict[str, list[str]]


Block = Table | Curve | Paragraph | Glossary


@dataclass(frozen=True)
class Section:
    title: str
    blocks: list[Block]
