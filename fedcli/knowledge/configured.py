"""Which graph is in use. The state folder holds an imported graph, and a connection to Neo4j, which goes first."""

import json
from contextlib import closing
from dataclasses import asdict, astuple
from pathlib import Path

from fedcli.knowledge.backend import Backend, NodeConcept
from fedcli.knowledge.bolt import Server
from fedcli.knowledge.neo4j import Neo4j
from specs.errors import FedError, InvalidInput
from specs.support.files import make_folder, replacing, unwritable, write_whole
from specs.support.home import fed_home

FORMAT_VERSION = 1

ConceptsByNode = dict[str, list[NodeConcept]]


def in_use() -> str | None:
    """`neo4j` or `embedded`, without opening it."""
    return "neo4j" if _connection().exists() else "embedded" if _store().exists() else None


def current() -> tuple[Backend, ConceptsByNode]:
    if _connection().exists():
        return _connected()
    if not _store().exists():
        raise InvalidInput(
            "No knowledge graph is set up.", "Run `fed graph import FOLDER` or `fed graph connect URL`, or use --demo."
        )
    from fedcli.knowledge.embedded import Embedded

    backend = Embedded.at(_store())
    return backend, backend.mapping()


def from_folder(folder: Path, origin: str) -> tuple[Backend, ConceptsByNode]:
    """Opens a folder's graph in memory, and stores nothing."""
    from fedcli.knowledge.embedded import Embedded, build
    from fedcli.knowledge.importer import read_graph

    contents = read_graph(folder)
    return Embedded(build(contents, origin)), contents.mapping


def import_graph(folder: Path) -> list[str]:
    """Puts this graph in use, whole or not at all. Gives notes for the user."""
    import duckdb

    from fedcli.knowledge.embedded import build
    from fedcli.knowledge.importer import read_graph

    contents, store = read_graph(folder), _store()
    origin = f"the graph imported from {folder.resolve().name}"
    make_folder(store.parent)
    try:
        with replacing(store) as draft, closing(build(contents, origin, draft)) as connection:
            connection.execute("CHECKPOINT")
    except (duckdb.IOException, duckdb.TransactionException, duckdb.FatalException):
        raise FedError(f"{store} cannot be written.", "Check that its disk has room.") from None
    if disconnect():
        contents.notes.append("Neo4j is no longer in use. `fed graph connect` goes back to it.")
    return contents.notes


def connect(server: Server, mapping: ConceptsByNode) -> None:
    make_folder(_connection().parent)
    rows = {node: [astuple(concept) for concept in concepts] for node, concepts in mapping.items()}
    saved = {"format_version": FORMAT_VERSION, "server": asdict(server), "mapping": rows}
    write_whole(_connection(), json.dumps(saved))


def disconnect() -> bool:
    """Forgets the connection to Neo4j. Gives whether there was one."""
    try:
        _connection().unlink()
    except FileNotFoundError:
        return False
    except OSError as error:
        raise unwritable(_connection(), error) from None
    return True


def _connected() -> tuple[Backend, ConceptsByNode]:
    again = "Run `fed graph connect` again."
    try:
        saved = json.loads(_connection().read_bytes())
        if (version := saved["format_version"]) != FORMAT_VERSION:
            raise FedError(f"{_connection()} has format {version}, and this fed reads {FORMAT_VERSION}.", again)
        server = Server(**saved["server"])
        mapping = {node: [NodeConcept(*row) for row in rows] for node, rows in saved["mapping"].items()}
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        raise FedError(f"{_connection()} is damaged or cannot be read.", again) from None
    return Neo4j(server), mapping


def _store() -> Path:
    return fed_home() / "graph" / "graph.duckdb"


def _connection() -> Path:
    return fed_home() / "graph" / "neo4j.json"
