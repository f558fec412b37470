"""`site-agent serve` and `unit`: answer studies over MCP, by hand or as a service."""

import sys
from importlib.resources import files
from pathlib import Path
from typing import Annotated

import typer

from site_agent.cli.options import Folder
from specs.errors import InvalidInput
from specs.support.options import Certificate, Host, Key, Tls

_LOOPBACK = "127.0.0.1"


def serve(
    folder: Folder,
    stdio: Annotated[
        bool, typer.Option("--stdio", help="Serve the program that started this one, without tokens (the default).")
    ] = False,
    port: Annotated[
        int | None,
        typer.Option(
            metavar="N", min=0, max=65535, help="Serve token holders; alone, at http://127.0.0.1:N/mcp. 0 picks one."
        ),
    ] = None,
    host: Host = _LOOPBACK,
    relay: Annotated[
        str | None, typer.Option(metavar="URL", help="Dial out to this relay, with the token in DIR/relay.token.")
    ] = None,
    tls: Tls = False,
    certificate: Certificate = None,
    key: Key = None,
    client_ca: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also ask for a client certificate from this authority (PEM).")
    ] = None,
) -> None:
    """Answer studies, with aggregates only.

    \b
    Examples:
      site-agent serve north --host 0.0.0.0 --port 8443
      site-agent serve north --relay 'https://relay.example.org#sha256//…'
    """
    from site_agent.jobs.workers import Workers
    from site_agent.owner import refuse_other_user
    from specs.support import logs

    networked = port is not None or relay is not None
    if stdio and networked:
        raise InvalidInput("--stdio cannot be used with --port or --relay.", "Choose one.")
    if (host != _LOOPBACK and port is None) or (not networked and (tls or certificate or client_ca)):
        raise InvalidInput("--host and the options for TLS are for a port.", "Give --port N too.")
    if key and not certificate:
        raise InvalidInput("--key is the key of a certificate.", "Give --certificate FILE too.")
    if not (stdio or networked) and sys.stdin.isatty():
        raise InvalidInput("Nobody could reach this agent.", "Give --port N or --relay URL.")
    refuse_other_user(folder)
    logs.configure("site_agent" if networked else None)
    # The first worker does its imports while this process does its own.
    with Workers(folder) as workers:
        from site_agent.server.calls import serve_stdio
        from site_agent.server.tools import build_server
        from site_agent.server.transports import Doors, serve_http
        from specs.protocol.wire.addresses import Relay

        files = [file and file.absolute() for file in (certificate, key, client_ca)]
        doors = Doors(host, port, None if relay is None else Relay.parse(relay), tls, *files)
        workers.wait_until_ready()
        if networked:
            serve_http(workers, doors)
        else:
            serve_stdio(build_server(workers))


def unit() -> None:
    """Print a hardened systemd unit for the agent.

    \b
    Example:
      site-agent unit > /etc/systemd/system/site-agent.service
    """
    print(files("site_agent.operation").joinpath("site-agent.service").read_text(encoding="utf-8"), end="")
