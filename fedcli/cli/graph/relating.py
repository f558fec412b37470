"""`fed graph paths`, `shared`, `similarity` and `similar`: how nodes relate to each other."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from fedcli.cli.graph.options import DemoGraph, First, Limit, NeighbourKind, NodeName, Second, opened
from fedcli.cli.listing import TwoDecimals, print_rows
from fedcli.cli.options import Format, OutputFormat
from specs.support.terminal import plain, print_json, remark

if TYPE_CHECKING:
    from fedcli.knowledge.graph import Similarity

_FIGURES = ["shared", "a", "b", "n", "similarity"]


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
    with opened(demo) as graph:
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


def shared(
    a: First, b: Second, kind: NeighbourKind = None, demo: DemoGraph = False, output: OutputFormat = "table"
) -> None:
    """List the neighbours that two nodes have in common.

    \b
    Examples:
      fed graph shared "multiple sclerosis" psoriasis --demo
      fed graph shared Celecoxib Diclofenac --kind Gene --format json
    """
    with opened(demo) as graph:
        first, second = graph.node(a), graph.node(b)
        found = graph.shared(first, second, kind)
    none = f"{first.name} and {second.name} share no such neighbour." if output == "table" else ""
    print_rows(["kind", "name"], [vars(node) for node in found], output, none)


def similarity(a: First, b: Second, demo: DemoGraph = False, output: OutputFormat = "table") -> None:
    """Score two nodes by the neighbours that they share.

    The score is shared × N / (|A| × |B|): how many times more they share than chance would give. N is the number of
    nodes of that kind in the graph; overall, of all its nodes.

    \b
    Example:
      fed graph similarity "multiple sclerosis" psoriasis --demo
    """
    with opened(demo) as graph:
        first, second = graph.node(a), graph.node(b)
        found = graph.similarity(first, second)
    print_rows(["kind", *_FIGURES], [{"kind": kind} | _figures(one) for kind, one in found.items()], output)
    _explain(first.name, second.name, output)


def similar(
    name: NodeName,
    kind: NeighbourKind = None,
    least_shared: Annotated[int, typer.Option(metavar="N", min=1, help="Only nodes that share this many.")] = 1,
    limit: Limit = 10,
    demo: DemoGraph = False,
    output: OutputFormat = "table",
) -> None:
    """List the most similar nodes of the same kind.

    \b
    Examples:
      fed graph similar "multiple sclerosis" --demo
      fed graph similar "multiple sclerosis" --kind Gene --least-shared 5
    """
    with opened(demo) as graph:
        node = graph.node(name)
        found = graph.similar(node, kind, limit, least_shared)
    rows = [vars(other) | _figures(one) for other, one in found]
    names = ["name"] if output == "table" else ["kind", "name", "id"]
    print_rows([*names, *_FIGURES], rows, output, f"No other {node.kind} shares enough with {node.name}.")
    if found:
        _explain(node.name, f"the other {node.kind}", output)


def _figures(one: "Similarity") -> dict[str, Any]:
    score = None if one.score is None else TwoDecimals(one.score)
    return dict(zip(_FIGURES, (one.shared, one.a, one.b, one.n, score), strict=True))


def _explain(a: str, b: str, output: Format) -> None:
    if output == "table":
        remark(f"a, b: neighbours of {a}, and of {b}.")
        remark("n: such nodes in the graph. similarity = shared × n / (a × b).")
        remark("Within one kind, chance gives 1. The overall score is for ranking.")
