"""Every accepted study and its outcome, in a SQLite file that the folder's agents and its steward share."""

import os
import sqlite3
import time
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, get_args

from filelock import FileLock

from specs.errors import FedError

LEDGER_FILE = "jobs.sqlite"
FORMAT_VERSION = 1

State = Literal["queued", "running", "held_before_run", "held_before_release", "done"]

_SCHEMA = f"""
BEGIN;
CREATE TABLE jobs (
    number INTEGER PRIMARY KEY, requester TEXT NOT NULL, id TEXT NOT NULL, digest TEXT NOT NULL, state TEXT NOT NULL,
    changed REAL NOT NULL, agent TEXT, approved INTEGER NOT NULL, crashes INTEGER NOT NULL DEFAULT 0, reply TEXT,
    arrow BLOB, rules TEXT, spec TEXT, UNIQUE (requester, id));
CREATE INDEX by_state ON jobs (state, changed);
CREATE TABLE counters (kind TEXT, name TEXT, n INTEGER NOT NULL, PRIMARY KEY (kind, name));
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""
_SMALL = "number, requester, id, digest, state, changed, agent, approved, crashes"


class LedgerUnavailable(FedError):
    """The file is damaged, or its disk is full. What it held before is unchanged."""


@dataclass(frozen=True)
class Job:
    number: int  # never used twice, and new at each hold, so that a decision names exactly what the steward saw
    requester: str
    id: str
    digest: str
    state: State
    changed: float
    agent: str | None  # that runs it, or will
    approved: int  # 1 to run, 2 also to leave
    crashes: int


@dataclass(frozen=True)
class Contents:
    """The reply and its cells may leave only once the job is `done`."""

    spec: str | None
    reply: str | None
    arrow: bytes | None
    rules: str | None  # under which a result that waits was made


class Ledger:
    """A site's studies. Until the first is accepted, reading it makes no file."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / LEDGER_FILE

    def counts(self) -> dict[str, int]:
        found = dict(self._read("SELECT state, count(*) FROM jobs GROUP BY state"))
        return {state: found.get(state, 0) for state in get_args(State)}

    def totals(self) -> dict[str, int]:
        """The studies ever accepted, and those that have ended with each status."""
        found = dict(self._read("SELECT name, n FROM counters WHERE kind = 'total'"))
        return {name: found.get(name, 0) for name in ("accepted", "ok", "refused", "cannot_answer", "failed")}

    def find(self, requester: str, study_id: str) -> Job | None:
        found = self._read(f"SELECT {_SMALL} FROM jobs WHERE requester = ? AND id = ?", requester, study_id)
        return Job(*found[0]) if found else None

    def jobs(self, *states: State) -> list[Job]:
        query = f"SELECT {_SMALL} FROM jobs WHERE state IN ({', '.join('?' * len(states))}) ORDER BY number"
        return [Job(*row) for row in self._read(query, *states)]

    def contents(self, job: Job) -> Contents:
        found = self._read("SELECT spec, reply, arrow, rules FROM jobs WHERE number = ?", job.number)
        return Contents(*found[0]) if found else Contents(None, None, None, None)

    def accepted_today(self, requester: str) -> int:
        return sum(n for (n,) in self._read("SELECT n FROM counters WHERE kind = ? AND name = ?", _today(), requester))

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Every change is made inside one. An exception undoes it."""
        with self._explained(), self._database:
            self._database.execute("BEGIN IMMEDIATE")
            yield

    def accept(self, requester: str, study_id: str, digest: str, spec: str, agent: str, approved: bool) -> None:
        self._database.execute(
            """INSERT OR REPLACE INTO jobs (number, requester, id, digest, state, changed, agent, approved, spec)
               VALUES (?, ?, ?, ?, 'queued', ?, ?, ?, ?)""",
            (self._count("serial", "job"), requester, study_id, digest, time.time(), agent, approved, spec),
        )
        self._count("total", "accepted")
        self._count(_today(), requester)

    def move(self, job: Job, state: State, **columns: object) -> None:
        columns |= {"state": state, "changed": time.time()}
        if state == "held_before_release":
            columns["number"] = self._count("serial", "job")
        self.update(job, **columns)

    def update(self, job: Job, **columns: object) -> None:
        changes = ", ".join(f"{name} = ?" for name in columns)
        self._database.execute(f"UPDATE jobs SET {changes} WHERE number = ?", (*columns.values(), job.number))

    def end(self, job: Job, status: str, reply: str, arrow: bytes | None = None) -> None:
        self.move(job, "done", reply=reply, arrow=arrow, spec=None, rules=None, agent=None)
        self._count("total", status)

    def expire(self, seconds: float) -> None:
        """Only results expire: a study that waits stays until it is decided."""
        before = time.time() - seconds
        if self._read("SELECT 1 FROM jobs WHERE state = 'done' AND changed < ? LIMIT 1", before):
            with self.transaction():
                self._database.execute("DELETE FROM jobs WHERE state = 'done' AND changed < ?", (before,))
                self._database.execute("DELETE FROM counters WHERE kind LIKE 'day %' AND kind < ?", (_today(),))

    def _count(self, kind: str, name: str) -> int:
        query = "INSERT INTO counters VALUES (?, ?, 1) ON CONFLICT DO UPDATE SET n = n + 1 RETURNING n"
        return int(self._database.execute(query, (kind, name)).fetchall()[0][0])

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
            if version > FORMAT_VERSION:
                raise LedgerUnavailable(f"{self.path} was written by a newer site-agent.", "Upgrade this one.")
            if version == 0:
                database.executescript(f"PRAGMA journal_mode = WAL; {_SCHEMA}")
        # A commit survives the death of any process. A power cut can undo the last few, but never an audit line.
        database.execute("PRAGMA synchronous = NORMAL")
        return database

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            raise LedgerUnavailable(
                f"The site's records in {self.path.parent} cannot be kept: {error}.",
                f"Check the free space and permissions. If {LEDGER_FILE} is damaged, stop the agent and move it away.",
            ) from None


def _today() -> str:
    return time.strftime("day %Y-%m-%d", time.gmtime())
