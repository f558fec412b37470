"""Free text to a concept set: saved names, the library, the graph, source codes, then the sites' vocabularies."""

import difflib
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from fedcli.coder.names import CLINICAL, library_keys, written_out
from fedcli.coder.ranking import HAS_EVERY_WORD, Expand, broadest_first, fused, narrows
from fedcli.coder.relations import from_graph
from fedcli.coder.saved import saved_as
from fedcli.coder.source_codes import Written, read_codes
from specs.errors import InvalidInput
from specs.language.definitions import definitions
from specs.language.model import ConceptItem, ConceptSet, FromGraph
from specs.protocol.messages import Concept, best_first
from specs.support.home import fed_home
from specs.support.spelling import name_key

Search = Callable[[str, Sequence[str]], list[Concept]]

SEARCHED = 200  # what a search should return at most, to see all of a brand's products
NO_NAME = "no name in the library or the sites' vocabularies"
_LONGEST_TEXT = 500
_CANDIDATES = 10
_NEGATES = re.compile(r"\b(without|not?)\b", re.IGNORECASE)
_NO_SLIP = re.compile(r"\b\d+\b|\bhypo|\bhyper")  # another of these is another illness
_CONCEPT_IDS = re.compile(r"(?:omop|concept)(?: concept)?(?: ids?)?(?: ?: ?| )(\d{1,10}(?:, ?\d{1,10})*)", re.I | re.A)


@dataclass(frozen=True)
class Coding:
    """What a term stands for, or a guess unless `exact`. `concepts` is None if nothing fits, or several things do."""

    concepts: ConceptSet | None
    tables: tuple[str, ...]
    provenance: str  # what it is, or why there is none
    exact: bool
    candidates: tuple[Concept, ...] = ()  # from the sites' vocabularies, best first
    rivals: tuple[str, ...] = ()  # its meanings, where it has several
    members: tuple[ConceptSet, ...] = ()  # of a set from the graph: one for each node


@dataclass(frozen=True)
class Coder:
    """Codes terms through the sites' `search`. Without `expand`, source codes go unchecked. `similar` is by meaning."""

    search: Search
    expand: Expand | None = None
    similar: Search | None = None
    searched: int = 10  # the most that `search` returns
    graph: Callable[[FromGraph], Coding] | None = None

    def __call__(self, text: str, domains: Sequence[str]) -> list[Concept]:
        """Searches, so that a coder can be passed wherever a `Search` is taken."""
        return self.search(text, domains)

    def code(self, text: str, domains: Sequence[str] = ()) -> Coding:
        text = " ".join(text.split()).strip('"“”')
        if not 0 < len(text) <= _LONGEST_TEXT:
            raise InvalidInput(f"A term has 1 to {_LONGEST_TEXT} characters.", "Give one term, or one list of codes.")
        if coding := known(text, domains) or self._by_id(text):
            return coding
        if self.graph and (query := from_graph(text)):
            return self.graph(query)
        as_codes = self._by_code(text)
        if as_codes and (as_codes.concepts or as_codes.rivals or not text.isalnum()):
            return as_codes
        by_name = self._by_name(text, domains)  # "B12" may yet be a name
        return as_codes if as_codes and not by_name.concepts else by_name

    def exactly(self, name: str, domain: str) -> tuple[tuple[ConceptItem, ...], str]:
        """The concepts of exactly this name or synonym, and how they were found; or none, and why.

        It is for names that no person chose, so none is read as a saved name, a code or a brand.
        """
        key = library_keys().get(name_key(name))
        defined = key and _from_library(key, [domain])
        if defined and defined.concepts and not (defined.concepts.exclude or defined.concepts.codes):
            return defined.concepts.include, "exact name in the library"
        found = self.search(name[:_LONGEST_TEXT], [domain])
        found = [one for one in found if one.domain == domain and one.route != "abbreviation"]
        same = [one for one in found if one.match == "synonym" or name_key(one.name) == name_key(name)]
        if len(chosen := _preferred(same, name)) != 1:
            return (), "the name of several concepts" if chosen else "no concept of that name was found"
        coding = _of(chosen, chosen[0].name, "")
        if not (concepts := (coding if chosen[0].standard else self._with_members(coding)).concepts):
            return (), "a class with no members at the sites"
        matched = "name" if name_key(chosen[0].name) == name_key(name) else "synonym"
        return concepts.include, f"exact {matched} at the sites"

    def _by_name(self, text: str, domains: Sequence[str]) -> Coding:
        readings = written_out(text)
        found = self.search(text, domains or CLINICAL)
        if len(readings) < 2 and (coding := self._named(text, found)):
            return coding
        meant: list[Coding] = []
        if len(readings) == 1:  # what it is short for comes before the names that only hold its letters
            found = [one.model_copy(update={"score": one.score / 2}) for one in found]
        for reading in readings:
            if not (coding := known(reading, domains)):
                more = self.search(reading, domains or CLINICAL)
                coding = self._named(reading, more)
                found = [*found, *(one.model_copy(update={"match": "near"}) for one in more)]
            if coding:
                meant.append(replace(coding, provenance=f"short for {reading}, which is {coding.provenance}"))
        ranked = best_first(found)
        if len(readings) > 1:
            return Coding(None, (), "short for several things", False, tuple(ranked[:_CANDIDATES]), tuple(readings))
        if meant:
            return meant[0]
        term = (readings or [text])[0]
        ranked, parents = broadest_first(term, ranked, self.expand)
        if self.similar:
            ranked = fused(ranked, self.similar(term, domains or CLINICAL))
        return replace(_guess(term, domains, ranked, parents), candidates=tuple(ranked[:_CANDIDATES]))

    def _named(self, text: str, found: list[Concept]) -> Coding | None:
        candidates = tuple(found[:_CANDIDATES])
        same = [one for one in found if name_key(one.label or one.name) == name_key(text)]
        exact = [one for one in found if one.match != "near" or name_key(one.name) == name_key(text)]
        if chosen := _preferred(exact, text):
            if len(chosen) > 1:
                rivals = tuple(map(described, chosen))
                return Coding(None, (), "the name of several concepts", False, candidates, rivals)
            (one,) = chosen
            how = f"the sites' {one.domain.lower()} concept {one.id} ({one.name}) with its descendants"
            coding = replace(_of(chosen, one.name, how), candidates=candidates)
            return coding if one.standard else self._with_members(coding)
        brands = [one for one in same if one.route == "brand"]
        products = [one for one in same if one.route == "product"]
        if len(brands) == 1 and not products:
            how = f"a brand of {brands[0].name}, so that ingredient ({brands[0].id}) counts under any brand or none"
            return replace(_of(brands, brands[0].name, how), candidates=candidates)
        if products and not brands and len(found) < self.searched:
            how = f"a brand, so its {len(products)} product(s) count, and generic ones do not"
            return replace(_of(products, products[0].label, how), candidates=candidates)
        return None

    def _with_members(self, coding: Coding) -> Coding:
        """Refuses a class without descendants: no record holds a class itself, so it would count nobody."""
        if coding.concepts and self.expand:
            families = self.expand(coding.concepts, (), 0)
            if all(family.size <= len(coding.concepts.include) for family in families):
                return Coding(None, (), "a class with no members in the sites' hierarchies", False, coding.candidates)
        return coding

    def _by_id(self, text: str) -> Coding | None:
        if not (written := _CONCEPT_IDS.fullmatch(text)) or not self.expand:
            return None
        ids = [int(number) for number in written[1].split(",")]
        families = self.expand(ConceptSet(include=tuple(ConceptItem(id=one) for one in ids)), (), 0)
        found = {one.id: one for family in families for one in family.concepts}
        if unknown := [str(one) for one in ids if one not in found]:
            return Coding(None, (), f"not in the sites' vocabularies: {', '.join(unknown)}", False)
        items = tuple(ConceptItem(id=one, name=found[one].name) for one in dict.fromkeys(ids))
        concepts = ConceptSet(name=" or ".join(found[item.id].name for item in items)[:200], include=items)
        tables = _tables(found[one].domain for one in ids)
        return Coding(concepts, tables, f"the concept {written[1]} with its descendants", True)

    def _by_code(self, text: str) -> Coding | None:
        readings = read_codes(text)
        if len(readings) > 1:
            rivals = tuple(f"{one.system.vocabularies[0]} {text.upper()}" for one in readings)
            return Coding(None, (), "a code in several systems", False, rivals=rivals)
        return self._listed(readings[0]) if readings else None

    def _listed(self, written: Written) -> Coding:
        system, codes = written.system, written.codes
        vocabularies = system.vocabularies[:1]
        tables: tuple[str, ...] = (system.table,)
        entries = written.entries(system.vocabularies)
        families = self.expand(ConceptSet(codes=entries), (), 1000 * system.hierarchy) if self.expand else []
        if families or system.hierarchy:
            held = {name for family in families for name in family.vocabularies}
            if not (vocabularies := tuple(name for name in system.vocabularies if name.upper() in held)):
                return Coding(None, (), f"read as {system.vocabularies[0]}, and no site's vocabulary has it", False)
            tables = _tables(domain for family in families for domain in family.domains) or tables
        shown = ", ".join(code.rstrip("*") for code in (codes if len(codes) <= 6 else (*codes[:3], "…", codes[-1])))
        name = f"{' and '.join(vocabularies)} {shown}"
        found = {one.id: one.name for family in families for one in family.concepts}
        if system.hierarchy and len(found) == len(codes):
            concepts = ConceptSet(name=name, include=tuple(ConceptItem(id=one, name=found[one]) for one in found))
            coding = Coding(concepts, tables, f"{name} ({'; '.join(found.values())[:200]}) with its descendants", True)
            return self._with_members(coding) if vocabularies == ("ATC",) else coding
        if system.hierarchy:
            return Coding(None, (), f"read as {name}, and some of these name no single concept at the sites", False)
        longer = " and every longer code under them" if any(code.endswith("*") for code in codes) else ""
        concepts = ConceptSet(name=name, codes=written.entries(vocabularies))
        return Coding(concepts, tables, f"the source codes {name}{longer}", True)


def meanings_file() -> Path:
    """Where `fed embed` keeps its index."""
    return fed_home() / "meanings.arrow"


def search_by_meaning() -> Search | None:
    """The search over the index of `fed embed`, if there is one. It loads nothing until it is used."""

    @cache
    def opened() -> Search:
        from fedcli.coder.meanings import Meanings

        return Meanings(meanings_file()).search

    return (lambda text, domains: opened()(text, domains)) if meanings_file().exists() else None


def known(text: str, domains: Sequence[str] = ()) -> Coding | None:
    """What is saved, or in the library, under that name."""
    if saved := saved_as(text):
        named = saved.codes and saved.codes.replace(name=saved.name.replace("_", " "))
        return Coding(named, saved.tables, saved.described, exact=bool(named))
    key = library_keys().get(name_key(text.replace("_", " ")))
    return _from_library(key, domains) if key else None


def described(concept: Concept) -> str:
    return f"{concept.name} ({concept.domain.lower()} {concept.id})"


def _from_library(key: str, domains: Sequence[str]) -> Coding | None:
    one = definitions()[key]
    fits = not domains or not {domain.lower() for domain in domains}.isdisjoint(one.tables)
    provenance = f"the library's definition {key}" + (f", which {one.credit}" if one.credit else "")
    return Coding(one.concepts, one.tables, provenance, True) if fits else None


def _preferred(found: list[Concept], text: str) -> list[Concept]:
    """Within one domain, a standard concept comes before a class, and a name before a synonym."""
    if len({one.domain for one in found}) == 1:
        found = [one for one in found if one.standard] or found
        found = [one for one in found if one.concept_class == "Ingredient"] or found
        found = [one for one in found if name_key(one.name) == name_key(text)] or found
    return list({one.id: one for one in found}.values())


def _guess(text: str, domains: Sequence[str], ranked: list[Concept], parents: set[int]) -> Coding:
    """The nearest name, unless that is one of the term's kinds: it would pass for all of them."""
    marks = _NO_SLIP.findall(name_key(text))
    alike = [name for name in library_keys() if _NO_SLIP.findall(name) == marks or not marks]
    for name in difflib.get_close_matches(name_key(text), alike, 1, 0.88):
        if not narrows(name, text) and (coding := _from_library(library_keys()[name], domains)):
            return replace(coding, provenance=f"no known name; the nearest is {coding.provenance}", exact=False)
    ranked = [one for one in ranked if bool(_NEGATES.search(one.label or one.name)) == bool(_NEGATES.search(text))]
    for best in ranked[:1]:
        if best.score >= HAS_EVERY_WORD and (best.id in parents or not narrows(best.label or best.name, text)):
            how = f"no known name; the nearest is {described(best)}, which may be narrower or something else"
            return replace(_of([best], best.name, how), exact=False)
    return Coding(None, (), NO_NAME, False)


def _of(found: Sequence[Concept], name: str, provenance: str) -> Coding:
    concepts = ConceptSet(name=name, include=tuple(ConceptItem(id=one.id, name=one.name) for one in found))
    return Coding(concepts, _tables(one.domain for one in found), provenance, True)


def _tables(domains: Iterable[str]) -> tuple[str, ...]:
    present = set(domains)
    return tuple(domain.lower() for domain in CLINICAL if domain in present)
