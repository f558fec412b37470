"""The named sets, variables and concept sets of a study, each defined once."""

from itertools import groupby

from specs.language.definitions import definition_of
from specs.language.model import ConceptItem, ConceptSet, Study, walk
from specs.language.readback.criteria import variable_text
from specs.language.readback.events import set_text
from specs.language.readback.names import Names
from specs.language.readback.words import ENTRY, EVENT, Anchor
from specs.language.structure import names_used, unused

_UNUSED = " (not used)"
_SCOPES = {
    (True, False): "with descendants",
    (False, False): "without descendants",
    (True, True): "with descendants and the source codes mapped to them",
    (False, True): "without descendants, with mapped source codes",
}


def definitions(names: Names) -> list[str]:
    study, idle = names.study, unused(names.study)
    lines = [
        f"{names.quoted(name)}{_UNUSED * (('events', name) in idle)} is {set_text(names, events)}."
        for name, events in study.events.items()
        if ("events", name) in idle or not names.is_simple(name)
    ]
    anchors = _anchors(study, names.member)
    return lines + [
        f"{names.variable(name)}{_UNUSED * (('variables', name) in idle)} "
        f"is {variable_text(names, variable, anchors[name])}."
        for name, variable in study.variables.items()
        if not names.is_own_field(name)
    ]


def _anchors(study: Study, member: Anchor) -> dict[str, Anchor]:
    """A variable is about the event on which it is used, so its words depend on where that is."""
    places = [(ENTRY, study.cohort), (member, (study.by, study.analyses)), (EVENT, study.events)]
    users: dict[str, list[Anchor]] = {name: [] for name in study.variables}
    for anchor, part in places:
        nodes = list(walk(part))
        for node in nodes:
            for section, name in names_used(node, study):
                if section == "variables" and anchor not in users[name]:
                    users[name].append(anchor)
                    nodes.append(study.variables[name])
    return {name: _either(anchors or [member]) for name, anchors in users.items()}


def _either(anchors: list[Anchor]) -> Anchor:
    choices = [list(dict.fromkeys(words)) for words in zip(*anchors, strict=True)]
    return Anchor(*(first + (f" (or, where used so, {' or '.join(rest)})" if rest else "") for first, *rest in choices))


def concept_sets(names: Names) -> list[str]:
    idle = unused(names.study)
    return [
        f"{names.concepts[name]}{_UNUSED * (('concepts', name) in idle)}: {_members(concepts)}."
        for name, concepts in names.study.concepts.items()
    ]


def _members(concepts: ConceptSet) -> str:
    known = definition_of(concepts)
    forms = {item for item in known.concepts.include if not item.name} & set(concepts.include) if known else set()
    shown = tuple(item for item in concepts.include if item not in forms)
    parts = [_items(shown)] if shown else []
    if known and forms:
        parts.append(f"{len(forms)} more that the library lists as forms of {known.name}")
    if concepts.codes:
        wildcard = " (* is any ending)" if any(code.endswith("*") for code in concepts.codes) else ""
        parts.append(f"source codes {', '.join(concepts.codes)}{wildcard}")
    return "; ".join(parts) + (f". Excluding {_items(concepts.exclude)}" if concepts.exclude else "")


def _items(items: tuple[ConceptItem, ...]) -> str:
    def scope(item: ConceptItem) -> str:
        return _SCOPES[item.descendants, item.mapped] + (f", chosen as {item.domain}" if item.domain else "")

    return "; ".join(
        ", ".join(f"{item.name} ({item.id})" if item.name else f"concept {item.id}" for item in group) + f", {words}"
        for words, group in groupby(sorted(items, key=scope), scope)
    )
