"""What a site's whole tables hold. Nothing here depends on who is in a cohort, so warnings may rest on it."""

import datetime
import time
from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any, TypeVar, cast

from sqlglot import exp

from site_agent.compile.results import analytes_in
from site_agent.warehouse.catalog import release_of
from site_agent.warehouse.pulse import Pulse, pulse
from site_agent.warehouse.remote import Remote, Warehouse
from site_agent.warehouse.sql import Sql, among, column, sql
from site_agent.warehouse.store import Store
from site_agent.warehouse.wholeness import Incomplete, Watch
from specs.language.dates import month_end
from specs.language.model import Quantity
from specs.language.omop import DEMOGRAPHICS, LINKED_FIELDS, TABLES
from specs.library.units import Analyte
from specs.protocol.quantities import PERSONS, SETTLED

T = TypeVar("T")
_FIRST_DAY, _LAST_DAY = datetime.date(1800, 1, 1), datetime.date(2999, 12, 31)
_TRUSTED_SECONDS = 600  # for which facts about a warehouse are kept, while the pulse stays the same


class LocalData:
    """`min_persons` is the fewest that a fact may rest on."""

    def __init__(self, store: Store, warehouse: Warehouse, min_persons: int) -> None:
        self.store, self.warehouse, self.min_persons = store, warehouse, min_persons
        self._known: dict[Hashable, Any] = {}
        self._pulse: Pulse | None = None
        self._watch = Watch(store.folder, store.catalog)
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
        if why := self._watch.incomplete(self.warehouse, self._pulse, look_again):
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
            return int(self.ask(sql("SELECT COUNT(*) AS found FROM people"))[0])
        return self.store.catalog.rows["person"] - self.store.catalog.repeated_persons

    @property
    def data_checks(self) -> dict[Quantity, int]:
        """The site's persons, and those whom each group of the timeline's rules touched. No spec can aim them."""
        found, catalog = self.warehouse.timeline.persons, self.store.catalog
        found = found | ({"impossible_record": catalog.misdated_persons} if catalog.timeline else {})
        return {PERSONS: found["all"]} | {one: found[one.name] for one in SETTLED if one.name in found}

    @property
    def person_years(self) -> float:
        days = "SELECT SUM(CAST(days_from(observation_start, observation_end) + 1 AS BIGINT)) AS days FROM periods"
        return float(self.ask(sql(days))[0] or 0) / 365.25

    def once(self, key: Hashable, find: Callable[[], T]) -> T:
        if key not in self._known:
            self._known[key] = find()
        return cast(T, self._known[key])

    def ask(self, query: Sql) -> list[Any]:
        return self.once(query, lambda: self.warehouse.fetch(query).column(0).to_pylist())

    def any_row(self, table: str, test: Sql) -> bool:
        """Whether a row `r` passes the test. That may turn on one person, so a spec's own test must not show."""
        template = "SELECT 1 FROM :table r WHERE :test LIMIT 1"
        return bool(self.ask(sql(template, table=exp.to_identifier(table), test=test)))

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
            return self.records_field(table, link) and self.any_row(other, sql(":x <> 0", x=column(name)))
        name = TABLES[table].columns[field]
        test = sql(":x <> 0" if name.endswith("concept_id") or field == "supply" else ":x IS NOT NULL", x=column(name))
        return self.any_row(TABLES[table].cdm_name, test)

    def records_group(self, kind: str) -> bool:
        """Whether the site records age, sex, race or ethnicity."""
        if kind == "age":
            return self.any_row("people", sql("birth_date IS NOT NULL"))
        return self.any_row("people", among(column(kind), [one for ids in DEMOGRAPHICS[kind].values() for one in ids]))

    @cached_property
    def capture(self) -> tuple[datetime.date, datetime.date] | None:
        return self.observed_span(self.min_persons)

    def observed_span(self, enough: int) -> tuple[datetime.date, datetime.date] | None:
        """From the first to the last day by which enough persons are observed.

        An end is widened to its whole month unless enough persons share that very day, so it is nobody's own date.
        """
        starts, ends = (
            self.ask(sql(template, most=2 * enough - 1))
            for template in (
                "SELECT MIN(observation_start) FROM periods GROUP BY person_id ORDER BY 1 LIMIT :most",
                "SELECT MAX(observation_end) FROM periods GROUP BY person_id ORDER BY 1 DESC LIMIT :most",
            )
        )
        if len(starts) < enough:
            return None
        opens, closes = (min(max(day, _FIRST_DAY), _LAST_DAY) for day in sorted([starts[enough - 1], ends[enough - 1]]))
        return (
            opens if starts.count(opens) >= enough else opens.replace(day=1),
            closes if ends.count(closes) >= enough else month_end(closes),
        )
