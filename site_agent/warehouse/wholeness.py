"""Whether a live warehouse shows the agent all of its rows."""

from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from site_agent.warehouse.catalog import Catalog
from site_agent.warehouse.cdm import VOCABULARY_TABLES
from site_agent.warehouse.doubts import ACCEPT, Doubt, has_shrunk, is_accepted
from site_agent.warehouse.drivers import State
from site_agent.warehouse.facts import ask
from site_agent.warehouse.pulse import Pulse
from site_agent.warehouse.remote import Remote
from specs.errors import InvalidInput
from specs.language.omop import STUDIED
from specs.support.files import write_whole

SIZES_FILE = "sizes.json"  # the most rows that each table has had since the last refresh, for all the site's processes


@dataclass(frozen=True)
class Incomplete:
    """Why no study is answered, in words that may leave the site."""

    status: Literal["failed", "cannot_answer"]
    code: str
    message: str
    suggestion: str
    for_staff: str  # the same with its counts and names, which stay at the site
    mend: str


class Size(BaseModel):
    most: int
    rows: int  # at the last count
    mark: str | None = None  # the server's, just before it


class Sizes(BaseModel):
    imports: int  # of the catalog that they started from
    tables: dict[str, Size] = {}


def read_sizes(folder: Path, catalog: Catalog) -> dict[str, Size]:
    with suppress(OSError, ValidationError):  # the catalog's counts are then the most that is known
        sizes = Sizes.model_validate_json((folder / SIZES_FILE).read_bytes())
        if sizes.imports == catalog.imports:
            return sizes.tables
    return {}


class Watch:
    """Remembers what earlier looks at a warehouse found: in this process, and in the site's `folder` if it has one."""

    def __init__(self, folder: Path | None, catalog: Catalog) -> None:
        self._folder, self._catalog = folder, catalog
        self._sizes: dict[str, Size] = {}
        self._at_start: dict[str, tuple[int, State]] = {}  # of the study that is running

    def incomplete(self, remote: Remote, pulse: Pulse, look_again: bool = False) -> Incomplete | None:
        """Asked before a study, and again after it. While any table is short, others may be half loaded."""
        states, sizes, stamps = states_of(remote), self._sizes, self._catalog.stamps
        if doubts := [one for state in states.values() for one in state.doubts if not is_accepted(one, stamps)]:
            return _doubted(doubts, lasting=any(state.filters for state in states.values()))
        studied = {name: state for name, state in states.items() if name in STUDIED}
        self._count(remote, studied)
        now = {name: (sizes[name].rows, state) for name, state in studied.items()}
        if not look_again:
            self._at_start = now
        if short := {name: one for name, one in sizes.items() if has_shrunk(one.most, one.rows)}:
            counts = "; ".join(f"{name} had {one.most:,} rows, and has {one.rows:,}" for name, one in short.items())
            return _reloading(f"{', '.join(short)} had more rows than now", counts)
        if emptied := [name for name, one in sizes.items() if one.most and name not in pulse.filled]:
            return _reloading(f"{', '.join(emptied)} had no rows a moment ago")
        if moved := [name for name, was in self._at_start.items() if _was_reloaded(was, now[name], sizes[name].most)]:
            return _reloading(f"{', '.join(moved)} changed much while the study ran")
        return None

    def _count(self, remote: Remote, states: dict[str, State]) -> None:
        """Counts the rows of the tables that may have changed since any of the site's processes counted them."""
        sizes, folder, catalog = self._sizes, self._folder, self._catalog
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
            with suppress(InvalidInput):  # the process still remembers them
                write_whole(folder / SIZES_FILE, Sizes(imports=catalog.imports, tables=sizes).model_dump_json())


def states_of(remote: Remote) -> dict[str, State]:
    """What the server tells of each table that an answer can rest on."""
    paths = {name: one.path for name, one in remote.layout.items() if name in (*STUDIED, *VOCABULARY_TABLES)}
    with remote.driver.guarded():
        return remote.driver.states(paths)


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
