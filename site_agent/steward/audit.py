"""The audit log: one JSON line for each decision, on disk before anything leaves.

Each line holds the SHA-256 of the line before it, and ends with its own. Only the console's lines name patients.
"""

import base64
import datetime
import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock

from specs.errors import FedError

AUDIT_FILE = "audit.jsonl"
FORMAT_VERSION = 2

Entry = dict[str, Any]

_SEAL = b', "sha256": "%s"}'
_SEAL_LENGTH = len(_SEAL % (b"0" * 64))


class AuditLog:
    def __init__(self, folder: Path) -> None:
        self.path = folder / AUDIT_FILE

    def write(self, event: str, **facts: object) -> None:
        """Raises OSError if the line cannot be made durable, and then leaves no part of it."""
        with FileLock(f"{self.path}.lock"), open(self.path, "a+b", buffering=0, opener=_private) as log:
            size, last = os.fstat(log.fileno()).st_size, _last_line(log.fileno())
            torn = bool(last) and not last.endswith(b"\n")  # by a power cut; it stays, on a line of its own
            entry = {
                "version": FORMAT_VERSION,
                "time": datetime.datetime.now(datetime.UTC).isoformat(timespec="milliseconds"),
                "event": event,
                **facts,
                **({"after_torn_line": True} if torn else {}),
                "previous": _hash(last.removesuffix(b"\n")) if last else None,
            }
            rest = b"\n" * torn + _sealed(json.dumps(entry, default=str).encode()[:-1]) + b"\n"
            try:
                while rest:
                    rest = rest[log.write(rest) :]
                os.fsync(log.fileno())
            except OSError:
                log.truncate(size)
                raise

    def write_release(self, arrow: bytes, **facts: object) -> None:
        self.write("released", **facts, bytes=len(arrow), released=base64.b64encode(arrow).decode())


@dataclass(frozen=True)
class ChainCheck:
    lines: int
    head: str | None  # the hash of the last line, which stands for all of them
    fault: str | None = None
    torn: int = 0  # lines whose writing was cut short, so that nothing left under them


def verify(folder: Path, kept_head: str | None = None) -> ChainCheck:
    """Lines cut from the end, or a chain made anew, show only against a head that was kept elsewhere."""
    number, head, torn, unreadable, seen = 0, None, 0, False, kept_head is None
    for number, line, entry in read_lines(folder):
        text = line.removesuffix(b"\n")
        if unreadable and entry and not entry.get("after_torn_line"):
            return ChainCheck(number, None, f"line {number - 1} was edited")
        if entry and entry.get("previous") != head:
            return ChainCheck(number, None, f"line {number} is out of place: a line was edited, removed or moved there")
        if entry and _sealed(text[:-_SEAL_LENGTH]) != text:
            return ChainCheck(number, None, f"line {number} was edited")
        head, torn, unreadable = _hash(text), torn + (not entry), not entry and line.endswith(b"\n")
        seen = seen or head == kept_head
    if unreadable:
        return ChainCheck(number, None, f"line {number} was edited")
    return ChainCheck(number, head, None if seen else "no line has the kept head: the log was cut or rewritten", torn)


def read_lines(folder: Path) -> Iterator[tuple[int, bytes, Entry | None]]:
    """Each line's number and bytes, and its entry if it can be read."""
    path = folder / AUDIT_FILE
    try:
        with suppress(FileNotFoundError), path.open("rb") as log:
            for number, line in enumerate(log, 1):
                yield number, line, _entry(line)
    except OSError as error:
        raise FedError(f"{path} cannot be read: {error.strerror}.", "Run this as the agent's user.") from None


def _entry(line: bytes) -> Entry | None:
    try:
        entry = json.loads(line)
    except (ValueError, RecursionError):
        return None
    return entry if isinstance(entry, dict) and entry else None


def _hash(text: bytes) -> str:
    return hashlib.sha256(text).hexdigest()


def _sealed(body: bytes) -> bytes:
    return body + _SEAL % _hash(body).encode()


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def _last_line(log: int) -> bytes:
    size, reach = os.fstat(log).st_size, 16384
    while True:
        os.lseek(log, max(size - reach, 0), os.SEEK_SET)
        tail = os.read(log, reach)
        start = tail.rfind(b"\n", 0, -1) + 1
        if start or reach >= size:
            return tail[start:]
        reach *= 4
