"""The schedules, kept beside the runs so that starting a run and moving its schedule on are one transaction."""

import json
import re
import sqlite3
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fedcli.runs.database import database_file, select, transaction
from specs.errors import FedError, InvalidInput
from specs.support.channels import Channels
from specs.support.files import make_folder, write_whole
from specs.support.home import fed_home
from specs.support.secrets import INDIRECT, anchored
from specs.support.terminal import plain

if TYPE_CHECKING:
    from filelock import BaseFileLock


@dataclass(frozen=True)
class Alerting(Channels):
    """Where alerts go, and when."""

    target: int | None = None
    min_change: int = 1


@dataclass(frozen=True)
class Schedule:
    name: str
    cron: str
    zone: str
    spec: dict[str, Any]  # with its relative dates
    sites_file: str | None  # None for the demo
    question: str | None = None
    choices: list[str] = field(default_factory=list)
    alerting: Alerting = field(default_factory=Alerting)
    due: datetime | None = None  # None while it is paused
    precise: bool = False
    waiting: dict[str, str] = field(default_factory=dict)  # by site: the run in which its approval was asked for

    @property
    def title(self) -> str:
        return self.question or self.spec.get("title") or self.name


def check_name(name: str) -> None:
    if not re.fullmatch(r"\w[\w .-]{0,63}", name) or name != name.strip():
        raise InvalidInput(
            f"'{name[:80]}' cannot name a schedule.", "Use up to 64 letters, digits, spaces, dots, - and _."
        )


def own_file(name: str, suffix: str) -> Path:
    folder = fed_home() / "schedules"
    make_folder(folder)
    return folder / f"{name}.{suffix}"


def without_secrets(name: str, alerting: Alerting) -> Alerting:
    """The settings as they are stored: a webhook's URL moves to a file for its owner alone, and paths are absolute."""
    if (webhook := alerting.webhook) and not webhook.startswith(INDIRECT):
        write_whole(file := own_file(name, "webhook"), webhook)
        webhook = f"file:{file}"
    elif anchored(webhook) != f"file:{own_file(name, 'webhook')}":
        own_file(name, "webhook").unlink(missing_ok=True)
    return replace(alerting, webhook=anchored(webhook), smtp_password=anchored(alerting.smtp_password))


def lock(name: str) -> "BaseFileLock":
    """The lock that is held while a schedule runs or changes. The system frees it when its holder dies."""
    from filelock import FileLock

    return FileLock(own_file(name, "lock"))


def save(database: sqlite3.Connection, schedule: Schedule) -> None:
    definition = asdict(schedule)
    del definition["name"], definition["due"]
    database.execute(
        """INSERT INTO schedules VALUES (?, ?, NULL, '{}')
        ON CONFLICT (name) DO UPDATE SET definition = excluded.definition""",
        (schedule.name, json.dumps(definition)),
    )
    set_due(database, schedule.name, schedule.due)


def set_due(database: sqlite3.Connection, name: str, due: datetime | None) -> None:
    database.execute("UPDATE schedules SET due = ? WHERE name = ?", (due and due.isoformat(), name))


def set_waiting(database: sqlite3.Connection, name: str, waiting: dict[str, str]) -> None:
    query = "UPDATE schedules SET definition = json_set(definition, '$.waiting', json(?)) WHERE name = ?"
    database.execute(query, (json.dumps(waiting), name))


def names() -> list[str]:
    return [name for (name,) in select("SELECT name FROM schedules ORDER BY name")]


def find(name: str) -> Schedule | None:
    if not (rows := select("SELECT name, definition, due FROM schedules WHERE name = ?", plain(name))):
        return None
    [(spelt, text, due)] = rows
    try:
        definition = json.loads(text)
        definition["alerting"] = Alerting(**definition["alerting"])
        return Schedule(spelt, **definition, due=due and datetime.fromisoformat(due))
    except (ValueError, TypeError, KeyError):
        raise FedError(f"Schedule '{name}' in {database_file()} is damaged.", "Remove it, and add it again.") from None


def load(name: str) -> Schedule:
    if schedule := find(name):
        return schedule
    raise _unknown(name)


def remove(name: str) -> int:
    """Deletes a schedule but not its runs. Returns the number of alerts that will now never be sent."""
    if not (rows := select("SELECT name FROM schedules WHERE name = ?", plain(name))):
        raise _unknown(name)
    [row] = rows
    with lock(row[0]), transaction(write=True) as database:
        database.execute("DELETE FROM summaries WHERE run IN (SELECT run FROM scheduled WHERE schedule = ?)", row)
        database.execute("DELETE FROM scheduled WHERE schedule = ?", row)
        database.execute("DELETE FROM schedules WHERE name = ?", row)
        own_file(row[0], "webhook").unlink(missing_ok=True)
        return database.execute("DELETE FROM outbox WHERE schedule = ?", row).rowcount


def _unknown(name: str) -> InvalidInput:
    return InvalidInput(f"There is no schedule '{name[:80]}'.", "`fed schedule list` shows those that there are.")
