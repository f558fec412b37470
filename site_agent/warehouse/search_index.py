"""The word index that concept search reads. It is built from the vocabulary alone."""

import duckdb
import pyarrow as pa

from site_agent.warehouse.progress import Progress
from specs.language.omop import FIRST_LOCAL_CONCEPT
from specs.support.spelling import NEGATION, search_words

INDEX_TABLES = ("search_labels", "search_words", "search_postings")
_BATCH = 100_000  # words held as Python strings at a time

# A site's own concepts are left out, as targets and as labels: their names can hold free text.
# Labels are numbered from the shortest, so the lowest numbers that hold some words are the closest matches.
_LABELS = rf"""
CREATE TABLE search_labels AS
WITH public AS NOT MATERIALIZED (
    FROM concept WHERE concept_id BETWEEN 1 AND {FIRST_LOCAL_CONCEPT - 1} AND concept_name IS NOT NULL
), targets AS NOT MATERIALIZED (
    FROM public WHERE standard_concept IN ('S', 'C')
), products AS (
    SELECT concept_id, regexp_extract(concept_name, '\[([^\[\]]+)\]$', 1) AS brand,
           contains(concept_name, ' / ') AS combined
    FROM targets WHERE starts_with(vocabulary_id, 'RxNorm') AND ends_with(concept_name, ']')
), ingredients AS (
    SELECT descendant_concept_id AS concept_id, ancestor_concept_id AS ingredient
    FROM concept_ancestor JOIN targets ON concept_id = ancestor_concept_id WHERE concept_class_id = 'Ingredient'
), plain_brands AS (
    SELECT min(brand) AS brand, min(ingredient) AS ingredient FROM products LEFT JOIN ingredients USING (concept_id)
    GROUP BY lower(brand) HAVING count(DISTINCT ingredient) = 1 AND NOT bool_or(combined)
), labels(concept_id, label, route) AS (
    SELECT concept_id, concept_name, 'name' FROM targets
    UNION ALL SELECT concept_id, concept_synonym_name, 'synonym' FROM concept_synonym
    UNION ALL SELECT concept_id, regexp_extract(concept_synonym_name, '^([A-Z][A-Z0-9]{{1,6}}) - ', 1), 'abbreviation'
              FROM concept_synonym WHERE contains(concept_synonym_name, ' - ')
    UNION ALL SELECT ingredient, brand, 'brand' FROM plain_brands
    UNION ALL SELECT concept_id, brand, 'product' FROM products
              WHERE lower(brand) NOT IN (SELECT lower(brand) FROM plain_brands)
    UNION ALL SELECT concept_id_2, concept_name, 'source'
              FROM public JOIN concept_relationship r ON concept_id = concept_id_1
              WHERE relationship_id = 'Maps to' AND coalesce(r.invalid_reason, '') = ''
                AND concept_id_1 <> concept_id_2 AND domain_id <> 'Drug'
)
SELECT CAST(row_number() OVER (ORDER BY length(label), concept_id, route, label) AS INTEGER) AS label_id,
       label, route, concept_id AS id, nullif(concept_name, label) AS name, coalesce(domain_id, '') AS domain,
       coalesce(vocabulary_id, '') AS vocabulary, coalesce(concept_class_id, '') AS concept_class,
       standard_concept = 'S' AS standard, coalesce(concept_code, '') AS code
FROM labels JOIN targets USING (concept_id)
WHERE label <> '' AND (route IN ('name', 'brand') OR lower(label) <> lower(concept_name))
ORDER BY label_id
"""

_WRITTEN = rf"""
SELECT label_id, domain, unnest(regexp_extract_all(
    regexp_replace(lower(replace(replace(label, '''', ''), '’', '')), '{NEGATION}', 'non', 'g'), '[\pL\pN\pM]+'
)) AS written
FROM search_labels
"""


def build_search_index(store: duckdb.DuckDBPyConnection, progress: Progress) -> None:
    with progress.step("Indexing the vocabulary's names", store.query_progress):
        store.execute(_LABELS)
    with progress.step("Indexing the vocabulary's spellings", store.query_progress):
        written = store.sql(f"SELECT DISTINCT written FROM ({_WRITTEN})").to_arrow_table(_BATCH)["written"]
        words = [pa.array(["".join(search_words(word)) for word in batch.to_pylist()]) for batch in written.chunks]
        store.register("folded", pa.table({"written": written, "word": pa.chunked_array(words, pa.string())}))
        store.execute(
            """CREATE TEMP TABLE spellings AS
               SELECT written, word, CAST(dense_rank() OVER (ORDER BY word) - 1 AS INTEGER) AS word_id FROM folded"""
        )
        store.unregister("folded")
    with progress.step("Indexing the vocabulary's words", store.query_progress):
        store.execute(
            f"""CREATE TABLE search_postings AS SELECT word_id, label_id, domain
                FROM ({_WRITTEN}) JOIN spellings USING (written) ORDER BY word_id, label_id"""
        )
        store.execute(
            """CREATE TABLE search_words AS SELECT word, word_id, labels
               FROM (SELECT DISTINCT word, word_id FROM spellings)
               JOIN (SELECT word_id, count(*) AS labels FROM search_postings GROUP BY word_id) USING (word_id)
               ORDER BY word_id"""
        )
        store.execute("DROP TABLE spellings")
