"""A federation in one process: the real hub and the real MCP tools of real sites, connected in memory.

While `in_one_process` holds, a site whose command is `python -P -m site_agent serve FOLDER --stdio` is served here
instead. No worker process runs its studies, so limits on time and memory do not apply, and nothing can crash.
"""

import os
import pickle
import threading
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path
from unittest.mock import patch

import anyio
from mcp.shared.memory import create_client_server_memory_streams

from fedcli.network import connection
from fedcli.network.local import LocalRoute
from site_agent.jobs import worker
from site_agent.jobs.current import CurrentSite
from site_agent.jobs.queue import Jobs
from site_agent.jobs.workers import Workers
from site_agent.server import tools
from specs.errors import FedError
from tests.network import SITE_AGENT

_MOST_WARM = 6

_warm: dict[Path, CurrentSite] = {}  # the least recently asked comes first
_one_task_at_a_time = threading.Lock()


def _perform(folder, *task):
    """Does a worker's task. A site stays open for the next test, unless it would hold a connection to a warehouse."""
    with _one_task_at_a_time:
        _warm[folder] = current = _warm.pop(folder, None) or CurrentSite(folder)
        if len(_warm) > _MOST_WARM:
            _warm.pop(next(iter(_warm))).close()
        return pickle.loads(pickle.dumps(worker._attempt(current, *task)))


def _close(folder):
    with _one_task_at_a_time:
        if current := _warm.pop(folder, None):
            current.close()


class _WorkersHere(Workers):
    def __init__(self, folder):
        self.folder, self._studies, self._lookups = folder, None, None

    async def _perform(self, turn, *task, limits=None):
        reply = await anyio.to_thread.run_sync(_perform, self.folder, *task)
        if isinstance(reply, FedError):
            raise reply
        return reply


class _JobsHere(Jobs):
    def _next(self):
        """Agents know each other by process id, so one here would take another's study for a dead agent's."""
        job = super()._next()
        return None if job and (job.state, job.agent) == ("running", str(os.getpid())) else job


@asynccontextmanager
async def _connected(server):
    """The streams on which a client reaches an MCP server."""
    async with create_client_server_memory_streams() as (ours, theirs), anyio.create_task_group() as tasks:
        tasks.start_soon(server.run, *theirs, server.create_initialization_options())
        yield ours
        tasks.cancel_scope.cancel()


class _RouteInMemory(LocalRoute):
    @asynccontextmanager
    async def open(self):
        folder = self._served()
        on_a_server = folder and await anyio.to_thread.run_sync(_perform, folder, "open")
        # The real command says why a site cannot be opened.
        real = folder is None or isinstance(on_a_server, FedError)
        try:
            async with super().open() if real else _connected(tools.build_server(_WorkersHere(folder))) as streams:
                yield streams
        finally:
            if on_a_server:
                _close(folder)

    def _served(self):
        match self._site.command:
            case [*program, "serve", folder, "--stdio"] if program == SITE_AGENT:
                return Path(os.path.realpath(self._site.folder / folder))
        return None


@contextmanager
def in_one_process(holds=True):
    """With `holds` false, local sites are started as real processes again."""
    with (
        patch.object(connection, "LocalRoute", _RouteInMemory if holds else LocalRoute),
        patch.object(tools, "Jobs", _JobsHere),
    ):
        yield
