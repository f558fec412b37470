"""`fed report`: a kept run as one HTML file."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from fedcli.cli.options import Run
from specs.errors import InvalidInput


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
