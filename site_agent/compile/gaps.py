"""What a site lacks for one set, field or analysis. It rests on the vocabulary and whole tables, never on a cohort."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from site_agent.compile import vocabulary
from site_agent.compile.concepts import Expansion
from site_agent.compile.membership import homes, stand_ins, tables_of
from site_agent.compile.results import converted_value
from site_agent.compile.statement import Statement
from site_agent.compile.vocabulary import Meaning
from site_agent.mapping.report import INFERRED, UNMAPPED_SHARES
from specs import model
from specs.model import CONCEPT_FIELDS, Analysis, ConceptItem, EventSet, InUnit
from specs.omop import DEMOGRAPHICS, FIRST_LOCAL_CONCEPT, HOMES, TABLES
from specs.structure import fields_read, in_use, leaves

_ERAS = {"condition": "condition_era", "drug": "drug_era"}
# A hospital maps each test or kind of visit as a whole, and leaves many out. Diagnoses are mapped code by code.
_MAPPED_BY_KIND = ("measurement", "observation", "device", "visit", "visit_detail", "specimen", "note")
_YEARS_WITH_DEATHS = 100_000  # even schoolchildren have about ten deaths in so many person-years
_PLENTY = 1000  # records of one concept, which spare a look at the other tables
_FULL_VOCABULARY = "The site's staff can load a full vocabulary with site-agent refresh --vocabulary."


@dataclass(frozen=True)
class Gap:
    text: str
    mend: str = ""
    declines: bool = True  # if not, the number answers the question all the same, and the text is a caveat
    unheard_of: bool = False  # the table is there, and the vocabulary has none of a set's concepts


class Gaps:
    def __init__(self, statement: Statement) -> None:
        self.statement = statement
        self.study, self.local, self.concepts = statement.study, statement.local, statement.concepts
        facts = (node for node in in_use(self.study) if isinstance(node, model.Facts))
        self._as_source = {name for node in facts for name in node.source_concept or ()}

    def no_records(self, events: EventSet) -> str | None:
        """Why a set that is read from tables can have no record here."""
        if not self._filled(events):
            return self.no_rows(events.table[0])
        return self.unknown(events) or self._filed_elsewhere(events) or self._finer_than_eras(events)

    def unknown(self, events: EventSet) -> str | None:
        """Why the site's vocabulary has no word for a set."""
        if not events.concepts or any(self.concepts[name].is_current for name in events.concepts):
            return None
        name = events.concepts[0]
        expansion, tables = self.concepts[name], self._filled(events)
        if len(expansion.unknown) < len(expansion.concepts.include):
            why = f"the concepts of '{name}' are retired or not standard here, and nothing takes their place"
        else:
            why = f"the vocabulary knows none of the concepts of '{name}'"
        wants_more = any(item.descendants for one in events.concepts for item in self.concepts[one].unknown)
        if not wants_more and any(self._in_use(table, events) for table in tables):
            return None
        return f"{why}: {some([*map(_shown, expansion.concepts.include), *expansion.concepts.codes])}"

    def _filed_elsewhere(self, events: EventSet) -> str | None:
        tables = self._filled(events)
        searched = {TABLES[table].domain for table in events.table}
        if not events.concepts or searched.isdisjoint(HOMES):
            return None
        domains = set().union(*(self.concepts[name].sought_in(searched) for name in events.concepts))
        if not domains or any(TABLES[one].domain in domains or self._in_use(one, events) for one in tables):
            return None
        home = HOMES.get(domain := min(domains))
        lacking = f", and {self.no_rows(home)}" if home and not self.local.has_rows(home) else ""
        return f"the vocabulary files the concepts of '{events.concepts[0]}' under {domain}{lacking}"

    def _finer_than_eras(self, events: EventSet) -> str | None:
        listed = [entry for name in events.concepts for entry in self.concepts[name].known.values()]
        if not listed or not all(entry.product for entry in listed):
            return None
        if any(not table.endswith("_era") or self._in_use(table, events) for table in self._filled(events)):
            return None
        return f"eras hold only ingredients, and '{events.concepts[0]}' lists drug products"

    def _misfiled(self, events: EventSet) -> Iterator[Gap]:
        """Records that were loaded with an older vocabulary are in the table of their concept's domain of then."""
        sets, tables = [self.concepts[name] for name in events.concepts], self._filled(events)
        if not sets or HOMES.keys().isdisjoint(TABLES[one].domain for one in tables):
            return
        if any(item.domain for one in sets for item in one.concepts.include):  # ATLAS means just the table it names
            return
        ids = set().union(*(one.with_mapped for one in sets))
        if any(self.local.usage(table).get(one, 0) >= _PLENTY for table in tables for one in ids):
            return
        read = {TABLES[table].domain for table in tables}
        for other in (table for domain, table in HOMES.items() if domain not in read):
            if self.statement.may_read(other) and self._in_use(other, events):
                if not any(self._in_use(table, events) for table in tables):
                    text = f"the records of '{events.concepts[0]}' are in the {other} table, against the vocabulary"
                    yield Gap(text, "List that table too.")
                return

    def of_tables(self, events: EventSet) -> Iterator[Gap]:
        if why := self.no_records(events):
            yield Gap(why, unheard_of=bool(self._filled(events) and self.unknown(events)))
            return
        yield from self._misfiled(events)
        filled = self._filled(events)
        for table in events.table:
            domain = TABLES[table].domain
            if table in filled or (domain and any(TABLES[other].domain == domain for other in filled)):
                continue  # eras and records of one domain stand in for each other
            if not (domain and events.concepts) or any(domain in self.concepts[n].domains for n in events.concepts):
                yield Gap(self.no_rows(table))
        for table in homes(self.statement, events):
            if self.local.has_rows(table) and not self.statement.may_read(table):
                text = f"some concepts of '{events.concepts[0]}' are in the {table} table, which you may not read here"
                yield Gap(text, "Ask the site's steward for access.")
            elif not self.local.has_rows(table) and (names := self._listed_under(table, events)):
                yield Gap(f"{self.no_rows(table)}, where some concepts of {names} would be", declines=False)
            elif table in filled and not any(self._listed_under(own, events) for own in events.table):
                text = f"the vocabulary files the concepts of '{events.concepts[0]}' under {table}"
                yield Gap(f"{text}, so the records of that table count", declines=False)
        for name in events.concepts:
            yield from self._of_concepts(name, events)
            yield from self._of_retired(name, filled)
            yield from self._of_codes(name, filled)
        if events.concepts:
            yield from (gap for table in filled for gap in self._unmapped(table, events))

    def _listed_under(self, table: str, events: EventSet) -> str:
        return some(
            f"'{name}'" for name in events.concepts if TABLES[table].domain in self.concepts[name].listed_domains
        )

    def _of_concepts(self, name: str, events: EventSet | None = None) -> Iterator[Gap]:
        """`events` is the set whose records it chooses, unless it is for a field."""
        expansion = self.concepts[name]
        wants_descendants = any(item.descendants for item in expansion.concepts.include + expansion.concepts.exclude)
        if wants_descendants and not self.local.store.catalog.has_hierarchy and self._may_lose(expansion, events):
            mend = f"{_FULL_VOCABULARY} With `descendants: false`, the listed concepts alone count."
            yield Gap(f"the vocabulary has no hierarchy, so the descendants of '{name}' cannot be found", mend)
        if self.local.vocabulary_is_stale and (wants_descendants or expansion.concepts.codes):
            text = "the warehouse's vocabulary has changed since the site copied it, so new concepts would be missed"
            yield Gap(text, "The site's staff can run site-agent refresh.")
        if not self.statement.withheld.isdisjoint(expansion.with_mapped):
            yield Gap(f"the site's steward excludes part of '{name}'", "`exclude` can leave that part out everywhere.")

    def _may_lose(self, expansion: Expansion, events: EventSet | None) -> bool:
        """Without a hierarchy, any other concept that is in use may be a descendant."""
        if not events or any(item.descendants for item in expansion.concepts.exclude):
            return True
        if expansion.known and all(entry.leaf for entry in expansion.known.values()):
            return False
        accounted = {0, *expansion.excluded}.union(*(self.concepts[name].with_mapped for name in events.concepts))
        return any(
            self.local.common(table, self.local.usage(table).keys() - accounted) or self.local.has_rare_concepts(table)
            for table in self._filled(events)
        )

    def _of_retired(self, name: str, tables: list[str]) -> Iterator[Gap]:
        expansion, mend = self.concepts[name], "List their replacements."
        if merged := expansion.inexact_exclusions:
            yield Gap(f"'{name}' excludes retired concepts, whose records cannot be told from its own: {some(merged)}")
        if split := [one for one, meaning in expansion.inexact.items() if meaning.is_split]:
            yield Gap(f"retired concepts of '{name}' now take several records each: {some(split)}", mend)
        lost = [one for one, entry in expansion.known.items() if entry.retired and one in expansion.ids]
        if lost and not self.local.store.catalog.rows["concept_relationship"]:
            yield Gap(
                f"the vocabulary has no replacements for retired concepts of '{name}': {some(lost)}", _FULL_VOCABULARY
            )
        yield from self._without_values(name, expansion.inexact.values(), tables)
        if replaced := [f"{old} (now {new})" for old, new in expansion.replaced.items() if new < FIRST_LOCAL_CONCEPT]:
            yield Gap(f"retired concepts of '{name}' count under their replacements: {some(replaced)}", declines=False)
        unknown = {item.id: item for item in expansion.unknown if item.descendants}
        if used := {_shown(unknown[one]) for table in tables for one in self.local.common(table, unknown)}:
            text = f"the vocabulary lacks {some(used)} of '{name}', so only their own records count, not descendants'"
            yield Gap(text, declines=False)

    def _of_codes(self, name: str, tables: list[str]) -> Iterator[Gap]:
        """A code is found by itself if any table to which it leads keeps such codes."""
        expansion, store = self.concepts[name], self.local.store
        lost = {table: stand_ins(self.statement, table, expansion) for table in tables}
        for system, codes in expansion.codes.items():
            known = vocabulary.entries(store, {target for meaning in codes.values() for target in meaning.targets})
            unseen = {}
            for code, meaning in codes.items():
                domains = {known[target].domain for target in meaning.targets}
                places = [table for table in tables if TABLES[table].domain in domains] or tables
                if code not in meaning.targets and all(code in lost[table] for table in places):
                    unseen[code] = meaning
            if not any(meaning.targets for meaning in codes.values()) and not any(
                self.local.keeps_codes(table, system) for table in tables
            ):
                yield Gap(f"records carry no {system} codes, and those of '{name}' map to no standard concept")
            if unseen:
                products = {target for target, entry in known.items() if entry.domain == "Drug"}
                yield from self._of_stand_ins(name, system, unseen, products)
                yield from self._without_values(name, unseen.values(), tables)

    def _of_stand_ins(self, name: str, system: str, unseen: dict[int, Meaning], products: set[int]) -> Iterator[Gap]:
        """Standard concepts stand in only where they mean just the listed codes. Packs of one drug are alike."""
        expansion, store = self.concepts[name], self.local.store
        cause, mend = f"records carry no {system} codes", "List standard concepts under `include`."
        plain = expansion.ids.union(*(m.targets for m in unseen.values() if not (m.is_split or m.values)))
        split = [code for code, meaning in unseen.items() if meaning.is_split and meaning.targets.isdisjoint(plain)]
        settled = expansion.ids | products
        wanted = {one for one in unseen.values() if not one.is_split and one.targets.isdisjoint(settled)}
        rivals = vocabulary.codes_meaning(store, system, wanted) - expansion.codes[system].keys()
        spelt = {one: entry.code for one, entry in vocabulary.entries(store, {*unseen, *rivals}).items()}
        ours = tuple(spelt[one] for one in unseen)
        others = [
            spelt[one]
            for one in rivals
            if one < FIRST_LOCAL_CONCEPT
            and not (spelt[one].startswith(ours) or any(code.startswith(spelt[one]) for code in ours))
        ]
        if split:
            codes = some(spelt[one] for one in split if one < FIRST_LOCAL_CONCEPT)
            yield Gap(f"{cause}, and codes of '{name}' map to several concepts each: {codes}", mend)
        elif others:
            yield Gap(f"{cause}, and those of '{name}' map to the same concepts as {some(others)}", mend)
        else:
            yield Gap(f"{cause}, so the standard concepts that those of '{name}' map to stand in", declines=False)

    def _without_values(self, name: str, meanings: Iterable[Meaning], tables: list[str]) -> Iterator[Gap]:
        targets = {target for one in meanings if one.values for target in one.targets} - self.concepts[name].ids
        if any(self.local.lacks_answers(table, targets) for table in tables):
            yield Gap(f"part of '{name}' is a concept with a value here, and the site records no values for it")

    def _unmapped(self, table: str, events: EventSet) -> Iterator[Gap]:
        """Any record without a concept may be one of the set's, unless its source code shows otherwise."""
        sets = [self.concepts[name] for name in events.concepts]
        if not any(one.concepts.include or stand_ins(self.statement, table, one) for one in sets):
            return
        share = next((one for one in UNMAPPED_SHARES if 100 * self.local.unmapped_share(table) > one), 0)
        if not share or any(0 in one.ids for one in sets):
            return
        text = f"over {share}% of the {TABLES[table].cdm_name} table has codes that map to no standard concept"
        most = share == UNMAPPED_SHARES[0] and table not in _MAPPED_BY_KIND
        if most or (share >= UNMAPPED_SHARES[1] and not any(self._in_use(one, events) for one in self._filled(events))):
            yield Gap(f"{text}, and the records of '{events.concepts[0]}' may be among them", "Its staff can map them.")
        elif table in events.table and table not in _MAPPED_BY_KIND:
            yield Gap(f"{text}, so records may be missed", declines=False)

    def of_fact(self, key: str, wanted: object, events: EventSet) -> str | None:
        """Why a criterion on the anchor's person or record can hold for nobody."""
        if key in CONCEPT_FIELDS and isinstance(wanted, tuple):
            if 0 in wanted:
                return None
            sets = [self.concepts[one] for one in wanted if isinstance(one, str)]
            if len(sets) == len(wanted) and not any(s.codes or len(s.unknown) < len(s.concepts.include) for s in sets):
                return f"the vocabulary knows none of the concepts of '{wanted[0]}'"
        return self.of_field(key, events, wanted if isinstance(wanted, InUnit) else None)

    def of_field_sets(self, key: str, wanted: object) -> Iterator[Gap]:
        names = wanted if key in CONCEPT_FIELDS and isinstance(wanted, tuple) else ()
        for name in (one for one in names if isinstance(one, str)):
            yield from self._of_concepts(name)
            codes = (item for some in self.concepts[name].codes.values() for item in some.items())
            if name not in self._as_source and any(code not in meaning.targets for code, meaning in codes):
                mend = "Name the set under `concepts` or `source_concept`."
                yield Gap(f"`{key}` holds standard concepts, and '{name}' has source codes", mend)

    def of_field(self, key: str, events: EventSet, unit: InUnit | None = None) -> str | None:
        if key in DEMOGRAPHICS or key == "age":
            return None if self.local.records_group(key) else f"{key} is not recorded"
        needed = set(fields_read(key))
        if unit:
            needed -= {"concept"} if unit.unit and not unit.assume_unit else {"concept", "unit_concept"}
        tables = [table for leaf in leaves(self.study, events) for table in self._holding(leaf)] if needed else []
        for field in sorted(needed, reverse=True):
            if tables and not any(self.local.records_field(table, field) for table in tables):
                what = (
                    "units (`assume_unit` or `raw` would read its values)"
                    if field == "unit_concept" and unit
                    else field.replace("_", " ")
                )
                return f"the {TABLES[tables[0]].cdm_name} table records no {what}"
        if unit and unit.unit:
            return next(filter(None, (self._unreadable(leaf, unit) for leaf in leaves(self.study, events))), None)
        return None

    def _unreadable(self, events: EventSet, unit: InUnit) -> str | None:
        """A table can have values and units, and this test none."""
        ids = set().union(*(self.concepts[name].with_mapped for name in events.concepts))
        converted = converted_value("r", unit, self.statement.analytes(events))
        found = [one for table in self._filled(events) for one in self.local.results(table, ids, converted)]
        if not found:
            return None
        results, unreadable = max(found)
        if not results:
            return f"the records of '{events.concepts[0]}' have no values"
        if 2 * unreadable > results:
            mend = "`assume_unit` or `raw` may read them"
            return f"most results of '{events.concepts[0]}' are in no unit that converts to {unit.unit} ({mend})"
        return None

    def of_follow_up(self, analysis: Analysis) -> Iterator[Gap]:
        if hasattr(analysis, "outcome") and not self.local.has_rows("death"):
            if isinstance(analysis, model.Survival) and self.local.person_years >= _YEARS_WITH_DEATHS:
                yield Gap("no deaths are recorded, so death cannot compete with the outcome")
            else:
                screens = isinstance(analysis, model.Feasibility)
                effect = "the dead count as living" if screens else "follow-up does not end at death"
                yield Gap(f"no deaths are recorded, so {effect}", declines=False)
        if (mapped := self.local.store.catalog.mapped) and mapped.inferred_periods:
            if isinstance(analysis, model.Incidence | model.Survival):
                yield Gap(f"{INFERRED}, which leaves out healthy time and raises rates", "Its staff can map enrolment.")
            else:
                yield Gap(f"{INFERRED}, so time without care is not observed", declines=False)

    def no_rows(self, table: str) -> str:
        era = _ERAS.get(table)
        mend = f" (it has {era}: write `table: {era}`, or list both)" if era and self.local.has_rows(era) else ""
        return f"the {TABLES[table].cdm_name} table is missing or empty{mend}"

    def _filled(self, events: EventSet) -> list[str]:
        return list(filter(self.local.has_rows, tables_of(self.statement, events)))

    def _holding(self, events: EventSet) -> list[str]:
        """The tables in which a set's records are, as far as can be told."""
        filled = self._filled(events)
        return (len(filled) > 1 and [table for table in filled if self._in_use(table, events)]) or filled

    def _in_use(self, table: str, events: EventSet) -> bool:
        return any(self.local.common(table, self.concepts[name].with_mapped) for name in events.concepts)


def _shown(item: ConceptItem) -> str:
    return f"{item.id} ({item.name})" if item.name else str(item.id)


def some(items: Iterable[object], most: int = 10) -> str:
    names = sorted(map(str, items))
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")
