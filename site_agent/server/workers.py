"""Warm worker processes. A crash or a cancellation costs one of them, and the one task that it had."""

import logging
import pickle
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import anyio

from specs.errors import FedError

if TYPE_CHECKING:
    from specs.messages import Concept, SiteDescription, StudyReply

STUDIES_AT_ONCE = 2

Outcome = tuple["StudyReply", bytes | None]  # with the bytes that the gate released

log = logging.getLogger(__name__)


class WorkerLost(Exception):
    """The worker ended without a reply. Why is told to the site's staff only."""


class _Worker:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._ready = False
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "site_agent.server.worker", str(folder)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,  # Ctrl-C is for the server, which then stops its workers
        )

    def wait_until_ready(self) -> None:
        if not self._ready and (error := self._receive()):
            raise error
        self._ready = True

    def perform(self, task: tuple[object, ...]) -> Any:
        assert self.process.stdin
        self.wait_until_ready()
        pickle.dump(task, self.process.stdin)
        self.process.stdin.flush()
        return self._receive()

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()
        for pipe in filter(None, (self.process.stdin, self.process.stdout)):
            with suppress(OSError):
                pipe.close()
        # A killed engine leaves behind the patient rows that it had spilled.
        shutil.rmtree(self._folder / f".spill-{self.process.pid}", ignore_errors=True)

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
        self._idle[0].wait_until_ready()

    async def describe(self) -> "SiteDescription":
        description: SiteDescription = await self._perform(self._lookups, "describe")
        return description

    async def search(self, text: str, domains: list[str], limit: int) -> "list[Concept]":
        concepts: list[Concept] = await self._perform(self._lookups, "search", text, domains, limit)
        return concepts

    async def answer(self, spec: object, requester: str, study_id: str) -> Outcome:
        outcome: Outcome = await self._perform(self._studies, "answer", spec, requester, study_id)
        return outcome

    async def _perform(self, turn: anyio.Semaphore, *task: object) -> Any:
        async with turn:
            try:
                return await self._lend(self._take(), task)
            except Exception as error:
                log.error("The task '%s' was lost: %s", task[0], error)
                raise WorkerLost from None

    async def _lend(self, worker: _Worker, task: tuple[object, ...]) -> Any:
        try:
            reply = await anyio.to_thread.run_sync(worker.perform, task, abandon_on_cancel=True)
        except BaseException:
            worker.stop()
            raise
        self._idle.append(worker)
        return reply

    def _take(self) -> _Worker:
        while self._idle:
            if (worker := self._idle.pop()).process.poll() is None:
                return worker
            worker.stop()
        return _Worker(self.folder)
