"""Criteria and variables as SQL expressions over a relation of anchor events, whose alias is `a`."""

from collections.abc import Callable, Hashable, Sequence
from functools import reduce
from typing import Any

from sqlglot import exp

from site_agent.compile.nearby import Search, origins, same_key
from site_agent.compile.statement import EVENT_ORDER, OBSERVATION, Relation, Statement
from site_agent.compile.values import calculate, finite, record_number, rounded, within
from site_agent.warehouse.sql import Part, Sql, all_of, among, any_of, column, columns, flag, literal, named, sql
from specs import model
from specs.model import CONCEPT_FIELDS, Criterion, EventSet, InUnit, Nearby, Variable
from specs.omop import DEMOGRAPHICS


def age_on(day: Sql, birth: Sql, by_year: bool = False) -> Sql:
    if by_year:
        return sql("YEAR(:day) - YEAR(:birth)", day=day, birth=birth)
    return sql(
        """CASE WHEN :day >= :birth THEN YEAR(:day) - YEAR(:birth) - CASE
           WHEN MONTH(:day) * 100 + DAY(:day) < MONTH(:birth) * 100 + DAY(:birth) THEN 1 ELSE 0 END END""",
        day=day,
        birth=birth,
    )


def birthday(birth: Sql, age: Part) -> Sql:
    return sql("add_days(month_start(YEAR(:birth) + :age, MONTH(:birth)), DAY(:birth) - 1)", birth=birth, age=age)


class Anchors:
    """Each expression joins what it needs, and `select` then makes one relation with the anchors' own rows."""

    def __init__(self, statement: Statement, rows: Relation, events: EventSet) -> None:
        self.statement = statement
        self.rows = rows
        self._events = events
        self._joins: dict[Hashable, tuple[str, exp.Join]] = {}
        self._variables: dict[str, Sql] = {}

    def select(self, label: str, where: Sql | None = None, keep: Sequence[str] = (), **more: Part) -> Relation:
        all_columns = columns((name for name in keep if name not in more), "a") + named(**more)
        query = sql("SELECT :all FROM :rows a", all=all_columns, rows=self.rows.table)
        query.set("joins", [join.copy() for _, join in self._joins.values()])
        query.set("where", where and exp.Where(this=where))
        return self.statement.add(label, query)

    def join(self, key: Hashable, table: Callable[[], tuple[str, list[str]]]) -> str:
        """The alias of a relation, joined once on the columns that it shares with the anchors."""
        if key not in self._joins:
            name, shared = table()
            alias = f"j{len(self._joins) + 1}"
            joined = exp.Join(this=exp.to_table(name).as_(alias), side="LEFT", on=same_key(shared, alias))
            self._joins[key] = alias, joined
        return self._joins[key][0]

    def person(self, name: str) -> Sql:
        return column(name, self.join("people", lambda: ("people", ["person_id"])))

    def period(self, name: str) -> Sql:
        self.observation()
        return column(name, self.join("periods", lambda: ("periods", ["person_id", "observation_start"])))

    def observation(self) -> list[Sql]:
        self.rows = self.statement.observed(self.rows)
        return columns(OBSERVATION, "a")

    def search(self, where: Nearby) -> Search:
        if not where.anywhere or origins(*where.days, *where.ends) & set(OBSERVATION):
            self.observation()
        return Search(self.statement, self.rows, where)

    def _found(self, where: Nearby, find: Callable[[Search], Relation]) -> Sql:
        search = self.search(where)
        return column("result", self.join(where, lambda: (find(search).name, search.key)))

    def end_of(self, events: Relation) -> Sql:
        """The latest end of the events that span the anchor's start."""
        spanning = Nearby(days=(None, 0), ends=(0, None), anywhere=True)
        search = self.search(spanning)
        return column("result", self.join(("end of", events), lambda: (search.last_end(events).name, search.key)))

    def holds(self, criterion: Criterion) -> Sql:
        """True, or else false or null."""
        match criterion:
            case model.All():
                return all_of(map(self.holds, criterion.all))
            case model.AnyOf():
                return any_of(map(self.holds, criterion.any))
            case model.Not():
                return sql(":held = 0", held=flag(self.holds(criterion.not_)))
            case model.SoMany():
                held = _total([flag(self.holds(one)) for one in criterion.of])
                return within(held, model.Range(ge=criterion.at_least, le=criterion.at_most))
            case model.Has():
                has = criterion.replace(name=None)
                return within(sql("COALESCE(:n, 0)", n=self._found(has, lambda search: search.has(has))), has.count)
            case model.Compared():
                return within(self.variable(criterion.variable), criterion)
        return all_of([self._fact(key, value) for key, value in criterion.given()])

    def _fact(self, key: str, wanted: Any) -> Sql:
        if key in DEMOGRAPHICS:
            return among(self.person(key), [one for group in wanted for one in DEMOGRAPHICS[key].get(group, [group])])
        if key in CONCEPT_FIELDS:
            sets = (self.statement.concepts[one].with_codes if isinstance(one, str) else [one] for one in wanted)
            return among(column(key, "a"), set().union(*sets))
        match key:
            case "age":
                return within(age_on(column("start_date", "a"), self.person("birth_date"), wanted.by_year), wanted)
            case "date" | "end_date":
                return within(column("start_date" if key == "date" else key, "a"), wanted)
            case "observed":
                before, after = self.number("observed_before"), self.number("observed_after")
                return sql(
                    ":before >= :x AND :after >= :y", before=before, x=wanted.before, after=after, y=wanted.after
                )
            case "gap":
                return within(self._since_previous(sql("a.end_date"), "days_from(:previous, a.start_date)"), wanted)
            case "change":
                return within(rounded(self._since_previous(self.number("value", wanted), ":now - :previous")), wanted)
        return within(self.number(key, wanted if key == "value" else None), wanted)

    def _since_previous(self, now: Sql, template: str) -> Sql:
        key = ["person_id", *EVENT_ORDER]

        def previous() -> tuple[str, list[str]]:
            rows = self.statement.make(
                "previous",
                """SELECT :key, LAG(MIN(:now)) OVER (PARTITION BY person_id ORDER BY :order) AS result
                   FROM :rows a WHERE :now IS NOT NULL GROUP BY :key""",
                key=columns(key),
                now=now,
                order=columns(key[1:]),
                rows=self.rows,
            )
            return rows.name, key

        return sql(template, now=now, previous=column("result", self.join(now, previous)))

    def number(self, field: str, unit: InUnit | None = None) -> Sql:
        match field:
            case "age":
                return age_on(column("start_date", "a"), self.person("birth_date"))
            case "observed_before":
                return sql("days_from(:first, a.start_date)", first=self.observation()[0])
            case "observed_after":
                return sql("days_from(a.start_date, :last)", last=self.observation()[1])
        return record_number(field, "a", unit, self.statement.analytes(self._events))

    def variable(self, name: str) -> Sql:
        variable, found = self.statement.study.variables[name], self._unrounded(name)
        if isinstance(variable, model.Arithmetic):
            return rounded(finite(found))
        return rounded(found) if getattr(variable, "reads_field", False) else found

    def _unrounded(self, name: str) -> Sql:
        if name not in self._variables:
            self._variables[name] = self.evaluate(self.statement.study.variables[name])
        return self._variables[name]

    def evaluate(self, variable: Variable) -> Sql:
        match variable:
            case model.Own():
                return self.number(variable.field, variable)
            case model.Sequence():
                return self._found(variable, lambda search: search.sequence(variable))
            case model.Summary():
                found = self._found(variable, lambda search: search.summary(variable))
                return sql("COALESCE(:n, 0)", n=found) if variable.take in ("count", "days_covered") else found
        operation, operands = variable.operation
        numbers = [self._unrounded(one) if isinstance(one, str) else literal(one) for one in operands]
        return reduce(lambda x, y: calculate(operation, x, y), numbers)


def _total(numbers: list[Sql]) -> Sql:
    half = len(numbers) // 2
    return sql(":x + :y", x=_total(numbers[:half]), y=_total(numbers[half:])) if half else numbers[0]
