"""Which agents serve a folder. Each holds a lock of its own, which the system frees however the agent ends."""

import os
import secrets
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

_MARKS = ".serving"


@contextmanager
def announced(folder: Path) -> Iterator[None]:
    """An agent that cannot leave its mark, as on a full disk, still serves."""
    mark = folder / _MARKS / f"{os.getpid()}-{secrets.token_hex(4)}"  # containers can share a process id
    with ExitStack() as stack:
        with suppress(OSError), _turn(folder):
            for stale in _marks(folder, held=False):
                stale.unlink(missing_ok=True)
            stack.callback(mark.unlink, missing_ok=True)
            stack.enter_context(FileLock(mark))
        yield


def agents(folder: Path) -> list[int]:
    """The process ids of the agents that serve the folder."""
    if not (folder / _MARKS).is_dir():
        return []
    with _turn(folder):
        return sorted(int(mark.name.partition("-")[0]) for mark in _marks(folder, held=True))


def _turn(folder: Path) -> FileLock:
    """Trying a lock holds it for a moment, which another reader would take for an agent."""
    return FileLock(folder / _MARKS / "turn", timeout=5)


def _marks(folder: Path, held: bool) -> list[Path]:
    return [mark for mark in (folder / _MARKS).glob("[0-9]*-*") if _is_held(mark) == held]


def _is_held(mark: Path) -> bool:
    try:
        with FileLock(mark, blocking=False):
            return False
    except Timeout:
        return True
