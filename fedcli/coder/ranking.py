"""Orders the concepts that a search found for a term which is the name of none."""

from collections import Counter
from collections.abc import Callable, Sequence

from specs.language.model import ConceptItem, ConceptSet
from specs.protocol.messages import Concept, Family
from specs.support.spelling import is_form, search_words

Expand = Callable[[ConceptSet, Sequence[int], int], list[Family]]

HAS_EVERY_WORD = 0.5  # the sites score a name below this if it lacks a word, or only has one that starts alike
_GENERIC = set(search_words("a of the nos unspecified disease disorder finding measurement level test procedure"))


def narrows(name: str, term: str) -> bool:
    """Whether a name is the term and more, as "eye infection" is of "infection"."""
    held, sought = search_words(name), search_words(term)
    more = [word for word in held if word not in _GENERIC and not any(is_form(word, one) for one in sought)]
    return bool(more) and all(any(is_form(word, one) for word in held) for one in sought)


def broadest_first(term: str, ranked: list[Concept], expand: Expand | None) -> tuple[list[Concept], set[int]]:
    """Puts a name that adds nothing to the term first, and then those with most of the others under them.

    It also gives the ids of the parents: those that hold most of the narrower names of their domain.
    """
    whole = [one for one in ranked if one.score >= HAS_EVERY_WORD]
    narrower = {one.id: one for one in whole if narrows(one.label or one.name, term)}
    under: Counter[int] = Counter()
    if expand and len(narrower) > 1:
        any_one = ConceptSet(include=(ConceptItem(id=next(iter(narrower)), descendants=False),))
        relatives = [one for family in expand(any_one, list(narrower), 0) for one in family.concepts]
        under.update(above for above, _ in {(above, one.id) for one in relatives for above in one.ancestors})
    rivals = Counter(one.domain for one in narrower.values())
    parents = {one.id for one in narrower.values() if 2 * under[one.id] >= rivals[one.domain]}
    tenths = {above: 10 * count // len(narrower) for above, count in under.items()}  # a few children prove little
    ranked = sorted(ranked, key=lambda one: (one.score < HAS_EVERY_WORD, one.id in narrower, -tenths.get(one.id, 0)))
    return ranked, parents


def fused(by_words: Sequence[Concept], by_meaning: Sequence[Concept]) -> list[Concept]:
    """Reciprocal rank fusion. A name that lacks one of the words counts for little."""
    points: dict[int, float] = {}
    concepts: dict[int, Concept] = {}
    for ranking in (by_words, by_meaning):
        for rank, one in enumerate(ranking):
            weight = 0.3 if ranking is by_words and one.score < HAS_EVERY_WORD else 1
            points[one.id] = points.get(one.id, 0) + weight / (rank + 2)
            concepts.setdefault(one.id, one)
    return sorted(concepts.values(), key=lambda one: -points[one.id])
