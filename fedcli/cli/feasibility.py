"""`fed feasibility`: where a trial's patients are."""

from pathlib import Path
from typing import Annotated

import typer

from fedcli.cli.options import AsOf, Demo, ModelName, OutputFormat, PlanOnly, SitesFile


def feasibility(
    criteria: Annotated[
        Path, typer.Argument(metavar="CRITERIA", help="A text file of inclusion and exclusion lines, or a spec.")
    ],
    target: Annotated[int | None, typer.Option(metavar="N", min=1, help="How many patients the trial needs.")] = None,
    enrolling: Annotated[
        float | None,
        typer.Option(metavar="SHARE", min=0, max=1, help="The share of eligible patients who enrol; 1 by default."),
    ] = None,
    outcome: Annotated[str | None, typer.Option(metavar="TERM", help="An outcome that sites must record.")] = None,
    follow_up: Annotated[
        int | None, typer.Option(metavar="DAYS", min=1, help="How long patients must be followed; 365 by default.")
    ] = None,
    sites: SitesFile = None,
    demo: Demo = False,
    output: OutputFormat = "table",
    as_of: AsOf = None,
    model: ModelName = None,
    plan_only: PlanOnly = False,
) -> None:
    """Count the living patients, seen in the past year, who meet a trial's criteria, and judge each site.

    \b
    Examples:
      fed feasibility criteria.txt --demo
      fed feasibility criteria.txt --target 300 --enrolling 0.2 --outcome stroke
    """
    from fedcli.cli.output import carry_out
    from fedcli.toolbox import Toolbox

    with Toolbox(sites, demo=demo, as_of=as_of, model=model) as toolbox:
        plan = toolbox.plan_feasibility(
            criteria, target=target, enrolling=enrolling, outcome=outcome, follow_up=follow_up
        )
        code = carry_out(toolbox, plan, output, plan_only)
    raise typer.Exit(code)
