"""Source codes that a question lists: "ICD-9 codes (584.5 to 584.9) or ICD-10 N17.9"."""

import re
import zlib

from fedcli.plan.terms import Meaning
from specs.errors import NotUnderstood
from specs.model import ConceptSet

MAX_RANGE = 100
_SYSTEM = r"icd[- ]?(?:9|10)(?:[- ]?(?:cm|pcs))?|cpt[- ]?4?|hcpcs|loinc|ndc"
_CODE = r"(?=[a-z]?\d\w)[a-z\d]+(?:\.[a-z\d]+)?\*?(?![\w.]\w)"
_ITEM = rf"{_CODE}(?:(?:-| - |–| to | through ){_CODE})*"
_LIST = rf"{_ITEM}(?:(?:,? or |, ?){_ITEM})*"
_GROUP = rf"(?:the )?({_SYSTEM})( procedure)?(?: diagnosis)?(?: codes?)? (?:\(({_LIST})\)|({_LIST}))(?: codes?)?"
_DEFINED = r"(?:,? (?:as |when )?(?:using|according to|(?:identified|defined|indicated) by|coded as))"
# After a name, "and" lists more codes for it; without one, it would ask for both.
LISTED = re.compile(rf"(?P<defined>{_DEFINED} )?\b(?P<codes>{_GROUP}(?(defined)(?: (?:and|or) {_GROUP})*))")
_TABLES = {"ICD9Proc": "procedure", "ICD10PCS": "procedure", "CPT4": "procedure", "HCPCS": "procedure"}
_TABLES |= {"LOINC": "measurement", "NDC": "drug"}


def coded(text: str, name: str = "") -> Meaning:
    """The meaning of what `LISTED` found. A site may file a code in another table than its system's usual one."""
    codes = [
        (_vocabulary(system, bool(procedure), code), code)
        for system, procedure, bracketed, bare in re.findall(_GROUP, text)
        for item in re.findall(_ITEM, bracketed or bare)
        for code in _expanded(item.upper(), "icd" in system)
    ]
    listed = [f"{system}:{code.rstrip('*')}{'*' * (system.startswith('ICD') or '*' in code)}" for system, code in codes]
    usual = [_TABLES.get(system, "condition") for system, _ in codes]
    tables = tuple(dict.fromkeys([*usual, *(["observation"] if any(code[0] in "VZ" for _, code in codes) else [])]))
    label = f"{name} (as coded)" if name else ", ".join(listed[:3]) + ", …" * (len(listed) > 3)
    key = re.sub(r"[\W_]+", "_", " ".join([name, *listed]).lower()).strip("_")
    key = key if len(key) <= 50 else f"{key[:40]}_{zlib.crc32(key.encode()):08x}"
    return Meaning(key, label, tables, ConceptSet(name=label, codes=tuple(dict.fromkeys(listed))))


def _vocabulary(system: str, procedure: bool, code: str) -> str:
    system = re.sub("[- ]", "", system).upper()
    if system.startswith("ICD9"):
        return "ICD9Proc" if procedure or re.match(r"\d\d\.", code) else "ICD9CM"
    if system.startswith("ICD10"):
        return "ICD10PCS" if procedure or system.endswith("PCS") else "ICD10CM"
    return "CPT4" if system.startswith("CPT") else system


def _expanded(item: str, hyphen_is_range: bool) -> list[str]:
    ends = re.split(
        "-| - |–| TO | THROUGH " if hyphen_is_range or re.fullmatch(r"\w{5}-\w{5}", item) else " \\S+ ", item
    )
    if len(ends) == 1:
        return ends
    first, last = (re.fullmatch(r"(.*?)(\d+)", end) for end in (ends[0], ends[-1]))
    if first and last and len(ends) == 2 and first[1] == last[1] and len(first[2]) == len(last[2]):
        numbers = range(int(first[2]), int(last[2]) + 1)
        if 0 < len(numbers) <= MAX_RANGE:
            return [f"{first[1]}{number:0{len(first[2])}}" for number in numbers]
    raise NotUnderstood(
        f"Could not place the range of codes '{item}'.",
        f"Give at most {MAX_RANGE} codes that differ only in their last digits, as in I20-I25.",
    )
