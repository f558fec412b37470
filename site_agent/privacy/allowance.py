"""What each requester has spent on answers with noise, and those answers, so that a repeat is free and the same.

It is a file of its own, which a refresh leaves alone. Each commit is on disk before anything leaves.
"""

import time
from dataclasses import dataclass

from site_agent.database import Database

ALLOWANCE_FILE = "allowance.sqlite"
LISTS = 100  # for each 1.0 of allowance, so that together they add 10⁻⁶ to δ

_FIRST_FORMAT = """
CREATE TABLE accounts (
    requester TEXT PRIMARY KEY, spent REAL NOT NULL DEFAULT 0, lists INTEGER NOT NULL DEFAULT 0,
    studies INTEGER NOT NULL DEFAULT 0, ever REAL NOT NULL DEFAULT 0, renewed REAL, suspended_by TEXT);
CREATE TABLE reserved (requester TEXT, study_id TEXT, cost REAL NOT NULL, PRIMARY KEY (requester, study_id));
CREATE TABLE answers (
    key TEXT PRIMARY KEY, requester TEXT NOT NULL, data_release TEXT NOT NULL, coarser INTEGER NOT NULL,
    arrow BLOB NOT NULL);
CREATE INDEX by_release ON answers (data_release);
"""


@dataclass(frozen=True)
class Account:
    requester: str
    spent: float = 0  # since it was last renewed, as are `lists` and `studies`
    lists: int = 0  # each has added `sampler.LIST_DELTA` to the guarantee's δ
    studies: int = 0
    ever: float = 0
    renewed: float | None = None  # when, in seconds since 1970
    suspended_by: str | None = None  # the id of the study that stopped

    def left(self, allowance: float, reserved: float) -> float:
        return max(allowance - self.spent - reserved, 0)


@dataclass(frozen=True)
class Paid:
    arrow: bytes
    coarser: bool  # the budget did not cover the finest noise that the study might have needed


class Allowances(Database):
    """Every method that changes something is called within a `transaction`, but for `give_back` and `suspend`."""

    file, versions, synchronous = ALLOWANCE_FILE, (_FIRST_FORMAT,), "FULL"
    if_damaged = "stop the agent and put a copy back; moving it away renews every allowance"

    def accounts(self) -> list[Account]:
        return [Account(*row) for row in self._read("SELECT * FROM accounts ORDER BY requester")]

    def account(self, requester: str) -> Account:
        found = self._read("SELECT * FROM accounts WHERE requester = ?", requester)
        return Account(*found[0]) if found else Account(requester)

    def reserved(self, requester: str, but_for: str = "") -> float:
        """What the requester's running studies may yet cost."""
        query = "SELECT cost FROM reserved WHERE requester = ? AND study_id <> ?"
        return float(sum(cost for (cost,) in self._read(query, requester, but_for)))

    def paid(self, key: str) -> Paid | None:
        found = self._read("SELECT arrow, coarser FROM answers WHERE key = ?", key)
        return Paid(found[0][0], bool(found[0][1])) if found else None

    def reserve(self, requester: str, study_id: str, cost: float) -> None:
        self._database.execute("INSERT OR IGNORE INTO accounts (requester) VALUES (?)", (requester,))
        self._database.execute("INSERT OR REPLACE INTO reserved VALUES (?, ?, ?)", (requester, study_id, cost))

    def charge(self, requester: str, study_id: str, cost: float, lists: int) -> None:
        """Takes the cost in place of what was reserved."""
        self._database.execute(
            """UPDATE accounts SET spent = spent + ?1, ever = ever + ?1, lists = lists + ?2, studies = studies + 1
               WHERE requester = ?3""",
            (cost, lists, requester),
        )
        self._unreserve(requester, study_id)

    def keep(self, key: str, requester: str, data_release: str, paid: Paid) -> None:
        """Answers from other releases of the data go, since no study can repeat them."""
        self._database.execute("DELETE FROM answers WHERE data_release < ?1 OR data_release > ?1", (data_release,))
        row = key, requester, data_release, paid.coarser, paid.arrow
        self._database.execute("INSERT INTO answers VALUES (?, ?, ?, ?, ?)", row)

    def give_back(self, requester: str, study_id: str) -> None:
        """For a study that ends without draws of its own."""
        if self.is_reserved(requester, study_id):
            with self.transaction():
                self._unreserve(requester, study_id)

    def suspend(self, requester: str, study_id: str) -> None:
        """For a study with noise that stopped while it ran. That stop may turn on one person."""
        with self.transaction():
            self._database.execute("UPDATE accounts SET suspended_by = ? WHERE requester = ?", (study_id, requester))
            self._unreserve(requester, study_id)

    def reinstate(self, requester: str) -> None:
        self._database.execute("UPDATE accounts SET suspended_by = NULL WHERE requester = ?", (requester,))

    def renew(self, requester: str) -> None:
        """Answers that were coarser for want of allowance are forgotten, so that asking again can do better."""
        self._database.execute(
            """UPDATE accounts SET spent = 0, lists = 0, studies = 0, renewed = ?, suspended_by = NULL
               WHERE requester = ?""",
            (time.time(), requester),
        )
        self._database.execute("DELETE FROM answers WHERE requester = ? AND coarser", (requester,))

    def is_reserved(self, requester: str, study_id: str) -> bool:
        return bool(self._read("SELECT 1 FROM reserved WHERE requester = ? AND study_id = ?", requester, study_id))

    def _unreserve(self, requester: str, study_id: str) -> None:
        self._database.execute("DELETE FROM reserved WHERE requester = ? AND study_id = ?", (requester, study_id))
