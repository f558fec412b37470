"""Expands concept sets in the site's vocabulary: descendants, replacements of retired concepts, and source codes."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property, partial

from site_agent.compile import vocabulary
from site_agent.compile.vocabulary import Entry, Meaning
from site_agent.warehouse.store import Store
from specs.model import ConceptItem, ConceptSet
from specs.omop import MAPS_TO


@dataclass(frozen=True)
class Members:
    """What a list of items stands for."""

    written: frozenset[int]  # the items themselves, their descendants and their mapped codes
    ids: frozenset[int]  # and the replacements of retired ones, with their descendants
    inexact: dict[int, Meaning]  # the retired ones for which no single concept stands


class Expansion:
    """One concept set at one site."""

    def __init__(self, lookup: "_Lookup", concepts: ConceptSet) -> None:
        self._lookup, self.concepts = lookup, concepts
        self._included, self._excluded = lookup.members(concepts.include), lookup.members(concepts.exclude)
        # Where the vocabulary has merged an excluded concept into a listed one, the exclusion would take that away.
        listed = {one for item in concepts.include for one in lookup.current(item.id)}
        self.merged = listed & (self._excluded.ids - self._excluded.written)
        self.excluded = self._excluded.written if self.merged else self._excluded.ids
        self.ids = self._included.ids - self.excluded
        self.codes = lookup.codes(concepts, self.excluded)  # by vocabulary: each source concept, and its meaning

    @cached_property
    def source_ids(self) -> frozenset[int]:
        """Those that a record's source concept can be."""
        return (self._included.written - self._excluded.written).union(*self.codes.values())

    @cached_property
    def with_codes(self) -> frozenset[int]:
        return self.ids.union(*self.codes.values())

    @cached_property
    def with_mapped(self) -> frozenset[int]:
        """Also the standard concepts that its codes map to."""
        return self.with_codes.union(self._targets(self.inexact.values()), self._coded_targets) - self.excluded

    @property
    def _coded_targets(self) -> frozenset[int]:
        return self._targets(meaning for codes in self.codes.values() for meaning in codes.values())

    def _targets(self, meanings: Iterable[Meaning]) -> frozenset[int]:
        return frozenset().union(*(meaning.targets for meaning in meanings)) - self.excluded

    @property
    def inexact(self) -> dict[int, Meaning]:
        """Its retired concepts that need a value or several records, unless another member finds those anyway."""
        found = self._included.inexact.items()
        return {one: meaning for one, meaning in found if meaning.targets.isdisjoint(self.ids | self.excluded)}

    @property
    def inexact_exclusions(self) -> list[int]:
        """Retired concepts that it excludes, and whose records cannot be told from others of the set."""
        return [one for one, meaning in self._excluded.inexact.items() if not meaning.targets.isdisjoint(self.ids)]

    @property
    def unknown(self) -> list[ConceptItem]:
        return [item for item in self.concepts.include if item.id not in self._lookup.listed]

    @property
    def has_only_leaves(self) -> bool:
        known = [self._lookup.listed[item.id] for item in self.concepts.include if item.id in self._lookup.listed]
        return bool(known) and all(entry.leaf for entry in known)

    @property
    def replaced(self) -> dict[int, int]:
        """The retired concepts whose replacements add to it."""
        found = ((item.id, one) for item in self.concepts.include for one in self._lookup.current(item.id))
        return {old: new for old, new in found if new in self.ids - self._included.written}

    @cached_property
    def is_current(self) -> bool:
        """Whether it has a code, or a concept that belongs in records."""
        return bool(self.codes or self.listed_domains or self.domains)

    @cached_property
    def domains(self) -> frozenset[str]:
        return vocabulary.domains_of(self._lookup.store, self.with_mapped)

    @property
    def listed_domains(self) -> set[str]:
        listed = (
            self._lookup.listed.get(one) for item in self.concepts.include for one in self._lookup.current(item.id)
        )
        return {entry.domain for entry in listed if entry and entry.standard}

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
        self.listed: dict[int, Entry] = vocabulary.entries(store, {item.id for item in items})
        standardised = cache(partial(vocabulary.has_standard_concepts, store))
        unusual = {one: entry for one, entry in self.listed.items() if not entry.standard}
        self._meanings = {one: found for one, found in vocabulary.meanings(store, unusual).items() if found.targets}
        self._codes = {
            one for one in self._meanings if not (unusual[one].retired or standardised(unusual[one].vocabulary))
        }
        self.listed |= vocabulary.entries(store, {new for one in self._meanings for new in self.current(one)})
        self._below = vocabulary.descendants(store, {one for i in items if i.descendants for one in self._tops(i)})
        mapped = {one for item in items if item.mapped for one in self._family(item, self._tops(item))}
        self._mapped_from = vocabulary.links_to(store, mapped, MAPS_TO)

    def current(self, concept: int) -> frozenset[int]:
        """The concept, or the one that has taken its place."""
        meaning = None if concept in self._codes else self._meanings.get(concept)
        return meaning.targets if meaning and not (meaning.is_split or meaning.values) else frozenset([concept])

    def _tops(self, item: ConceptItem) -> set[int]:
        return {item.id, *self.current(item.id)}

    def _family(self, item: ConceptItem, tops: set[int]) -> set[int]:
        return tops.union(*(self._below[one] for one in tops if item.descendants))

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

    def codes(self, concepts: ConceptSet, excluded: frozenset[int]) -> dict[str, dict[int, Meaning]]:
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
