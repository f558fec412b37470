"""`site-agent doctor`: what is wrong with a site, and how to mend it."""

from pathlib import Path
from typing import Annotated

import typer

from site_agent.cli.checks import Folder, Format, require_site, show

Quick = Annotated[bool, typer.Option("--quick", help="Leave out the studies with known answers.")]


def doctor(folder: Folder = Path(), form: Format = "table", quick: Quick = False) -> None:
    """Check the warehouse, data, permissions, certificate, relay and audit log. Exits 1 on a failure."""
    require_site(folder)
    from site_agent.operation.doctor import examine

    show(examine(folder, quick), form)
