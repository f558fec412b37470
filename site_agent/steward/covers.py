"""Which later runs of a schedule one approval covers. The hub only names the schedule: all else is checked here.

A site is sent days, and never `today-1y`, so it cannot see which dates were relative. It asks instead whether the dates
have moved as relative ones would, and in such a way that no window has closed in on a day.
"""

import datetime
import hashlib
import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

from site_agent.config import SiteConfig
from site_agent.steward.audit import AuditLog
from site_agent.steward.ledger import Cover, Job, Ledger
from site_agent.version import VERSION
from specs.errors import InvalidInput
from specs.language.load import parse
from specs.language.model import Facts, Node, Period, Study, walk
from specs.language.model.base import MayBeRelative, fields_marked, rewrite
from specs.language.resolution import is_resolved
from specs.language.structure import required
from specs.protocol.messages import Precision

_NOT_COMPARED = ("daily_quota", "allowance", "review")  # rules that have no say in what an answer holds
_SHORTEST_MONTH = 28
_UNEVEN_MONTHS = 4  # so many months last up to 4 days more at one time of the year than at another
_TIME_ZONES = 1  # the hub's day is not always the site's


@dataclass(frozen=True)
class Run:
    """A run of a schedule, as it reached the site."""

    spec: dict[str, Any]
    precision: Precision | None
    day: datetime.date

    @classmethod
    def of(cls, job: Job, ledger: Ledger) -> "Run":
        """For one that waits."""
        return cls(json.loads(ledger.contents(job).spec or "{}"), job.precision, utc_day(job.changed))


def digest_of(spec: dict[str, Any]) -> str:
    # Within a section the order matters: names refer only to earlier names, and a person is in their first group.
    return hashlib.sha256(json.dumps(sorted(spec.items())).encode()).hexdigest()


def utc_day(seconds: float | None = None) -> datetime.date:
    """Today, or the day of a time in seconds since 1970."""
    when = datetime.datetime.fromtimestamp(seconds, datetime.UTC) if seconds else datetime.datetime.now(datetime.UTC)
    return when.date()


def changed_rules(then: Mapping[str, Any], config: SiteConfig, requester: str) -> str | None:
    """The names of those that have changed since. A rule that the site's version lacked then is passed over."""
    now = config.rules_of(requester)
    return " and ".join(key for key in now if key not in _NOT_COMPARED and now[key] != then.get(key, now[key])) or None


def approve_if_covered(ledger: Ledger, job: Job, run: Run, config: SiteConfig) -> bool:
    """Lets a study run if its schedule's approval covers it. It is called within the ledger's transaction."""
    cover = ledger.cover_of(job.requester, job.schedule)
    if not cover or why_uncovered(cover, run, config):
        return False
    ledger.keep_cover(replace(cover, last_day=max(run.day, cover.last_day), last_digest=job.digest))
    ledger.move(job, "queued", approved=1, agent=job.agent if job.state == "queued" else None, reply=None)
    facts = {"requester": job.requester, "study_id": job.id, "by": cover.steward, "agent_version": VERSION}
    AuditLog(ledger.path.parent).write("approved", **facts, schedule=cover.schedule, covered_by=cover.number)
    return True


def why_uncovered(cover: Cover, run: Run, config: SiteConfig) -> str | None:
    """For the steward. None if the approval covers the run."""
    if run.day > cover.until:
        return f"it ended on {cover.until}"
    if (run.precision or "precise") != (cover.precision or "precise"):
        return "this run asks for another precision"
    if changed := changed_rules(json.loads(cover.rules), config, cover.requester):
        return f"{changed} changed in site.toml"
    try:
        approved, asked = parse(json.loads(cover.spec)), parse(run.spec)
    except InvalidInput:
        return "this run's spec is invalid"
    if not is_resolved(asked) or _without_dates(approved) != _without_dates(asked):
        return "the spec has changed in more than its dates"
    if not _moved_with_the_calendar(approved, asked, cover.first_day, run.day):
        return "the dates have not moved together with the calendar"
    if run.day <= cover.last_day and digest_of(run.spec) != cover.last_digest:
        return "it has covered another run that day"
    return None


def _without_dates(study: Study) -> str:
    """As text, in which the order of sections counts. Only the dates that could have been relative are left out."""

    def undated(node: Node) -> Node:
        dates = (key for key, _ in fields_marked(type(node), MayBeRelative))
        return node.replace(**{key: "today" for key in dates if isinstance(getattr(node, key), datetime.date)})

    return json.dumps(rewrite(study, undated).as_data())


def _dates(study: Study) -> Iterator[tuple[datetime.date, bool]]:
    """Each date, and whether it is a start: of a period, or of the cohort's entries."""
    of_entries = [line.date for line in required(study.cohort.where) if isinstance(line, Facts)]
    for node in walk(study):
        starts = ("from_",) if isinstance(node, Period) else ("ge", "gt") * any(node is one for one in of_entries)
        yield from ((value, key in starts) for key, value in node if isinstance(value, datetime.date))


def _moved_with_the_calendar(approved: Study, asked: Study, then: datetime.date, now: datetime.date) -> bool:
    """All dates move on together, and no further than the calendar has.

    Only a start may stay, as in "from 2020 until today", since that widens its window. Any other date that stayed could
    be the far side of a window which a moving date, or so many days before one, is closing. Dates from
    `data_end` stay until the data change, so beside them only `as_of` may move.
    """
    pairs = zip(_dates(approved), _dates(asked), strict=True)
    moves = {(old, (new - old).days) for (old, is_start), (new, _) in pairs if not (is_start and new == old)}
    if asked.as_of and list(_dates(approved.replace(as_of=None))) != list(_dates(asked.replace(as_of=None))):
        return False
    if not all(0 <= move <= (now - then).days + _TIME_ZONES + _leeway(old, then) for old, move in moves):
        return False
    return all(abs(x - y) <= _leeway(one, other) for (one, x), (other, y) in combinations(moves, 2))


def _leeway(one: datetime.date, other: datetime.date) -> int:
    """By how much the days between two relative dates can change. Within a month, they were counted in days."""
    return _UNEVEN_MONTHS if abs((one - other).days) >= _SHORTEST_MONTH else 0
