"""Reaches a site over HTTP, with a bearer token."""

import os
import re
import ssl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache
from typing import Any

import httpx2
from mcp.client.streamable_http import streamable_http_client

from fedcli.network.failures import SiteFailure, unusable
from fedcli.network.sites import RemoteSite, is_loopback

MAX_REPLY_BYTES = 64 * 2**20


class _Stopped(httpx2.RequestError):
    """The SDK turns an HTTP status into a generic error, but hands on a RequestError as the cause."""

    def __init__(self, failure: SiteFailure) -> None:
        super().__init__(failure.message)
        self.failure = failure


class RemoteRoute:
    def __init__(self, site: RemoteSite) -> None:
        self._site = site

    @asynccontextmanager
    async def open(self) -> AsyncIterator[Any]:
        url = httpx2.URL(self._site.url)
        http = httpx2.AsyncClient(
            headers={"Authorization": f"Bearer {self._token()}", "Accept-Encoding": "identity"},
            verify=_trust(url.scheme),
            trust_env=not is_loopback(url.host),  # a proxy would see the token of a plain request
            timeout=None,  # the connection keeps the time
            event_hooks={"response": [self._inspect]},
        )
        async with (
            http,
            streamable_http_client(
                self._site.url, http_client=http, terminate_on_close=False, keep_open_on_network_error=True
            ) as streams,
        ):
            yield streams

    def explain(self, error: BaseException) -> SiteFailure:
        cause = error.__cause__ or error
        if isinstance(cause, _Stopped):
            return cause.failure
        if isinstance(cause, httpx2.ConnectError | httpx2.ProxyError | httpx2.InvalidURL):
            return SiteFailure(
                "unreachable",
                f"No connection to {self._site.url} ({cause}). Check the address, and that its agent is running.",
            )
        return SiteFailure(
            "unreachable", f"The connection to {self._site.url} broke. Ask again once the site's agent is running."
        )

    def _token(self) -> str:
        variable = self._site.token_env
        token = os.environ.get(variable, "").strip()
        if not re.fullmatch(r"[!-~]+", token):
            state = "does not hold a token" if token else "is not set"
            raise SiteFailure(
                "unreachable", f"The variable {variable} {state}. Set it to the token that the site's staff gave you."
            )
        return token

    async def _inspect(self, response: httpx2.Response) -> None:
        if failure := self._rejection(response.status_code):
            raise _Stopped(failure)
        if response.headers.get("Content-Encoding", "identity") != "identity":
            raise _Stopped(unusable("it is compressed, so its size cannot be checked"))
        assert isinstance(response.stream, httpx2.AsyncByteStream)
        response.stream = _Capped(response.stream)

    def _rejection(self, status: int) -> SiteFailure | None:
        if status in (401, 403):
            return SiteFailure(
                "refused",
                f"It did not accept the token in {self._site.token_env} (HTTP {status}). "
                "Check the variable, or ask the site's staff for a new token.",
            )
        if status == 413:
            return SiteFailure("refused", "The study is larger than the site accepts (HTTP 413). Split it.")
        if status > 400:
            step = "Try again later." if status >= 500 or status == 429 else "Check the url: it ends in /mcp."
            return SiteFailure("unreachable", f"{self._site.url} answered HTTP {status}. {step}")
        return None


class _Capped(httpx2.AsyncByteStream):
    def __init__(self, stream: httpx2.AsyncByteStream) -> None:
        self._stream = stream

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for chunk in self._stream:
            size += len(chunk)
            if size > MAX_REPLY_BYTES:
                raise _Stopped(unusable(f"it is larger than {MAX_REPLY_BYTES // 2**20} MB"))
            yield chunk

    async def aclose(self) -> None:
        await self._stream.aclose()


@cache
def _trust(scheme: str) -> ssl.SSLContext:
    """Loading the system's certificates is slow, so plain HTTP gets a context that trusts nobody."""
    return httpx2.create_ssl_context() if scheme == "https" else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
