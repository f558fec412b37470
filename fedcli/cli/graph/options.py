"""What the graph's commands share: their options, and the way to the graph."""

from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from fedcli.knowledge.graph import Graph

DemoGraph = Annotated[bool, typer.Option("--demo", help="Use the demo's small graph.")]
NodeName = Annotated[str, typer.Argument(metavar="NODE", help="A node's name or id.")]
First = Annotated[str, typer.Argument(metavar="A", help="A node's name or id.")]
Second = Annotated[str, typer.Argument(metavar="B", help="Another's.")]
NeighbourKind = Annotated[
    str | None, typer.Option("--kind", metavar="KIND", help="Only neighbours of this kind, such as Gene.")
]
Limit = Annotated[int, typer.Option("--limit", metavar="N", min=1, max=100_000, help="The most to list.")]


def opened(demo: bool = False) -> "AbstractContextManager[Graph]":
    from fedcli.knowledge.graph import open_graph

    return open_graph(demo)
