"""Whether a record belongs to a concept set: by its concept, or by its source code."""

from site_agent.compile.statement import Statement
from site_agent.warehouse.sql import Sql, among, any_of, column, sql
from specs.omop import TABLES


def in_concept_sets(statement: Statement, name: str, sets: tuple[str, ...]) -> Sql:
    stored = TABLES[name].columns
    concept = column(stored["concept"], "r")
    ids: set[int] = set()
    by_source = []
    for expansion in (statement.concepts[one] for one in sets):
        ids |= expansion.with_codes
        for codes in expansion.codes:
            if not statement.local.keeps_codes(name, codes.vocabulary):
                ids |= codes.mapped
            if "source_concept" in stored:
                coded = among(column(stored["source_concept"], "r"), codes.ids)
                excluded = among(sql("COALESCE(:x, 0)", x=concept), expansion.excluded)
                by_source.append(sql(":coded AND NOT (:excluded)", coded=coded, excluded=excluded))
    return any_of([among(concept, ids), *by_source])
