"""A SQLite file in the site's folder, which its agents, their workers and its steward share."""

import os
import sqlite3
import weakref
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Literal

from filelock import FileLock

from specs.errors import FedError


class LedgerUnavailable(FedError):
    """The file is damaged, or its disk is full. What it held before is unchanged."""


class Database:
    """Until something is written, reading it makes no file."""

    file: ClassVar[str]
    versions: ClassVar[Sequence[str]]  # for each version of its format, the SQL that makes it from the one before
    synchronous: ClassVar[Literal["NORMAL", "FULL"]]  # only with FULL does every commit survive a power cut
    if_damaged: ClassVar[str]  # what the site's staff can do

    def __init__(self, folder: Path) -> None:
        self.path = folder / self.file

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Every change is made inside one, and no other process writes meanwhile. An exception undoes it."""
        with self._explained(), self._database:
            self._database.execute("BEGIN IMMEDIATE")
            yield

    def _read(self, query: str, *values: object) -> list[Any]:
        with self._explained():
            return self._database.execute(query, values).fetchall() if self.path.exists() else []

    @cached_property
    def _database(self) -> sqlite3.Connection:
        with FileLock(f"{self.path}.lock"):  # SQLite does not wait for another process that is changing the journal
            if not self.path.exists():
                os.close(os.open(self.path, os.O_CREAT, 0o600))
            database = sqlite3.connect(self.path, timeout=10, isolation_level=None, check_same_thread=False)
            weakref.finalize(self, database.close)
            (version,) = database.execute("PRAGMA user_version").fetchone()
            if version > len(self.versions):
                raise LedgerUnavailable(f"{self.path} was written by a newer site-agent.", "Upgrade this one.")
            if steps := " ".join(self.versions[version:]):
                upgrade = f"BEGIN IMMEDIATE; {steps} PRAGMA user_version = {len(self.versions)}; COMMIT;"
                database.executescript(f"PRAGMA journal_mode = WAL; {upgrade}")
        database.execute(f"PRAGMA synchronous = {self.synchronous}")
        return database

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            raise LedgerUnavailable(
                f"The site's records in {self.path.parent} cannot be kept: {error}.",
                f"Check the free space and permissions. If {self.file} is damaged, {self.if_damaged}.",
            ) from None
