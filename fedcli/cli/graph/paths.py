"""`fed graph paths`."""

from typing import Annotated

import typer

from fedcli.cli.graph.options import DemoGraph, First, Limit, Second
from fedcli.cli.listing import print_rows
from fedcli.cli.options import OutputFormat
from specs.support.terminal import plain, print_json, remark


def paths(
    a: First,
    b: Second,
    longest: Annotated[int, typer.Option(metavar="N", min=1, max=3, help="The most edges in a path.")] = 3,
    limit: Limit = 10,
    demo: DemoGraph = False,
    output: OutputFormat = "table",
) -> None:
    """Show how two nodes are joined, with each edge's sources.

    The shortest paths come first, and of those, the ones through the least connected nodes.

    \b
    Examples:
      fed graph paths Celecoxib "rheumatoid arthritis" --demo
      fed graph paths Metformin PTGS2 --longest 2 --format json
    """
    from fedcli.knowledge.graph import open_graph

    with open_graph(demo) as graph:
        first, second = graph.node(a), graph.node(b)
        found = graph.paths(first, second, longest, limit + 1)
    shown = found[:limit]
    steps = [
        [
            {"start": e.start.name, "relation": e.relation.verb, "end": e.end.name, "code": e.relation.code}
            | {"start_id": e.start.id, "end_id": e.end.id, "sources": list(e.sources)}
            for e in path.edges
        ]
        for path in shown
    ]
    if output == "json":
        print_json([{"nodes": [*map(vars, p.nodes)], "edges": edges} for p, edges in zip(shown, steps, strict=True)])
    elif output == "csv":
        rows = [{"path": n, "step": at, **e} for n, edges in enumerate(steps, 1) for at, e in enumerate(edges, 1)]
        print_rows(["path", "step", "start", "relation", "end", "code", "start_id", "end_id", "sources"], rows, output)
    else:
        for number, path in enumerate(shown, 1):
            through = ", ".join(f"{node.name} ({node.kind})" for node in path.nodes[1:-1])
            print("\n" * (number > 1) + plain(f"{number}. {f'Through {through}' if through else 'Directly'}"))
            for edge in path.edges:
                print(plain(f"   {edge.start.name} {edge.relation.verb} {edge.end.name}"))
                print(plain(f"     source: {'; '.join(edge.sources)}"))
    if not found:
        remark(f"No path of at most {longest} edges joins {first.name} and {second.name}.")
    elif len(found) > limit:
        remark(f"These are the first {limit:,}. Raise --limit for more.")
