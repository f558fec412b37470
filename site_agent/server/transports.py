"""The ways in: stdio, a port, and a relay."""

import asyncio
import signal
import socket
import sys
import tempfile
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

import anyio
import uvicorn
from mcp.server.transport_security import TransportSecuritySettings
from starlette.responses import Response
from starlette.routing import Router
from starlette.types import ASGIApp, Receive, Scope, Send

from site_agent.config import load_config
from site_agent.jobs.workers import Workers
from site_agent.server.auth import RequireToken
from site_agent.server.identity import ServedAt, certificate_of, note_address
from site_agent.server.tokens import tokens_of
from site_agent.server.tools import build_server
from specs.protocol.wire.addresses import Relay, listen, place_of
from specs.protocol.wire.tls import server_context
from specs.support.urls import is_loopback

_LOOPBACK_NAMES = "127.0.0.1", "localhost", "[::1]"


@dataclass(frozen=True)
class Doors:
    host: str
    port: int | None
    relay: Relay | None
    tls: bool
    certificate: Path | None
    key: Path | None
    client_ca: Path | None

    @property
    def secure(self) -> bool:
        return bool(self.tls or self.relay or self.certificate or self.client_ca) or not is_loopback(self.host)


def serve_http(workers: Workers, doors: Doors) -> None:
    """Serves until the process is interrupted or terminated."""
    from site_agent.server.tunnel import Tunnel

    folder = workers.folder
    address = ServedAt(relay=doors.relay and str(doors.relay), certificate=doors.certificate, client_ca=doors.client_ca)
    tls = server_context(certificate_of(folder, address), doors.key, doors.client_ca) if doors.secure else None
    tunnel = Tunnel(folder, doors.relay) if doors.relay else None
    has_tokens = any(grant.state == "valid" for grant in tokens_of(folder).grants())
    config = uvicorn.Config(
        _application(workers, doors),
        ws="none",
        lifespan="on",
        log_config=None,
        server_header=False,
        proxy_headers=False,  # the audit log names the peer, and not whom it claims to speak for
        ssl_context_factory=(lambda *_: tls) if tls else None,
        timeout_keep_alive=75,  # longer than clients keep an idle connection, so that they close it first
        timeout_graceful_shutdown=1,
    )

    server = uvicorn.Server(config)
    # Also before uvicorn listens for them, and when it raises one again after its shutdown.
    for signalled in (signal.SIGINT, signal.SIGTERM):
        signal.signal(signalled, lambda *_: setattr(server, "should_exit", True))

    async def serve(listeners: list[socket.socket]) -> None:
        async with anyio.create_task_group() as tasks:
            if tunnel:
                tasks.start_soon(tunnel.keep_open, Path(listeners[-1].getsockname()))
            await server.serve(listeners)
            tasks.cancel_scope.cancel()

    with ExitStack() as stack:
        listeners = []
        if doors.port is not None:
            listeners.append(stack.enter_context(listen(doors.host, doors.port)))
            address.url = f"{'https' if tls else 'http'}://{place_of(listeners[0], doors.host)}/mcp"
        if tunnel:  # a socket in a private folder, so that no port is open, not even on loopback
            inner = Path(stack.enter_context(tempfile.TemporaryDirectory()), "agent")
            listeners.append(stack.enter_context(socket.create_server(str(inner), family=socket.AF_UNIX)))
        note_address(folder, address)
        ways = [address.url, f"through the relay {tunnel.relay.origin}" if tunnel else None]
        print("Serving", " and ".join(filter(None, ways)), file=sys.stderr, flush=True)
        if not has_tokens:
            print("Nobody may ask yet. Invite a researcher with: site-agent invite DIR REQUESTER", file=sys.stderr)
        asyncio.run(serve(listeners))


def _application(workers: Workers, doors: Doors) -> ASGIApp:
    from site_agent.server.endpoints import routes

    studies = build_server(workers).streamable_http_app(
        json_response=True,
        stateless_http=True,
        max_request_body_size=load_config(workers.folder).limits.request_kb * 1024,
        # Against DNS rebinding, no web page may call a site. Only with TLS may it have any host name.
        transport_security=TransportSecuritySettings(
            validate_host=not doors.secure, allowed_hosts=[f"{host}:*" for host in (*_LOOPBACK_NAMES, doors.host)]
        ),
    )
    guarded = RequireToken(studies, workers.folder)
    monitoring = Router(routes(workers.folder), redirect_slashes=False, default=guarded)

    async def application(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await guarded(scope, receive, send)
            return
        try:
            await monitoring(scope, receive, send)
        except asyncio.CancelledError:  # at shutdown, which uvicorn would log as a fault and answer with a 500
            with suppress(RuntimeError):  # the reply had begun
                await Response(status_code=503)(scope, receive, send)

    return application
