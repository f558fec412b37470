"""`fed runs`: the runs that are kept."""

import sys
from typing import Annotated, Literal

import typer


def runs(
    limit: Annotated[int, typer.Option("--limit", metavar="N", min=1, max=10**9, help="The most to list.")] = 20,
    output: Annotated[Literal["table", "json"], typer.Option("--format", help="How to print the list.")] = "table",
) -> None:
    """List the runs that are kept, newest first.

    \b
    Examples:
      fed runs
      fed runs --limit 1000 --format json
    """
    import json

    from fedcli.runs.database import list_runs
    from specs.console import plain

    found = list_runs(limit + 1)
    listed = found[:limit]
    if output == "json":
        print(json.dumps({"format_version": 1, "runs": [vars(run) for run in listed]}, indent=2))
    elif listed:
        print(f"{'Run (UTC)':24}  Answered  Asked")
        for run in listed:
            answered = f"{list(run.sites.values()).count('ok')} of {len(run.sites)}"
            print(plain(f"{run.run_id:24}  {answered:>8}  {run.asked or '(a spec without a title)'}"))
    else:
        print("No run is kept yet. `fed ask` and `fed run` keep theirs.", file=sys.stderr)
    if len(found) > limit:
        print(f"These are the newest {limit:,}. Raise --limit for more.", file=sys.stderr)
