"""`fed resume`: completes a run that some sites have not answered yet."""

from pathlib import Path
from typing import Annotated

import typer

from fedcli.cli.options import OutputFormat, Run
from specs.errors import InvalidInput


def resume(
    run: Run,
    sites: Annotated[
        Path | None, typer.Option("--sites", metavar="FILE", help="Where the sites are. By default the run's file.")
    ] = None,
    output: OutputFormat = "table",
) -> None:
    """Complete a kept run: ask again the sites that were held, unreachable or failed, and pool anew.

    \b
    Example:
      fed resume last
    """
    from fedcli.cli.output import print_result, remark
    from fedcli.cli.progress import live_progress
    from fedcli.runs.store import load_run
    from fedcli.toolbox import Toolbox

    result = load_run(run)
    file = sites or result.origin.sites_file
    if not result.outstanding:
        remark("Every site has given its last word, so none is asked again.")
    elif file and not sites and not Path(file).exists():
        raise InvalidInput(f"The sites file of run {result.run_id}, {file}, is gone.", "Give --sites FILE.")
    else:
        with (
            Toolbox(file, demo=result.demo, only=result.outstanding) as toolbox,
            live_progress(toolbox.site_names()) as progress,
        ):
            result = toolbox.resume(result, progress)
    print_result(result, output)
    raise typer.Exit(result.exit_code)
