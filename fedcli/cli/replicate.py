"""`fed replicate`: a published study, run again and set beside its original."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fedcli.cli.options import AsOf, Demo, Format, OutputFormat, PlanOnly, Precise, SitesFile
from specs.errors import InvalidInput, NotUnderstood
from specs.support.terminal import remark

if TYPE_CHECKING:
    from fedcli.replication.verdict import Replication
    from fedcli.toolbox import Toolbox


def replicate(
    protocol: Annotated[
        str | None,
        typer.Argument(metavar="[PROTOCOL]", help="A YAML file, or one of celecoxib_gi_bleed and glp1_dementia."),
    ] = None,
    sites: SitesFile = None,
    demo: Demo = False,
    output: OutputFormat = "table",
    report: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write an HTML report.")] = None,
    run: Annotated[
        str | None, typer.Option("--run", metavar="RUN", help="Report this kept run of it, and run no study.")
    ] = None,
    as_of: AsOf = None,
    plan_only: PlanOnly = False,
    precise: Precise = False,
    show: Annotated[bool, typer.Option("--show", help="Print the protocol, as a start for your own.")] = False,
    draft: Annotated[
        Path | None, typer.Option(metavar="PAPER", help="Let a model draft a protocol from this text, and print it.")
    ] = None,
    model: Annotated[
        str | None,
        typer.Option(metavar="PROVIDER:NAME", help="The model for --draft. By default $FED_MODEL or model.toml."),
    ] = None,
) -> None:
    """Run a published study, and report how far the results agree.

    \b
    Examples:
      fed replicate glp1_dementia --demo --report dementia.html
      fed replicate celecoxib_gi_bleed --show > protocol.yaml
      fed replicate --draft paper.txt --model PROVIDER:NAME > protocol.yaml
    """
    printing = [name for name, on in (("--draft", draft), ("--show", show), ("--plan-only", plan_only)) if on]
    reporting = [name for name, on in (("--report", report), ("--run", run), ("--format", output != "table")) if on]
    if printing and len(given := printing + reporting) > 1:
        raise InvalidInput(f"{given[0]} prints YAML and runs no study, so it cannot go with {given[1]}.", "Drop one.")
    if bool(protocol) == bool(draft):
        raise InvalidInput("Give either a protocol or --draft PAPER.", "Try: fed replicate glp1_dementia --demo")
    if precise and run:
        raise InvalidInput("--run reports a kept run as it was asked, so it cannot go with --precise.", "Drop one.")
    if model and not draft:
        raise InvalidInput("A model only drafts protocols, and never runs one.", "Leave out --model.")

    from fedcli.replication.protocol import protocol_text, read_protocol
    from fedcli.toolbox import Toolbox

    if draft:
        with Toolbox(sites, demo=demo, as_of=as_of, model=model) as toolbox:
            _draft(draft, toolbox)
        return
    assert protocol
    stated = read_protocol(text := protocol_text(protocol), protocol)
    if show:
        print(text, end="")
        return

    from fedcli.cli.output import answered, planning, print_plan
    from fedcli.replication.plan import plan_replication
    from fedcli.replication.verdict import judge
    from fedcli.runs.store import load_run

    kept = load_run(run) if run else None
    if kept and not (sites or demo):
        sites, demo = Path(kept.origin.sites_file) if kept.origin.sites_file else None, kept.demo
    with Toolbox(sites, demo=demo, as_of=as_of or (kept.origin.as_of if kept else None), precise=precise) as toolbox:
        with planning(stated.title, output == "json"):
            plan = plan_replication(stated, toolbox)
        if plan_only:
            print_plan(plan.planned())
            return
        if kept and kept.study.replace(title=plan.study.title) != plan.study:
            raise InvalidInput(f"Run {kept.run_id} is not this protocol's study.", "Leave out --run to run it anew.")
        result = kept or answered(toolbox, plan.planned())
    _report(judge(plan, result), output, report)
    raise typer.Exit(result.exit_code)


def _report(replication: Replication, output: Format, file: Path | None) -> None:
    from fedcli.cli.output import remark_caveats, remark_run, write_file
    from fedcli.replication.export import to_csv, to_json
    from fedcli.replication.report import answers, sections, terminal_sections

    result = replication.result
    if output == "json":
        print(to_json(replication), flush=True)
    elif output == "csv":
        print(to_csv(replication), end="", flush=True)
        remark_caveats(replication.report)
    else:
        from fedcli.report.terminal import draw

        draw(terminal_sections(replication))
    if result.held:
        remark(
            f"To wait for approval: `fed resume {result.run_id} --wait`. Then repeat this with --run {result.run_id}."
        )
    remark_run(result)
    if file:
        from fedcli.documents.page import Page
        from fedcli.documents.report import Report

        page = Page(Report(replace(result, choices=replication.plan.choices)), sections(replication))
        write_file(file, page.html(answers(replication)).encode())
        remark(f"Wrote {file}")


def _draft(paper: Path, toolbox: Toolbox) -> None:
    from fedcli.replication.drafting import draft, read_paper
    from fedcli.replication.plan import plan_replication
    from fedcli.replication.protocol import read_protocol

    if not toolbox.model:
        raise InvalidInput("Drafting needs a language model.", "Give --model PROVIDER:NAME. See docs/models.md.")
    text = draft(read_paper(paper), toolbox.model)
    print(text, end="", flush=True)
    try:
        notes = plan_replication(read_protocol(text, "the draft"), toolbox).planned().choices
    except (NotUnderstood, InvalidInput) as error:
        notes = [f"It cannot run as it is. {error}"]
    for note in [*notes, "No study was run. Check every line against the paper, and then rewrite `source`."]:
        remark(f"Note: {note}")
