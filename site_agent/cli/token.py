"""`site-agent token`: who may ask this site."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from specs.options import Days

app = typer.Typer(help="Give out, list and revoke the tokens of researchers.", no_args_is_help=True)

Folder = Annotated[Path, typer.Argument(metavar="DIR", help="The site's folder.")]
Requester = Annotated[str, typer.Argument(metavar="REQUESTER", help="Who it is for, as the audit log names them.")]


def new_token(folder: Path, requester: str, days: int) -> str:
    """A misspelt requester would escape the rules that are meant for them, so that is pointed out."""
    import difflib

    from site_agent.config import load_config
    from site_agent.server.tokens import add_token

    ruled = {name.lower(): name for name in load_config(folder).requesters}
    token = add_token(folder, requester, days)
    if requester not in ruled.values() and (near := difflib.get_close_matches(requester.lower(), ruled, 1, 0.9)):
        print(
            f"# Warning: the rules for {ruled[near[0]]!r} in site.toml do not bind {requester!r}. "
            "If that is one person, revoke this token.",
            file=sys.stderr,
        )
    return token


@app.command()
def add(folder: Folder, requester: Requester, days: Days = 365) -> None:
    """Print a new token. It works at once, and the requester's earlier ones still do."""
    print(new_token(folder, requester, days))
    print(f"Pass this token to {requester} privately. It cannot be shown again.", file=sys.stderr)


@app.command("list")
def list_tokens(folder: Folder) -> None:
    """List each token's id, state, dates and requester."""
    from site_agent.server.tokens import tokens_of

    if grants := tokens_of(_site(folder)).grants():
        print(*grants, sep="\n")
    else:
        print("Nobody has a token. Make one with: site-agent invite DIR REQUESTER", file=sys.stderr)


@app.command()
def revoke(
    folder: Folder,
    which: Annotated[str, typer.Argument(metavar="REQUESTER_OR_ID", help="All of a requester's tokens, or one.")],
) -> None:
    """End tokens at once, also in a running agent."""
    from site_agent.server.tokens import revoke_tokens

    for grant in revoke_tokens(_site(folder), which):
        print(f"Revoked {grant.id} of {grant.holder}.", file=sys.stderr)


def _site(folder: Path) -> Path:
    """A slip in the settings must not keep a token alive."""
    from site_agent.config import CONFIG_FILE, load_config
    from site_agent.operation.owner import refuse_other_user

    refuse_other_user(folder)
    if not (folder / CONFIG_FILE).is_file():
        load_config(folder)  # which says so
    return folder
