"""A secret that an option names by its place: env:NAME or file:PATH."""

import os
from contextlib import suppress
from pathlib import Path

from specs.errors import InvalidInput
from specs.support.files import read_text

INDIRECT = ("env:", "file:")


def anchored(place: str | None) -> str | None:
    """Makes the path in file:PATH absolute, so that it holds from any working folder."""
    return f"file:{_path(place).absolute()}" if place and place.startswith("file:") else place


def secret_at(place: str, option: str, folder: Path = Path()) -> str:
    """The secret at env:NAME or file:PATH, with PATH relative to `folder`. Any other text is the secret itself."""
    if not place.startswith(INDIRECT):
        return place
    if place.startswith("env:"):
        secret, where = os.environ.get(place.removeprefix("env:"), ""), "variable"
    else:
        secret, where = "", "file"
        with suppress(InvalidInput):
            secret = read_text(folder / _path(place))
    if not secret.strip():  # it is not named: the secret itself may have been put there
        raise InvalidInput(f"The {where} that {option} names is missing, empty or unreadable.", "Put the secret there.")
    return secret.strip()


def _path(place: str) -> Path:
    return Path(os.path.expanduser(place.removeprefix("file:")))  # noqa: PTH111 - Path's raises for an unknown user
