"""A schedule's runs. Each has a summary made ready, so that reading a history loads no run and pools nothing."""

import json
import sqlite3
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from datetime import datetime
from typing import Any

from fedcli.runs.database import change, select, transaction
from fedcli.schedules.measures import Figure, Measure

_ALL, _AT_ONCE = 2**62, 50


@dataclass(frozen=True)
class PastRun:
    number: int  # from 1
    run_id: str
    started: datetime
    asked: datetime | None  # when the sites were last asked; None until they have been asked once
    failures: int  # how many times the sites were asked and one failed
    statuses: dict[str, str]
    measures: list[Measure]
    stale: dict[str, str] = field(default_factory=dict)  # for a trial: the day on which a site's data end, if long ago
    refusals: dict[str, str] = field(default_factory=dict)  # why, by site
    abridged: list[str] = field(default_factory=list)  # the sites that gave only the count

    @property
    def answered(self) -> list[str]:
        return [site for site, status in self.statuses.items() if status == "ok"]


def enter(database: sqlite3.Connection, name: str, run_id: str, started: datetime) -> None:
    database.execute(
        """INSERT INTO scheduled SELECT ?, coalesce(max(number), 0) + 1, ?, ?, NULL, 0, 0
        FROM scheduled WHERE schedule = ?""",
        (name, run_id, started.isoformat(), name),
    )


def note_asked(run_id: str, when: datetime, failed: bool) -> None:
    change("UPDATE scheduled SET asked = ?, failures = failures + ? WHERE run = ?", when.isoformat(), failed, run_id)


def close(name: str) -> None:
    """Marks a schedule's asked runs as finished, so that a later invocation starts a new one and does not join them."""
    change("UPDATE scheduled SET closed = 1 WHERE schedule = ? AND asked NOT NULL AND NOT closed", name)


def last_closed(name: str) -> str | None:
    rows = select("SELECT run FROM scheduled WHERE schedule = ? AND closed ORDER BY number DESC LIMIT 1", name)
    return rows[0][0] if rows else None


def place_of(run_id: str) -> tuple[str, int] | None:
    """The schedule that made a run, and the run's number in it."""
    rows = select("SELECT schedule, number FROM scheduled WHERE run = ?", run_id)
    return rows[0] if rows else None


def entries(name: str, last: int | None = None, until: int | None = None) -> list[PastRun]:
    """A schedule's runs, oldest first: the `last` so many, up to the run numbered `until`."""
    found = []
    rows = _read("figures, number, started, asked, failures", name, last, until)
    for run, text, number, started, asked, failures in rows:
        statuses, measures, *notes = json.loads(text)
        read = [Measure(**one | {"figures": {s: Figure(**f) for s, f in one["figures"].items()}}) for one in measures]
        when = asked and datetime.fromisoformat(asked)
        found.append(PastRun(number, run, datetime.fromisoformat(started), when, failures, statuses, read, *notes))
    return found


def json_objects(name: str, last: int | None = None) -> Iterator[bytes]:
    """Each run's JSON result, oldest first. They are read a few at a time, so that a slow reader locks nobody out."""
    [(total,)] = select("SELECT coalesce(max(number), 0) FROM scheduled WHERE schedule = ?", name)
    for done in range(max(total - (last or total), 0), total, _AT_ONCE):
        until = min(done + _AT_ONCE, total)
        yield from (text for _, text in _read("json", name, until - done, until))


def _read(columns: str, name: str, last: int | None, until: int | None) -> list[Any]:
    """Reads columns of the runs' summaries, first making any that are missing, since saving a run drops its summary."""
    query = f"""SELECT run, {columns} FROM scheduled LEFT JOIN summaries USING (run)
        WHERE schedule = ? AND number <= ? ORDER BY number DESC LIMIT ?"""
    while True:
        rows = select(query, name, until or _ALL, last or _ALL)
        if not (missing := [row[0] for row in rows if row[1] is None]):
            return rows[::-1]
        for run in missing:
            _summarise(run)


def _summarise(run_id: str) -> None:
    from fedcli.documents.export import as_data
    from fedcli.runs.store import read_run
    from fedcli.schedules.figures import measures

    with transaction(write=True) as database:
        result = read_run(database, run_id)
        statuses = {answer.name: answer.status for answer in result.answers}
        refusals = {one.name: one.message for one in result.answers if one.status == "refused" and one.message}
        report = result.report
        abridged = [site for kind in report.analyses.values() if kind.abridged() for site in kind.abridged_sites()]
        figures = [statuses, list(map(asdict, measures(report))), report.stale_sites(), refusals, abridged]
        line = json.dumps(as_data(report), separators=(",", ":"), allow_nan=False).encode()
        database.execute("INSERT OR REPLACE INTO summaries VALUES (?, ?, ?)", (run_id, json.dumps(figures), line))
