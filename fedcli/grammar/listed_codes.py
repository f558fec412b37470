"""Source codes that a question lists: "ICD-9 codes (584.5 to 584.9) or ICD-10 N17.9"."""

import re

from fedcli.coder.source_codes import Written, read_codes
from fedcli.grammar.terms import Meaning, key_for
from specs.errors import InvalidInput, NotUnderstood
from specs.language.model import ConceptSet

_SYSTEM = r"icd[- ]?(?:9|10)(?:[- ]?(?:cm|pcs))?|cpt[- ]?4?|hcpcs|loinc|ndc"
_CODE = r"(?=[a-z]?\d\w)[a-z\d]+(?:\.[a-z\d]+)?\*?(?![\w.]\w)"
_ITEM = rf"{_CODE}(?:(?:-| - |–| to | through ){_CODE})*"
_LIST = rf"{_ITEM}(?:(?:,? or |, ?){_ITEM})*"
_HEADING = rf"({_SYSTEM})( procedure)?(?: diagnosis)?(?: codes?)? "
_GROUP = rf"(?:the )?(?:{_HEADING}|(?=[a-z]\d\d\.\d))(?:\(({_LIST})\)|({_LIST}))(?: codes?)?"
_NAMED_BY = "(?:it is )?(?:identified|defined|indicated) (?:by|through|with)"
_DEFINED = rf"(?:(?:^|,? )(?:as |when |if )?(?:using|according to|{_NAMED_BY}|coded as))"
# After a name, "and" lists more codes for it; without one, it would ask for both.
LISTED = re.compile(rf"(?P<defined>{_DEFINED} )?\b(?P<codes>{_GROUP}(?(defined)(?: (?:and|or) {_GROUP})*))")


def coded(text: str, name: str = "") -> Meaning:
    """The meaning of what `LISTED` found. A site may file a code in another table than its system's usual one."""
    found = [
        _read(_vocabulary(system, bool(procedure), item), item)
        for system, procedure, bracketed, bare in re.findall(_GROUP, text)
        for item in re.findall(_ITEM, bracketed or bare)
    ]
    listed = [entry for one in found for entry in one.entries(one.system.vocabularies[:1])]
    factors = ["observation" for one in found for code in one.codes if code[0] in "VZ"]
    tables = tuple(dict.fromkeys([*(one.system.table for one in found), *factors]))
    label = f"{name} (as coded)" if name else ", ".join([*listed[:3], "…"] if listed[3:] else listed)
    key = key_for(" ".join([name, *listed]))
    return Meaning(key, label, tables, ConceptSet(name=label, codes=tuple(dict.fromkeys(listed))))


def _vocabulary(system: str, procedure: bool, code: str) -> str:
    system = re.sub("[- ]", "", system).upper() or "ICD10"  # no other system has codes such as E11.9
    if system.startswith("ICD9"):
        return "ICD9Proc" if procedure or re.match(r"\d\d\.", code) else "ICD9CM"
    if system.startswith("ICD10"):
        return "ICD10PCS" if procedure or system.endswith("PCS") else "ICD10CM"
    return "CPT4" if system.startswith("CPT") else system


def _read(vocabulary: str, item: str) -> Written:
    try:
        return read_codes(f"{vocabulary} {item}")[0]
    except InvalidInput as error:
        raise NotUnderstood(f"Could not place the codes '{item.upper()}'. {error.message}", error.suggestion) from None
