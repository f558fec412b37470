"""What a site's whole tables hold. Nothing here depends on who is in a cohort, so warnings may rest on it."""

import datetime
import time
from functools import cached_property
from typing import Any

from sqlglot import exp

from site_agent.compile.results import analytes_in
from site_agent.warehouse.catalog import release_of
from site_agent.warehouse.pulse import Pulse, pulse
from site_agent.warehouse.remote import Remote, Warehouse
from site_agent.warehouse.sql import Sql, among, column, sql
from site_agent.warehouse.store import Store
from site_agent.warehouse.wholeness import Incomplete, incomplete
from specs.omop import DEMOGRAPHICS, LINKED_FIELDS, TABLES
from specs.units import Analyte

_TRUSTED_SECONDS = 600  # for which facts about a warehouse are kept, while the pulse stays the same


class LocalData:
    """`min_persons` is the fewest that a fact may rest on."""

    def __init__(self, store: Store, warehouse: Warehouse, min_persons: int) -> None:
        self.store, self.warehouse = store, warehouse
        self.min_persons = min_persons
        self._known: dict[Sql, list[Any]] = {}
        self._keeps_codes: dict[tuple[str, str], bool] = {}
        self._pulse: Pulse | None = None
        self._trusted_until = 0.0

    def catch_up(self) -> None:
        """Forgets what may no longer hold in a warehouse. A store does not change."""
        if not isinstance(self.warehouse, Remote):
            return
        now = pulse(self.warehouse)
        if now != self._pulse or time.monotonic() > self._trusted_until:
            self._pulse, self._known, self._keeps_codes, self._trusted_until = now, {}, {}, 0.0
            for fact in ("capture", "persons"):
                vars(self).pop(fact, None)
            self.warehouse.find_tidy()
            self._trusted_until = time.monotonic() + _TRUSTED_SECONDS

    def incomplete(self, look_again: bool = False) -> Incomplete | None:
        """Why a warehouse's tables are not to be trusted now, if so. A store is always whole."""
        if not (self._pulse and isinstance(self.warehouse, Remote)):
            return None
        return incomplete(self.warehouse, self.store.catalog, self._pulse, look_again)

    def is_filled(self, cdm_name: str) -> bool:
        return cdm_name in self._pulse.filled if self._pulse else bool(self.store.catalog.rows.get(cdm_name))

    @property
    def release(self) -> str:
        catalog = self.store.catalog
        return release_of(self._pulse.released, catalog.imports) if self._pulse else catalog.release

    @property
    def vocabulary_is_stale(self) -> bool:
        return bool(self._pulse and self._pulse.vocabulary != self.store.catalog.vocabulary_mark)

    @cached_property
    def persons(self) -> int:
        if self._pulse:
            return int(self._ask(sql("SELECT COUNT(*) AS found FROM people"))[0])
        return self.store.catalog.rows["person"] - self.store.catalog.repeated_persons

    def _ask(self, query: Sql) -> list[Any]:
        if query not in self._known:
            self._known[query] = self.warehouse.fetch(query).column(0).to_pylist()
        return self._known[query]

    def _any(self, table: str, test: Sql) -> bool:
        return bool(
            self._ask(sql("SELECT 1 FROM :table r WHERE :test LIMIT 1", table=exp.to_identifier(table), test=test))
        )

    def any_record(self, table: str, test: Sql) -> bool:
        """Whether a record `r` passes the test. That may turn on one person, so it must not show in an answer."""
        return self._any(TABLES[table].cdm_name, test)

    @cached_property
    def known_analytes(self) -> list[Analyte]:
        return analytes_in(self.store)

    def has_rows(self, table: str) -> bool:
        return self.is_filled(TABLES[table].cdm_name)

    def records_field(self, table: str, field: str) -> bool:
        """Whether any record of the table fills this field."""
        if field in LINKED_FIELDS:
            link, other, _, name = LINKED_FIELDS[field]
            return self.records_field(table, link) and self._any(other, sql(":x <> 0", x=column(name)))
        name = TABLES[table].columns[field]
        test = sql(":x <> 0" if name.endswith("concept_id") or field == "supply" else ":x IS NOT NULL", x=column(name))
        return self._any(TABLES[table].cdm_name, test)

    def records_group(self, kind: str) -> bool:
        """Whether the site records sex, race or ethnicity."""
        return self._any("people", among(column(kind), [one for ids in DEMOGRAPHICS[kind].values() for one in ids]))

    def analytes(self, table: str) -> list[Analyte]:
        """Those of which the table has records."""
        if "value" not in TABLES[table].columns:
            return []
        concept = column(TABLES[table].columns["concept"])
        known = [one for analyte in self.known_analytes for one in analyte.concepts]
        template, name = "SELECT DISTINCT :concept FROM :table WHERE :test", exp.to_identifier(TABLES[table].cdm_name)
        found = set(self._ask(sql(template, concept=concept, table=name, test=among(concept, known))))
        return [one for one in self.known_analytes if not found.isdisjoint(one.concepts)]

    def keeps_codes(self, table: str, vocabulary: str) -> bool:
        """Whether the table keeps source codes of this vocabulary for enough persons."""
        if (key := (table, vocabulary)) not in self._keeps_codes:
            self._keeps_codes[key] = self._coded_persons(table, vocabulary) >= self.min_persons
        return self._keeps_codes[key]

    def _coded_persons(self, table: str, vocabulary: str) -> int:
        if not (name := TABLES[table].columns.get("source_concept")):
            return 0
        source, rows = column(name), exp.to_identifier(TABLES[table].cdm_name)
        used = self._ask(sql("SELECT DISTINCT :source FROM :rows WHERE :source IS NOT NULL", source=source, rows=rows))
        theirs = sql(
            "SELECT concept_id FROM concept WHERE UPPER(vocabulary_id) = :vocabulary AND :test",
            vocabulary=exp.Literal.string(vocabulary),
            test=among(column("concept_id"), used),
        )
        ids: list[Any] = self.store.fetch(theirs).column(0).to_pylist()
        coded = among(source, ids)
        persons = self._ask(sql("SELECT COUNT(DISTINCT person_id) FROM :rows WHERE :test", rows=rows, test=coded))
        return int(persons[0])

    @cached_property
    def capture(self) -> tuple[datetime.date, datetime.date] | None:
        """The whole months from the first to the last day by which enough persons are observed."""
        first, last = (
            self._ask(sql(template, skip=self.min_persons - 1))
            for template in (
                "SELECT MIN(observation_start) FROM periods GROUP BY person_id ORDER BY 1 LIMIT 1 OFFSET :skip",
                "SELECT MAX(observation_end) FROM periods GROUP BY person_id ORDER BY 1 DESC LIMIT 1 OFFSET :skip",
            )
        )
        if not first:
            return None
        opens, closes = (min(max(day, _FIRST_DAY), _LAST_DAY) for day in sorted(first + last))
        after = (closes.replace(day=28) + datetime.timedelta(days=4)).replace(day=1)
        return opens.replace(day=1), after - datetime.timedelta(days=1)


_FIRST_DAY, _LAST_DAY = datetime.date(1800, 1, 1), datetime.date(2999, 12, 31)
