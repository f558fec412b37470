"""`fed graph concordance`: are diseases that are close in the graph also recorded together?"""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fedcli.cli.options import OutputFormat, Precise, SitesFile
from specs.errors import InvalidInput
from specs.support.terminal import print_json, remark

if TYPE_CHECKING:
    from fedcli.knowledge.concordance import Concordance

_ALIKE = 15


def concordance(
    names: Annotated[list[str] | None, typer.Argument(metavar="[DISEASE]...", help="Names or ids; 4 to 50.")] = None,
    file: Annotated[Path | None, typer.Option("--file", metavar="FILE", help="A name or id on each line.")] = None,
    like: Annotated[str | None, typer.Option(metavar="DISEASE", help="This one, and the most similar.")] = None,
    limit: Annotated[
        int | None, typer.Option(metavar="N", min=3, max=49, help=f"How many for --like; {_ALIKE} by default.")
    ] = None,
    run: Annotated[
        str | None, typer.Option("--run", metavar="RUN", help="Use this kept cooccurrence run, and ask no site.")
    ] = None,
    sites: SitesFile = None,
    demo: Annotated[bool, typer.Option("--demo", help="Use the demo's hospitals and its graph.")] = False,
    seed: Annotated[int, typer.Option(metavar="N", min=0, help="Of the permutations.")] = 0,
    page: Annotated[
        Path | None, typer.Option("--report", metavar="FILE", help="Write HTML with a heat map and a scatter plot.")
    ] = None,
    output: OutputFormat = "table",
    precise: Precise = False,
) -> None:
    """Set diseases' odds ratios against their similarity.

    With no names, it takes every disease that the graph maps to OMOP concepts.

    \b
    Examples:
      fed graph concordance --demo --report concordance.html
      fed graph concordance --like "multiple sclerosis" --sites sites.toml
      fed graph concordance --run last --format csv > pairs.csv
    """
    if run is not None and (names or file or like is not None or sites):
        raise InvalidInput("--run has its own diseases and sites.", "Give either --run, or the diseases to ask about.")
    if limit and like is None:
        raise InvalidInput("--limit goes with --like.", "Add --like DISEASE, or leave it out.")

    from fedcli.cli.progress import live_progress
    from fedcli.knowledge import concordance as work
    from fedcli.knowledge import diseases
    from fedcli.knowledge.graph import open_graph
    from fedcli.runs.store import load_run
    from fedcli.toolbox import Toolbox

    result = None if run is None else load_run(run)
    with Toolbox(sites, demo=demo, precise=precise) as toolbox:
        with open_graph(demo) as graph:
            if result:
                chosen = diseases.of_study(graph, result.study)
            else:
                nodes = [graph.node(name, diseases.KIND) for name in names or ()]
                nodes += diseases.listed(graph, file) if file else []
                nodes += [] if like is None else diseases.alike(graph, like, limit or _ALIKE)
                nodes = nodes or diseases.every_mapped(graph)
                spec, chosen = diseases.study_of(graph, nodes, toolbox.graph_sets.by_name)
                if like is not None:
                    chosen.notes.append("--like chose diseases for their similarity: others may give another ρ.")
            around = work.neighbourhood(graph, list(chosen.nodes.values()))
        if not result:
            checked = toolbox.checked(spec)
            with live_progress(toolbox.site_names()) as progress:
                result = toolbox.submit(checked, progress, choices=chosen.warnings)
    _print(work.concordance(result, chosen, around, seed), output, page, demo)
    raise typer.Exit(result.exit_code)


def _print(found: "Concordance", output: str, page: Path | None, demo: bool) -> None:
    from fedcli.cli.output import remark_caveats, remark_run, write_file
    from fedcli.documents.report import Report
    from fedcli.knowledge import concordance_report as report
    from fedcli.report.terminal import draw

    result = replace(found.result, choices=list(dict.fromkeys([*report.caveats(found), *found.result.choices])))
    if output == "table":
        draw(report.terminal_sections(found))
    elif output == "json":
        print_json(report.as_data(found))
    else:
        print(report.to_csv(found), end="", flush=True)
        remark(f"{report.answer(found)} Similarity is from {found.graph}.")
        remark_caveats(Report(result))
    if output == "table" and not (page or result.not_kept or result.exit_code == 1):
        remark(f"For the plots: fed graph concordance --run {result.run_id[-8:]}{' --demo' * demo} --report plots.html")
    remark_run(result)
    if page:
        from fedcli.documents.page import Page

        write_file(page, Page(Report(result), report.page_sections(found)).html([report.answer(found)]).encode())
        remark(f"Wrote {page}")
