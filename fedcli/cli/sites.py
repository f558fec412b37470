"""`fed sites`: who is up, and what data they hold."""

from typing import Annotated, Literal

import typer

from fedcli.cli.options import Demo, SitesFile


def sites(
    sites: SitesFile = None,
    demo: Demo = False,
    output: Annotated[Literal["table", "json"], typer.Option("--format", help="How to print them.")] = "table",
) -> None:
    """Show which sites are up, and what data they hold.

    \b
    Examples:
      fed sites --demo
      fed sites --sites sites.toml --format json
    """
    import json

    from fedcli.report.export import site_data
    from fedcli.report.sites import sites_sections
    from fedcli.report.terminal import draw
    from fedcli.result import exit_code
    from fedcli.toolbox import Toolbox

    with Toolbox(sites, demo=demo) as toolbox:
        answers = toolbox.describe()
    if output == "json":
        print(json.dumps({"sites": [site_data(answer) for answer in answers]}, indent=2), flush=True)
    else:
        draw(sites_sections(answers))
    raise typer.Exit(exit_code(answers))
