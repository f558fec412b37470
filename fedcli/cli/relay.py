"""`fed relay`: run the relay for sites that open no inbound port, and say who may use it."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from specs.errors import InvalidInput
from specs.support.options import Certificate, Host, Key, Tls, TokenDays
from specs.support.terminal import remark

app = typer.Typer(
    no_args_is_help=True,
    help="""Run a relay for sites that open no inbound port. It moves bytes that it cannot read.

    \b
    Examples:
      fed relay add-site relay north
      fed relay add-researcher relay ann@example.org
      fed relay serve relay --host 0.0.0.0 --port 443
    """,
)
RelayDir = Annotated[Path, typer.Argument(metavar="DIR", help="The relay's folder, made on first use.")]


@app.command()
def serve(
    folder: RelayDir,
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="0 picks a free port.")] = 9443,
    host: Host = "127.0.0.1",
    tls: Tls = False,
    certificate: Certificate = None,
    key: Key = None,
) -> None:
    """Join researchers to the sites that have dialled in, and print the relay's address.

    \b
    Examples:
      fed relay serve relay
      fed relay serve relay --host 0.0.0.0 --port 443
    """
    import asyncio

    from fedcli.relay.folder import RelayFolder
    from fedcli.relay.server import Switchboard
    from specs.protocol.wire.addresses import Relay, listen, place_of
    from specs.protocol.wire.keys import ensure_key, pin_of, read_certificate
    from specs.protocol.wire.tls import server_context
    from specs.support import logs
    from specs.support.urls import is_loopback

    if key and not certificate:
        raise InvalidInput("--key is the key of a certificate.", "Give --certificate FILE too.")
    kept = RelayFolder(folder).made()
    context, pins = None, []
    if certificate:
        context = server_context(certificate, key)
    elif tls or not is_loopback(host):
        context = server_context(ensure_key(kept.key))
        pins = [pin_of(read_certificate(kept.key))]
    logs.configure("fedcli")
    with listen(host, port) as listener:
        notice = f"Relaying at {Relay(place_of(listener, host), bool(context), tuple(pins))}"
        asyncio.run(Switchboard(kept).serve(listener, context, lambda: print(notice, file=sys.stderr, flush=True)))


@app.command()
def add_site(
    folder: RelayDir,
    name: Annotated[str, typer.Argument(metavar="NAME", help="The only name under which it can join.")],
    days: TokenDays = 365,
) -> None:
    """Print a token for a site. Its staff save it as relay.token in the site's folder.

    \b
    Example:
      fed relay add-site relay north
    """
    from fedcli.relay.folder import RelayFolder

    print(RelayFolder(folder).add_site(name, days))
    remark(f"Pass this token to {name} privately, for relay.token in its folder.")


@app.command()
def add_researcher(
    folder: RelayDir, name: Annotated[str, typer.Argument(metavar="NAME", help="Whose it is.")], days: TokenDays = 365
) -> None:
    """Print a token for a researcher. Each site still asks for a token of its own.

    \b
    Example:
      fed relay add-researcher relay ann@example.org --days 90
    """
    from fedcli.relay.folder import RelayFolder

    print(RelayFolder(folder).made().researchers.add(name, days)[0])
    remark(f"Pass this token to {name} privately, for the variable FED_RELAY_TOKEN.")


@app.command("list")
def list_tokens(folder: RelayDir) -> None:
    """List the tokens that were given out.

    \b
    Example:
      fed relay list relay
    """
    from fedcli.relay.folder import RelayFolder

    kept = RelayFolder(folder).existing()
    for role, tokens in (("site", kept.sites), ("researcher", kept.researchers)):
        for grant in tokens.grants():
            print(f"{role:<10}  {grant}")


@app.command()
def revoke(
    folder: RelayDir,
    which: Annotated[str, typer.Argument(metavar="NAME_OR_ID", help="All of a name's tokens, or one.")],
) -> None:
    """End tokens. From now on they open no connection.

    \b
    Example:
      fed relay revoke relay ann@example.org
    """
    from fedcli.relay.folder import RelayFolder

    kept = RelayFolder(folder).existing()
    if not (ended := [*kept.sites.revoke(which), *kept.researchers.revoke(which)]):
        raise InvalidInput("No valid token has that name or id.", "See: fed relay list DIR")
    for grant in ended:
        remark(f"Revoked {grant.id} of {grant.holder}.")
