"""Bearer tokens, as a site and a relay give them out. Only a hash of each is kept."""

import hashlib
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Literal

from pydantic import AwareDatetime, BaseModel, ConfigDict, ValidationError

from specs.errors import InvalidInput
from specs.files import unwritable, write_whole

State = Literal["valid", "expired", "revoked"]


class Grant(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")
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


class _Grants(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")
    version: Literal[1]
    tokens: list[Grant]


class Tokens:
    """The file is read at each use, so a change needs no restart."""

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

    def revoke(self, holder_or_id: str) -> list[Grant]:
        """Those that were valid until now."""
        with self._changing() as grants:
            ended = [one for one in grants if holder_or_id in (one.holder, one.id) and one.state == "valid"]
            grants[:] = [one.model_copy(update={"revoked": _now()}) if one in ended else one for one in grants]
        return ended

    def presented(self, authorization: str) -> Grant | None:
        """The grant behind the value of an Authorization header, whatever its state."""
        scheme, _, token = authorization.partition(" ")
        hashed = _hash(token.strip())
        return next((one for one in self.grants() if one.sha256 == hashed and scheme.lower() == "bearer"), None)

    def grants(self) -> list[Grant]:
        try:
            return _Grants.model_validate_json(self.path.read_text(encoding="utf-8-sig")).tokens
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


def _now() -> datetime:
    return datetime.now(UTC).replace(microsecond=0)


def _hash(token: str) -> str:
    """A token has 256 random bits, so a quick hash without a salt is enough."""
    return hashlib.sha256(token.encode()).hexdigest()
