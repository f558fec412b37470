"""The `fed` command line. Each command imports what it needs when it runs, so that help is instant."""

from typing import Annotated

import typer

from fedcli.cli import (
    ask,
    asking_again,
    codes,
    feasibility,
    graph,
    import_atlas,
    kept_runs,
    literature,
    pool,
    relay,
    replicate,
    saved,
    schedule,
    set_up,
    sites,
    spec_file,
)
from specs.support import program

app = program.program(
    "fed",
    {
        "Start here": {"ask": ask.ask, "report": kept_runs.report, "sites": sites.app},
        "Studies": {
            "run": spec_file.run,
            "check": spec_file.check,
            "feasibility": feasibility.feasibility,
            "schedule": schedule.app,
            "replicate": replicate.replicate,
        },
        "Kept runs": {
            "runs": kept_runs.runs,
            "show": kept_runs.show,
            "resume": asking_again.resume,
            "rerun": asking_again.rerun,
            "pool": pool.pool,
        },
        "Codes and knowledge": {
            "codes": codes.codes,
            "saved": saved.app,
            "import": import_atlas.app,
            "graph": graph.app,
            "literature": literature.literature,
        },
        "Set-up": {"mcp": set_up.mcp, "schema": set_up.schema, "embed": set_up.embed, "relay": relay.app},
    },
)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"fed {version('fed')}")
        raise typer.Exit


_EXIT_CODES = """\b
Exit codes:
  0  every site answered        3  only some sites answered
  1  none did, or a failure     4  the question was not understood
  2  invalid input
"""


@app.callback(epilog=_EXIT_CODES)
def _fed(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Print the version and exit.")
    ] = False,
) -> None:
    """Ask a clinical question once. Every hospital answers from its own OMOP data, with aggregates only.

    \b
    Examples:
      fed ask --demo "How many patients have type 2 diabetes?"
      fed report last
      fed ask --help
    """


def main() -> None:
    program.run(app)
