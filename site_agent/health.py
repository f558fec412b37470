"""Whether a site could answer a study now. These checks are quick, change nothing and open no patient data."""

import os
import shutil
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from site_agent.config import load_config
from site_agent.privacy.allowance import Allowances
from site_agent.steward.audit import AUDIT_FILE
from site_agent.steward.ledger import Ledger
from site_agent.warehouse import STORE_FILE
from specs.errors import FedError
from specs.support.listing import some

LEAST_FREE_BYTES = 50 * 10**6

Level = Literal["ok", "warning", "failure"]


@dataclass(frozen=True)
class Check:
    subject: str
    level: Level
    finding: str
    mend: str | None = None


def health(folder: Path) -> list[Check]:
    checks = {"queue": _queue, "allowances": _allowances, "disk": _disk, "audit log": _audit}
    return [one for subject, check in checks.items() for one in attempt(subject, check(folder))]


def healthy(checks: Iterable[Check]) -> bool:
    return all(check.level != "failure" for check in checks)


def attempt(subject: str, checks: Iterator[Check]) -> Iterator[Check]:
    """Runs a generator of checks. One that cannot be made is a failure, and does not stop other subjects'."""
    try:
        yield from checks
    except FedError as error:
        yield Check(subject, "failure", error.message, error.suggestion)
    except OSError as error:
        finding = f"{error.filename or subject}: {error.strerror or error}."
        yield Check(subject, "failure", finding, "Check that it exists, and belongs to the user who runs the agent.")


def _queue(folder: Path) -> Iterator[Check]:
    counts = Ledger(folder).counts()
    finding = f"{counts['running']:,} running, {counts['queued']:,} waiting."
    if counts["running"] + counts["queued"] >= load_config(folder).limits.queue:
        yield Check("queue", "warning", f"{finding} New studies are turned away.", "Raise limits.queue in site.toml.")
    else:
        yield Check("queue", "ok", finding)
    if held := counts["held_before_run"] + counts["held_before_release"]:
        yield Check("held", "warning", f"{held:,} waiting for the steward.", "Decide with site-agent review.")
    else:
        yield Check("held", "ok", "None.")


def _allowances(folder: Path) -> Iterator[Check]:
    if suspended := [one.requester for one in Allowances(folder).accounts() if one.suspended_by]:
        finding = f"Suspended from answers with noise, since a study stopped: {some(suspended)}."
        yield Check("allowances", "warning", finding, "Look into it, and lift it, with site-agent allowance.")
    else:
        yield Check("allowances", "ok", "Nobody is suspended.")


def notices(folder: Path) -> Iterator[Check]:
    """As the agent last found them. Its secrets need not be in the environment of whoever asks."""
    recipients, ledger = load_config(folder).notices.channels.recipients, Ledger(folder)
    if faults := [told for told in map(ledger.told, recipients) if told.fault]:
        for told in faults:
            finding = f"The last notice to {told.recipient} was not sent. {told.fault}"
            yield Check("notices", "warning", finding, "Check [notices] in site.toml, and the agent's environment.")
    elif recipients:
        yield Check("notices", "ok", f"They go to {some(recipients)}.")
    else:
        yield Check("notices", "ok", "Nobody is told when a study waits: site.toml has no [notices].")


def _disk(folder: Path) -> Iterator[Check]:
    free, store = shutil.disk_usage(folder).free, (folder / STORE_FILE).stat().st_size
    finding = f"{free / 1e9:,.2f} GB free; the store takes {store / 1e9:,.2f} GB."
    if free < LEAST_FREE_BYTES:
        yield Check("disk", "failure", finding, "Make room: a study that cannot be audited is not released.")
    elif free < 2 * store:
        yield Check("disk", "warning", finding, "Make room: a refresh builds a second store beside this one.")
    else:
        yield Check("disk", "ok", finding)


def _audit(folder: Path) -> Iterator[Check]:
    log = folder / AUDIT_FILE
    if os.access(folder, os.W_OK) and (not log.exists() or (log.is_file() and os.access(log, os.R_OK | os.W_OK))):
        yield Check("audit log", "ok", "Writable.")
    else:
        mend = "Make it an ordinary file, and let the agent's user write to it and to its folder."
        yield Check("audit log", "failure", f"{log} cannot be written, so nothing is released.", mend)
