"""`site-agent catalogue`: the counts of codes that requesters read for free."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from site_agent.cli.options import By, Folder, require_site
from specs.support.terminal import plain


def catalogue(
    folder: Folder,
    renew: Annotated[bool, typer.Option("--renew", help="Count the codes again, in today's data.")] = False,
    by: By = None,
) -> None:
    """Show or renew the catalogue: rounded persons per code, which `fed codes` reads.

    It has no noise, so a requester can compare it with the one before. Renew it only after many patients have changed.

    \b
    Examples:
      site-agent catalogue north
      site-agent catalogue north --renew
    """
    require_site(folder)
    if renew:
        import getpass

        from site_agent.operation.catalogue import renew_catalogue

        renew_catalogue(folder, by or getpass.getuser())
    print(*state_of(folder), sep="\n")


def state_of(folder: Path) -> list[str]:
    """What the catalogue is of, and the command that makes it anew."""
    from site_agent.catalogue.stored import load_catalogue

    command = plain(f"  site-agent catalogue {shlex.quote(str(folder))} --renew")
    if not (found := load_catalogue(folder)):
        return ["The site has no catalogue, so `fed codes` shows no counts here. To make one:", command]
    concepts = sum(len(one.concepts) for one in found.tables.values())
    sources = len({source for one in found.tables.values() for _, source, _ in one.sources})
    return [
        plain(f"The catalogue is that of {found.made}, of the data release {found.release}."),
        f"It lists {concepts:,} concept(s) and {sources:,} source code(s). Only this renews it:",
        command,
    ]
