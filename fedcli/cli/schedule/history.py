"""`fed schedule history`."""

import shlex
import sys
from typing import Annotated, Literal

import typer

from fedcli.cli.options import FORMAT, ScheduleName
from specs.errors import FedError
from specs.support.terminal import remark

_IN_A_TABLE = 12


def history(
    name: ScheduleName,
    output: Annotated[Literal["table", "json", "html"], FORMAT] = "table",
    limit: Annotated[
        int | None,
        typer.Option(
            metavar="N", min=1, max=10**9, help=f"The most to list, of the newest: by default {_IN_A_TABLE} in a table."
        ),
    ] = None,
) -> None:
    """Show a schedule's runs, oldest first, with a trend per site.

    \b
    Examples:
      fed schedule history weekly
      fed schedule history weekly --format json
      fed schedule history weekly --format html > weekly.html
    """
    from fedcli.schedules import book
    from fedcli.schedules.history import entries, json_objects

    schedule = book.load(name)
    if output == "json":
        sys.stdout.buffer.write(b"[")
        for number, text in enumerate(json_objects(schedule.name, limit)):
            sys.stdout.buffer.writelines([b",\n" * bool(number), text])
        sys.stdout.buffer.write(b"]\n")
        return
    found = entries(schedule.name, 1 if output == "html" else limit or _IN_A_TABLE)
    if not found:
        empty = f"'{schedule.name}' has not run yet. `fed schedule run {shlex.quote(schedule.name)}` runs it now."
        if output == "html":
            raise FedError(empty)
        remark(empty)
        return

    from fedcli.schedules.trends import sections, trend_up_to

    if output == "html":
        from fedcli.documents.page import Page
        from fedcli.runs.store import load_run

        print(Page(load_run(found[0].run_id).report, trend_up_to(found[0].run_id, limit)).html())
        return

    from fedcli.report.terminal import draw

    draw(sections(schedule, found))
    if found[0].number > 1:
        remark(f"These are the newest {len(found):,} of {found[-1].number:,}. Raise --limit for more.")
