"""Reads and writes a user's small text files."""

import io
import math
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from specs.errors import InvalidInput
from specs.support.limits import MAX_BYTES

ZIP, OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"  # how such files start
_DOCUMENTS = {
    ZIP: "an Office document or a zip archive",
    OLD_OFFICE: "an Office document",
    b"%PDF-": "a PDF",
    b"{\\rtf": "a rich text document",
}
_SAMPLE_BYTES = 2**20


def encoding_of(sample: bytes) -> str:
    """Python's codec for a whole file or its `sample_of`: UTF-8, UTF-16 or Windows-1252. It drops a byte-order mark."""
    from charset_normalizer import from_bytes

    # Left to judge what looks like language, it takes a short "Sjögren" for Chinese and a UTF-8 "β" for "Î²". So it may
    # choose UTF-16 only where there are zero bytes, and otherwise gets one byte to judge: the first that fits wins.
    wide = b"\0" in sample
    found = from_bytes(
        sample,
        cp_isolation=["utf_8", "utf_16", *(["utf_16_le", "utf_16_be"] if wide else ["cp1252"])],
        steps=1,
        chunk_size=512 if wide else 1,
        threshold=math.inf,
        preemptive_behaviour=False,
    ).best()
    return found.encoding if found and found.encoding != "utf_8" else "utf-8-sig"


def sample_of(file: IO[bytes] | io.BufferedIOBase) -> bytes:
    """A sample from which to tell a big file's encoding: its first lines that are not plain ASCII."""
    while block := file.read(_SAMPLE_BYTES) + file.readline(_SAMPLE_BYTES):
        if b"\0" in block:
            return block[: len(block) // 2 * 2]
        if not block.isascii():
            break
    return block


def read_bytes(path: Path, most: int = MAX_BYTES) -> bytes:
    try:
        with path.open("rb") as file:
            saved = file.read(most + 1)
    except OSError as error:
        raise InvalidInput(f"{path}: {error.strerror}.", "Check the path of the file.") from None
    if len(saved) > most:
        raise InvalidInput(f"{path} is larger than {most // 2**20} MB.", "Check that it is the right file.")
    return saved


def read_text(path: Path) -> str:
    return text_of(read_bytes(path), str(path))


def text_of(saved: bytes, source: str) -> str:
    """A file's bytes as text, with line feeds whatever its lines ended in. `source` names it in a refusal."""
    refuse_document(saved, source)
    try:
        text = io.TextIOWrapper(io.BytesIO(saved), encoding_of(saved)).read()
    except UnicodeError:
        raise not_text(source) from None
    if "\0" in text or "\u0a00" in text:  # the second is no character, but a line feed in the wrong byte order
        raise not_text(source)
    return text


def refuse_document(start: bytes, source: Path | str) -> None:
    for mark, kind in _DOCUMENTS.items():
        if start.startswith(mark):
            raise InvalidInput(f"{source} is {kind}, and not plain text.", "Copy its text into a plain text file.")


def not_text(source: Path | str) -> InvalidInput:
    return InvalidInput(
        f"{source} is not text in UTF-8, UTF-16 or Windows-1252.",
        'Save it again with the UTF-8 encoding; from a spreadsheet, as "CSV UTF-8".',
    )


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft to write, which then takes the file's place. A crash or a full disk never leaves half a file."""
    try:
        with tempfile.TemporaryDirectory(prefix=".writing-", dir=path.parent) as scratch:
            yield (draft := Path(scratch) / path.name)
            draft.replace(path)
    except OSError as error:
        raise unwritable(path, error) from None


def write_whole(path: Path, text: str, mode: int = 0o600) -> None:
    with replacing(path) as draft:
        draft.touch(mode=mode)
        with draft.open("w", encoding="utf-8", newline="") as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())


def make_folder(folder: Path, mode: int = 0o777) -> None:
    try:
        folder.mkdir(mode=mode, parents=True, exist_ok=True)
    except OSError as error:
        raise unwritable(folder, error) from None


def unwritable(path: Path, error: OSError) -> InvalidInput:
    return InvalidInput(
        f"{path} cannot be written: {error.strerror}.", "Check that its folder exists, is yours and has room."
    )
