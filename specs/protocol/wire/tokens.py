"""Bearer tokens, as a site and a relay give them out. Only a hash of each is kept."""

import hashlib
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Literal

from pydantic import AwareDatetime, BaseModel, ValidationError

from specs.errors import InvalidInput
from specs.support.files import encoding_of, unwritable, write_whole

State = Literal["valid", "expired", "revoked"]

_ALONE_ON_A_LINE = r"""(?m)^\s*["']?(fed-[A-Za-z0-9_-]{43})["']?\s*$"""
_MOST_BYTES = 2**14


class Grant(BaseModel, frozen=True, extra="forbid"):
    holder: str
    sha256: str
    created: AwareDatetime
    expires: AwareDatetime
    revoked: AwareDatetime | None = None

    @property
    def id(self) -> str:
        return self.sha256[:8]

    @property
    def state(self) -> State:
        return "revoked" if self.revoked else "expired" if self.expires <= _now() else "valid"

    def __str__(self) -> str:
        return f"{self.id}  {self.state:<7}  {self.created:%Y-%m-%d} to {self.expires:%Y-%m-%d}  {self.holder}"


class _Grants(BaseModel, frozen=True, extra="forbid"):
    version: Literal[1]
    tokens: list[Grant]


class Tokens:
    """The file of granted tokens. It is read at each use, so a change needs no restart."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def add(self, holder: str, days: float) -> tuple[str, Grant]:
        if not re.fullmatch(r"\w([\w .@+'-]{0,126}[\w.])?", holder):
            raise InvalidInput(
                f"{holder!r} cannot name a requester.",
                "Use up to 128 letters, digits, spaces and . @ + _ - ', starting with a letter.",
            )
        token, now = f"fed-{secrets.token_urlsafe(32)}", _now()
        grant = Grant(holder=holder, sha256=_hash(token), created=now, expires=now + timedelta(days=days))
        with self._changing() as grants:
            grants.append(grant)
        return token, grant

    def revoke(self, which: str) -> list[Grant]:
        """Revokes by holder, by id, or by the token itself, as when one has leaked. Gives those that were valid."""
        with self._changing() as grants:
            named = [one for one in grants if which in (one.holder, one.id) or one.sha256 == _hash(which)]
            ended = [one for one in named if one.state == "valid"]
            grants[:] = [one.model_copy(update={"revoked": _now()}) if one in ended else one for one in grants]
        return ended

    def presented(self, authorization: str) -> Grant | None:
        """The grant behind the value of an Authorization header, whatever its state."""
        scheme, _, token = authorization.partition(" ")
        hashed = _hash(token.strip())
        return next((one for one in self.grants() if one.sha256 == hashed and scheme.lower() == "bearer"), None)

    def grants(self) -> list[Grant]:
        try:
            saved = self.path.read_bytes()
            return _Grants.model_validate_json(saved.decode(encoding_of(saved))).tokens
        except FileNotFoundError:
            return []
        except OSError as error:
            raise InvalidInput(f"{self.path}: {error.strerror}.", "Run this as the user who owns it.") from None
        except (ValidationError, UnicodeDecodeError):
            raise InvalidInput(
                f"{self.path} is damaged, or was written by a newer version.",
                "Restore it, or delete it and give out new tokens.",
            ) from None

    @contextmanager
    def _changing(self) -> Iterator[list[Grant]]:
        from filelock import FileLock

        try:
            with FileLock(self.path.with_name(f".{self.path.stem}.lock")):
                grants = self.grants()
                yield grants
                write_whole(self.path, _Grants(version=1, tokens=grants).model_dump_json(indent=2) + "\n")
        except OSError as error:
            raise unwritable(self.path, error) from None


def fits_a_header(token: str) -> bool:
    return bool(re.fullmatch(r"[!-~]{1,4096}", token))


def token_in(text: str) -> str | None:
    """The token in a file's text. People save one in quotes, or with the lines that were printed around it."""
    found = set(re.findall(_ALONE_ON_A_LINE, text))
    token = found.pop() if len(found) == 1 else text.strip()
    return token if fits_a_header(token) else None


def read_token(path: Path) -> str | None:
    """The token in a file, or None if it holds none. Raises OSError if the file cannot be read."""
    with path.open("rb") as file:
        saved = file.read(_MOST_BYTES)
    return token_in(saved.decode(encoding_of(saved), "replace"))


def _now() -> datetime:
    return datetime.now(UTC).replace(microsecond=0)


def _hash(token: str) -> str:
    """A token has 256 random bits, so a quick hash without a salt is enough."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
