"""`fed graph import`."""

from pathlib import Path
from typing import Annotated

import typer

from specs.support.terminal import remark


def import_folder(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="The graph's files. See docs/graph.md.")],
) -> None:
    """Import a graph, in place of the one in use.

    It takes nodes.tsv and edges.tsv, with metaedges.tsv and node_to_omop.tsv if they are there; or Hetionet's
    published tables or JSON. They may be compressed.

    \b
    Examples:
      fed graph import hetionet/hetnet/tsv
      fed graph import hetionet-v1.0.json.bz2
    """
    from fedcli.knowledge.configured import import_graph
    from fedcli.knowledge.graph import open_graph

    notes = import_graph(folder)
    with open_graph() as graph:
        schema = graph.schema()
    nodes, edges = sum(schema.kinds.values()), sum(one.edges for one in schema.metaedges)
    remark(f"Imported {nodes:,} nodes and {edges:,} edges; {schema.mapped_nodes:,} nodes map to OMOP concepts.")
    if not schema.mapped_nodes:
        notes.append("To count patients by this graph, add node_to_omop.tsv and import it again.")
    for note in notes:
        remark(f"Note: {note}")
