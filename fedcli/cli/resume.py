"""`fed resume`: completes a run that some sites have not answered yet."""

from pathlib import Path

import typer

from fedcli.cli.options import OutputFormat, Run, SitesOfRun
from specs.errors import InvalidInput
from specs.support.terminal import remark


def resume(
    run: Run,
    sites: SitesOfRun = None,
    output: OutputFormat = "table",
) -> None:
    """Ask again the sites that gave no answer to a run.

    Their answers are pooled with the others, under the same run id.

    \b
    Example:
      fed resume last
    """
    from fedcli.cli.output import print_result
    from fedcli.cli.progress import live_progress
    from fedcli.runs.store import load_run
    from fedcli.toolbox import Toolbox

    result = load_run(run)
    file = sites or result.origin.sites_file
    # A refusal can pass too: a token is renewed, or the next day brings a new quota. A site repeats one that stands.
    names = result.outstanding + [answer.name for answer in result.answers if answer.status == "refused"]
    if not names:
        remark("Every site has given its last word, so none is asked again.")
    elif file and not sites and not Path(file).exists():
        raise InvalidInput(f"The sites file of run {result.run_id}, {file}, is gone.", "Give --sites FILE.")
    else:
        with (
            Toolbox(file, demo=result.demo, only=names) as toolbox,
            live_progress(toolbox.site_names()) as progress,
        ):
            result, listed = toolbox.resume(result, progress, names), toolbox.site_names()
        if missing := [name for name in names if name not in listed]:
            remark(f"Not in the sites file, so not asked again: {', '.join(missing)}.")
    print_result(result, output)
    raise typer.Exit(result.exit_code)
