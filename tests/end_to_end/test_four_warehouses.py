"""One question, pooled over a site of each kind. They hold the same people, so each must give the same count."""

import duckdb

from site_agent.creation import create_site
from tests.commands import bounds, fed_json, row
from tests.native_site import make_native_site
from tests.network import write_sites
from tests.tiny_site import EXACT, tables_of

# The present tense: the living who were observed in the last 365 days of the synthetic data, which end on 2026-11-30.
WOMEN_WITH_DIABETES = """
    SELECT count(DISTINCT person_id) FROM condition_occurrence JOIN person USING (person_id)
    JOIN observation_period USING (person_id) JOIN concept_ancestor ON descendant_concept_id = condition_concept_id
    WHERE ancestor_concept_id = 201826 AND gender_concept_id = 8532 AND person_id NOT IN (SELECT person_id FROM death)
      AND observation_period_end_date >= DATE '2025-12-01' AND condition_start_date <= observation_period_end_date
"""


def test_one_question_pools_duckdb_postgresql_spark_and_native_claims(tmp_path, postgres, spark):
    claims = make_native_site(tmp_path, policy=EXACT).rename(tmp_path / "claims_site")
    create_site(tmp_path / "files", "files", str(tmp_path / "omop"), tmp_path / "athena", EXACT)
    tables = tables_of(tmp_path / "files")
    create_site(tmp_path / "postgres", "postgres", postgres.host(tables), policy=EXACT)
    needed = ("person", "observation_period", "death", "visit_occurrence", "condition_occurrence")
    url = spark.host({name: tables[name] for name in needed})
    create_site(tmp_path / "spark", "spark", url, tmp_path / "athena", EXACT)
    sites = write_sites(tmp_path / "sites.toml", claims, *(tmp_path / name for name in ("files", "postgres", "spark")))

    with duckdb.connect() as raw:
        for name, rows in tables.items():
            raw.register(name, rows)
        (expected,) = raw.execute(WOMEN_WITH_DIABETES).fetchone()
    assert expected > 5
    result = fed_json("ask", "How many women have type 2 diabetes?", "--sites", sites)
    assert [bounds(row(result, "persons", site["name"])) for site in result["sites"]] == [(expected, expected)] * 4
    assert bounds(row(result, "persons")) == (4 * expected, 4 * expected)
