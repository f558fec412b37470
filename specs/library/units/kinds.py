"""The kinds of quantity that convert, and the OMOP concepts of their units."""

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


_GRAIN, _INCH, _DAY, _MMHG = 0.06479891, 0.0254, 86_400, 133.322

# fmt: off
_PERCENT = (
    8554, 8553, 8604, 8613, 8631, 8632, 8646, 8648, 8649, 8659, 8660, 8687, 8688, 8728, 8737, 8738, 8800, 8849,
    *range(9215, 9235), 9032, 9243, 9244, 9570, 9681, 44777555, 45891009, 45891010, 45891011, 45891012,
)

# Those that a study can name. Some concepts are no longer standard, or never were, and sites still record them.
UNITS = (
    Unit("g/L", "mass/volume", 1, (8636, 8861, 9532), ("mg/mL",)),
    Unit("g/dL", "mass/volume", 10, (8713, 8950, 9503, 4121395), ("gm/dL",)),
    Unit("mg/dL", "mass/volume", 1e-2, (8840, 9028, 8954, 9098, 9567, 4121396)),
    Unit("mg/L", "mass/volume", 1e-3, (8751, 8859, 8989, 8990, 9046, 32965, 44777535, 44777663), ("ug/mL", "mcg/mL")),
    Unit("ug/dL", "mass/volume", 1e-5, (8837, 9061, 9659), ("mcg/dL",)),
    Unit("ng/mL", "mass/volume", 1e-6, (8842, 8748, 9081, 9113, 9564, 32707, 44777638), ("ug/L", "mcg/L")),
    Unit("ng/dL", "mass/volume", 1e-8, (8817,)),
    Unit("pg/mL", "mass/volume", 1e-9, (8845, 8725, 32964), ("ng/L",)),
    Unit("mmol/L", "moles/volume", 1e-3, (8753, 9673, 9587)),
    Unit("umol/L", "moles/volume", 1e-6, (8749, 8843), ("nmol/mL",)),
    Unit("nmol/L", "moles/volume", 1e-9, (8736, 9632)),
    Unit("pmol/L", "moles/volume", 1e-12, (8729, 9501)),
    Unit("mEq/L", "charge/volume", 1e-3, (9557, 9654)),
    Unit("U/L", "activity/volume", 1, (8645, 8923, 8719, 9550, 4118000), ("IU/L", "mIU/mL")),
    Unit("mIU/L", "activity/volume", 1e-3, (9040, 9093, 8860, 44777578), ("uIU/mL", "mU/L", "uU/mL")),
    Unit("U/mL", "activity/volume", 1e3, (8763, 8985, 8810, 8924, 9058, 9083), ("IU/mL", "kU/L", "kIU/L")),
    Unit("ukat/L", "activity/volume", 60, (32995,)),
    Unit("10^9/L", "cells/volume", 1e9, (9444, 8848, 8961, 8792, 8903, 8816, 32709, 44777588, 44777589),
         ("10*9/L", "10^3/uL", "10*3/uL", "K/uL", "x10^9/L", "x10^3/uL", "10^3/mm3", "K/cumm", "K/mm3")),
    Unit("10^12/L", "cells/volume", 1e12, (8734, 8815, 8931, 9445, 44777575), ("10*12/L", "10^6/uL", "10*6/uL")),
    Unit("/uL", "cells/volume", 1e6, (8647, 8784, 8785, 8888, 8712, 9428, 9436, 9437, 9442, 44777586, 44777587),
         ("cells/uL", "/cumm", "/microL", "/mm3", "cells/mm3", "/mcL", "cells/mcL")),
    Unit("/mL", "cells/volume", 1e3, (9257, 8799, 8938, 9430, 9435, 44777580, 44777581), ("copies/mL",)),
    Unit("%", "percent", 1, _PERCENT, ("percent",)),
    Unit("L/L", "percent", 100, (44777604, 45891033, 720868)),
    Unit("mmol/mol", "mole fraction", 1, (9579, 9019, 9073, 44777620, 44777656)),
    Unit("mg/g", "mass ratio", 1, (8723, 9017, 8838, 9072, 9512, 710206, 44777608, 44777609), ("ug/mg",)),
    Unit("g/g", "mass ratio", 1e3, (9510, 9511, 9074, 9565, 720859), ("mg/mg",)),
    Unit("mg/mmol", "mass/moles", 1, (44777612, 9075, 44777595), ("g/mol",)),
    Unit("ratio", "ratio", 1, (8523, 8524, 8529, 8606), ("INR",)),
    Unit("pH", "acidity", 1, (8482, 8569)),
    Unit("mL/min/1.73m2", "filtration", 1, (720870, 9117, 9062), ("mL/min/1.73",)),
    Unit("mL/min", "flow", 1, (8795,), ("cc/min",)),
    Unit("mmHg", "pressure", 1, (8876,), ("mm[Hg]",)),
    Unit("kPa", "pressure", 1e3 / _MMHG, (44777602,)),
    Unit("kg/m2", "mass/area", 1, (9531,)),
    Unit("kg", "mass", 1e3, (9529, 9534)),
    Unit("g", "mass", 1, (8504, 8622, 9509, 44777596, 44777597, 44777598, 44777599, 44777600, 45891018)),
    Unit("mg", "mass", 1e-3, (8576, 8724, 8776, 9560, 9561, 9566, 45891016)),
    Unit("lb", "mass", 7000 * _GRAIN, (8739, 3195625), ("lbs",)),
    Unit("oz", "mass", 437.5 * _GRAIN, (9373,)),
    Unit("m", "length", 1, (9546,)),
    Unit("cm", "length", 1e-2, (8582,)),
    Unit("mm", "length", 1e-3, (8588,)),
    Unit("in", "length", _INCH, (9330, 9327, 9326, 8533)),
    Unit("/min", "frequency", 1, (8541, 8483), ("bpm", "beats/min", "breaths/min")),
    Unit("mm/h", "speed", 1, (8752,), ("mm/hr",)),
    Unit("s", "time", 1, (8555, 9212, 4121007)),  # 9212 is the second of arc, but its name is "second"
    Unit("ms", "time", 1e-3, (9593,), ("msec",)),
    Unit("L", "volume", 1, (8519, 9540)),
    Unit("mL", "volume", 1e-3, (8587, 8675, 9569, 44777662)),
    Unit("fL", "volume", 1e-15, (8583, 8496)),
    Unit("Cel", "temperature", 1, (586323, 8653), ("°C", "C")),
    Unit("degF", "temperature", 5 / 9, (9289,), ("°F", "F"), zero=-160 / 9),
)

# The other standard units of those kinds, by their size.
_RARE: dict[str, dict[float, tuple[int, ...]]] = {
    "mass/volume": {1e-15: (44777592,), 1e-12: (9625, 710195), 1e-11: (8820,), 1e3: (9514, 9530, 45956701)},
    "moles/volume": {1e-15: (8745,), 1e-11: (9631,), 1e-8: (9608,), 1e-5: (8839,), 1e-2: (9575,),
                     1: (9586, 45891014), 1e3: (9588,)},
    "charge/volume": {1e-6: (8875,), 1e-2: (9553,), 1: (9490, 9559), 1e3: (9422, 9491), 1e9: (9440,)},
    "activity/volume": {6e-8: (710197,), 1e-6: (8750, 9163, 44777583), 0.06: (33013,), 10: (9332, 44777568),
                        1e6: (9525,), 6e7: (44777601,), 1e9: (45890995,)},
    "cells/volume": {1e-3: (44777520, 44777558), 1: (9254, 44777569, 44777570), 10: (9245,), 1e3 / 7.5: (720852,),
                     1e10: (32706,), 1e15: (9446, 32708, 710261)},
    "percent": {1e-4: (720853, 45891025), 0.1: (45891013, 45891029)},
    "mole fraction": {1e-6: (9614, 44777636), 1e-3: (9063, 9612, 9633, 9674, 9675, 44777657),
                      1e3: (44777618, 44777619)},
    "mass ratio": {1e-9: (9602, 720850), 1e-6: (8701, 9601, 9662, 720862), 1e-5: (9656,), 10: (9508,), 1e6: (9664,),
                   1e-3: (8720, 8818, 9014, 9562, 9604, 9660, 9661, 44777625, 44777644)},
    "mass/moles": {1e-3: (32408, 44777646), 1e3: (9533, 32702)},
    "filtration": {1.73: (710208,), 60: (720869,), 60 * 1.73: (710207,), 1730: (32710,)},
    "flow": {1 / 1440: (8930,), 1 / 720: (44777664,), 1 / 60: (44777613,), 1e3 / 1440: (8857,), 1e3 / 60: (44777603,),
             60: (44777614,), 1e3: (8698,), 6e4: (32700,), 6e7: (44777523,)},
    "pressure": {1 / _MMHG: (9623,), 98.0665 / _MMHG: (44777590,), 100 / _MMHG: (720858,), 25.4: (9329,),
                 6894.757 / _MMHG: (9389,), 9806.65 / _MMHG: (9547,), 1e5 / _MMHG: (9464,), 760: (9454,), 1e3: (9548,)},
    "mass/area": {1e-12: (9603,), 1e-9: (9663,), 1e-6: (9563,), 1e-5: (45891027,), 1e-3: (9513, 44777536),
                  1e-2: (45891036,), 10: (32701,)},
    "mass": {1e-18: (32695,), 1e-15: (9496,), 1e-12: (8564, 8704), 1e-9: (9600,), 1e-2: (9479,), 0.1: (9485,),
             1e-6: (9655, 8722, 9657, 9658, 45891015), 1e6: (9647,), _GRAIN: (9319,), 20 * _GRAIN: (9400,),
             24 * _GRAIN: (9392,), 7000 / 256 * _GRAIN: (9295,), 60 * _GRAIN: (9294,), 480 * _GRAIN: (9372, 9374),
             5760 * _GRAIN: (9343, 9345), 98_000 * _GRAIN: (9410,)},
    "length": {1e-15: (9497,), 1e-12: (9629,), 1e-9: (8577,), 1e-6: (9666,), 0.1: (9487,), 1e3: (9536,),
               12 * _INCH: (9305, 9306, 9307), 36 * _INCH: (9419, 9420, 9421)},
    "frequency": {60: (44777521, 44777659, 9521), 1 / 60: (44777557,), 1 / 1440: (44777556,), 1 / 10_080: (44777559,),
                  1 / 43_830: (44777658,), 1 / 525_960: (44777560,)},
    "speed": {3.6: (720849,), 36_000: (32738,), 3.6e6: (44777522, 44777606)},
    "time": {1e-12: (9634,), 1e-9: (9616,), 1e-6: (9676,), 0.1: (32961,), 60: (8550, 9211), 1e3: (9537,),
             3600: (8505,), _DAY: (8512,), 7 * _DAY: (8511, 45891005), 1e6: (9592,), 365.25 * _DAY: (9448, 9450),
             30.4375 * _DAY: (9580, 9582, 45891004), 91.3125 * _DAY: (44777661,)},
    "volume": {1e-12: (9628,), 1e-9: (9606,), 1e-6: (8686, 9665), 1e-2: (9482,), 0.1: (9486,), 100: (9520,),
               1e3: (9535, 44777531)},
}
# fmt: on

RECORDED = (  # every unit that a record may be in
    *UNITS,
    *(Unit("", kind, size, concepts) for kind, sizes in _RARE.items() for size, concepts in sizes.items()),
    Unit("", "temperature", 1, (9523,), zero=-273.15),  # kelvin
)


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
