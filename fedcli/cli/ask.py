"""`fed ask`: a question in English."""

import sys
from typing import Annotated

import typer

from fedcli.cli.options import AsOf, Demo, ModelName, OutputFormat, PlanOnly, Precise, SitesFile
from specs.errors import InvalidInput


def ask(
    question: Annotated[
        str | None, typer.Argument(metavar="[QUESTION]", help="The question, in quotes. Without one, a prompt opens.")
    ] = None,
    sites: SitesFile = None,
    demo: Demo = False,
    output: OutputFormat = "table",
    as_of: AsOf = None,
    model: ModelName = None,
    plan_only: PlanOnly = False,
    precise: Precise = False,
) -> None:
    """Ask every site a question, and pool the answers.

    \b
    Examples:
      fed ask --demo "How many women have hypertension?"
      fed ask --demo "Prevalence of type 2 diabetes by sex"
      fed ask "How many adults take metformin?" --plan-only > study.yaml
      fed ask --demo

    Then `fed report last` writes the answer as an HTML report.
    """
    if question is None and not (sys.stdin.isatty() and sys.stderr.isatty()):
        raise InvalidInput(
            "There is no question, and no terminal at which to ask for one.", 'Write: fed ask "QUESTION"'
        )

    from fedcli.cli.output import carry_out, planning
    from fedcli.toolbox import Toolbox

    with Toolbox(sites, demo=demo, as_of=as_of, model=model, precise=precise) as toolbox:
        if question is None:
            from fedcli.cli.conversation import converse

            converse(toolbox, output, plan_only)
            return
        with planning(question, output == "json" and not plan_only):
            plan = toolbox.plan(question, may_run=not plan_only)
        code = carry_out(toolbox, plan, output, plan_only)
    raise typer.Exit(code)
