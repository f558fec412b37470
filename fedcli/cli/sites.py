"""`fed sites`: who is up and what data they hold, and adding one."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from fedcli.cli.options import Demo, Replace, SitesFile, TableOrJson
from specs.errors import InvalidInput
from specs.support.options import Key
from specs.support.terminal import print_json, remark

app = typer.Typer()


@app.callback(invoke_without_command=True)
def sites(context: typer.Context, sites: SitesFile = None, demo: Demo = False, output: TableOrJson = "table") -> None:
    """Show each site's data and your allowance there, or add a site.

    \b
    Examples:
      fed sites --demo
      fed sites --sites sites.toml --format json
      fed sites add north.invite
    """
    if context.invoked_subcommand:
        if sites or demo:
            raise InvalidInput("An option stands before `add`.", "Write: fed sites add INVITATION --sites FILE")
        return

    from fedcli.documents.export import site_data
    from fedcli.report.sites import sites_sections
    from fedcli.report.terminal import draw
    from fedcli.result import exit_code
    from fedcli.toolbox import Toolbox

    with Toolbox(sites, demo=demo) as toolbox:
        answers = toolbox.describe()
    if output == "json":
        print_json({"sites": [site_data(answer) for answer in answers]})
    else:
        draw(sites_sections(answers))
    raise typer.Exit(exit_code(answers))


@app.command()
def add(
    invitation: Annotated[
        str,
        typer.Argument(metavar="INVITATION", help="A file with what `site-agent invite` printed. By default stdin."),
    ] = "-",
    sites: Annotated[
        Path | None,
        typer.Option(
            "--sites", metavar="FILE", help="The file to add it to. By default $FED_SITES, or else ./sites.toml."
        ),
    ] = None,
    name: Annotated[
        str | None, typer.Option("--name", metavar="NAME", help="By default what the site calls itself.")
    ] = None,
    replace: Replace = False,
    certificate: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Your client certificate (PEM), if the site asks for one.")
    ] = None,
    key: Key = None,
) -> None:
    """Add a site from its invitation. Its token goes into your data folder, and not into the sites file.

    \b
    Example:
      fed sites add north.invite
    """
    from fedcli.network.invitation import add_site
    from specs.support.files import read_text, text_of
    from specs.support.limits import MAX_BYTES

    if invitation != "-":
        text = read_text(Path(invitation))
    elif sys.stdin.isatty():
        raise InvalidInput("No invitation was given.", "Save it to a file, and run: fed sites add FILE")
    else:
        text = text_of(sys.stdin.buffer.read(MAX_BYTES), "The invitation")
    path = sites or Path(os.environ.get("FED_SITES") or "sites.toml")
    own = {option: file for option, file in (("certificate", certificate), ("key", key)) if file}
    added = add_site(path, text, name, own, replace)
    remark(f"Added {added.name} to {path}. Delete the invitation, and try: fed sites")
    if added.relay and isinstance(added.relay_token, str):
        remark(f"Set {added.relay_token} to your token for the relay {added.relay.origin}.")
