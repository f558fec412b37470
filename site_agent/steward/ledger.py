"""Every accepted study and its outcome, the approvals of schedules, and what the steward has been told."""

import datetime
import json
import time
from dataclasses import astuple, dataclass
from typing import Any, Literal, get_args

from site_agent.database import Database
from specs.protocol.messages import Precision

LEDGER_FILE = "jobs.sqlite"

State = Literal["queued", "running", "held_before_run", "held_before_release", "done"]
STAGES = {"held_before_run": "waits to run", "held_before_release": "waits for release"}

_FIRST_FORMAT = """
CREATE TABLE jobs (
    number INTEGER PRIMARY KEY, requester TEXT NOT NULL, id TEXT NOT NULL, digest TEXT NOT NULL, state TEXT NOT NULL,
    changed REAL NOT NULL, agent TEXT, approved INTEGER NOT NULL, crashes INTEGER NOT NULL DEFAULT 0, reply TEXT,
    arrow BLOB, rules TEXT, spec TEXT, UNIQUE (requester, id));
CREATE INDEX by_state ON jobs (state, changed);
CREATE TABLE counters (kind TEXT, name TEXT, n INTEGER NOT NULL, PRIMARY KEY (kind, name));
"""
_SECOND_FORMAT = """
ALTER TABLE jobs ADD COLUMN precision TEXT;
ALTER TABLE jobs ADD COLUMN schedule TEXT;
CREATE TABLE covers (
    number INTEGER PRIMARY KEY, requester TEXT NOT NULL, schedule TEXT NOT NULL, steward TEXT NOT NULL, precision TEXT,
    rules TEXT NOT NULL, spec TEXT NOT NULL, last_digest TEXT NOT NULL, first_day TEXT NOT NULL, last_day TEXT NOT NULL,
    until TEXT NOT NULL, UNIQUE (requester, schedule));
CREATE TABLE told (
    recipient TEXT PRIMARY KEY, matters TEXT NOT NULL, sent REAL NOT NULL, retry REAL NOT NULL, tries INTEGER NOT NULL,
    fault TEXT);
"""
_SMALL = "number, requester, id, digest, state, changed, agent, approved, crashes, precision, schedule"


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
    precision: Precision | None
    schedule: str | None  # as the requester names it


@dataclass(frozen=True)
class Contents:
    """The reply and its cells may leave only once the job is `done`."""

    spec: str | None
    reply: str | None
    arrow: bytes | None
    rules: str | None  # under which a result that waits was made


@dataclass(frozen=True)
class Cover:
    """The approval of one run of a schedule, which also covers its later runs. Days are in UTC."""

    number: int  # under which the approved run waited
    requester: str
    schedule: str
    steward: str
    precision: Precision | None
    rules: str
    spec: str
    last_digest: str  # of the latest run that it covered, which came on `last_day`
    first_day: datetime.date  # on which the approved run came
    last_day: datetime.date
    until: datetime.date


@dataclass(frozen=True)
class Told:
    """What one recipient of notices knows of. Times are in seconds since 1970."""

    recipient: str
    matters: frozenset[str] = frozenset()
    sent: float = 0.0
    retry: float = 0.0  # no other try is made before then
    tries: int = 0  # since one was last sent
    fault: str | None = None  # why the last try failed


class Ledger(Database):
    """A site's studies. A power cut can undo the last few changes, but never an audit line or a charge."""

    file, versions, synchronous = LEDGER_FILE, (_FIRST_FORMAT, _SECOND_FORMAT), "NORMAL"
    if_damaged = "stop the agent and move it away"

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

    def accept(self, requester: str, study_id: str, digest: str, **columns: object) -> None:
        number = self._count("serial", "job")
        self._database.execute(
            """INSERT OR REPLACE INTO jobs (number, requester, id, digest, state, changed, approved)
               VALUES (?, ?, ?, ?, 'queued', ?, 0)""",
            (number, requester, study_id, digest, time.time()),
        )
        self._update(number, columns)
        self._count("total", "accepted")
        self._count(_today(), requester)

    def move(self, job: Job, state: State, **columns: object) -> None:
        columns |= {"state": state, "changed": time.time()}
        if state == "held_before_release":
            columns["number"] = self._count("serial", "job")
        self.update(job, **columns)

    def update(self, job: Job, **columns: object) -> None:
        self._update(job.number, columns)

    def _update(self, number: int, columns: dict[str, object]) -> None:
        changes = ", ".join(f"{name} = ?" for name in columns)
        self._database.execute(f"UPDATE jobs SET {changes} WHERE number = ?", (*columns.values(), number))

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

    def covers(self) -> list[Cover]:
        return self._covers("ORDER BY number")

    def cover_of(self, requester: str, schedule: str | None) -> Cover | None:
        found = self._covers("WHERE requester = ? AND schedule = ?", requester, schedule) if schedule else []
        return found[0] if found else None

    def _covers(self, which: str, *values: object) -> list[Cover]:
        rows = self._read(f"SELECT * FROM covers {which}", *values)
        with_days: list[Any] = [(*row[:-3], *map(datetime.date.fromisoformat, row[-3:])) for row in rows]
        return [Cover(*row) for row in with_days]

    def keep_cover(self, cover: Cover) -> None:
        """It takes the place of the schedule's earlier one."""
        row = [str(one) if isinstance(one, datetime.date) else one for one in astuple(cover)]
        self._database.execute(f"INSERT OR REPLACE INTO covers VALUES ({', '.join('?' * len(row))})", row)

    def drop_cover(self, cover: Cover) -> None:
        self._database.execute("DELETE FROM covers WHERE number = ?", (cover.number,))

    def flush(self) -> None:
        """Puts what has been committed beyond the reach of a power cut."""
        self._read("PRAGMA wal_checkpoint(FULL)")

    def told(self, recipient: str) -> Told:
        for matters, *rest in self._read(
            "SELECT matters, sent, retry, tries, fault FROM told WHERE recipient = ?", recipient
        ):
            return Told(recipient, frozenset(json.loads(matters)), *rest)
        return Told(recipient)

    def keep_told(self, told: Told) -> None:
        row = told.recipient, json.dumps(sorted(told.matters)), told.sent, told.retry, told.tries, told.fault
        self._database.execute("INSERT OR REPLACE INTO told VALUES (?, ?, ?, ?, ?, ?)", row)

    def _count(self, kind: str, name: str) -> int:
        query = "INSERT INTO counters VALUES (?, ?, 1) ON CONFLICT DO UPDATE SET n = n + 1 RETURNING n"
        return int(self._database.execute(query, (kind, name)).fetchall()[0][0])


def _today() -> str:
    return time.strftime("day %Y-%m-%d", time.gmtime())
