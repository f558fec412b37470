"""`fed graph search`."""

from typing import Annotated

import typer

from fedcli.cli.graph.options import DemoGraph, Limit
from fedcli.cli.listing import print_rows
from fedcli.cli.options import OutputFormat
from specs.support.terminal import remark


def search(
    text: Annotated[str, typer.Argument(metavar="TEXT", help="Words of a name, or an id.")],
    kind: Annotated[str | None, typer.Option("--kind", metavar="KIND", help="Only nodes of this kind.")] = None,
    limit: Limit = 20,
    demo: DemoGraph = False,
    output: OutputFormat = "table",
) -> None:
    """Find nodes by name.

    \b
    Examples:
      fed graph search sclerosis --demo
      fed graph search "diabetes type" --kind Disease
    """
    from fedcli.knowledge.graph import open_graph

    with open_graph(demo) as graph:
        found = graph.search(text, kind, limit + 1)
        nearest = [] if found else graph.nearest(text, kind)
        unsearched = [] if kind else graph.unsearched()
    none = "No name holds that." + (f" The nearest: {'; '.join(node.name for node in nearest)}." if nearest else "")
    print_rows(["kind", "name", "id"], [vars(node) for node in found[:limit]], output, none)
    if len(found) > limit:
        remark(f"These are the first {limit:,}. Raise --limit for more.")
    if unsearched:
        remark(f"Too many to search unless --kind names them: {', '.join(unsearched)}.")
