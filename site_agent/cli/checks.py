"""`site-agent doctor` and `status`: whether a site is well, and how to mend it if not."""

import textwrap
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from site_agent.cli.options import FolderOrHere, TableOrJson, require_site
from specs.support.terminal import plain, print_json

if TYPE_CHECKING:
    from site_agent.health import Check

Quick = Annotated[bool, typer.Option("--quick", help="Leave out the studies with known answers.")]


def doctor(folder: FolderOrHere = Path(), form: TableOrJson = "table", quick: Quick = False) -> None:
    """Find what is wrong with a site, and say how to mend it.

    It checks the warehouse, data, permissions, certificate, relay and audit log, and exits 1 on a failure.

    \b
    Examples:
      site-agent doctor north
      site-agent doctor north --quick --format json
    """
    require_site(folder)
    from site_agent.operation.doctor import examine

    _show(examine(folder, quick), form)


def status(folder: FolderOrHere = Path(), form: TableOrJson = "table") -> None:
    """Say whether the site is serving and well. Exits 1 if it is not.

    \b
    Example:
      site-agent status north
    """
    require_site(folder)
    from site_agent.operation.status import status_of

    facts = vars(status_of(folder))
    _show(facts.pop("checks"), form, **facts)


def _show(checks: "list[Check]", form: str, **facts: object) -> None:
    """Ends the command, with 1 if a check failed."""
    from site_agent.health import healthy

    if form == "json":
        print_json({"version": 1, "healthy": healthy(checks), **facts, "checks": list(map(asdict, checks))})
    else:
        for check in checks:
            print(_wrapped(f"{check.level:<9}{check.subject}", check.finding))
            if check.mend:
                print(_wrapped("", f"Mend: {check.mend}"))
    raise typer.Exit(0 if healthy(checks) else 1)


def _wrapped(label: str, text: str) -> str:
    return textwrap.fill(
        plain(text),
        79,
        initial_indent=label.ljust(22),
        subsequent_indent=" " * 22,
        break_long_words=False,
        break_on_hyphens=False,
    )
