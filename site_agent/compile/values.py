"""The numbers of a record, and arithmetic on numbers that may be known only within bounds, as ">60" is."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from sqlglot import exp

from site_agent.compile.results import normal_limit, rounded, usable_value
from site_agent.compile.statement import Relation, Statement
from site_agent.warehouse.sql import Part, Sql, all_of, any_of, case, column, flag, sql
from specs.language.model import DateRange, EventSet, InUnit, Range, Summary, Variable
from specs.language.structure import fields_read
from specs.library.units import Analyte

CENSORING = "censoring"  # a column of records, only where some have a sign: -2 for <, -1 for <=, 1 for >=, 2 for >
_HAIR = 1e-6  # by which ">60" exceeds 60: finer than any laboratory, and coarser than our rounding
_ARITHMETIC = {"add": ":x + :y", "subtract": ":x - :y", "multiply": ":x * :y", "divide": ":x / :y"}
_SIGNS = {"ge": ":x >= :limit", "gt": ":x > :limit", "eq": ":x = :limit", "le": ":x <= :limit", "lt": ":x < :limit"}


@dataclass(frozen=True)
class SqlBounds:
    """The least and the most that a number can be. A null end is open, and a number without either is missing."""

    low: Sql
    high: Sql

    @classmethod
    def of(cls, number: Sql) -> "SqlBounds":
        return cls(number, number)

    @property
    def is_exact(self) -> bool:
        """Whether both ends are the same in every row, so that the SQL needs one number only."""
        return self.low is self.high

    @property
    def typical(self) -> Sql:
        """The one number that a mean takes: half way, or the only end."""
        return self.low if self.is_exact else self._fill("COALESCE((:low + :high) / 2, :low, :high)")

    @property
    def is_known(self) -> Sql:
        return self._fill(":low IS NOT NULL" if self.is_exact else "COALESCE(:low, :high) IS NOT NULL")

    @property
    def is_open(self) -> Sql:
        """Whether it has one end only."""
        return self._fill("1 = 0" if self.is_exact else "COALESCE(:low, :high) IS NOT NULL AND :low + :high IS NULL")

    def _fill(self, template: str) -> Sql:
        return sql(template, low=self.low, high=self.high)

    def map(self, change: Callable[[Sql], Sql]) -> "SqlBounds":
        return SqlBounds.of(change(self.low)) if self.is_exact else SqlBounds(change(self.low), change(self.high))

    def within(self, limits: Range) -> Sql:
        """A test that holds only if the number is within the limits wherever it lies."""
        if self.is_exact:
            return within(self.low, limits)
        ends = {"ge": [self.low], "gt": [self.low], "eq": [self.low, self.high], "le": [self.high], "lt": [self.high]}
        return all_of(sql(_SIGNS[name], x=end, limit=limit) for name, limit in limits.limits() for end in ends[name])

    def leaves_open(self, limits: Range) -> Sql:
        """Whether it is missing, or may lie on either side of the limits."""
        if self.is_exact:
            return self._fill(":low IS NULL")
        misses = {"ge": ":high < :x", "gt": ":high <= :x", "le": ":low > :x", "lt": ":low >= :x"}
        misses["eq"] = ":high < :x OR :low > :x"
        outside = (sql(misses[name], low=self.low, high=self.high, x=limit) for name, limit in limits.limits())
        return sql(":settled = 0", settled=flag(any_of([self.within(limits), *outside])))


class Steps:
    """Numbers that are worked out once, as columns, since bounds use each of their operands many times."""

    def __init__(self, statement: Statement, alias: str) -> None:
        self.statement, self.alias = statement, alias
        self.names: dict[tuple[Sql, ...], list[str]] = {}

    def name(self, *numbers: Sql) -> list[Sql]:
        names = self.names.setdefault(numbers, [f"n{len(self.names)}_{n}" for n in range(len(numbers))])
        return [column(name, self.alias) for name in names]

    def fence(self, low: Sql, high: Sql) -> SqlBounds:
        """The same numbers from a window, which a planner cannot write out again for each use, as it does a column."""
        ends = self.name(low, high)
        windowed = (sql("MIN(:x) OVER (PARTITION BY person_id, :ends)", x=x, ends=ends) for x in ends)
        return SqlBounds(*self.name(*windowed))

    def over(self, rows: Relation, change: Callable[[Sql], Sql] = lambda number: number) -> Relation:
        """Adds a column to the rows for each number, in as few relations as their dependencies allow."""
        left = {
            name: change(x) for numbers, names in self.names.items() for name, x in zip(names, numbers, strict=True)
        }
        while left:
            ready = {name: x for name, x in left.items() if not any(c.name in left for c in x.find_all(exp.Column))}
            listed = rows.select(self.alias, **ready)
            rows = self.statement.make("worked", f"SELECT :all FROM :rows {self.alias}", all=listed, rows=rows)
            left = {name: x for name, x in left.items() if name not in ready}
        return rows


def within(value: Sql, limits: Range | DateRange) -> Sql:
    return all_of(sql(_SIGNS[name], x=value, limit=limit) for name, limit in limits.limits())


def calculate(operation: str, x: Part, y: Part) -> Sql:
    """Arithmetic that is null on division by 0. An overflow stays infinite, until `finite` makes it null."""
    y = finite(y, 1e-100) if operation == "divide" else y
    result = sql(_ARITHMETIC[operation], x=sql("CAST(:x AS DOUBLE)", x=x), y=y)
    result.meta["unbounded"] = True  # for the dialects whose doubles raise errors
    return result


def finite(number: Part, least: float = 0) -> Sql:
    return sql("CASE WHEN ABS(:x) BETWEEN :least AND :most THEN :x END", x=number, least=least, most=1e100)


def combine(operation: str, x: SqlBounds, y: SqlBounds, steps: Steps) -> SqlBounds:
    """A product or quotient is missing where an inexact operand that may be negative leaves its ends in doubt."""
    if x.is_exact and y.is_exact:
        return SqlBounds.of(calculate(operation, x.low, y.low))
    xl, xh, yl, yh = steps.name(x.low, x.high, y.low, y.high)
    partners = (yh, yl) if operation in ("subtract", "divide") else (yl, yh)
    low, high = (calculate(operation, end, other) for end, other in zip((xl, xh), partners, strict=True))
    if operation in ("add", "subtract"):
        return steps.fence(low, high)
    if operation == "multiply":
        rises = "(:xl >= 0 AND :yl >= 0) OR (:xl >= 0 AND :xl = :xh) OR (:yl >= 0 AND :yl = :yh)"
        falls = ":xl = :xh OR :yl = :yh"
    else:
        rises, falls = ":yl >= 0 AND (:xl >= 0 OR :yl = :yh)", "(:yl >= 0 AND :xl = :xh) OR :yl = :yh"
        low = case([(sql(":x IS NULL", x=yh), 0)], low)
    up, down = (sql(test, xl=xl, xh=xh, yl=yl, yh=yh) for test in (rises, falls))
    return steps.fence(case([(up, low), (down, high)]), case([(up, high), (down, low)]))


def record_number(
    field: str, alias: str, unit: InUnit | None, analytes: Sequence[Analyte], end: str = "end_date"
) -> Sql:
    """One of a record's numbers, as if it had no sign such as ">"."""
    match field:
        case "value":
            return usable_value(alias, unit, analytes)
        case "times_high" | "times_low":
            limit = field.replace("times", "range")
            ratio = calculate("divide", usable_value(alias, None, analytes), column(limit, alias))
            return case([(sql(":x > 0", x=normal_limit(limit, alias, analytes)), rounded(finite(ratio)))])
        case "range_high" | "range_low":
            return normal_limit(field, alias, analytes)
        case "length":
            return sql("days_from(:start, :end) + 1", start=column("start_date", alias), end=column(end, alias))
    return column(field, alias)


def is_count(variable: Variable) -> bool:
    """Whether it is 0, and not missing, where no event is found."""
    return isinstance(variable, Summary) and variable.take in ("count", "days_covered")


def analytes_for(statement: Statement, field: str, events: EventSet) -> list[Analyte]:
    """The analytes on which a field's number depends. Only a result and its normal range have any."""
    return statement.analytes(events) if field.startswith(("value", "times", "range")) else []


def may_be_censored(field: str, rows: Relation) -> bool:
    return CENSORING in rows.columns and "value" in fields_read(field)


def record_bounds(number: Sql, field: str, rows: Relation, steps: Steps) -> SqlBounds:
    """The bounds that a record's number and any sign give. "<5" is a limit of detection, and so at least 0."""
    if not may_be_censored(field, rows):
        return SqlBounds.of(number)
    (x,), sign = steps.name(number), column(CENSORING, steps.alias)
    low = "CASE WHEN :sign = 2 THEN :x + :hair WHEN :sign >= 0 THEN :x WHEN :x > 0 THEN 0 END"
    high = "CASE WHEN :sign = -2 THEN :x - :hair WHEN :sign <= 0 THEN :x END"
    return SqlBounds(*steps.name(*(sql(end, x=x, sign=sign, hair=_HAIR) for end in (low, high))))
