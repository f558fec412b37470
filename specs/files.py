"""Writes a file so that a crash or a full disk leaves its old content or its new one, never a part."""

import os
import tempfile
from pathlib import Path

from specs.errors import InvalidInput


def write_whole(path: Path, text: str, mode: int = 0o600) -> None:
    try:
        with tempfile.TemporaryDirectory(prefix=".writing-", dir=path.parent) as scratch:
            draft = Path(scratch) / path.name
            draft.touch(mode=mode)
            with draft.open("w", encoding="utf-8", newline="") as file:
                file.write(text)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
    except OSError as error:
        raise unwritable(path, error) from None


def make_folder(folder: Path, mode: int = 0o777) -> None:
    try:
        folder.mkdir(mode=mode, parents=True, exist_ok=True)
    except OSError as error:
        raise unwritable(folder, error) from None


def unwritable(path: Path, error: OSError) -> InvalidInput:
    return InvalidInput(
        f"{path} cannot be written: {error.strerror}.", "Check that its folder exists, is yours and has room."
    )
