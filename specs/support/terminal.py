"""What both command lines share: how they speak to the user, and how they show text that others wrote."""

import csv
import io
import json
import os
import re
import sys
import textwrap
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from typing import TextIO

from specs.errors import FedError

_UNSHOWN = {"Cc", "Cf", "Cs", "Zl", "Zp"}  # controls, direction marks, lone surrogates and line breaks
_COMMAND = re.compile(r"`[^`]*`|(?<=: )(fed|site-agent|pip|uv) .*")


def remark(line: str) -> None:
    """Says something that is not the result, on stderr. A terminal gets it wrapped between words."""
    print_fitted(line, sys.stderr)


def print_fitted(line: str, file: TextIO) -> None:
    """Prints a line: wrapped between words for a terminal, and whole for a pipe."""
    text = plain(line)
    with suppress(OSError, ValueError):  # it is no terminal
        text = wrapped(text, os.get_terminal_size(file.fileno()).columns or 80)
    print(text, file=file)


def remark_error(error: FedError) -> None:
    for line in f"Error: {error}".split("\n"):
        remark(line)


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2, allow_nan=False), flush=True)


def wrapped(line: str, width: int) -> str:
    """Wraps a line. Paths and commands stay whole, so that they can be copied, and a list's item is indented."""
    glued = _COMMAND.sub(lambda command: command[0].replace(" ", "\0"), line)
    indent = "     " if line.startswith((" ", "+", "-")) else ""
    filled = textwrap.fill(glued, width, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False)
    return filled.replace("\0", " ")


def plain(text: str) -> str:
    """One line that cannot steer a terminal. Rich markup is still to be escaped."""
    return "".join(
        char if unicodedata.category(char) not in _UNSHOWN else " " if char.isspace() else "" for char in text
    )


def csv_text(header: Iterable[str], rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(csv_cell, line) for line in (header, *rows))
    return text.getvalue()


def csv_cell(value: object) -> object:
    if isinstance(value, dict | list):
        return json.dumps(value)
    if not isinstance(value, str):
        return value
    text = plain(value)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text  # a spreadsheet would run it
