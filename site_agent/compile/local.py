"""What a site's whole tables hold. Nothing here depends on who is in a cohort, so warnings may rest on it."""

import datetime
import time
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Set
from functools import cached_property
from typing import Any, TypeVar, cast

from sqlglot import exp

from site_agent.compile.results import analytes_in
from site_agent.compile.vocabulary import Meaning, entries, meanings
from site_agent.warehouse.catalog import release_of
from site_agent.warehouse.observed import OF_PERIODS, OF_PERSONS
from site_agent.warehouse.pulse import Pulse, pulse
from site_agent.warehouse.remote import Remote, Warehouse
from site_agent.warehouse.sql import Sql, all_of, among, column, named, sql
from site_agent.warehouse.store import Store
from site_agent.warehouse.wholeness import Incomplete, incomplete
from specs.dates import month_end
from specs.omop import DEMOGRAPHICS, LINKED_FIELDS, TABLES, Table
from specs.units import Analyte

T = TypeVar("T")
_TRUSTED_SECONDS = 600  # for which facts about a warehouse are kept, while the pulse stays the same


class LocalData:
    """`min_persons` is the fewest that a fact may rest on."""

    def __init__(self, store: Store, warehouse: Warehouse, min_persons: int) -> None:
        self.store, self.warehouse = store, warehouse
        self.min_persons = min_persons
        self._known: dict[Hashable, Any] = {}
        self._pulse: Pulse | None = None
        self._trusted_until = 0.0

    def catch_up(self) -> None:
        """Forgets what may no longer hold in a warehouse. A store does not change."""
        if not isinstance(self.warehouse, Remote):
            return
        now = pulse(self.warehouse)
        if now != self._pulse or time.monotonic() > self._trusted_until:
            self._pulse, self._known, self._trusted_until = now, {}, 0.0
            for fact in ("capture", "persons"):
                vars(self).pop(fact, None)
            self.warehouse.find_tidy()
            self._trusted_until = time.monotonic() + _TRUSTED_SECONDS

    def incomplete(self, look_again: bool = False) -> Incomplete | None:
        """Why a warehouse's tables are not to be trusted now, if so. A store is always whole."""
        if not (self._pulse and isinstance(self.warehouse, Remote)):
            return None
        if why := incomplete(self.warehouse, self.store.catalog, self._pulse, look_again, self.store.folder):
            self._trusted_until = 0.0  # what was learnt meanwhile may be of some of the rows
        return why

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

    @property
    def data_checks(self) -> dict[str, int]:
        """The site's persons, and those whom each group of the timeline's rules touched. No spec can aim them."""
        found, catalog = self.warehouse.timeline.persons, self.store.catalog
        persons = {"persons": found["all"]} | {name: found[name] for name in (*OF_PERSONS, *OF_PERIODS)}
        return persons | ({"impossible_record": catalog.misdated_persons} if catalog.timeline else {})

    @property
    def person_years(self) -> float:
        days = "SELECT SUM(CAST(days_from(observation_start, observation_end) + 1 AS BIGINT)) AS days FROM periods"
        return float(self._ask(sql(days))[0] or 0) / 365.25

    def once(self, key: Hashable, find: Callable[[], T]) -> T:
        if key not in self._known:
            self._known[key] = find()
        return cast(T, self._known[key])

    def _ask(self, query: Sql) -> list[Any]:
        return self.once(query, lambda: self.warehouse.fetch(query).column(0).to_pylist())

    def _any(self, table: str, test: Sql) -> bool:
        return bool(
            self._ask(sql("SELECT 1 FROM :table r WHERE :test LIMIT 1", table=exp.to_identifier(table), test=test))
        )

    def any_record(self, table: Table, test: Sql) -> bool:
        """Whether a record `r` passes the test. That may turn on one person, so it must not show in an answer."""
        return self._any(table.cdm_name, test)

    @cached_property
    def known_analytes(self) -> list[Analyte]:
        return analytes_in(self.store)

    def has_rows(self, table: str) -> bool:
        """Deaths whose dates are nearly all impossible are as good as none."""
        if (filled := self.is_filled(TABLES[table].cdm_name)) and table == "death":
            persons = self.warehouse.timeline.persons
            return persons["dead"] >= self.min_persons or persons["odd_death"] < self.min_persons
        return filled

    def records_field(self, table: str, field: str) -> bool:
        """Whether any record of the table fills this field."""
        if field not in TABLES[table].fields:
            return False
        if field in LINKED_FIELDS:
            link, other, _, name = LINKED_FIELDS[field]
            return self.records_field(table, link) and self._any(other, sql(":x <> 0", x=column(name)))
        name = TABLES[table].columns[field]
        test = sql(":x <> 0" if name.endswith("concept_id") or field == "supply" else ":x IS NOT NULL", x=column(name))
        return self._any(TABLES[table].cdm_name, test)

    def records_group(self, kind: str) -> bool:
        """Whether the site records age, sex, race or ethnicity."""
        if kind == "age":
            return self._any("people", sql("birth_date IS NOT NULL"))
        return self._any("people", among(column(kind), [one for ids in DEMOGRAPHICS[kind].values() for one in ids]))

    def usage(self, table: str, field: str = "concept") -> dict[int, int]:
        """How many records have each concept, with 0 for none. It may rest on one person, so it never leaves."""

        def count() -> dict[int, int]:
            template = "SELECT :concept AS concept, COUNT(*) AS records FROM :rows GROUP BY :concept"
            concept, rows = column(TABLES[table].columns[field]), exp.to_identifier(TABLES[table].cdm_name)
            found: Counter[int] = Counter()
            for row in self.warehouse.fetch(sql(template, concept=concept, rows=rows)).to_pylist():
                found[row["concept"] or 0] += row["records"]
            return found

        return self.once((table, field), count) if field in TABLES[table].columns and self.has_rows(table) else {}

    def present(self, table: str, ids: Set[int]) -> Set[int]:
        """Those that are worth looking for. A store cannot have others than it had, and a short list is quick."""
        return self.usage(table).keys() & ids if self.warehouse is self.store else ids

    def common(self, table: str, ids: Collection[int]) -> set[int]:
        """Those of which enough persons have records. Each is judged alone, so no choice of them can single one out."""
        records = self.usage(table)
        used = {one for one in records.keys() & ids if records[one] >= self.min_persons}
        if not used or self.min_persons == 1:
            return used
        concept = sql("COALESCE(:x, 0)", x=column(TABLES[table].columns["concept"]))
        query = sql(
            """SELECT concept FROM (
                   SELECT concept, COUNT(DISTINCT person_id) AS persons
                   FROM (SELECT :concept AS concept, person_id FROM :rows WHERE :test) AS r GROUP BY concept
               ) AS counted WHERE persons >= :least""",
            concept=concept,
            rows=exp.to_identifier(TABLES[table].cdm_name),
            test=among(concept, used),
            least=self.min_persons,
        )
        return set(self._ask(query))

    def has_rare_concepts(self, table: str) -> bool:
        """Whether enough persons have some concept that is not common."""
        rare = self.usage(table).keys() - self.common(table, self.usage(table)) - {0}
        return self._enough(table, "concept", rare)

    def lacks_answers(self, table: str, ids: Collection[int]) -> bool:
        """Whether one of these concepts is common, and too few persons have it with a value concept."""
        stored = TABLES[table].columns
        answered = sql(":x <> 0", x=column(stored["value_concept"])) if "value_concept" in stored else sql("1 = 0")
        return any(not self._enough(table, "concept", {one}, answered) for one in self.common(table, ids))

    def _enough(self, table: str, field: str, ids: Collection[int], *tests: Sql) -> bool:
        """Whether enough persons have a record with one of these concepts in a field."""
        test = all_of([among(column(TABLES[table].columns[field]), ids), *tests]) if ids else None
        template = f"SELECT COUNT(DISTINCT person_id) FROM {TABLES[table].cdm_name} WHERE :test"
        return bool(test and self._ask(sql(template, test=test))[0] >= self.min_persons)

    def results(self, table: str, ids: Collection[int], converted: Sql) -> list[tuple[int, int]]:
        """For each of these tests that is common: its results, and those that `converted` cannot read.

        Either is 0 if it is of too few persons.
        """
        stored, tests = TABLES[table].columns, self.common(table, ids)
        if not tests or "value" not in stored:
            return [(0, 0) for _ in tests]
        query = sql(
            """SELECT COUNT(known) AS results, COUNT(DISTINCT known) AS measured,
                      COUNT(lost) AS unreadable, COUNT(DISTINCT lost) AS affected
               FROM (SELECT r.concept, CASE WHEN r.value IS NOT NULL THEN r.person_id END AS known,
                            CASE WHEN r.value IS NOT NULL AND :converted IS NULL THEN r.person_id END AS lost
                     FROM (SELECT person_id, :fields FROM :rows WHERE :test) AS r) AS judged GROUP BY concept""",
            converted=converted,
            fields=named(**{name: column(stored[name]) for name in ("concept", "value", "unit_concept")}),
            rows=exp.to_identifier(TABLES[table].cdm_name),
            test=among(column(stored["concept"]), tests),
        )
        rows, least = self.once(query, lambda: self.warehouse.fetch(query).to_pylist()), self.min_persons
        return [(r["results"] * (r["measured"] >= least), r["unreadable"] * (r["affected"] >= least)) for r in rows]

    def unmapped_share(self, table: str) -> float:
        """Of the records without a concept, if they are of enough persons."""
        records = self.usage(table)
        return self.once(
            (table, "unmapped"), lambda: records[0] / sum(records.values()) if self.common(table, {0}) else 0
        )

    def outdated(self, table: str) -> dict[int, Meaning]:
        """The concepts in use that are not standard, or no longer, and what stands for them."""

        def find() -> dict[int, Meaning]:
            found = meanings(self.store, self.usage(table).keys() - {0})
            return {one: meaning for one, meaning in found.items() if meaning.targets - {one}}

        return self.once((table, "outdated"), find)

    def analytes(self, table: str) -> list[Analyte]:
        """Those of which the table has records."""
        used = self.usage(table).keys() if "value" in TABLES[table].columns else {}.keys()
        return [one for one in self.known_analytes if not used.isdisjoint(one.concepts)]

    def keeps_codes(self, table: str, vocabulary: str) -> bool:
        """Whether the table keeps source codes of this vocabulary for enough persons."""

        def find() -> bool:
            used = entries(self.store, self.usage(table, "source_concept"))
            return self._enough(table, "source_concept", {one for one in used if used[one].vocabulary == vocabulary})

        return self.once((table, "codes", vocabulary), find)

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
        return opens.replace(day=1), month_end(closes)


_FIRST_DAY, _LAST_DAY = datetime.date(1800, 1, 1), datetime.date(2999, 12, 31)
