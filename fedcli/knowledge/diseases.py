"""The diseases of a concordance: named, in a file, like one disease, or of a kept run. Also their study."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fedcli.grammar.terms import key_for
from fedcli.knowledge.backend import GraphNode
from fedcli.knowledge.concept_sets import LEAST_SHARED
from fedcli.knowledge.graph import Graph
from fedcli.knowledge.mapping import ByName, mapped
from specs.analyses.cooccurrence import MAX_CONDITIONS, Cooccurrence
from specs.errors import InvalidInput
from specs.language.model import Study
from specs.language.structure import leaves
from specs.support.files import read_bytes
from specs.support.spelling import squeezed
from specs.support.tables import pages_in, table_in
from specs.support.terminal import plain

KIND = "Disease"
LEAST_DISEASES = 4
_HEADINGS = ("disease", "diseases", "diseasename", "name", "names", "nodeid", "node", "id")  # the first found is read
_CHOOSE = "Name them, or give --file FILE or --like DISEASE."


@dataclass(frozen=True)
class Diseases:
    nodes: dict[str, GraphNode]  # by the name of each one's event set
    unmapped: dict[str, str]  # why, by name
    notes: list[str]

    @property
    def warnings(self) -> list[str]:
        lost = "; ".join(f"{name} ({why})" for name, why in self.unmapped.items())
        return [f"Unmapped, and so left out: {lost}."] * bool(lost) + self.notes


def listed(graph: Graph, path: Path) -> list[GraphNode]:
    """The diseases in a file: a name or an id on each line, or in one column of a table."""
    lines = [(place, name) for place, name in _names(graph, path) if not name.startswith("#")]
    if not lines:
        raise InvalidInput(f"{path} names no disease.", "Write one name on each line.")
    _check_most(len({name for _, name in lines}))
    nodes = []
    for place, name in lines:
        try:
            nodes.append(graph.node(name, KIND))
        except InvalidInput as error:
            raise InvalidInput(f"{place}: {error.message}", error.suggestion) from None
    return nodes


def _names(graph: Graph, path: Path) -> Iterator[tuple[str, str]]:
    def column(headings: Iterable[str]) -> str:
        found = {squeezed(heading): heading for heading in headings if not heading.startswith("#")}
        return next((found[heading] for heading in _HEADINGS if heading in found), "")

    def is_disease(row: dict[str, str]) -> bool:
        with suppress(InvalidInput):
            return bool(graph.node(row.get(column(row), ""), KIND))
        return False

    saved = read_bytes(path)
    if table := table_in(saved, str(path), column, is_disease):
        at = table.header.index(column(table.header))
        for line, cells in table.rows:
            yield table.page.place(line), "".join(cells[at : at + 1]) or " ".join(cells).strip()
        return
    pages = pages_in(saved, str(path), column)
    if len(pages) > 1:
        raise InvalidInput(f"{path} has several sheets.", "Head the column of diseases 'Disease'.")
    for page in pages:
        for line, cells in page.rows:
            if name := " ".join(cells).strip(" \t\xa0,;").strip('"').strip():
                yield page.place(line), name


def alike(graph: Graph, name: str, limit: int) -> list[GraphNode]:
    node = graph.node(name, KIND)
    return [node, *(other for other, _ in graph.similar(node, limit=limit, least_shared=LEAST_SHARED))]


def every_mapped(graph: Graph) -> list[GraphNode]:
    nodes = list(_concept_ids(graph))
    if not LEAST_DISEASES <= len(nodes) <= MAX_CONDITIONS:
        limits = f"a concordance takes {LEAST_DISEASES} to {MAX_CONDITIONS}"
        raise InvalidInput(f"The graph maps {len(nodes):,} diseases to OMOP concepts, and {limits}.", _CHOOSE)
    return nodes


def study_of(graph: Graph, nodes: Sequence[GraphNode], by_name: ByName) -> tuple[dict[str, Any], Diseases]:
    """The spec that counts their co-occurrence in everyone. They are sorted, so that their order changes no result."""
    nodes = sorted(set(nodes), key=lambda node: (node.name.lower(), node.id))
    _check_most(len(nodes))
    concepts: dict[str, Any] = {}
    keys, unmapped, methods = {}, {}, set()
    for one in mapped(graph, nodes, by_name):
        if not one.concepts:
            unmapped[one.node.name] = one.method
            continue
        key = key_for(one.node.name)
        key = key if key and key not in keys else key_for(one.node.id)
        keys[key] = one.node
        concepts[key] = {"name": plain(one.node.name)[:150], "include": [item.model_dump() for item in one.concepts]}
        methods.add(one.method.partition(" (")[0])
    notes = [f"Diseases became OMOP concepts by {' or '.join(sorted(methods))}, with no clinical review."]
    spec = {
        "version": 1,
        "title": f"Co-occurrence of {len(keys)} diseases",
        "concepts": concepts,
        "events": {key: {"table": "condition", "concepts": key} for key in keys},
        "cohort": {"entry": "everyone"},
        "analyses": [{"kind": "cooccurrence", "conditions": list(keys)}],
    }
    return spec, _enough(Diseases(keys, unmapped, notes))


def analysis_of(study: Study) -> Cooccurrence:
    found = [one for one in study.analyses if isinstance(one, Cooccurrence)]
    if len(found) != 1:
        problem = f"That run has {len(found) or 'no'} cooccurrence analyses, and a concordance needs one."
        raise InvalidInput(problem, f"Leave out --run to start a study of diseases. {_CHOOSE}")
    return found[0]


def of_study(graph: Graph, study: Study) -> Diseases:
    """The diseases of a study's conditions: each maps to exactly its concepts, or else has its concept set's name."""
    known = _concept_ids(graph)
    nodes: dict[str, GraphNode] = {}
    unmapped, by_name = {}, []
    for name in analysis_of(study).conditions:
        keys, ids = _concept_sets(study, name), ids_of(study, name)
        label = " or ".join(study.concepts[key].name or key.replace("_", " ") for key in sorted(keys)) or name
        same = [node for node, own in known.items() if own == ids]
        found = same if len(same) == 1 else []
        with suppress(InvalidInput):
            found = found or [graph.node(label, KIND)]
        if not found:
            unmapped[label] = "no one disease of the graph has its concepts or its name"
        elif found[0] in nodes.values():
            unmapped[f"{label} [{name}]"] = "an earlier condition is the same disease"
        else:
            nodes[name] = found[0]
            by_name += [label] * (found[0] not in same)
    notes = [f"Matched to the graph by name, and not by concepts: {', '.join(by_name)}."] if by_name else []
    return _enough(Diseases(nodes, unmapped, notes))


def ids_of(study: Study, condition: str) -> set[int]:
    return {item.id for key in _concept_sets(study, condition) for item in study.concepts[key].include}


def _concept_sets(study: Study, condition: str) -> set[str]:
    return {key for leaf in leaves(study, study.events[condition]) for key in leaf.concepts}


def _concept_ids(graph: Graph) -> dict[GraphNode, set[int]]:
    """The concept ids of each disease that the graph itself maps."""
    return {node: {one.id for one in own} for node, own in graph.concepts(graph.every(KIND)).items() if own}


def _check_most(count: int) -> None:
    if count > MAX_CONDITIONS:
        raise InvalidInput(f"That is {count:,} diseases, and the limit is {MAX_CONDITIONS}.", "Name fewer.")


def _enough(diseases: Diseases) -> Diseases:
    if len(diseases.nodes) < LEAST_DISEASES:
        lost = "".join(f"\n  {name}: {why}" for name, why in diseases.unmapped.items())
        raise InvalidInput(
            f"A concordance needs at least {LEAST_DISEASES} diseases, and there are {len(diseases.nodes)}.",
            "Give more of them." + (f" These could not be mapped:{lost}" if lost else ""),
        )
    return diseases
