"""What a site's vocabulary cannot say of a concept set: its descendants, its retired concepts and its source codes."""

from collections.abc import Iterable, Iterator

from site_agent.compile import vocabulary
from site_agent.compile.concepts import Expansion
from site_agent.compile.gaps.gap import Gap, concept_ids, filled_tables, shown
from site_agent.compile.membership import stand_ins
from site_agent.compile.statement import Statement
from site_agent.compile.vocabulary import MapsTo
from specs.language.model import EventSet
from specs.language.omop import FIRST_LOCAL_CONCEPT, TABLES
from specs.support.listing import some

_FEW = 0.05
_FULL_VOCABULARY = "The site's staff can load a full vocabulary with site-agent refresh --vocabulary."


def of_concepts(statement: Statement, name: str, events: EventSet | None = None) -> Iterator[Gap]:
    """`events` is the set whose records it chooses, unless it is for a field."""
    expansion = statement.concepts[name]
    wants_descendants = any(item.descendants for item in expansion.concepts.include + expansion.concepts.exclude)
    has_any = statement.local.store.catalog.has_hierarchy
    cannot_descend = wants_descendants and (not has_any or expansion.is_outside_hierarchy)
    if cannot_descend and _may_lose(statement, expansion, events):
        lack = "only part of its hierarchy" if has_any else "no hierarchy"
        mend = f"{_FULL_VOCABULARY} With `descendants: false`, the listed concepts alone count."
        yield Gap(f"the vocabulary has {lack}, so the descendants of '{name}' cannot be found", mend)
    if statement.local.vocabulary_is_stale and (wants_descendants or expansion.concepts.codes):
        text = "the warehouse's vocabulary has changed since the site copied it, so new concepts would be missed"
        yield Gap(text, "The site's staff can run site-agent refresh.")
    if not statement.withheld.isdisjoint(expansion.with_mapped):
        yield Gap(f"the site's steward excludes part of '{name}'", "`exclude` can leave that part out everywhere.")


def _may_lose(statement: Statement, expansion: Expansion, events: EventSet | None) -> bool:
    """Whether a missing hierarchy may cost records: any other concept that is in use could be a descendant."""
    if not events or any(item.descendants for item in expansion.concepts.exclude):
        return True
    if expansion.known and all(entry.leaf for entry in expansion.known.values()):
        return False
    accounted = {0, *expansion.excluded, *concept_ids(statement, events)}
    return any(
        statement.usage.common(table) - accounted or statement.usage.has_rare_concepts(table)
        for table in filled_tables(statement, events)
    )


def of_retired(statement: Statement, name: str, tables: list[str]) -> Iterator[Gap]:
    expansion, mend = statement.concepts[name], "List their replacements."
    if merged := expansion.inexact_exclusions:
        yield Gap(f"'{name}' excludes retired concepts, whose records cannot be told from its own: {some(merged)}")
    if split := [one for one, meaning in expansion.inexact.items() if meaning.is_split]:
        yield Gap(f"retired concepts of '{name}' now take several records each: {some(split)}", mend)
    lost = [one for one, entry in expansion.known.items() if entry.retired and one in expansion.ids]
    if lost and not statement.local.store.catalog.rows["concept_relationship"]:
        text = f"the vocabulary has no replacements for retired concepts of '{name}': {some(lost)}"
        yield Gap(text, _FULL_VOCABULARY)
    yield from _without_values(statement, name, expansion.inexact.values(), tables)
    if replaced := [f"{old} (now {new})" for old, new in expansion.replaced.items() if new < FIRST_LOCAL_CONCEPT]:
        yield Gap(f"retired concepts of '{name}' count under their replacements: {some(replaced)}", declines=False)
    unknown = {item.id: item for item in expansion.unknown if item.descendants}
    if used := {shown(unknown[one]) for table in tables for one in statement.usage.common(table, unknown)}:
        text = f"the vocabulary lacks {some(used)} of '{name}', so only their own records count, not descendants'"
        yield Gap(text, declines=False)


def of_codes(statement: Statement, name: str, tables: list[str]) -> Iterator[Gap]:
    """A code is found by itself if any table to which it leads keeps such codes."""
    expansion, store = statement.concepts[name], statement.local.store
    lost = {table: stand_ins(statement, table, expansion) for table in tables}
    for system, codes in expansion.codes.items():
        known = vocabulary.entries(store, {target for meaning in codes.values() for target in meaning.targets})
        unseen = {}
        for code, meaning in codes.items():
            domains = {known[target].domain for target in meaning.targets}
            places = [table for table in tables if TABLES[table].domain in domains] or tables
            if code not in meaning.targets and all(code in lost[table] for table in places):
                unseen[code] = meaning
        kept = [table for table in tables if statement.usage.keeps_codes(table, system)]
        if not kept and not any(meaning.targets for meaning in codes.values()):
            yield Gap(f"few or no records carry {system} codes, and those of '{name}' map to no standard concept")
        if any(statement.usage.uncoded_share(table) > _FEW for table in kept):
            text = f"over {_FEW:.0%} of records carry no source code, so no code of '{name}' finds them"
            yield Gap(text, declines=False)
        if unseen:
            products = {target for target, entry in known.items() if entry.domain == "Drug"}
            yield from _of_stand_ins(statement, name, system, unseen, products)
            yield from _without_values(statement, name, unseen.values(), tables)


def _of_stand_ins(
    statement: Statement, name: str, system: str, unseen: dict[int, MapsTo], products: set[int]
) -> Iterator[Gap]:
    """Standard concepts stand in only where they mean just the listed codes. Packs of one drug are alike."""
    expansion, store = statement.concepts[name], statement.local.store
    cause, mend = f"few or no records carry {system} codes", "List standard concepts under `include`."
    plain = expansion.ids.union(*(m.targets for m in unseen.values() if not (m.is_split or m.values)))
    split = [code for code, meaning in unseen.items() if meaning.is_split and meaning.targets.isdisjoint(plain)]
    settled = expansion.ids | products
    wanted = {one for one in unseen.values() if not one.is_split and one.targets.isdisjoint(settled)}
    rivals = vocabulary.codes_meaning(store, system, wanted) - expansion.codes[system].keys()
    spelt = {one: entry.code for one, entry in vocabulary.entries(store, {*unseen, *rivals}).items()}
    ours = tuple(spelt[one] for one in unseen)
    public = (spelt[one] for one in rivals if one < FIRST_LOCAL_CONCEPT)
    others = {other for other in public if not (other.startswith(ours) or any(one.startswith(other) for one in ours))}
    if split:
        codes = some({spelt[one] for one in split if one < FIRST_LOCAL_CONCEPT})
        yield Gap(f"{cause}, and codes of '{name}' map to several concepts each: {codes}", mend)
    elif others:
        yield Gap(f"{cause}, and those of '{name}' map to the same concepts as {some(others)}", mend)
    else:
        yield Gap(f"{cause}, so the standard concepts that those of '{name}' map to stand in", declines=False)


def _without_values(statement: Statement, name: str, meanings: Iterable[MapsTo], tables: list[str]) -> Iterator[Gap]:
    targets = {target for one in meanings if one.values for target in one.targets} - statement.concepts[name].ids
    if any(statement.usage.lacks_answers(table, targets) for table in tables):
        yield Gap(f"part of '{name}' is a concept with a value here, and the site records no values for it")
