"""One site's MCP session. Whatever goes wrong with it is raised as a SiteFailure."""

import logging
from contextlib import nullcontext
from dataclasses import dataclass, field
from typing import Any

import anyio
from anyio.abc import TaskGroup
from mcp import Client, ConnectionClosedError, MCPError
from mcp.types import CallToolResult
from pydantic import ValidationError

from fedcli.network.failures import SiteFailure, unusable
from fedcli.network.local import LocalRoute
from fedcli.network.remote import RemoteRoute
from fedcli.network.sites import RemoteSite, SiteEntry
from specs.protocol.tools import Call

# Without a handler, the SDK prints a traceback for each malformed message, with the site's text in it.
logging.getLogger("mcp").addHandler(logging.NullHandler())


@dataclass(frozen=True)
class Timeouts:
    """In seconds."""

    connect: float = 10
    start: float = 45  # of a local site's command
    reply: float = 30  # to one call; a site that works on a study says so more often than this
    study: float = 3600
    rest: float = 30  # before a lost site is tried again, so that a run of calls waits for it once


@dataclass
class _Session:
    settled: anyio.Event = field(default_factory=anyio.Event)
    scope: anyio.CancelScope = field(default_factory=anyio.CancelScope)
    client: Client | None = None
    failure: SiteFailure | None = None
    failed_at: float = 0

    def fail(self, failure: SiteFailure) -> SiteFailure:
        """Ends the session and returns its first failure, which is the cause of any later one."""
        if self.failure is None:
            self.failure, self.failed_at = failure, anyio.current_time()
        self.settled.set()
        self.scope.cancel()
        return self.failure


class Connection:
    """One site's session. It starts to connect when it is made, and closes when `tasks` is cancelled."""

    def __init__(self, site: SiteEntry, tasks: TaskGroup, timeouts: Timeouts) -> None:
        self.name = site.name
        self.timeouts = timeouts
        self._route = RemoteRoute(site) if isinstance(site, RemoteSite) else LocalRoute(site)
        self._patience = timeouts.connect if isinstance(site, RemoteSite) else timeouts.start
        self._tasks = tasks
        self._session = self._start()

    async def ready(self) -> Client:
        if self._session.failure and anyio.current_time() >= self._session.failed_at + self.timeouts.rest:
            self._session = self._start()
        session = self._session
        with anyio.move_on_after(self._patience):
            await session.settled.wait()
        if session.failure or session.client is None:
            raise session.fail(_silent(self._patience))
        return session.client

    async def call(self, call: Call) -> CallToolResult:
        client = await self.ready()
        session = self._session
        try:
            with anyio.fail_after(self.timeouts.reply):
                return await client.call_tool(call.tool, {key: getattr(call, key) for key in call.model_fields_set})
        except TimeoutError:
            raise session.fail(_silent(self.timeouts.reply)) from None
        except Exception as error:
            raise session.fail(self._explain(error)) from None

    def _start(self) -> _Session:
        session = _Session()
        self._tasks.start_soon(self._hold, session)
        return session

    async def _hold(self, session: _Session) -> None:
        with session.scope:
            try:
                async with self._route.open() as streams:
                    await self._speak(session, streams)
            except Exception as error:
                session.fail(self._explain(error))

    async def _speak(self, session: _Session, streams: Any) -> None:
        """Holds the MCP session. A failure is noted before the route closes, so nobody waits for a command to stop."""
        try:
            # Checking results against the site's own schemas would cost a round trip and prove nothing.
            async with Client(nullcontext(streams), validate_tool_results=False, cache=None) as session.client:
                session.settled.set()
                await anyio.sleep_forever()
        except Exception as error:
            session.fail(self._explain(error))

    def _explain(self, error: BaseException) -> SiteFailure:
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        if isinstance(error, SiteFailure):
            return error
        if isinstance(error, MCPError | ValidationError) and not isinstance(error, ConnectionClosedError):
            return unusable("it does not speak as a site agent does")
        return self._route.explain(error)


def _silent(seconds: float) -> SiteFailure:
    return SiteFailure(
        "unreachable",
        f"It did not respond within {seconds:g} s. Check that the site's agent is running, and ask again.",
    )
