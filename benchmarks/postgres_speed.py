"""ATLAS cohorts against Circe's SQL on PostgreSQL. Run: uv run python -m benchmarks.postgres_speed FOLDER"""

import argparse
import datetime
import tempfile
from contextlib import closing, suppress
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import duckdb
import psycopg

from benchmarks.atlas_data import cohorts, prepare
from benchmarks.cohort_speed import our_count
from benchmarks.timing import medians, verdict
from site_agent.creation import create_site
from site_agent.study import Site
from site_agent.warehouse import STORE_FILE
from site_agent.warehouse.cdm import TABLES, CdmTable
from site_agent.warehouse.drivers.postgres import SETTINGS
from specs import resolve
from tests.circe import circe_sql
from tests.warehouses.cluster import cluster

_TYPES = {"BIGINT": "integer", "DOUBLE": "numeric"}  # as in OHDSI's DDL

# OHDSI's indexes for CDM 5.4, beside those on a clinical table's person, concept and visit. The first is clustered.
_INDEXES = {
    "person": ["person_id", "gender_concept_id"],
    "concept": ["concept_id", "concept_code", "vocabulary_id", "domain_id", "concept_class_id"],
    "concept_ancestor": ["ancestor_concept_id", "descendant_concept_id"],
    "concept_relationship": ["concept_id_1", "concept_id_2", "relationship_id"],
    "concept_synonym": ["concept_id"],
}
_KEYLESS = ("death", "cdm_source", "concept_ancestor", "concept_relationship", "concept_synonym")


def _indexed(table: CdmTable) -> list[str]:
    visit = None if table.name == "visit_occurrence" else "visit_occurrence_id"
    return _INDEXES.get(table.name) or [one for one in ("person_id", table.concept, visit) if one in table.types]


def load(url: str, store: Path) -> None:
    with psycopg.connect(url, autocommit=True) as server, duckdb.connect(store, read_only=True) as source:
        source.execute("SET enable_progress_bar = false")
        server.execute("CREATE SCHEMA cdm")
        for name, table in TABLES.items():
            columns = ", ".join(f'"{one}" {_TYPES.get(kind, kind)}' for one, kind in table.types.items())
            server.execute(f"CREATE TABLE cdm.{name} ({columns})")
            indexed, key = _indexed(table), next(iter(table.types))
            with tempfile.NamedTemporaryFile() as file:  # sorted as CLUSTER would leave it
                source.sql(f"FROM {name} ORDER BY {', '.join([*indexed[:1], key])}").write_csv(
                    file.name, header=False, use_tmp_file=False
                )
                with server.cursor().copy(f"COPY cdm.{name} FROM STDIN (FORMAT csv)") as copy:
                    while block := file.read(1 << 20):
                        copy.write(block)
            if name not in _KEYLESS:
                server.execute(f"ALTER TABLE cdm.{name} ADD PRIMARY KEY ({key})")
            for one in indexed:
                server.execute(f"CREATE INDEX ON cdm.{name} ({one})")
        server.execute("VACUUM ANALYZE")


def circe_count(server: psycopg.Connection[Any], statements: str, settings: dict[str, str]) -> int | None:
    """None if a statement was stopped. The time until then stands, which favours Circe."""
    with suppress(psycopg.errors.QueryCanceled), server.transaction(force_rollback=True):
        for setting, value in (settings | {"statement_timeout": "30s"}).items():
            server.execute("SELECT set_config(%s, %s, true)", [setting, value])
        server.execute(
            """CREATE TEMP TABLE circe_cohort
               (cohort_definition_id int, subject_id bigint, cohort_start_date date, cohort_end_date date)"""
        )
        server.execute(statements)
        return int(server.execute("SELECT count(DISTINCT subject_id) FROM circe_cohort").fetchall()[0][0])
    return None


def against_circe(url: str, folder: Path, rounds: int) -> None:
    ratios, any_join = [], {key: value for key, value in SETTINGS.items() if not key.startswith("enable_")}
    with closing(Site(folder)) as site, psycopg.connect(url, autocommit=True) as server:
        print("cohort  persons   ours   Circe  with any join (seconds)")
        for cohort, written in cohorts()[::2]:
            study = resolve(written, datetime.date.today())
            statements, counts = circe_sql(cohort["expression"], "cdm", dialect="postgresql"), set()
            ours, *theirs = medians(
                lambda study=study, counts=counts: counts.add(our_count(site, study)),
                lambda text=statements, counts=counts: counts.add(circe_count(server, text, SETTINGS)),
                lambda text=statements, counts=counts: counts.add(circe_count(server, text, any_join)),
                rounds=rounds,
            )
            (persons, *others), stopped = counts - {None}, " (stopped)" * (None in counts)
            assert not others, f"cohort {cohort['id']} differs: {counts}"
            print(f"{cohort['id']:6} {persons:8} {ours:6.3f} {theirs[0]:7.3f} {theirs[1]:7.3f}{stopped}", flush=True)
            ratios.append((theirs[0] / ours, min(theirs) / ours))
    same, best = map(geometric_mean, zip(*ratios, strict=True))
    verdict("Circe's time over the compiled count's, with the same settings", same, at_least=1.5)
    verdict("The same, with the quicker of Circe's two times", best, at_least=1.5)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the generated data are kept between runs")
    parser.add_argument("--persons", type=int, default=200_000)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    _, imported = prepare(options.folder, options.persons)
    with cluster(shared_buffers="2GB", max_wal_size="8GB") as server, tempfile.TemporaryDirectory() as folder:
        load(server.url, imported / STORE_FILE)
        create_site(Path(folder, "site"), "large", server.url)
        against_circe(server.url, Path(folder, "site"), options.rounds)


if __name__ == "__main__":
    main()
