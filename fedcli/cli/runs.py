"""`fed runs`: the runs that are kept."""

from typing import Annotated

import typer

from fedcli.cli.listing import print_rows
from fedcli.cli.options import TableOrJson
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
