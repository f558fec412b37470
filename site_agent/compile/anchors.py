"""Criteria and variables as SQL expressions over a relation of anchor events, whose alias is `a`."""

import re
from collections.abc import Callable, Hashable, Sequence
from functools import reduce
from itertools import chain
from typing import Any, Self

from sqlglot import exp

from site_agent.compile import values
from site_agent.compile.membership import field_members
from site_agent.compile.nearby import Search, origins, same_key
from site_agent.compile.results import rounded
from site_agent.compile.statement import EVENT_ORDER, OBSERVATION, Relation, Statement
from site_agent.compile.values import SqlBounds, Steps, combine, finite, is_count, may_be_censored, within
from site_agent.warehouse.sql import Part, Sql, all_of, among, any_of, column, columns, flag, literal, named, sql
from specs.language import model
from specs.language.model import CONCEPT_FIELDS, Criterion, EventSet, InUnit, Nearby, Variable
from specs.language.omop import DEMOGRAPHICS
from specs.language.structure import has_deaths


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
    """Events from whose dates criteria are judged. Each expression joins what it needs, and `select` gathers them."""

    def __init__(self, statement: Statement, rows: Relation, events: EventSet) -> None:
        self.statement, self.rows, self._events = statement, rows, events
        self._joins: dict[Hashable, tuple[str, exp.Join]] = {}
        self._variables: dict[str, SqlBounds] = {}
        self._steps = Steps(statement, "a")

    def again(self) -> Self:
        """The same events, with nothing joined to them yet."""
        return type(self)(self.statement, self.rows, self._events)

    def select(self, label: str, where: Sql | None = None, keep: Sequence[str] = (), **more: Part) -> Relation:
        all_columns = columns((name for name in keep if name not in more), "a") + named(**more)
        if self._steps.names:
            rows = self._worked_out([*all_columns, *filter(None, [where])])
            query = sql("SELECT :all FROM :rows a", all=list(map(_unjoined, all_columns)), rows=rows.table)
            where = where and _unjoined(where)
        else:
            query = self._joined(all_columns)
        query.set("where", where and exp.Where(this=where))
        return self.statement.add(label, query)

    def _joined(self, listed: list[Sql]) -> Sql:
        query = sql("SELECT :all FROM :rows a", all=listed, rows=self.rows.table)
        query.set("joins", [join.copy() for _, join in self._joins.values()])
        return query

    def _worked_out(self, wanted: list[Sql]) -> Relation:
        """The anchors with a column for each step, and for whatever is read from a join."""
        used = (one for part in chain(wanted, *self._steps.names) for one in part.find_all(exp.Column))
        joined = {_unjoined(one).name: one for one in used if _is_joined(one)}
        rows = self.statement.add("joined", self._joined(self.rows.select("a", **joined)))
        return self._steps.over(rows, _unjoined)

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
        self.rows = self.statement.observed(self.rows, self._events)
        return columns(OBSERVATION, "a")

    def search(self, where: Nearby) -> Search:
        if not where.anywhere or origins(*where.days, *where.ends) & set(OBSERVATION):
            self.observation()
        return Search(self.statement, self.rows, where)

    def _found(self, where: Nearby, find: Callable[[Search], Relation], name: str = "result") -> Sql:
        search = self.search(where)
        return column(name, self.join(where, lambda: (find(search).name, search.key)))

    def end_of(self, events: Relation) -> Sql:
        """The latest end of the events that span the anchor's start."""
        spanning = Nearby(days=(None, 0), ends=(0, None), anywhere=True)
        search = self.search(spanning)
        return column("result", self.join(("end of", events), lambda: (search.last_end(events).name, search.key)))

    def holds(self, criterion: Criterion) -> Sql:
        """A test of each anchor. Where the criterion does not hold, it is false or null."""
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
                return self.bounds(criterion.variable).within(criterion)
        return all_of([self._fact(key, value) for key, value in criterion.given()])

    def _fact(self, key: str, wanted: Any) -> Sql:
        if key in DEMOGRAPHICS:
            return among(self.person(key), [one for group in wanted for one in DEMOGRAPHICS[key].get(group, [group])])
        if key in CONCEPT_FIELDS:
            return among(column(key, "a"), field_members(self.statement, self._events, key, wanted))
        match key:
            case "age":
                return within(age_on(column("start_date", "a"), self.person("birth_date"), wanted.by_year), wanted)
            case "date" | "end_date":
                return within(column("start_date" if key == "date" else self.rows.end, "a"), wanted)
            case "observed":
                before, after = self.number("observed_before"), self.number("observed_after")
                test = ":before >= :x AND :after >= :y"
                return sql(test, before=before, x=wanted.before, after=after, y=wanted.after)
            case "gap":
                ended = self._previous(lambda steps: SqlBounds.of(column(self.rows.end, "a"))).low
                return within(sql("days_from(:ended, a.start_date)", ended=ended), wanted)
            case "change":
                last = self._previous(lambda steps: self._own("value", wanted, steps))
                now = self._own("value", wanted, self._steps)
                return combine("subtract", now, last, self._steps).map(rounded).within(wanted)
        return self._own(key, wanted if key == "value" else None, self._steps).within(wanted)

    def _previous(self, read: Callable[[Steps], SqlBounds]) -> SqlBounds:
        """The number that `read` gives for the person's last earlier event that has one."""
        key, steps = ["person_id", *EVENT_ORDER], Steps(self.statement, "a")
        now = read(steps)
        ends = {"low": now.low} if now.is_exact else {"low": now.low, "high": now.high}

        def previous() -> tuple[str, list[str]]:
            before = "LAG(MIN(:now)) OVER (PARTITION BY person_id ORDER BY :order)"
            rows = self.statement.make(
                "previous",
                "SELECT :key, :ends FROM :rows a WHERE :known GROUP BY :key",
                key=columns(key),
                ends=named(**{name: sql(before, now=end, order=columns(key[1:])) for name, end in ends.items()}),
                known=now.is_known,
                rows=steps.over(self.rows),
            )
            return rows.name, key

        found = columns(ends, self.join((now.low, *steps.names), previous))
        return SqlBounds(found[0], found[-1])

    def number(self, field: str, unit: InUnit | None = None) -> Sql:
        match field:
            case "age":
                return age_on(column("start_date", "a"), self.person("birth_date"))
            case "observed_before":
                return self._if_observed(sql("days_from(:first, a.start_date)", first=self.observation()[0]))
            case "observed_after":
                return self._if_observed(sql("days_from(a.start_date, :last)", last=self.observation()[1]))
            case "days_in_cohort":
                return sql("days_from(a.start_date, a.end_date) + 1")
        analytes = values.analytes_for(self.statement, field, self._events)
        return values.record_number(field, "a", unit, analytes, self.rows.end)

    def _if_observed(self, days: Sql) -> Sql:
        """The days before a death after observation were not all observed, though it looks back over them."""
        if not has_deaths(self.statement.study, self._events):
            return days
        return sql("CASE WHEN a.start_date <= :last THEN :days END", last=self.period("observation_end"), days=days)

    def _own(self, field: str, unit: InUnit | None, steps: Steps) -> SqlBounds:
        return values.record_bounds(self.number(field, unit), field, self.rows, steps)

    def variable(self, name: str) -> Sql:
        return self.bounds(name).typical

    def bounds(self, name: str) -> SqlBounds:
        variable, found = self.statement.study.variables[name], self._unrounded(name)
        if isinstance(variable, model.Arithmetic):
            return found.map(finite).map(rounded)
        return found.map(rounded) if isinstance(variable, model.Summary) and variable.reads_field else found

    def _unrounded(self, name: str) -> SqlBounds:
        if name not in self._variables:
            self._variables[name] = self._bounds_of(self.statement.study.variables[name])
        return self._variables[name]

    def evaluate(self, variable: Variable) -> Sql:
        return self._bounds_of(variable).typical

    def _bounds_of(self, variable: Variable) -> SqlBounds:
        match variable:
            case model.Own():
                return self._own(variable.field, variable, self._steps)
            case model.Sequence():
                return SqlBounds.of(self._found(variable, lambda search: search.sequence(variable)))
            case model.Summary():
                found = self._found(variable, lambda search: search.summary(variable))
                if variable.reads_field and may_be_censored(variable.field, self.statement.events(variable.of)):
                    return SqlBounds(found, self._found(variable, lambda search: search.summary(variable), "high"))
                return SqlBounds.of(sql("COALESCE(:n, 0)", n=found) if is_count(variable) else found)
        operation, operands = variable.operation
        numbers = [self._unrounded(one) if isinstance(one, str) else SqlBounds.of(literal(one)) for one in operands]
        return reduce(lambda x, y: combine(operation, x, y, self._steps), numbers)


def _is_joined(node: Sql) -> bool:
    return isinstance(node, exp.Column) and bool(re.fullmatch(r"j\d+", node.table))


def _unjoined(part: Sql) -> Sql:
    """The expression, rewritten for rows into which the joined columns have been copied."""
    return part.transform(lambda one: column(f"{one.text('table')}_{one.name}", "a") if _is_joined(one) else one)


def _total(numbers: list[Sql]) -> Sql:
    half = len(numbers) // 2
    return sql(":x + :y", x=_total(numbers[:half]), y=_total(numbers[half:])) if half else numbers[0]
