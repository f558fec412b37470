"""Look-ups in the site's own vocabulary: what a concept is, what lies below it, and what stands for it in records."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

from sqlglot import exp

from site_agent.warehouse.sql import Sql, among, any_of, column, sql
from site_agent.warehouse.store import Store
from specs.language.omop import MAPS_TO, MAPS_TO_VALUE, REPLACED_BY

_LONGEST_CHAIN = 10  # of replacements; a vocabulary can have a circle
_MANY, _MOST_KEPT = 100, 2000
_WITH_VALUES = ("Observation", "Measurement")
_PLAIN_CODE = "UPPER(REPLACE(concept_code, '.', ''))"


@dataclass(frozen=True)
class ConceptRow:
    """A concept as the vocabulary lists it."""

    domain: str
    vocabulary: str  # in upper case
    code: str
    retired: bool
    standard: bool  # only such concepts belong in records
    leaf: bool  # a single LOINC test has no descendants in any release
    product: bool  # a drug in some strength or form, which no era has


@dataclass(frozen=True)
class MapsTo:
    """What is written for a source code or a retired concept: a record of each target, with the values."""

    targets: frozenset[int] = frozenset()
    values: frozenset[int] = frozenset()

    @property
    def is_split(self) -> bool:
        """Whether it takes several records, so that no single one shows it."""
        return len(self.targets) > 1 or len(self.values) > 1


def entries(store: Store, ids: Collection[int]) -> dict[int, ConceptRow]:
    """Looks up concepts. Those that the vocabulary lacks are left out."""
    template = """SELECT concept_id, domain_id, vocabulary_id, concept_code, invalid_reason, standard_concept,
                         concept_name, concept_class_id FROM concept WHERE :test"""
    found = {}
    for one, *row in _rows(store, template, "concept_id", ids):
        domain, vocabulary, code, invalid, kind, name, group = (text or "" for text in row)
        standard = kind == "S" and not invalid
        test = standard and vocabulary.upper() == "LOINC" and "panel" not in name.lower()
        found[one] = ConceptRow(domain, vocabulary.upper(), code, bool(invalid), standard, test, " Drug" in group)
    return found


def domains_of(store: Store, ids: Collection[int]) -> frozenset[str]:
    """The domains of the standard concepts among these."""
    template = """SELECT DISTINCT domain_id FROM concept
                  WHERE :test AND standard_concept = 'S' AND COALESCE(invalid_reason, '') = ''"""
    return frozenset(domain for (domain,) in _rows(store, template, "concept_id", ids))


def names_of(store: Store, ids: Iterable[int]) -> dict[int, str]:
    """The names of the concepts that the vocabulary has. That of a site's own concept can be free text."""
    found = _rows(store, "SELECT concept_id, concept_name FROM concept WHERE :test", "concept_id", set(ids))
    return {one: name or "" for one, name in found}


def descendants(store: Store, ids: Collection[int], retired: bool = False) -> defaultdict[int, list[int]]:
    template = "SELECT ancestor_concept_id, descendant_concept_id FROM concept_ancestor WHERE :test"
    if not retired:
        template += " AND descendant_concept_id NOT IN (SELECT concept_id FROM concept WHERE invalid_reason <> '')"
    return _grouped(_rows(store, template, "ancestor_concept_id", ids))


def is_reflexive(store: Store) -> bool:
    """Whether the hierarchy is like Athena's, in which each standard concept is its own ancestor."""
    template = "SELECT 1 FROM concept_ancestor WHERE ancestor_concept_id = descendant_concept_id LIMIT :n"
    return bool(store.fetch(sql(template, n=_MANY)).num_rows == _MANY)


def links_from(store: Store, ids: Collection[int], *kinds: str) -> defaultdict[int, list[int]]:
    return _links(store, "concept_id_1", "concept_id_2", ids, kinds)


def links_to(store: Store, ids: Collection[int], *kinds: str) -> defaultdict[int, list[int]]:
    return _links(store, "concept_id_2", "concept_id_1", ids, kinds)


def _links(store: Store, side: str, other: str, ids: Collection[int], kinds: tuple[str, ...]) -> defaultdict[int, Any]:
    template = f"""SELECT {side}, {other} FROM concept_relationship
                   WHERE relationship_id IN (:kinds) AND COALESCE(invalid_reason, '') = '' AND :test"""
    return _grouped(_rows(store, template, side, ids, kinds=list(map(exp.Literal.string, kinds))))


def meanings(store: Store, ids: Collection[int]) -> dict[int, MapsTo]:
    """The standard concepts that each stands for, by `Maps to` or else by replacement. A standard one means itself."""
    known: dict[int, ConceptRow] = {}
    steps: dict[int, tuple[list[int], list[int]]] = {}
    waiting = set(ids)
    for _ in range(_LONGEST_CHAIN):
        known |= entries(store, waiting)
        waiting = {one for one in waiting if one not in known or not known[one].standard} - steps.keys()
        if not waiting:
            break
        mapped, values = (links_from(store, waiting, kind) for kind in (MAPS_TO, MAPS_TO_VALUE))
        replaced = links_from(store, {one for one in waiting if not set(mapped[one]) - {one}}, *REPLACED_BY)
        steps |= {one: (replaced[one] or mapped[one], values[one]) for one in waiting}
        waiting = {target for one in waiting for target in steps[one][0]}

    def meaning(concept: int) -> MapsTo:
        reached, front = {concept}, {concept}
        while front := {target for one in front & steps.keys() for target in steps[one][0]} - reached:
            reached |= front
        targets = frozenset(one for one in reached if one in known and known[one].standard)
        valued = any(known[one].domain in _WITH_VALUES for one in targets)
        return MapsTo(targets, frozenset(v for one in reached & steps.keys() for v in steps[one][1] if valued))

    return {one: meaning(one) for one in ids}


def codes_meaning(store: Store, vocabulary: str, wanted: Collection[MapsTo]) -> set[int]:
    """The current codes of a vocabulary that have one of these meanings."""
    plain = links_to(store, {one for meaning in wanted if not meaning.values for one in meaning.targets}, MAPS_TO)
    valued = links_to(store, {one for meaning in wanted for one in meaning.values}, MAPS_TO_VALUE)
    near = entries(store, set().union(*plain.values(), *valued.values()))
    codes = {one for one, entry in near.items() if entry.vocabulary == vocabulary and not entry.retired}
    return {one for one, meaning in meanings(store, codes).items() if meaning in wanted}


def has_standard_concepts(store: Store, vocabulary: str) -> bool:
    """One without any, such as ICD10CM, only has source codes."""
    template = "SELECT 1 FROM concept WHERE UPPER(vocabulary_id) = :name AND standard_concept = 'S' LIMIT 1"
    return bool(store.fetch(sql(template, name=exp.Literal.string(vocabulary))).num_rows)


def spellings(vocabulary: str, code: str) -> list[str]:
    """A code without dots. An NDC has 11 digits: its dashes say where the missing zero goes."""
    code = code.replace(".", "")
    if vocabulary != "NDC":
        return [code]
    digits, star = code.removesuffix("*"), "*" * code.endswith("*")
    if "-" in digits:
        return ["".join(part and part.zfill(n) for part, n in zip(digits.split("-"), (5, 4, 2), strict=False)) + star]
    if len(digits) == 10 and not star:
        return [f"0{digits}", f"{digits[:5]}0{digits[5:]}", f"{digits[:9]}0{digits[9:]}"]
    return [code] if star else [code, code.zfill(11)]


def with_codes(store: Store, vocabulary: str, codes: Iterable[str]) -> set[int]:
    """The concepts of these codes, where `*` is any ending."""
    by_length: defaultdict[int, list[Sql]] = defaultdict(list)
    for code in sorted({way for one in codes for way in spellings(vocabulary, one)}):
        by_length[len(code) - 1 if code.endswith("*") else 100].append(exp.Literal.string(code.removesuffix("*")))
    tests = [sql(f"SUBSTRING({_PLAIN_CODE}, 1, :n) IN (:codes)", n=n, codes=some) for n, some in by_length.items()]
    template = "SELECT concept_id FROM concept WHERE UPPER(vocabulary_id) = :vocabulary AND :test"
    found = store.fetch(sql(template, vocabulary=exp.Literal.string(vocabulary), test=any_of(tests)))
    return {row["concept_id"] for row in found.to_pylist()}


def kin(store: Store, ids: Iterable[int]) -> frozenset[int]:
    """These concepts, those that stand for them, all descendants, retired or not, and the codes that map to any."""
    found = set(ids)
    found.update(*links_from(store, found, MAPS_TO).values())
    found.update(*(meaning.targets for meaning in meanings(store, found).values()))
    found.update(*descendants(store, found - {0}, retired=True).values())
    front = found - {0}
    while front := set().union(*links_to(store, front, MAPS_TO, *REPLACED_BY).values()) - found - {0}:
        found |= front
    return frozenset(found - {0})


def _rows(store: Store, template: str, key: str, ids: Collection[int], **parts: list[Sql]) -> list[tuple[Any, ...]]:
    asked = template, key, frozenset(ids), *(one.name for listed in parts.values() for one in listed)
    if not ids or asked in store.looked_up:
        return store.looked_up.get(asked, [])
    found = store.fetch(sql(template, test=among(column(key), ids), **parts))
    rows = list(zip(*(values.to_pylist() for values in found.columns), strict=True))
    has_room = len(ids) + len(rows) < _MANY and len(store.looked_up) < _MOST_KEPT
    return store.looked_up.setdefault(asked, rows) if has_room else rows


def _grouped(pairs: list[tuple[Any, ...]]) -> defaultdict[int, list[int]]:
    found = defaultdict(list)
    for one, other in pairs:
        found[one].append(other)
    return found
