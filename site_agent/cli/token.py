"""`site-agent invite` and `token`: who may ask this site, and what they need in order to."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from site_agent.cli.options import Folder, Requester, require_site
from specs.errors import InvalidInput
from specs.support.options import TokenDays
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


def invite(
    folder: Folder,
    requester: Requester,
    url: Annotated[
        str | None,
        typer.Option("--url", metavar="URL", help="Where researchers reach the site, if not where it serves."),
    ] = None,
    pin: Annotated[
        bool, typer.Option("--pin", help="Pin your own certificate too, for researchers who lack its authority.")
    ] = False,
    days: TokenDays = 365,
) -> None:
    """Print a sites-file entry with a new token, for `fed sites add`.

    It gives the address at which the agent last served, and the pin of the site's key.

    \b
    Example:
      site-agent invite north ann@example.org > north.invite
    """
    import asyncio

    import tomlkit

    from site_agent.config import load_config
    from site_agent.owner import refuse_other_user
    from site_agent.server.identity import certificate_of, last_address
    from site_agent.server.tunnel import Tunnel
    from specs.protocol.wire.addresses import Relay
    from specs.protocol.wire.keys import pin_of, read_certificate
    from specs.support.urls import is_loopback, split

    refuse_other_user(folder)
    name, address = load_config(folder).name, last_address(folder)
    entry: dict[str, object] = {}
    if url is None and address.relay:
        url = f"https://{asyncio.run(Tunnel(folder, Relay.parse(address.relay)).name())}/mcp"
        entry["relay"] = address.relay
    elif (url := url or address.url) is None:
        raise InvalidInput(
            "This site has not served yet, so its address is not known.",
            "Start site-agent serve with --port or --relay first, or give --url https://HOST:PORT/mcp.",
        )
    parts, plain_port = split(url, "--url", "https://HOST:PORT/mcp"), (address.url or "").startswith("http:")
    if parts.scheme.startswith("ws"):
        raise InvalidInput("--url must start with https://", "Write: https://HOST:PORT/mcp")
    if pin and plain_port:
        raise InvalidInput(
            "The agent serves plain HTTP, so it has no key for --pin.", "Leave it out, or serve with --tls."
        )
    if not parts.path.strip("/"):
        url = parts._replace(path="/mcp").geturl()
    # No authority can vouch for a name at a relay. Before a plain port stands a proxy, which has a key of its own.
    by_authority = not entry and (address.certificate or plain_port)
    if parts.scheme == "https" and (pin or not by_authority):
        entry["pins"] = [pin_of(read_certificate(certificate_of(folder, address)))]
    entry = {"url": url, **entry, "token": _new_token(folder, requester, days)}
    print(tomlkit.dumps({"sites": {name: entry}}), end="")
    # As comments, so that an invitation that is copied from the terminal with them still reads.
    print(f"# Pass this to {requester} privately, for `fed sites add`. It holds their token.", file=sys.stderr)
    if is_loopback(parts.hostname or ""):
        print("# It works on this machine only. For others, serve with --host or --relay.", file=sys.stderr)
    if address.client_ca:
        print("# They also need a client certificate: fed sites add --certificate FILE.", file=sys.stderr)


def _new_token(folder: Path, requester: str, days: int) -> str:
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
def add(folder: Folder, requester: Requester, days: TokenDays = 365) -> None:
    """Print a new token. It works at once, and the requester's earlier ones still do.

    \b
    Example:
      site-agent token add north ann@example.org --days 90
    """
    print(_new_token(folder, requester, days))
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
