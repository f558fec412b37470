"""`fed graph similarity` and `similar`."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from fedcli.cli.graph.options import DemoGraph, First, Limit, NeighbourKind, NodeName, Second
from fedcli.cli.listing import TwoDecimals, print_rows
from fedcli.cli.options import Format, OutputFormat
from specs.support.terminal import remark

if TYPE_CHECKING:
    from fedcli.knowledge.graph import Similarity

_FIGURES = ["shared", "a", "b", "n", "similarity"]


def similarity(a: First, b: Second, demo: DemoGraph = False, output: OutputFormat = "table") -> None:
    """Score two nodes by the neighbours that they share.

    The score is shared × N / (|A| × |B|): how many times more they share than chance would give. N is the number of
    nodes of that kind in the graph; overall, of all its nodes.

    \b
    Example:
      fed graph similarity "multiple sclerosis" psoriasis --demo
    """
    from fedcli.knowledge.graph import open_graph

    with open_graph(demo) as graph:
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
    from fedcli.knowledge.graph import open_graph

    with open_graph(demo) as graph:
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
