"""Tells the steward, by webhook or e-mail, that a study waits or a requester is suspended.

A notice holds numbers, the names that the site gave its requesters, and fixed words: nothing from the data, and nothing
that a requester wrote. What is news follows from the site's records, so a notice that is lost is simply still due.
"""

import hashlib
import json
import logging
import shlex
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from site_agent.config import SiteConfig, load_config
from site_agent.privacy.allowance import Allowances
from site_agent.steward.ledger import STAGES, Ledger, Told
from specs.errors import FedError
from specs.support.listing import some
from specs.support.terminal import plain

_LOOK_SECONDS = 1
_PARTING_SECONDS = 1.5  # that an agent which stops, as one on stdio soon does, waits for its last notice
_FIRST_RETRY, _LAST_RETRY = 60, 3600  # seconds; the pause doubles from one to the other
_MOST_LISTED = 10

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Matter:
    key: str
    line: str
    is_suspension: bool = False


class Notifier:
    def __init__(self, folder: Path) -> None:
        self._folder, self._ledger, self._allowances = folder, Ledger(folder), Allowances(folder)

    def tell(self, now: float) -> None:
        """Sends each recipient one notice of all that waits, if some of it is new to them and their pause is over."""
        config = load_config(self._folder)
        if recipients := config.notices.channels.recipients:
            matters = self._matters()
            for recipient in recipients:
                self._tell(config, recipient, matters, now)

    def _matters(self) -> list[_Matter]:
        held = self._ledger.jobs("held_before_run", "held_before_release")
        return [_Matter(str(job.number), f"{job.number} {STAGES[job.state]}, from {job.requester}") for job in held] + [
            _Matter(f"{one.requester} {one.suspended_by}", one.requester, is_suspension=True)
            for one in self._allowances.accounts()
            if one.suspended_by
        ]

    def _tell(self, config: SiteConfig, recipient: str, matters: list[_Matter], now: float) -> None:
        keys, told = frozenset(one.key for one in matters), self._ledger.told(recipient)
        is_due = bool(keys - told.matters) and now >= max(told.retry, told.sent + config.notices.minutes * 60)
        claimed = replace(told, matters=told.matters & keys)
        if is_due:  # counted as a failure until it is sent, which also keeps the folder's other agents from sending it
            pause = min(_FIRST_RETRY * 2**told.tries, _LAST_RETRY)
            claimed = replace(claimed, retry=now + pause, tries=told.tries + 1)
        if claimed == told or not self._swap(told, claimed) or not is_due:
            return
        key = hashlib.sha256(json.dumps([config.name, recipient, told.sent, sorted(keys)]).encode()).hexdigest()[:32]
        try:
            config.notices.channels.send(recipient, key, _text(config.name, self._folder, matters))
        except FedError as error:
            log.warning("A notice to %s was not sent, and will be tried again. %s", recipient, error.message)
            self._swap(claimed, replace(claimed, fault=error.message))
        else:
            self._swap(claimed, Told(recipient, keys, sent=now))

    def _swap(self, old: Told, new: Told) -> bool:
        with self._ledger.transaction():
            if is_unchanged := self._ledger.told(old.recipient) == old:
                self._ledger.keep_told(new)
        return is_unchanged


@contextmanager
def notifying(folder: Path) -> Iterator[None]:
    """On a thread of its own, so that no study waits for a mail server."""
    stopping = threading.Event()

    def watch() -> None:
        notifier, complaint, is_last = Notifier(folder), "", False
        while not is_last:
            is_last = stopping.wait(_LOOK_SECONDS)
            try:
                notifier.tell(time.time())
                complaint = ""
            except Exception as error:
                said = error.message if isinstance(error, FedError) else type(error).__name__
                if said != complaint:
                    log.warning("No notice can be sent to the steward: %s", said)
                complaint = said

    (thread := threading.Thread(target=watch, name="notices", daemon=True)).start()
    try:
        yield
    finally:
        stopping.set()
        thread.join(_PARTING_SECONDS)


def _text(site: str, folder: Path, matters: list[_Matter]) -> str:
    """Its first line becomes a mail's subject."""
    held, suspended = ([one.line for one in matters if one.is_suspension == wanted] for wanted in (False, True))
    place, heads, lines = shlex.quote(str(folder.absolute())), [], []
    if held:
        heads.append(
            "1 study waits for the steward" if len(held) == 1 else f"{len(held):,} studies wait for the steward"
        )
        lines += ["", *(f"Study {line}" for line in held[::-1][:_MOST_LISTED])]
        lines += [f"and {len(held) - _MOST_LISTED:,} earlier ones"] * (len(held) > _MOST_LISTED)
        lines.append(f"Decide with: site-agent review {place}")
    if suspended:
        heads.append(
            "1 requester is suspended" if len(suspended) == 1 else f"{len(suspended):,} requesters are suspended"
        )
        lines += ["", f"A study stopped, so {some(suspended, _MOST_LISTED)} can get no answers with noise."]
        lines.append(f"Look into it with: site-agent allowance {place}")
    return "\n".join(map(plain, [f"Site {site}: {', and '.join(heads)}", *lines]))
