"""Reaches a site over HTTP, directly or through a relay, with a bearer token."""

import ssl
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

import httpx2
from mcp.client.streamable_http import streamable_http_client

from fedcli.network.failures import SiteFailure, unusable
from fedcli.network.secrets import reveal, where
from fedcli.network.sites import RemoteSite
from specs.errors import InvalidInput
from specs.protocol.wire.addresses import Relay
from specs.protocol.wire.tls import WrongKey, client_context, present
from specs.support.urls import is_loopback

MAX_REPLY_BYTES = 64 * 2**20


class _Stopped(httpx2.RequestError):
    """Carries a SiteFailure through the MCP SDK, which hides an HTTP status but keeps a RequestError as the cause."""

    def __init__(self, failure: SiteFailure) -> None:
        super().__init__(failure.message)
        self.failure = failure


class RemoteRoute:
    def __init__(self, site: RemoteSite) -> None:
        self._site = site
        self._has_answered = False

    @asynccontextmanager
    async def open(self) -> AsyncIterator[Any]:
        site, url = self._site, httpx2.URL(self._site.url)
        token = reveal(site.token, "the site's staff")
        http = httpx2.AsyncClient(
            headers={"Authorization": f"Bearer {token}", "Accept-Encoding": "identity"},
            verify=url.scheme == "https" and _context(site.pins, site.ca, site.certificate, site.key),
            proxy=self._proxy(),
            trust_env=not (site.relay or is_loopback(url.host)),  # a proxy would see the token of a plain request
            timeout=None,  # `Connection` enforces the timeouts
            event_hooks={"response": [self._inspect]},
        )
        async with (
            http,
            streamable_http_client(
                self._site.url,
                http_client=http,
                terminate_on_close=False,
                max_sse_event_size=None,  # the whole reply is capped
                keep_open_on_network_error=True,
            ) as streams,
        ):
            yield streams

    def explain(self, error: BaseException) -> SiteFailure:
        site, cause = self._site, error.__cause__ or error
        place = f"{site.url} through the relay {site.relay.origin}" if site.relay else site.url
        if isinstance(cause, _Stopped):
            return cause.failure
        if isinstance(error, InvalidInput):
            return SiteFailure("unreachable", f"{error.message} {error.suggestion}")
        if site.relay and isinstance(cause, httpx2.ProxyError):
            return self._turned_away(site.relay, str(cause))
        for tls in _causes(error):
            if isinstance(tls, ssl.SSLCertVerificationError):
                reason = tls.strerror if isinstance(tls, WrongKey) else tls.verify_message
                return SiteFailure(
                    "unreachable",
                    f"The server at {place} is not trusted ({reason}), so nothing was sent. "
                    "Check its pins or ca with the site's staff, out of band.",
                )
        if isinstance(cause, httpx2.ConnectError | httpx2.ProxyError | httpx2.InvalidURL):
            return SiteFailure(
                "unreachable", f"No connection to {place} ({cause}). Check the address, and that its agent is running."
            )
        # Under TLS 1.3, a server that wants another client certificate hangs up only after the handshake.
        doubt = site.url.startswith("https") and not self._has_answered
        step = "Ask its staff whether it is running, and whether it needs a client certificate from you."
        return SiteFailure(
            "unreachable",
            f"The connection to {place} broke. {step if doubt else 'Ask again once its agent is running.'}",
        )

    def _turned_away(self, relay: Relay, status: str) -> SiteFailure:
        reason = {
            "407": f"did not accept the token in {where(self._site.relay_token)}. Ask its operator for a new one.",
            "404": "knows no site of that name. Ask the site's staff for a new invitation.",
            "503": "is running, but the site is not connected to it. Ask again once the site's agent is running.",
        }.get(status[:3], f"answered {status}. Try again later.")
        return SiteFailure("refused" if status[:3] == "407" else "unreachable", f"The relay {relay.origin} {reason}")

    def _proxy(self) -> httpx2.Proxy | None:
        if not (relay := self._site.relay):
            return None
        token = reveal(self._site.relay_token, "the relay's operator")
        return httpx2.Proxy(
            relay.origin,
            ssl_context=_context(relay.pins) if relay.secure else None,
            headers={"Proxy-Authorization": f"Bearer {token}"},
        )

    async def _inspect(self, response: httpx2.Response) -> None:
        self._has_answered = True
        if failure := self._rejection(response.status_code):
            raise _Stopped(failure)
        if response.has_redirect_location and not _is_followed(response):
            problem = f"{self._site.url} redirects elsewhere (HTTP {response.status_code}), perhaps to a login page."
            raise _Stopped(SiteFailure("unreachable", f"{problem} Ask the site's staff for the agent's own url."))
        if response.headers.get("Content-Encoding", "identity") != "identity":
            raise _Stopped(unusable("it is compressed, so its size cannot be checked"))
        assert isinstance(response.stream, httpx2.AsyncByteStream)
        response.stream = _Capped(response.stream)

    def _rejection(self, status: int) -> SiteFailure | None:
        if status in (401, 403):
            return SiteFailure(
                "refused",
                f"It did not accept the token in {where(self._site.token)} (HTTP {status}). "
                "It may be expired or revoked: ask the site's staff for a new token.",
            )
        if status == 413:
            return SiteFailure("refused", "The study is larger than the site accepts (HTTP 413). Split it.")
        if status == 503:
            return SiteFailure("unreachable", "Its agent is stopping or down (HTTP 503). Ask again once it is running.")
        if status > 400:
            step = "Try again later." if status >= 500 or status == 429 else "Check the url: it ends in /mcp."
            return SiteFailure("unreachable", f"{self._site.url} answered HTTP {status}. {step}")
        return None


def _is_followed(redirect: httpx2.Response) -> bool:
    """Whether the SDK follows a redirect: only if it keeps the method and origin. Any other is a protocol error."""
    with suppress(httpx2.InvalidURL):
        here, there = redirect.url, redirect.url.join(redirect.headers["Location"])
        return redirect.status_code in (307, 308) and (here.scheme, here.netloc) == (there.scheme, there.netloc)
    return False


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
def _context(
    pins: tuple[str, ...], ca: Path | None = None, certificate: Path | None = None, key: Path | None = None
) -> ssl.SSLContext:
    """A TLS context, shared between sites with the same settings since loading the system's authorities is slow."""
    context = client_context(pins, ca)
    if certificate:
        present(context, certificate, key)
    return context


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__ or error.__context__
