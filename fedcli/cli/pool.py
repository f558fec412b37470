"""`fed pool`: a meta-analysis of estimates from partners who run no agent."""

from pathlib import Path
from typing import Annotated

import typer

from fedcli.cli.options import OutputFormat
from specs.errors import InvalidInput
from specs.support.terminal import print_json, remark

_MEASURES = "hazard_ratio, rate_ratio, risk_ratio, odds_ratio, rate, risk, prevalence, mean or difference"


def pool(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A CSV or Excel file with a row for each partner.")],
    run: Annotated[
        str | None, typer.Option("--run", metavar="RUN", help="Pool them beside the sites of this run.")
    ] = None,
    measure: Annotated[str | None, typer.Option(metavar="NAME", help=f"What they are: {_MEASURES}.")] = None,
    analysis: Annotated[str | None, typer.Option(metavar="NAME", help="Which of the run's analyses.")] = None,
    outcome: Annotated[str | None, typer.Option(metavar="NAME", help="Which of a comparison's outcomes.")] = None,
    output: OutputFormat = "table",
) -> None:
    """Pool estimates from partners who run no agent.

    They are pooled alone, or beside a run. The columns are site, estimate, ci_low and ci_high; or site, estimate
    and se; or study, yi and vi (or sei).

    \b
    Examples:
      fed pool partners.csv --measure hazard_ratio
      fed pool partners.csv --measure rate_ratio --run last
    """
    from fedcli.estimates import Estimates
    from fedcli.partners import report as partners
    from fedcli.partners.file import read_estimates
    from fedcli.partners.pooling import pool_partners
    from fedcli.report.terminal import draw
    from fedcli.runs.store import load_run

    if (analysis or outcome) and not run:
        raise InvalidInput("--analysis and --outcome choose within a run.", "Add --run, or leave them out.")
    estimates, kept = read_estimates(file), load_run(run) if run else None
    sites = (kept.study, kept.answers) if kept else None
    pooled = pool_partners(estimates, measure, sites, analysis=analysis, outcome=outcome)
    if kept:
        pooled = Estimates(pooled.rows, pooled.warnings + [f"The run: {warning}" for warning in kept.warnings])
    if output == "table":
        draw(partners.sections(pooled))
    elif output == "json":
        print_json(partners.as_data(pooled, kept))
    else:
        print(partners.to_csv(pooled), end="")
        for warning in pooled.warnings:
            remark(f"Warning: {warning}")
