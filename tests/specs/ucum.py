"""What a UCUM code measures, and its size, worked out from the code alone."""

import re

_PREFIXES = {"": 1, "M": 1e6, "G": 1e9, "k": 1e3, "h": 100, "d": 0.1, "c": 0.01, "m": 1e-3, "u": 1e-6, "n": 1e-9}
_PREFIXES |= {"p": 1e-12, "f": 1e-15, "a": 1e-18}
_METRIC = {"g": ("mass", 1), "mol": ("moles", 1), "eq": ("charge", 1), "L": ("volume", 1), "l": ("volume", 1)}
_METRIC |= {"m": ("length", 1), "s": ("time", 1), "kat": ("activity", 6e7), "Pa": ("pressure", 1), "t": ("mass", 1e6)}
_METRIC |= {"m[Hg]": ("pressure", 133_322), "m[H2O]": ("pressure", 9806.65), "bar": ("pressure", 1e5)}
_GRAIN, _DAY = 0.06479891, 86_400
_GRAINS = {"gr": 1, "sc_ap": 20, "pwt_tr": 24, "dr_ap": 60, "oz_ap": 480, "oz_tr": 480, "lb_ap": 5760, "lb_tr": 5760}
_POUNDS = {"dr_av": 1 / 256, "oz_av": 1 / 16, "lb_us": 1, "stone_av": 14}
_INCHES = {"in": 1, "ft": 12, "yd": 36}
_ATOMS = {
    **{prefix + name: (what, size * by) for name, (what, size) in _METRIC.items() for prefix, by in _PREFIXES.items()},
    **{f"[{name}]": ("mass", n * _GRAIN) for name, n in _GRAINS.items()},
    **{f"[{name}]": ("mass", n * 7000 * _GRAIN) for name, n in _POUNDS.items()},
    **{f"[{name}_{land}]": ("length", n * 0.0254) for name, n in _INCHES.items() for land in ("i", "us", "br")},
    **dict.fromkeys(("[U]", "[iU]"), ("activity", 1)),
    **{name: ("time", n) for name, n in {"min": 60, "h": 3600, "d": _DAY, "wk": 7 * _DAY, "w": 7 * _DAY}.items()},
    **dict.fromkeys(("mo", "mo_j"), ("time", 30.4375 * _DAY)),
    **dict.fromkeys(("a", "a_j", "y"), ("time", 365.25 * _DAY)),
    **{"atm": ("pressure", 101_325), "[psi]": ("pressure", 6894.757), "[in_i'Hg]": ("pressure", 3386.379)},
    "%": ("percent", 1),
}


def meaning(code):
    """Such as ("mass/volume", 0.01) for mg/dL, in grams and litres. None for a code with an atom that is not above."""
    plain = re.sub(r"\{[^}]*\}|[()]", "", code)
    above, below, size = [], [], 1.0
    for n, part in enumerate(plain.split("/")):
        for term in filter(None, part.split(".")):
            if not (read := _term(term)):
                return None
            what, factor, inverse = read
            down = inverse != bool(n)
            size *= 1 / factor if down else factor
            (below if down else above).extend([what] if what else [])
    return "/".join([".".join(above), *below]), size


def _term(term):
    if number := re.fullmatch(r"(\d+)(?:\*(-?\d+))?", term):
        return None, float(number[1]) ** int(number[2] or 1), False
    atom, minus, power = re.fullmatch(r"(.*?)(-?)([23]?|(?<=-)1)", term).groups()
    if atom not in _ATOMS:
        return None
    what, size = _ATOMS[atom]
    if power in ("", "1"):
        return what, size, bool(minus)
    if what != "length":
        return None
    return ("area", size**2, bool(minus)) if power == "2" else ("volume", 1000 * size**3, bool(minus))
