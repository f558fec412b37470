"""`site-agent serve`: answer studies over MCP."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from specs.errors import InvalidInput


def serve(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The site's folder.")],
    stdio: Annotated[
        bool, typer.Option("--stdio", help="Serve the program that started this one, without tokens (the default).")
    ] = False,
    port: Annotated[
        int | None,
        typer.Option(
            metavar="N", min=0, max=65535, help="Serve http://127.0.0.1:N/mcp to token holders. 0 picks a free port."
        ),
    ] = None,
) -> None:
    """Answer studies, with aggregates only."""
    from site_agent.server.workers import Workers

    if stdio and port is not None:
        raise InvalidInput("--stdio and --port cannot be used together.", "Choose one.")
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    # The first worker does its imports while this process does its own.
    with Workers(folder) as workers:
        from site_agent.server.transports import serve_http, serve_stdio

        workers.wait_until_ready()
        if port is None:
            serve_stdio(workers)
        else:
            serve_http(workers, port)
