"""Prints rows as a table, JSON or CSV."""

import json
import sys
from collections.abc import Mapping, Sequence
from typing import Any

from fedcli.cli.options import Format
from specs.support.terminal import csv_text, plain, print_json, remark

Record = Mapping[str, Any]


def print_rows(columns: Sequence[str], rows: Sequence[Record], output: Format, none: str = "") -> None:
    """Prints rows in any format; JSON is a list of objects. `none` is the remark for when there are no rows."""
    if output == "json":
        print_json([{column: row[column] for column in columns} for row in rows])
    elif output == "csv":
        print(csv_text(columns, ([row[column] for column in columns] for row in rows)), end="")
    elif rows:
        _print_table(columns, rows)
    if none and not rows:
        remark(none)


class TwoDecimals(float):
    """A number that a table shows with two decimals."""


def _print_table(columns: Sequence[str], rows: Sequence[Record]) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False, header_style="dim")
    for column in columns:
        numbers = all(isinstance(row[column], int | float | None) for row in rows)
        table.add_column(Text(plain(column)), justify="right" if numbers else "left", overflow="fold")
    for row in rows:
        table.add_row(*(Text(plain(_cell(row[column]))) for column in columns))
    console = Console(width=None if sys.stdout.isatty() else 10**6)  # in a pipe, a row is a line
    with console.capture() as captured:
        console.print(table)
    print("\n".join(line.rstrip() for line in captured.get().splitlines()), flush=True)


def _cell(value: object) -> str:
    if isinstance(value, list) and all(isinstance(part, str) for part in value):
        return "; ".join(value)
    if isinstance(value, str):
        return value
    if isinstance(value, TwoDecimals):
        return f"{value:.2f}"
    return "–" if value is None else json.dumps(value, ensure_ascii=False)
