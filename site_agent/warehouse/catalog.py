"""Facts about a site's whole tables, worked out once at import and kept inside its store."""

from datetime import date
from pathlib import Path
from typing import Literal

import duckdb
from pydantic import BaseModel, ConfigDict, ValidationError

from site_agent.mapping.report import Report
from site_agent.warehouse.layout import Layout
from specs.errors import InvalidInput


class Provenance(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    files: dict[str, tuple[str, ...]] = {}  # what each table was read from
    unused_tables: tuple[str, ...] = ()
    ignored_files: tuple[str, ...] = ()
    stamps: dict[str, str] = {}  # a table's stamp changes when its source does
    date_format: str | None = None
    cdm_schema: str | None = None  # as its staff named them
    vocabulary_schema: str | None = None
    layout: Layout | None = None  # if the patient tables stay in a warehouse
    mapped: Report | None = None  # if the source is a mapping file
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
    vocabulary_mark: str | None = None  # of the warehouse's vocabulary, when it was copied
    repeated_persons: int = 0
    orphan_rows: dict[str, int] = {}  # of persons who are not in `person`
    undated_rows: dict[str, int] = {}
    used_concepts: int = 0
    unknown_concepts: int = 0  # used, but not in the vocabulary
    endless_periods: int = 0  # observation periods with a start and no end
    reversed_periods: int = 0
    unobserved_persons: int = 0


def release_of(stated: object, imports: int) -> str:
    """Data that do not state their date are of the day on which they are read."""
    return f"{stated or date.today()}" + f" (import {imports})" * (imports > 1)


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
