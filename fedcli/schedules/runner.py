"""Decides what each schedule needs now: a new run, sites asked again, alerts sent, or nothing."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

from filelock import Timeout

from fedcli.schedules import alerts, book, history, outbox
from fedcli.schedules.book import Schedule
from fedcli.schedules.history import PastRun
from fedcli.schedules.timing import Clock, system_clock
from specs.errors import FedError

if TYPE_CHECKING:
    from fedcli.result import Result

OPEN_RUNS = 5  # the newest, which a held answer may still join
RETRY = timedelta(minutes=5)
_PROMPT_TRIES, _AFTER_FAILURES = 3, timedelta(hours=6)  # a failing study may cost a site much, each time
_LOOK_SECONDS = 15


@dataclass
class Activity:
    """What was done for one schedule."""

    name: str
    runs: list[Result] = field(default_factory=list)  # that were started or added to, oldest first
    news: list[str] = field(default_factory=list)
    unsent: list[str] = field(default_factory=list)  # why alerts wait
    error: FedError | None = None


def run_now(name: str, clock: Clock = system_clock) -> Activity:
    """Runs a schedule, due or not. If another process is running it, this waits and returns that run."""
    name = book.load(name).name
    before = history.last_closed(name)
    with book.lock(name):
        if (meanwhile := history.last_closed(name)) and meanwhile != before:
            from fedcli.runs.store import load_run

            return Activity(name, [load_run(meanwhile)])
        return _attend_to(book.load(name), clock(), forced=True)


def run_due(clock: Clock = system_clock, retry: bool = True, skip: Collection[str] = ()) -> Iterator[Activity]:
    """Runs what is due. It skips a schedule that another process holds, and one that fails does not stop the others."""
    for name in book.names():
        if name in skip:
            continue
        activity = None
        try:
            with suppress(Timeout), book.lock(name).acquire(blocking=False):
                schedule, now = book.find(name), clock()
                if schedule and schedule.due and (retry or schedule.due <= now):
                    activity = _attend_to(schedule, now, forced=False)
                elif schedule and retry:
                    activity = Activity(name, unsent=outbox.deliver(schedule))
        except FedError as error:
            activity = Activity(name, error=error)
        if activity:
            yield activity


def serve(wait: Callable[[float], object], clock: Clock = system_clock) -> Iterator[Activity]:
    """Runs what falls due, and every `RETRY` asks the missing sites again. It ends when `wait` returns a true value."""
    retried = None
    broken: set[str] = set()  # they stay due, and wait for the next retry
    while True:
        now = clock()
        if retry := retried is None or abs(now - retried) >= RETRY:
            retried, broken = now, set()
        try:
            for activity in run_due(clock, retry, broken):
                if activity.error:
                    broken.add(activity.name)
                yield activity
        except FedError as error:  # the store may be busy, or its disk full for now
            yield Activity("schedules", error=error)
        if wait(_LOOK_SECONDS):
            return


def _attend_to(schedule: Schedule, now: datetime, forced: bool) -> Activity:
    activity = Activity(schedule.name)
    try:
        activity.runs.extend(_ask(schedule, now, forced))
    except FedError as error:
        activity.error = error
    activity.news = alerts.watch(schedule, history.entries(schedule.name, OPEN_RUNS), activity.error)
    activity.unsent = outbox.deliver(schedule)
    history.close(schedule.name)
    return activity


def _ask(schedule: Schedule, now: datetime, forced: bool) -> Iterator[Result]:
    recent, zone = history.entries(schedule.name, OPEN_RUNS), ZoneInfo(schedule.zone)
    cut_short = recent[-1] if recent and not recent[-1].asked else None
    if cut_short and cut_short.started.astimezone(zone).date() == now.astimezone(zone).date():
        forced = False  # completing it is the run that was asked for
    starts = forced or bool(schedule.due and schedule.due <= now)
    for entry in recent:
        superseded = starts or entry is not recent[-1]
        if (sites := _outstanding(entry, now, superseded)) or not entry.asked:
            from fedcli.schedules.asking import ask_again

            yield ask_again(schedule, entry.run_id, sites, now, superseded)
    if starts:
        from fedcli.schedules.asking import start

        yield start(schedule, now)


def _outstanding(entry: PastRun, now: datetime, superseded: bool) -> list[str]:
    """The sites to ask again. Once a newer run has begun only held ones are, or new data would get the old date."""
    again = {"held"}
    if not (superseded and entry.asked):
        again.add("unreachable")
        if not entry.asked or entry.failures < _PROMPT_TRIES or now - entry.asked >= _AFTER_FAILURES:
            again.add("failed")
    return [site for site, status in entry.statuses.items() if status in again]
