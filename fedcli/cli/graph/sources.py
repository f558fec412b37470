"""`fed graph import`, `connect` and `disconnect`: which graph is in use."""

from contextlib import closing
from pathlib import Path
from typing import Annotated
from urllib.parse import urlsplit

import typer

from specs.errors import InvalidInput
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


def connect(
    url: Annotated[str, typer.Argument(metavar="URL", help="bolt://HOST:7687, or neo4j+s://HOST for TLS.")],
    user: Annotated[str, typer.Option(metavar="NAME", help="Best one who may only read.")] = "neo4j",
    password: Annotated[
        str | None, typer.Option(metavar="PLACE", help="env:NAME or file:PATH. Without it, no login is sent.")
    ] = None,
    database: Annotated[str | None, typer.Option(metavar="NAME", help="By default the server's own.")] = None,
    mapping: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A node_to_omop.tsv, of which a copy is kept.")
    ] = None,
    timeout: Annotated[int, typer.Option(metavar="SECONDS", min=1, max=3600, help="For each query.")] = 30,
) -> None:
    """Use a graph in Neo4j, such as SPOKE or Hetionet.

    \b
    Examples:
      fed graph connect bolt://localhost:7687 --password env:NEO4J_PASSWORD
      fed graph connect neo4j+s://graph.example.org --database spoke \\
        --user reader --password file:spoke.txt --mapping node_to_omop.tsv
    """
    from fedcli.knowledge import configured
    from fedcli.knowledge.bolt import Server
    from fedcli.knowledge.importer import read_mapping
    from fedcli.knowledge.neo4j import Neo4j
    from specs.support.secrets import anchored
    from specs.support.urls import is_loopback

    server = Server(url, user, anchored(password), database, timeout)
    mapped = read_mapping(mapping) if mapping else {}
    if password and "+s" not in (parts := urlsplit(url)).scheme and not is_loopback(parts.hostname or ""):
        remark("Warning: the password travels unencrypted. Use bolt+s:// if the server has TLS.")
    with closing(Neo4j(server)) as backend:
        kinds = backend.kinds()
    if not kinds:
        raise InvalidInput(f"{backend.origin} has no labelled nodes.", "Check --database.")
    configured.connect(server, mapped)
    remark(f"Using {backend.origin}: {sum(kinds.values()):,} nodes of {len(kinds)} kinds.")
    if not mapped:
        remark("Note: To count patients by this graph, connect again with --mapping.")


def disconnect() -> None:
    """Forget Neo4j, and go back to the imported graph.

    \b
    Example:
      fed graph disconnect
    """
    from fedcli.knowledge import configured

    remark("Neo4j is no longer in use." if configured.disconnect() else "Neo4j was not in use.")
