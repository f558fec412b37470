"""Expands concept sets in the site's vocabulary: descendants, replacements of retired concepts, and source codes."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property, partial

from site_agent.compile import vocabulary
from site_agent.compile.vocabulary import ConceptRow, MapsTo
from site_agent.warehouse.store import Store
from specs.language.model import ConceptItem, ConceptSet
from specs.language.omop import FIRST_LOCAL_CONCEPT, MAPS_TO, REPLACED_BY


@dataclass(frozen=True)
class Members:
    """What a list of items stands for."""

    written: frozenset[int]  # the items themselves, their descendants and their mapped codes
    ids: frozenset[int]  # and the replacements of retired ones, with their descendants
    inexact: dict[int, MapsTo]  # the retired ones for which no single concept stands


class Expansion:
    """One concept set at one site."""

    def __init__(self, lookup: "_Lookup", concepts: ConceptSet) -> None:
        self._lookup, self.concepts = lookup, concepts
        self._included, self._excluded = lookup.members(concepts.include), lookup.members(concepts.exclude)
        listed = {one for item in concepts.include for one in lookup.current(item.id)}
        # The replacement of an excluded concept may be a listed one, or a wider one, and would take too much away.
        self._too_wide = [
            item.id
            for item in concepts.exclude
            if item.id not in lookup.current(item.id)
            and (
                (taken := lookup.members([item]).ids - self._excluded.written) & listed
                or (len(taken & self._included.ids) > 1 and not lookup.is_renamed(item.id))
            )
        ]
        self.excluded = self._excluded.written if self._too_wide else self._excluded.ids
        self.ids = self._included.ids - self.excluded
        self.codes = lookup.codes(concepts, self.excluded)  # by vocabulary: each source concept, and its meaning

    @cached_property
    def source_ids(self) -> frozenset[int]:
        """The concepts that count when they are a record's source concept."""
        return (self._included.written - self._excluded.written).union(*self.codes.values())

    @cached_property
    def with_codes(self) -> frozenset[int]:
        return self.ids.union(*self.codes.values())

    @cached_property
    def with_mapped(self) -> frozenset[int]:
        """Its concepts and codes, with the standard concepts that the codes map to."""
        return self.with_codes.union(self._targets(self.inexact.values()), self._coded_targets) - self.excluded

    @property
    def _coded_targets(self) -> frozenset[int]:
        return self._targets(meaning for codes in self.codes.values() for meaning in codes.values())

    def _targets(self, meanings: Iterable[MapsTo]) -> frozenset[int]:
        return frozenset().union(*(meaning.targets for meaning in meanings)) - self.excluded

    @property
    def inexact(self) -> dict[int, MapsTo]:
        """Its retired concepts that need a value or several records, unless another member finds those anyway."""
        found = self._included.inexact.items()
        return {one: m for one, m in found if m.targets.isdisjoint(self.ids) and m.targets.isdisjoint(self.excluded)}

    @property
    def inexact_exclusions(self) -> list[int]:
        """Retired concepts that it excludes, and whose records cannot be told from others of the set."""
        inexact = self._excluded.inexact.items()
        return self._too_wide + [one for one, meaning in inexact if not meaning.targets.isdisjoint(self.ids)]

    @cached_property
    def known(self) -> dict[int, ConceptRow]:
        """Its listed concepts, or their replacements, as far as the vocabulary has them."""
        now = (one for item in self.concepts.include for one in self._lookup.current(item.id))
        return {one: self._lookup.listed[one] for one in now if one in self._lookup.listed}

    @property
    def unknown(self) -> list[ConceptItem]:
        return [item for item in self.concepts.include if self.known.keys().isdisjoint(self._lookup.current(item.id))]

    @property
    def replaced(self) -> dict[int, int]:
        """The retired concepts whose replacements add to it, or take from it."""
        if self._included.ids is self._included.written and self._excluded.ids is self._excluded.written:
            return {}
        added = self.ids - self._included.written
        taken = (self.excluded - self._excluded.written) & self._included.ids
        sides = (self.concepts.include, added), (self.concepts.exclude, taken)
        return {i.id: new for items, changed in sides for i in items for new in self._lookup.current(i.id) & changed}

    @property
    def is_outside_hierarchy(self) -> bool:
        """Whether the hierarchy has no row for most concepts whose descendants are wanted, as when it was cut short."""
        tops = {one for item in self.concepts.include if item.descendants for one in self._lookup.current(item.id)}
        standard = {one for one in tops & self.known.keys() if self.known[one].standard and one < FIRST_LOCAL_CONCEPT}
        absent = [one for one in standard if not self._lookup.below[one]]
        return 2 * len(absent) > len(standard) and vocabulary.is_reflexive(self._lookup.store)

    @cached_property
    def is_current(self) -> bool:
        """Whether it has a code, or a concept that belongs in records."""
        return bool(self.codes or self.listed_domains or self.domains)

    @cached_property
    def domains(self) -> frozenset[str]:
        return vocabulary.domains_of(self._lookup.store, self.with_mapped)

    @property
    def listed_domains(self) -> set[str]:
        return {entry.domain for entry in self.known.values() if entry.standard}

    def sought_in(self, searched: set[str | None]) -> frozenset[str]:
        """The domains in which to look for it. An item that states its `domain` leads elsewhere only if it moved."""
        items = self.concepts.include
        if not any(item.domain for item in items):
            return self.domains
        free = self._lookup.members([item for item in items if not item.domain])
        stated = {one for item in items if item.domain in searched for one in self._lookup.current(item.id)}
        others = (free.ids - self.excluded) | self._targets(free.inexact.values()) | self._coded_targets
        moved = {self._lookup.listed[one].domain for one in stated - self.excluded if one in self._lookup.listed}
        return vocabulary.domains_of(self._lookup.store, others) | moved


class _Lookup:
    """What the vocabulary says of all the listed concepts, asked at once."""

    def __init__(self, store: Store, items: list[ConceptItem]) -> None:
        self.store = store
        self.listed: dict[int, ConceptRow] = vocabulary.entries(store, {item.id for item in items})
        standardised = cache(partial(vocabulary.has_standard_concepts, store))
        unusual = {item.id for item in items} - {one for one, entry in self.listed.items() if entry.standard}
        self._meanings = {one: found for one, found in vocabulary.meanings(store, unusual).items() if found.targets}
        valid = {one: entry for one, entry in self.listed.items() if one in self._meanings and not entry.retired}
        self._codes = {one for one, entry in valid.items() if not standardised(entry.vocabulary)}
        self.listed |= vocabulary.entries(store, {new for one in self._meanings for new in self.current(one)})
        self.below = vocabulary.descendants(store, {one for i in items if i.descendants for one in self._tops(i)})
        mapped = {one for item in items if item.mapped for one in self._family(item, self._tops(item))}
        self._mapped_from = vocabulary.links_to(store, mapped, MAPS_TO)

    def current(self, concept: int) -> frozenset[int]:
        """The concept, or the one that has taken its place."""
        meaning = None if concept in self._codes else self._meanings.get(concept)
        return meaning.targets if meaning and not (meaning.is_split or meaning.values) else frozenset([concept])

    def is_renamed(self, concept: int) -> bool:
        """`Maps to` alone may lead to a wider concept."""
        return bool(vocabulary.links_from(self.store, {concept}, *REPLACED_BY))

    def _tops(self, item: ConceptItem) -> set[int]:
        return {item.id, *self.current(item.id)}

    def _family(self, item: ConceptItem, tops: set[int]) -> set[int]:
        return tops.union(*(self.below[one] for one in tops if item.descendants))

    def _reached(self, item: ConceptItem, tops: set[int]) -> set[int]:
        family = self._family(item, tops)
        return family.union(*(self._mapped_from[one] for one in family)) if item.mapped else family

    def members(self, items: Iterable[ConceptItem]) -> Members:
        items = list(items)
        written = frozenset().union(*(self._reached(item, {item.id}) for item in items))
        retired = [item for item in items if item.id in self._meanings and item.id not in self._codes]
        return Members(
            written,
            written.union(*(self._reached(item, self._tops(item)) for item in retired)) if retired else written,
            {item.id: self._meanings[item.id] for item in retired if item.id in self.current(item.id)},
        )

    def codes(self, concepts: ConceptSet, excluded: frozenset[int]) -> dict[str, dict[int, MapsTo]]:
        """The id of a source code means what the code does. An item with a `domain` is taken as ATLAS takes it."""
        written: defaultdict[str, list[str]] = defaultdict(list)
        for entry in concepts.codes:
            name, _, code = entry.upper().partition(":")
            written[name].append(code)
        ids = defaultdict(set, {name: vocabulary.with_codes(self.store, name, some) for name, some in written.items()})
        for item in concepts.include:
            if item.id in self._codes and not item.domain:
                ids[self.listed[item.id].vocabulary].add(item.id)
        return {name: vocabulary.meanings(self.store, some - excluded) for name, some in ids.items() if some - excluded}


def expand(store: Store, sets: Mapping[str, ConceptSet]) -> dict[str, Expansion]:
    lookup = _Lookup(store, [item for one in sets.values() for item in one.include + one.exclude])
    return {name: Expansion(lookup, one) for name, one in sets.items()}
