"""`site-agent doctor`: what is wrong with a site, and how to mend it."""

from pathlib import Path

from site_agent.cli.checks import Folder, Format, require_site, show


def doctor(folder: Folder = Path(), form: Format = "table") -> None:
    """Check the data, permissions, certificate, relay and audit log. Exits 1 on a failure."""
    require_site(folder)
    from site_agent.operation.doctor import examine

    show(examine(folder), form)
