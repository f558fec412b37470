"""Asks the sites for a schedule. A run is kept before any is asked, so that after a crash each is asked under the
same id, and gives the answer that it has already."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from zoneinfo import ZoneInfo

from fedcli.answers import SiteAnswer
from fedcli.network.fanout import Network
from fedcli.network.sites import SiteEntry, demo_sites, load_sites
from fedcli.result import Origin, Result
from fedcli.running import joined, kept, new_run_id
from fedcli.runs.database import transaction
from fedcli.runs.store import keep_run, load_run, write_run
from fedcli.schedules import book, history
from fedcli.schedules.approval import Asker
from fedcli.schedules.book import Schedule
from fedcli.schedules.timing import next_due
from specs import resolve
from specs.errors import FedError
from specs.language.load import dumps, parse
from specs.protocol.messages import Precision

_NOT_YET = "The run is under way or was cut short. `fed schedule run` completes it."


def start(schedule: Schedule, now: datetime) -> Result:
    """Starts a new run. The next one is reckoned from now, however many times were missed."""
    today, demo = now.astimezone(ZoneInfo(schedule.zone)).date(), schedule.sites_file is None
    written = parse(schedule.spec, f"the spec of '{schedule.name}'")
    started = now.astimezone(UTC).isoformat(timespec="seconds")
    precision: Precision = "precise" if schedule.precise else "noisy"
    origin = Origin(
        started, version("fed"), today.isoformat(), dumps(written), schedule.sites_file, precision=precision
    )
    sites = _sites(schedule)
    waiting = [SiteAnswer(site.name, "unreachable", _NOT_YET) for site in sites]
    run = Result(
        new_run_id(), resolve(written, today), waiting, [], [], schedule.question, schedule.choices, demo, origin
    )
    with transaction(write=True) as database:
        write_run(database, run)
        history.enter(database, schedule.name, run.run_id, now)
        if schedule.due:
            book.set_due(database, schedule.name, next_due(schedule.cron, schedule.zone, now))
    return _noted(_asked(schedule, run, sites, superseded=False), run.outstanding, now)


def ask_again(schedule: Schedule, run_id: str, sites: Sequence[str], now: datetime, superseded: bool) -> Result:
    run = load_run(run_id)
    if not (listed := [site for site in _sites(schedule) if site.name in sites]):  # they may have left the file
        return _noted(run, [], now)
    result = _noted(_asked(schedule, run, listed, superseded), [site.name for site in listed], now)
    if superseded:  # only held answers are still fetched for it, so an outage must not hide that one is held
        held = {answer.name: answer for answer in run.answers if answer.status == "held"}
        answers = [held.get(a.name, a) if a.status == "unreachable" else a for a in result.answers]
        if answers != result.answers:
            keep_run(result := replace(result, answers=answers))
    return result


def _sites(schedule: Schedule) -> Sequence[SiteEntry]:
    return load_sites(Path(schedule.sites_file)) if schedule.sites_file else demo_sites()


def _asked(schedule: Schedule, run: Result, sites: Sequence[SiteEntry], superseded: bool) -> Result:
    with Network(sites) as network:
        return kept(joined(run, Asker(network, schedule.name, run, superseded).answers()))


def _noted(result: Result, asked: Sequence[str], now: datetime) -> Result:
    if result.not_kept:
        raise FedError(result.not_kept)
    history.note_asked(result.run_id, now, any(a.status == "failed" and a.name in asked for a in result.answers))
    return result
