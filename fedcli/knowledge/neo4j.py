"""The graph in Neo4j, laid out as Hetionet and SPOKE are.

A label is a kind (SideEffect), a node has `identifier` and `name`, and a relationship has a type such as TREATS_CtD
and `sources` or `source`. Counts come from the server's own, and walks start from given nodes.
"""

import json
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from fedcli.knowledge import hetionet
from fedcli.knowledge.backend import Edge, EdgeType, GraphNode, Metaedge, Nodes, Via, sources_in
from fedcli.knowledge.bolt import BoltConnection, Server, json_safe
from fedcli.knowledge.cypher import checked
from specs.errors import InvalidInput

if TYPE_CHECKING:
    from neo4j import Result

MOST_ROWS, MOST_CHARACTERS = 10_000, 1_000_000
_SAMPLE = 1000  # edges of a relation, from which the kinds at its ends are told
_TYPE = re.compile(r"([A-Z0-9_]+)_([A-Z]+[a-z]+>?[A-Z][A-Za-z]*)")


@dataclass(frozen=True)
class CypherAnswer:
    columns: list[str]
    rows: list[dict[str, Any]]  # safe for JSON
    cut: str | None  # why there are no more rows, if the query had more


class Neo4j:
    def __init__(self, server: Server) -> None:
        self._connection = BoltConnection(server)
        self._handles: dict[str, int] = {}  # id(n), which old servers have too, of the nodes seen so far
        self.origin = f"Neo4j at {urlsplit(server.url).netloc}"

    def query(self, cypher: str, parameters: Mapping[str, Any] | None = None, limit: int = 200) -> CypherAnswer:
        """A caller's own Cypher, if it only reads the graph."""
        if not 1 <= limit <= MOST_ROWS:
            raise InvalidInput(f"The limit cannot be {limit:,} rows.", f"Ask for 1 to {MOST_ROWS:,}.")

        def take(result: "Result") -> CypherAnswer:
            columns, rows, size = list(result.keys()), list[dict[str, Any]](), 0
            for record in result:
                if len(rows) == limit:
                    return CypherAnswer(columns, rows, f"The result was cut after row {limit:,}.")
                row = dict(zip(columns, map(json_safe, record), strict=True))
                if (size := size + len(json.dumps(row))) > MOST_CHARACTERS:
                    return CypherAnswer(columns, rows, f"The result was cut at {MOST_CHARACTERS:,} characters.")
                rows.append(row)
            return CypherAnswer(columns, rows, None)

        return self._connection.read(checked(cypher), parameters or {}, take, min(limit + 1, 1000))

    def cypher_names(self) -> dict[str, list[str]]:
        """The labels, relationships and properties that a query can use."""
        patterns = [
            f"(:{'|'.join(starts)})-[:{name}]->(:{'|'.join(ends)})" for name, (starts, ends, _) in self._ends.items()
        ]
        keys = [key for (key,) in self._connection.rows("CALL db.propertyKeys()")]
        return {"labels": sorted(self._sizes), "relationships": sorted(patterns), "properties": sorted(keys)}

    def kinds(self) -> dict[str, int]:
        return {_kind(label): size for label, size in self._sizes.items()}

    def relations(self) -> list[EdgeType]:
        return list(dict.fromkeys(self._types.values()))

    def metaedges(self) -> list[Metaedge]:
        return [
            Metaedge.between(self._types[name], [*map(_kind, starts)], [*map(_kind, ends)], count)
            for name, (starts, ends, count) in self._ends.items()
        ]

    def called(self, text: str, kinds: Sequence[str]) -> list[GraphNode]:
        """Asks for one label and one property at a time, which is what the server has indexes for."""
        queries: list[str] = []
        keys: list[list[str | int]] = []
        for label in self._labels(kinds):
            bare = text.removeprefix(f"{_kind(label)}::")
            numbers = [int(bare)] if re.fullmatch(r"0|[1-9][0-9]{0,17}", bare) else []
            keys.append([bare, f"{_kind(label)}::{bare}", *numbers])
            for test in ("n.name = $text", f"{self._keys[label]} IN $keys[{len(keys) - 1}]"):
                queries.append(f"MATCH (n:{_quoted(label)}) WHERE {test} RETURN {_parts('n')} AS node")
        rows = self._connection.rows(" UNION ".join(queries), text=text, keys=keys) if queries else []
        return [self._node(parts) for (parts,) in rows]

    def containing(self, fragments: Sequence[str], least: int, kinds: Sequence[str], limit: int) -> list[GraphNode]:
        queries = [
            f"""MATCH (n:{_quoted(label)}) WITH n, toString(coalesce(n.name, {self._keys[label]})) AS name
                WITH n, name, toLower(name) AS lower
                WITH n, name, size([part IN $fragments WHERE lower CONTAINS part]) AS held WHERE held >= $least
                WITH n, name, held ORDER BY held DESC, size(name), name, toString({self._keys[label]}) LIMIT $limit
                RETURN held, {_parts("n")} AS node"""
            for label in self._labels(kinds)
        ]
        rows = self._connection.rows(" UNION ".join(queries), fragments=list(fragments), least=least, limit=limit)
        held = {self._node(parts): count for count, parts in rows}
        return sorted(held, key=lambda node: (-held[node], len(node.name), node.name, node.id))[:limit]

    def edges(self, nodes: Nodes, via: Via, limit: int, to: Nodes | None = None) -> list[Edge]:
        rows = self._connection.rows(
            f"""{self._step(via)} {"" if to is None else "WITH r, m WHERE id(m) IN $to"}
                WITH r, startNode(r) AS a, endNode(r) AS b LIMIT $limit
                RETURN {_parts("a")}, type(r), {_parts("b")}, coalesce(r.sources, r.source)""",
            nodes=self._handles_of(nodes),
            to=self._handles_of(to or ()),
            limit=limit,
        )
        return [Edge(self._node(a), _relation(name), self._node(b), sources_in(said)) for a, name, b, said in rows]

    def degrees(self, nodes: Nodes, via: Via) -> dict[GraphNode, int]:
        query = f"{self._step(via)} WITH n, count(DISTINCT m) AS degree RETURN {_parts('n')}, degree"
        rows = self._connection.rows(query, nodes=self._handles_of(nodes))
        return {self._node(parts): degree for parts, degree in rows}

    def sharing(self, node: GraphNode, via: Via, limit: int) -> dict[GraphNode, int]:
        rows = self._connection.rows(
            f"""{self._step(via)} WITH DISTINCT n, m
                MATCH (m)-[{self._of(via)}]-(o{self._labelled(node.kind)}) WHERE o <> n AND o <> m
                WITH o, count(DISTINCT m) AS shared LIMIT $limit RETURN {_parts("o")}, shared""",
            nodes=self._handles_of([node]),
            limit=limit,
        )
        return {self._node(parts): shared for parts, shared in rows}

    def close(self) -> None:
        self._connection.close()

    @cached_property
    def _sizes(self) -> dict[str, int]:
        """The number of nodes with each label. A label that every node has, beside others, is left out."""
        labels = [label for (label,) in self._connection.rows("CALL db.labels()")]
        everything, *sizes = self._each(["MATCH (n)", *(f"MATCH (n:{_quoted(x)})" for x in labels)], "count(n)")
        used = {label: size for label, size in zip(labels, sizes, strict=True) if size}
        return {label: size for label, size in used.items() if size < everything} or used

    @cached_property
    def _keys(self) -> dict[str, str]:
        """What identifies the nodes of each label."""
        firsts = self._each([f"MATCH (n:{_quoted(label)}) WITH n LIMIT 1" for label in self._sizes], "keys(n)")
        return {
            label: next((f"n.{key}" for key in ("identifier", "id") if key in keys), "id(n)")
            for label, keys in zip(self._sizes, firsts, strict=True)
        }

    @cached_property
    def _types(self) -> dict[str, EdgeType]:
        return {name: _relation(name) for (name,) in self._connection.rows("CALL db.relationshipTypes()")}

    @cached_property
    def _ends(self) -> dict[str, tuple[list[str], list[str], int]]:
        """The labels at the start and the end of each type, and its number of edges."""
        counts = self._each([f"MATCH ()-[r:{_quoted(name)}]->()" for name in self._types], "count(r)")
        samples = self._each(
            [f"MATCH (a)-[:{_quoted(name)}]->(b) WITH a, b LIMIT {_SAMPLE}" for name in self._types],
            "[collect(DISTINCT labels(a)), collect(DISTINCT labels(b))]",
        )
        return {
            name: (sorted({*map(self._label, starts)}), sorted({*map(self._label, ends)}), count)
            for name, count, (starts, ends) in zip(self._types, counts, samples, strict=True)
            if count
        }

    def _each(self, matches: Sequence[str], value: str) -> list[Any]:
        """One value of each match, in few round trips."""
        parts = [f"{match} WITH {value} AS value RETURN {n} AS n, value" for n, match in enumerate(matches)]
        batches = (" UNION ALL ".join(parts[at : at + 40]) for at in range(0, len(parts), 40))
        found = {n: value for batch in batches for n, value in self._connection.rows(batch)}
        return [found.get(n, []) for n in range(len(matches))]

    def _label(self, labels: Sequence[str]) -> str:
        """The label that gives a node its kind: the rarest of those that it has."""
        return min((x for x in labels if x in self._sizes), key=lambda x: (self._sizes[x], x), default="Unlabelled")

    def _labels(self, kinds: Collection[str]) -> list[str]:
        return [label for label in self._sizes if _kind(label) in kinds]

    def _labelled(self, kind: str | None) -> str:
        return "".join(f":{_quoted(label)}" for label in self._labels([kind] if kind else [])[:1])

    def _of(self, via: Via) -> str:
        names = [_quoted(name) for name, one in self._types.items() if one in via.relations] if via.relations else []
        return f":{'|'.join(names)}" if names else ""

    def _step(self, via: Via) -> str:
        return f"""MATCH (n) WHERE id(n) IN $nodes
                   MATCH (n)-[r{self._of(via)}]-(m{self._labelled(via.kind)}) WHERE m <> n"""

    def _node(self, parts: list[Any]) -> GraphNode:
        handle, labels, identifier, name = parts
        kind, key = _kind(self._label(labels)), str(handle if identifier is None else identifier)
        node = GraphNode(f"{kind}::{key.removeprefix(f'{kind}::')}", kind, key if name is None else str(name))
        self._handles[node.id] = handle
        return node

    def _handles_of(self, nodes: Nodes) -> list[int]:
        for node in nodes:
            if node.id not in self._handles:
                self.called(node.id, [node.kind])
        return list({self._handles[node.id] for node in nodes if node.id in self._handles})


def _parts(node: str) -> str:
    return f"[id({node}), labels({node}), coalesce({node}.identifier, {node}.id), {node}.name]"


def _quoted(name: str) -> str:
    return "`" + name.replace("\\", "\\u005c").replace("`", "``") + "`"


def _kind(label: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z][a-z])|_", " ", label)


def _relation(name: str) -> EdgeType:
    if found := _TYPE.fullmatch(name):
        return EdgeType(found[2].replace(">", ""), found[1].lower().replace("_", " "))
    known = hetionet.RELATIONS.get(code := name.replace(">", ""))
    return EdgeType(code, known.verb if known else name.lower().replace("_", " "))
