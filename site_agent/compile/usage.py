"""Which concepts a site's whole tables use. What may leave the site rests on enough persons."""

from collections import Counter
from collections.abc import Collection, Set

from sqlglot import exp

from site_agent.compile.local import LocalData
from site_agent.compile.vocabulary import MapsTo, entries, meanings
from site_agent.warehouse.sql import Sql, all_of, among, column, named, sql
from specs.language.omop import TABLES
from specs.library.units import Analyte

_NEARLY_ALL = 0.9


class Usage:
    """What it learns is kept by `local`, for as long as that holds."""

    def __init__(self, local: LocalData) -> None:
        self._local = local

    def records(self, table: str, field: str = "concept") -> dict[int, int]:
        """How many records have each concept, with 0 for none. It may rest on one person, so it never leaves."""

        def count() -> dict[int, int]:
            template = "SELECT :concept AS concept, COUNT(*) AS records FROM :rows GROUP BY :concept"
            concept, rows = column(TABLES[table].columns[field]), exp.to_identifier(TABLES[table].cdm_name)
            found: Counter[int] = Counter()
            for row in self._local.warehouse.fetch(sql(template, concept=concept, rows=rows)).to_pylist():
                found[row["concept"] or 0] += row["records"]
            return found

        is_kept = field in TABLES[table].columns and self._local.has_rows(table)
        return self._local.once((table, field), count) if is_kept else {}

    def present(self, table: str, ids: Set[int]) -> Set[int]:
        """The ids that are worth looking for: in a store, only those that occur, since a short list is quick."""
        return self.records(table).keys() & ids if self._local.warehouse is self._local.store else ids

    def common(self, table: str, ids: Collection[int]) -> set[int]:
        """The ids of which enough persons have records. Each is judged alone, so no list of ids singles anyone out."""
        records = self.records(table)
        used = {one for one in records.keys() & ids if records[one] >= self._local.min_persons}
        if not used or self._local.min_persons == 1:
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
            least=self._local.min_persons,
        )
        return set(self._local.ask(query))

    def has_rare_concepts(self, table: str) -> bool:
        """Whether enough persons have some concept that is not common."""
        rare = self.records(table).keys() - self.common(table, self.records(table)) - {0}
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
        return bool(test and self._local.ask(sql(template, test=test))[0] >= self._local.min_persons)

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
        rows = self._local.once(query, lambda: self._local.warehouse.fetch(query).to_pylist())
        least = self._local.min_persons
        return [(r["results"] * (r["measured"] >= least), r["unreadable"] * (r["affected"] >= least)) for r in rows]

    def unmapped_share(self, table: str) -> float:
        """The share of records without a concept, or 0 if they are of too few persons."""
        records = self.records(table)
        return self._local.once(
            (table, "unmapped"), lambda: records[0] / sum(records.values()) if self.common(table, {0}) else 0
        )

    def uncoded_share(self, table: str) -> float:
        """The share of records with a concept but no source concept, or 0 if they are of too few persons."""

        def find() -> float:
            stored = TABLES[table].columns
            query = sql(
                """SELECT CASE WHEN COUNT(DISTINCT uncoded) >= :least THEN COUNT(uncoded) ELSE 0 END AS records
                   FROM (SELECT CASE WHEN COALESCE(:code, 0) = 0 AND :concept <> 0 THEN person_id END AS uncoded
                         FROM :rows) AS r""",
                least=self._local.min_persons,
                code=column(stored["source_concept"]),
                concept=column(stored["concept"]),
                rows=exp.to_identifier(TABLES[table].cdm_name),
            )
            return int(self._local.ask(query)[0]) / sum(self.records(table).values())

        return self._local.once((table, "uncoded"), find) if self.records(table, "source_concept").get(0) else 0

    def outdated(self, table: str, field: str = "concept") -> dict[int, MapsTo]:
        """The concepts in use that are not standard, or no longer, and what stands for them."""

        def find() -> dict[int, MapsTo]:
            found = meanings(self._local.store, self.records(table, field).keys() - {0})
            return {one: meaning for one, meaning in found.items() if meaning.targets - {one}}

        return self._local.once((table, field, "outdated"), find)

    def keeps_codes(self, table: str, vocabulary: str) -> bool:
        """Whether the table keeps codes of this vocabulary for enough persons. Codes on stray records do not count."""

        def find() -> bool:
            if self.uncoded_share(table) > _NEARLY_ALL:
                return False
            used = entries(self._local.store, self.records(table, "source_concept"))
            return self._enough(table, "source_concept", {one for one in used if used[one].vocabulary == vocabulary})

        return self._local.once((table, "codes", vocabulary), find)

    def analytes(self, table: str) -> list[Analyte]:
        """The analytes of which the table has records."""
        used = self.records(table).keys() if "value" in TABLES[table].columns else {}.keys()
        return [one for one in self._local.known_analytes if not used.isdisjoint(one.concepts)]
