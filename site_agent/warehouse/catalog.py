"""Facts about a store's whole tables, worked out once at import and kept inside it."""

from datetime import date
from pathlib import Path
from typing import Any, Literal

import duckdb
from pydantic import BaseModel, ConfigDict, ValidationError

from site_agent.warehouse.cdm import TABLES
from specs.errors import InvalidInput


class Provenance(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    files: dict[str, tuple[str, ...]] = {}  # what each table was read from
    unused_tables: tuple[str, ...] = ()
    ignored_files: tuple[str, ...] = ()
    stamps: dict[str, str] = {}  # a table's stamp changes when its source does
    date_format: str | None = None
    imports: int = 1  # init, and each refresh that changed something


class Catalog(Provenance):
    """The counts are exact and the file names local: they are for the site's own staff."""

    version: Literal[2] = 2
    rows: dict[str, int]
    has_hierarchy: bool
    has_units: dict[str, bool]
    cdm_version: str | None
    vocabulary_version: str | None
    release: str
    repeated_persons: int = 0
    orphan_rows: dict[str, int] = {}  # of persons who are not in `person`
    undated_rows: dict[str, int] = {}
    used_concepts: int = 0
    unknown_concepts: int = 0  # used, but not in the vocabulary
    endless_periods: int = 0  # observation periods with a start and no end
    reversed_periods: int = 0
    unobserved_persons: int = 0


def survey(store: duckdb.DuckDBPyConnection, provenance: Provenance) -> Catalog:
    def value(query: str) -> Any:
        row = store.execute(query).fetchone()
        return row[0] if row else None

    def counts(queries: dict[str, str]) -> dict[str, int]:
        return {name: n for name, rows in queries.items() if (n := value(f"SELECT count(*) FROM {rows}"))}

    rows = {name: value(f"SELECT count(*) FROM {name}") for name in TABLES}
    clinical = [table for table in TABLES.values() if "person_id" in table.types and rows[table.name]]
    dates = {t.name: column for t in clinical for column in t.essential[::-1] if column.endswith("_date")}
    concepts = " UNION ".join(f"SELECT DISTINCT {t.concept} FROM {t.name}" for t in TABLES.values() if t.concept)
    used = f"SELECT count(*) FROM ({concepts}) used(concept_id) WHERE concept_id <> 0"
    release = value("SELECT max(coalesce(source_release_date, cdm_release_date)) FROM cdm_source")
    opens, closes = "observation_period_start_date", "observation_period_end_date"
    return Catalog(
        rows=rows,
        has_hierarchy=value("SELECT EXISTS (FROM concept_ancestor WHERE ancestor_concept_id <> descendant_concept_id)"),
        has_units={
            name: value(f"SELECT EXISTS (FROM {name} WHERE unit_concept_id <> 0)")
            for name in ("measurement", "observation")
        },
        cdm_version=value("SELECT max(cdm_version) FROM cdm_source"),
        vocabulary_version=value("SELECT vocabulary_version FROM vocabulary WHERE vocabulary_id = 'None'")
        or value("SELECT max(vocabulary_version) FROM cdm_source"),
        release=str(release or date.today()) + (f" (import {provenance.imports})" if provenance.imports > 1 else ""),
        repeated_persons=value("SELECT count(person_id) - count(DISTINCT person_id) FROM person"),
        orphan_rows=counts({t.name: f"{t.name} t ANTI JOIN person p USING (person_id)" for t in clinical}),
        undated_rows=counts({name: f"{name} WHERE {column} IS NULL" for name, column in dates.items()}),
        used_concepts=value(used),
        unknown_concepts=value(f"{used} AND NOT EXISTS (FROM concept c WHERE c.concept_id = used.concept_id)"),
        endless_periods=value(f"SELECT count({opens}) FROM observation_period WHERE {closes} IS NULL"),
        reversed_periods=value(f"SELECT count(*) FROM observation_period WHERE {closes} < {opens}"),
        unobserved_persons=value("SELECT count(*) FROM people ANTI JOIN periods USING (person_id)"),
        **dict(provenance),
    )


def write_catalog(store: duckdb.DuckDBPyConnection, catalog: Catalog) -> None:
    store.execute("CREATE TABLE site_catalog AS SELECT ? AS facts", [catalog.model_dump_json()])


def read_catalog(store: duckdb.DuckDBPyConnection, path: Path) -> Catalog:
    try:
        return Catalog.model_validate_json(store.execute("SELECT facts FROM site_catalog").fetchall()[0][0])
    except (duckdb.CatalogException, ValidationError):
        raise InvalidInput(
            f"{path} was not made by this version of site-agent.",
            "Import the data again with site-agent refresh.",
        ) from None
