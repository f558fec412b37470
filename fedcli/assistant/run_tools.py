"""The tools with which an assistant runs studies. Their docstrings are what it reads.

A client gives up on a call after about a minute, so a study runs in a thread of its own, and a call only waits for it.
"""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from typing import Annotated, Any

from pydantic import Field

from fedcli.assistant.replies import as_json, bounded
from fedcli.assistant.run_replies import FIRST_ROWS, rows_of, run_reply
from fedcli.assistant.tools import Tools, WrittenSpec
from fedcli.hub import Hub
from fedcli.reported import ReportedResult
from fedcli.running import pauses
from fedcli.runs.store import load_run
from specs.errors import InvalidInput
from specs.protocol.messages import Precision
from specs.support.listing import some

PAGE = 100  # rows
Seconds = Annotated[float, Field(ge=0, le=45)]


@dataclass
class _Asking:
    """One round of asking a run's sites."""

    before: ReportedResult
    after: Future[ReportedResult] = field(default_factory=Future)
    states: dict[str, str] = field(default_factory=dict)  # by site

    @property
    def run(self) -> ReportedResult:
        """As it stands now."""
        return self.after.result() if self.after.done() and not self.after.exception() else self.before


class RunTools:
    def __init__(self, hub: Hub, tools: Tools) -> None:
        self._hub = hub
        self._tools = tools
        self._rounds: dict[str, _Asking] = {}  # the latest of each run, by its id. Guarded by the tools' turn

    def offered(self) -> list[Callable[..., str]]:
        return [self.run_spec, self.resume_run, self.read_rows]

    def run_spec(self, spec: WrittenSpec, precise: bool = False, wait_seconds: Seconds = 5) -> str:
        """Runs a checked YAML spec at every site, and gives the pooled answer, its tables and warnings.

        If `state` is `running` or `held`, the study goes on: fetch it with resume_run.
        Counts have noise, and each new study spends the researcher's allowance. `precise` asks for rounded counts,
        which wait for each site's steward: set it only if the researcher asks. Quote `answer` as it stands, with its
        ±, the warnings and the run id.
        """
        precision: Precision = "precise" if precise else self._hub.precision
        with self._tools.turn:
            checked = self._tools.checked(spec)
            # A client that gave up sends its study again, and no steward should have to approve it twice.
            unfinished = (one.run for one in self._rounds.values() if not one.after.done() or one.run.held)
            same = (run for run in unfinished if (run.study, run.origin.precision) == (checked.study, precision))
            asking = self._ask(next(same, None) or self._hub.begin(checked, precision))
        wait([asking.after], wait_seconds)
        return as_json(**self._reply(asking))

    def resume_run(self, run_id: str = "", wait_seconds: Seconds = 30) -> str:
        """Waits for a run, asks again the sites that hold it or gave no answer, and replies as run_spec does.

        It spends nothing more. Without `run_id` it is the latest run, as after a call that was cancelled.
        A steward may take days: while the run stays `held`, tell the researcher its id, and stop asking.
        """
        deadline = time.monotonic() + wait_seconds
        with self._tools.turn:
            run = self._named(run_id)
            others = {} if run_id else {key: one.run.study.title or "" for key, one in self._rounds.items()}
        for pause in pauses():
            with self._tools.turn:
                asking = self._ask(run)
            wait([asking.after], max(deadline - time.monotonic(), 0))
            if not (run := asking.run).held or time.monotonic() + pause >= deadline:
                break
            time.sleep(pause)
        others.pop(run.run_id, None)
        return as_json(**self._reply(asking), **({"earlier_runs": bounded(others)} if others else {}))

    def read_rows(self, run_id: str, site: str = "", measure: str = "", start: Annotated[int, Field(ge=0)] = 0) -> str:
        """A run's rows of numbers, 100 at a time, with each site's own strata and every point of a curve.

        `site` is a site's name or `pooled`, and `measure` is as in a row. It asks no site.
        """
        with self._tools.turn:
            run = self._named(run_id)
        if not (rows := rows_of(run)):
            raise InvalidInput(f"Run {run.run_id} has no rows.", "resume_run waits for it, or says why.")
        for key, wanted in {"site": site, "measure": measure}.items():
            if wanted and wanted not in (held := dict.fromkeys(row[key] for row in rows)):
                raise InvalidInput(f"No row has the {key} '{bounded(wanted)}'.", f"Choose from {some(held, 40)}.")
            rows = [row for row in rows if wanted in ("", row[key])]
        page = {"rows": rows[start : start + PAGE], "next_start": start + PAGE if rows[start + PAGE :] else None}
        return as_json(run_id=run.run_id, total=len(rows), **bounded(page))

    def _named(self, run_id: str) -> ReportedResult:
        """A run of this session, or a kept one of the same sites: an assistant is given no others."""
        if asking := self._rounds.get(run_id or next(reversed(self._rounds), "")):
            return asking.run
        try:
            run = load_run(run_id)
        except InvalidInput:
            run = None
        if not run or run.run_id != run_id or not self._hub.has_sites_of(run):
            mend = f"This session's runs are {some(reversed(self._rounds), 10)}." if self._rounds else ""
            named = f"no run '{bounded(run_id)}' of these sites" if run_id else "no run in this session"
            raise InvalidInput(f"There is {named}.", mend or "Give the whole `run_id` that run_spec gave.")
        return run

    def _ask(self, run: ReportedResult) -> _Asking:
        """The round that is under way, or else a new one. With no site left to ask, that ends at once."""
        if earlier := self._rounds.get(run.run_id):
            if not earlier.after.done():
                return earlier
            run = earlier.run
        asking = self._rounds[run.run_id] = _Asking(run, states={one.name: one.status for one in run.answers})
        if not (sites := run.worth_asking):
            asking.after.set_result(run)
            return asking
        self._hub.site_names()  # connects, while it is this caller's turn
        asking.states |= dict.fromkeys(sites, "connecting")

        def ask() -> None:
            try:
                asking.after.set_result(self._hub.resume(run, asking.states.__setitem__, sites))
            except BaseException as error:
                asking.after.set_exception(error)

        threading.Thread(target=ask, daemon=True).start()  # the server may end first, since the run is kept
        return asking

    def _reply(self, asking: _Asking) -> dict[str, Any]:
        if not asking.after.done():
            sites = [{"name": name, "status": state} for name, state in asking.states.items()]
            mend = "There is no answer yet. resume_run waits for it, and other tools work meanwhile."
            return {"run_id": asking.before.run_id, "state": "running", "sites": bounded(sites), "next": mend}
        run = asking.after.result()
        with self._tools.turn:
            self._tools.saw(run)
        reply = {"run_id": run.run_id, "state": "held" if run.held else "ended"} | run_reply(run)
        if run.outstanding:
            reply["next"] = f"resume_run asks {some(run.outstanding, 10)} again, and pools what they then say."
        if (more := len(run.estimates) - FIRST_ROWS) > 0:
            reply["more"] = f"read_rows has {more:,} more rows."
        return reply
