"""The SQLite file that holds the runs and the schedules. Listing and finding runs reads only the small columns."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from specs.errors import FedError, InvalidInput
from specs.support.home import fed_home
from specs.support.terminal import plain

_LOCK_SECONDS = 10
FORMAT_VERSION = 2
_TABLES = (
    "CREATE TABLE runs (number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, started TEXT NOT NULL, asked TEXT)",
    """CREATE TABLE studies (
        run TEXT PRIMARY KEY REFERENCES runs (id), request TEXT NOT NULL, spec TEXT NOT NULL, pooled TEXT NOT NULL)""",
    """CREATE TABLE answers (
        run TEXT NOT NULL REFERENCES runs (id), position INTEGER NOT NULL, site TEXT NOT NULL, status TEXT NOT NULL,
        reply TEXT NOT NULL, arrow BLOB, PRIMARY KEY (run, site))""",
    """CREATE TABLE schedules (
        name TEXT PRIMARY KEY COLLATE NOCASE, definition TEXT NOT NULL, due TEXT, watched TEXT NOT NULL)""",
    """CREATE TABLE scheduled (
        schedule TEXT NOT NULL, number INTEGER NOT NULL, run TEXT NOT NULL UNIQUE, started TEXT NOT NULL,
        asked TEXT, failures INTEGER NOT NULL, closed INTEGER NOT NULL, PRIMARY KEY (schedule, number))""",
    "CREATE TABLE summaries (run TEXT PRIMARY KEY REFERENCES runs (id), figures TEXT NOT NULL, json BLOB NOT NULL)",
    """CREATE TABLE outbox (
        number INTEGER PRIMARY KEY, schedule TEXT NOT NULL, id TEXT NOT NULL, recipient TEXT NOT NULL,
        text TEXT NOT NULL)""",
)
_SEE_RUNS = "`fed runs` lists the runs that are kept."


@dataclass(frozen=True)
class ListedRun:
    run_id: str
    started: str
    asked: str | None  # the question, or else the spec's title
    sites: dict[str, str]  # the status of each


def database_file() -> Path:
    return fed_home() / "runs.sqlite"


@contextmanager
def transaction(write: bool = False) -> Iterator[sqlite3.Connection]:
    """One SQLite transaction. Until the first run is kept, a reader gets empty tables and no file is made."""
    path = database_file()
    try:
        if write:
            path.parent.mkdir(parents=True, exist_ok=True)
        with closing(_begun(path if write or path.exists() else ":memory:", write)) as database, database:
            yield database
    except (sqlite3.Error, OSError) as error:
        reason = error.strerror if isinstance(error, OSError) else error
        raise FedError(
            f"The runs in {path} cannot be {'written' if write else 'read'}: {reason}.",
            "Check its permissions and the free space. If it is damaged, move it away to start afresh.",
        ) from None


def select(query: str, *values: object) -> list[Any]:
    """The rows of one query, in a transaction of its own."""
    with transaction() as database:
        return database.execute(query, values).fetchall()


def change(statement: str, *values: object) -> None:
    with transaction(write=True) as database:
        database.execute(statement, values)


def _begun(path: Path | str, write: bool) -> sqlite3.Connection:
    database = sqlite3.connect(path, timeout=_LOCK_SECONDS, isolation_level=None)
    try:
        database.execute("BEGIN IMMEDIATE" if write else "BEGIN")
        (version,) = database.execute("PRAGMA user_version").fetchone()
        if version > FORMAT_VERSION:
            raise FedError(f"The runs in {path} were kept by a newer version of fed.", "Upgrade fed.")
        if not version:  # a new file
            for table in _TABLES:
                database.execute(table if write else table.replace("TABLE", "TEMP TABLE", 1))
            if write:
                database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
    except BaseException:
        database.close()
        raise
    return database


def list_runs(limit: int) -> list[ListedRun]:
    """The newest runs, newest first."""
    runs: dict[str, ListedRun] = {}
    query = """SELECT id, started, asked, site, status FROM (SELECT * FROM runs ORDER BY number DESC LIMIT ?)
        JOIN answers ON run = id ORDER BY number DESC, position"""
    for run, started, asked, site, status in select(query, limit):
        runs.setdefault(run, ListedRun(run, started, asked, {})).sites[site] = status
    return list(runs.values())


def find_run(database: sqlite3.Connection, name: str) -> str:
    """The id of the run called `last`, or of the only one whose id starts or ends so."""
    name = plain(name).strip()
    if not name:
        raise InvalidInput("No run was named.", _SEE_RUNS)
    if name == "last":
        found = database.execute("SELECT id FROM runs ORDER BY number DESC LIMIT 1").fetchall()
    else:
        found = database.execute(
            "SELECT id FROM runs WHERE :name IN (substr(id, 1, :size), substr(id, -:size)) ORDER BY id DESC LIMIT 6",
            {"name": name, "size": len(name)},
        ).fetchall()
    ids: list[str] = [run for (run,) in found]
    if not ids:
        raise InvalidInput(f"There is no run '{name}' in {database_file()}.", _SEE_RUNS)
    if len(ids) > 1:
        some = ", ".join(ids[:5]) + (", …" if len(ids) > 5 else "")
        raise InvalidInput(f"'{name}' fits several runs: {some}.", "Give more of the id, or its last characters.")
    return ids[0]
