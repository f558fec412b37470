"""`site-agent token`: who may ask this site."""

import sys
from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer(help="Let researchers ask this site over HTTP.", no_args_is_help=True)


@app.command()
def add(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The site's folder.")],
    requester: Annotated[str, typer.Argument(metavar="REQUESTER", help="Who it is for, as the audit log names them.")],
) -> None:
    """Print a new token. It works at once, also in a running agent."""
    from site_agent.config import load_config
    from site_agent.server.tokens import add_token

    load_config(folder)
    print(add_token(folder, requester))
    print(f"Pass this token to {requester} privately. It cannot be shown again.", file=sys.stderr)
