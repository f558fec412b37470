"""Alerts wait here, a copy for each recipient, until that recipient's server has taken them."""

import sqlite3
import uuid
from collections.abc import Sequence

from fedcli.runs.database import change, select
from fedcli.schedules.book import Schedule
from specs.errors import FedError
from specs.support.terminal import plain

_WAITING = "SELECT id, recipient, text FROM outbox WHERE schedule = ? ORDER BY number"


def queue(database: sqlite3.Connection, schedule: Schedule, lines: Sequence[str]) -> None:
    text = "\n".join(map(plain, [f"fed schedule '{schedule.name}': {schedule.title}", *lines]))
    _put(database, schedule.name, schedule.alerting.recipients, text)


def readdress(database: sqlite3.Connection, schedule: Schedule) -> None:
    """Moves waiting alerts from recipients who were removed, such as a mistyped address, to the present ones."""
    present = schedule.alerting.recipients
    rows = database.execute(_WAITING, (schedule.name,)).fetchall()
    addressed = {(recipient, text) for _, recipient, text in rows}
    for key, recipient, text in rows:
        if recipient not in present:
            database.execute("DELETE FROM outbox WHERE id = ?", (key,))
            _put(database, schedule.name, [one for one in present if (one, text) not in addressed], text)
            addressed |= {(one, text) for one in present}


def _put(database: sqlite3.Connection, name: str, recipients: Sequence[str], text: str) -> None:
    database.executemany(
        "INSERT INTO outbox VALUES (NULL, ?, ?, ?, ?)", [(name, uuid.uuid4().hex, one, text) for one in recipients]
    )


def waiting(name: str) -> list[tuple[str, str, str]]:
    return select(_WAITING, name)


def deliver(schedule: Schedule) -> list[str]:
    """Sends the waiting alerts in order. Returns why any could not be sent."""
    faults: dict[str, str] = {}
    for key, recipient, text in waiting(schedule.name):
        if recipient in faults:
            continue
        try:
            schedule.alerting.send(recipient, key, text)
        except FedError as error:
            faults[recipient] = f"An alert to {recipient} was not sent, and will be tried again. {error.message}"
        else:
            change("DELETE FROM outbox WHERE id = ?", key)
    return list(faults.values())
