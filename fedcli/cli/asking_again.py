"""`fed rerun` and `fed resume`: a kept run's study, sent to its sites again."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fedcli.cli.options import Demo, OutputFormat, Run, SitesOfRun
from specs.errors import InvalidInput
from specs.support.terminal import remark

if TYPE_CHECKING:
    from fedcli.result import Result


def rerun(
    run: Run,
    sites: SitesOfRun = None,
    demo: Demo = False,
    output: OutputFormat = "table",
    precise: Annotated[
        bool | None,
        typer.Option(
            "--precise/--noisy", help="Rounded counts after approval, or noise at once. By default as before."
        ),
    ] = None,
) -> None:
    """Run a kept study again, with the same dates, as a new run.

    \b
    Examples:
      fed rerun last
      fed rerun last --precise
      fed rerun last --sites partners.toml
    """
    from fedcli.cli.output import name_sparse_tables, print_result
    from fedcli.cli.progress import live_progress
    from fedcli.runs.store import load_run
    from fedcli.toolbox import Toolbox

    earlier = load_run(run)
    precise = earlier.origin.precision == "precise" if precise is None else precise
    if sites or demo:
        toolbox = Toolbox(sites, demo=demo, precise=precise)
    else:
        names = [answer.name for answer in earlier.answers]
        toolbox = Toolbox(_sites_file(earlier), demo=earlier.demo, only=names, precise=precise)
    with toolbox:
        name_sparse_tables(toolbox, earlier.study, earlier.origin.sites)
        with live_progress(earlier.origin.sites.among(toolbox.site_names())) as progress:
            result = toolbox.rerun(earlier, progress)
        print_result(result, output)
    raise typer.Exit(result.exit_code)


def resume(
    run: Run,
    sites: SitesOfRun = None,
    output: OutputFormat = "table",
    wait: Annotated[bool, typer.Option("--wait", help="Keep asking until no steward holds it.")] = False,
) -> None:
    """Ask again the sites that gave no answer to a run.

    Their answers are pooled with the others, under the same run id.

    \b
    Examples:
      fed resume last
      fed resume last --wait
    """
    from fedcli.cli.output import print_result
    from fedcli.cli.progress import live_progress
    from fedcli.runs.store import load_run
    from fedcli.toolbox import Toolbox

    result = load_run(run)
    if not (names := result.worth_asking):
        remark("Every site has given its last word, so none is asked again.")
    else:
        with Toolbox(sites or _sites_file(result), demo=result.demo, only=names) as toolbox:
            with live_progress(listed := toolbox.site_names()) as progress:
                result = toolbox.resume(result, progress, names)
            if missing := [name for name in names if name not in listed]:
                remark(f"Not in the sites file, so not asked again: {', '.join(missing)}.")
            if wait and (held := [name for name in result.held if name in listed]):
                remark(f"Waiting for approval at {', '.join(held)}. Ctrl-C stops waiting, and leaves the study there.")
                result = toolbox.await_approval(result)
    print_result(result, output)
    raise typer.Exit(result.exit_code)


def _sites_file(run: "Result") -> str | None:
    """The sites file that the run used, or None for the demo."""
    if (file := run.origin.sites_file) and not Path(file).exists():
        raise InvalidInput(f"The sites file of run {run.run_id}, {file}, is gone.", "Give --sites FILE.")
    return file
