"""`site-agent token`: who may ask this site."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from site_agent.cli.options import Folder, Requester, require_site
from specs.support.options import Days
from specs.support.terminal import remark

app = typer.Typer(
    no_args_is_help=True,
    help="""Give out, list and revoke the tokens of researchers.

    \b
    Examples:
      site-agent token list north
      site-agent token revoke north ann@example.org
    """,
)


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
    """Print a new token. It works at once, and the requester's earlier ones still do.

    \b
    Example:
      site-agent token add north ann@example.org --days 90
    """
    print(new_token(folder, requester, days))
    remark(f"Pass this token to {requester} privately. It cannot be shown again.")


@app.command("list")
def list_tokens(folder: Folder) -> None:
    """List each token's id, state, dates and requester.

    \b
    Example:
      site-agent token list north
    """
    from site_agent.server.tokens import tokens_of

    require_site(folder)
    if grants := tokens_of(folder).grants():
        print(*grants, sep="\n")
    else:
        remark("Nobody has a token. Make one with: site-agent invite DIR REQUESTER")


@app.command()
def revoke(
    folder: Folder,
    which: Annotated[str, typer.Argument(metavar="REQUESTER_OR_ID", help="All of a requester's tokens, or one.")],
) -> None:
    """End tokens at once, also in a running agent.

    \b
    Example:
      site-agent token revoke north ann@example.org
    """
    from site_agent.server.tokens import revoke_tokens

    require_site(folder)
    for grant in revoke_tokens(folder, which):
        remark(f"Revoked {grant.id} of {grant.holder}.")
