"""`fed runs`, `fed show` and `fed report`: the runs that are kept. No site is asked."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from fedcli.cli.listing import print_rows
from fedcli.cli.options import FORMAT, Run, TableOrJson
from specs.errors import InvalidInput
from specs.support.terminal import print_json, remark


def runs(
    limit: Annotated[int, typer.Option("--limit", metavar="N", min=1, max=10**9, help="The most to list.")] = 20,
    output: TableOrJson = "table",
) -> None:
    """List the runs that are kept, newest first.

    \b
    Examples:
      fed runs
      fed runs --limit 1000 --format json
    """
    from fedcli.runs.database import list_runs

    found = list_runs(limit + 1)
    listed = found[:limit]
    if output == "json":
        print_json({"format_version": 1, "runs": [vars(run) for run in listed]})
    else:
        rows = [
            {
                "Run (UTC)": run.run_id,
                "Answered": f"{list(run.sites.values()).count('ok')} of {len(run.sites)}",
                "Asked": run.asked or "(a spec without a title)",
            }
            for run in listed
        ]
        none = "No run is kept yet. `fed ask` and `fed run` keep theirs."
        print_rows(["Run (UTC)", "Answered", "Asked"], rows, output, none)
    if len(found) > limit:
        remark(f"These are the newest {limit:,}. Raise --limit for more.")


def show(
    run: Run,
    output: Annotated[Literal["table", "json", "csv", "parquet"], FORMAT] = "table",
    file: Annotated[Path | None, typer.Option("--output", metavar="FILE", help="Write it here, not to stdout.")] = None,
    trace: Annotated[bool, typer.Option("--trace", help="Print its model's steps and token use, as JSON.")] = False,
) -> None:
    """Show or export a kept run. No site is asked.

    \b
    Examples:
      fed show last
      fed show last --format parquet --output rows.parquet
    """
    if output == "parquet" and not file and sys.stdout.isatty():
        raise InvalidInput("Parquet cannot be shown on a terminal.", "Give --output FILE, or pipe it.")

    from fedcli.cli.output import remark_caveats, remark_run, result_text, write_file
    from fedcli.documents.export import to_parquet
    from fedcli.runs.store import load_run

    result = load_run(run)
    if not trace:
        report = result.report
        content = to_parquet(report) if output == "parquet" else result_text(report, output, bool(file)).encode()
    elif result.trace:
        content = result.trace.as_json().encode()
    else:
        raise InvalidInput(f"No model planned run {result.run_id}, so it has no trace.", "Leave out --trace.")
    if file:
        write_file(file, content)
    else:
        sys.stdout.buffer.write(content)
        sys.stdout.flush()
    if output in ("csv", "parquet"):
        remark_caveats(result.report)
    remark_run(result)
    raise typer.Exit(result.exit_code)


def report(
    run: Run,
    file: Annotated[
        Path | None, typer.Option("--output", metavar="FILE", help="Write it here. By default fed-report-RUN.html.")
    ] = None,
    plots: Annotated[Path | None, typer.Option("--plots", metavar="FOLDER", help="Also save each figure here.")] = None,
    plot_format: Annotated[
        Literal["svg", "png"] | None, typer.Option("--plot-format", help="Of the saved figures; svg by default.")
    ] = None,
) -> None:
    """Write a run as one HTML file, with methods and figures.

    \b
    Examples:
      fed report last
      fed report last --output bleeding.html --plots figures --plot-format png
    """
    if plot_format and not plots:
        raise InvalidInput("--plot-format needs a folder to save the figures in.", "Add --plots FOLDER.")

    from fedcli.cli.output import write_file
    from fedcli.runs.store import load_run

    result = load_run(run)

    from fedcli.documents.page import Page
    from fedcli.knowledge import literature_report as literature
    from fedcli.schedules.trends import trend_up_to

    page = Page(result.report, trend_up_to(result.run_id), literature.of_run(result.run_id))
    file = file or Path(f"fed-report-{result.run_id}.html")
    write_file(file, page.html().encode())
    print(file)
    if plots:
        for name, content in page.plates.figure_files(plot_format or "svg"):
            write_file(plots / name, content)
            print(plots / name)
