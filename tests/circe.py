"""The second opinion on ATLAS cohorts: Circe's own SQL, written by duckcdm and run on DuckDB."""

import re

from duckcdm.circe import build_cohort_query
from duckcdm.sqlrender import render, translate

_RESULT = """CREATE OR REPLACE TEMP TABLE circe_cohort
    (cohort_definition_id INTEGER, subject_id BIGINT, cohort_start_date DATE, cohort_end_date DATE)"""

# Circe orders events by start alone at its second and third limit, so any event of that day may win.
_OPEN_TIE = re.compile(r"(order by (pe\.|)start_date (ASC|DESC))\) as ordinal")


def circe_sql(expression, schema="main", settle_ties=False, dialect="duckdb"):
    """With `settle_ties`, the ties that Circe leaves to chance go by record id. All else is unchanged."""
    sql = build_cohort_query(expression, cdm_schema=schema, target_table="circe_cohort", cohort_id=1)
    if settle_ties:
        sql, changed = _OPEN_TIE.subn(r"\1, \2event_id \3) as ordinal", sql)
        assert changed == 2
    return translate(render(sql), dialect)


def circe_rows(database, sql):
    """The sorted (person, start, end) rows. `database` is a DuckDB connection, and may be read-only."""
    with database.cursor() as cursor:
        cursor.execute(_RESULT)
        cursor.execute(sql)
        return sorted(cursor.execute("SELECT * EXCLUDE (cohort_definition_id) FROM circe_cohort").fetchall())


def circe_count(database, sql):
    with database.cursor() as cursor:
        cursor.execute(_RESULT)
        cursor.execute(sql)
        return cursor.execute("SELECT count(DISTINCT subject_id) FROM circe_cohort").fetchone()[0]
