"""The attributes of an ATLAS criterion, such as its age range or its units, as tests of one record."""

from fedcli.atlas.concepts import Concepts, concept_item
from fedcli.atlas.domains import ABNORMAL
from fedcli.atlas.logic import Test, all_of, any_of, negated
from fedcli.atlas.reader import Data, JsonPart, one_line
from specs.language.model import CONCEPT_FIELDS
from specs.language.omop import DEMOGRAPHICS

# Either of some ranges, each with its limits and the key that holds them.
_OPERATORS = {
    "lt": [{"lt": "Value"}],
    "lte": [{"le": "Value"}],
    "eq": [{"eq": "Value"}],
    "!eq": [{"lt": "Value"}, {"gt": "Value"}],
    "gt": [{"gt": "Value"}],
    "gte": [{"ge": "Value"}],
    "bt": [{"ge": "Value", "le": "Extent"}],
    "!bt": [{"lt": "Value"}, {"gt": "Extent"}],
}
_FRACTIONAL = ("value", "range_low", "range_high", "times_low", "times_high")
_OPTIONS = {"age": {"by_year": True}, "value": {"raw": True}}
_ALWAYS_RECORDED = ("type", *DEMOGRAPHICS)


def attribute(concepts: Concepts, part: JsonPart, key: str, field: str, table: str = "") -> Test:
    if field == "abnormal":
        return not part.flag(key) or ABNORMAL
    if field == "concept":
        return not part.has(key) or _among(field, concepts.named(part, key))
    if field in (*CONCEPT_FIELDS, *DEMOGRAPHICS):
        listed = True if table == "visit_detail" else _listed(part, key, field, table)
        return all_of([listed, not part.has(f"{key}CS") or _selected(concepts, part.part(f"{key}CS"), field)])
    fractional = field in _FRACTIONAL or (field == "quantity" and table in ("drug", "specimen"))
    return not part.has(key) or _compared(part.part(key), field, fractional)


def _compared(part: JsonPart, field: str, fractional: bool) -> Test:
    def limit(key: str) -> float | str:
        if field.endswith("date"):
            return part.date(key)
        number = round(part.number(key), 4) if fractional else int(part.number(key))
        return number + (field == "length")  # Circe's lengths leave out the first day

    part.skip(["Extent"])  # ATLAS keeps it when the operator changes
    ranges: list[Data] = [{sign: limit(key) for sign, key in one.items()} for one in part.choice("Op", _OPERATORS)]
    possible = [one for one in ranges if len(one) == 1 or one["ge"] <= one["le"]]
    if field == "supply" and any(one.get("ge", one.get("eq", one.get("gt", -1) + 1)) < 1 for one in possible):
        part.refuse("", "a spec reads a supply under 1 day as missing, so ask for one between 1 and your limit")
    return any_of({field: one | _OPTIONS.get(field, {})} for one in possible)


def _among(field: str, name: str | None) -> Test:
    return {field: [name]} if name else False


def _listed(part: JsonPart, key: str, field: str, table: str) -> Test:
    excluded = field == "type" and table != "observation_period" and part.flag(f"{key}Exclude")
    if not (names := {item["id"]: item["name"] for item in map(concept_item, part.parts(key))}):
        return True
    if field in DEMOGRAPHICS:
        return _people(field, list(names))
    # Bare ids, since ATLAS matches these whether or not a site's vocabulary has them.
    test = {"name": one_line(" or ".join(dict.fromkeys(filter(None, names.values())))) or None, field: list(names)}
    return negated(test) if excluded else test


def _selected(concepts: Concepts, selection: JsonPart, field: str) -> Test:
    excluded = selection.flag("IsExclusion")
    if excluded and field not in _ALWAYS_RECORDED:
        selection.refuse("IsExclusion", "cannot be translated here: ATLAS also drops the records that leave it empty")
    if field in DEMOGRAPHICS:
        test = _people(field, _plain_ids(concepts.definition(selection, "CodesetId"), selection, field))
    else:
        test = _among(field, concepts.named(selection, "CodesetId"))
    return negated(test) if excluded else test


def _plain_ids(definition: Data, selection: JsonPart, field: str) -> list[int]:
    childless = [ids[0] for ids in DEMOGRAPHICS[field].values() if len(ids) == 1]
    for item in definition["include"] + definition["exclude"]:
        if item["mapped"] or (item["descendants"] and item["id"] not in childless):
            selection.refuse("CodesetId", f"a {field} set with descendants or mapped concepts cannot be translated")
    excluded = {item["id"] for item in definition["exclude"]}
    return [item["id"] for item in definition["include"] if item["id"] not in excluded]


def _people(field: str, ids: list[int]) -> Test:
    """A test of sex, race or ethnicity. A name such as `female` replaces an id only if it means that concept alone."""
    names = {group[0]: name for name, group in DEMOGRAPHICS[field].items() if len(group) == 1}
    return {field: [names.get(one, one) for one in dict.fromkeys(ids)]} if ids else False
