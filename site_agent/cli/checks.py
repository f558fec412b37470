"""What `status` and `doctor` share: their arguments, and how checks are shown."""

import json
import textwrap
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from specs.console import plain

if TYPE_CHECKING:
    from site_agent.operation.health import Check

Folder = Annotated[Path, typer.Argument(metavar="[DIR]", help="The site's folder.")]
Format = Annotated[Literal["table", "json"], typer.Option("--format", help="How to print it.")]


def require_site(folder: Path) -> None:
    """Settings that are there but wrong are a finding, and not a wrong argument."""
    from site_agent.config import CONFIG_FILE, load_config
    from site_agent.operation.owner import refuse_other_user

    refuse_other_user(folder)
    if not (folder / CONFIG_FILE).is_file():
        load_config(folder)


def show(checks: "list[Check]", form: str, **facts: object) -> None:
    """Ends the command, with 1 if a check failed."""
    from site_agent.operation.health import healthy

    if form == "json":
        print(json.dumps({"version": 1, "healthy": healthy(checks), **facts, "checks": list(map(asdict, checks))}))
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
