"""What to alert a team about. Each site is compared only with itself, so a missing one never reads as a fall."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from fedcli.rows import POOLED
from fedcli.runs.database import select, transaction
from fedcli.schedules import outbox
from fedcli.schedules.book import Alerting, Schedule
from fedcli.schedules.history import PastRun
from fedcli.schedules.measures import Figure, Measure, has_changed, least_change, noise_reach
from fedcli.schedules.timing import local
from specs.errors import FedError


@dataclass
class Watched:
    """What the team was last told, so that the same runs never raise the same alert twice."""

    seen: dict[str, int] = field(default_factory=dict)  # the number of the last run that each site answered
    counts: dict[str, dict[str, Any]] = field(default_factory=dict)  # by measure, then site
    silent: list[str] = field(default_factory=list)
    stale: list[str] = field(default_factory=list)
    reached: dict[str, list[str]] = field(default_factory=dict)  # by measure and target: with which sites
    broken: bool = False
    refusals: dict[str, str] = field(default_factory=dict)  # why, by site
    abridged: list[str] = field(default_factory=list)


def watch(schedule: Schedule, recent: Sequence[PastRun], error: FedError | None = None) -> list[str]:
    """Finds the alerts, and queues them in the transaction that marks them as told. The caller holds the lock."""
    [(before,)] = select("SELECT watched FROM schedules WHERE name = ?", schedule.name)
    watched, finished = Watched(**json.loads(before)), [entry for entry in recent if entry.asked]
    lines = list(news(watched, finished, schedule.alerting))
    if lines:
        lines.append(f"Run {finished[-1].run_id}, {local(finished[-1].started, schedule.zone)} {schedule.zone}.")
    if error and not watched.broken:
        lines.append(f"It cannot run: {error.message}")
    watched.broken = error is not None
    if (after := json.dumps(asdict(watched))) != before:
        with transaction(write=True) as database:
            database.execute("UPDATE schedules SET watched = ? WHERE name = ?", (after, schedule.name))
            if lines:
                outbox.queue(database, schedule, lines)
    return lines


def news(watched: Watched, entries: Sequence[PastRun], alerting: Alerting) -> Iterator[str]:
    """The alerts that these runs raise. It records them in `watched` as it goes."""
    for entry in entries:
        for site in entry.answered:
            if entry.number > watched.seen.get(site, 0):
                watched.seen[site] = entry.number
                for measure in _counts(entry):
                    yield from _moved(watched, measure, site, alerting.min_change, _reach(entry))
    for entry in entries[-1:]:
        yield from _silences(watched, entry)
        yield from _staleness(watched, entry)
        yield from _abridgement(watched, entry)
        for number, measure in enumerate(_counts(entry)):
            if target := (alerting.target if number == 0 else None) or measure.target:
                yield from _passed(watched, entry, measure, target)


def _counts(entry: PastRun) -> list[Measure]:
    return [measure for measure in entry.measures if measure.scale == "count"]


def _reach(entry: PastRun) -> float:
    """Each site's count can raise an alert, and so can each total."""
    return noise_reach(sum(len(measure.figures) for measure in _counts(entry)))


def _moved(watched: Watched, measure: Measure, site: str, min_change: int, reach: float) -> Iterator[str]:
    if not (now := measure.figures.get(site)):
        return
    told = watched.counts.setdefault(measure.name, {})
    before = Figure(**told.setdefault(site, asdict(now)))
    if abs(change := least_change(before, now, reach)) >= min_change and has_changed(before, now, reach):
        told[site] = asdict(now)
        size = f"{'' if before.exact and now.exact else 'at least '}{abs(change):,.0f}"
        yield f"{site}: {measure.name} {'rose' if change > 0 else 'fell'} by {size}, from {before.text} to {now.text}."


def _silences(watched: Watched, entry: PastRun) -> Iterator[str]:
    """A refusal is news also from a site that was silent already, since it may say that the allowance has run out."""
    for site, status in entry.statuses.items():
        why = entry.refusals.get(site, "")
        if status == "ok" and site in watched.silent:
            watched.silent.remove(site)
            watched.refusals.pop(site, None)
            yield f"{site} answers again."
        elif status not in ("ok", "held") and (
            site not in watched.silent or why not in ("", watched.refusals.get(site))
        ):
            watched.silent = list(dict.fromkeys([*watched.silent, site]))
            watched.refusals[site] = why
            how = "has stopped answering" if site in watched.seen else "is not answering"
            yield f"{site} {how} ({status.replace('_', ' ')}). Its figures are unknown, not 0. {why}".rstrip()


def _abridgement(watched: Watched, entry: PastRun) -> Iterator[str]:
    for site in entry.answered:
        if site in entry.abridged and site not in watched.abridged:
            watched.abridged.append(site)
            yield f"{site}: only the count is repeated, with noise, until its steward approves this schedule."
        elif site not in entry.abridged and site in watched.abridged:
            watched.abridged.remove(site)
            yield f"{site} answers the whole study again."


def _staleness(watched: Watched, entry: PastRun) -> Iterator[str]:
    """Alerts when a site's data stop being refreshed, since its unchanged count would pass for no news."""
    for site in entry.answered:
        if site in entry.stale and site not in watched.stale:
            watched.stale.append(site)
            yield f"{site}: its data end on {entry.stale[site]}, so its count stands still until they are refreshed."
        elif site not in entry.stale and site in watched.stale:
            watched.stale.remove(site)
            yield f"{site} has fresh data again."


def _passed(watched: Watched, entry: PastRun, measure: Measure, target: int) -> Iterator[str]:
    """Alerts when a total crosses its target. A missing site cannot undo reaching it, but could fake a fall."""
    total, key = measure.figures.get(POOLED), f"{measure.name} {target}"
    if not total or not (ends := total.ends):
        return
    noise = _reach(entry) * total.sd
    where = f"{total.text} {measure.name} at {len(entry.answered)} of {len(entry.statuses)} sites"
    if ends[0] - noise >= target:
        if key not in watched.reached:
            how = "may be within reach" if measure.is_upper_bound else "is reached"
            yield f"The target of {target:,} {how}: {where}."
        watched.reached[key] = entry.answered
    elif ends[1] + noise < target and key in watched.reached:
        needed = {*watched.reached[key], *(site for site in entry.statuses if site in watched.seen)}
        if needed <= set(entry.answered):
            del watched.reached[key]
            yield f"The total is below the target of {target:,} again: {where}."
