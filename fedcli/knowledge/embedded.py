"""The graph in a DuckDB database."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import pyarrow as pa

from fedcli.knowledge.backend import Edge, EdgeType, GraphNode, Metaedge, NodeConcept, Nodes, Via
from fedcli.knowledge.importer import GraphData
from specs.errors import FedError

FORMAT_VERSION = 1
_AGAIN = "Run `fed graph import FOLDER` again."
_NO_DOWNLOADS: dict[str, Any] = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}

# Each edge in both directions.
_LINKS = """
    WITH links AS NOT MATERIALIZED (
        SELECT * FROM (
            SELECT start AS near, "end" AS far, * FROM edges UNION ALL SELECT "end", start, * FROM edges
        ) WHERE near <> far
          AND relation IN (SELECT key FROM relations WHERE $codes::VARCHAR[] IS NULL OR list_contains($codes, code))
    ),
    given AS (SELECT key FROM nodes WHERE id IN (SELECT unnest($ids::VARCHAR[]))),
    wanted AS (SELECT key FROM nodes WHERE $kind::VARCHAR IS NULL OR kind = $kind)
"""
_OUT = "links WHERE near IN (FROM given) AND far IN (FROM wanted)"


def build(contents: GraphData, origin: str, path: Path | None = None) -> duckdb.DuckDBPyConnection:
    """Writes the database, in memory if there is no path. It adds notes to `contents` on loops and repeated edges."""
    connection = duckdb.connect(path or ":memory:", config=_NO_DOWNLOADS)
    columns = np.frombuffer(contents.edges, dtype=np.intc).reshape(-1, 4).T
    connection.register("listed", pa.table(dict(zip(("start", "relation", "end", "said_by"), columns, strict=True))))
    connection.execute("CREATE TABLE edges AS SELECT DISTINCT * FROM listed ORDER BY start")
    connection.unregister("listed")

    def create(name: str, heading: str, rows: Sequence[Sequence[object]]) -> None:
        connection.execute(f"CREATE TABLE {name} ({heading})")
        if rows:
            table = pa.table({f"c{n}": pa.array(column) for n, column in enumerate(zip(*rows, strict=True))})
            connection.from_arrow(table).insert_into(name)

    create("about", "format_version INT, origin TEXT", [(FORMAT_VERSION, origin)])
    nodes = [(key, node.id, node.kind, node.name, node.name.lower()) for key, node in enumerate(contents.nodes)]
    create("nodes", "key INT, id TEXT, kind TEXT, name TEXT, lower_name TEXT", nodes)
    relations = [
        (key, code, contents.verbs[code], list(contents.relation_sources.get(code, ())))
        for code, key in contents.codes.items()
    ]
    create("relations", "key INT, code TEXT, verb TEXT, sources TEXT[]", relations)
    create("sources", "key INT, sources TEXT[]", [(key, list(names)) for names, key in contents.sources.items()])
    mapping = [(node, one.id, one.name, one.method) for node, found in contents.mapping.items() for one in found]
    create("mapping", "node TEXT, concept_id BIGINT, concept_name TEXT, method TEXT", mapping)

    loops = int((columns[0] == columns[2]).sum())
    repeats = len(columns[0]) - connection.execute("SELECT count(*) FROM edges").fetchall()[0][0]
    if loops:
        contents.notes.append(f"Edges from a node to itself, which are counted but never followed: {loops:,}.")
    if repeats:
        contents.notes.append(f"Lines that repeat an edge, which is kept once: {repeats:,}.")
    return connection


class Embedded:
    def __init__(self, connection: duckdb.DuckDBPyConnection) -> None:
        self._connection = connection
        [(version,)] = self._rows("SELECT format_version FROM about")
        if version != FORMAT_VERSION:
            raise FedError(f"The graph is stored in format {version}, and this fed reads {FORMAT_VERSION}.", _AGAIN)
        self.origin: str = self._rows("SELECT origin FROM about")[0][0]

    @classmethod
    def at(cls, path: Path) -> "Embedded":
        try:
            return cls(duckdb.connect(path, read_only=True, config=_NO_DOWNLOADS))
        except duckdb.Error:
            raise FedError(f"{path} is damaged or cannot be read.", _AGAIN) from None

    def mapping(self) -> dict[str, list[NodeConcept]]:
        found: dict[str, list[NodeConcept]] = {}
        for node, *concept in self._rows("FROM mapping"):
            found.setdefault(node, []).append(NodeConcept(*concept))
        return found

    def kinds(self) -> dict[str, int]:
        return dict(self._rows("SELECT kind, count(*) FROM nodes GROUP BY kind"))

    def relations(self) -> list[EdgeType]:
        return [EdgeType(*row) for row in self._rows("SELECT code, verb FROM relations")]

    def metaedges(self) -> list[Metaedge]:
        rows = self._rows("""
            SELECT code, verb, list(DISTINCT a.kind), list(DISTINCT b.kind), count(*)
            FROM edges JOIN relations r ON r.key = relation
            JOIN nodes a ON a.key = start JOIN nodes b ON b.key = "end" GROUP BY code, verb""")
        return [Metaedge.between(EdgeType(code, verb), starts, ends, count) for code, verb, starts, ends, count in rows]

    def called(self, text: str, kinds: Sequence[str]) -> list[GraphNode]:
        sql = """SELECT id, kind, name FROM nodes
                 WHERE list_contains($kinds, kind) AND (name = $text OR id = $text OR id = kind || '::' || $text)"""
        return [GraphNode(*row) for row in self._rows(sql, text=text, kinds=list(kinds))]

    def containing(self, fragments: Sequence[str], least: int, kinds: Sequence[str], limit: int) -> list[GraphNode]:
        held = " + ".join(f"contains(lower_name, $f{n})::INT" for n in range(len(fragments)))
        sql = f"""SELECT id, kind, name FROM (SELECT *, {held} AS held FROM nodes WHERE list_contains($kinds, kind))
                  WHERE held >= $least ORDER BY held DESC, length(name), name, id LIMIT $limit"""
        named = {f"f{n}": fragment for n, fragment in enumerate(fragments)}
        return [GraphNode(*row) for row in self._rows(sql, kinds=list(kinds), least=least, limit=limit, **named)]

    def edges(self, nodes: Nodes, via: Via, limit: int, to: Nodes | None = None) -> list[Edge]:
        sql = f"""
            SELECT a.id, a.kind, a.name, code, verb, b.id, b.kind, b.name, if(len(s.sources) > 0, s.sources, r.sources)
            FROM (
                FROM {_OUT} AND far IN (
                    SELECT key FROM nodes WHERE $to::VARCHAR[] IS NULL OR id IN (SELECT unnest($to::VARCHAR[]))
                ) LIMIT $limit
            ) JOIN relations r ON r.key = relation JOIN sources s ON s.key = said_by
            JOIN nodes a ON a.key = start JOIN nodes b ON b.key = "end"
        """
        rows = self._walk(sql, nodes, via, limit=limit, to=None if to is None else [node.id for node in to])
        return [Edge(GraphNode(*row[:3]), EdgeType(*row[3:5]), GraphNode(*row[5:8]), tuple(row[8])) for row in rows]

    def degrees(self, nodes: Nodes, via: Via) -> dict[GraphNode, int]:
        sql = f"""SELECT id, kind, name, degree
                  FROM (SELECT near, count(DISTINCT far) AS degree FROM {_OUT} GROUP BY near)
                  JOIN nodes ON key = near"""
        return {GraphNode(*row[:3]): row[3] for row in self._walk(sql, nodes, via)}

    def sharing(self, node: GraphNode, via: Via, limit: int) -> dict[GraphNode, int]:
        sql = f"""SELECT id, kind, name, count(DISTINCT near) FROM links JOIN nodes ON key = far
                  WHERE near IN (SELECT far FROM {_OUT}) AND kind = $own AND far NOT IN (FROM given)
                  GROUP BY id, kind, name LIMIT $limit"""
        return {GraphNode(*row[:3]): row[3] for row in self._walk(sql, [node], via, own=node.kind, limit=limit)}

    def close(self) -> None:
        self._connection.close()

    def _walk(self, sql: str, nodes: Nodes, via: Via, **parameters: object) -> list[Any]:
        codes = None if via.relations is None else [relation.code for relation in via.relations]
        return self._rows(_LINKS + sql, ids=[node.id for node in nodes], codes=codes, kind=via.kind, **parameters)

    def _rows(self, sql: str, **parameters: object) -> list[Any]:
        with self._connection.cursor() as cursor:  # one each, since tools are called from several threads
            return cursor.execute(sql, parameters or None).fetchall()
