"""Names the requester behind each call. Over HTTP, nothing gets past without a token."""

import logging
from pathlib import Path

from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from site_agent.server.tokens import requester_of
from specs.errors import InvalidInput
from specs.messages import Problem
from specs.tools import Failure

STDIO_REQUESTER = "(local)"  # no token can be given this name

_UNAUTHORIZED = Problem(
    code="unauthorized", message="A valid bearer token is required.", suggestion="Ask the site's staff for one."
)

log = logging.getLogger(__name__)


class RequireToken:
    def __init__(self, app: ASGIApp, folder: Path) -> None:
        self._app = app
        self._folder = folder

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
        elif requester := self._requester(Headers(scope=scope)):
            await self._app({**scope, "user": requester}, receive, send)
        else:
            refusal = JSONResponse(Failure(error=_UNAUTHORIZED).model_dump(), 401, {"WWW-Authenticate": "Bearer"})
            await refusal(scope, receive, send)

    def _requester(self, headers: Headers) -> str | None:
        scheme, _, token = headers.get("Authorization", "").partition(" ")
        try:
            return requester_of(self._folder, token.strip()) if scheme.lower() == "bearer" else None
        except InvalidInput as error:
            log.error("Every token is refused: %s %s", error.message, error.suggestion)
            return None


def requester_in(request: Request | None) -> str:
    """A call over stdio has no HTTP request: whoever started the agent could read its folder anyway."""
    return STDIO_REQUESTER if request is None else str(request.user)
