"""How `status` and `doctor` show their checks."""

import textwrap
from dataclasses import asdict
from typing import TYPE_CHECKING

import typer

from specs.support.terminal import plain, print_json

if TYPE_CHECKING:
    from site_agent.health import Check


def show(checks: "list[Check]", form: str, **facts: object) -> None:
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
