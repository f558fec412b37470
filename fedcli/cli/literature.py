"""`fed literature`: papers on a question, or beside a kept run."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from fedcli.cli.options import OutputFormat
from specs.errors import FedError, InvalidInput
from specs.support.terminal import print_json, remark


def literature(
    subject: Annotated[
        str, typer.Argument(metavar="QUESTION_OR_RUN", help="A question in quotes, a run's id, or `last`.")
    ],
    limit: Annotated[int, typer.Option(metavar="N", min=1, max=200, help="The most to list.")] = 10,
    own: Annotated[
        str | None, typer.Option("--query", metavar="TEXT", help="Send this PubMed query, exactly, instead.")
    ] = None,
    query_only: Annotated[bool, typer.Option("--query-only", help="Print the query, and send nothing.")] = False,
    refresh: Annotated[bool, typer.Option("--refresh", help="Search again, even if the cache is fresh.")] = False,
    output: OutputFormat = "table",
) -> None:
    """Search PubMed for papers on a question or a kept run. Only search terms are sent, and no site is asked.

    NCBI's disclaimer and copyright notice applies: https://www.ncbi.nlm.nih.gov/About/disclaimer.html

    \b
    Examples:
      fed literature "Does semaglutide lower the risk of dementia?"
      fed literature last --query-only
      fed literature last --limit 25 --format csv > papers.csv
    """
    from fedcli.hub import SPEC_SUFFIXES
    from fedcli.knowledge import literature_report as report
    from fedcli.knowledge.literature import find_papers, names_a_run
    from fedcli.knowledge.search_terms import own_query, question_query, study_query
    from fedcli.runs.store import load_run

    if subject.strip().lower().endswith(SPEC_SUFFIXES):
        raise InvalidInput("This takes a question or a run, and not a file.", "Run the spec, then give `last`.")
    run = load_run(subject.lower()) if names_a_run(subject) else None
    if own is not None:
        query = own_query(own)
    else:
        query = study_query(run.study, _site_names()) if run else question_query(subject, _site_names())
    if query_only:
        if output == "json":
            print_json({"format_version": report.FORMAT_VERSION, "query": query.text, "warnings": query.notes})
        else:
            print(query.text)
        for note in [*query.notes, "Nothing was sent."]:
            remark(note)
        return

    try:
        papers = find_papers(query.text, limit, refresh, run.run_id if run else None)
    except FedError:
        remark(f"Query: {query.text}")
        raise
    asked, warnings = (run.question or run.study.title) if run else subject, query.notes + papers.warnings
    if output == "table":
        from fedcli.report.terminal import draw

        draw(report.sections(papers.found, asked, run, warnings))
    elif output == "json":
        print_json(report.as_data(papers.found, papers.cached, asked, run, warnings))
    else:
        print(report.to_csv(papers.found), end="")
        remark(f"Query: {query.text}")
        for warning in warnings + report.caveats(papers.found):
            remark(f"Warning: {warning}")
    if papers.cached:
        days = papers.found.age.days
        age = "under a day" if days < 1 else "1 day" if days == 1 else f"{days} days"
        remark(f"From the cache, {age} old. --refresh searches again.")


def _site_names() -> list[str]:
    """The names of all sites that this machine knows, so that none is sent to PubMed as a clinical term."""
    from fedcli.network.sites import load_sites
    from fedcli.runs.database import select
    from fedcli.toolbox import Toolbox

    names: list[str] = []
    with suppress(FedError):
        names += [name for (name,) in select("SELECT DISTINCT site FROM answers")]
    if file := Toolbox().sites_file:
        with suppress(FedError):
            names += [site.name for site in load_sites(Path(file))]
    return names
