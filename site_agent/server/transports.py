"""The ways in: stdio, and HTTP on this machine."""

import gc
import os
import signal
import socket
import sys

import anyio
import uvicorn
from mcp import stdio_server

from site_agent.server.auth import RequireToken
from site_agent.server.tokens import read_grants
from site_agent.server.tools import build_server
from site_agent.server.workers import Workers
from specs.errors import FedError
from specs.limits import MAX_BYTES

HOST = "127.0.0.1"
MAX_REQUEST_BYTES = MAX_BYTES + 2**16  # a spec, and the call around it


def serve_stdio(workers: Workers) -> None:
    """Until stdin closes."""
    server = build_server(workers)

    async def serve() -> None:
        async with stdio_server() as (reader, writer):
            await server.run(reader, writer, server.create_initialization_options())

    signal.signal(signal.SIGINT, signal.SIG_DFL)  # a KeyboardInterrupt would wait for the next line of input
    gc.freeze()  # the hub waits for this process to end, which is quicker without a last collection
    anyio.run(serve)


def serve_http(workers: Workers, port: int) -> None:
    """Until it is interrupted or terminated."""
    has_tokens = bool(read_grants(workers.folder))
    app = build_server(workers).streamable_http_app(
        json_response=True, stateless_http=True, max_request_body_size=MAX_REQUEST_BYTES, host=HOST
    )
    config = uvicorn.Config(
        RequireToken(app, workers.folder),
        ws="none",
        lifespan="on",
        log_config=None,
        server_header=False,
        timeout_keep_alive=75,  # longer than clients keep an idle connection, so that they close it first
        timeout_graceful_shutdown=1,
    )
    with _listen(port) as listener:
        print(f"Serving http://{HOST}:{listener.getsockname()[1]}/mcp", file=sys.stderr, flush=True)
        if not has_tokens:
            print("Nobody has a token yet. Make one with: site-agent token add DIR REQUESTER", file=sys.stderr)
        # uvicorn raises the signal again once it has shut down; an exit lets the workers be stopped too.
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
        uvicorn.Server(config).run([listener])


def _listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        raise FedError(
            f"Port {port} cannot be used: {os.strerror(error.errno or 0)}.",
            "Choose another with --port, or let --port 0 pick a free one.",
        ) from None
    # asyncio sets this only on sockets that it made. Without it, each reply waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
