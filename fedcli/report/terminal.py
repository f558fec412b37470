"""Draws a report with rich. All text passes through `_text`, so none of it is markup or a control code."""

import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace

from rich.cells import cell_len
from rich.console import Console, Group, RenderableType
from rich.padding import Padding
from rich.rule import Rule
from rich.table import Table as Grid
from rich.text import Text

from fedcli.report import blocks
from fedcli.report.textplots import axis_for, plot_balance, plot_curve, plot_line
from specs.support.terminal import plain

_STYLES = {"answer": "bold", "headline": "bold", "heading": "bold", "aside": "dim", "no_data": "yellow", "fault": "red"}
_WIDEST = 110
_GAP = 2
_LABEL_ROOM = 24  # a longer label wraps when space is short
_LEAST_PLOT, _WIDEST_PLOT = 14, 36
_MOST_DIFFERENCES = 12


def draw(sections: Sequence[blocks.Section]) -> None:
    sys.stdout.write(render(sections, Console()))
    sys.stdout.flush()


def render(sections: Sequence[blocks.Section], console: Console) -> str:
    width = max(min(console.width, _WIDEST), 40)
    console.width = width
    with console.capture() as captured:
        for number, section in enumerate(sections):
            if number:
                console.print()
            console.print(Group(*_section(section, width)))
    return "".join(f"{line.rstrip()}\n" for line in captured.get().splitlines())


def _text(text: str, role: str = "plain") -> Text:
    return Text(plain(text), _STYLES.get(role, ""), overflow="fold")


def _section(section: blocks.Section, width: int) -> Iterator[RenderableType]:
    if section.title:
        yield Rule(_text(section.title, "headline"), align="left", style="dim")
    for number, block in enumerate(section.blocks):
        if number and not _runs_on(section.blocks[number - 1], block):
            yield ""
        yield from _block(block, width)


def _runs_on(before: blocks.Block, block: blocks.Block) -> bool:
    if not isinstance(before, blocks.Paragraph):
        return False
    return block.role != "heading" if isinstance(block, blocks.Paragraph) else before.role == "heading"


def _block(block: blocks.Block, width: int) -> Iterator[RenderableType]:
    match block:
        case blocks.Paragraph(role="bullet"):
            yield _beside([(Text("•"), _text(block.text))], 2)
        case blocks.Paragraph():
            yield _text(block.text, block.role)
        case blocks.Glossary():
            rows = [
                (_text("" if number else heading, "headline"), _entry(line, len(lines) > 1))
                for heading, lines in block.entries.items()
                for number, line in enumerate(lines)
            ]
            yield _beside(rows, min(max(map(cell_len, block.entries)), _LABEL_ROOM) + _GAP)
        case blocks.CurvePlot():
            yield _text(block.caption)
            yield from map(_text, plot_curve(block, width))
        case blocks.Flow():
            yield from _table(blocks.TableBlock([block.caption, *block.arms], block.stages), width)
        case blocks.Balance():
            yield _text(block.caption)
            yield _balance(block, width)
        case blocks.TableBlock():
            if block.caption:
                yield _text(block.caption)
            yield from _table(block, width)


def _balance(balance: blocks.Balance, width: int) -> Grid:
    """Shows the covariates that are still unbalanced first, then those that differ most, up to a dozen."""

    def rank(one: blocks.Difference) -> tuple[bool, float]:
        return abs(one.after or 0) > balance.limit, max(abs(one.before or 0), abs(one.after or 0))

    ranked = sorted(balance.differences, key=rank, reverse=True)
    shown, others = ranked[:_MOST_DIFFERENCES], len(ranked) - _MOST_DIFFERENCES
    legend = "○ before, ● after" if any(one.after is not None for one in shown) else ""
    labels = [legend, *(one.label for one in shown)]
    left = min(max(map(cell_len, labels)) + _GAP, width // 2)
    plots = plot_balance(replace(balance, differences=shown), min(width - left, _WIDEST_PLOT))
    rows = [(_text(label), _text(plot)) for label, plot in zip(labels, plots, strict=True)]
    return _beside(rows + ([(_text(f"and {others:,} more", "aside"), Text())] if others > 0 else []), left)


def _entry(line: str, among_others: bool) -> RenderableType:
    if numbered := re.match(r"(\d+\. )(.*)", line):
        return _beside([(_text(numbered[1]), _text(numbered[2]))], len(numbered[1]))
    return _beside([(Text("·"), _text(line))], 2) if among_others else _text(line)


def _beside(rows: Sequence[tuple[RenderableType, RenderableType]], left: int) -> Grid:
    grid = Grid.grid()
    grid.add_column(width=left, overflow="fold")
    grid.add_column(overflow="fold")
    for row in rows:
        grid.add_row(*row)
    return grid


def _table(table: blocks.TableBlock, width: int) -> Iterator[RenderableType]:
    """Columns that do not fit go on in further panels, each with the labels again. So does the plot."""
    lines = [blocks.TableLine(table.columns[0], table.columns[1:]), *table.lines] if table.columns else table.lines
    sizes = [max(cell_len(line.cells[n]) for line in lines if line.cells) + _GAP for n in range(len(table.columns) - 1)]
    longest = max(cell_len(line.label) for line in lines)
    plotted = any(line.mark for line in lines)
    spare = width - sum(sizes) - (_LEAST_PLOT + _GAP if plotted else 0) if sizes else 0
    left = min(longest, max(spare, _LABEL_ROOM))
    groups = blocks.panels(sizes, width - left)
    if plotted and width - left - sum(sizes[n] for n in groups[-1]) < _LEAST_PLOT + _GAP:
        groups.append([])
    for number, panel in enumerate(groups):
        room = width - left - sum(sizes[n] for n in panel) - _GAP
        plots = _plots(table, lines, min(room, _WIDEST_PLOT)) if plotted and panel is groups[-1] else [""] * len(lines)
        rows: list[tuple[RenderableType, RenderableType]] = []
        for line, plot in zip(lines, plots, strict=True):
            role = "aside" if table.columns and line is lines[0] else line.role
            if not line.note:
                cells = "".join(" " * (sizes[n] - cell_len(line.cells[n])) + line.cells[n] for n in panel)
                rows.append((_text(line.label, role), _text(f"{cells}{' ' * _GAP}{plot}".rstrip(), role)))
            elif not number:
                rows.append((_text(line.label), Padding(_text(line.note, role), (0, 0, 0, _GAP))))
        yield Padding(_beside(rows, left), (1 if number else 0, 0, 0, 0))


def _plots(table: blocks.TableBlock, lines: list[blocks.TableLine], width: int) -> list[str]:
    """The scale heads a forest plot. Bars need none, since their numbers stand beside them."""
    axis = axis_for(lines, width, table.scale)
    return ["" if table.has_bars else axis.ends(table.scale), *(plot_line(line, axis) for line in lines[1:])]
