"""The catalogue as one requester sees it: rounded, and without the concepts that the steward excludes for them."""

import logging
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from site_agent.catalogue.stored import Catalogue, load_catalogue
from site_agent.compile import vocabulary
from site_agent.compile.concepts import Expansion
from site_agent.config import Policy
from site_agent.privacy.gate import roughly
from site_agent.warehouse.store import Store
from specs.errors import InvalidInput
from specs.language.omop import MAPS_TO, REPLACED_BY, STATUS_QUESTIONS

Range = tuple[int, int]
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class SetInTable:
    """The listed codes of one concept set in one table."""

    concepts: dict[int, Range]
    sources: dict[int, Range]  # as its records were first coded
    astray: dict[int, Range]  # source codes that map into the set, on records that are outside it
    persons: Range  # with any of its codes, listed or not
    standing_in: list[str]  # its vocabularies of which no code is listed, so that what they map to is counted


class ShownCatalogue:
    """Today's policy holds, whichever the catalogue was made under. Nothing here rests on an unrounded count."""

    def __init__(self, catalogue: Catalogue, policy: Policy, store: Store, withheld: frozenset[int]) -> None:
        self.made, self._tables = catalogue.made, catalogue.tables
        self._policy, self._store, self._withheld = policy, store, withheld
        self.unlisted = max(catalogue.least, policy.fewest) - 1  # the most persons of a code that is not listed

    def persons(self, table: str) -> Range:
        """With any record in the table."""
        n = self._tables[table].persons if table in self._tables else 0
        return roughly(n, self._policy) if n > self.unlisted else (0, self.unlisted)

    def concepts(self, table: str, ids: Collection[int]) -> dict[int, Range]:
        counts = self._tables[table].concepts if table in self._tables else {}
        listed = (one for one in counts.keys() & ids if counts[one] > self.unlisted and one not in self._withheld)
        return {one: roughly(counts[one], self._policy) for one in listed}

    def has_sources(self, table: str) -> bool:
        return any(self._sources(table))

    def of_set(self, table: str, expansion: Expansion) -> SetInTable:
        codes = {one: meaning for some in expansion.codes.values() for one, meaning in some.items()}
        coded = vocabulary.entries(self._store, {source for _, source, _ in self._sources(table)} if codes else ())
        lost = sorted(expansion.codes.keys() - {entry.vocabulary for entry in coded.values()})
        stand_ins = [*expansion.inexact.values(), *(one for name in lost for one in expansion.codes[name].values())]
        own = expansion.ids.union(*(one.targets for one in stand_ins)) - expansion.excluded
        mapped = set().union(*vocabulary.links_to(self._store, own, MAPS_TO, *REPLACED_BY).values())
        found = (own | mapped | codes.keys()) - expansion.excluded  # records may hold a retired concept, or a code
        concepts, by_code = self.concepts(table, found), []
        sources: dict[int, Range] = {}
        astray: dict[int, Range] = {}
        for concept, source, n in self._sources(table):
            is_coded = source in codes and concept not in expansion.excluded
            if concept in found or is_coded or (source in mapped and concept not in expansion.excluded):
                persons, kept = roughly(n, self._policy), sources if concept in found or is_coded else astray
                kept[source] = max(kept.get(source, persons), persons)
                by_code += [persons] * (is_coded and concept not in found)
        parts = [*concepts.values(), *by_code]
        rare = len((own | codes.keys()) - concepts.keys() - sources.keys() - self._withheld)
        answers = self.concepts(table, STATUS_QUESTIONS - found).values()  # any of which may be one of the set's
        most = sum(high for _, high in (*parts, *answers)) + rare * self.unlisted
        persons = max((low for low, _ in parts), default=0), min(most, self.persons(table)[1])
        return SetInTable(concepts, sources, astray, persons, lost)

    def _sources(self, table: str) -> Iterator[tuple[int, int, int]]:
        rows = self._tables[table].sources if table in self._tables else []
        return (row for row in rows if row[2] > self.unlisted and self._withheld.isdisjoint(row[:2]))


def shown_to(store: Store, policy: Policy, withheld: frozenset[int]) -> ShownCatalogue | None:
    """A damaged catalogue counts as none, so that it stops no study."""
    try:
        catalogue = load_catalogue(store.folder) if store.folder else None
    except InvalidInput as error:
        log.error("%s %s", error.message, error.suggestion)
        return None
    return ShownCatalogue(catalogue, policy, store, withheld) if catalogue else None
