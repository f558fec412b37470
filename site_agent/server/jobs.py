"""Studies in progress and their results, each visible to its requester alone. They are kept in memory."""

import hashlib
import json
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any

import anyio
from anyio.abc import TaskGroup

from site_agent.server.workers import Outcome, WorkerLost
from specs.limits import MAX_BYTES
from specs.messages import Problem, StudyReply

_CRASHED = Problem(
    code="crashed",
    message="The site's worker stopped during the study.",
    suggestion="Ask again. If it recurs, tell the site's staff.",
)
_CANCELLED = Problem(
    code="cancelled", message="The study was cancelled.", suggestion="Ask again with a new request id."
)


class Rejected(Exception):
    """A call that is not carried out, in words that may leave the site."""

    def __init__(self, code: str, message: str, suggestion: str) -> None:
        super().__init__(message)
        self.problem = Problem(code=code, message=message, suggestion=suggestion)


@dataclass(frozen=True)
class JobLimits:
    open_per_requester: int = 32
    kept: int = 1000  # results; the oldest go first
    kept_bytes: int = 256 * 2**20
    kept_seconds: float = 3600


@dataclass
class Job:
    id: str
    digest: bytes
    outcome: Outcome
    ended: anyio.Event = field(default_factory=anyio.Event)
    scope: anyio.CancelScope = field(default_factory=anyio.CancelScope)

    async def wait(self, seconds: float) -> Outcome:
        with anyio.move_on_after(seconds):
            await self.ended.wait()
        return self.outcome

    async def cancel(self) -> Outcome:
        self.scope.cancel()
        await self.ended.wait()
        return self.outcome


Key = tuple[str, str]  # the requester, and their request id


class Jobs:
    def __init__(
        self,
        answer: Callable[[object, str, str], Awaitable[Outcome]],
        tasks: TaskGroup,
        limits: JobLimits = JobLimits(),
    ) -> None:
        self._answer = answer
        self._tasks = tasks
        self._limits = limits
        self._open: dict[Key, Job] = {}
        self._ended: dict[Key, tuple[float, Job]] = {}  # in the order in which they ended

    def submit(self, requester: str, request_id: str, spec: dict[str, Any]) -> Job:
        text = json.dumps(spec, sort_keys=True, separators=(",", ":"))
        if len(text) > MAX_BYTES:
            raise Rejected("too_large", f"The spec is larger than {MAX_BYTES // 2**20} MB.", "Split the study.")
        key, digest = (requester, request_id), hashlib.sha256(text.encode()).digest()
        if job := self._lookup(key):
            if job.digest != digest:
                raise Rejected("request_id_reused", "This request id belongs to another spec.", "Use a new one.")
            return job
        if sum(owner == requester for owner, _ in self._open) >= self._limits.open_per_requester:
            raise Rejected("busy", "Too many of your studies are waiting here.", "Ask again when some have ended.")
        job = self._open[key] = Job(request_id, digest, (StudyReply(study_id=request_id, status="running"), None))
        self._tasks.start_soon(self._run, job, requester, spec)
        return job

    def find(self, requester: str, study_id: str) -> Job:
        if job := self._lookup((requester, study_id)):
            return job
        raise Rejected(
            "unknown_study", "The site has no such study of yours: it may have expired or restarted.", "Ask again."
        )

    def _lookup(self, key: Key) -> Job | None:
        self._expire()
        return self._ended[key][1] if key in self._ended else self._open.get(key)

    async def _run(self, job: Job, requester: str, spec: object) -> None:
        outcome = _failed(job, _CANCELLED)
        with job.scope:
            try:
                outcome = await self._answer(spec, requester, job.id)
            except WorkerLost:
                outcome = _failed(job, _CRASHED)
        job.outcome = outcome
        job.ended.set()
        self._ended[requester, job.id] = anyio.current_time(), self._open.pop((requester, job.id))
        self._expire()

    def _expire(self) -> None:
        size = sum(len(job.outcome[1] or b"") for _, job in self._ended.values())
        while self._ended:
            key, (ended_at, job) = next(iter(self._ended.items()))
            fresh = anyio.current_time() - ended_at < self._limits.kept_seconds
            if fresh and len(self._ended) <= self._limits.kept and size <= self._limits.kept_bytes:
                return
            size -= len(job.outcome[1] or b"")
            del self._ended[key]


def _failed(job: Job, problem: Problem) -> Outcome:
    return StudyReply(study_id=job.id, status="failed", error=problem), None
