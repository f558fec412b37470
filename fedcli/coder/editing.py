"""Adds terms to a concept set, and leaves others out."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from fedcli.coder.coding import Coding
from fedcli.coder.ranking import Expand
from specs.errors import InvalidInput, NotUnderstood
from specs.language.model import ConceptSet


def edited(
    coding: Coding, add: Sequence[str], drop: Sequence[str], code: Callable[[str], Coding], expand: Expand | None
) -> Coding:
    """The coding with the terms of `add` and without those of `drop`. A bare number is a concept id."""
    if not (concepts := coding.concepts):
        return coding
    for adding, term in [*((True, term) for term in add), *((False, term) for term in drop)]:
        other = code(f"concept {term}" if term.isdecimal() else term)
        if not (other.concepts and other.exact):
            raise NotUnderstood(f"'{term}' is {other.provenance}.", "Give its full name, or its concept id.")
        word = "with" if adding else "without"
        concepts = _with(concepts, other.concepts, expand) if adding else _without(concepts, other.concepts)
        concepts = concepts.replace(name=f"{concepts.name} {word} {other.concepts.name}"[:200])
        coding = replace(
            coding,
            concepts=concepts,
            tables=tuple(dict.fromkeys(coding.tables + other.tables * adding)),
            provenance=f"{coding.provenance}, {word} {other.concepts.name}",
        )
    return coding


def _with(concepts: ConceptSet, other: ConceptSet, expand: Expand | None) -> ConceptSet:
    """The union of two sets. What `other` excludes stays out, unless that would take away part of `concepts`."""
    left_out = [item.id for item in other.exclude]
    families = expand(concepts, left_out, 0) if expand and left_out else []
    held = {up for family in families for one in family.concepts if one.member for up in (one.id, *one.ancestors)}
    own, new = ({item.id for item in one.include} for one in (concepts, other))
    return concepts.replace(
        include=concepts.include + tuple(item for item in other.include if item.id not in own),
        exclude=tuple(item for item in concepts.exclude if item.id not in new)
        + tuple(item for item in other.exclude if item.id not in own | held and item not in concepts.exclude),
        codes=tuple(dict.fromkeys(concepts.codes + other.codes)),
    )


def _without(concepts: ConceptSet, other: ConceptSet) -> ConceptSet:
    """Excludes `other` with all its descendants, also those that its own definition leaves out."""
    if not set(other.codes) <= set(concepts.codes):
        raise InvalidInput(
            f"'{other.name}' cannot be left out: only concepts can, and source codes as the list has them.",
            "Give the concept ids that `fed codes` shows for it.",
        )
    gone = {item.id for item in other.include}
    left = concepts.replace(
        include=tuple(item for item in concepts.include if item.id not in gone),
        exclude=tuple(dict.fromkeys(concepts.exclude + other.include)),
        codes=tuple(code for code in concepts.codes if code not in other.codes),
    )
    if not (left.include or left.codes):
        raise InvalidInput(f"Without '{other.name}', nothing is left.", "Drop one of its descendants instead.")
    return left
