"""`fed schedule run` and `serve`."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from fedcli.cli.options import OutputFormat
from specs.errors import InvalidInput
from specs.support.terminal import plain, print_json, remark

if TYPE_CHECKING:
    from fedcli.schedules.runner import Activity


def run(
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="Run this one now, due or not.")] = None,
    output: OutputFormat = "table",
) -> None:
    """Run one schedule now, or all that are due.

    Without a name it also asks again the sites that were down or held, and sends the alerts that wait.

    \b
    Examples:
      fed schedule run weekly
      fed schedule run --format json
    """
    if name is None:
        raise typer.Exit(_run_due(output))

    from fedcli.schedules.runner import run_now

    activity = run_now(name)
    _tell(activity)
    if activity.error:
        raise activity.error

    from fedcli.cli.output import print_result

    print_result(activity.runs[-1], output)
    raise typer.Exit(activity.runs[-1].exit_code)


def serve() -> None:
    """Stay in the foreground, and run what falls due.

    It takes the place of `fed schedule install`, as in a container.

    \b
    Example:
      fed schedule serve
    """
    import signal
    import time

    from fedcli.schedules import runner

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        remark("Running schedules as they fall due. Ctrl-C or SIGTERM ends it.")
        for activity in runner.serve(time.sleep):
            _log(activity)
    except KeyboardInterrupt:
        remark("Stopped. A run that was under way will be completed next time.")


def _run_due(output: str) -> int:
    from fedcli.schedules.runner import run_due

    if output == "csv":
        raise InvalidInput("The rows of several studies do not fit one CSV file.", "Name a schedule, or use json.")
    runs, codes = [], set()
    for activity in run_due():
        _log(activity, lines=output == "table")
        runs += activity.runs
        codes |= {result.exit_code for result in activity.runs} | ({1} if activity.error else set())
    if output == "json":
        from fedcli.documents.export import as_data
        from fedcli.documents.report import Report

        print_json([as_data(Report(run)) for run in runs])
    elif not codes and sys.stderr.isatty():  # a timer's log stays quiet
        remark("Nothing is due. `fed schedule list` shows the next times.")
    return 3 if len(codes) > 1 else max(codes, default=0)


def _log(activity: "Activity", lines: bool = True) -> None:
    for result in activity.runs if lines else ():
        from fedcli.documents.report import Report

        print(plain(f"{activity.name}: run {result.run_id}: {' '.join(Report(result).headlines)}"), flush=True)
        for answer in result.answers:
            if answer.status != "ok":
                remark(f"{activity.name}: {answer.name}: {answer.status}: {answer.message}")
    _tell(activity)
    if activity.error:
        remark(f"Error: {activity.name}: {activity.error}")


def _tell(activity: "Activity") -> None:
    for line in [*activity.news, *activity.unsent]:
        remark(f"{activity.name}: {line}")
