"""Units of laboratory values, and how to convert between them for each analyte."""

from specs.library.units.analytes import ANALYTES
from specs.library.units.convert import Analyte, Linear, conversion, in_unit
from specs.library.units.kinds import RECORDED, UNITS, Unit, unit_named

__all__ = ["ANALYTES", "RECORDED", "UNITS", "Analyte", "Linear", "Unit", "conversion", "in_unit", "unit_named"]
