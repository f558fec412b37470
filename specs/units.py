"""Units of laboratory values, and how to convert between them for each analyte."""

import difflib
from dataclasses import dataclass


@dataclass(frozen=True)
class Unit:
    name: str
    kind: str
    size: float  # in the base unit of its kind
    concepts: tuple[int, ...]
    spellings: tuple[str, ...] = ()
    zero: float = 0.0  # where its own 0 lies, in the base unit


# fmt: off
UNITS = (
    Unit("g/L", "mass/volume", 1, (8636, 8861), ("mg/mL",)),
    Unit("g/dL", "mass/volume", 10, (8713, 8950, 9503)),
    Unit("mg/dL", "mass/volume", 1e-2, (8840, 9028, 8954)),
    Unit("mg/L", "mass/volume", 1e-3, (8751, 8859), ("ug/mL",)),
    Unit("ug/dL", "mass/volume", 1e-5, (8837,), ("mcg/dL",)),
    Unit("ng/mL", "mass/volume", 1e-6, (8842, 8748), ("ug/L", "mcg/L")),
    Unit("ng/dL", "mass/volume", 1e-8, (8817,)),
    Unit("pg/mL", "mass/volume", 1e-9, (8845, 8725), ("ng/L",)),
    Unit("mmol/L", "moles/volume", 1e-3, (8753, 9673)),
    Unit("umol/L", "moles/volume", 1e-6, (8749, 8843), ("nmol/mL",)),
    Unit("nmol/L", "moles/volume", 1e-9, (8736,)),
    Unit("pmol/L", "moles/volume", 1e-12, (8729,)),
    Unit("mEq/L", "charge/volume", 1e-3, (9557,)),
    Unit("U/L", "activity/volume", 1, (8645, 8923, 8719, 9550), ("IU/L", "mIU/mL")),
    Unit("mIU/L", "activity/volume", 1e-3, (9040, 9093, 8860), ("uIU/mL", "mU/L")),
    Unit("ukat/L", "activity/volume", 60, (32995,)),
    Unit("10^9/L", "cells/volume", 1e9, (9444, 8848, 8961, 8792, 8903), ("10*9/L", "10^3/uL", "10*3/uL", "K/uL")),
    Unit("10^12/L", "cells/volume", 1e12, (8734, 8815, 8931), ("10*12/L", "10^6/uL", "10*6/uL")),
    Unit("/uL", "cells/volume", 1e6, (8647, 8784, 8785, 8888), ("cells/uL", "/mm3", "cells/mm3")),
    Unit("%", "percent", 1, (8554, 9225, 8737, 8632, 8728), ("percent",)),
    Unit("mmol/mol", "mole fraction", 1, (9579,)),
    Unit("mg/g", "mass ratio", 1, (8723, 9017, 8838, 9072)),
    Unit("ratio", "ratio", 1, (8523,), ("INR",)),
    Unit("mL/min/1.73m2", "filtration", 1, (720870, 9117, 9062), ("mL/min/1.73",)),
    Unit("mL/min", "flow", 1, (8795,)),
    Unit("mmHg", "pressure", 1, (8876,), ("mm[Hg]",)),
    Unit("kg/m2", "mass/area", 1, (9531,)),
    Unit("kg", "mass", 1e3, (9529,)),
    Unit("g", "mass", 1, (8504,)),
    Unit("mg", "mass", 1e-3, (8576,)),
    Unit("lb", "mass", 453.59237, (8739,), ("lbs",)),
    Unit("m", "length", 1, (9546,)),
    Unit("cm", "length", 1e-2, (8582,)),
    Unit("mm", "length", 1e-3, (8588,)),
    Unit("in", "length", 0.0254, (9330, 9327, 8533)),
    Unit("/min", "frequency", 1, (8541, 8483), ("bpm",)),
    Unit("mm/h", "speed", 1, (8752,)),
    Unit("s", "time", 1, (8555,)),
    Unit("ms", "time", 1e-3, (9593,)),
    Unit("fL", "volume", 1, (8583,)),
    Unit("Cel", "temperature", 1, (586323, 8653), ("°C", "C")),
    Unit("degF", "temperature", 5 / 9, (9289,), ("°F", "F"), zero=-160 / 9),
)
# fmt: on

Linear = tuple[float, float]  # converted = value * the first + the second


@dataclass(frozen=True)
class Analyte:
    name: str
    concepts: tuple[int, ...]
    unit: str
    plausible: tuple[float, float]  # in `unit`; values outside it are recording errors
    usual: tuple[float, float]  # in `unit`; the span of a default histogram
    molar_mass: float | None = None
    charge: int | None = None
    also: tuple[str, Linear] | None = None  # another kind of unit, and how its base unit becomes `unit`

    def to_own_unit(self, unit: Unit) -> Linear | None:
        own = unit_named(self.unit)
        if unit.kind == own.kind:
            return _within_kind(unit, own)
        if self.also and unit.kind == self.also[0]:
            return self.also[1]
        moles = {
            "moles/volume": 1.0,
            "mass/volume": self.molar_mass and 1 / self.molar_mass,
            "charge/volume": self.charge and 1 / self.charge,
        }
        source, target = moles.get(unit.kind), moles.get(own.kind)
        return (unit.size * source / (own.size * target), 0.0) if source and target else None


# fmt: off
ANALYTES = (
    Analyte("glucose", (3004501, 3000483, 3005131, 3013826, 3020491, 3037110, 3034962, 3011424), "mg/dL",
            (5, 2700), (60, 300), 180.156),
    Analyte("HbA1c", (3004410, 3003309, 3005673, 3007263, 40762352, 40758583, 3034639, 4184637), "%",
            (2, 25), (4, 13), also=("mole fraction", (0.09148, 2.152))),  # the NGSP-IFCC master equation
    Analyte("creatinine", (3016723, 3051825, 3020564), "mg/dL", (0.05, 40), (0.4, 4), 113.12),
    Analyte("eGFR", (40764999, 46236952, 3030354, 1619025, 36306178, 3053283, 36303797, 3049187),
            "mL/min/1.73m2", (0, 300), (10, 120), also=("flow", (1, 0))),  # labs often leave out the area
    Analyte("total cholesterol", (3027114, 3019900), "mg/dL", (20, 2000), (100, 320), 386.65),
    Analyte("LDL cholesterol", (3028437, 3009966, 3028288, 3001308), "mg/dL", (0, 1500), (40, 220), 386.65),
    Analyte("HDL cholesterol", (3007070, 3023602), "mg/dL", (1, 300), (20, 100), 386.65),
    Analyte("non-HDL cholesterol", (3044491,), "mg/dL", (0, 2000), (60, 260), 386.65),
    Analyte("triglycerides", (3022192, 3013678, 3025839), "mg/dL", (5, 20000), (50, 500), 885.7),
    Analyte("hemoglobin", (3000963, 3027484), "g/dL", (1, 26), (7, 18), 16114.5),  # per heme
    Analyte("potassium", (3023103, 3005456), "mmol/L", (1, 15), (2.5, 6.5), 39.098, 1),
    Analyte("sodium", (3019550, 3000285), "mmol/L", (80, 220), (120, 155), 22.99, 1),
    Analyte("chloride", (3014576, 3018572), "mmol/L", (50, 180), (85, 120), 35.453, 1),
    Analyte("bicarbonate", (3016293, 3008152, 3027273, 3015632, 3014094, 3010140), "mmol/L", (1, 70), (12, 36),
            charge=1),
    Analyte("anion gap", (3045716, 3037278, 3039000), "mmol/L", (-20, 70), (4, 24), charge=1),
    Analyte("calcium", (3006906, 3032503, 3015377), "mg/dL", (2, 25), (7, 12), 40.078, 2),
    Analyte("magnesium", (3001420, 3006916, 3012095), "mg/dL", (0.1, 20), (1, 3), 24.305, 2),
    Analyte("phosphate", (3011904,), "mg/dL", (0.1, 30), (1.5, 7), 30.974),
    Analyte("urea nitrogen", (3013682, 3004295), "mg/dL", (0.5, 400), (5, 60), 28.014),
    Analyte("urate", (3037556,), "mg/dL", (0.1, 60), (2, 11), 168.11),
    Analyte("lactate", (3018405, 3047181, 40762125), "mmol/L", (0, 50), (0.5, 8), 90.08),
    Analyte("bilirubin", (3024128, 3028833), "mg/dL", (0, 100), (0.2, 4), 584.66),
    Analyte("albumin", (3024561,), "g/dL", (0.3, 8), (2, 5.5)),
    Analyte("ALT", (3006923,), "U/L", (0, 30000), (10, 200)),
    Analyte("AST", (3013721,), "U/L", (0, 30000), (10, 200)),
    Analyte("creatine kinase", (3007220,), "U/L", (0, 1000000), (50, 1000)),
    Analyte("C-reactive protein", (3020460,), "mg/L", (0, 1000), (5, 100)),
    Analyte("ferritin", (3001122,), "ng/mL", (0, 200000), (20, 400)),
    Analyte("TSH", (3009201, 3019170), "mIU/L", (0, 2000), (0.5, 10)),
    Analyte("platelets", (3007461, 3024929, 3031586, 3010834), "10^9/L", (0, 5000), (50, 500)),
    Analyte("leukocytes", (3010813, 3000905, 3003282), "10^9/L", (0, 1000), (2, 20)),
    Analyte("systolic pressure", (3004249, 21492239, 3035856, 3009395), "mmHg", (30, 350), (90, 190)),
    Analyte("diastolic pressure", (3012888, 21492240, 3019962, 3013940), "mmHg", (10, 250), (50, 120)),
    Analyte("heart rate", (3027018,), "/min", (10, 350), (40, 140)),
    Analyte("body mass index", (3038553, 36304833), "kg/m2", (7, 150), (15, 50)),
    Analyte("body weight", (3025315, 3013762, 3023166), "kg", (0.2, 650), (10, 150)),
    Analyte("body height", (3036277,), "cm", (20, 275), (60, 200)),
    Analyte("body temperature", (3020891, 3025926), "Cel", (12, 47), (35, 41)),
)
# fmt: on


def _plain(text: str) -> str:
    text = text.lower().replace(" ", "").replace("²", "2").replace("m^2", "m2")
    return text.replace("µ", "u").replace("μ", "u")


_BY_SPELLING = {_plain(spelling): unit for unit in UNITS for spelling in (unit.name, *unit.spellings)}


def unit_named(text: str) -> Unit:
    if unit := _BY_SPELLING.get(_plain(text)):
        return unit
    near = [_BY_SPELLING[key].name for key in difflib.get_close_matches(_plain(text), _BY_SPELLING, 2)]
    raise ValueError(
        f"the unit '{text}' is not known{f' (nearest: {near[0]})' if near else ''}; for another unit, "
        "write `raw: true` and choose records by `unit_concept`"
    )


def _within_kind(source: Unit, target: Unit) -> Linear:
    return source.size / target.size, (source.zero - target.zero) / target.size


def conversion(source: Unit, target: Unit, analyte: Analyte | None) -> Linear | None:
    """How a value in `source` becomes one in `target`, if it can."""
    if source.kind == target.kind:
        return _within_kind(source, target)
    into, out_of = (analyte.to_own_unit(unit) if analyte else None for unit in (source, target))
    return (into[0] / out_of[0], (into[1] - out_of[1]) / out_of[0]) if into and out_of else None


def in_unit(span: tuple[float, float], analyte: Analyte, target: Unit) -> tuple[float, float] | None:
    """One of an analyte's spans, in another unit."""
    linear = conversion(unit_named(analyte.unit), target, analyte)
    return linear and (span[0] * linear[0] + linear[1], span[1] * linear[0] + linear[1])
