"""`fed ask`: a question in English."""

from functools import partial
from typing import Annotated

import typer

from fedcli.cli.choosing import at_terminal, or_offer
from fedcli.cli.options import AsOf, Demo, ModelName, OutputFormat, PlanOnly, Precise, SitesFile
from specs.errors import InvalidInput, NotUnderstood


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
    if question is None and not at_terminal():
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
        read, as_json = partial(toolbox.plan, may_run=not plan_only), output == "json" and not plan_only
        with planning(question, as_json):
            plan = read(question) if as_json else or_offer(partial(read, question), read)
        code = carry_out(toolbox, plan, output, plan_only) if plan else NotUnderstood.exit_code
    raise typer.Exit(code)
