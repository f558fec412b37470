"""`site-agent status`: whether the site is up and well."""

from pathlib import Path

from site_agent.cli.checks import Folder, Format, require_site, show


def status(folder: Folder = Path(), form: Format = "table") -> None:
    """Say whether the site is serving and well. Exits 1 if it is not."""
    require_site(folder)
    from site_agent.operation.status import status_of

    facts = vars(status_of(folder))
    show(facts.pop("checks"), form, **facts)
