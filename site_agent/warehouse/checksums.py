"""Holds a file against each checksum that comes with it. DuckDB looks at none of them."""

import gzip
import hashlib
import json
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from specs.errors import InvalidInput
from specs.support.files import read_bytes, text_of
from specs.support.tables import cells_of, find_header

_ALGORITHMS = {32: "md5", 40: "sha1", 56: "sha224", 64: "sha256", 96: "sha384", 128: "sha512"}  # by their digits
_NAMES = "(md5|sha-?(1|224|256|384|512))"
_LIST = re.compile(
    rf"(.+\.)?{_NAMES}(sums?)?(\.txt)?|(.+[-_.])?checksums?(\.(txt|csv|tsv|json))?"
    r"|(manifest(-\w+)?|(data|row|table)_?counts)\.(txt|csv|tsv|json)",
    re.IGNORECASE,
)
_TABLE = re.compile(r"(table|file)[_ ]?(name)?", re.IGNORECASE)
_ROWS = re.compile(r"(n|num)?[_ ]?(rows|records)|((row|record)[_ ]?)?count", re.IGNORECASE)
_CHECKSUM = re.compile(r"(?<![\w./-])[0-9a-f]{32,128}(?![\w./-])", re.IGNORECASE)
_AROUND_A_NAME = re.compile(r"""^\w+ ?\(|\) ?=|[,;|\t"*]| {2,}""")
# A page's header starts with three 32-bit fields in Thrift's compact form. A fourth is its checksum.
_PAGE_WITH_CHECKSUM = re.compile(rb"PAR1(\x15[\x80-\xff]*[\x00-\x7f]){4}")
_LONGEST_LIST = 2**26
_ENDING = 2**16
_AGAIN = "Copy or export it again."


def is_checksum_list(name: str) -> bool:
    return bool(_LIST.fullmatch(name))


def listed_in(source: Path, data_file: re.Pattern[str]) -> Iterator[tuple[Path, str]]:
    """The lines of sha256sum, of BSD's tools or of a table, or a checksum alone in a file named after its own."""
    for line in _lines_of(source):
        if (found := _CHECKSUM.search(line)) and len(found[0]) in _ALGORITHMS:
            words = [*map(str.strip, _AROUND_A_NAME.split(line.replace(found[0], "\t"))), source.stem]
            if name := next(filter(data_file.fullmatch, words), None):
                # It may have been listed from another folder.
                steps = [step for step in re.split(r"[/\\]", name) if step.strip(".")]
                places = [source.parent.joinpath(*steps[n:]) for n in range(len(steps))]
                yield next(filter(Path.exists, places), places[0]), found[0].lower()


def _lines_of(source: Path) -> list[str]:
    """The lines of a list of checksums. In JSON, each object makes a line, and so does each of its keys."""
    text, lines = text_of(read_bytes(source, _LONGEST_LIST), str(source)), []

    def as_line(entry: dict[str, object]) -> str:
        words = {key: one for key, one in entry.items() if isinstance(one, str)}
        lines.extend([*map("\t".join, words.items()), line := "\t".join(words.values())])
        return line

    with suppress(ValueError, RecursionError):
        json.loads(text, object_hook=as_line)
    return lines or text.splitlines()


def counted_in(source: Path) -> Iterator[tuple[str, int]]:
    """From a table such as DATA_COUNTS.csv: each table or file that it names, with its rows."""

    def places(cells: list[str]) -> list[int]:
        return [n for like in (_TABLE, _ROWS) for n in [n for n, one in enumerate(cells) if like.fullmatch(one)][:1]]

    lines = iter(_lines_of(source))
    if header := find_header(lines, lambda cells: len(places(cells)) == 2):
        name, rows = places(header.cells)
        for cells in (cells_of(line, header.separator) for line in lines):
            if len(cells) > max(name, rows) and cells[rows].isdecimal():
                yield cells[name], int(cells[rows])


def verify_listed(file: Path, checksum: str, source: Path) -> None:
    with file.open("rb") as saved:
        found = hashlib.file_digest(saved, lambda: hashlib.new(_ALGORITHMS[len(checksum)], usedforsecurity=False))
    if found.hexdigest() != checksum:
        raise InvalidInput(
            f"{file} does not have the checksum that {source.name} gives it.",
            f"{_AGAIN} If {source.name} is of an earlier export, write it anew.",
        )


def verified_ending(file: Path) -> bytes:
    """The last bytes of what a file holds, once it has passed the checksums within it."""
    try:
        if file.suffix.lower() == ".gz":
            ending = b""
            with gzip.open(file) as packed:
                while block := packed.read(16 * _ENDING):
                    ending = (ending + block)[-_ENDING:]
            return ending
        with file.open("rb") as saved:
            if _PAGE_WITH_CHECKSUM.match(saved.read(32)):
                with pq.ParquetFile(file, page_checksum_verification=True) as pages:
                    for _ in pages.iter_batches():  # reading a page verifies it
                        pass
            saved.seek(max(0, file.stat().st_size - _ENDING))
            return saved.read()
    except (OSError, EOFError, zlib.error, pa.ArrowException) as error:
        raise InvalidInput(f"{file} cannot be read, as it is damaged or cut short: {error}.", _AGAIN) from None
