"""What a site does not record of its persons and of their records."""

from collections.abc import Iterator

from site_agent.compile.gaps.concepts import of_concepts
from site_agent.compile.gaps.gap import Gap, concept_ids, filled_tables, is_in_use
from site_agent.compile.statement import Statement
from specs.language import model
from specs.language.model import CONCEPT_FIELDS, EventSet, InUnit
from specs.language.omop import DEMOGRAPHICS, TABLES
from specs.language.structure import fields_read, leaves

_UNITS = "units (`assume_unit` or `raw` would read its values)"


def of_fact(statement: Statement, key: str, wanted: object, events: EventSet) -> str | None:
    """Why a criterion on the anchor's person or record can hold for nobody."""
    if key in CONCEPT_FIELDS and isinstance(wanted, tuple):
        if 0 in wanted:
            return None
        sets = [statement.concepts[one] for one in wanted if isinstance(one, str)]
        if len(sets) == len(wanted) and not any(s.codes or len(s.unknown) < len(s.concepts.include) for s in sets):
            return f"the vocabulary knows none of the concepts of '{wanted[0]}'"
    return of_field(statement, key, events, wanted if isinstance(wanted, InUnit) else None)


def of_field_sets(statement: Statement, key: str, wanted: object) -> Iterator[Gap]:
    names = wanted if key in CONCEPT_FIELDS and isinstance(wanted, tuple) else ()
    for name in (one for one in names if isinstance(one, str)):
        yield from of_concepts(statement, name)
        codes = (item for some in statement.concepts[name].codes.values() for item in some.items())
        if any(code not in meaning.targets for code, meaning in codes) and not _is_source_set(statement, name):
            mend = "Name the set under `concepts` or `source_concept`."
            yield Gap(f"`{key}` holds standard concepts, and '{name}' has source codes", mend)


def _is_source_set(statement: Statement, name: str) -> bool:
    return any(name in (node.source_concept or ()) for node in statement.nodes if isinstance(node, model.Facts))


def of_field(statement: Statement, key: str, events: EventSet, unit: InUnit | None = None) -> str | None:
    if key in DEMOGRAPHICS or key == "age":
        return None if statement.profile.records_group(key) else f"{key} is not recorded"
    needed = set(fields_read(key))
    if unit:
        needed -= {"concept"} if unit.unit and not unit.assume_unit else {"concept", "unit_concept"}
    read = leaves(statement.study, events)
    tables = [table for leaf in read for table in _holding(statement, leaf)] if needed else []
    for field in sorted(needed, reverse=True):
        if tables and not any(statement.profile.records_field(table, field) for table in tables):
            what = _UNITS if field == "unit_concept" and unit else field.replace("_", " ")
            return f"the {TABLES[tables[0]].cdm_name} table records no {what}"
    if unit and unit.unit:
        return next(filter(None, (_unreadable(statement, leaf, unit) for leaf in read)), None)
    return None


def _holding(statement: Statement, events: EventSet) -> list[str]:
    """The tables in which a set's records are, as far as can be told."""
    filled = filled_tables(statement, events)
    return (len(filled) > 1 and [table for table in filled if is_in_use(statement, table, events)]) or filled


def _unreadable(statement: Statement, events: EventSet, unit: InUnit) -> str | None:
    """A table can have values and units, and this test none."""
    ids, tables = concept_ids(statement, events), filled_tables(statement, events)
    if not any(statement.usage.common(table, ids) for table in tables):
        return None
    if not (tests := statement.usage.commonest_results(tables, ids)):
        return f"the records of '{events.concepts[0]}' have no values"
    if any(statement.usage.unreadable_share(table, test, unit) > 1 / 2 for table, test in tests):
        mend = "`assume_unit` or `raw` may read them"
        return f"most results of '{events.concepts[0]}' are in no unit that converts to {unit.unit} ({mend})"
    return None
