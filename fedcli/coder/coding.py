"""Free text to a concept set."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from fedcli.plan.spelling import name_key
from specs.library import definitions
from specs.messages import Concept
from specs.model import ConceptItem, ConceptSet
from specs.omop import TABLES

Search = Callable[[str, Sequence[str]], list[Concept]]


@dataclass(frozen=True)
class Coding:
    """`concepts` is None when nothing fits, or several things do. Unless it is `exact`, it is only a guess."""

    concepts: ConceptSet | None
    tables: tuple[str, ...]
    provenance: str
    exact: bool
    candidates: tuple[Concept, ...] = ()  # from the sites' vocabularies, best first


def code(text: str, domains: Sequence[str], search: Search) -> Coding:
    wanted = {domain.lower() for domain in domains}
    for key, known in definitions().items():
        names = map(name_key, (key.replace("_", " "), known.name, *known.aliases))
        if name_key(text) in names and (not wanted or wanted & set(known.tables)):
            return Coding(known.concepts, known.tables, f"the library's definition {key}", exact=True)
    found = tuple(search(text, domains))
    exact = [one for one in found if one.match != "near" and one.domain.lower() in TABLES]
    if len(exact) != 1:
        return Coding(None, (), "no single concept has that name", False, found)
    concepts = ConceptSet(name=exact[0].name, include=(ConceptItem(id=exact[0].id, name=exact[0].name),))
    return Coding(concepts, (exact[0].domain.lower(),), "a name in the sites' vocabularies", True, found)
