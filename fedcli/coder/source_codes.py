"""Reads source codes and ranges as people write them: "ICD-10 I60-I64, G45.9"."""

import re
import string
from dataclasses import dataclass

from specs.errors import InvalidInput

MOST_CODES = 2000


@dataclass(frozen=True)
class System:
    names: str  # a pattern
    shape: str  # of one code
    vocabularies: tuple[str, ...]
    table: str
    bare: str | None = None  # the shape of a code that is recognised without the system's name
    nested: bool = False  # a code stands for the longer ones too
    hierarchy: bool = False  # a code is a concept with descendants


_ICD10 = r"[A-Z]\d[\dA-Z](\.?[\dA-Z]{1,4})?"
_ICD9 = r"(\d{3}|V\d\d|E\d{3})(\.?\d{1,2})?"
_BARE_ICD10 = r"[A-Z]\d\d(\.[\dA-Z]{1,4})?"
# fmt: off
_SYSTEMS = (
    System("ICD10PCS", r"[\dA-Z]{1,7}", ("ICD10PCS",), "procedure", nested=True),
    System("ICD10CM", _ICD10, ("ICD10CM",), "condition", nested=True),
    System("ICD10", _ICD10, ("ICD10CM", "ICD10"), "condition", _BARE_ICD10, nested=True),
    System("ICD9PROC(?:EDURE)?", r"\d\d(\.?\d{1,2})?", ("ICD9Proc",), "procedure", r"\d\d\.\d{1,2}", nested=True),
    System("ICD9(?:CM)?", _ICD9, ("ICD9CM",), "condition", r"(\d{3}|V\d\d|E\d{3})(\.\d{1,2})?", nested=True),
    System("NDC", r"\d{4,11}|\d{4,5}-\d{3,4}(-\d{1,2})?", ("NDC",), "drug", r"\d{11}|\d{4,5}-\d{3,4}-\d{1,2}"),
    System("LOINC", r"(LP|LG)?\d{1,7}-\d", ("LOINC",), "measurement", r"\d{3,6}-\d", hierarchy=True),
    System("CPT4?", r"\d{4}[\dA-Z]", ("CPT4",), "procedure"),
    System("HCPCS", r"[A-Z]\d{4}", ("HCPCS",), "procedure"),
    System("ATC", r"[A-Z](\d\d([A-Z]{1,2}(\d\d)?)?)?", ("ATC",), "drug", r"[A-Z]\d\d[A-Z]{2}(\d\d)?", hierarchy=True),
    System("SNOMED(?:CT)?", r"\d{6,18}", ("SNOMED",), "condition", hierarchy=True),
    System("RXNORM", r"\d{1,8}", ("RxNorm",), "drug", hierarchy=True),
)
# fmt: on
_NAMED = re.compile(
    r"(ICD[- ]?(?:10|9)(?:[- ]?(?:CM|PCS|PROC(?:EDURE)?))?|CPT(?:-?4)?|SNOMED(?:[- ]?CT)?|NDC|LOINC|HCPCS|ATC|RXNORM)"
    r"(?: CODES?)?(?: ?: ?| )(.+)"
)
# ICD-10-CM's categories with a letter in third place, and the category that each follows in the tabular list.
_FOLLOWS = {
    **{"C43": ("C4A",), "C75": ("C7A", "C7B"), "D36": ("D3A",), "I16": ("I1A",), "I52": ("I5A",)},
    **{"J44": ("J4A",), "M10": ("M1A",), "O99": ("O9A",), "Z36": ("Z3A",)},
}


@dataclass(frozen=True)
class Written:
    system: System
    codes: tuple[str, ...]  # with `*` where longer codes count too

    def entries(self, vocabularies: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(f"{vocabulary}:{code}" for vocabulary in vocabularies for code in self.codes)


def read_codes(text: str) -> list[Written]:
    """Each reading of a text as a list of codes: none if it is not one, and perhaps several if it names no system."""
    text = " ".join(re.sub("[–—‑]", "-", text.upper()).split())
    if named := _NAMED.fullmatch(text):
        system = next(one for one in _SYSTEMS if re.fullmatch(one.names, re.sub("[- ]", "", named[1])))
        if codes := _codes(named[2], system, system.shape):
            return [Written(system, codes)]
        raise InvalidInput(
            f"'{named[2][:80]}' is no list of {system.vocabularies[0]} codes.",
            "Give codes of one system, such as: ICD-10 I60-I64, G45.9",
        )
    readings = ((system, _codes(text, system, system.bare)) for system in _SYSTEMS if system.bare)
    return [Written(system, codes) for system, codes in readings if codes]


def _codes(text: str, system: System, shape: str) -> tuple[str, ...]:
    def one(written: str) -> str | None:
        code = re.sub(r"\.X{1,2}$|\.?[*%]$|(?<=\.\d)X$" if system.nested else r"[*%]$", "", written)
        return code if re.fullmatch(shape, code) else None

    codes: list[str] = []
    for part in re.split(r" ?[,;] ?(?:OR )?| OR | ", re.sub(r" ?- ?| TO | THROUGH ", "-", text)):
        low, _, high = map(one, part.partition("-"))
        if code := one(part):
            partial_ndc = system.vocabularies == ("NDC",) and code.count("-") == 1
            codes.append(code + "*" * (system.nested or partial_ndc or part[-1] in "*%"))
        elif low and high and "-" not in system.shape.replace("A-Z", ""):
            codes += [code + "*" * system.nested for code in _between(low, high, system)]
        else:
            return ()
        if len(codes) > MOST_CODES:
            raise InvalidInput(f"That is more than {MOST_CODES:,} codes.", "Give a narrower range.")
    return tuple(dict.fromkeys(codes))


def _between(low: str, high: str, system: System) -> list[str]:
    """Every code of a range, with both ends. They are equally long, and only in ICD-10 may their letters differ."""
    icd10 = system.shape == _ICD10
    first, last = (re.fullmatch(r"([A-Z]?)(\d+)", end.replace(".", "")) for end in (low, high))
    alike = first and last and len(first[2]) == len(last[2]) and (icd10 or first[1] == last[1])
    if not (first and last and alike) or first[0] > last[0]:
        raise InvalidInput(
            f"{low}-{high} is no range that can be written out.",
            "Give the lower code first, and both as many digits: I60-I64, or 410.0-410.9. Or list the codes.",
        )
    letters = [letter for letter in string.ascii_uppercase if first[1] <= letter <= last[1]] if first[1] else [""]
    width, dot = len(first[2]), low.find(".")
    codes = []
    for letter in letters:
        start, stop = int(first[2]) if letter == first[1] else 0, int(last[2]) if letter == last[1] else 10**width - 1
        for number in range(start, min(stop, start + MOST_CODES) + 1):
            code = f"{letter}{number:0{width}}"
            codes.append(f"{code[:dot]}.{code[dot:]}" if dot > 0 else code)
            codes += _FOLLOWS.get(code, ()) if icd10 and code != last[0] else ()
    return codes
