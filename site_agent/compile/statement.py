"""One study's SQL statement while it is being built: a list of named relations."""

import datetime
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar, cast

from sqlglot import exp

from site_agent.compile.concepts import expand
from site_agent.compile.local import LocalData
from site_agent.compile.profile import Profile
from site_agent.compile.usage import Usage
from site_agent.warehouse.sql import Part, Sql, column, columns, named, sql, with_relations
from specs.language.ends import reads_own_end
from specs.language.model import Episodes, EventSet, Study
from specs.language.omop import TABLES
from specs.language.structure import anchor_fields, are_deaths, has_deaths, in_use, leaves, match_fields, names_used
from specs.library.units import Analyte

T = TypeVar("T")
EVENT_ORDER = ("start_date", "record_id", "end_date")
EVENT = ("person_id", "start_date", "end_date", "record_id")
OBSERVATION = ("observation_start", "observation_end")
OWN_END = "own_end"  # in a cohort without an `exit`, of the entry event. `end_date` is when the member leaves


@dataclass(frozen=True)
class Relation:
    name: str
    columns: tuple[str, ...]

    @property
    def table(self) -> Sql:
        return exp.to_identifier(self.name)

    @property
    def end(self) -> str:
        """The column that a spec's `end` and `length` mean."""
        return OWN_END if OWN_END in self.columns else "end_date"

    @property
    def unobserved(self) -> "Relation":
        """The same rows without their observation period, which no longer holds once a start has moved."""
        return self.without(*OBSERVATION)

    def without(self, *names: str) -> "Relation":
        return Relation(self.name, tuple(name for name in self.columns if name not in names))

    def select(self, alias: str | None = None, /, **changed: Part) -> list[Sql]:
        """All its columns, with some replaced or added."""
        return columns((name for name in self.columns if name not in changed), alias) + named(**changed)


class Statement:
    def __init__(
        self,
        study: Study,
        local: LocalData,
        build: Callable[["Statement", EventSet, bool], Relation],
        withheld: frozenset[int] = frozenset(),
        allowed: Collection[str] | None = None,
        last_day: Callable[[], datetime.date | None] = lambda: None,
        trusted: bool = False,
    ) -> None:
        """The study sees no record of a `withheld` concept, nor one that starts after the `last_day`.

        A concept that the vocabulary files under another table is sought there only if that table is `allowed`.
        """
        self.study, self.withheld, self.allowed, self.last_day = study, withheld, allowed, last_day
        self.local, self.profile, self.usage = local, Profile(local, trusted), Usage(local)
        self.nodes = nodes = in_use(study)
        used = {name for node in nodes for section, name in names_used(node, study) if section == "concepts"}
        self.concepts = expand(local.store, {name: one for name, one in study.concepts.items() if name in used})
        self.fields = set().union(*(anchor_fields(node) | match_fields(node) for node in nodes))
        self.reads_concepts = "concept" in self.fields
        self.fields.add("concept")
        if any(isinstance(node, Episodes) and node.stockpile for node in nodes):
            self.fields.add("supply")
        self.reads_own_end = reads_own_end(study)
        self.named_tables = [table for node in nodes if isinstance(node, EventSet) for table in node.table]
        # The rows of one death share their dates and id, so only these put them in an order.
        self._parts_of_a_death = sorted(TABLES["death"].fields) * ("death" in self.named_tables)
        self._build = build
        self._relations: dict[str, Sql] = {}
        self._shared: dict[Hashable, Any] = {}

    def may_read(self, table: str) -> bool:
        return self.allowed is None or table in self.allowed

    def add(self, label: str, query: Sql) -> Relation:
        """`label` is the compiler's own word for the step: the study's names never reach SQL."""
        assert isinstance(query, exp.Query)
        name = f"{label}_{len(self._relations) + 1}"
        self._relations[name] = query
        return Relation(name, tuple(query.named_selects))

    def make(self, label: str, template: str, /, **parts: Part | Relation | Sequence[Part]) -> Relation:
        filled = {key: part.table if isinstance(part, Relation) else part for key, part in parts.items()}
        return self.add(label, sql(template, **filled))

    def query_of(self, rows: Relation) -> Sql | None:
        return self._relations.get(rows.name)

    def once(self, key: Hashable, make: Callable[[], T]) -> T:
        if key not in self._shared:
            self._shared[key] = make()
        return cast(T, self._shared[key])

    def events(self, name: str) -> Relation:
        rows = self.once(("events", name), lambda: self.build(self.study.events[name]))
        # Whether a death after observation has a period is for the set that uses it to say.
        return rows.unobserved if has_deaths(self.study, self.study.events[name]) else rows

    def build(self, events: EventSet, every_entry: bool = False) -> Relation:
        return self._build(self, events, every_entry)

    def analytes(self, events: EventSet) -> list[Analyte]:
        """The analytes that an event set's records may be measurements of."""
        read = leaves(self.study, events)
        sets = [self.concepts[name] for leaf in read for name in leaf.concepts]
        tables = [name for name, table in TABLES.items() if "value" in table.columns]  # a set may follow its concepts
        if any(not leaf.concepts for leaf in read) or any(one.codes for one in sets):
            return self.usage.analytes(tables)
        # The vocabulary chooses them, or one person's record would bring in rules for others' outdated concepts.
        ids = set().union(*(one.ids for one in sets))
        found = [one for one in self.local.known_analytes if not ids.isdisjoint(one.concepts)]
        present = set().union(*(self.usage.present(table, ids) for table in tables if found))
        return [replace(one, akin=tuple(present.intersection(one.akin))) for one in found]

    def where(self, rows: Relation, test: Sql, keep: Iterable[str] | None = None) -> Relation:
        kept = columns(rows.columns if keep is None else keep)
        return self.make("kept", "SELECT :kept FROM :rows WHERE :test", kept=kept, rows=rows, test=test)

    def changed(self, rows: Relation, /, **changes: Part) -> Relation:
        return self.make("with", "SELECT :all FROM :rows", all=rows.select(**changes), rows=rows)

    def distinct(self, rows: Relation, keep: Sequence[str] | None = None) -> Relation:
        kept = tuple(rows.columns if keep is None else keep)
        template = "SELECT DISTINCT :kept FROM :rows"
        return self.once((rows, kept), lambda: self.make("distinct", template, kept=columns(kept), rows=rows))

    def observed(self, rows: Relation, of: EventSet | None = None) -> Relation:
        """With the observation period in which each row starts, or nulls.

        A death is often recorded after observation ends. In rows `of` a set with deaths, it takes the last period
        before it, drawn out to that day. So does any other record of that day.
        """
        if OBSERVATION[0] in rows.columns:
            return rows
        if of and has_deaths(self.study, of):
            last = """SELECT :all, MAX(o.observation_start) AS observation_start, MAX(CASE
                          WHEN o.observation_end < r.start_date THEN r.start_date ELSE o.observation_end
                      END) AS observation_end
                      FROM :rows r LEFT JOIN people p ON p.person_id = r.person_id LEFT JOIN periods o
                      ON o.person_id = r.person_id AND o.observation_start <= r.start_date AND :holds GROUP BY :all"""
            mixed = "(r.start_date <= o.observation_end OR r.start_date = p.death_date)"
            holds = sql("1 = 1" if are_deaths(self.study, of) else mixed)
            return self.once(
                (rows, "died"), lambda: self.make("died", last, all=rows.select("r"), rows=rows, holds=holds)
            )
        template = """SELECT :all, o.observation_start, o.observation_end FROM :rows r LEFT JOIN periods o
                      ON o.person_id = r.person_id AND r.start_date BETWEEN o.observation_start AND o.observation_end"""
        return self.once((rows, "observed"), lambda: self.make("observed", template, all=rows.select("r"), rows=rows))

    def nth(
        self,
        rows: Relation,
        n: int,
        last: bool = False,
        by: Sequence[str] = ("person_id",),
        order: Sequence[str] = EVENT_ORDER,
    ) -> Relation:
        keys = columns([*order, OWN_END] if OWN_END in rows.columns else order)
        keys += [sql("COALESCE(:x, 0)", x=column(name)) for name in self._parts_of_a_death if name in rows.columns]
        numbered = self.make(
            "numbered",
            "SELECT :all, ROW_NUMBER() OVER (PARTITION BY :by ORDER BY :order) AS nth FROM :rows",
            all=rows.select(),
            by=columns(by),
            order=[exp.Ordered(this=key, desc=last) for key in keys],
            rows=rows if n == 1 else self.distinct(rows),
        )
        return self.where(numbered, sql("nth = :n", n=n), rows.columns)

    def finish(self, query: Sql) -> Sql:
        """The query, with the relations that it needs."""
        return with_relations(query, self._relations)
