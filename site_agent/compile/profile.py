"""The outline of a site's profile: its size, the days that it covers, and the tables and fields that are in use.

A table, field or group that too few persons have is the same here as one that nobody has.
"""

import datetime
from dataclasses import dataclass

from sqlglot import exp

from site_agent.compile.local import LocalData, Span
from site_agent.warehouse.sql import Sql, among, column, sql
from specs.language.dates import month_end
from specs.language.omop import DEMOGRAPHICS, LINKED_FIELDS, TABLES

_FIRST_DAY, _LAST_DAY = datetime.date(1800, 1, 1), datetime.date(2999, 12, 31)
IS_PERSON = "person_id IN (SELECT person_id FROM person)"  # and not a stray id, of which one patient may have many
_GLANCE = 20_000  # rows, which nearly always hold enough persons


@dataclass(frozen=True)
class Outline:
    """What a site says of itself. Its counts are exact until they pass the gate."""

    persons: int
    tables: list[str]
    has_units: bool
    data_checks: dict[str, int]


class Profile:
    def __init__(self, local: LocalData, trusted: bool = False) -> None:
        """A `trusted` requester is answered from any table or field that has a row."""
        self._local, self._any_row = local, trusted or local.min_persons == 1

    def outline(self) -> Outline:
        def find() -> Outline:
            tables = list(filter(self.has_rows, TABLES))
            has_units = "measurement" in tables and self.records_field("measurement", "unit_concept")
            checks = {check.name: n for check, n in self._local.data_checks.items()}
            return Outline(self._local.persons, tables, has_units, checks)

        return self._local.fact(("outline",), Outline, find)

    def last_outline(self) -> Outline:
        """For a warehouse that is out of reach: as it was last seen, or else what the last import may tell."""
        local, catalog = self._local, self._local.store.catalog
        is_exact = local.min_persons == 1
        tables = [name for name, table in TABLES.items() if is_exact and catalog.rows.get(table.cdm_name)]
        imported = Outline(local.persons, tables, is_exact and catalog.has_units["measurement"], {})
        return local.last_known(("outline",), Outline) or imported

    def is_used(self, cdm_name: str) -> bool:
        local = self._local
        if self._any_row:
            return local.is_filled(cdm_name)
        return local.fact(
            ("table", cdm_name), bool, lambda: local.is_filled(cdm_name) and self.enough(cdm_name, sql("1 = 1"))
        )

    def has_rows(self, table: str) -> bool:
        """Deaths whose dates are nearly all impossible are as good as none."""

        def are_dated() -> bool:
            persons = self._local.warehouse.timeline.persons
            return persons["dead"] >= self._local.min_persons or persons["odd_death"] < self._local.min_persons

        is_used = self.is_used(TABLES[table].cdm_name)
        return is_used and (table != "death" or self._local.fact(("deaths",), bool, are_dated))

    def lacks(self, cdm_name: str) -> str:
        """In words, that a table is not in use."""
        few = "" if self._any_row else f" (or has under {self._local.min_persons} persons)"
        return f"the {cdm_name} table is missing or empty{few}"

    @property
    def no_deaths(self) -> str:
        """In words, that the death table is not in use."""
        return "no deaths are recorded" + ("" if self._any_row else f" (or under {self._local.min_persons})")

    def records_field(self, table: str, field: str) -> bool:
        if field not in TABLES[table].fields:
            return False
        if field in LINKED_FIELDS:
            link, other, _, name = LINKED_FIELDS[field]
            return self.records_field(table, link) and self._records(other, name, sql(":x <> 0", x=column(name)))
        name = TABLES[table].columns[field]
        test = sql(":x <> 0" if name.endswith("concept_id") or field == "supply" else ":x IS NOT NULL", x=column(name))
        return self._records(TABLES[table].cdm_name, name, test)

    def records_group(self, kind: str) -> bool:
        """Whether the site records age, sex, race or ethnicity."""
        if kind == "age":
            return self._records("people", kind, sql("birth_date IS NOT NULL"))
        known = [one for ids in DEMOGRAPHICS[kind].values() for one in ids]
        return self._records("people", kind, among(column(kind), known))

    def _records(self, cdm_name: str, name: str, test: Sql) -> bool:
        if self._any_row:
            return self._local.any_row(cdm_name, test)
        find = self._local.any_row if cdm_name == "provider" else self.enough  # a provider is no patient
        return self._local.fact(("field", cdm_name, name), bool, lambda: find(cdm_name, test))

    def enough(self, cdm_name: str, test: Sql) -> bool:
        """Whether enough persons have a row that passes the test, as the table is now."""
        local = self._local
        if local.min_persons == 1:
            return local.any_row(cdm_name, test)
        for limit in (f"LIMIT {_GLANCE}", ""):
            template = f"""SELECT COUNT(DISTINCT person_id) AS persons, COUNT(*) AS records
                           FROM (SELECT person_id FROM :rows WHERE :test AND {IS_PERSON} {limit}) AS r"""
            query = sql(template, rows=exp.to_identifier(cdm_name), test=test)
            (found,) = local.warehouse.fetch(query).to_pylist()
            if found["persons"] >= local.min_persons or found["records"] < _GLANCE:
                break
        return bool(found["persons"] >= local.min_persons)

    @property
    def person_years(self) -> float:
        days = "SELECT SUM(CAST(days_from(observation_start, observation_end) + 1 AS BIGINT)) AS days FROM periods"
        return self._local.fact(("years",), float, lambda: float(self._local.ask(sql(days))[0] or 0) / 365.25)

    @property
    def capture(self) -> Span | None:
        local = self._local
        return local.reach(("capture",), local.once("capture", lambda: self.observed_span(local.min_persons)))

    def observed_span(self, enough: int) -> Span | None:
        """From the first to the last day by which enough persons are observed, as the data are now.

        An end is widened to its whole month unless enough persons share that very day, so it is nobody's own date.
        """
        starts, ends = (
            self._local.ask(sql(template, most=2 * enough - 1))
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
