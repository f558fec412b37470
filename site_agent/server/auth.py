"""Names the requester behind each call. Over HTTP, nothing gets past without a token."""

import asyncio
import logging
from pathlib import Path

from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from site_agent.server.tokens import tokens_of
from site_agent.steward.audit import AuditLog
from specs.errors import InvalidInput
from specs.protocol.messages import Problem
from specs.protocol.tools import Failure

STDIO_REQUESTER = "(local)"  # no token can be given this name
FAILURES_A_MINUTE = 20

_UNAUTHORIZED = Problem(
    code="unauthorized", message="A valid bearer token is required.", suggestion="Ask the site's staff for one."
)

log = logging.getLogger(__name__)


class FailedLogins:
    """Past FAILURES_A_MINUTE they share one audit line, so that a stranger cannot fill the disk."""

    def __init__(self, folder: Path) -> None:
        self._audit = AuditLog(folder)
        self._this_minute = 0

    def note(self, **facts: object) -> None:
        if not self._this_minute:
            asyncio.get_running_loop().call_later(60, self.end_minute)
        self._this_minute += 1
        if self._this_minute <= FAILURES_A_MINUTE:
            self._write(**facts)

    def end_minute(self) -> None:
        if self._this_minute > FAILURES_A_MINUTE:
            self._write(reason="too many to list", attempts=self._this_minute - FAILURES_A_MINUTE)
        self._this_minute = 0

    def _write(self, **facts: object) -> None:
        log.warning("A login failed", extra=facts)
        try:
            self._audit.write("login_failed", **facts)
        except OSError as error:
            log.error("A failed login could not be audited: %s", error.strerror)


class RequireToken:
    def __init__(self, app: ASGIApp, folder: Path) -> None:
        self._app = app
        self._tokens = tokens_of(folder)
        self._failed = FailedLogins(folder)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            try:
                await self._app(scope, receive, send)
            finally:
                self._failed.end_minute()
        elif requester := self._requester(scope):
            await self._app({**scope, "user": requester}, receive, send)
        else:
            refusal = JSONResponse(Failure(error=_UNAUTHORIZED).model_dump(), 401, {"WWW-Authenticate": "Bearer"})
            await refusal(scope, receive, send)

    def _requester(self, scope: Scope) -> str | None:
        given = Headers(scope=scope).get("Authorization", "")
        try:
            grant = self._tokens.presented(given)
        except InvalidInput as error:
            log.error("Every token is refused: %s %s", error.message, error.suggestion)
            grant = None
        if grant and grant.state == "valid":
            return grant.holder
        peer = scope["client"][0] if scope.get("client") else "relay"
        if grant:
            self._failed.note(reason=f"{grant.state} token", peer=peer, requester=grant.holder, token_id=grant.id)
        else:
            self._failed.note(reason="unknown token" if given else "no token", peer=peer)
        return None


def requester_in(request: Request | None) -> str:
    """A call over stdio has no HTTP request: whoever started the agent could read its folder anyway."""
    return STDIO_REQUESTER if request is None else str(request.user)
