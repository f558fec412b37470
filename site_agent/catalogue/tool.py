"""Answers `read_catalogue`. It reads the catalogue and the vocabulary, and no patient table."""

from collections.abc import Iterable, Iterator

from site_agent.catalogue.shown import Range, SetInTable, ShownCatalogue, shown_to
from site_agent.catalogue.stored import RENEW
from site_agent.compile.concepts import Expansion, expand
from site_agent.compile.vocabulary import kin
from site_agent.config import Access, Policy
from site_agent.warehouse.store import Store
from specs.language.omop import FIRST_LOCAL_CONCEPT, HOMES, TABLES
from specs.protocol.messages import NO_CATALOGUE, CodesInUse, Listed, Problem
from specs.protocol.tools import MOST_CODES, Failure, ReadCatalogue

_NONE_YET = Problem(
    code=NO_CATALOGUE, message="The site has no catalogue of its codes.", suggestion=f"Its steward can run: {RENEW}"
)


def read_catalogue(store: Store, policy: Policy, access: Access, call: ReadCatalogue) -> CodesInUse | Failure:
    allowed = list(TABLES) if access.tables is None else access.tables
    if barred := next((one for one in call.tables if one not in allowed), None):
        message = f"You may not read the {barred} table here. Allowed: {', '.join(allowed) or 'none'}."
        return Failure(error=Problem(code="not_allowed", message=message, suggestion="Ask the site's steward."))
    withheld = kin(store, access.excluded_concepts)
    if not (catalogue := shown_to(store, policy, withheld)):
        return Failure(error=_NONE_YET)
    expansion, searched = expand(store, {"set": call.concepts})["set"], {TABLES[one].domain for one in call.tables}
    moved = set() if searched.isdisjoint(HOMES) else expansion.sought_in(searched) - searched
    homes = [table for domain, table in HOMES.items() if domain in moved]
    tables = [table for table in dict.fromkeys([*call.tables, *homes]) if table in allowed]
    found = {table: catalogue.of_set(table, expansion) for table in tables}
    beside = set(call.beside) - expansion.with_codes - expansion.excluded
    near = [catalogue.concepts(table, beside - one.concepts.keys()) for table, one in found.items()]
    # An excluded concept must not pass for a rare one.
    is_whole = withheld.isdisjoint(expansion.with_mapped | beside) and set(homes) <= set(allowed)
    unlisted = catalogue.unlisted if is_whole else None
    return CodesInUse(
        made=catalogue.made,
        persons=(max(one.persons[0] for one in found.values()), sum(one.persons[1] for one in found.values())),
        concepts=_listed((one.concepts for one in found.values()), unlisted),
        sources=_listed((one.sources for one in found.values()), unlisted),
        missed=_listed([*near, *(one.astray for one in found.values())], unlisted),
        warnings=list(dict.fromkeys(_warnings(catalogue, found, expansion, store, is_whole))),
    )


def _listed(tables: Iterable[dict[int, Range]], unlisted: int | None) -> Listed:
    """Each code in the table where it is commonest. The site's own concepts mean nothing elsewhere, and stay out."""
    rows = (row for table in tables for row in table.items() if row[0] < FIRST_LOCAL_CONCEPT)
    ranked: dict[int, Range] = {}
    for one, persons in sorted(rows, key=lambda row: (-row[1][0], row[0])):
        ranked.setdefault(one, persons)
    kept, cut = list(ranked.items())[:MOST_CODES], list(ranked.values())[MOST_CODES:]
    return Listed(persons=dict(kept), unlisted=cut[0][1] if cut and unlisted is not None else unlisted)


def _warnings(
    catalogue: ShownCatalogue, found: dict[str, SetInTable], expansion: Expansion, store: Store, is_whole: bool
) -> Iterator[str]:
    filled = [table for table in found if catalogue.persons(table)[0]]
    for table in (one for one in found if one not in filled):
        yield f"The {TABLES[table].cdm_name} table has few or no persons, where some concepts would be."
    if filled and not any(map(catalogue.has_sources, filled)):
        yield "Few or no records hold a source concept, so no source codes are listed."
    for system in (name for name in expansion.codes if filled and all(name in found[x].standing_in for x in filled)):
        yield f"Few or no records carry {system} codes, so the standard concepts that they map to stand in."
    if not (expansion.known or expansion.codes):
        yield "The vocabulary knows none of these concepts."
    elif any(item.descendants for item in expansion.concepts.include) and not store.catalog.has_hierarchy:
        yield "The vocabulary has no hierarchy, so descendants are not found."
    if not is_whole:
        yield "The site's steward keeps some of these concepts from you, so they are not counted."
