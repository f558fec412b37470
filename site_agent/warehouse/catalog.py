"""Facts about a site's whole tables, worked out once at import and kept inside its store."""

import json
from datetime import date
from pathlib import Path
from typing import Literal

import duckdb
from pydantic import BaseModel

from site_agent.warehouse.layout import Layout
from site_agent.warehouse.mapping_report import MappingReport
from site_agent.warehouse.observed import Timeline
from specs.errors import InvalidInput


class Provenance(BaseModel, frozen=True, extra="forbid"):
    files: dict[str, tuple[str, ...]] = {}  # what each table was read from
    unused_tables: tuple[str, ...] = ()
    ignored_files: tuple[str, ...] = ()
    stamps: dict[str, str] = {}  # a table's stamp changes when its source does
    date_format: str | None = None
    cdm_schema: str | None = None  # as its staff named them
    vocabulary_schema: str | None = None
    layout: Layout | None = None  # if the patient tables stay in a warehouse
    mapped: MappingReport | None = None  # if the source is a mapping file
    imports: int = 1  # init, and each refresh that changed something


class Catalog(Provenance):
    """The counts are exact and the file names local: they are for the site's own staff."""

    version: Literal[2, 3] = 3
    rows: dict[str, int]
    has_hierarchy: bool
    has_units: dict[str, bool]
    cdm_version: str | None
    vocabulary_version: str | None
    release: str
    import_id: str = ""  # random, and new with each import
    vocabulary_mark: str | None = None  # of the warehouse's vocabulary, when it was copied
    repeated_persons: int = 0
    timeline: Timeline | None = None  # a warehouse's is as it was at the import
    faulty_rows: dict[str, dict[str, int]] = {}  # by fault, then by table
    misdated_persons: int = 0  # with a record whose date is impossible
    used_concepts: int = 0
    unknown_concepts: int = 0  # used, but not in the vocabulary

    def may_have(self, fault: str, table: str) -> bool:
        """Whether a table may have such faulty rows. Only a surveyed store, as it cannot change, surely has none."""
        return self.layout is not None or not self.timeline or table in self.faulty_rows.get(fault, ())


# Counts that a version 2 kept. Doctor works out today's in their place.
_RETIRED = ("orphan_rows", "undated_rows", "endless_periods", "reversed_periods", "unobserved_persons")


def release_of(stated: object, imports: int) -> str:
    """Data that do not state their date are of the day on which they are read."""
    return f"{stated or date.today()}" + f" (import {imports})" * (imports > 1)


def write_catalog(store: duckdb.DuckDBPyConnection, catalog: Catalog) -> None:
    store.execute("CREATE TABLE site_catalog AS SELECT ? AS facts", [catalog.model_dump_json()])


def read_catalog(store: duckdb.DuckDBPyConnection, path: Path) -> Catalog:
    try:
        facts = json.loads(store.execute("SELECT facts FROM site_catalog").fetchall()[0][0])
        return Catalog.model_validate({name: one for name, one in dict(facts).items() if name not in _RETIRED})
    except (duckdb.CatalogException, ValueError, TypeError):
        raise InvalidInput(
            f"{path} was not made by this version of site-agent.",
            "Import the data again with site-agent refresh.",
        ) from None
