"""The catalogue's file, made at `init` and on the steward's word. Its counts are exact, and stay at the site."""

import datetime
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, ValidationError
from sqlglot import exp

from site_agent.compile.profile import IS_PERSON
from site_agent.config import Policy
from site_agent.warehouse.facts import Fetch
from site_agent.warehouse.sql import Sql, column, sql
from specs.errors import InvalidInput
from specs.language.omop import TABLES, Table
from specs.support.files import write_whole

CATALOGUE_FILE = "catalogue.json"
RENEW = "site-agent catalogue DIR --renew"


class TableCounts(BaseModel, frozen=True, extra="forbid"):
    persons: int
    concepts: dict[int, int]  # the persons with each
    sources: list[tuple[int, int, int]]  # a concept or 0, the source concept that it was coded as, and the persons


class Catalogue(BaseModel, frozen=True, extra="forbid"):
    version: Literal[1] = 1
    made: datetime.date
    release: str  # of the data that it counts
    least: int  # no count is lower: rarer codes and tables are left out
    tables: dict[str, TableCounts]

    @classmethod
    def count(cls, fetch: Fetch, is_filled: Callable[[str], object], release: str, policy: Policy) -> Self:
        least, tables = policy.fewest, {}
        for name, table in TABLES.items():
            if "concept" in table.columns and is_filled(table.cdm_name):
                columns = (one.to_pylist() for one in fetch(_counts(table, least)).columns)
                if rows := list(zip(*columns, strict=True)):
                    tables[name] = TableCounts(
                        persons=next(n for concept, _, n in rows if concept is None),
                        concepts={concept: n for concept, source, n in rows if concept and source is None},
                        sources=sorted((concept, source, n) for concept, source, n in rows if source),
                    )
        return cls(made=datetime.date.today(), release=release, least=least, tables=tables)

    def save(self, folder: Path) -> None:
        write_whole(folder / CATALOGUE_FILE, self.model_dump_json())


def load_catalogue(folder: Path) -> Catalogue | None:
    """None for a site of version 0.1.0, until its steward makes one."""
    path = folder.resolve() / CATALOGUE_FILE
    try:
        found = path.stat()
        return _parsed(path, found.st_ino, found.st_mtime_ns)
    except FileNotFoundError:
        return None
    except (OSError, ValidationError):
        raise InvalidInput(f"{path} is damaged, or of a newer site-agent.", f"Make it again: {RENEW}") from None


@lru_cache(maxsize=1)
def _parsed(path: Path, *_stamp: int) -> Catalogue:
    return Catalogue.model_validate_json(path.read_bytes())


def _counts(table: Table, least: int) -> Sql:
    """Rows of a concept, a source concept and their persons. Null stands for any."""
    coded = [table.columns.get(one) for one in ("concept", "source_concept")]
    concept, source = (sql("COALESCE(:x, 0)", x=column(name)) if name else 0 for name in coded)
    return sql(
        f"""SELECT concept, coded_as, COUNT(DISTINCT person_id) AS persons
            FROM (SELECT :concept AS concept, :source AS coded_as, person_id FROM :rows WHERE {IS_PERSON}) AS r
            GROUP BY ROLLUP (concept, coded_as) HAVING COUNT(DISTINCT person_id) >= :least""",
        concept=concept,
        source=source,
        rows=exp.to_identifier(table.cdm_name),
        least=least,
    )
