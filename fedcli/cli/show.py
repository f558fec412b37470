"""`fed show`: a kept run, as it was reported."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from fedcli.cli.options import Run
from specs.errors import InvalidInput


def show(
    run: Run,
    output: Annotated[
        Literal["table", "json", "csv", "parquet"], typer.Option("--format", help="How to print the result.")
    ] = "table",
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
