"""Lets a model use only the concept ids that a tool gave it, so that it cannot make any up."""

from collections.abc import Iterator, Mapping

from specs.errors import InvalidInput
from specs.language.load import parse
from specs.language.model import ConceptItem, Facts, Node, Study
from specs.language.model.base import rewrite, walk
from specs.language.model.criteria import CONCEPT_FIELDS
from specs.language.omop import DEMOGRAPHICS


def concepts_in(part: object) -> Iterator[tuple[int, str]]:
    """Each id in a part of a spec, with its label there, if any."""
    for node in walk(part):
        if isinstance(node, ConceptItem):
            yield node.id, node.name or ""
        elif isinstance(node, Facts):
            for field in (*CONCEPT_FIELDS, *DEMOGRAPHICS):
                yield from ((item, "") for item in getattr(node, field) or () if isinstance(item, int))


def vouched(study: Study, known: Mapping[int, str]) -> Study:
    """The study with each id under its known name, so that a wrong label cannot make the read-back look right."""
    if unknown := sorted({number for number, _ in concepts_in(study)} - known.keys()):
        raise InvalidInput(
            f"These concept ids came from no tool: {', '.join(map(str, unknown[:20]))}.",
            "Look each term up with find_concepts, and use the ids that it gives.",
        )

    def labelled(node: Node) -> Node:
        return node.replace(name=known[node.id] or None) if isinstance(node, ConceptItem) else node

    return parse(rewrite(study, labelled).as_data())  # the names come from sites, so they are checked too
