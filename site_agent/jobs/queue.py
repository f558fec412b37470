"""Runs the ledger's studies in workers. Each is visible to its requester alone, and outlives any process."""

import json
import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

import anyio
from anyio.abc import TaskGroup

from site_agent.config import load_config
from site_agent.database import LedgerUnavailable
from site_agent.jobs.admission import admit, obstacle
from site_agent.jobs.presence import agents
from site_agent.jobs.workers import STUDIES_AT_ONCE, Outcome, OverLimit, WorkerLost, Workers
from site_agent.privacy.allowance import Allowances
from site_agent.steward.audit import AuditLog
from site_agent.steward.covers import Run, utc_day, why_uncovered
from site_agent.steward.ledger import Job, Ledger
from site_agent.steward.notices import UNRECORDED, failure, held
from specs.errors import FedError, Rejected
from specs.protocol.messages import StudyReply
from specs.protocol.tools import CheckStudy, SubmitStudy

MOST_CRASHES = 3  # a study may itself be what kills its worker
_LOOK_SECONDS = 0.5  # between looks at what the steward and other agents have done
_RETRY_SECONDS = 60

log = logging.getLogger(__name__)


@dataclass
class _Run:
    scope: anyio.CancelScope = field(default_factory=anyio.CancelScope)
    ended: anyio.Event = field(default_factory=anyio.Event)


class Jobs:
    def __init__(self, workers: Workers, tasks: TaskGroup) -> None:
        self._workers, self._tasks, self._folder = workers, tasks, workers.folder
        self._ledger, self._audit = Ledger(self._folder), AuditLog(self._folder)
        self._allowances = Allowances(self._folder)
        self._me = str(os.getpid())
        self._runs: dict[int, _Run] = {}
        self._stalled: dict[int, tuple[float, str]] = {}  # by a fault of the site: when to try again, and its code
        self._changed = anyio.Event()
        self._complaint = ""

    async def check(self, requester: str, call: CheckStudy) -> StudyReply:
        config, text = load_config(self._folder), json.dumps(call.spec, separators=(",", ":"))
        if rejected := obstacle(self._ledger, config, requester, len(text)):
            raise rejected
        cover = self._ledger.cover_of(requester, call.schedule)
        approved = bool(cover and not why_uncovered(cover, Run(call.spec, call.precision, utc_day()), config))
        try:
            return await self._workers.check(text, requester, call.precision, approved, config.limits)
        except OverLimit as over:
            return failure("check", over.code)

    def submit(self, requester: str, call: SubmitStudy) -> None:
        admit(self._ledger, load_config(self._folder), self._me, requester, call)
        self._stalled.pop(self._find(requester, call.request_id).number, None)
        self._start_waiting()

    async def wait(self, requester: str, study_id: str, seconds: float) -> tuple[StudyReply, bytes | None]:
        deadline = anyio.current_time() + seconds
        while (job := self._find(requester, study_id)).state in ("queued", "running"):
            if job.number in self._stalled:
                return failure(study_id, self._stalled[job.number][1]), None
            if (left := deadline - anyio.current_time()) <= 0:
                return StudyReply(study_id=study_id, status="running"), None
            with anyio.move_on_after(min(left, _LOOK_SECONDS)):
                await self._changed.wait()
        contents = self._ledger.contents(job)
        reply = StudyReply.model_validate_json(contents.reply or "")
        if job.state == "held_before_release":
            return held(study_id, job.state, reply.site), None
        return reply, contents.arrow

    async def cancel(self, requester: str, study_id: str) -> None:
        run = self._runs.get(self._find(requester, study_id).number)
        try:
            with self._ledger.transaction():
                if (job := self._find(requester, study_id)).state != "done":
                    self._fail(job, "cancelled")
        finally:
            if run:
                run.scope.cancel()
                await run.ended.wait()
        if self._find(requester, study_id).state == "done":  # or it was sent again meanwhile, and has reserved anew
            self._allowances.give_back(requester, study_id)

    async def tend(self) -> None:
        """Takes up what was approved or left behind, stops what was cancelled elsewhere, and drops old results."""
        while True:
            with self._complaining():
                running = {job.number for job in self._ledger.jobs("running") if job.agent == self._me}
                for number in self._runs.keys() - running:
                    self._runs[number].scope.cancel()
                self._stalled = {n: one for n, one in self._stalled.items() if one[0] > anyio.current_time()}
                self._start_waiting()
                self._ledger.expire(load_config(self._folder).limits.keep_days * 86400)
                self._complaint = ""
            await anyio.sleep(_LOOK_SECONDS)

    def _find(self, requester: str, study_id: str) -> Job:
        if job := self._ledger.find(requester, study_id):
            return job
        raise Rejected("unknown_study", "The site has no such study of yours: it may have expired.", "Ask again.")

    def _start_waiting(self) -> None:
        while len(self._runs) < STUDIES_AT_ONCE and not self._tasks.cancel_scope.cancel_called and self._next():
            with self._ledger.transaction():
                if not (job := self._next()):
                    return
                if job.state == "running":  # its agent died
                    self._crashed(job)
                    continue
                self._ledger.move(job, "running", agent=self._me)
            self._runs[job.number] = _Run()
            self._tasks.start_soon(self._run, job)

    def _next(self) -> Job | None:
        """The oldest that no living agent has, from a requester with nothing running if there is one."""
        jobs = self._ledger.jobs("queued", "running")
        others = {job.agent for job in jobs} - {self._me, None}
        alive = others and others & set(map(str, agents(self._folder)))
        busy = {job.requester for job in jobs if job.number in self._runs}
        taken = self._runs.keys() | self._stalled.keys()
        free = (job for job in jobs if job.agent not in alive and job.number not in taken)
        return min(free, key=lambda job: job.requester in busy, default=None)

    async def _run(self, job: Job) -> None:
        run = self._runs[job.number]
        try:
            with run.scope:
                await self._attempt(job)
        except (FedError, OSError) as error:
            log.error("Study %s will be tried again: %s", job.id, error)
            code = UNRECORDED if isinstance(error, LedgerUnavailable) else "not_ready"
            self._stalled[job.number] = anyio.current_time() + _RETRY_SECONDS, code
        finally:
            with suppress(FedError), self._still_mine(job) as mine:
                if mine:  # so it has no outcome, and waits for this agent or the next
                    self._ledger.move(job, "queued", agent=None)
            del self._runs[job.number]
            run.ended.set()
            self._changed.set()
            self._changed = anyio.Event()
        with self._complaining():
            self._start_waiting()

    async def _attempt(self, job: Job) -> None:
        limits, spec = load_config(self._folder).limits, self._ledger.contents(job).spec or ""
        outcome: Outcome | OverLimit | WorkerLost
        try:
            outcome = await self._workers.answer(spec, job.requester, job.id, bool(job.approved), job.precision, limits)
        except (OverLimit, WorkerLost) as stopped:
            outcome = stopped
        with self._still_mine(job) as mine:
            if not mine:
                return
            if isinstance(outcome, OverLimit):
                self._fail(job, outcome.code)
            elif isinstance(outcome, WorkerLost):
                self._crashed(job)
            else:
                self._keep(job, *outcome)

    def _keep(self, job: Job, reply: StudyReply, arrow: bytes | None, rules: str | None) -> None:
        """The worker has written the audit line."""
        if reply.error and reply.error.code == UNRECORDED:
            raise LedgerUnavailable("The audit log cannot be written.")
        if rules:
            self._ledger.move(job, "held_before_release", reply=reply.model_dump_json(), arrow=arrow, rules=rules)
        elif reply.status == "held":
            self._ledger.move(job, "held_before_run", reply=reply.model_dump_json())
        else:
            self._ledger.end(job, reply.status, reply.model_dump_json(), arrow)
        status = "held" if rules else reply.status
        said = "A study waits for the steward" if status == "held" else "A study ended"
        log.info(said, extra={"requester": job.requester, "study_id": job.id, "status": status})

    def _crashed(self, job: Job) -> None:
        if job.crashes + 1 >= MOST_CRASHES:
            self._fail(job, "crashed")
        else:
            self._ledger.move(job, "queued", agent=None, crashes=job.crashes + 1)
            self._audit.write("crashed", requester=job.requester, study_id=job.id, reason="It will run again.")

    def _fail(self, job: Job, code: str) -> None:
        if code != "cancelled" and self._allowances.is_reserved(job.requester, job.id):  # so it is in the noisy lane
            self._allowances.suspend(job.requester, job.id)
        reply = failure(job.id, code)
        self._ledger.end(job, "failed", reply.model_dump_json())
        told = reply.model_dump(mode="json", exclude_defaults=True)
        self._audit.write(code, requester=job.requester, study_id=job.id, reply=told)

    @contextmanager
    def _still_mine(self, job: Job) -> Iterator[bool]:
        with self._ledger.transaction():
            now = self._ledger.find(job.requester, job.id)
            yield now is not None and (now.number, now.state, now.agent) == (job.number, "running", self._me)

    @contextmanager
    def _complaining(self) -> Iterator[None]:
        """A fault that lasts is logged once."""
        try:
            yield
        except (FedError, OSError) as error:
            if self._complaint != str(error):
                log.error("No study can start: %s", error)
            self._complaint = str(error)
