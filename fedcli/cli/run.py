"""`fed run`: a study from its spec."""

import typer

from fedcli.cli.options import AsOf, Demo, OutputFormat, SitesFile, SpecFile


def run(
    spec: SpecFile, sites: SitesFile = None, demo: Demo = False, output: OutputFormat = "table", as_of: AsOf = None
) -> None:
    """Run a spec at every site, and pool the answers.

    \b
    Examples:
      fed run study.yaml --demo
      fed run study.yaml --sites sites.toml --format csv > results.csv
    """
    from fedcli.cli.output import print_result
    from fedcli.cli.progress import live_progress
    from fedcli.toolbox import Toolbox

    with Toolbox(sites, demo=demo, as_of=as_of) as toolbox:
        checked = toolbox.checked(spec)
        with live_progress(toolbox.site_names()) as progress:
            result = toolbox.submit(checked, progress)
        print_result(result, output)
    raise typer.Exit(result.exit_code)
