"""Reads a graph from a folder of files, and checks it."""

import json
import re
from array import array
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from fedcli.knowledge import hetionet
from fedcli.knowledge.backend import GraphNode, NodeConcept, sources_in
from fedcli.knowledge.tables import opened, rows
from specs.errors import InvalidInput
from specs.support.concept_ids import KEEP_DIGITS, lost_digits, whole_number
from specs.support.spelling import squeezed

_TABLE = re.compile(r"(?:.*[-_. ])?(nodes|edges|metaedges|node_to_omop)\.(?:tsv|sif|csv|txt)(?:\.gz|\.bz2)?", re.I)
_JSON = re.compile(r"(?!.*metagraph).*\.json(\.gz|\.bz2)?", re.I)
_METAEDGE = re.compile(r".+? [-–<>] (.+) [-–<>] .+")
_LAYOUT = "It needs nodes.tsv and edges.tsv, or Hetionet's published tables or JSON. See docs/graph.md."


@dataclass
class GraphData:
    """A graph as read from files. An edge is four positions: its start, code, end and sources in the tables here."""

    nodes: list[GraphNode] = field(default_factory=list)
    positions: dict[str, int] = field(default_factory=dict)
    codes: dict[str, int] = field(default_factory=dict)
    sources: dict[tuple[str, ...], int] = field(default_factory=dict)
    edges: "array[int]" = field(default_factory=lambda: array("i"))
    verbs: dict[str, str] = field(default_factory=dict)
    relation_sources: dict[str, tuple[str, ...]] = field(default_factory=dict)  # for edges that name none
    mapping: dict[str, list[NodeConcept]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def add_node(self, node: GraphNode, place: str) -> None:
        if node.id not in self.positions:
            self.positions[node.id] = len(self.nodes)
            self.nodes.append(node)
        elif (earlier := self.nodes[self.positions[node.id]]) != node:
            problem = f"{place}: {node.id} is already the {earlier.kind} '{earlier.name}'."
            raise InvalidInput(problem, "Give each node an id of its own.")

    def add_edge(self, start: str, code: str, end: str, sources: tuple[str, ...]) -> None:
        """Raises KeyError for an end that is no node."""
        relation = self.codes.setdefault(code.replace(">", ""), len(self.codes))
        said_by = self.sources.setdefault(sources, len(self.sources))
        self.edges.extend((self.positions[start], relation, self.positions[end], said_by))


def read_graph(folder: Path) -> GraphData:
    """Reads and checks a folder's graph. `folder` may also be a JSON file, whose mapping is then sought beside it."""
    single = folder if folder.is_file() and _JSON.fullmatch(folder.name) else None
    files = _files(folder.parent if single else folder)
    contents = GraphData()
    if single or (files["json"] and not (files["nodes"] and files["edges"])):
        _read_json(single or _one(files, "json", folder), contents)
    else:
        nodes, edges = _one(files, "nodes", folder), _one(files, "edges", folder)
        if files["metaedges"]:
            _read_metaedges(_one(files, "metaedges", folder), contents)
        _read_tables(nodes, edges, contents)
    if not contents.edges:
        raise InvalidInput(f"The graph in {folder} has no edges.", _LAYOUT)
    _name_relations(contents)
    if files["node_to_omop"]:
        contents.mapping = read_mapping(path := _one(files, "node_to_omop", folder))
        if strangers := [id for id in contents.mapping if id not in contents.positions]:
            note = f"{path.name} maps ids that are no nodes: {len(strangers):,}, such as {strangers[0]}."
            contents.notes.append(note)
            contents.mapping = {id: found for id, found in contents.mapping.items() if id in contents.positions}
    return contents


def read_mapping(path: Path) -> dict[str, list[NodeConcept]]:
    mapping: dict[str, dict[int, NodeConcept]] = {}
    for number, (node, written, name, method) in rows(path, ["node_id", "concept_id"], ["concept_name", "method"]):
        if lost_digits(written):
            raise InvalidInput(f"{path}, line {number}: the concept id {written} has lost digits.", KEEP_DIGITS)
        if not 0 < (concept := whole_number(written) or 0) < 2**63:
            problem = f"{path}, line {number}: '{written[:40]}' is not a concept id."
            raise InvalidInput(problem, "Write its digits alone. Leave out a node that has no concept.")
        mapping.setdefault(node, {}).setdefault(concept, NodeConcept(concept, name, method))
    return {node: list(concepts.values()) for node, concepts in mapping.items()}


def _files(folder: Path) -> dict[str, list[Path]]:
    found: dict[str, list[Path]] = {role: [] for role in ("nodes", "edges", "metaedges", "node_to_omop", "json")}
    try:
        paths = sorted(path for path in folder.iterdir() if not path.name.startswith((".", "~")))
    except OSError as error:
        raise InvalidInput(f"{folder}: {error.strerror}.", f"Give the graph's folder. {_LAYOUT}") from None
    for path in paths:
        if table := _TABLE.fullmatch(path.name):
            found[table[1].lower()].append(path)
        elif _JSON.fullmatch(path.name):
            found["json"].append(path)
    return found


def _one(files: dict[str, list[Path]], role: str, folder: Path) -> Path:
    if not files[role]:
        raise InvalidInput(f"{folder} has no table of {role}.", _LAYOUT)
    if len(files[role]) > 1:
        names = " and ".join(path.name for path in files[role])
        raise InvalidInput(f"{folder} has more than one {role} file: {names}.", "Keep only one of them there.")
    return files[role][0]


def _read_tables(nodes: Path, edges: Path, contents: GraphData) -> None:
    read, kinds = 0, dict[str, str]()
    for number, (id, kind, name) in rows(nodes, ["id", "kind", "name"]):
        if [id.lower(), kind.lower()] != ["id", "kind"]:  # the header again, where files were joined
            if (earlier := kinds.setdefault(squeezed(kind), kind)) != kind:
                problem = f"{nodes}, line {number}: the kind '{kind}' is written '{earlier}' further up."
                raise InvalidInput(problem, "Spell it one way.")
            contents.add_node(GraphNode(id, kind, name), f"{nodes}, line {number}")
            read += 1
    if repeated := read - len(contents.nodes):
        contents.notes.append(f"Lines that repeat a node, which is kept once: {repeated:,}.")
    checked: set[str] = set()
    for number, (start, code, end, sources) in rows(edges, ["source", "metaedge", "target"], ["sources"]):
        if code not in checked:
            _check_case(code.replace(">", ""), contents, f"{edges}, line {number}")
            checked.add(code)
        try:
            contents.add_edge(start, code, end, sources_in(sources) if sources else ())
        except KeyError as error:
            problem = f"{edges}, line {number}: '{error.args[0][:80]}' is not in {nodes.name}."
            raise InvalidInput(problem, "Add the node, or delete the line.") from None


def _check_case(code: str, contents: GraphData, place: str) -> None:
    """Refuses an unnamed relation that differs from another only in case. CCrG and CcrG may be two, if named."""
    if code in contents.verbs:
        return
    others = [*contents.verbs, *(() if code in hetionet.RELATIONS else (*hetionet.RELATIONS, *contents.codes))]
    if twin := next((other for other in others if other != code and other.casefold() == code.casefold()), None):
        problem = f"{place}: the relation '{code[:80]}' differs only in letter case from '{twin[:80]}'."
        raise InvalidInput(problem, "Spell it that way or, if it is another relation, name it in metaedges.tsv.")


def _read_metaedges(path: Path, contents: GraphData) -> None:
    for number, (abbreviation, name, sources) in rows(path, ["abbreviation", "metaedge"], ["sources"]):
        code, parts = abbreviation.replace(">", ""), _METAEDGE.fullmatch(name)
        verb = parts[1] if parts else name
        if contents.verbs.setdefault(code, verb) != verb:
            problem = f"{path}, line {number}: {abbreviation} already stands for '{contents.verbs[code]}'."
            raise InvalidInput(problem, "Give each relation an abbreviation of its own.")
        if sources:
            contents.relation_sources[code] = sources_in(sources)


def _name_relations(contents: GraphData) -> None:
    counts = Counter(contents.edges[1::4])
    for code, position in contents.codes.items():
        known = hetionet.RELATIONS.get(code)
        if code not in contents.verbs and not known:
            contents.notes.append(f"No metaedges.tsv names the relation '{code[:80]}', so that is its name.")
        contents.verbs.setdefault(code, known.verb if known else code)
        if source := hetionet.source_of(code, counts[position], len(contents.nodes)):
            contents.relation_sources.setdefault(code, (source,))


def _read_json(path: Path, contents: GraphData) -> None:
    """hetnetpy's format. Each edge is boiled down as it is parsed, since Hetionet's 2 million would fill memory."""

    def boiled(entry: dict[str, object]) -> object:
        if "source_id" in entry and isinstance(data := entry.get("data", {}), dict):
            ends = [tuple(end) if isinstance(end := entry[key], list) else () for key in ("source_id", "target_id")]
            parts = (*ends, entry["kind"], sources_in(data.get("sources") or data.get("source")))
            return tuple(seen.setdefault(part, part) for part in parts)
        return entry

    seen: dict[object, object] = {}
    place = "its top"
    try:
        with opened(path) as file:
            graph = json.load(file, object_hook=boiled)
        short = graph["kind_to_abbrev"]
        for number, node in enumerate(graph["nodes"], 1):
            place = f"node {number}"
            id = f"{node['kind']}::{node['identifier']}"
            contents.add_node(GraphNode(id, str(node["kind"]), str(node["name"])), f"{path}, {place}")
        for number, ((start_kind, start), (end_kind, end), verb, sources) in enumerate(graph["edges"], 1):
            place = f"edge {number}"
            code = short[start_kind] + short[verb] + short[end_kind]
            contents.verbs[code] = verb
            contents.add_edge(f"{start_kind}::{start}", code, f"{end_kind}::{end}", sources)
    except json.JSONDecodeError as error:
        raise InvalidInput(f"{path}, line {error.lineno} is not JSON: {error.msg}.", "Fetch it again.") from None
    except (KeyError, TypeError, ValueError, RecursionError) as error:
        lack = f": it lacks {error}" if isinstance(error, KeyError) else ""
        raise InvalidInput(f"{path} is not a graph in Hetionet's JSON form, at {place}{lack}.", _LAYOUT) from None
