"""A small vocabulary, and what concept sets and laboratory values mean in it."""

from tests.interpreter.world import remembered

GLUCOSE, HBA1C, OTHER_LAB = 3004501, 3004410, 31
MG_DL, MMOL_L, G_L, PERCENT, MMOL_MOL, ODD_UNIT = 8840, 8753, 8636, 8554, 9579, 77
UNITS = {MG_DL: "mg/dL", MMOL_L: "mmol/L", G_L: "g/L", PERCENT: "%", MMOL_MOL: "mmol/mol"}

STANDARD = {
    "Condition": (10, 11, 12, 13, 14),
    "Drug": (20, 21, 22, 23),
    "Measurement": (30, OTHER_LAB, GLUCOSE, HBA1C),
    "Procedure": (40, 41),
    "Visit": (50, 51),
    "Type Concept": (60, 61, 62),
}
PARENTS = {11: (10,), 12: (10,), 13: (11, 12), 21: (20,), 22: (21,), 41: (40,), 61: (60,)}
PARENTS |= dict.fromkeys((OTHER_LAB, GLUCOSE, HBA1C), (30,))
CODES = {  # concept: vocabulary, code, domain and the concepts that it maps to
    110: ("ICD10CM", "E11", "Condition", (10,)),
    111: ("ICD10CM", "E11.9", "Condition", (11,)),
    112: ("ICD10CM", "E11.21", "Condition", (12, 14)),
    113: ("ICD10CM", "I10", "Condition", (14,)),
    114: ("ICD9CM", "250.00", "Condition", (11,)),  # no table uses this vocabulary
    120: ("NDC", "00093104801", "Drug", (21,)),
    121: ("NDC", "00378001805", "Drug", (23,)),
}
SPELLINGS = {  # a code as a researcher writes it: the concepts that it means
    "ICD10CM:E11*": {110, 111, 112},
    "ICD10CM:E11": {110},
    "ICD10CM:e119": {111},
    "ICD10CM:E11.2*": {112},
    "ICD10CM:I10": {113},
    "ICD9CM:250*": {114},
    "NDC:0093-1048-01": {120},
    "NDC:00378001805": {121},
}
_MOVING = ("condition", "drug", "procedure", "measurement", "observation", "device")


def ancestors(concept):
    return {concept}.union(*(ancestors(parent) for parent in PARENTS.get(concept, ())))


def _meant_by(items):
    found = set()
    for item in items:
        own = {item.id}
        if item.descendants:
            own |= {concept for concept in PARENTS if item.id in ancestors(concept)}
        found |= own | {code for code, (*_, targets) in CODES.items() if item.mapped and own.intersection(targets)}
    return found


@remembered
def excluded(concepts):
    return _meant_by(concepts.exclude)


@remembered
def included(concepts):
    return _meant_by(concepts.include) - excluded(concepts)


@remembered
def coded(concepts):
    return set().union(*(SPELLINGS[code] for code in concepts.codes)) - excluded(concepts)


def stand_ins(concepts, vocabularies_used):
    unused = [code for code in coded(concepts) if CODES[code][0] not in vocabularies_used]
    return {CODES[code][3][0] for code in unused if len(CODES[code][3]) == 1} - excluded(concepts)


def homes(tables, sets):
    """The tables of the domains of the sets' concepts, if one of `tables` is of such a domain."""
    if not any(one.startswith((*_MOVING, "dose")) and one != "observation_period" for one in tables):
        return set()
    targets = [{target for code in coded(one) for target in CODES[code][3]} - excluded(one) for one in sets]
    members = set().union(*map(included, sets), *targets)
    found = {domain.lower() for domain, concepts in STANDARD.items() if members.intersection(concepts)}
    return (found & set(_MOVING)) - {one.replace("dose", "drug").removesuffix("_era") for one in tables}
