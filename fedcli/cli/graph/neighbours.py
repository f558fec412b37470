"""`fed graph neighbours`."""

from typing import Annotated

import typer

from fedcli.cli.graph.options import DemoGraph, NeighbourKind, NodeName
from fedcli.cli.listing import print_rows
from fedcli.cli.options import OutputFormat
from specs.support.terminal import plain, remark

_IN_A_TABLE = 100


def neighbours(
    name: NodeName,
    relation: Annotated[
        str | None, typer.Option("--relation", metavar="VERB", help="Only this relation, such as treats or CtD.")
    ] = None,
    kind: NeighbourKind = None,
    limit: Annotated[
        int | None, typer.Option(metavar="N", min=1, help=f"The most to list: by default {_IN_A_TABLE} in a table.")
    ] = None,
    demo: DemoGraph = False,
    output: OutputFormat = "table",
) -> None:
    """List what a node is joined to, and who says so.

    \b
    Examples:
      fed graph neighbours "multiple sclerosis" --kind Gene --demo
      fed graph neighbours PTGS2 --relation binds --format csv
    """
    from fedcli.knowledge.graph import open_graph

    with open_graph(demo) as graph:
        node = graph.node(name)
        found = graph.neighbours(node, relation, kind)
    shown = found[: limit or (_IN_A_TABLE if output == "table" else None)]
    footnotes = {said: n for n, said in enumerate(dict.fromkeys(one.sources for one in shown), 1)}
    rows = []
    for one in shown:
        outgoing = one.edge.start == node
        rows.append(
            vars(one.node)
            | {"relation": one.relation, "code": one.edge.relation.code, "sources": list(one.sources)}
            | {"direction": "out" if outgoing else "in"}
            | {"edge": f"{one.relation} →" if outgoing else f"← {one.relation}", "source": footnotes[one.sources]}
        )
    if output == "table":
        remark(f"{node.name} ({node.id})")
    full = ["kind", "name", "id", "relation", "code", "direction", "sources"]
    columns = ["edge", "kind", "name", "source"] if output == "table" else full
    print_rows(columns, rows, output, f"{node.name} has no such neighbour.")
    if output == "table":
        for said, number in footnotes.items():
            print("\n" * (number == 1) + plain(f"{number}: {'; '.join(said)}"))
    if len(found) > len(shown):
        remark(f"These are {len(shown):,} of {len(found):,}. Raise --limit, or name a --kind or --relation.")
