"""Joins a researcher's CONNECT to a site's WebSocket. It dials nobody, so it reaches only sites that came to it."""

import asyncio
import logging
import secrets
import signal
import socket
import ssl
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from http import HTTPStatus

import h11

from fedcli.relay.folder import RelayFolder
from fedcli.relay.websocket import WebSocket
from specs.errors import FedError
from specs.protocol.wire.tokens import Tokens
from specs.protocol.wire.tunnel import JOIN, NAME, STREAM, Stream, splice

MAX_HEAD_BYTES = 2**14
MAX_TUNNELS = 600  # of one researcher; a sites file names at most 500 sites
PATIENCE = 8  # seconds, for a request to arrive or a site to pick up; a hub waits for 10

log = logging.getLogger(__name__)


class _Refused(Exception):
    def __init__(self, status: HTTPStatus) -> None:
        self.status = status


@dataclass
class _Call:
    """A researcher who waits for a site to pick up."""

    site: str
    answered: asyncio.Future[WebSocket] = field(default_factory=asyncio.Future)
    ended: asyncio.Event = field(default_factory=asyncio.Event)


class Switchboard:
    def __init__(self, folder: RelayFolder) -> None:
        self._folder = folder
        self._sites: dict[str, WebSocket] = {}
        self._calls: dict[str, _Call] = {}
        self._tunnels: Counter[str] = Counter()

    async def serve(self, listener: socket.socket, tls: ssl.SSLContext | None, ready: Callable[[], None]) -> None:
        """Serves until the process is interrupted or terminated."""
        _allow_many_connections()
        stop, loop = asyncio.Event(), asyncio.get_running_loop()
        for signalled in (signal.SIGINT, signal.SIGTERM):
            signal.signal(signalled, lambda *_: loop.call_soon_threadsafe(stop.set))
        server = await asyncio.start_server(
            self._greet, sock=listener, limit=MAX_HEAD_BYTES, ssl=tls, ssl_handshake_timeout=PATIENCE if tls else None
        )
        ready()
        await stop.wait()
        server.close()

    async def _greet(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        stream = Stream(reader, writer)
        try:
            with suppress(OSError, EOFError, asyncio.CancelledError):
                try:
                    await self._route(stream)
                except _Refused as refusal:
                    await _answer(stream, refusal.status)
                except FedError as error:
                    log.error("Every token is refused: %s %s", error.message, error.suggestion)
                    await _answer(stream, HTTPStatus.INTERNAL_SERVER_ERROR)
        finally:
            writer.close()

    async def _route(self, stream: Stream) -> None:
        head, request = await _read_request(stream)
        target = request.target.decode("latin-1")
        headers = {name.decode(): value.decode("latin-1") for name, value in request.headers}
        if request.method == b"CONNECT":
            given = headers.get("proxy-authorization", "")
            researcher = _holder(self._folder.researchers, given, HTTPStatus.PROXY_AUTHENTICATION_REQUIRED)
            await self._connect(stream, researcher, target.rpartition(":")[0].lower())
        elif target == "/healthz":
            await _answer(stream, HTTPStatus.OK)
        elif target in (JOIN, NAME) or target.startswith(STREAM):
            name = _holder(self._folder.sites, headers.get("authorization", ""), HTTPStatus.UNAUTHORIZED)
            site = WebSocket(stream)
            if target.startswith(STREAM):
                await self._pick_up(site, head, name, target.removeprefix(STREAM))
            else:
                await site.accept(head)
                await (self._join(site, name) if target == JOIN else site.send(name.encode()))
        else:
            raise _Refused(HTTPStatus.NOT_FOUND)

    async def _join(self, site: WebSocket, name: str) -> None:
        """Registers a site. The newest connection wins, since a network fault may have killed the old one unnoticed."""
        if earlier := self._sites.get(name):
            earlier.close()
        self._sites[name] = site
        log.info("A site joined", extra={"site": name})
        try:
            await site.send(name.encode())
            await site.receive()  # a site sends nothing here but pings
        finally:
            if self._sites.get(name) is site:
                del self._sites[name]
                log.info("A site left", extra={"site": name})

    async def _connect(self, stream: Stream, researcher: str, name: str) -> None:
        if not any(grant.holder == name and grant.state == "valid" for grant in self._folder.sites.grants()):
            raise _Refused(HTTPStatus.NOT_FOUND)
        if self._tunnels[researcher] >= MAX_TUNNELS:
            raise _Refused(HTTPStatus.TOO_MANY_REQUESTS)
        number, call = secrets.token_hex(16), _Call(name)
        self._calls[number] = call
        self._tunnels[researcher] += 1
        try:
            try:
                async with asyncio.timeout(PATIENCE):
                    await self._sites[name].send(number.encode())
                    site = await call.answered
            except (KeyError, OSError):
                raise _Refused(HTTPStatus.SERVICE_UNAVAILABLE) from None
            log.info("A researcher reached a site", extra={"researcher": researcher, "site": name})
            await stream.send(b"HTTP/1.1 200 OK\r\n\r\n")
            await splice(stream, site)
        finally:
            self._calls.pop(number, None)
            self._tunnels[researcher] -= 1
            call.ended.set()

    async def _pick_up(self, site: WebSocket, head: bytes, name: str, number: str) -> None:
        if number not in self._calls or self._calls[number].site != name:
            raise _Refused(HTTPStatus.NOT_FOUND)
        call = self._calls.pop(number)
        await site.accept(head)
        if not call.answered.done():
            call.answered.set_result(site)
            await call.ended.wait()


def _allow_many_connections() -> None:
    """Raises the limit on open files. A tunnel takes two, so one researcher can exceed the usual 1,024."""
    with suppress(ImportError, ValueError, OSError):
        import resource

        _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))


async def _read_request(stream: Stream) -> tuple[bytes, h11.Request]:
    parser = h11.Connection(h11.SERVER)
    try:
        async with asyncio.timeout(PATIENCE):
            head = await stream.reader.readuntil(b"\r\n\r\n")
        parser.receive_data(head)
        request = parser.next_event()
    except asyncio.LimitOverrunError:
        raise _Refused(HTTPStatus.REQUEST_HEADER_FIELDS_TOO_LARGE) from None
    except h11.ProtocolError:
        raise _Refused(HTTPStatus.BAD_REQUEST) from None
    if not isinstance(request, h11.Request):
        raise _Refused(HTTPStatus.BAD_REQUEST)
    return head, request


def _holder(tokens: Tokens, authorization: str, otherwise: HTTPStatus) -> str:
    grant = tokens.presented(authorization)
    if grant is None or grant.state != "valid":
        raise _Refused(otherwise)
    return grant.holder


async def _answer(stream: Stream, status: HTTPStatus) -> None:
    await stream.send(f"HTTP/1.1 {status.value} {status.phrase}\r\nContent-Length: 0\r\n\r\n".encode())
