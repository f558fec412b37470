"""Where a set's records are at this site, and what tells them: a concept, a concept with a value, or a source code."""

from collections import defaultdict
from collections.abc import Iterable

from site_agent.compile import vocabulary
from site_agent.compile.concepts import Expansion
from site_agent.compile.statement import Relation, Statement
from site_agent.compile.vocabulary import MapsTo
from site_agent.warehouse.sql import Sql, all_of, among, any_of, column, sql
from specs.language.model import EventSet
from specs.language.omop import DENIALS, HOMES, STATUS_QUESTIONS, TABLES
from specs.language.structure import leaves


def filed_under(statement: Statement, events: EventSet) -> set[str]:
    """The domains of a set's concepts in the site's vocabulary, if its tables are among those that concepts move in."""
    searched = {TABLES[table].domain for table in events.table}
    if searched.isdisjoint(HOMES):
        return set()
    return set().union(*(statement.concepts[name].sought_in(searched) for name in events.concepts))


def homes(statement: Statement, events: EventSet) -> list[str]:
    """The tables, besides its own, under whose domains the site's vocabulary files some of a set's concepts."""
    domains = filed_under(statement, events)
    if "Meas Value" in domains:  # an answer, which may be to one of the STATUS_QUESTIONS
        domains.add("Observation")
    domains -= {TABLES[table].domain for table in events.table}
    return [table for domain, table in HOMES.items() if domain in domains]


def tables_of(statement: Statement, events: EventSet) -> tuple[str, ...]:
    """The tables that are read for an event set: its own, and any to which its concepts have moved."""
    key = "tables", events.table, events.concepts
    return statement.once(key, lambda: (*events.table, *filter(statement.may_read, homes(statement, events))))


def stand_ins(statement: Statement, table: str, expansion: Expansion) -> dict[int, MapsTo]:
    """The codes that a table keeps no trace of, so that only the concepts which they map to can show them."""
    lost = [codes for name, codes in expansion.codes.items() if not statement.usage.keeps_codes(table, name)]
    return {one: meaning for codes in lost for one, meaning in codes.items() if meaning.targets - expansion.excluded}


def in_concept_sets(statement: Statement, table: str, events: EventSet) -> Sql:
    stored = TABLES[table].columns
    concept = column(stored["concept"], "r")
    ids: set[int] = set()
    answers: defaultdict[int, set[int]] = defaultdict(set)  # a concept, such as "history of", and its wanted values
    by_source = []
    for expansion in (statement.concepts[one] for one in events.concepts):
        own = set(expansion.with_codes)
        meanings = [*expansion.inexact.values(), *stand_ins(statement, table, expansion).values()]
        for meaning in (one for one in meanings if not one.is_split):
            (target,) = meaning.targets
            (answers[target] if meaning.values else own).update(meaning.values or meaning.targets)
        own -= expansion.excluded
        outdated = statement.usage.outdated(table).items()  # mapped with an older vocabulary than the site has now
        older = {one for one, meaning in outdated if meaning in meanings or not meaning.targets.isdisjoint(own)}
        ids |= own | (older - expansion.excluded)
        if expansion.codes and "source_concept" in stored:
            coded = among(column(stored["source_concept"], "r"), set().union(*expansion.codes.values()))
            excluded = among(sql("COALESCE(:x, 0)", x=concept), expansion.excluded)
            by_source.append(sql(":coded AND NOT (:excluded)", coded=coded, excluded=excluded))
    by_value = []
    for target, values in answers.items() if "value_concept" in stored else ():
        answered = among(column(stored["value_concept"], "r"), values)
        by_value.append(sql(":x = :target AND :test", x=concept, target=target, test=answered))
    found = any_of([among(concept, statement.usage.present(table, ids)), *by_value, *by_source])
    return any_of([_not_denied(table, events, found), *_as_status(statement, table, events)])


def _not_denied(table: str, events: EventSet, found: Sql) -> Sql:
    stored = TABLES[table].columns
    if "value_concept" not in stored or any("value_concept" in TABLES[one].columns for one in events.table):
        return found
    # A diagnosis that has become a finding can be recorded with the answer that it is absent.
    denied = among(sql("COALESCE(:x, 0)", x=column(stored["value_concept"], "r")), DENIALS)
    return all_of([found, sql("NOT (:denied)", denied=denied)])


def _as_status(statement: Statement, table: str, events: EventSet) -> list[Sql]:
    """Many sites keep smoking as the answer to a question. ATLAS, whose items have a `domain`, does not look there."""
    sets = [statement.concepts[name] for name in events.concepts]
    if table != "observation" or any(item.domain for one in sets for item in one.concepts.include):
        return []
    if not (questions := statement.usage.present(table, STATUS_QUESTIONS)):
        return []
    question, answer = (column(TABLES[table].columns[field], "r") for field in ("concept", "value_concept"))
    return [all_of([among(question, questions), among(answer, set().union(*(one.ids for one in sets)))])]


def split_codes(statement: Statement, events: EventSet) -> dict[int, MapsTo]:
    """The source codes of a set that the site writes as several records. A study that reads concepts sees each."""
    codes = (codes for name in events.concepts for codes in statement.concepts[name].codes.values())
    if statement.reads_concepts or any("source_concept" not in TABLES[table].columns for table in events.table):
        return {}
    return {one: meaning for some in codes for one, meaning in some.items() if len(meaning.targets) > 1}


def once_each(statement: Statement, rows: Relation, split: dict[int, MapsTo], keep: Iterable[str]) -> Relation:
    """Of the records that one code became on one day, keeps those of its lowest concept."""
    targets = {target for meaning in split.values() for target in meaning.targets}
    is_code, is_target = among(column("source_concept"), split), among(column("concept"), targets)
    part = sql(":code AND :target", code=is_code, target=is_target)
    template = "MIN(CASE WHEN :part THEN concept END) OVER (PARTITION BY person_id, start_date, source_concept)"
    kept = sql("CASE WHEN :part AND concept > lowest THEN 0 ELSE 1 END = 1", part=part)
    return statement.where(statement.changed(rows, lowest=sql(template, part=part)), kept, keep)


def field_members(statement: Statement, events: EventSet, field: str, wanted: Iterable[str | int]) -> set[int]:
    """The concepts that a criterion on a field of a set's records lists, by the names of sets or by bare ids."""
    sets = [statement.concepts[one] for one in wanted if isinstance(one, str)]
    bare = {one for one in wanted if isinstance(one, int)}
    if field == "source_concept":
        return bare.union(*(one.source_ids for one in sets))
    now = statement.local.once(frozenset(bare), lambda: vocabulary.meanings(statement.local.store, bare)).values()
    ids = bare.union(*(one.with_codes for one in sets), *(m.targets for m in now if not (m.is_split or m.values)))
    tables = {table for leaf in leaves(statement.study, events) for table in tables_of(statement, leaf)}
    places = [("visit", "concept")] if field == "visit_type" else [(table, field) for table in sorted(tables)]
    outdated = (item for place in places for item in statement.usage.outdated(*place).items())
    older = {one for one, meaning in outdated if not meaning.targets.isdisjoint(ids)}
    return ids | older.difference(*(one.excluded for one in sets))
