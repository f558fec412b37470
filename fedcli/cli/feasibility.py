"""`fed feasibility`: where a trial's patients are."""

from pathlib import Path
from typing import Annotated

import typer

from fedcli.cli.options import AsOf, Demo, Enrolling, ModelName, OutputFormat, PlanOnly, Precise, SitesFile, Strict


def feasibility(
    criteria: Annotated[
        Path, typer.Argument(metavar="CRITERIA", help="Text, CSV, Excel, ClinicalTrials.gov's JSON, or a spec.")
    ],
    target: Annotated[int | None, typer.Option(metavar="N", min=1, help="How many patients the trial needs.")] = None,
    enrolling: Enrolling = None,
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
    precise: Precise = False,
    strict: Strict = False,
) -> None:
    """Count a trial's eligible patients, and judge each site.

    It counts the living who were seen in the past year. `fed schedule add` repeats it.
    Lines that cannot be assessed are listed, and the count is then an upper bound.

    \b
    A file of criteria:
      Inclusion criteria:
      - Age 18 to 75
      - Type 2 diabetes
      Exclusion criteria:
      - eGFR < 45

    \b
    Examples:
      fed feasibility criteria.txt --demo
      fed feasibility criteria.txt --target 300 --enrolling 0.2 --outcome stroke
    """
    from fedcli.cli.output import carry_out, planning
    from fedcli.toolbox import Toolbox

    with Toolbox(sites, demo=demo, as_of=as_of, model=model, precise=precise) as toolbox:
        with planning(f"Feasibility of {criteria.name}", output == "json" and not plan_only):
            plan = toolbox.plan_feasibility(
                criteria, target=target, enrolling=enrolling, outcome=outcome, follow_up=follow_up, strict=strict
            )
        code = carry_out(toolbox, plan, output, plan_only)
    raise typer.Exit(code)
