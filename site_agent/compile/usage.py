"""Which concepts a site's whole tables use: the shortcuts that keep its SQL short, and that part of its profile.

Each concept is judged alone, so no list of ids singles anyone out. In a share, every person has the same weight.
"""

from collections.abc import Collection, Set

from sqlglot import exp

from site_agent.compile.local import LocalData
from site_agent.compile.profile import IS_PERSON, Profile
from site_agent.compile.results import converted_value
from site_agent.compile.vocabulary import MapsTo, entries, meanings
from site_agent.privacy.gate import two_figures
from site_agent.warehouse.sql import Sql, all_of, among, column, flag, named, sql
from specs.language.model import InUnit
from specs.language.omop import TABLES
from specs.library.units import Analyte

_NEAR = 10  # persons, so that no choice of tests compares exact counts
_NEARLY_ALL = 0.9


class Usage:
    def __init__(self, local: LocalData) -> None:
        self._local, self._profile = local, Profile(local)

    # Shortcuts. A concept that one person has changes the SQL only for records of that very concept.

    def present(self, table: str, ids: Set[int]) -> Set[int]:
        """The ids that are worth looking for: in a store, only those that occur, since a short list is quick."""
        return self._occurring(table) & ids if self._local.warehouse is self._local.store else ids

    def outdated(self, table: str, field: str = "concept") -> dict[int, MapsTo]:
        """The concepts that occur and are not standard, or no longer, and what stands for them."""

        def find() -> dict[int, MapsTo]:
            found = meanings(self._local.store, self._occurring(table, field) - {0})
            return {one: meaning for one, meaning in found.items() if meaning.targets - {one}}

        return self._local.once((table, field, "outdated"), find)

    def analytes(self, tables: Collection[str]) -> list[Analyte]:
        """The analytes whose rules apply to some record of these tables."""
        used = frozenset().union(*(self._occurring(table) for table in tables))
        return [one for one in self._local.known_analytes if not used.isdisjoint(one.concepts)]

    def _occurring(self, table: str, field: str = "concept") -> frozenset[int]:
        """With 0 for a record that has none."""

        def find() -> frozenset[int]:
            query = sql("SELECT DISTINCT :concept FROM :rows", concept=_stored(table, field), rows=_rows(table))
            return frozenset(one or 0 for one in self._local.warehouse.fetch(query).column(0).to_pylist())

        is_kept = field in TABLES[table].columns and self._local.is_filled(TABLES[table].cdm_name)
        return self._local.once((table, field), find) if is_kept else frozenset()

    # The profile.

    def common(self, table: str, ids: Collection[int] | None = None) -> set[int]:
        """The concepts, or those among the ids, of which enough persons have records."""
        if self._local.min_persons == 1 and self._profile.has_rows(table):
            return set(self._occurring(table) if ids is None else self._occurring(table).intersection(ids))
        return set(self._persons(table, ids))

    def has_rare_concepts(self, table: str) -> bool:
        """Whether enough persons have some concept that is not common."""

        def find() -> bool:
            return self._enough(table, "concept", self._occurring(table) - self.common(table) - {0})

        return self._local.fact(("rare", table), bool, find)

    def lacks_answers(self, table: str, ids: Collection[int]) -> bool:
        """Whether one of these concepts is common, and too few persons have it with a value concept."""
        common = self.common(table, ids)
        return bool(common - self._persons(table, common, "value_concept").keys())

    def commonest_results(self, tables: Collection[str], ids: Collection[int]) -> list[tuple[str, int]]:
        """The tests among these that most persons have a value of, each with its table. Near ties count as ties."""
        measured = ((table, self._persons(table, ids, "value")) for table in tables)
        persons = {(table, one): two_figures(n - n % _NEAR)[0] for table, found in measured for one, n in found.items()}
        most = max(persons.values(), default=0)
        return [test for test, n in persons.items() if n == most]

    def unreadable_share(self, table: str, test: int, unit: InUnit) -> float:
        """Of a test's results, the share that do not convert to the unit."""

        def find() -> float:
            analytes = [one for one in self._local.known_analytes if test in one.concepts]
            concept, value = _stored(table, "concept"), _stored(table, "value")
            results = sql(":concept = :test AND :value IS NOT NULL", concept=concept, test=test, value=value)
            rows = _read(table, "concept", "value", "unit_concept", where=results)
            return self._share(rows, sql(":x IS NULL", x=converted_value("r", unit, analytes)))

        return self._local.fact(("unreadable", table, test, unit.unit, unit.assume_unit), float, find)

    def unmapped_share(self, table: str) -> float:
        """The share of records without a concept."""

        def find() -> float:
            if 0 not in self._occurring(table):
                return 0
            return self._share(_read(table, "concept"), sql("COALESCE(concept, 0) = 0"))

        return self._local.fact(("unmapped", table), float, find)

    def uncoded_share(self, table: str) -> float:
        """The share of records with a concept but no source concept."""

        def find() -> float:
            if 0 not in self._occurring(table, "source_concept"):
                return 0
            rows = _read(table, "concept", "source_concept")
            return self._share(rows, sql("COALESCE(source_concept, 0) = 0 AND concept <> 0"))

        return self._local.fact(("uncoded", table), float, find)

    def keeps_codes(self, table: str, vocabulary: str) -> bool:
        """Whether the table keeps codes of this vocabulary for enough persons. Codes on stray records do not count."""

        def find() -> bool:
            if self.uncoded_share(table) > _NEARLY_ALL:
                return False
            used = entries(self._local.store, self._occurring(table, "source_concept"))
            return self._enough(table, "source_concept", {one for one in used if used[one].vocabulary == vocabulary})

        return self._local.fact(("codes", table, vocabulary), bool, find)

    def _persons(self, table: str, ids: Collection[int] | None, having: str = "concept") -> dict[int, int]:
        """The persons with each concept that enough have, in records that fill the field `having`."""
        local = self._local
        if not ({"concept", having} <= TABLES[table].columns.keys() and self._profile.has_rows(table)):
            return {}
        # A warehouse's concepts are all counted at once, or another list of ids would count one again.
        asked = None if ids is None or local.keeps_facts else self._occurring(table).intersection(ids)

        def find() -> dict[int, int]:
            concept = sql("COALESCE(:x, 0)", x=_stored(table, "concept"))
            filled = sql(":x IS NOT NULL" if having == "value" else ":x <> 0", x=_stored(table, having))
            tests = [sql(IS_PERSON), *([among(concept, asked)] if asked else []), *[filled] * (having != "concept")]
            query = sql(
                """SELECT concept, COUNT(DISTINCT person_id) AS persons
                   FROM (SELECT :concept AS concept, person_id FROM :rows WHERE :test) AS r
                   GROUP BY concept HAVING COUNT(DISTINCT person_id) >= :least""",
                concept=concept,
                rows=_rows(table),
                test=all_of(tests),
                least=local.min_persons,
            )
            return {row["concept"]: row["persons"] for row in local.warehouse.fetch(query).to_pylist()}

        found = local.fact(("persons", table, having, asked), dict[int, int], find) if asked != frozenset() else {}
        return found if ids is None else {one: found[one] for one in found.keys() & ids}

    def _enough(self, table: str, field: str, ids: Collection[int]) -> bool:
        return bool(ids) and self._profile.enough(TABLES[table].cdm_name, among(_stored(table, field), ids))

    def _share(self, rows: Sql, test: Sql) -> float:
        """The share of the average person's rows `r` that pass the test, or 0 if too few persons have any that do."""
        query = sql(
            """SELECT CASE WHEN SUM(CASE WHEN own > 0 THEN 1 ELSE 0 END) >= :least THEN AVG(own) END AS found
               FROM (SELECT AVG(CAST(:passes AS DOUBLE)) AS own FROM (:rows) AS r GROUP BY person_id) AS shares""",
            least=self._local.min_persons,
            passes=flag(test),
            rows=rows,
        )
        return round(self._local.warehouse.fetch(query).column(0)[0].as_py() or 0, 9)


def _rows(table: str) -> Sql:
    return exp.to_identifier(TABLES[table].cdm_name)


def _read(table: str, *fields: str, where: Sql | None = None) -> Sql:
    read, test = (
        named(**{name: _stored(table, name) for name in fields}),
        all_of([sql(IS_PERSON), *filter(None, [where])]),
    )
    return sql("SELECT person_id, :fields FROM :rows WHERE :test", fields=read, rows=_rows(table), test=test)


def _stored(table: str, field: str) -> Sql:
    return column(TABLES[table].columns[field])
