"""Reads a graph's text tables, as published or as a spreadsheet saves them."""

import bz2
import gzip
import io
import re
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from operator import itemgetter
from pathlib import Path
from typing import TextIO

from specs.errors import InvalidInput
from specs.support.files import encoding_of, not_text, refuse_document, sample_of
from specs.support.tables import cells_of, find_header, fitted


@contextmanager
def opened(path: Path) -> Iterator[TextIO]:
    try:
        with path.open("rb") as raw:
            start = raw.read(24)
        if start.startswith(b"version https://git-lfs"):
            raise InvalidInput(f"{path} is only a Git LFS pointer.", "Run `git lfs pull`, or download the file itself.")
        refuse_document(start, path)
        unpack = gzip.open if start.startswith(b"\x1f\x8b") else bz2.open if start.startswith(b"BZh") else open
        with unpack(path, "rb") as saved:
            encoding = encoding_of(sample_of(saved))
            saved.seek(0)
            yield io.TextIOWrapper(saved, encoding)
    except UnicodeError:
        raise not_text(path) from None
    except (OSError, EOFError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or "it is damaged or cut short"
        raise InvalidInput(f"{path} cannot be read: {reason}.", "Check the path, or fetch it again.") from None


def rows(path: Path, needed: Sequence[str], optional: Sequence[str] = ()) -> Iterator[tuple[int, tuple[str, ...]]]:
    """Each line's number, with its cells in the order asked for. An optional cell may be empty."""
    with opened(path) as file:
        if not (found := find_header(file, lambda cells: set(needed) <= set(_names(cells)))):
            mend = "Name them on its first line."
            raise InvalidInput(f"{path} has no header with the columns {', '.join(needed)}.", mend)
        header = _names(found.cells)
        while not header[-1]:
            header.pop()
        for name in (*needed, *optional):
            if header.count(name) > 1:
                raise InvalidInput(f"{path} has two columns called {name}.", "Keep only one of them.")
        width = len(header)
        pick = itemgetter(*(header.index(name) if name in header else -1 for name in (*needed, *optional)))
        least = len(needed)
        for number, line in enumerate(file, found.line + 1):
            cells = cells_of(line.replace("\N{NO-BREAK SPACE}", " "), found.separator)
            if len(cells) < width:
                cells += [""] * (width - len(cells))
            elif len(cells) > width:
                cells = fitted(cells, width, f"{path}, line {number}")
            cells.append("")  # for the columns that the file lacks
            picked = pick(cells)
            if "" not in picked[:least]:
                yield number, picked
            elif any(cells):
                missing = needed[picked.index("")]
                raise InvalidInput(f"{path}, line {number} has no {missing}.", "Fill it in, or delete the line.")


def _names(cells: list[str]) -> list[str]:
    return [re.sub(r"[\s-]+", "_", cell.lower()) for cell in cells]
