"""Fills a store's OMOP tables from native ones, and accounts for every row."""

import datetime
import os
from collections import defaultdict
from pathlib import Path

import duckdb

from site_agent.mapping.model import GROUPS, VISIT_KINDS, Deaths, Periods, Persons, Records, Visits, read_mapping
from site_agent.mapping.native import Native
from site_agent.mapping.records import CREATE, DOMAINS, RECORDS, add_records, view_of
from site_agent.mapping.rows import Rows, day, hashed, key, nearest
from site_agent.warehouse.cdm import TABLES
from site_agent.warehouse.mapping_report import Account, MappingReport, Missed, Unmapped
from site_agent.warehouse.origin import SOURCES, locate
from site_agent.warehouse.progress import Progress
from site_agent.warehouse.source import TablePart
from site_agent.warehouse.values import identifier, quoted
from specs.errors import InvalidInput
from specs.language import omop

_EVENT_TABLES = {domain: omop.TABLES[domain].cdm_name for domain in DOMAINS}
FILLED = ("person", "death", "visit_occurrence", *_EVENT_TABLES.values(), "observation_period", "cdm_source")
_KINDS = list(VISIT_KINDS.values())

_SEEN = f"""
SELECT person_id, unnest([opens, closes]) AS seen FROM (
    SELECT person_id, opens, closes FROM {RECORDS}
    UNION ALL SELECT person_id, visit_start_date, visit_end_date FROM visit_occurrence)"""


class Views:
    """`engine` is in a store whose tables exist, with the vocabulary in them by the time of `fill`."""

    def __init__(self, engine: duckdb.DuckDBPyConnection, path: Path, scratch: Path, date_format: str | None) -> None:
        self._engine, self._file = engine, read_mapping(path)
        self._mapping = mapping = self._file.mapping
        self._date_format = mapping.date_format or date_format
        beside = path.parent / os.path.expanduser(mapping.source)  # noqa: PTH111 - it never raises
        if not (is_file := os.path.exists(beside)) and ":" not in mapping.source and "=" not in mapping.source:  # noqa: PTH110
            raise self._file.fault(("source",), f"{beside} does not exist", f"{SOURCES} A path starts at this file.")
        try:
            place = locate(str(beside) if is_file else mapping.source, path.parent, "it")
        except InvalidInput as error:
            raise self._file.fault(("source",), error.message.rstrip("."), error.suggestion) from None
        self._native = Native(engine, place, mapping.source_schema, scratch)
        for at, entry in mapping.entries():
            if entry.table not in self._native.names:
                mend = nearest(entry.table, self._native.names)
                raise self._file.fault((*at, "table"), f"the source has no table {entry.table}", mend)
        self._used = sorted({entry.table for _, entry in mapping.entries()})
        self._views: dict[str, list[str]] = defaultdict(list)

    def rules(self) -> list[str]:
        """The mapping's settings. The OMOP tables depend on these, the sources and the vocabulary alone."""
        return [self._mapping.model_dump_json(exclude={"source"}), str(self._date_format)]

    def sources(self) -> dict[str, list[Path] | TablePart]:
        return {name: self._native.found(name) for name in self._used}

    def fill(self, progress: Progress) -> MappingReport:
        self._engine.execute(CREATE)
        accounts, everyone = [], []
        for place, entry in self._mapping.entries():
            with progress.step(f"Mapping {entry.table} as {place[0]}", self._engine.query_progress):
                everyone.append(rows := Rows(self._file, place, entry, self._native, self._date_format))
                accounts.append(self._present(rows))
        with progress.step("Writing the OMOP tables", self._engine.query_progress):
            _check_ids(everyone)
            self._views |= {table: [view_of(domain)] for domain, table in _EVENT_TABLES.items()}
            if not self._mapping.periods:
                spans = f"SELECT person_id, min(seen), max(seen) FROM ({_SEEN}) WHERE seen <= current_date GROUP BY 1"
                self._add_periods(spans)
            if last := self._mapping.data_through:
                self._views["cdm_source"].append(f"SELECT DATE '{last}' AS source_release_date")
            for name in FILLED:
                self._insert(name)
        return MappingReport(
            accounts=accounts,
            unmapped=self._unmapped(),
            inferred_periods=not self._mapping.periods,
            unused=[name for name in self._native.names if name not in self._used],
        )

    def _present(self, rows: Rows) -> Account:
        match entry := rows.entry:
            case Persons():
                return self._persons(rows, entry)
            case Deaths():
                return self._deaths(rows, entry)
            case Periods():
                return self._periods(rows, entry)
            case Visits():
                return self._visits(rows, entry)
            case Records():
                tables = self._mapping.visit_tables(entry)
                visit = _visit_id(rows, tables[0], entry.visit.column) if entry.visit else "NULL"
                return add_records(rows, entry, visit)

    def _insert(self, name: str) -> None:
        if not (rows := " UNION ALL BY NAME ".join(f"({view})" for view in self._views[name])):
            return
        if name == "observation_period":
            rows = f"SELECT *, row_number() OVER (ORDER BY person_id, {name}_start_date) AS {name}_id FROM ({rows})"
        order = ", ".join(TABLES[name].sort_key) or "ALL"
        self._engine.execute(f"INSERT INTO {name} BY NAME FROM ({rows}) ORDER BY {order}")
        if name == "visit_occurrence":
            twice = "SELECT 1 FROM visit_occurrence GROUP BY visit_occurrence_id HAVING count(*) > 1 LIMIT 1"
            if self._engine.execute(twice).fetchall():
                mend = "Give each table one entry under visits, or entries that keep different claims."
                raise self._file.fault(("visits",), "two entries make the same visit", mend)

    def _add(self, name: str, rows: Rows, view: str) -> dict[str, int]:
        self._views[name].append(view)
        return {name: rows.count(f"({view})")}

    def _persons(self, rows: Rows, entry: Persons) -> Account:
        born = identifier(entry.birth_date.column) if entry.birth_date else day(None)  # some were born before 1900
        year = identifier(entry.birth_year) if entry.birth_year else "NULL"
        sex, race, ethnicity = (
            f"coalesce({rows.meaning(kind, lambda names, kind=kind: str(GROUPS[kind][names[0]]))}, 0)"  # type: ignore[misc]
            for kind in ("sex", "race", "ethnicity")
        )
        view = f"""SELECT DISTINCT {rows.person} AS person_id, coalesce(year({born}), {year}) AS year_of_birth,
                          month({born}) AS month_of_birth, day({born}) AS day_of_birth, {sex} AS gender_concept_id,
                          {race} AS race_concept_id, {ethnicity} AS ethnicity_concept_id FROM {rows.relation}"""
        return rows.account(self._add("person", rows, view))

    def _deaths(self, rows: Rows, entry: Deaths) -> Account:
        dead = f"{rows.relation} WHERE year({day(entry.date)}) < 9999"  # some systems write that year for the living
        view = f"SELECT DISTINCT {rows.person} AS person_id, {day(entry.date)} AS death_date FROM {dead}"
        return rows.account(self._add("death", rows, view), empty=rows.kept - rows.count(dead))

    def _periods(self, rows: Rows, entry: Periods) -> Account:
        start, end = day(entry.start), day(entry.end)
        ongoing = f"{start} IS NOT NULL AND ({end} IS NULL OR {end} > DATE '{datetime.date.today()}')"
        if not self._mapping.data_through and (count := rows.count(f"{rows.relation} WHERE {ongoing}")):
            problem = f"spans of {entry.table} have no end, or one in the future ({count:,})"
            raise rows.fault(problem, "Add data_through: YYYY-MM-DD, the last day that the data cover.", "end")
        spans = f"{rows.relation} WHERE coalesce({start}, {end}) IS NOT NULL"
        self._add_periods(f"SELECT {rows.person}, {start}, {end} FROM {spans}")
        written = rows.count(spans)
        return rows.account({"observation_period": written}, empty=rows.kept - written)

    def _add_periods(self, spans: str) -> None:
        last = self._mapping.data_through
        closes = f"least(closes, DATE '{last}')" if last else "closes"  # which passes over a null
        self._views["observation_period"].append(
            f"""SELECT person_id, opens AS observation_period_start_date, {closes} AS observation_period_end_date
                FROM ({spans}) AS spans(person_id, opens, closes)"""
        )

    def _visits(self, rows: Rows, entry: Visits) -> Account:
        """The lines of one claim are one visit."""
        rank = rows.meaning("kind", lambda names: str(list(VISIT_KINDS).index(names[0]) + 1))
        own = hashed(f"""'{rows.place[1]} ' || "Row Number" """)
        named = _visit_id(rows, entry.table, entry.id) if entry.id else "NULL"
        view = f"""SELECT coalesce({named}, {own}) AS visit_occurrence_id, {rows.person} AS person_id,
                          min({day(entry.start)}) AS visit_start_date,
                          max(coalesce({day(entry.end)}, {day(entry.start)})) AS visit_end_date,
                          coalesce({_KINDS}[min({rank})], 0) AS visit_concept_id
                   FROM {rows.relation} GROUP BY ALL"""
        return rows.account(self._add("visit_occurrence", rows, view))

    def _unmapped(self) -> dict[str, Unmapped]:
        counts = self._engine.execute(
            f"""SELECT domain, count(*) FILTER (concept = 0), count(*), count(DISTINCT person_id) FILTER (concept = 0)
                FROM {RECORDS} GROUP BY 1 ORDER BY 1"""
        ).fetchall()
        return {
            _EVENT_TABLES[domain]: Unmapped(rows=Missed(missed=missed, of=rows), persons=persons)
            for domain, missed, rows, persons in counts
        }


def _visit_id(rows: Rows, table: str, column: str) -> str:
    """Claim numbers may repeat between persons and between tables."""
    return hashed(f"{quoted(table)} || chr(31) || {key(rows.entry.person)} || chr(31) || {key(column)}")


def _check_ids(everyone: list[Rows]) -> None:
    def ids(entries: list[Rows]) -> str:
        selects = (f"SELECT {key(rows.entry.person)} AS id FROM {rows.relation}" for rows in entries)
        return f"(SELECT DISTINCT id FROM ({' UNION ALL '.join(selects)}) WHERE id IS NOT NULL)"

    first = everyone[0]
    if first.ask(f"SELECT 1 FROM {ids(everyone)} GROUP BY {hashed('id')} HAVING count(*) > 1 LIMIT 1"):
        raise first.fault("two patient ids get the same number", "Give one of them another id in the export.", "person")
    persons = ids([rows for rows in everyone if isinstance(rows.entry, Persons)])
    for rows in everyone:
        own, name = ids([rows]), f"{rows.entry.table}.{rows.entry.person}"
        strangers = f"(FROM {own} WHERE id NOT IN (FROM {persons}))"
        if not (count := rows.count(strangers)):
            continue
        if rows.count(f"{strangers} WHERE ltrim(id, '0') IN (SELECT ltrim(id, '0') FROM {persons})"):
            problem = f"ids in {name} differ from those of the persons by leading zeros"
            raise rows.fault(problem, "Export the ids as text in every table.", "person")
        if count == rows.count(own):
            raise rows.fault(f"no id in {name} is that of a person", "Name the column with the patient's id.", "person")
