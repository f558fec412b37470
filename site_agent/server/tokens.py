"""Who may ask over HTTP. Only a hash of each token is kept."""

import hashlib
import os
import re
import secrets
import tempfile
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from specs.errors import InvalidInput

TOKENS_FILE = "tokens.json"


class Grant(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")
    requester: str
    sha256: str
    created: datetime


class _Tokens(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")
    version: Literal[1]
    tokens: list[Grant]


def add_token(folder: Path, requester: str) -> str:
    from filelock import FileLock

    if not re.fullmatch(r"\w([\w .@+'-]{0,126}[\w.])?", requester):
        raise InvalidInput(
            f"{requester!r} cannot name a requester.",
            "Use up to 128 letters, digits, spaces and . @ + _ - ', starting with a letter.",
        )
    token = f"fed-{secrets.token_urlsafe(32)}"
    grant = Grant(requester=requester, sha256=_hash(token), created=datetime.now(UTC).replace(microsecond=0))
    try:
        with FileLock(folder / ".tokens.lock"):
            _save(folder, _Tokens(version=1, tokens=[*read_grants(folder), grant]))
    except OSError as error:
        raise InvalidInput(
            f"{folder / TOKENS_FILE} cannot be written: {error.strerror}.", "Run this as the user who owns the site."
        ) from None
    return token


def requester_of(folder: Path, token: str) -> str | None:
    """The file is read each time, so a change needs no restart."""
    hashed = _hash(token)
    return next((grant.requester for grant in read_grants(folder) if grant.sha256 == hashed), None)


def read_grants(folder: Path) -> list[Grant]:
    path = folder / TOKENS_FILE
    try:
        return _Tokens.model_validate_json(path.read_text(encoding="utf-8-sig")).tokens
    except FileNotFoundError:
        return []
    except OSError as error:
        raise InvalidInput(f"{path}: {error.strerror}.", "Run this as the user who owns the site.") from None
    except (ValidationError, UnicodeDecodeError):
        raise InvalidInput(
            f"{path} is damaged, or was written by a newer version.",
            "Restore it, or delete it and give out new tokens with site-agent token add.",
        ) from None


def _hash(token: str) -> str:
    """A token has 256 random bits, so a quick hash without a salt is enough."""
    return hashlib.sha256(token.encode()).hexdigest()


def _save(folder: Path, tokens: _Tokens) -> None:
    with tempfile.TemporaryDirectory(prefix=".tokens-", dir=folder) as scratch:
        draft = Path(scratch) / TOKENS_FILE
        draft.touch(mode=0o600)
        with draft.open("w", encoding="utf-8") as file:
            print(tokens.model_dump_json(indent=2), file=file, flush=True)
            os.fsync(file.fileno())
        draft.replace(folder / TOKENS_FILE)
