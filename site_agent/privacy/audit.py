"""The audit log: one JSON line for each decision, on disk before anything leaves.

Each line holds the SHA-256 of the line before it. It has no exact count and no person id.
"""

import datetime
import hashlib
import json
import os
from pathlib import Path

from filelock import FileLock

AUDIT_FILE = "audit.jsonl"
FORMAT_VERSION = 1


class AuditLog:
    def __init__(self, folder: Path) -> None:
        self.path = folder / AUDIT_FILE

    def write(self, event: str, **facts: object) -> None:
        """Raises OSError if the line cannot be made durable."""
        with FileLock(f"{self.path}.lock"), open(self.path, "a+b", opener=_private) as log:
            last = _last_line(log.fileno())
            entry = {
                "version": FORMAT_VERSION,
                "time": datetime.datetime.now(datetime.UTC).isoformat(timespec="milliseconds"),
                "event": event,
                **facts,
                "previous": hashlib.sha256(last.rstrip(b"\n")).hexdigest() if last else None,
            }
            torn = last and not last.endswith(b"\n")  # by a crash or a full disk; it stays, on a line of its own
            log.write(b"\n" * bool(torn) + json.dumps(entry, default=str).encode() + b"\n")
            log.flush()
            os.fsync(log.fileno())


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def _last_line(log: int) -> bytes:
    size, reach = os.fstat(log).st_size, 4096
    while True:
        os.lseek(log, max(size - reach, 0), os.SEEK_SET)
        tail = os.read(log, reach)
        start = tail.rfind(b"\n", 0, -1) + 1
        if start or reach >= size:
            return tail[start:]
        reach *= 4
