"""A record's result: converted to the study's unit, and missing where it is impossible or stands for no result."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import partial, reduce
from typing import TypeVar

from site_agent.compile.concepts import expand
from site_agent.warehouse.sql import Part, Sql, all_of, among, any_of, case, column, sql
from site_agent.warehouse.store import Store
from specs.language.model import ConceptSet, InUnit
from specs.library.units import ANALYTES, RECORDED, UNITS, Analyte, Unit, conversion, in_unit, unit_named

DIGITS = 9
_NO_RESULT = (-99_999, -9999, -999, 999_999, 9_999_999, 99_999_999, 999_999_999)  # for any test
_NINES = (999, 9999, 99_999)  # stand for no result where the test cannot reach them
# The units of an eGFR, a body mass index and a pH, which cannot be 0 under whatever concept they are recorded.
_NEVER_0 = {concept for name in ("mL/min/1.73m2", "kg/m2", "pH") for concept in unit_named(name).concepts}
_ANY = (-1e200, 1e200)

K = TypeVar("K", bound=Hashable)


def analytes_in(store: Store) -> list[Analyte]:
    """The library's analytes, each with the further concepts that it has in this vocabulary, such as descendants."""
    sets = {one.name: ConceptSet.model_validate({"include": list(one.tests)}) for one in ANALYTES}
    found, listed = expand(store, sets), {concept for one in ANALYTES for concept in one.concepts}
    return [replace(one, akin=(*one.akin, *(found[one.name].ids - listed))) for one in ANALYTES]


def rounded(number: Sql) -> Sql:
    """Rounds off binary noise, so that 6.8 - 6.5 meets a threshold of 0.3, and 130 g/L one of 13 g/dL."""
    return sql("ROUND(:x, :digits)", x=number, digits=DIGITS)


def converted_value(alias: str, unit: InUnit, analytes: Sequence[Analyte]) -> Sql:
    """The value in the study's unit, or null. Units and analytes have a factor each, which keeps the SQL short."""
    target, value, recorded = _target(unit), column("value", alias), _recorded_unit(alias)

    def by_unit(kind: str, number: Callable[[Unit], float]) -> Sql:
        units = sorted((one for one in RECORDED if one.kind == kind), key=lambda one: one != target)
        ids = (one.concepts + (0,) * (one.name == unit.assume_unit) for one in units)
        return case((among(recorded, some), number(one)) for one, some in zip(units, ids, strict=True))

    scaled = sql(":x * :factor", x=value, factor=by_unit(target.kind, lambda one: one.size / target.size))
    if target.kind == "temperature":
        scaled = sql(":x + :y", x=scaled, y=by_unit(target.kind, lambda one: (one.zero - target.zero) / target.size))
    ways = [scaled]
    for kind in dict.fromkeys(one.kind for one in UNITS if one.kind != target.kind):
        if linear := _concepts_by(analytes, partial(conversion, Unit("", kind, 1, ()), target)):
            factor, shift = (_by_concept(alias, linear, n) for n in (0, 1))
            way = sql(":x * :size * :factor", x=value, size=by_unit(kind, lambda one: one.size), factor=factor)
            ways.append(sql(":x + :y", x=way, y=shift) if any(one[1] for one in linear) else way)
    if bare := [c for one in analytes if one.is_unitless and one.unit == target.name for c in one.concepts]:
        ways.append(case([(all_of([among(recorded, [0]), among(column("concept", alias), bare)]), value)]))
    return rounded(reduce(lambda x, y: sql("COALESCE(:x, :y)", x=x, y=y), ways))


def usable_value(alias: str, unit: InUnit | None, analytes: Sequence[Analyte]) -> Sql:
    """The value in the `unit`, if plausible. Without a unit, the value as recorded, unless it is a placeholder."""
    value = column("value", alias)
    if not (unit and unit.unit):
        nothing = all_of([sql(":x <= 0", x=value), among(_recorded_unit(alias), _NEVER_0)])
        return _unless(any_of([_is_one_of(value, _NO_RESULT), nothing, *_impossible(alias, analytes)]), value)
    converted, target = converted_value(alias, unit, analytes), _target(unit)
    tests = [sql("NOT :test", test=_is_one_of(value, _NO_RESULT))]
    if _NEVER_0.issuperset(target.concepts):
        tests.append(sql(":x > 0", x=value))
    if spans := _concepts_by(analytes, lambda one: _plausible(one, target)):
        low, high = (_by_concept(alias, spans, n, _ANY[n]) for n in (0, 1))
        tests.append(sql(":x BETWEEN :low AND :high", x=converted, low=low, high=high))
    return case([(all_of(tests), converted)])


def normal_limit(field: str, alias: str, analytes: Sequence[Analyte]) -> Sql:
    """Laboratories write a range of 0 to 0 for none, and 999 for no upper end."""
    limit = column(field, alias)
    tests = [_is_one_of(limit, [*_NO_RESULT, *(one for nines in _NINES for one in _spellings(nines))])]
    if never_negative := [c for one in analytes if one.plausible[0] >= 0 for c in one.concepts]:
        too_low = sql(":x <= 0" if field == "range_high" else ":x < 0", x=limit)
        tests.append(all_of([too_low, among(column("concept", alias), never_negative)]))
    return _unless(any_of(tests), limit)


def _impossible(alias: str, analytes: Sequence[Analyte]) -> list[Sql]:
    """Tests for 0, a negative number and a run of nines, each for the analytes that cannot have it."""
    value, concept, tests = column("value", alias), column("concept", alias), []
    for template, ids in _concepts_by(analytes, _too_low).items():
        tests.append(all_of([sql(template, x=value), among(concept, ids)]))
    spans = {one: {unit: span for unit in UNITS if (span := _plausible(one, unit))} for one in analytes}
    runs: dict[tuple[bool, frozenset[int], tuple[int, ...]], list[float]] = defaultdict(list)
    for nines in _NINES:
        for (possible, others), ids in _reach(nines, spans).items():
            runs[possible, others, tuple(ids)] += _spellings(nines)
    for (possible, others, concepts), numbers in runs.items():
        in_others = among(_recorded_unit(alias), others)
        by_unit = [in_others if possible else sql("NOT (:x)", x=in_others)] if others else []
        tests.append(all_of([_is_one_of(value, numbers), among(concept, concepts), *by_unit]))
    return tests


def _too_low(analyte: Analyte) -> str | None:
    return ":x <= 0" if analyte.plausible[0] > 0 else ":x < 0" if analyte.plausible[0] == 0 else None


def _reach(
    number: float, spans: dict[Analyte, dict[Unit, tuple[float, float]]]
) -> dict[tuple[bool, frozenset[int]], list[int]]:
    """Whether an analyte can be so high in its usual unit, and the units in which the opposite holds."""

    def verdict(analyte: Analyte) -> tuple[bool, frozenset[int]]:
        possible = number <= analyte.plausible[1]
        others = (unit for unit, span in spans[analyte].items() if (number <= span[1]) != possible)
        return possible, frozenset(concept for unit in others for concept in unit.concepts)

    return {key: ids for key, ids in _concepts_by(list(spans), verdict).items() if key != (True, frozenset())}


def _spellings(nines: int) -> tuple[float, ...]:
    return nines, round(nines + 0.9, 1), round(nines + 0.99, 2)


def _plausible(analyte: Analyte, unit: Unit) -> tuple[float, float] | None:
    span = in_unit(analyte.plausible, analyte, unit)
    return span and (round(span[0], DIGITS), round(span[1], DIGITS))


def _concepts_by(analytes: Sequence[Analyte], key: Callable[[Analyte], K | None]) -> dict[K, list[int]]:
    found: dict[K, list[int]] = defaultdict(list)
    for analyte in analytes:
        if (its := key(analyte)) is not None:
            found[its] += analyte.concepts
    return found


def _by_concept(alias: str, pairs: dict[tuple[float, float], list[int]], n: int, otherwise: Part = None) -> Sql:
    return case(((among(column("concept", alias), ids), pair[n]) for pair, ids in pairs.items()), otherwise)


def _target(unit: InUnit) -> Unit:
    assert unit.unit
    return unit_named(unit.unit)


def _recorded_unit(alias: str) -> Sql:
    return sql("COALESCE(:unit, 0)", unit=column("unit_concept", alias))


def _is_one_of(number: Sql, listed: Sequence[float]) -> Sql:
    return sql(":x IN (:listed)", x=number, listed=listed)


def _unless(test: Sql, number: Sql) -> Sql:
    return case([(test, None)], number)
