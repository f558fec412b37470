"""Laboratory results and the other numbers of a record: those that are generated, and what they mean."""

import math
import re
from fractions import Fraction

from tests.interpreter.vocabulary import (
    G_L,
    GLUCOSE,
    HBA1C,
    MG_DL,
    MMOL_L,
    MMOL_MOL,
    ODD_UNIT,
    OTHER_LAB,
    PERCENT,
    UNITS,
)

RESULTS = {
    GLUCOSE: [
        *[(value, MG_DL) for value in (100, 110, 126, 126, 140.5, 5, 4, 9999, 0, 999)],
        *[(7, MMOL_L), (5.5, MMOL_L), (200, MMOL_L), (999, MMOL_L), (1.1, G_L), (1.26, G_L)],
        *[(126, None), (7, 0), (110, ODD_UNIT), (None, MG_DL)],
    ],
    HBA1C: [*[(value, PERCENT) for value in (6.2, 6.5, 6.8, 7, 48)], (48, MMOL_MOL), (6.5, None)],
    OTHER_LAB: [(0, MG_DL), (-1, MG_DL), (1.1, G_L), (7, MMOL_L), (100, None), (9_999_999, MG_DL)],
}
FIELDS = {
    "supply": (None, None, 0, -5, 1, 5, 10, 30),
    "quantity": (None, 0, 1, 2.5, 30),
    "refills": (None, 0, 1, 2),
    "records": (None, 1, 2, 5),
    "range_low": (None, 0, 4, 70, 70, -1),
    "range_high": (None, 0, 6.5, 100, 110, 999),
    "operator": (*[None] * 8, 0, 4172703, 4171756, 4171754, 4171755, 4172704),
    "value_text": (
        *[None] * 20,
        "126",
        ">110",
        " >= 126",
        "≥7",
        "<5.5",
        "<=100",
        "<see note>",
        ">100 mg/dL",
        ">5.0.0",
        "<",
    ),
    "value_string": (None, None, "high", "> 100"),
    "provider": (None, 1, 2, 3, 9),
}

# For each lab, how a unit becomes its first one: (factor, offset).
_MASS = {"mg/dL": (1, 0), "g/L": (100, 0)}
_SCALES = {
    GLUCOSE: _MASS | {"mmol/L": (Fraction("18.0156"), 0)},
    HBA1C: {"%": (1, 0), "mmol/mol": (Fraction("0.09148"), Fraction("2.152"))},
}
_PLAUSIBLE = {GLUCOSE: (5, 2700), HBA1C: (2, 25)}


_NO_RESULT = (9_999_999,)
_HAIR = Fraction(1, 10**6)
_OPERATORS = {4171756: "<", 4171754: "<=", 4171755: ">=", 4172704: ">"}


class Censored(Fraction):
    sign = None


def as_reported(row):
    """The row's value, if it has a sign."""
    text = (row.get("value_text") or row.get("value_string") or "").replace("≥", ">=").strip()
    written = re.match(r"([<>]=?) *(?=[-.\d])(\d+\.?\d*(?= |$))?", text)
    sign, value = _OPERATORS.get(row.get("operator")) or (written and written[1]), row.get("value")
    limit = Fraction(written[2]) if written and written[2] else None
    if (not value and text.startswith(("<", ">"))) or (value and limit == 2 * value):
        value = limit
    if not sign or value is None:
        return {"value": value} if "value" in row else {}
    value = Censored(value)
    value.sign = sign
    return {"value": value}


def is_censored(event):
    return isinstance(event.get("value"), Censored)


def bounds(number, event=None):
    """The least and most that it can be, given the sign of the event's value. None if it is missing."""
    if number is None:
        return None
    floor = 0 if number > 0 else -math.inf
    return {
        "<": (floor, number - _HAIR),
        "<=": (floor, number),
        ">=": (number, math.inf),
        ">": (number + _HAIR, math.inf),
        None: (number, number),
    }[event and getattr(event.get("value"), "sign", None)]


def converted(event, wanted=None):
    """The value in the wanted unit, or as recorded without one, or None, and why it has none."""
    value, lab, recorded = event.get("value"), event.get("concept"), event.get("unit_concept")
    if value is None:
        return None, None
    if not (wanted and wanted.unit):
        return (None, "implausible") if _is_placeholder(value, lab, UNITS.get(recorded)) else (value, None)
    unit = UNITS.get(recorded) if recorded else wanted.assume_unit
    for scale in (_SCALES.get(lab, {}), _MASS, {wanted.unit: (1, 0)}):
        if unit in scale and wanted.unit in scale:
            if value in _NO_RESULT or (scale is _SCALES.get(lab) and not _is_plausible(value, lab, unit)):
                return None, "implausible"
            own = value * scale[unit][0] + scale[unit][1]
            return (own - scale[wanted.unit][1]) / scale[wanted.unit][0], None
    return None, "unknown_unit"


def _is_plausible(value, lab, unit):
    factor, shift = _SCALES[lab].get(unit, (1, 0))
    return _PLAUSIBLE[lab][0] <= value * factor + shift <= _PLAUSIBLE[lab][1]


def _is_placeholder(value, lab, unit):
    impossible = lab in _PLAUSIBLE and (value <= 0 or (value in (999, 9999) and not _is_plausible(value, lab, unit)))
    return impossible or value in _NO_RESULT


def normal_limit(event, field):
    limit = event.get(field)
    impossible = limit is not None and (limit < 0 or (limit == 0 and field == "range_high"))
    return None if limit == 999 or (impossible and event.get("concept") in _PLAUSIBLE) else limit
