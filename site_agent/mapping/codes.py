"""Finds the concepts that native codes and units stand for. What could be two concepts is neither."""

from collections.abc import Iterable
from contextlib import suppress

import duckdb
import pyarrow as pa

from site_agent.compile.vocabulary import spellings
from specs.library.units import unit_named

EITHER = "|"  # between the vocabularies that one code may be of

_SOURCES = """
SELECT w.choice, w.code, min(c.concept_id) AS source
FROM wanted_codes w JOIN concept c
  ON upper(c.vocabulary_id) = w.vocabulary AND upper(replace(c.concept_code, '.', '')) = w.spelling
WHERE w.dotted IS NULL OR upper(c.concept_code) = w.dotted
GROUP BY ALL HAVING count(DISTINCT c.concept_id) = 1
"""

# A small vocabulary may lack the link from a standard concept to itself.
_TARGETS = """
WITH links AS (
    SELECT DISTINCT concept_id_1 AS source, concept_id_2 AS target, relationship_id AS link
    FROM concept_relationship
    WHERE relationship_id IN ('Maps to', 'Maps to value') AND invalid_reason IS NULL
      AND concept_id_1 IN (SELECT source FROM sources)
), targets AS (
    SELECT l.source, l.target, lower(min(c.domain_id)) AS domain
    FROM (SELECT source, target FROM links WHERE link = 'Maps to' UNION SELECT source, source FROM sources) l
    JOIN concept c ON c.concept_id = l.target AND c.standard_concept = 'S'
    GROUP BY ALL
)
SELECT s.choice, s.code, s.source, coalesce(t.target, 0) AS target, t.domain, v.answer
FROM sources s
LEFT JOIN targets t USING (source)
LEFT JOIN (SELECT source, unnest(list(target)) AS answer FROM links WHERE link = 'Maps to value' GROUP BY source) v
  ON v.source = s.source AND t.domain IN ('observation', 'measurement')
"""


def resolve(engine: duckdb.DuckDBPyConnection, codes: Iterable[tuple[str, str]]) -> pa.Table:
    """For each known (choice of vocabularies, code): its source concept, and each target with its domain."""
    rows = [
        (choice, code, vocabulary, *way)
        for choice, code in codes
        for vocabulary in choice.upper().split(EITHER)
        for way in _ways(vocabulary, code)
    ]
    names = ("choice", "code", "vocabulary", "spelling", "dotted")
    wanted = {name: pa.array([row[n] for row in rows], pa.string()) for n, name in enumerate(names)}
    engine.register("wanted_codes", pa.table(wanted))
    try:
        found: pa.Table = engine.sql(f"WITH sources AS MATERIALIZED ({_SOURCES}) FROM ({_TARGETS})").to_arrow_table()
        return found
    finally:
        engine.unregister("wanted_codes")


def _ways(vocabulary: str, code: str) -> list[tuple[str, str | None]]:
    """The spellings of a code. A dot must be in its place: 38.9 is 038.9 without its zero, and never 389."""
    code = code.removesuffix(".")
    if not vocabulary.startswith("ICD") and code.endswith(".0") and code[:-2].isdigit():
        code = code[:-2]  # a column of floats
    if vocabulary == "CPT4" and code.isdigit():
        code = code.zfill(5)
    return [(one, code if "." in code else None) for one in spellings(vocabulary, code)]


def unit_concepts(engine: duckdb.DuckDBPyConnection, written: list[str], local: dict[str, str]) -> dict[str, int]:
    """Each written unit's concept: by the site's own list, else by UCUM code, else by a common spelling; or 0."""
    ucum = "SELECT concept_code, min(concept_id) FROM concept WHERE vocabulary_id = 'UCUM' AND standard_concept = 'S'"
    known = dict(engine.execute(f"{ucum} GROUP BY 1").fetchall()) if written else {}
    found = {}
    for text in written:
        name = local.get(text.upper(), text)
        found[text] = known.get(name, 0)
        with suppress(ValueError):
            found[text] = found[text] or unit_named(name).concepts[0]
    return found


def vocabularies(engine: duckdb.DuckDBPyConnection) -> list[str]:
    listed = engine.execute("SELECT DISTINCT vocabulary_id FROM concept WHERE vocabulary_id IS NOT NULL ORDER BY 1")
    return [name for (name,) in listed.fetchall()]
