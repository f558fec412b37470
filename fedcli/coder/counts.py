"""How much each code of a set is used, and which used codes lie just outside it. All is from the sites' catalogues."""

import datetime
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from fedcli.answers import SiteAnswer
from fedcli.coder.coding import Coder
from specs.language.model import ConceptSet
from specs.language.omop import TABLES
from specs.protocol.counts import Bounds
from specs.protocol.messages import CodesInUse, Listed, Relative
from specs.support.spelling import search_words

Persons = dict[str, Bounds]  # at each site that tells
Catalogues = Callable[[ConceptSet, Sequence[str], Sequence[int]], list[tuple[SiteAnswer, CodesInUse | None]]]

_MOST_IDS = 5000
_QUALIFIER = re.compile(
    r"\b(pregnan|gestation|childbirth|puerper|postpartum|neonat|perinatal|newborn|fetal|congenital|history of|sequela"
    r"|late effect|suspected|in remission|induced|secondary|postoperative|postprocedural|traumatic|screening)\w*"
)


@dataclass(frozen=True)
class Code:
    id: int
    name: str
    vocabulary: str
    code: str
    persons: Persons
    depth: int = 0  # in the tree
    widens: str = ""  # why a descendant may mean something else


@dataclass(frozen=True)
class CodeCounts:
    persons: Persons  # with any code of the set: from the commonest code's to the sum of all
    size: int  # its concepts, at the site that knows most
    tree: list[Code]  # its listed concepts and the used ones, each after its ancestors
    source_codes: list[Code]  # as its records were first coded
    missed: list[Code]  # outside it. Some of their persons may be in it by another code
    answers: list[SiteAnswer]
    made: dict[str, datetime.date]  # each site's catalogue


def total(persons: Persons) -> Bounds:
    return sum(persons.values(), Bounds(0, 0))


def code_counts(concepts: ConceptSet, tables: Sequence[str], coder: Coder, catalogues: Catalogues) -> CodeCounts:
    assert coder.expand
    beside = {one for family in coder.expand(concepts, (), 0) for one in family.beside}
    replies = catalogues(concepts, tables, sorted(beside | _namesakes(concepts, tables, coder))[:_MOST_IDS])
    sites = {answer.name: codes for answer, codes in replies if codes}
    used = _listed({site: one.concepts for site, one in sites.items()}, [item.id for item in concepts.include])
    sources = _listed({site: one.sources for site, one in sites.items()})
    missed = _listed({site: one.missed for site, one in sites.items()})
    families = coder.expand(concepts, [*used, *missed, *sources][:_MOST_IDS], 0)
    known: dict[int, Relative] = {}
    for one in (one for family in families for one in family.concepts):
        above = sorted({*one.ancestors, *known.get(one.id, one).ancestors})
        known[one.id] = one.model_copy(update={"ancestors": above})
    used = {one: persons for one, persons in used.items() if one in known or total(persons).low}
    return CodeCounts(
        persons={site: Bounds(*one.persons) for site, one in sites.items()},
        size=max(family.size for family in families),
        tree=list(_tree(used, known, concepts)),
        source_codes=_ranked({one: persons for one, persons in sources.items() if one not in used}, known),
        missed=_ranked({one: persons for one, persons in missed.items() if one not in used}, known),
        answers=[answer for answer, _ in replies],
        made={site: one.made for site, one in sites.items()},
    )


def _namesakes(concepts: ConceptSet, tables: Sequence[str], coder: Coder) -> set[int]:
    names = dict.fromkeys(name.lower() for name in (concepts.name, *(item.name for item in concepts.include)) if name)
    domains = [domain for table in tables if (domain := TABLES[table].domain)]
    searches = [coder.search, *filter(None, [coder.similar])] if concepts.include else []
    found = (one for name in list(names)[:4] for search in searches for one in search(name[:500], domains))
    return {one.id for one in found if one.score >= 0.7}


def _listed(sites: dict[str, Listed], also: Sequence[int] = ()) -> dict[int, Persons]:
    """The persons for each code that some site lists. Where it is not listed it may be rare, which is not unused."""
    return {
        code: {
            site: Bounds(*one.persons.get(code, (0, one.unlisted or 0)))
            for site, one in sites.items()
            if code in one.persons or one.unlisted is not None
        }
        for code in dict.fromkeys([*also, *(code for one in sites.values() for code in one.persons)])
    }


def _code(one: int, persons: Persons, known: dict[int, Relative], depth: int = 0, widens: str = "") -> Code:
    facts = known.get(one) or Relative(id=one, name="(not in the vocabulary)")
    return Code(one, facts.name, facts.vocabulary, facts.code, persons, depth, widens)


def _ranked(counts: dict[int, Persons], known: dict[int, Relative]) -> list[Code]:
    codes = [_code(one, persons, known) for one, persons in counts.items()]
    return sorted(codes, key=lambda code: (-total(code.persons).low, code.id))


def _tree(counts: dict[int, Persons], known: dict[int, Relative], concepts: ConceptSet) -> Iterator[Code]:
    """The concepts in the order of their hierarchy. One with several parents stands under the most specific."""
    above = {one: [up for up in known[one].ancestors if up in counts] if one in known else [] for one in counts}
    children: dict[int | None, list[int]] = {}
    for one in sorted(counts, key=lambda one: (-total(counts[one]).low, one)):
        higher = [up for up in above[one] if len(above[up]) < len(above[one])]  # so a cycle cannot hide a concept
        children.setdefault(max(higher, key=lambda up: len(above[up]), default=None), []).append(one)
    listed = [item.id for item in concepts.include]
    waiting = [(one, 0) for one in reversed(children.get(None, []))]
    while waiting:
        one, depth = waiting.pop()
        roots = [known[up] for up in above[one] if up in listed] if one not in listed else []
        yield _code(one, counts[one], known, depth, widening(known[one], roots, concepts.name or "") if roots else "")
        waiting += [(child, depth + 1) for child in reversed(children.get(one, []))]


def widening(concept: Relative, roots: Sequence[Relative], term: str) -> str:
    """Why a descendant may mean more than the term, or "". It goes by names, so it is only a hint."""
    name, meant = concept.name.lower(), " ".join([term, *(root.name for root in roots)]).lower()
    if all(root.domain != concept.domain for root in roots):
        return f"it is in the domain {concept.domain}"
    if concept.domain == "Drug":
        return "it has other ingredients too" if " / " in name and " / " not in meant else ""
    if qualifier := next((found for found in _QUALIFIER.finditer(name) if found[1] not in meant), None):
        return f"its name adds '{qualifier[0]}'"
    stems = [{word[:5] for word in search_words(text) if len(word) > 3} for text in (name, meant)]
    return "its name shares no word with the term" if stems[1] and stems[0].isdisjoint(stems[1]) else ""
