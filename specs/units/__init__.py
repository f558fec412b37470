"""Units of laboratory values, and how to convert between them for each analyte."""

from specs.units.analytes import ANALYTES
from specs.units.convert import Analyte, Linear, conversion, in_unit
from specs.units.kinds import RECORDED, UNITS, Unit, unit_named

__all__ = ["ANALYTES", "RECORDED", "UNITS", "Analyte", "Linear", "Unit", "conversion", "in_unit", "unit_named"]
