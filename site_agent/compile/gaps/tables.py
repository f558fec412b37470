"""What a site lacks for a set that is read from tables: the tables, a word for it, or records that can be found."""

from collections.abc import Iterator

from site_agent.compile.gaps.concepts import of_codes, of_concepts, of_retired
from site_agent.compile.gaps.gap import Gap, filled_tables, is_in_use, no_rows, shown
from site_agent.compile.membership import filed_under, homes, stand_ins
from site_agent.compile.statement import Statement
from site_agent.warehouse.mapping_report import UNMAPPED_SHARES
from specs.language.model import EventSet
from specs.language.omop import HOMES, TABLES
from specs.support.listing import some

# A hospital maps each test or kind of visit as a whole, and leaves many out. Diagnoses are mapped code by code.
_MAPPED_BY_KIND = ("measurement", "observation", "device", "visit", "visit_detail", "specimen", "note")


def no_records(statement: Statement, events: EventSet) -> str | None:
    """Why a set that is read from tables can have no record here."""
    if not filled_tables(statement, events):
        return no_rows(statement, events.table[0])
    return unknown(statement, events) or _filed_elsewhere(statement, events) or _finer_than_eras(statement, events)


def unknown(statement: Statement, events: EventSet) -> str | None:
    """Why the site's vocabulary has no word for a set."""
    if not events.concepts or any(statement.concepts[name].is_current for name in events.concepts):
        return None
    name = events.concepts[0]
    expansion, tables = statement.concepts[name], filled_tables(statement, events)
    if len(expansion.unknown) < len(expansion.concepts.include):
        why = f"the concepts of '{name}' are retired or not standard here, and nothing takes their place"
    else:
        why = f"the vocabulary knows none of the concepts of '{name}'"
    wants_more = any(item.descendants for one in events.concepts for item in statement.concepts[one].unknown)
    if not wants_more and any(is_in_use(statement, table, events) for table in tables):
        return None
    return f"{why}: {some([*map(shown, expansion.concepts.include), *expansion.concepts.codes])}"


def _filed_elsewhere(statement: Statement, events: EventSet) -> str | None:
    tables, domains = filled_tables(statement, events), filed_under(statement, events)
    if not domains or any(TABLES[one].domain in domains or is_in_use(statement, one, events) for one in tables):
        return None
    home = HOMES.get(domain := min(domains))
    lacking = f", and {no_rows(statement, home)}" if home and not statement.profile.has_rows(home) else ""
    return f"the vocabulary files the concepts of '{events.concepts[0]}' under {domain}{lacking}"


def _finer_than_eras(statement: Statement, events: EventSet) -> str | None:
    listed = [entry for name in events.concepts for entry in statement.concepts[name].known.values()]
    if not listed or not all(entry.product for entry in listed):
        return None
    tables = filled_tables(statement, events)
    if any(not table.endswith("_era") or is_in_use(statement, table, events) for table in tables):
        return None
    return f"eras hold only ingredients, and '{events.concepts[0]}' lists drug products"


def of_tables(statement: Statement, events: EventSet) -> Iterator[Gap]:
    if why := no_records(statement, events):
        yield Gap(why, unheard_of=bool(filled_tables(statement, events) and unknown(statement, events)))
        return
    yield from _misfiled(statement, events)
    filled = filled_tables(statement, events)
    for table in events.table:
        domain = TABLES[table].domain
        if table in filled or (domain and any(TABLES[other].domain == domain for other in filled)):
            continue  # eras and records of one domain stand in for each other
        if not (domain and events.concepts) or any(domain in statement.concepts[n].domains for n in events.concepts):
            yield Gap(no_rows(statement, table))
    for table in homes(statement, events):
        if statement.profile.has_rows(table) and not statement.may_read(table):
            text = f"some concepts of '{events.concepts[0]}' are in the {table} table, which you may not read here"
            yield Gap(text, "Ask the site's steward for access.")
        elif not statement.profile.has_rows(table) and (names := _listed_under(statement, table, events)):
            yield Gap(f"{no_rows(statement, table)}, where some concepts of {names} would be", declines=False)
        elif table in filled and not any(_listed_under(statement, own, events) for own in events.table):
            text = f"the vocabulary files the concepts of '{events.concepts[0]}' under {table}"
            yield Gap(f"{text}, so the records of that table count", declines=False)
    for name in events.concepts:
        yield from of_concepts(statement, name, events)
        yield from of_retired(statement, name, filled)
        yield from of_codes(statement, name, filled)
    if events.concepts:
        yield from (gap for table in filled for gap in _unmapped(statement, table, events))


def _misfiled(statement: Statement, events: EventSet) -> Iterator[Gap]:
    """Records that were loaded with an older vocabulary are in the table of their concept's domain of then."""
    sets, tables = [statement.concepts[name] for name in events.concepts], filled_tables(statement, events)
    if not sets or HOMES.keys().isdisjoint(TABLES[one].domain for one in tables):
        return
    if any(item.domain for one in sets for item in one.concepts.include):  # ATLAS means just the table it names
        return
    if any(is_in_use(statement, table, events) for table in tables):
        return
    read = {TABLES[table].domain for table in tables}
    for other in (table for domain, table in HOMES.items() if domain not in read):
        if statement.may_read(other) and is_in_use(statement, other, events):
            text = f"the records of '{events.concepts[0]}' are in the {other} table, against the vocabulary"
            yield Gap(text, "List that table too.")
            return


def _listed_under(statement: Statement, table: str, events: EventSet) -> str:
    domain = TABLES[table].domain
    return some(f"'{name}'" for name in events.concepts if domain in statement.concepts[name].listed_domains)


def _unmapped(statement: Statement, table: str, events: EventSet) -> Iterator[Gap]:
    """Any record without a concept may be one of the set's, unless its source code shows otherwise."""
    sets = [statement.concepts[name] for name in events.concepts]
    if not any(one.concepts.include or stand_ins(statement, table, one) for one in sets):
        return
    share = next((one for one in UNMAPPED_SHARES if 100 * statement.usage.unmapped_share(table) > one), 0)
    if not share or any(0 in one.ids for one in sets):
        return
    text = f"over {share}% of the {TABLES[table].cdm_name} table has codes that map to no standard concept"
    most = share == UNMAPPED_SHARES[0] and table not in _MAPPED_BY_KIND
    used = (is_in_use(statement, one, events) for one in filled_tables(statement, events))
    if most or (share >= UNMAPPED_SHARES[1] and not any(used)):
        yield Gap(f"{text}, and the records of '{events.concepts[0]}' may be among them", "Its staff can map them.")
    elif table in events.table and table not in _MAPPED_BY_KIND:
        yield Gap(f"{text}, so records may be missed", declines=False)
