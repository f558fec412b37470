"""Thresholds on a test's result, and the unit that they are in."""

from fedcli.grammar.syntax import Amount, Threshold
from fedcli.grammar.terms import Meaning
from specs.errors import NotUnderstood
from specs.library.units import ANALYTES, Analyte, in_unit, unit_named

_FAR = 100  # a threshold this far beyond the usual ones has a wrong unit or decimal mark
_EITHER_SYSTEM = ("mass", "length")  # 120 is a usual weight both in kg and in lb
_TWO_UNITS = ("25-hydroxyvitamin D", "vitamin B12", "urine albumin-creatinine ratio", "urine protein-creatinine ratio")


def analyte_of(meaning: Meaning) -> Analyte | None:
    ids = {item.id for item in meaning.concepts.include} if meaning.concepts else set()
    return next((analyte for analyte in ANALYTES if ids.intersection(analyte.concepts)), None)


def result(meaning: Meaning, limits: dict[str, Amount]) -> Threshold:
    numbers = tuple((op, amount.number) for op, amount in limits.items())
    units = {amount.unit for amount in limits.values()} - {""}
    analyte = analyte_of(meaning)
    if len(units) > 1:
        raise NotUnderstood(f"The threshold on {meaning.name} has two units.", "Give both ends in one unit.")
    if not units:
        return Threshold(numbers, "value", _usual_unit(meaning, analyte, [n for _, n in numbers]), assumed=True)
    if (written := units.pop()) in ("times_high", "times_low"):
        return Threshold(numbers, written)
    unit = unit_named(written)
    span = analyte and in_unit(analyte.usual, analyte, unit)
    if analyte and not (
        span and all(not number or span[0] / _FAR <= number <= span[1] * _FAR for _, number in numbers)
    ):
        problem = f"No result of {meaning.name} is {numbers[-1][1]:g} {unit.name}."
        raise NotUnderstood(problem, f"Check the number, or give the threshold in {analyte.unit}.")
    return Threshold(numbers, "value", unit.name)


def _usual_unit(meaning: Meaning, analyte: Analyte | None, numbers: list[float]) -> str:
    """The test's usual unit, if the numbers are plausible in it: glucose over 7 is not meant in mg/dL."""
    if analyte and unit_named(analyte.unit).kind not in _EITHER_SYSTEM and analyte.name not in _TWO_UNITS:
        low, high = analyte.usual
        if all(low <= number <= high for number in numbers):
            return analyte.unit
        if analyte.unit == "10^9/L" and all(max(low, high / 1000) < number / 1000 <= high for number in numbers):
            return "/uL"  # "platelets < 100,000"
    raise NotUnderstood(
        f"The threshold on {meaning.name} needs its unit.",
        f"Write it after the number, such as '{numbers[-1]:g} {analyte.unit if analyte else 'mg/dL'}'.",
    )
