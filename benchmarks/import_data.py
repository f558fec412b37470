"""Writes a vocabulary with the size and the shape of a full Athena download, and a CDM as CSV files."""

from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from site_agent.synth.generate import generate
from site_agent.synth.hospitals import HOSPITALS

# Names have 3 to 12 words out of about 260,000, of which a few are very common. Ids and rows are in no order.
_MACROS = """
SET enable_progress_bar = false;
CREATE MACRO draw(i, salt, n) AS CAST(hash(i * 64 + salt) % CAST(n AS UBIGINT) AS BIGINT);
CREATE MACRO id_of(i) AS 1 + i * 7919 % 46000001;
CREATE MACRO word(n) AS translate(hex(hash(n) >> (32 + 4 * (n % 4))), '0123456789ABCDEF', 'aeioulmnprstcdgv');
CREATE MACRO title(i, salt) AS array_to_string(
    list_transform(range(3 + draw(i, salt, 10)),
                   lambda k: word(CAST(pow(1e6, draw(i * 12 + k, salt + 1, 1e6) / 1e6) AS BIGINT))), ' ');
"""

# Four concepts in ten are standard, and each of the others maps to one of those.
_ATHENA = {
    "CONCEPT": """
        SELECT id_of(i) AS concept_id,
               CASE WHEN i % 9973 = 0 THEN '"' ELSE '' END || title(i, 1)
               || CASE WHEN i % 10 < 2 AND i % 7 < 3 THEN ' [' || word(draw(i, 3, 90000)) || ']' ELSE '' END
               AS concept_name,
               ['Drug', 'Drug', 'Condition', 'Procedure', 'Drug', 'Drug', 'Drug', 'Condition', 'Observation',
                'Device'][1 + i % 10] AS domain_id,
               ['RxNorm', 'RxNorm Extension', 'SNOMED', 'SNOMED', 'NDC', 'NDC', 'SPL', 'ICD10CM', 'Read',
                'dm+d'][1 + i % 10] AS vocabulary_id,
               CASE WHEN i % 300 = 0 THEN 'Ingredient' ELSE 'Class ' || i % 40 END AS concept_class_id,
               CASE WHEN i % 10 < 4 THEN 'S' END AS standard_concept, 'C' || draw(i, 4, 1e10) AS concept_code,
               19700101 + 10000 * draw(i, 5, 50) AS valid_start_date, 20991231 AS valid_end_date,
               CASE WHEN i % 50 = 9 THEN 'U' END AS invalid_reason
        FROM range({n}) t(i)""",
    "CONCEPT_ANCESTOR": """
        SELECT id_of(10 * CAST(pow({n} / 10, draw(i, 6, 1e7) / 1e7) - 1 AS BIGINT) + i % 4) AS ancestor_concept_id,
               id_of(10 * draw(i, 7, {n} / 10) + i % 4) AS descendant_concept_id,
               i % 5 AS min_levels_of_separation, i % 5 + i % 3 AS max_levels_of_separation
        FROM range(8 * {n}) t(i)""",
    "CONCEPT_RELATIONSHIP": """
        SELECT id_of(i // 6) AS concept_id_1,
               id_of(CASE WHEN i % 6 = 0 AND i // 6 % 10 < 4 THEN i // 6
                          ELSE 10 * draw(i, 8, {n} / 10) + i % 4 END) AS concept_id_2,
               ['Maps to', 'Mapped from', 'Is a', 'Subsumes', 'RxNorm has ing', 'Has finding site'][1 + i % 6]
               AS relationship_id,
               19700101 + 10000 * draw(i, 9, 50) AS valid_start_date, 20991231 AS valid_end_date,
               NULL AS invalid_reason
        FROM range(6 * {n}) t(i)""",
    "CONCEPT_SYNONYM": """
        SELECT id_of(10 * draw(i, 10, {n} / 10) + 2 + i % 3) AS concept_id, title(i, 11) AS concept_synonym_name,
               4180186 AS language_concept_id
        FROM range(4 * {n} // 10) t(i)""",
}


def write_athena(folder: Path, concepts: int) -> None:
    folder.mkdir(parents=True)
    with duckdb.connect() as engine:
        engine.execute(_MACROS)
        for name, query in _ATHENA.items():
            engine.sql(query.format(n=concepts)).write_csv(str(folder / f"{name}.csv"), sep="\t", quotechar="")


def write_cdm(folder: Path, persons: int) -> None:
    folder.mkdir(parents=True)
    with TemporaryDirectory(dir=folder.parent) as parquet, duckdb.connect() as engine:
        engine.execute("SET enable_progress_bar = false")
        generate(Path(parquet), HOSPITALS["north"], persons)
        for path in Path(parquet).iterdir():
            rows = engine.read_parquet(f"{path}/*.parquet" if path.is_dir() else str(path))
            rows.write_csv(str(folder / f"{path.stem}.csv"))
