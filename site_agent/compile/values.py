"""The numbers of a record, with laboratory values converted to the study's unit."""

from collections import defaultdict
from collections.abc import Sequence

from site_agent.warehouse.sql import Part, Sql, all_of, among, case, column, sql
from specs.model import DateRange, InUnit, Range
from specs.units import RECORDED, Analyte, Linear, Unit, conversion, in_unit, unit_named

DIGITS = 9
_ARITHMETIC = {"add": ":x + :y", "subtract": ":x - :y", "multiply": ":x * :y", "divide": ":x / :y"}
_SIGNS = {"ge": ":x >= :limit", "gt": ":x > :limit", "eq": ":x = :limit", "le": ":x <= :limit", "lt": ":x < :limit"}


def within(value: Sql, limits: Range | DateRange) -> Sql:
    return all_of(sql(_SIGNS[name], x=value, limit=limit) for name, limit in limits.limits())


def rounded(number: Sql) -> Sql:
    """Without the noise of binary fractions, so that 6.8 - 6.5 meets a threshold of 0.3, and 130 g/L one of 13 g/dL."""
    return sql("ROUND(:x, :digits)", x=number, digits=DIGITS)


def calculate(operation: str, x: Part, y: Part) -> Sql:
    """Null on division by 0. An overflow stays infinite through later steps, until `finite` ends the chain."""
    result = sql(
        _ARITHMETIC[operation], x=sql("CAST(:x AS DOUBLE)", x=x), y=finite(y, 1e-100) if operation == "divide" else y
    )
    result.meta["unbounded"] = True  # for the dialects whose doubles raise errors
    return result


def finite(number: Part, least: float = 0) -> Sql:
    return sql("CASE WHEN ABS(:x) BETWEEN :least AND :most THEN :x END", x=number, least=least, most=1e100)


def record_number(field: str, alias: str, unit: InUnit | None, analytes: Sequence[Analyte]) -> Sql:
    match field:
        case "value" if unit and unit.unit:
            return plausible_value(alias, unit, analytes)
        case "times_high" | "times_low":
            return rounded(
                finite(calculate("divide", column("value", alias), column(field.replace("times", "range"), alias)))
            )
        case "length":
            return sql("days_from(:start, :end) + 1", start=column("start_date", alias), end=column("end_date", alias))
    return column(field, alias)


def converted_value(alias: str, unit: InUnit, analytes: Sequence[Analyte]) -> Sql:
    """Null where the record's unit is unknown."""
    concept = column("concept", alias)
    by_analyte = ((among(concept, analyte.concepts), _converted(alias, unit, analyte)) for analyte in analytes)
    return case(by_analyte, _converted(alias, unit, None))


def plausible_value(alias: str, unit: InUnit, analytes: Sequence[Analyte]) -> Sql:
    branches = []
    for analyte in analytes:
        value = _converted(alias, unit, analyte)
        if span := in_unit(analyte.plausible, analyte, _target(unit)):
            low, high = (round(limit, DIGITS) for limit in span)
            value = sql("CASE WHEN :x BETWEEN :low AND :high THEN :x END", x=value, low=low, high=high)
        branches.append((among(column("concept", alias), analyte.concepts), value))
    return case(branches, _converted(alias, unit, None))


def _target(unit: InUnit) -> Unit:
    assert unit.unit
    return unit_named(unit.unit)


def _converted(alias: str, unit: InUnit, analyte: Analyte | None) -> Sql:
    by_conversion: defaultdict[Linear, list[int]] = defaultdict(list)
    for source in RECORDED:
        if linear := conversion(source, _target(unit), analyte):
            by_conversion[linear] += [*source.concepts, *([0] if source.name == unit.assume_unit else [])]
    recorded = sql("COALESCE(:unit, 0)", unit=column("unit_concept", alias))
    return case(
        (among(recorded, ids), _scaled(column("value", alias), *linear)) for linear, ids in by_conversion.items()
    )


def _scaled(value: Sql, factor: float, shift: float) -> Sql:
    if (factor, shift) == (1, 0):
        return value
    return rounded(sql(":x * :factor + :shift", x=value, factor=factor, shift=shift))
