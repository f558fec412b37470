"""`site-agent token`: who may ask this site."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from specs.options import Days

app = typer.Typer(help="Give out, list and revoke the tokens of researchers.", no_args_is_help=True)

Folder = Annotated[Path, typer.Argument(metavar="DIR", help="The site's folder.")]
Requester = Annotated[str, typer.Argument(metavar="REQUESTER", help="Who it is for, as the audit log names them.")]


@app.command()
def add(folder: Folder, requester: Requester, days: Days = 365) -> None:
    """Print a new token. It works at once, and the requester's earlier ones still do."""
    from site_agent.config import load_config
    from site_agent.server.tokens import add_token

    load_config(folder)
    print(add_token(folder, requester, days))
    print(f"Pass this token to {requester} privately. It cannot be shown again.", file=sys.stderr)


@app.command("list")
def list_tokens(folder: Folder) -> None:
    """List each token's id, state, dates and requester."""
    from site_agent.config import load_config
    from site_agent.server.tokens import tokens_of

    load_config(folder)
    if grants := tokens_of(folder).grants():
        print(*grants, sep="\n")
    else:
        print("Nobody has a token. Make one with: site-agent invite DIR REQUESTER", file=sys.stderr)


@app.command()
def revoke(
    folder: Folder,
    which: Annotated[str, typer.Argument(metavar="REQUESTER_OR_ID", help="All of a requester's tokens, or one.")],
) -> None:
    """End tokens at once, also in a running agent."""
    from site_agent.config import load_config
    from site_agent.server.tokens import revoke_tokens

    load_config(folder)
    for grant in revoke_tokens(folder, which):
        print(f"Revoked {grant.id} of {grant.holder}.", file=sys.stderr)
