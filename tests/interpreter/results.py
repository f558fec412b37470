"""Laboratory results and the other numbers of a record: those that are generated, and what they mean."""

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
        *[(value, MG_DL) for value in (100, 110, 126, 126, 140.5, 5, 4, 9999)],
        *[(7, MMOL_L), (5.5, MMOL_L), (200, MMOL_L), (1.1, G_L), (1.26, G_L)],
        *[(126, None), (7, 0), (110, ODD_UNIT), (None, MG_DL)],
    ],
    HBA1C: [*[(value, PERCENT) for value in (6.2, 6.5, 6.8, 7, 48)], (48, MMOL_MOL), (6.5, None)],
    OTHER_LAB: [(0, MG_DL), (-1, MG_DL), (1.1, G_L), (7, MMOL_L), (100, None)],
}
FIELDS = {
    "supply": (None, None, 0, -5, 1, 5, 10, 30),
    "quantity": (None, 0, 1, 2.5, 30),
    "refills": (None, 0, 1, 2),
    "records": (None, 1, 2, 5),
    "range_low": (None, 0, 4, 70),
    "range_high": (None, 0, 6.5, 100, 110),
    "provider": (None, 1, 2, 3, 9),
}

# For each lab, how a unit becomes its first one: (factor, offset).
_MASS = {"mg/dL": (1, 0), "g/L": (100, 0)}
_SCALES = {
    GLUCOSE: _MASS | {"mmol/L": (Fraction("18.0156"), 0)},
    HBA1C: {"%": (1, 0), "mmol/mol": (Fraction("0.09148"), Fraction("2.152"))},
}
_PLAUSIBLE = {GLUCOSE: (5, 2700), HBA1C: (2, 25)}


def converted(event, wanted):
    """The value in the wanted unit, or None, and why it has none."""
    value, lab, recorded = event.get("value"), event.get("concept"), event.get("unit_concept")
    if value is None or wanted.raw:
        return value, None
    unit = UNITS.get(recorded) if recorded else wanted.assume_unit
    for scale in (_SCALES.get(lab, {}), _MASS, {wanted.unit: (1, 0)}):
        if unit in scale and wanted.unit in scale:
            own = value * scale[unit][0] + scale[unit][1]
            if scale is _SCALES.get(lab) and not _PLAUSIBLE[lab][0] <= own <= _PLAUSIBLE[lab][1]:
                return None, "implausible"
            return (own - scale[wanted.unit][1]) / scale[wanted.unit][0], None
    return None, "unknown_unit"
