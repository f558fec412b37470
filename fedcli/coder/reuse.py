"""Takes a cohort out of one study, and writes saved names and graph sets out in another, so it travels complete."""

from collections.abc import Callable
from typing import Any

from fedcli.coder.saved import Saved, SavedProvenance, saved_as, saved_names
from specs.errors import Fault, InvalidInput
from specs.language.model import CONCEPT_FIELDS, Arithmetic, ConceptSet, EventSet, FromGraph, Node, Study, walk
from specs.language.model.base import rewrite
from specs.language.structure import names_used, reachable

Parts = dict[str, dict[str, Any]]  # the nodes of each section, by name
GraphLookup = Callable[[FromGraph, str | None], ConceptSet]  # from a query and a name for its set

_SECTIONS = ("concepts", "events", "variables")
_NAMING = {"concepts", "of", "entry", "intersect", "subtract", "end_of", "censor", "has", "variable", *CONCEPT_FIELDS}


def cohort_of(study: Study, name: str, provenance: SavedProvenance) -> Saved:
    if study.period:
        raise InvalidInput(
            "The study has a `period`, which bounds its cohort but is no part of it.",
            "Remove it, or write the dates under the cohort's `where`, as date: {from: …, to: …}.",
        )
    used = {pair for node in reachable(study, study.cohort) for pair in names_used(node, study)}
    parts: Parts = {
        section: {key: node for key, node in getattr(study, section).items() if (section, key) in used}
        for section in _SECTIONS
    }
    return Saved.model_validate({"version": 1, "name": name, "provenance": provenance, "cohort": study.cohort, **parts})


def parts_of(saved: Saved) -> Parts:
    """A saved list or cohort as parts of a spec, entered under its name. Its inner names get that as a prefix."""
    name, title = saved.name, saved.name.replace("_", " ")
    if saved.codes:
        events = EventSet(table=saved.tables, concepts=(name,))
        return {"concepts": {name: saved.codes.replace(name=title)}, "events": {name: events}, "variables": {}}
    assert saved.cohort
    new = {key: f"{name}.{key}" for section in _SECTIONS for key in getattr(saved, section)}

    def renamed(value: Any) -> Any:
        if isinstance(value, tuple):
            return tuple(map(renamed, value))
        return new.get(value, value) if isinstance(value, str) else value

    def rename(node: Node) -> Node:
        keys = {node.operation[0]} if isinstance(node, Arithmetic) else _NAMING
        return node.replace(**{key: renamed(value) for key, value in node if key in keys})

    parts = {
        section: {new[key]: rewrite(node, rename) for key, node in getattr(saved, section).items()}
        for section in _SECTIONS
    }
    parts["events"][name] = rewrite(saved.cohort, rename).replace(name=title)
    return parts


def declared(study: Study, from_graph: GraphLookup) -> Study:
    """Writes out what only the hub has: saved names, and sets from the graph. The study's own names take precedence."""
    names = set(saved_names())
    own: Parts = {section: dict(getattr(study, section)) for section in _SECTIONS}
    own["concepts"] = {key: _extended(key, given, names, from_graph) for key, given in study.concepts.items()}
    added: Parts = {section: {} for section in _SECTIONS}
    nodes = walk((study.events, study.variables, study.cohort, study.by, study.analyses))
    for section, name in dict.fromkeys(used for node in nodes for used in names_used(node, study)):
        if section == "variables" or name not in names or name in own[section] or not (saved := saved_as(name)):
            continue
        if section == "concepts" and not saved.codes:
            raise Fault((), f"'{name}' is a saved cohort, and no concept set", "Use it where an event set belongs.")
        for part, found in parts_of(saved).items():
            if clash := found.keys() & own[part].keys():
                raise Fault((part, min(clash)), f"the saved {saved.kind} '{name}' has that name too", "Rename it here.")
            added[part] |= found if section == "events" or part == "concepts" else {}
    return study.replace(**{section: added[section] | own[section] for section in _SECTIONS})


def _extended(key: str, given: ConceptSet, names: set[str], from_graph: GraphLookup) -> ConceptSet:
    if given.graph:
        try:
            found = from_graph(given.graph, given.name)
        except InvalidInput as error:
            raise Fault(("concepts", key, "graph"), error.message.rstrip("."), error.suggestion) from None
        given = given.replace(graph=None, name=given.name or found.name, include=found.include + given.include)
    if given.library not in names or not (saved := saved_as(given.library)):
        return given
    if not (codes := saved.codes):
        raise Fault(("concepts", key), f"'{saved.name}' is a saved cohort", "Use it where an event set belongs.")
    return ConceptSet(
        name=given.name or saved.name.replace("_", " "),
        include=codes.include + given.include,
        exclude=codes.exclude + given.exclude,
        codes=codes.codes + given.codes,
    )
