"""Whether a live warehouse shows the agent all of its rows."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from site_agent.warehouse.catalog import Catalog
from site_agent.warehouse.cdm import VOCABULARY_TABLES
from site_agent.warehouse.doubts import ACCEPT, Doubt, has_shrunk, is_accepted
from site_agent.warehouse.drivers import State
from site_agent.warehouse.facts import ask
from site_agent.warehouse.pulse import Pulse
from site_agent.warehouse.remote import Remote
from site_agent.warehouse.sizes import Size, read_sizes, write_sizes
from specs.language.omop import STUDIED


@dataclass(frozen=True)
class Incomplete:
    """Why no study is answered, in words that may leave the site."""

    status: Literal["failed", "cannot_answer"]
    code: str
    message: str
    suggestion: str
    for_staff: str  # the same with its counts and names, which stay at the site
    mend: str


@dataclass
class Seen:
    """What earlier looks at a warehouse found."""

    sizes: dict[str, Size] = field(default_factory=dict)
    at_start: dict[str, tuple[int, State]] = field(default_factory=dict)  # of the study that is running


def incomplete(
    remote: Remote, catalog: Catalog, pulse: Pulse, seen: Seen, look_again: bool, folder: Path | None = None
) -> Incomplete | None:
    """Asked before a study, and again after it. Every table counts: while one is short, others may be half loaded.

    With the site's `folder`, what the tables have grown to is remembered beyond this process.
    """
    states = states_of(remote)
    if doubts := [one for state in states.values() for one in state.doubts if not is_accepted(one, catalog.stamps)]:
        return _doubted(doubts, lasting=any(state.filters for state in states.values()))
    studied = {name: state for name, state in states.items() if name in STUDIED}
    _count(remote, catalog, seen.sizes, studied, folder)
    now = {name: (seen.sizes[name].rows, state) for name, state in studied.items()}
    if not look_again:
        seen.at_start = now
    if short := {name: one for name, one in seen.sizes.items() if has_shrunk(one.most, one.rows)}:
        counts = "; ".join(f"{name} had {one.most:,} rows, and has {one.rows:,}" for name, one in short.items())
        return _reloading(f"{', '.join(short)} had more rows than now", counts)
    if emptied := [name for name, one in seen.sizes.items() if one.most and name not in pulse.filled]:
        return _reloading(f"{', '.join(emptied)} had no rows a moment ago")
    if moved := [name for name, was in seen.at_start.items() if _was_reloaded(was, now[name], seen.sizes[name].most)]:
        return _reloading(f"{', '.join(moved)} changed much while the study ran")
    return None


def states_of(remote: Remote) -> dict[str, State]:
    """What the server tells of each table that an answer can rest on."""
    paths = {name: one.path for name, one in remote.layout.items() if name in (*STUDIED, *VOCABULARY_TABLES)}
    with remote.driver.guarded():
        return remote.driver.states(paths)


def _count(
    remote: Remote, catalog: Catalog, sizes: dict[str, Size], states: dict[str, State], folder: Path | None
) -> None:
    """Counts the rows of the tables that may have changed since any of the site's processes counted them."""
    shared = read_sizes(folder, catalog) if folder else {}
    for name, state in states.items():
        known = [one[name] for one in (sizes, shared) if name in one]
        most = max([catalog.rows[name], *(one.most for one in known)])
        same = next((one for one in known if state.mark and one.mark == state.mark), None)
        sizes[name] = Size(most=most, rows=same.rows, mark=same.mark) if same else Size(most=most, rows=0)
    stale = {name: ("COUNT(*)", name) for name in states if not sizes[name].mark}
    for name, found in ask(remote.fetch, stale, recurring=True).items():
        rows = int(found or 0)
        sizes[name] = Size(most=max(rows, sizes[name].most), rows=rows, mark=states[name].mark)
    if folder and sizes != shared:
        write_sizes(folder, catalog, sizes)


def _was_reloaded(start: tuple[int, State], end: tuple[int, State], most: int) -> bool:
    """A load can begin and end within a long study, or be near its end when the study begins."""
    (before, was), (after, now) = start, end
    replaced = was.storage != now.storage or has_shrunk(before, max(0, before - (now.deleted - was.deleted)))
    return replaced or has_shrunk(after, before) or before < after < most


def _reloading(sign: str, counts: str | None = None) -> Incomplete:
    seems = "The site's warehouse seems to be reloading"
    return Incomplete(
        "failed",
        "reloading",
        f"{seems}: {sign}.",
        "Ask again later with `fed resume`, or tell the site's staff.",
        f"{seems}: {counts or sign}.",
        "Load them.",
    )


def _doubted(doubts: list[Doubt], lasting: bool) -> Incomplete:
    """A policy stays until somebody acts. A folder that lacks a part is most likely being written."""
    subjects, for_staff = "; ".join(one.subject for one in doubts), " ".join(one.fault for one in doubts)
    mend = " ".join(dict.fromkeys(one.mend for one in doubts))
    if not lasting:
        return replace(_reloading(subjects), for_staff=for_staff, mend=mend)
    return Incomplete(
        "cannot_answer",
        "unavailable",
        f"The site may see only some of its records: {subjects}.",
        f"Ask its staff to let the agent read every row, or to confirm with `site-agent refresh {ACCEPT}` that this "
        "is meant.",
        for_staff,
        mend,
    )
