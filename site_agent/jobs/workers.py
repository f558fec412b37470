"""Warm worker processes. A crash or a cancellation costs one of them, and the one task that it had."""

import io
import logging
import pickle
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self, cast

import anyio

from site_agent.jobs.worker import STOPPING_SECONDS, remove_spill
from specs.errors import FedError

if TYPE_CHECKING:
    from site_agent.config import Limits
    from specs.language.model import ConceptSet
    from specs.protocol.messages import CodesInUse, Concept, Family, Precision, SiteDescription, StudyReply
    from specs.protocol.tools import Failure, ReadCatalogue

STUDIES_AT_ONCE = 2
TASKS_IN_A_LIFE = 400  # a worker's native memory creeps up by about 10 kB a study

_LOOK_SECONDS = 0.5  # between looks at a study's time and memory
_BESIDE_THE_ENGINE = 0.75e9  # bytes for Python and its libraries, which the engine's own limit does not count

# The reply, the bytes from the gate and, if these must wait for the steward, the rules that they were made under.
Outcome = tuple["StudyReply", bytes | None, str | None]

log = logging.getLogger(__name__)


class WorkerLost(Exception):
    """The worker ended without a reply. Why is told to the site's staff only."""


class OverLimit(Exception):
    def __init__(self, code: Literal["timed_out", "out_of_memory"]) -> None:
        self.code = code


class _Worker:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._ready = False
        self._on_a_server = True  # until it says that its queries run within it
        self.tasks = 0
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "site_agent.jobs.worker", str(folder)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,  # Ctrl-C is for the server, which then stops its workers
        )

    def wait_until_ready(self) -> FedError | None:
        """Gives, once, the reason why the site could not be opened. Each task tries again."""
        if self._ready:
            return None
        opened = self._receive()
        self._ready, self._on_a_server = True, opened is not False
        return opened if isinstance(opened, FedError) else None

    def perform(self, task: tuple[object, ...]) -> Any:
        assert self.process.stdin
        self.tasks += 1
        self.wait_until_ready()
        pickle.dump(task, self.process.stdin)
        self.process.stdin.flush()
        return self._receive()

    def stop(self, busy: bool = False) -> None:
        """A busy one is given time to stop its query in the warehouse, which it does when its stdin closes."""
        if busy and self._on_a_server:
            assert isinstance(self.process.stdin, io.BufferedWriter)
            self.process.stdin.raw.close()  # the buffer's lock may be held by a thread that is still writing
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(STOPPING_SECONDS)
        self.process.kill()
        self.process.wait()
        for pipe in filter(None, (self.process.stdin, self.process.stdout)):
            with suppress(OSError):
                pipe.close()
        remove_spill(self._folder, self.process.pid)

    def _receive(self) -> Any:
        assert self.process.stdout
        try:
            return pickle.load(self.process.stdout)
        except (EOFError, pickle.UnpicklingError):
            raise FedError(f"A worker process ended with status {self.process.wait()}.") from None


class Workers:
    """The first worker starts at once, and others when tasks overlap."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._idle = [_Worker(folder)]
        self._studies = anyio.Semaphore(STUDIES_AT_ONCE)
        self._lookups = anyio.Semaphore(1)  # they never queue behind a study

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for worker in self._idle:  # a busy one was stopped when its task was cancelled
            worker.stop()

    def wait_until_ready(self) -> None:
        """Raises FedError if the site cannot be opened."""
        if error := self._idle[0].wait_until_ready():
            raise error

    async def describe(self, requester: str | None = None) -> "SiteDescription":
        return cast("SiteDescription", await self._perform(self._lookups, "describe", requester))

    async def search(self, text: str, domains: list[str], limit: int) -> "list[Concept]":
        return cast("list[Concept]", await self._perform(self._lookups, "search", text, domains, limit))

    async def expand(self, concepts: "ConceptSet", ids: list[int], limit: int) -> "Family":
        return cast("Family", await self._perform(self._lookups, "expand", concepts, ids, limit))

    async def read_catalogue(self, requester: str, call: "ReadCatalogue") -> "CodesInUse | Failure":
        return cast("CodesInUse | Failure", await self._perform(self._lookups, "catalogue", requester, call))

    async def check(
        self, spec: str, requester: str, precision: "Precision | None", approved: bool, limits: "Limits"
    ) -> "StudyReply":
        task = "check", spec, requester, precision, approved
        return cast("StudyReply", await self._perform(self._lookups, *task, limits=limits))

    async def answer(
        self, spec: str, requester: str, study_id: str, approved: bool, precision: "Precision | None", limits: "Limits"
    ) -> Outcome:
        task = "answer", spec, requester, study_id, approved, precision
        return cast(Outcome, await self._perform(self._studies, *task, limits=limits))

    async def _perform(self, turn: anyio.Semaphore, *task: object, limits: "Limits | None" = None) -> Any:
        """Raises FedError if the site cannot be opened."""
        async with turn:
            try:
                reply = await self._lend(self._take(), task, limits)
            except Exception as error:
                log.error("The task '%s' was lost: %r", task[0], error)
                raise WorkerLost from None
        if isinstance(reply, FedError | OverLimit):
            raise reply
        return reply

    async def _lend(self, worker: _Worker, task: tuple[object, ...], limits: "Limits | None") -> Any:
        """Stopping the worker is what stops its query: no engine can ignore that."""
        replies: list[object] = []

        async def watch(limits: "Limits") -> None:
            replies.append(await _passed_limit(worker.process.pid, limits))
            race.cancel_scope.cancel()

        finished = False
        try:
            async with anyio.create_task_group() as race:
                if limits:
                    race.start_soon(watch, limits)
                replies.insert(0, await anyio.to_thread.run_sync(worker.perform, task, abandon_on_cancel=True))
                finished = True
                race.cancel_scope.cancel()
        finally:
            if finished and worker.tasks < TASKS_IN_A_LIFE:
                self._idle.append(worker)
            else:
                with anyio.CancelScope(shield=True):
                    await anyio.to_thread.run_sync(worker.stop, not finished)
        return replies[0]

    def _take(self) -> _Worker:
        while self._idle:
            if (worker := self._idle.pop()).process.poll() is None:
                return worker
            worker.stop()
        return _Worker(self.folder)


async def _passed_limit(pid: int, limits: "Limits") -> OverLimit:
    deadline = anyio.current_time() + limits.seconds
    while True:
        await anyio.sleep_until(min(deadline, anyio.current_time() + _LOOK_SECONDS))
        if anyio.current_time() >= deadline:
            return OverLimit("timed_out")
        import psutil  # a quick study never needs it

        with suppress(psutil.Error):
            if psutil.Process(pid).memory_info().rss > limits.memory_gb * 1.25e9 + _BESIDE_THE_ENGINE:
                return OverLimit("out_of_memory")
