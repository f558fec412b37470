"""ATLAS's concept sets, each declared in the spec when it is first used."""

import re
from collections.abc import Container, Iterable
from itertools import count

from fedcli.atlas.domains import VARIABLES
from fedcli.atlas.reader import Data, JsonPart, one_line
from specs.errors import InvalidInput
from specs.language.model import EVERYONE
from specs.support.concept_ids import KEEP_DIGITS, lost_digits

_RESERVED = (EVERYONE, *VARIABLES)
_NAMING = ("CONCEPT_ID", "VOCABULARY_ID", "CONCEPT_CODE", "CONCEPT_NAME")
_DESCRIPTIVE = (
    "CONCEPT_CODE", "CONCEPT_CLASS_ID", "DOMAIN_ID", "VOCABULARY_ID", "STANDARD_CONCEPT", "STANDARD_CONCEPT_CAPTION",
    "INVALID_REASON", "INVALID_REASON_CAPTION", "VALID_START_DATE", "VALID_END_DATE", "RECORD_COUNT",
    "DESCENDANT_RECORD_COUNT", "PERSON_COUNT", "DESCENDANT_PERSON_COUNT",
)  # fmt: skip


def slug(text: str, most: int = 40) -> str:
    """A name for the spec from a text's first words, without tags such as [PL]."""
    words = re.findall(r"[^\W_]+", re.sub(r"\[.*?\]", " ", text.lower())) or re.findall(r"[^\W_]+", text.lower())
    joined = "_".join(words)
    if len(joined) <= most:
        return joined
    return re.sub(r"(_(and|or|of|with|for|in|to|the))*_[^_]*$", "", joined[: most + 1])[:most]


def free_name(wanted: list[str], taken: Container[str]) -> str:
    names = (wanted[n] if n < len(wanted) else f"{wanted[-1]}_{n - len(wanted) + 2}" for n in count())
    return next(name for name in names if name not in taken and name not in _RESERVED)


def refuse_rounded_ids(concepts: Iterable[Data], source: str) -> None:
    """Refuses ids that lost digits in R or a spreadsheet. Each is listed with its code, to be looked up again."""
    rounded = dict.fromkeys(
        one_line(" ".join(str(concept.get(key) or "") for key in _NAMING), 150)
        for concept in concepts
        if lost_digits(concept.get("CONCEPT_ID"))
    )
    if rounded:
        listed = [*rounded][:50] + [f"And {len(rounded) - 50:,} more."] * (len(rounded) > 50)
        problem = f"{source}: these concept ids have lost digits, and may now be those of other concepts:"
        raise InvalidInput("\n  ".join([problem, *listed]), KEEP_DIGITS)


def concept_item(concept: JsonPart, descendants: bool = False, mapped: bool = False) -> Data:
    concept.need("CONCEPT_ID").skip(_DESCRIPTIVE)
    number = concept.whole("CONCEPT_ID") or 0
    if abs(number) >= 2**63:
        concept.refuse("CONCEPT_ID", "is too large for a concept id")
    return {"id": number, "name": concept.text("CONCEPT_NAME") or None, "descendants": descendants, "mapped": mapped}


def members(items: list[JsonPart], in_cohort: bool = False) -> Data:
    """A set's `include` and `exclude`. In a cohort an item keeps its domain, so a site can tell if it has moved."""
    found: dict[str, dict[str, Data]] = {"include": {}, "exclude": {}}
    for item in items:
        concept = item.need("concept").part("concept")
        one = concept_item(concept, item.flag("includeDescendants"), item.flag("includeMapped"))
        if in_cohort and not item.flag("isExcluded") and (domain := concept.text("DOMAIN_ID")):
            one["domain"] = domain[:200]
        found["exclude" if item.flag("isExcluded") else "include"][repr(one)] = one
    return {side: list(listed.values()) for side, listed in found.items()}


class Concepts:
    def __init__(self, sets: list[JsonPart]) -> None:
        self.declared: dict[str, Data] = {}
        self._names: dict[frozenset[object], str] = {}
        self._sets: dict[int, Data] = {}
        for one in sets:
            number = one.whole("id") or 0
            if number in self._sets:
                one.refuse("id", f"an earlier concept set also has the id {number}")
            items = one.need("expression").part("expression").parts("items")
            self._sets[number] = {"name": one.text("name") or None, **members(items, in_cohort=True)}

    def definition(self, part: JsonPart, key: str) -> Data:
        number = part.need(key).whole(key) or 0
        return self._sets.get(number) or part.refuse(key, f"there is no concept set with the id {number}")

    def named(self, part: JsonPart, key: str) -> str | None:
        """The concept set whose id is under `key`; None if it has no members."""
        definition = self.definition(part, key)
        if not definition["include"]:
            return None
        items = frozenset(
            (side, item["id"], item["descendants"], item["mapped"])
            for side in ("include", "exclude")
            for item in definition[side]
        )
        if items not in self._names:
            self._names[items] = free_name([slug(definition["name"] or "") or "concepts"], self.declared)
            self.declared[self._names[items]] = definition
        return self._names[items]
